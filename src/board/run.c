/* The scheduler: takes events and cores' turns in time order, and decides how far a core may run.
 */
#include "board/board.h"

#include "mesh/dma.h"
#include "mesh/dma_batch.h"
#include "mesh/elink.h"
#include "mesh/memory.h"
#include "mesh/signals.h"
#include "mesh/transfer.h"

void board_stop(EpiemuBoard *board, EpiemuStop reason)
{
    if (!board->stopping || reason == EPIEMU_STOP_FAULT)
        board->stop = reason;
    board->stopping = true;
    board->pause = 0;
}

void epiemu_request_stop(EpiemuBoard *board)
{
    board_stop(board, EPIEMU_STOP_REQUESTED);
}

void board_fault(void *board, EpiemuFault fault)
{
    EpiemuBoard *self = board;
    self->fault = fault;
    self->records[fault.core].ending = EPIEMU_CORE_FAULTED;
    board_stop(self, EPIEMU_STOP_FAULT);
    signals_halt(&self->mesh, fault.core);
}

void board_stray(void *board, EpiemuFault fault)
{
    EpiemuBoard *self = board;
    self->fault = fault;
    board_stop(self, EPIEMU_STOP_FAULT);
}

EpiemuFault epiemu_last_fault(const EpiemuBoard *board)
{
    return board->fault;
}

uint64_t epiemu_now(const EpiemuBoard *board)
{
    return mesh_now(&board->mesh);
}

void board_settle_all(EpiemuBoard *board)
{
    for (unsigned i = 0; i < board->mesh.core_count; i++)
        mesh_release(&board->mesh, mesh_seize(&board->mesh, i));
}

/* Runs a core whose outbox is empty, and whose past stands. */
NEVER_INLINE void run_core(EpiemuBoard *board, Core *core)
{
    Mesh *mesh = &board->mesh;
    Moment others = agenda_next_of_others(&mesh->agenda, core->index);
    Moment pause = board->pause;
    uint64_t safe_until = moment_limit(min_u64(others, pause), core->index);
    bool has_room = safe_until >= core->state.cycle + core_run_length(core);
    if (board->config.sync == EPIEMU_SYNC_EXACT) {
        core_run_literally(core, safe_until);
    } else if (has_room ? core_prefers_to_run_alone(core) : others >= pause) {
        elink_begin_alone(mesh, core);
        core_run_safely(core, safe_until);
        elink_end_alone(mesh, core);
    } else {
        lanes_run_ahead(&board->lanes, mesh, core, safe_until);
    }
}

/* Brings a core with nothing in its outbox up to now, and takes the step that it has waited with.
 */
NEVER_INLINE void resume_core(EpiemuBoard *board, Core *core)
{
    Mesh *mesh = &board->mesh;
    core_commit(core);
    if (core->course == COURSE_PARKED || core->state.cycle < mesh_now(mesh))
        mesh_seize(mesh, core->index); /* a timer ends its polling or idling */
    if (core->course == COURSE_TURN) {
        batches_recall(mesh, core->index);
        core_forget(core);
        board_take_turn(board, core);
    }
}

/* A core that has nothing to wait for, and is not ahead, goes on at once. */
static void end_turn(EpiemuBoard *board, Core *core)
{
    if (outbox_is_empty(&core->outbox) && !core->ahead_until && !board->stopping &&
        (core_is_running(core) || core_due_interrupt(core) >= 0))
        run_core(board, core);
    mesh_release(&board->mesh, core);
}

NEVER_INLINE void handle_event(EpiemuBoard *board)
{
    Mesh *mesh = &board->mesh;
    Event event = QUEUE_FIRST(mesh->agenda.events);
    agenda_drop_event(&mesh->agenda);
    switch (event.kind) {
    case EVENT_LANDING: memory_write(mesh, &event.write); break;
    case EVENT_INTERRUPT: mesh_raise(mesh, event.core, (EpiemuInterrupt)event.number); break;
    case EVENT_MBKPT: signals_receive_mbkpt(mesh, event.core); break;
    case EVENT_TRAP: board_serve_trap(board, &event); break;
    case EVENT_REST: break;
    }
}

/* An event or a transaction is due. */
static void handle_traffic(EpiemuBoard *board, Moment moment)
{
    Mesh *mesh = &board->mesh;
    Core *emptied = NULL;
    if (board->config.sync != EPIEMU_SYNC_EXACT && transfer_many(mesh, &board->pause, &emptied)) {
        if (emptied)
            end_turn(board, emptied);
    } else if (moment_rank(moment) == RANK_EVENTS) {
        handle_event(board);
    } else {
        Core *core = &mesh->cores[moment_rank(moment) - RANK_CORES];
        transfer_next(mesh, core);
        end_turn(board, core);
    }
}

static void move_clock(EpiemuBoard *board, Moment moment)
{
    board->mesh.agenda.now = max_u64(board->mesh.agenda.now, moment);
}

/* Lets all act in turn who are due before the next pause. Returns when the first other one is. */
static Moment act_until_pause(EpiemuBoard *board)
{
    Mesh *mesh = &board->mesh;
    Agenda *agenda = &mesh->agenda;
    for (;;) {
        Moment next = min_u64(agenda_next_of_mesh(agenda), agenda->cores.keys[1]);
        if (next >= board->pause)
            return next;
        move_clock(board, next);
        unsigned rank = moment_rank(next);
        if (rank == RANK_ELINK) {
            elink_act(mesh, &board->pause);
        } else if (rank == RANK_DMA) {
            dma_act(mesh);
        } else if (rank >= RANK_CORES && outbox_is_empty(&mesh->cores[rank - RANK_CORES].outbox)) {
            resume_core(board, &mesh->cores[rank - RANK_CORES]);
            end_turn(board, &mesh->cores[rank - RANK_CORES]);
        } else {
            handle_traffic(board, next);
        }
    }
}

static bool any_core_parked(const Mesh *mesh)
{
    for (unsigned i = 0; i < mesh->core_count; i++)
        if (mesh->cores[i].course == COURSE_PARKED)
            return true;
    return false;
}

/* Takes the clock to `end`, unless the run is stopped. With `may_end`, the end of all activity
 * stops it too. */
static void run_to(EpiemuBoard *board, Moment end, bool may_end)
{
    while (!board->stopping) {
        board->pause = min_u64(end, board->next_alarm);
        Moment next = act_until_pause(board);
        Moment pause = min_u64(end, board->next_alarm);
        if (board->stopping || next < pause)
            continue;
        Moment quiet = moment_of(elink_quiet_at(&board->mesh), RANK_EVENTS);
        if (may_end && next == NO_MOMENT && quiet < pause && !any_core_parked(&board->mesh)) {
            EpiemuStop ending;
            move_clock(board, quiet);
            if (board_has_ended(board, &ending)) {
                board_stop(board, ending);
                return;
            }
        }
        move_clock(board, pause);
        if (pause == end)
            return;
        board_ring_alarms(board);
    }
}

EpiemuStop epiemu_run(EpiemuBoard *board, uint64_t until)
{
    EpiemuStop ending;
    until = min_u64(until, LAST_CYCLE);
    board->stopping = false;
    while (!board->stopping && epiemu_now(board) < until) {
        run_to(board, moment_of(min_u64(until, board->next_hang_check), 0), true);
        if (!board->stopping && epiemu_now(board) >= board->next_hang_check) {
            board->next_hang_check = board_next_hang_check(epiemu_now(board));
            if (board_has_ended(board, &ending))
                board_stop(board, ending);
        }
    }
    return board->stopping ? board->stop : EPIEMU_STOP_LIMIT;
}

EpiemuStop epiemu_advance(EpiemuBoard *board, uint64_t until)
{
    board->stopping = false;
    run_to(board, moment_of(min_u64(until, LAST_CYCLE), 0), false);
    board->next_hang_check = board_next_hang_check(epiemu_now(board));
    return board->stopping ? board->stop : EPIEMU_STOP_LIMIT;
}
