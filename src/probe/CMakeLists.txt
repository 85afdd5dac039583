target_sources(epiemu PRIVATE
    callgrind.c
    check_dma.c
    check_hazards.c
    check_heap.c
    check_libc.c
    check_stack.c check_stale_read.c
    check_startup.c
    checker.c
    dma_transfer.c
    hooks.c
    lcov.c
    names.c
    profiler.c
    programs.c
    timeline.c
    timeline_file.c
    top_functions.c
    trace.c
)
