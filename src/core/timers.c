#include "core/timers.h"

#include "util/numbers.h"

static uint64_t event_total(TimerEvent event, const uint64_t *counts, uint64_t cycles)
{
    const uint64_t *stalls = counts + COUNT_STALLS;
    switch (event) {
    case TIMER_CLOCK: return cycles;
    case TIMER_IDLE: return counts[COUNT_IDLE];
    case TIMER_IALU: return counts[COUNT_IALU];
    case TIMER_FPU: return counts[COUNT_FPU];
    case TIMER_DUAL: return counts[COUNT_DUAL];
    case TIMER_E1_STALLS: return stalls[EPIEMU_STALL_LOAD_USE];
    case TIMER_RA_STALLS:
        return stalls[EPIEMU_STALL_LOAD_USE] + stalls[EPIEMU_STALL_REGISTER] +
               stalls[EPIEMU_STALL_REMOTE_LOAD];
    case TIMER_FETCH_STALLS: return stalls[EPIEMU_STALL_FETCH_CONFLICT];
    case TIMER_LOAD_STALLS:
        return stalls[EPIEMU_STALL_BYTE_LOAD] + stalls[EPIEMU_STALL_BANK_CONFLICT];
    case TIMER_EXTERNAL_FETCH: return stalls[EPIEMU_STALL_REMOTE_FETCH];
    case TIMER_EXTERNAL_LOAD: return stalls[EPIEMU_STALL_REMOTE_LOAD];
    case TIMER_MESH0: return counts[COUNT_MESH0];
    case TIMER_MESH1: return counts[COUNT_MESH1];
    default: return 0;
    }
}

static uint64_t total_for(const CoreState *state, unsigned timer)
{
    TimerEvent event = timer_event(state->config, timer);
    return event == TIMER_CLOCK ? state->cycle : event_total(event, state->counts, state->cycle);
}

void timers_count_down(Core *core)
{
    CoreState *state = &core->state;
    for (unsigned i = 0; i < TIMERS; i++) {
        if (timer_event(state->config, i) == TIMER_OFF)
            continue;
        Timer *timer = &state->timers[i];
        uint64_t total = total_for(state, i);
        uint64_t events = total - timer->seen;
        if (timer->count && events >= timer->count)
            core_raise(core, EPIEMU_IRQ_TIMER0 + i);
        timer->count -= min_u64(events, timer->count);
        timer->seen = total;
    }
}

void timers_skip(CoreState *state)
{
    for (unsigned i = 0; i < TIMERS; i++)
        state->timers[i].seen = total_for(state, i);
}

uint64_t timers_deadline(const CoreState *state)
{
    uint64_t deadline = NEVER;
    bool idle = !(state->status & STATUS_ACTIVE);
    for (unsigned i = 0; i < TIMERS; i++) {
        TimerEvent event = timer_event(state->config, i);
        uint32_t count = state->timers[i].count;
        if (!count || event == TIMER_OFF || event >= TIMER_MESH0)
            continue;
        uint64_t uncounted = total_for(state, i) - state->timers[i].seen;
        if (uncounted >= count)
            return state->cycle;
        count -= uncounted;
        if (event == TIMER_CLOCK || (event == TIMER_IDLE && idle && state->started))
            deadline = min_u64(deadline, state->cycle + count);
        else if (event != TIMER_IDLE && !idle) /* one a cycle, and one for half a pair */
            deadline = min_u64(deadline, state->cycle + count - 1);
    }
    return deadline;
}

uint64_t timers_passes_left(const CoreState *state, const Pass *pass)
{
    uint64_t passes = NEVER;
    for (unsigned i = 0; i < TIMERS; i++) {
        uint64_t events = event_total(timer_event(state->config, i), pass->counts, pass->cycles);
        if (events && state->timers[i].count)
            passes = min_u64(passes, (state->timers[i].count - 1) / events);
    }
    return passes;
}
