target_sources(epiemu PRIVATE
    agenda.c dma.c dma_batch.c dma_move.c dram.c elink.c memory.c mesh.c meter.c monitor.c remap.c
    route.c signals.c transfer.c)
