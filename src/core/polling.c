#include "core/polling.h"

#include "core/code_cache.h"
#include "core/history.h"
#include "core/outbox.h"
#include "core/timers.h"

/* A trial run, always undone, that looks for the state it began in. */
typedef struct Probe {
    const Peeker *peeker;
    unsigned steps;
    Pass pass;
    EpiemuPoll reads, stack_reads;
} Probe;

static void note_read(Probe *probe, const Core *core, uint32_t address)
{
    enum {
        FRAME_REACH = 256
    };
    bool on_stack = address - core->state.r[REG_SP] < FRAME_REACH;
    EpiemuPoll *poll = on_stack ? &probe->stack_reads : &probe->reads;
    for (unsigned i = 0; i < poll->address_count; i++)
        if (poll->addresses[i] == address)
            return;
    if (poll->address_count < EPIEMU_MAX_POLLED)
        poll->addresses[poll->address_count++] = address;
}

/* Serves a request from memory as it stands. False if that would change anything. */
static bool serve(const Peeker *peeker, Core *core, const Request *request)
{
    switch (request->kind) {
    case REQUEST_NONE:
    case REQUEST_WATCHED:
    case REQUEST_INTERRUPT:
    case REQUEST_RETURN: return true;
    case REQUEST_MESH: break;
    default: return false;
    }
    Memory memory = request->location.memory;
    if (memory != MEMORY_SRAM && memory != MEMORY_DRAM &&
        (memory != MEMORY_REGISTERS || request->access == ACCESS_STORE))
        return false;
    uint64_t value = peeker->peek(peeker->context, request->location, request->size);
    bool is_store = request->access == ACCESS_STORE;
    core_resume(core, core->state.cycle + (is_store ? 0 : MESH_LOAD_CYCLES), value);
    if (is_store)
        return value == request->data && !control_mode(&core->state);
    return request->access != ACCESS_TESTSET || value != 0;
}

static bool probe_step(Probe *probe, Core *core)
{
    Opcode op = code_cursor(core)->insn.op;
    Request request;
    core_step(core, &request);
    if ((op == OP_LOAD || op == OP_TESTSET) && request.size)
        note_read(probe, core, request.address);
    return serve(probe->peeker, core, &request);
}

static void finish_wait(const Peeker *peeker, Core *core)
{
    CoreState *state = &core->state;
    uint64_t value = 0;
    if (state->wait == WAIT_LOAD || state->wait == WAIT_FETCH) {
        const Transaction *read = outbox_next(&core->outbox);
        value = peeker->peek(peeker->context, read->at, read->size);
    }
    core_resume(core, state->cycle, value);
}

/* What a core does between these two is undone, and left out of the profile. */
static void begin_trial(Core *core, const Peeker *peeker)
{
    history_begin(core);
    core->history.is_valid = false; /* so that the peeker finds nothing to undo */
    core->weight = 0;
    if (core->state.wait)
        finish_wait(peeker, core);
}

static void end_trial(Core *core)
{
    core->weight = 1;
    history_restore(core);
}

static bool returns_to_same_state(Probe *probe, Core *core)
{
    const CoreState *state = &core->state;
    code_cursor(core);
    const CoreState start = *state;
    core->read_changing = false;
    for (unsigned step = 0; step < probe->steps; step++) {
        if (!probe_step(probe, core) || core->read_changing)
            return false;
        timers_update(core);
        code_cursor(core);
        if (!same_context(&state->context, &start.context))
            continue;
        if (memcmp(state, &start, offsetof(CoreState, cycle)) == 0 &&
            history_sram_is_unchanged(core)) {
            probe->pass.cycles = state->cycle - start.cycle;
            for (unsigned i = 0; i < COUNTERS; i++)
                probe->pass.counts[i] = state->counts[i] - start.counts[i];
            return true;
        }
    }
    return false;
}

static bool run_probe(Probe *probe, Core *core)
{
    begin_trial(core, probe->peeker);
    bool returns = returns_to_same_state(probe, core);
    end_trial(core);
    return returns;
}

static bool may_poll(const CoreState *state)
{
    return (state->status & STATUS_ACTIVE) && !state->halted && state->wait != WAIT_TRAP;
}

/* Reads of the stack count only if there are no others. */
static const EpiemuPoll *polled_by(const Probe *probe)
{
    return probe->reads.address_count ? &probe->reads : &probe->stack_reads;
}

bool core_polls(Core *core, const Peeker *peeker, unsigned steps, EpiemuPoll *poll, bool *has_timer)
{
    const CoreState *state = &core->state;
    Probe probe = {.peeker = peeker, .steps = steps};
    if (!may_poll(state) || !run_probe(&probe, core))
        return false;
    *poll = *polled_by(&probe);
    *has_timer = timers_passes_left(state, &probe.pass) != NEVER;
    return true;
}

bool core_rereads(Core *core, const Peeker *peeker, unsigned steps, Location at)
{
    if (!may_poll(&core->state))
        return false;
    begin_trial(core, peeker);

    bool has_read = false;
    bool rereads = false;
    uint32_t reader = 0;
    for (; steps > 0 && !rereads; steps--) {
        Probe probe = {.peeker = peeker};
        uint32_t pc = code_cursor(core)->context.pc;
        if (!probe_step(&probe, core))
            break;
        const EpiemuPoll *read = polled_by(&probe);
        if (read->address_count &&
            are_apart(locate(core->map, core->index, read->addresses[0]), at, 0)) {
            rereads = has_read && pc == reader;
            reader = has_read ? reader : pc;
            has_read = true;
        }
    }
    end_trial(core);
    return rereads;
}
