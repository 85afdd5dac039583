/* Running a core ahead of the rest of the chip, and skipping the time that it spends waiting.
 *
 * Neither can change a result. Whoever is about to look at a core or change it either shows that
 * the core has not used those bytes since, or first *settles* it: puts it exactly where strict time
 * order would have it. A `cycle` here is the chip's, and stands for the point between the core's
 * instructions that start before it and the rest. */
#ifndef EPIEMU_CORE_AHEAD_H
#define EPIEMU_CORE_AHEAD_H

#include "core/outbox.h"
#include "util/numbers.h"

/* ---- Running. The outbox must be empty, and what the core has done so far then stands. ---- */

/* How many cycles the core's next run ahead would cover. It is a guess that only affects speed. */
uint64_t core_run_length(const Core *core);

/* Runs until the core has to stop, or has covered its run length. That can be undone. Nothing else
 * on the chip happens before `safe_until`. */
void core_run_ahead(Core *core, uint64_t safe_until);

/* The same, but only up to `safe_until`; so it needs no checkpoint. */
void core_run_safely(Core *core, uint64_t safe_until);

/* The same with no short cut at all. */
void core_run_literally(Core *core, uint64_t safe_until);

/* Whether a core that has the mesh to itself is better run by core_run_safely(). */
bool core_prefers_to_run_alone(const Core *core);

/* Whether the core's next run ahead looks at nothing but the core, so that any thread can do it. */
bool core_keeps_to_itself(const Core *core);

/* Makes the core's own clock the chip's, for a turn. */
void core_commit(Core *core);

/* When a core whose outbox is empty next does anything. */
static inline uint64_t core_next_activity(Core *core)
{
    const CoreState *state = &core->state;
    if (core->course == COURSE_PARKED)
        return core->pass.until;
    if (core_is_running(core) || core_due_interrupt(core) >= 0 || core->course == COURSE_TURN)
        return state->cycle + core->outbox.lag;
    return state->wait || state->halted ? NEVER : timers_deadline(state);
}

/* ---- Answering ---- */

/* core_answer(), for any case. */
void core_answer_slowly(Core *core, uint64_t cycle, uint64_t value);

/* A spinning core is answered, and has at once sent its read again. */
static inline void core_spin(Core *core, uint64_t cycle)
{
    core->spin.passes++;
    core->spin.answered_at = cycle;
    outbox_next(&core->outbox)->cycle = cycle + core->pass.cycles;
}

static inline bool spins_as_before(const Core *core, uint64_t cycle, uint64_t value)
{
    return core->course == COURSE_SPIN && value == core->spin.answer && core->spin.repeats &&
           cycle + core->pass.cycles < core->outbox.deadline;
}

/* core_answer(), where the caller knows that the transaction has not moved. */
ALWAYS_INLINE void core_answer_plainly(Core *core, Transaction *transaction, uint64_t cycle,
                                       uint64_t value)
{
    Outbox *outbox = &core->outbox;
    if (has_guessed(core) && value == transaction->data &&
        cycle - transaction->cycle < outbox->most_lag)
        outbox_confirm(outbox, transaction, cycle);
    else if (spins_as_before(core, cycle, value))
        core_spin(core, cycle);
    else
        core_answer_slowly(core, cycle, value);
}

/* The mesh lets the core go on from its next transaction at `cycle`. A read gave `value`. */
static inline void core_answer(Core *core, uint64_t cycle, uint64_t value)
{
    core_answer_plainly(core, outbox_next(&core->outbox), cycle, value);
}

/* ---- Looking and changing from outside ---- */

/* The point of the core's own clock that stands for the chip's `cycle`. */
static inline uint64_t core_own_cycle(Core *core, uint64_t cycle)
{
    Outbox *outbox = &core->outbox;
    uint64_t own = max_u64(cycle, outbox->resumed_at + outbox->lag) - outbox->lag;
    return outbox_is_empty(outbox) ? own : min_u64(own, outbox_next(outbox)->cycle);
}

/* The uses of SRAM that lie in the chip's future: those stamped from `first` to `first + span`. */
typedef struct Future {
    bool is_known; /* otherwise any word may have been used */
    bool is_empty;
    uint32_t first, span;
} Future;

static inline Future core_future(Core *core, uint64_t cycle)
{
    uint64_t first = core_own_cycle(core, cycle);
    uint64_t span = core->ahead_until + STAMP_ERROR - first;
    return (Future){core->communicates && span < INT32_MAX, first >= core->ahead_until,
                    (uint32_t)first, (uint32_t)span};
}

static inline bool is_in_future(Future future, uint32_t stamp)
{
    return -stamp - future.first <= future.span;
}

/* Whether a parked core is in the way of someone who reads this range, or writes it. */
static inline bool core_polls_range(const Core *core, uint32_t offset, uint32_t size, bool to_write)
{
    if (core->course != COURSE_PARKED)
        return false;
    for (unsigned i = 0; i < core->pass.polled_count; i++) {
        Polled polled = core->pass.polled[i];
        if (polled.offset < offset + size && offset < polled.offset + 8U &&
            (to_write || polled.is_written))
            return true;
    }
    return false;
}

/* Whether others can read this range of SRAM as it is, or also write it, with no effect on what the
 * core has done ahead of time. Code is for the caller to look out for. */
bool core_leaves_range(Core *core, uint64_t cycle, uint32_t offset, uint32_t size, bool to_write);

/* The same for one aligned item. */
ALWAYS_INLINE bool core_leaves_item(Core *core, uint64_t cycle, uint32_t offset, unsigned size,
                                    bool to_write)
{
    /* Most doublewords have not been used since the run began. */
    size_t word = (size_t)offset / 8 * 2;
    uint32_t start = core->run_start;
    uint32_t ages = (core->written_at[word] + start) | (core->written_at[word + 1] + start);
    if (to_write)
        ages |= (core->read_at[word] + start) | (core->read_at[word + 1] + start);
    return ((int32_t)ages >= 0 && core->communicates) ||
           core_leaves_range(core, cycle, offset, size, to_write);
}

/* Leaves the core with exactly the instructions done that start before `cycle`. With
 * `keeps_next`, it has also made its next transaction. A parked core stays so if it can. */
void core_settle(Core *core, uint64_t cycle, bool keeps_next);

/* Has the core use the doubleword at `offset` only in time order, for a while; or, as long as
 * others only read it, keep its old values for them. */
static inline void core_contest(Core *core, uint32_t offset, bool is_written)
{
    uint8_t *guards = core->guards + (offset & ~7U);
    uint8_t *contest = &core->contests[offset / 8];
    bool is_only_read = !is_written && (!(*guards & GUARD_CONTESTED) || (*contest & CONTEST_READS));
    write_item(guards, 8, read_item(guards, 0, 8) | EVERY_BYTE * GUARD_CONTESTED);
    *contest = CONTEST_USES | (is_only_read ? CONTEST_READS : 0);
}

/* Finds what an item held at `cycle`, if the core has kept its old values. */
bool core_read_past(Core *core, uint64_t cycle, uint32_t offset, unsigned size, uint64_t *value);

/* Call before a local address changes that a parked core may be reading. */
void core_wake(Core *core, uint64_t cycle, uint32_t address);

/* Call when a settled core is about to be changed in a way that is not an input of its history. */
void core_forget(Core *core);

/* Notes that the core has met another, or the mesh. */
static inline void core_note_contact(Core *core)
{
    enum {
        CONTACT_CYCLES = 4096 /* noting its uses of SRAM for this long costs about as much */
    };
    core->pace.sociability += CONTACT_CYCLES;
}

#endif
