/* One step of any kind. A step is first planned, which changes nothing and tells whether it needs
 * the core's turn, and then performed. */
#include "core/code_cache.h"
#include "core/execute.h"
#include "core/outbox.h"
#include "core/reach.h"
#include "core/registers.h"

static void plan_fault(Request *request, EpiemuFaultKind fault)
{
    request->kind = REQUEST_FAULT;
    request->fault = fault;
}

static void plan_fetch(const Core *core, const Step *step, Request *request)
{
    bool runs_off_sram = !is_external(step->context.pc);
    request->kind = REQUEST_MESH;
    request->access = ACCESS_FETCH;
    request->address = runs_off_sram ? EPIEMU_SRAM_SIZE : step_fetch_address(step);
    request->size = 8;
    request->location = locate(core->map, core->index, request->address);
    if (request->location.memory != MEMORY_DRAM && request->location.memory != MEMORY_SRAM)
        plan_fault(request, EPIEMU_FAULT_FETCH);
}

static bool is_local_sram(const Request *request)
{
    return request->location.memory == MEMORY_SRAM && is_local(request->address);
}

static bool is_own_register(const Core *core, Location at)
{
    return at.memory == MEMORY_REGISTERS && at.core == core->index;
}

/* A core's writes to its own registers take effect at once, also by global address: e-lib reads
 * them straight back. The DMA channels are the mesh's, which takes such a write with no delay. */
static RequestKind plan_register_write(const Core *core, const Request *request)
{
    uint32_t address = request->location.offset;
    if (is_dma_register(address))
        return REQUEST_MESH;
    return request->size != 4 || core_write_is_shared(core, address, (uint32_t)request->data)
               ? REQUEST_REGISTER
               : REQUEST_NONE;
}

static RequestKind plan_load_or_store(const Core *core, const Request *request)
{
    bool is_store = request->access == ACCESS_STORE;
    if (is_local_sram(request))
        return (core_item_guards(core, request->address, request->size) &
                (is_store ? GUARD_WATCH_WRITES : GUARD_WATCH_READS))
                   ? REQUEST_WATCHED
                   : REQUEST_NONE;
    if (!is_own_register(core, request->location) ||
        (is_store && !is_local(request->address) && control_mode(&core->state)))
        return REQUEST_MESH;
    return is_store ? plan_register_write(core, request) : REQUEST_NONE;
}

static void plan_access(const Core *core, const Step *step, Request *request)
{
    const Instruction *insn = &step->insn;
    uint32_t address = memory_address(&core->state, insn);
    request->access = insn->op == OP_STORE  ? ACCESS_STORE
                      : insn->op == OP_LOAD ? ACCESS_LOAD
                                            : ACCESS_TESTSET;
    request->size = insn->size;
    request->misalignment = address & (insn->size - 1U);
    request->address = address - request->misalignment;
    request->location = locate(core->map, core->index, request->address);
    request->data = stored_value(&core->state, insn, insn->size) & item_mask(insn->size);

    bool is_store = request->access == ACCESS_STORE;
    if (is_store && !is_local(address) && control_mode(&core->state) == CONTROL_MULTICAST) {
        request->kind = REQUEST_MESH;
        request->location = (Location){MEMORY_NONE, 0, request->address};
    } else if (request->location.memory == MEMORY_NONE) {
        plan_fault(request, is_store ? EPIEMU_FAULT_STORE : EPIEMU_FAULT_LOAD);
    } else {
        request->kind = insn->op == OP_TESTSET ? REQUEST_MESH : plan_load_or_store(core, request);
    }
}

static void plan_special_move(const Core *core, const Instruction *insn, Request *request)
{
    request->access = insn->op == OP_MOVTS ? ACCESS_STORE : ACCESS_LOAD;
    request->address = (uint32_t)insn->imm;
    request->location = (Location){MEMORY_REGISTERS, core->index, request->address};
    request->size = 4;
    request->data = core->state.r[insn->rd];
    if (insn->op == OP_MOVTS)
        request->kind = plan_register_write(core, request);
}

static void plan(const Core *core, const Step *step, Request *request)
{
    if (step->plain_action == ACTION_FETCH) {
        plan_fetch(core, step, request);
        return;
    }
    switch (step->insn.op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_TESTSET: plan_access(core, step, request); break;
    case OP_MOVFS:
    case OP_MOVTS: plan_special_move(core, &step->insn, request); break;
    case OP_TRAP:
        request->kind = REQUEST_TRAP;
        request->data = (uint64_t)step->insn.imm;
        break;
    case OP_RTI: request->kind = core->announces ? REQUEST_RETURN : REQUEST_NONE; break;
    case OP_IDLE: request->kind = REQUEST_IDLE; break;
    case OP_MBKPT: request->kind = REQUEST_MBKPT; break;
    case OP_WAND: request->kind = REQUEST_WAND; break;
    case OP_SYNC: request->kind = REQUEST_SYNC; break;
    case OP_BKPT: plan_fault(request, EPIEMU_FAULT_BREAKPOINT); break;
    case OP_INVALID:
    case OP_UNIMPL:
        if (core->state.imask >> EPIEMU_IRQ_EXCEPTION & 1)
            plan_fault(request, EPIEMU_FAULT_UNIMPLEMENTED);
        break;
    default: break;
    }
}

static bool reads_dma_register(const Request *request)
{
    uint32_t last = request->location.offset + request->size - 1;
    return request->location.memory == MEMORY_REGISTERS && request->access == ACCESS_LOAD &&
           is_dma_register(last & ~3U);
}

/* Whether others have to be told of a planned step, or have something to do first. */
static bool needs_turn(const Core *core, const Request *request)
{
    if (request->misalignment)
        return true;
    if (request->kind == REQUEST_MESH)
        return core->is_replaying || is_stray_testset(request);
    if (request->kind != REQUEST_NONE)
        return true;
    if (is_local_sram(request))
        return !core->is_replaying &&
               (core->guards[request->address] &
                (request->access == ACCESS_STORE ? GUARD_DMA : GUARD_DMA_TARGET));
    return reads_dma_register(request) &&
           (request->size == 8 || !is_dma_status(request->location.offset & ~3U));
}

/* Whether a step that needs no turn must still wait for the rest of the chip to catch up. */
static bool is_too_early(const Core *core, const Request *request)
{
    Location at = request->location;
    if (request->kind == REQUEST_MESH)
        return core->outbox.count == OUTBOX_SIZE;
    if (at.memory == MEMORY_NONE || core->state.cycle < core->safe_until)
        return false;
    if (at.memory == MEMORY_SRAM)
        return core->communicates && (core->guards[at.offset] & GUARD_CONTESTED);
    bool is_write = request->access == ACCESS_STORE;
    if (reads_dma_register(request))
        return !dma_status_holds_still(core, at.offset & ~3U);
    return (!outbox_is_empty(&core->outbox) &&
            (request->size != 4 ||
             core_access_sees_timers(core, at.offset, is_write, (uint32_t)request->data)));
}

static void perform_fetch(Core *core, Step *step, const Request *request)
{
    step->read_dram = request->location.memory == MEMORY_DRAM;
    core->state.wait = WAIT_FETCH;
    core->last_fetch = step;
}

static uint64_t load_privately(Core *core, Step *step, const Request *request)
{
    Location at = request->location;
    if (at.memory == MEMORY_NONE)
        return 0;
    if (at.memory == MEMORY_SRAM)
        return read_item(core->sram, at.offset, request->size);
    uint64_t value = core_read_registers(core, at.offset, request->size);
    if (!is_local(request->address))
        core_spend(core, COUNT_STALLS + EPIEMU_STALL_REMOTE_LOAD,
                   MESH_LOAD_CYCLES - load_overlap(core, step), request->pc);
    return value;
}

static void perform_access(Core *core, Step *step, Request *request)
{
    CoreState *state = &core->state;
    const Instruction *insn = &step->insn;
    Location at = request->location;
    bool is_store = request->access == ACCESS_STORE;
    update_base(state, insn);
    if (request->misalignment)
        core_raise_exception(core, EXCEPTION_UNALIGNED);
    if (is_local_sram(request))
        stamp_item(is_store ? core->written_at : core->read_at, at.offset, request->size,
                   state->cycle - step->cycles);
    if (conflicts_with_fetch(step, request->address)) {
        charge_fetch_conflict(core, step);
        state->cycle++;
    }

    if (request->kind == REQUEST_MESH && is_store) {
        state->wait = WAIT_STORE;
    } else if (request->kind == REQUEST_MESH) {
        request->overlap = is_off_chip(at) ? 0 : load_overlap(core, step);
        state->wait = WAIT_LOAD;
        state->wait_rd = insn->rd;
        state->wait_size = insn->size;
    } else if (!is_store) {
        put_loaded_value(state, insn->rd, insn->size, load_privately(core, step, request));
    } else if (at.memory == MEMORY_SRAM) {
        core_store(core, at.offset, &request->data, request->size);
    } else if (request->kind == REQUEST_NONE) {
        core_write_register(core, at.offset, (uint32_t)request->data);
    }
}

/* As the manual has it, the condition raises the exception, and not its sticky flag. */
static void perform_trapping_float(Core *core, const Instruction *insn)
{
    if (execute_float(core, insn) & core->state.config >> CONFIG_FPU_TRAPS_SHIFT)
        core_raise_exception(core, EXCEPTION_FPU);
}

/* A step that the interpreter's loop could have run, or one that it left for a reason of mode. */
static void perform_common(Core *core, Step *step)
{
    CoreState *state = &core->state;
    uint32_t target = 0;
    Outcome outcome;
    while ((outcome = execute(core, step, step->plain_action, &state->cycle, &target)) ==
           OUTCOME_SLOW) {
        if (step->insn.unit == UNIT_FPU) {
            perform_trapping_float(core, &step->insn);
            return;
        }
        state->status |= STATUS_AVS;
    }
    if (outcome == OUTCOME_NEXT)
        return;
    step->jumps += core->weight;
    context_jump(&state->context,
                 outcome == OUTCOME_JUMP ? step->context.pc + (uint32_t)step->insn.imm : target);
}

static void perform(Core *core, Step *step, Request *request)
{
    CoreState *state = &core->state;
    const Instruction *insn = &step->insn;
    if (step->plain_action == ACTION_FETCH) {
        perform_fetch(core, step, request);
        return;
    }
    switch (insn->op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_TESTSET: perform_access(core, step, request); break;
    case OP_MOVFS: state->r[insn->rd] = core_read_register(core, (uint32_t)insn->imm); break;
    case OP_MOVTS:
        if (request->kind == REQUEST_NONE)
            core_write_register(core, request->address, (uint32_t)request->data);
        else if (request->kind == REQUEST_MESH)
            state->wait = WAIT_STORE;
        break;
    case OP_GIE: state->status &= ~(uint32_t)STATUS_GID; break;
    case OP_GID: state->status |= STATUS_GID; break;
    case OP_IDLE: state->status &= ~(uint32_t)STATUS_ACTIVE; break;
    case OP_WAND: state->status |= STATUS_WAND; break;
    case OP_RTI:
        core_return_from_interrupt(core);
        step->jumps += core->weight;
        break;
    case OP_TRAP: state->wait = WAIT_TRAP; break;
    case OP_SWI: core_raise_exception(core, EXCEPTION_SWI); break;
    case OP_INVALID:
    case OP_UNIMPL: core_raise_exception(core, EXCEPTION_UNIMPLEMENTED); break;
    case OP_BKPT:
    case OP_MBKPT:
    case OP_SYNC: break;
    default: perform_common(core, step);
    }
}

static void retire(Core *core, Step *step, Request *request)
{
    CoreState *state = &core->state;
    state->cycle += step->cycles;
    add_fixed_counts(state, &step->counts);
    step->executions += core->weight;
    state->wait_pc = step->context.pc;
    if (step->next[FALL_THROUGH] && step->plain_action != ACTION_FETCH)
        state->context = step->next[FALL_THROUGH]->context;
    else
        step_successor(step, FALL_THROUGH, &state->context);
    core->cursor = NULL;
    perform(core, step, request);
    if (state->wait == WAIT_FETCH)
        return;
    code_follow(core, step);
    close_loop_pass(core);
    core->cursor->countdown -= core->weight != 0; /* a trial heats nothing */
}

static bool wait_for_turn(Core *core)
{
    core->course = core->is_replaying ? core->course : COURSE_TURN;
    return false;
}

bool core_step(Core *core, Request *request)
{
    bool has_turn = request != NULL;
    Request private_request;
    if (!has_turn)
        request = &private_request;
    *request = (Request){.pc = core->state.context.pc};

    int interrupt = core_due_interrupt(core);
    if (interrupt >= 0) {
        if (core->announces && !has_turn)
            return wait_for_turn(core);
        core_enter_interrupt(core, (unsigned)interrupt);
        request->kind = REQUEST_INTERRUPT;
        request->data = (uint64_t)interrupt;
        return true;
    }

    Step *step = code_cursor(core);
    bool needs_look = (step->unchecked_loop || step->awaits_dma) && !core->is_replaying;
    if (!has_turn && (core->hooks || step->hooked || needs_look))
        return wait_for_turn(core);
    if (step->awaits_dma && !core->dma_batches) {
        step->awaits_dma = false;
        code_choose_action(step);
    }
    plan(core, step, request);
    if (!has_turn && needs_turn(core, request))
        return wait_for_turn(core);
    if (!has_turn && is_too_early(core, request))
        return false;
    if (request->kind != REQUEST_FAULT || request->fault == EPIEMU_FAULT_BREAKPOINT)
        retire(core, step, request);
    if (!has_turn && request->kind == REQUEST_MESH)
        core_send(core, request);
    return true;
}

void core_complete_stray_access(Core *core, const Request *request)
{
    Request refused = *request;
    retire(core, code_cursor(core), &refused);
}

void core_send(Core *core, const Request *request)
{
    bool has_mode = request->access == ACCESS_STORE && !is_local(request->address);
    Transaction *sent = outbox_add(core);
    sent->cycle = core->state.cycle;
    sent->data = request->data;
    sent->pc = request->pc;
    sent->size = request->size;
    sent->overlap = request->overlap;
    address_transaction(sent, request->access, has_mode ? control_mode(&core->state) : 0,
                        request->location, target_at(core, request->address, request->location));
}
