/* The two event timers. They do not tick: each remembers the total of its event when it was last
 * looked at. (Epiphany Architecture Reference, section 9.) */
#ifndef EPIEMU_CORE_TIMERS_H
#define EPIEMU_CORE_TIMERS_H

#include "core/core.h"

typedef enum TimerEvent {
    TIMER_OFF,
    TIMER_CLOCK,
    TIMER_IDLE,
    TIMER_IALU = 4,
    TIMER_FPU,
    TIMER_DUAL,
    TIMER_E1_STALLS,
    TIMER_RA_STALLS,
    TIMER_FETCH_STALLS = 10,
    TIMER_LOAD_STALLS,
    TIMER_EXTERNAL_FETCH,
    TIMER_EXTERNAL_LOAD,
    TIMER_MESH0,
    TIMER_MESH1,
} TimerEvent;

static inline TimerEvent timer_event(uint32_t config, unsigned timer)
{
    return (TimerEvent)(config >> (4 + 4 * timer) & 15);
}

static inline bool counts_mesh_events(uint32_t config)
{
    return timer_event(config, 0) >= TIMER_MESH0 || timer_event(config, 1) >= TIMER_MESH0;
}

/* Counts down by what has happened since the last call, and raises the interrupts of those that
 * reach zero. */
void timers_count_down(Core *core);

static inline bool timers_are_counting(const CoreState *state)
{
    return (state->config & CONFIG_TIMERS) && (state->timers[0].count | state->timers[1].count);
}

static inline void timers_update(Core *core)
{
    if (timers_are_counting(&core->state))
        timers_count_down(core);
}

/* Forgets what has happened since the last update. */
void timers_skip(CoreState *state);

/* No timer expires before the instruction that starts before this cycle is over. If it is the
 * current cycle, any instruction may be the one. */
uint64_t timers_deadline(const CoreState *state);

/* How many passes of a polling loop leave every timer above zero. */
uint64_t timers_passes_left(const CoreState *state, const Pass *pass);

#endif
