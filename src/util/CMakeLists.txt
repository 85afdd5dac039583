target_sources(epiemu PRIVATE alloc.c crew.c error.c queue.c text.c)
