/* What a core does in its turn: the steps that the rest of the chip, or an observer, can notice. */
#include "board/board.h"

#include "core/loop_rules.h"
#include "core/timers.h"
#include "mesh/memory.h"
#include "mesh/signals.h"
#include "mesh/transfer.h"

enum {
    TRAP_EXIT = 3,
    TRAP_PASS,
    TRAP_FAIL,
    TRAP_RETRY_CYCLES = 4
};

static bool is_hooked(Core *core)
{
    const Step *step = code_cursor(core);
    return step->insn.length && (step->hooked || core->hooks);
}

/* Returns false if the observers left the instruction unexecuted for now. */
static bool call_hooks(EpiemuBoard *board, Core *core)
{
    CoreRecord *record = &board->records[core->index];
    uint32_t pc = core->state.context.pc;
    uint64_t count = core->state.counts[COUNT_INSTRUCTIONS] + 1;
    if (!is_hooked(core) || (record->hook_count == count && record->hook_pc == pc))
        return true;
    record->hook_count = count;
    record->hook_pc = pc;
    for (size_t i = 0; i < board->observers.count; i++) {
        const EpiemuObserver *observer = board->observers.items[i].observer;
        if (observer->on_instruction)
            observer->on_instruction(observer->context, board, core->index, pc);
    }
    return !board->stopping && core_is_running(core) && core->state.context.pc == pc;
}

static void announce(Mesh *mesh, EpiemuEventKind kind, EpiemuOrigin origin, uint32_t value)
{
    mesh_announce(mesh, (EpiemuEvent){.kind = kind, .origin = origin, .value = value});
}

/* Whether a board goes on after a refused access, which then writes nothing or reads zeros. */
static bool is_harmless(const EpiemuBoard *board, const Request *request)
{
    unsigned owner = 0;
    if (is_local(request->address))
        return request->fault == EPIEMU_FAULT_LOAD;
    return request->fault == EPIEMU_FAULT_STORE && !epiemu_core_at(board, request->address, &owner);
}

static void take_fault(EpiemuBoard *board, Core *core, const Request *request)
{
    EpiemuFault fault = {request->fault, core->index, request->pc,
                         request->address + request->misalignment, mesh_now(&board->mesh)};
    if (board->config.survives_stray_accesses && is_harmless(board, request)) {
        core_complete_stray_access(core, request);
        board_stray(board, fault);
    } else {
        board_fault(board, fault);
    }
}

static void send(Mesh *mesh, Core *core, const Request *request, EpiemuOrigin origin)
{
    core_send(core, request);
    if (is_stray_testset(request))
        mesh_announce(mesh, (EpiemuEvent){EPIEMU_EVENT_TESTSET_TARGET, origin, request->address,
                                          request->size, 1, 0});
}

static void dispatch(EpiemuBoard *board, Core *core, const Request *request)
{
    Mesh *mesh = &board->mesh;
    EpiemuOrigin origin = {EPIEMU_AGENT_CORE, core->index, request->pc};
    Location at = request->location;
    switch (request->kind) {
    case REQUEST_NONE: break;
    case REQUEST_MESH: send(mesh, core, request, origin); break;
    case REQUEST_REGISTER:
        memory_write(mesh, &(Write){request->data, at, request->pc, core->index, EPIEMU_AGENT_CORE,
                                    false, request->size});
        break;
    case REQUEST_WATCHED:
        memory_report(mesh, origin, at, request->size,
                      read_item(core->sram, at.offset, request->size),
                      request->access == ACCESS_STORE);
        break;
    case REQUEST_FAULT: take_fault(board, core, request); break;
    case REQUEST_TRAP:
        board->records[core->index].trap_cycle = core->state.cycle;
        agenda_post_to_core(&mesh->agenda, core->state.cycle, EVENT_TRAP, core->index,
                            (unsigned)request->data);
        break;
    case REQUEST_INTERRUPT:
        announce(mesh, EPIEMU_EVENT_INTERRUPT, origin, (uint32_t)request->data);
        break;
    case REQUEST_RETURN: announce(mesh, EPIEMU_EVENT_RETURN, origin, 0); break;
    case REQUEST_IDLE:
        agenda_post(&mesh->agenda, core->state.cycle, EVENT_REST);
        announce(mesh, EPIEMU_EVENT_IDLE, origin, 0);
        break;
    case REQUEST_MBKPT: signals_send_mbkpt(mesh, core->index); break;
    case REQUEST_WAND: signals_wand(mesh, core->index); break;
    case REQUEST_SYNC: signals_sync(mesh, core->index); break;
    }
    if (request->misalignment && request->kind != REQUEST_FAULT)
        mesh_announce(mesh,
                      (EpiemuEvent){EPIEMU_EVENT_UNALIGNED, origin,
                                    request->address + request->misalignment, request->size, 1, 0});
}

void board_take_turn(EpiemuBoard *board, Core *core)
{
    CoreRecord *record = &board->records[core->index];
    unsigned broken_rules = 0;
    if (core_due_interrupt(core) < 0) {
        if (!core_is_running(core) || !call_hooks(board, core))
            return;
        broken_rules = core_check_loop(core);
    }
    Request request;
    record->ending = EPIEMU_CORE_RUNNING;
    core_step(core, &request);
    dispatch(board, core, &request);
    timers_update(core);
    if (broken_rules)
        announce(&board->mesh, EPIEMU_EVENT_LOOP_RULE,
                 (EpiemuOrigin){EPIEMU_AGENT_CORE, core->index, request.pc}, broken_rules);
}

/* ---- Traps ---- */

EpiemuTrapAction epiemu_exit_or_halt(void *context, EpiemuBoard *board, unsigned core,
                                     unsigned number, int *exit_status)
{
    (void)context;
    if (number < TRAP_EXIT || number > TRAP_FAIL)
        return EPIEMU_TRAP_HALT;
    *exit_status = number == TRAP_EXIT ? (int)epiemu_register(board, core, EPIEMU_REG_R0)
                                       : number == TRAP_FAIL;
    return EPIEMU_TRAP_EXIT;
}

void epiemu_set_trap_handler(EpiemuBoard *board, EpiemuTrapHandler *handler, void *context)
{
    board->trap_handler = handler ? handler : epiemu_exit_or_halt;
    board->trap_context = context;
}

EpiemuTrapHandler *epiemu_trap_handler(const EpiemuBoard *board, void **context)
{
    *context = board->trap_context;
    return board->trap_handler;
}

void board_serve_trap(EpiemuBoard *board, const Event *event)
{
    Mesh *mesh = &board->mesh;
    unsigned index = event->core;
    CoreRecord *record = &board->records[index];
    if (record->trap_cycle != moment_cycle(event->moment) ||
        mesh->cores[index].state.wait != WAIT_TRAP)
        return; /* the core has been reset meanwhile */
    if (!transfer_has_landed(mesh, index)) {
        record->trap_cycle += TRAP_RETRY_CYCLES;
        agenda_post_to_core(&mesh->agenda, record->trap_cycle, EVENT_TRAP, index, event->number);
        return;
    }
    Core *core = mesh_seize(mesh, index);
    core_resume(core, mesh_now(mesh), 0);
    mesh_release(mesh, core);
    EpiemuTrapAction action =
        board->trap_handler(board->trap_context, board, index, event->number, &record->exit_status);
    if (action == EPIEMU_TRAP_EXIT)
        record->ending = EPIEMU_CORE_EXITED;
    if (action != EPIEMU_TRAP_RESUME)
        signals_halt(mesh, index);
}
