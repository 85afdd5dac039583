/* A core's main loop: timers and interrupts between stretches of translated or interpreted code. */
#include "core/core.h"

#include "core/code_cache.h"
#include "core/execute.h"
#include "core/outbox.h"
#include "core/profile.h"
#include "core/timers.h"
#include "util/numbers.h"

enum {
    LONGEST_STRETCH = 1 << 29, /* keeps the engines' 32-bit counters from wrapping */
    SLOW_STEP_COST = 16,       /* in interpreted steps */
};

void core_init(Core *core, unsigned index, const AddressMap *map, CodeCache *cache)
{
    core->index = index;
    core->id = core_id_of(&map->layout, index);
    core->map = map;
    code_cache_admit(cache, core);
    core->weight = 1;
    core->alone.ready_price = UNAFFORDABLE;
    core_reset(core);
}

void core_reset(Core *core)
{
    CoreState *state = &core->state;
    CoreState fresh = {.flags = {.integer = 1, .fpu = 1}, .cycle = state->cycle};
    memcpy(fresh.r, state->r, sizeof fresh.r);
    memcpy(fresh.counts, state->counts, sizeof fresh.counts);
    bool was_protected = state->memprotect;
    *state = fresh;
    core->cursor = NULL;
    outbox_clear(&core->outbox);
    if (was_protected)
        core_apply_protection(core);
}

void core_spend(Core *core, Counter counter, uint64_t cycles, uint32_t pc)
{
    core->state.cycle += cycles;
    core->state.counts[counter] += cycles;
    if (core->profile && counter != COUNT_STOPPED)
        profile_spend(core->profile, pc, counter, (int64_t)cycles * core->weight);
}

static Counter reason_for_inactivity(const CoreState *state)
{
    switch (state->wait) {
    case WAIT_LOAD: return COUNT_STALLS + EPIEMU_STALL_REMOTE_LOAD;
    case WAIT_FETCH: return COUNT_STALLS + EPIEMU_STALL_REMOTE_FETCH;
    case WAIT_STORE:
    case WAIT_TRAP: return COUNT_STALLS + EPIEMU_STALL_REMOTE_STORE;
    default: return state->started && !state->halted ? COUNT_IDLE : COUNT_STOPPED;
    }
}

void core_sit_until(Core *core, uint64_t cycle)
{
    CoreState *state = &core->state;
    if (cycle <= state->cycle)
        return;
    core_spend(core, reason_for_inactivity(state), cycle - state->cycle, state->wait_pc);
    if (state->halted && (state->config & CONFIG_PAUSE_WHEN_HALTED))
        timers_skip(state);
}

void core_resume(Core *core, uint64_t cycle, uint64_t data)
{
    CoreState *state = &core->state;
    core_sit_until(core, cycle);
    if (state->wait == WAIT_LOAD)
        put_loaded_value(state, state->wait_rd, state->wait_size, data);
    if (state->wait == WAIT_FETCH && state->context.fetched != FETCHED_NOTHING) {
        state->context.line = data;
        code_follow_fetch(core);
    }
    state->wait = WAIT_NONE;
    timers_update(core);
}

/* An engine has come to a step that it cannot run. */
static bool take_slow_step(Core *core)
{
    bool is_too_early = core->is_too_early;
    core->is_too_early = false;
    return !is_too_early && core_step(core, NULL);
}

/* Runs up to the next point where a timer or an interrupt could matter. */
static bool run_stretch(Core *core, uint64_t limit)
{
    CoreState *state = &core->state;
    limit = min_u64(limit, state->cycle + LONGEST_STRETCH);
    if (timers_are_counting(state))
        limit = min_u64(limit, timers_deadline(state));
    bool holds_interrupt = state->context.sequel == SEQUEL_ALIGNED_GIE && state->ilat;
    if (core->hooks || limit == state->cycle || holds_interrupt)
        return core_step(core, NULL);

    Translator *translator = core->cache->translator;
    Step *step = code_cursor(core);
    core->limit = -limit;
    if (step->countdown < 0) {
        step->countdown = translator ? -1 : INT32_MAX;
        if (translator && !translator->run(translator, core, limit))
            return take_slow_step(core);
    }
    uint64_t before = state->counts[COUNT_INSTRUCTIONS];
    bool is_slow = !interpret(core, limit);
    if (translator)
        translator->effort +=
            state->counts[COUNT_INSTRUCTIONS] - before + (is_slow ? SLOW_STEP_COST : 0);
    return !is_slow || take_slow_step(core);
}

bool core_run(Core *core, uint64_t limit)
{
    CoreState *state = &core->state;
    bool may_go_on = !state->wait;
    while (may_go_on && state->cycle < limit) {
        code_cache_trim(core->cache);
        if (core_due_interrupt(core) >= 0)
            may_go_on = core_step(core, NULL);
        else if (core_is_running(core))
            may_go_on = run_stretch(core, limit) && !state->wait;
        else
            core_sit_until(core, state->halted ? limit : min_u64(limit, timers_deadline(state)));
        timers_update(core);
    }
    return may_go_on;
}
