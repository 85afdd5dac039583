/* What the cores are doing, and whether anything can still change. */
#include "board/board.h"

#include "core/polling.h"
#include "core/timers.h"
#include "mesh/dma.h"
#include "mesh/elink.h"
#include "mesh/memory.h"
#include "mesh/transfer.h"
#include "util/numbers.h"

enum {
    FIRST_HANG_CHECK = 1 << 12,
    LONGEST_BETWEEN_CHECKS = 1 << 26,
    LONGEST_PROBE = 4096, /* steps: a wait loop with a longer pass is not recognised */
    REREAD_PROBE = 256,
};

uint64_t board_next_hang_check(uint64_t cycle)
{
    if (cycle >= LONGEST_BETWEEN_CHECKS)
        return cycle - cycle % LONGEST_BETWEEN_CHECKS + LONGEST_BETWEEN_CHECKS;
    uint64_t check = FIRST_HANG_CHECK;
    while (check <= cycle)
        check *= 2;
    return check;
}

static EpiemuCoreState state_of(const EpiemuBoard *board, const Core *core)
{
    const CoreState *state = &core->state;
    EpiemuCoreState ending = board->records[core->index].ending;
    if (!state->started)
        return EPIEMU_CORE_OFF;
    if (state->halted)
        return ending >= EPIEMU_CORE_EXITED ? ending : EPIEMU_CORE_HALTED;
    return (state->status & STATUS_ACTIVE) ? EPIEMU_CORE_RUNNING : EPIEMU_CORE_IDLE;
}

EpiemuCoreStatus epiemu_core_status(EpiemuBoard *board, unsigned core)
{
    Core *settled = mesh_settle(&board->mesh, core);
    const Node *node = &board->mesh.nodes[core];
    EpiemuCoreState state = state_of(board, settled);
    return (EpiemuCoreStatus){
        .state = core_due_interrupt(settled) >= 0 ? EPIEMU_CORE_RUNNING : state,
        .exit_status = state == EPIEMU_CORE_EXITED ? board->records[core].exit_status : 0,
        .awaits_mesh = settled->state.wait != WAIT_NONE,
        .was_written = node->last_write != 0,
        .last_writer = moment_rank(node->last_write),
    };
}

static uint64_t peek(void *mesh, Location at, unsigned size)
{
    return memory_peek(mesh, at, size);
}

static bool polls(EpiemuBoard *board, unsigned index, unsigned steps, EpiemuPoll *poll,
                  bool *has_timer)
{
    Peeker peeker = {peek, &board->mesh};
    return core_polls(mesh_settle(&board->mesh, index), &peeker, steps, poll, has_timer);
}

bool epiemu_core_polls(EpiemuBoard *board, unsigned core, EpiemuPoll *poll)
{
    bool has_timer;
    EpiemuPoll unwanted;
    return polls(board, core, LONGEST_PROBE, poll ? poll : &unwanted, &has_timer);
}

bool epiemu_core_polls_within(EpiemuBoard *board, unsigned core, unsigned instructions)
{
    return polls(board, core, instructions, &(EpiemuPoll){0}, &(bool){false});
}

bool epiemu_core_rereads(EpiemuBoard *board, unsigned core, uint32_t address)
{
    Peeker peeker = {peek, &board->mesh};
    return core_rereads(mesh_settle(&board->mesh, core), &peeker, REREAD_PROBE,
                        locate(&board->mesh.map, core, address));
}

static bool core_is_quiet(EpiemuBoard *board, unsigned index, unsigned steps)
{
    Core *core = mesh_settle(&board->mesh, index);
    if (core->state.wait == WAIT_TRAP)
        return false;
    if (state_of(board, core) != EPIEMU_CORE_RUNNING)
        return core->state.halted || core_next_activity(core) == NEVER;
    EpiemuPoll poll;
    bool has_timer;
    return polls(board, index, steps, &poll, &has_timer) && !has_timer;
}

static bool signal_under_way(const Agenda *agenda)
{
    for (size_t at = agenda->events.first; at != agenda->events.end; at++) {
        EventKind kind = QUEUE_AT(agenda->events, at).kind;
        if (kind == EVENT_INTERRUPT || kind == EVENT_MBKPT || kind == EVENT_REST)
            return true;
    }
    return false;
}

static unsigned count_channels(const Mesh *mesh, bool circling)
{
    unsigned count = 0;
    for (unsigned i = 0; i < mesh->core_count; i++) {
        for (unsigned number = 0; number < DMA_CHANNELS; number++) {
            const Channel *channel = &mesh->nodes[i].channels[number];
            count += dma_is_active(channel) && dma_is_circling(channel) == circling;
        }
    }
    return count;
}

static bool is_quiet(EpiemuBoard *board, unsigned steps)
{
    Mesh *mesh = &board->mesh;
    if (count_channels(mesh, false) || count_channels(mesh, true) ||
        signal_under_way(&mesh->agenda))
        return false;
    for (unsigned i = 0; i < mesh->core_count; i++)
        if (!core_is_quiet(board, i, steps))
            return false;
    return transfer_all_in_vain(mesh);
}

bool epiemu_is_quiet(EpiemuBoard *board)
{
    return is_quiet(board, LONGEST_PROBE);
}

/* No core changes these in a run that may be undone, so none needs settling. */
static bool all_have_exited(EpiemuBoard *board)
{
    for (unsigned i = 0; i < board->mesh.core_count; i++) {
        Core *core = &board->mesh.cores[i];
        EpiemuCoreState state = state_of(board, core);
        if (state == EPIEMU_CORE_OFF ? core_next_activity(core) != NEVER
                                     : state != EPIEMU_CORE_EXITED)
            return false;
    }
    return true;
}

/* Early checks look less far, so that short runs stay short; and so do most late ones, since a core
 * that runs from DRAM may have done few instructions since the last. */
static unsigned probe_steps(uint64_t cycle)
{
    enum {
        CYCLES_PER_STEP = 256,
        CHECKS_PER_LONG_PROBE = 16
    };
    if (cycle / LONGEST_BETWEEN_CHECKS % CHECKS_PER_LONG_PROBE > 1)
        return LONGEST_PROBE / CHECKS_PER_LONG_PROBE;
    return min_u64(LONGEST_PROBE, cycle / CYCLES_PER_STEP);
}

bool board_has_ended(EpiemuBoard *board, EpiemuStop *how)
{
    Mesh *mesh = &board->mesh;
    if (all_have_exited(board)) {
        /* Transfers that the cores left behind may finish; a circular chain never would. */
        *how = EPIEMU_STOP_FINISHED;
        return (agenda_next_of_mesh(&mesh->agenda) == NO_MOMENT &&
                elink_quiet_at(mesh) <= mesh_now(mesh)) ||
               (count_channels(mesh, true) && !count_channels(mesh, false));
    }
    *how = EPIEMU_STOP_STUCK;
    return is_quiet(board, probe_steps(mesh_now(mesh)));
}
