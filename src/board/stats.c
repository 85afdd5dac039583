/* Statistics and the profile. */
#include "board/board.h"

#include "core/profile.h"
#include "mesh/dma.h"
#include "mesh/dma_batch.h"

const char *epiemu_stall_name(EpiemuStall stall)
{
    static const char *const names[EPIEMU_STALL_COUNT] = {
        [EPIEMU_STALL_LOAD_USE] = "load_use",
        [EPIEMU_STALL_REGISTER] = "register",
        [EPIEMU_STALL_BRANCH] = "branch",
        [EPIEMU_STALL_BYTE_LOAD] = "byte_load",
        [EPIEMU_STALL_FETCH_CONFLICT] = "fetch_conflict",
        [EPIEMU_STALL_BANK_CONFLICT] = "bank_conflict",
        [EPIEMU_STALL_REMOTE_LOAD] = "remote_load",
        [EPIEMU_STALL_REMOTE_STORE] = "remote_store",
        [EPIEMU_STALL_REMOTE_FETCH] = "remote_fetch",
    };
    return names[stall];
}

EpiemuCoreStats epiemu_core_stats(EpiemuBoard *board, unsigned core)
{
    const CoreState *state = &mesh_settle(&board->mesh, core)->state;
    EpiemuCoreStats stats = {
        .cycles = state->cycle - state->counts[COUNT_STOPPED],
        .instructions = state->counts[COUNT_INSTRUCTIONS],
        .ialu_instructions = state->counts[COUNT_IALU],
        .fpu_instructions = state->counts[COUNT_FPU],
        .dual_issues = state->counts[COUNT_DUAL],
        .idle_cycles = state->counts[COUNT_IDLE],
    };
    memcpy(stats.stalls, &state->counts[COUNT_STALLS], sizeof stats.stalls);
    for (unsigned i = 0; i < DMA_CHANNELS; i++)
        stats.dma[i] = dma_stats(&board->mesh, &board->mesh.nodes[core].channels[i]);
    return stats;
}

EpiemuLinkStats epiemu_link_stats(EpiemuBoard *board, unsigned core, EpiemuNetwork network,
                                  EpiemuDirection direction)
{
    batches_recall_all(&board->mesh);
    return route_link_stats(&board->mesh, core, network, direction);
}

EpiemuFmlStats epiemu_fml_stats(EpiemuBoard *board)
{
    return meter_totals(&board->mesh.meter, epiemu_now(board));
}

void epiemu_profile_start(EpiemuBoard *board, const unsigned *groups)
{
    board_settle_all(board);
    lanes_start_profiles(&board->lanes, &board->mesh, groups);
}

EpiemuSite *epiemu_profile_sites(EpiemuBoard *board, unsigned group, size_t *count)
{
    *count = 0;
    for (unsigned i = 0; i < board->mesh.core_count; i++)
        mesh_settle(&board->mesh, i);
    const Profile *profile = lanes_gather_profile(&board->lanes, group);
    return profile ? profile_sites(profile, count) : NULL;
}
