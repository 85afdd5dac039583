#include "core/ahead.h"

#include "core/code_cache.h"
#include "core/execute.h"
#include "core/history.h"
#include "core/profile.h"
#include "core/rehearsal.h"

enum {
    /* Beginning a run costs about what running this many cycles does, and being undone wastes up to
     * twice the lookahead. So that grows by this much a run, and a little more, and shrinks fast.
     */
    RUN_COST = 1024,
    SHORTEST_LOOKAHEAD = 256,
    LONGEST_LOOKAHEAD = 1 << 20,

    /* A core that has just had to stop often goes on to wait, so its first run is short.
     * One that communicates mostly stops by itself where it waits. */
    FIRST_RUN = 4096,
    TRIAL_COST = 4 * RUN_COST,
    LONGEST_BETWEEN_TRIALS = 1 << 19,

    /* A core begins to communicate at the first of these, and ends at 0. */
    SOCIABLE = 1 << 16,
    MOST_SOCIABLE = 1 << 18,

    SURE_TRIALS = 8,       /* that may fail at a step before they grow rarer */
    GUESSES_THAT_PAY = 48, /* right ones, for a wrong one */
    LONGEST_DOUBT = 1024,
};

static bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

/* ---- Lag ---- */

/* The core's own clock becomes the chip's. Its stamps are then in the past. */
void core_commit(Core *core)
{
    Outbox *outbox = &core->outbox;
    core->ahead_until = outbox->resumed_at = 0;
    core->old_values.count = 0;
    core->old_values.has_gaps = false;
    if (!outbox->lag)
        return;
    if (!outbox_is_empty(outbox))
        outbox_next(outbox)->cycle += outbox->lag;
    core->state.cycle += outbox->lag;
    outbox->lag = 0;
    for (unsigned i = 0; i < ACCESSES; i++) {
        core->state.counts[COUNT_STALLS + stall_of(i)] += outbox->lag_stalls[i];
        outbox->lag_stalls[i] = 0;
    }
    timers_update(core);
}

/* ---- Parking ---- */

static bool may_park(Core *core)
{
    return core_is_running(core) && !core->hooks && core_due_interrupt(core) < 0;
}

/* In a loop of at most so many steps, or in one that is remembered. */
static bool park(Core *core, unsigned most_steps)
{
    Pass *pass = &core->pass;
    if (!may_park(core) ||
        !(recall_wait_loop(core) || (most_steps && rehearse_wait_loop(core, most_steps))))
        return false;
    uint64_t passes = timers_passes_left(&core->state, pass);
    if (passes < 2 || (passes != NEVER && !outbox_is_empty(&core->outbox)))
        return false;
    pass->until = passes == NEVER ? NEVER : core->state.cycle + passes * pass->cycles;
    core->course = COURSE_PARKED;
    return true;
}

/* Trials that keep failing at a step grow rarer. */
static bool is_worth_trial(Step *step)
{
    return ++step->failed_trials <= SURE_TRIALS || is_power_of_two(step->failed_trials);
}

static bool park_before_loop(Core *core)
{
    if (!may_park(core) || core->profile || timers_are_counting(&core->state) ||
        !is_worth_trial(core->cursor) || !rehearse_lead_in(core))
        return false;
    core->cursor->failed_trials = 0;
    core->pass.until = NEVER;
    core->course = COURSE_PARKED;
    return true;
}

/* Takes over the registers as a rehearsal left them. DMA may have changed its status since. */
static void take_rehearsed_state(Core *core)
{
    memmove(&core->state, core->pass.state, offsetof(CoreState, dma_status));
}

static void add_lead_in(Core *core)
{
    LeadIn *lead_in = &core->pass.lead_in;
    take_rehearsed_state(core);
    core->cursor = lead_in->head;
    add_fixed_counts(&core->state, &lead_in->counts);
    core->state.cycle += lead_in->cycles;
    lead_in->cycles = 0;
}

static void add_passes(Core *core, uint64_t passes)
{
    const Pass *pass = &core->pass;
    core->state.cycle += passes * pass->cycles;
    for (unsigned i = 0; i < COUNTERS; i++)
        core->state.counts[i] += passes * pass->counts[i];
    timers_update(core);
}

/* Runs one pass, with each instruction counted `weight` times in the profile. */
static void profile_pass(Core *core, int64_t weight)
{
    const uint64_t *instructions = &core->state.counts[COUNT_INSTRUCTIONS];
    uint64_t end = *instructions + core->pass.counts[COUNT_INSTRUCTIONS];
    core->weight = weight;
    core_run(core, core->state.cycle + core->pass.cycles);
    /* The second of a pair starts in the same cycle as its successor. */
    while (*instructions < end && core_step(core, NULL))
        continue;
    core->weight = 1;
}

/* Leaves less than a pass to run. A core that stops short of its loop is no longer parked. */
static void skip_passes(Core *core, uint64_t before)
{
    if (core->pass.lead_in.cycles) {
        if (core->state.cycle + core->pass.lead_in.cycles >= before) {
            core->course = COURSE_RUN;
            return;
        }
        add_lead_in(core);
    }
    uint64_t passes = (before - 1 - core->state.cycle) / core->pass.cycles;
    if (passes && core->profile)
        profile_pass(core, (int64_t)passes--);
    add_passes(core, passes);
}

/* ---- Spinning ---- */

/* Brings the state up to the read that ends at `cycle`, so many passes on. */
static void add_spins(Core *core, uint64_t passes, uint64_t cycle)
{
    if (passes)
        take_rehearsed_state(core);
    core->spin.passes = 0;
    add_passes(core, passes);
    core_sit_until(core, cycle);
    timers_update(core);
}

/* Leaves a spinning core waiting for its read, or else running from the last answer. */
static void end_spin(Core *core, uint64_t cycle, bool keeps_next)
{
    const Spin *spin = &core->spin;
    uint64_t read_ends = outbox_next(&core->outbox)->cycle;
    core->course = COURSE_RUN;
    if (!spin->passes || keeps_next || cycle > read_ends - spin->read_cycles) {
        add_spins(core, spin->passes, read_ends);
        return;
    }
    add_spins(core, spin->passes - 1, spin->answered_at);
    outbox_clear(&core->outbox);
    core_resume(core, spin->answered_at, spin->answer);
}

/* ---- Running ---- */

static uint64_t lookahead(const Core *core)
{
    return SHORTEST_LOOKAHEAD + core->pace.lookahead;
}

uint64_t core_run_length(const Core *core)
{
    uint64_t first_run = core->communicates ? 8 * FIRST_RUN : FIRST_RUN;
    return min_u64(lookahead(core), first_run + 3 * core->pace.streak);
}

/* An old checkpoint makes a replay long. */
static bool needs_checkpoint(const Core *core)
{
    const History *history = &core->history;
    return !history->is_valid || core->state.cycle - history->state.cycle >= lookahead(core) / 2 ||
           core->outbox.count > OUTBOX_SIZE / 2 || history_is_long(history);
}

static void set_communicating(Core *core, bool communicates)
{
    if (communicates != core->communicates)
        core->cursor = core->last_fetch = NULL;
    core->communicates = communicates;
}

/* A wait loop that is known is tried at once. Other trials grow rarer while the core goes on
 * working. */
static bool parks_on_trial(Core *core)
{
    Pace *pace = &core->pace;
    unsigned known_steps = core->cursor && !pace->was_woken ? core->cursor->pass_steps : 0;
    pace->was_woken = false;
    if (known_steps && park(core, known_steps <= SHORT_PASS ? known_steps : 0))
        return true;
    if (pace->effort < TRIAL_COST + pace->next_trial)
        return false;
    pace->next_trial = pace->effort + min_u64(pace->effort, LONGEST_BETWEEN_TRIALS);
    return park(core, LONGEST_PASS);
}

static void end_streak(Pace *pace)
{
    pace->streak = pace->effort = pace->next_trial = 0;
}

static void adjust_pace(Pace *pace, uint64_t covered, unsigned transactions)
{
    enum {
        TRANSACTION_CYCLES = 2048
    };
    uint64_t growth = covered / 8 + (covered >= SHORTEST_LOOKAHEAD ? RUN_COST / 8 : 0);
    uint64_t sociability = pace->sociability + (uint64_t)transactions * TRANSACTION_CYCLES;
    pace->lookahead = min_u64(LONGEST_LOOKAHEAD, pace->lookahead + growth);
    pace->sociability = min_u64(MOST_SOCIABLE, sociability - min_u64(sociability, covered));
    pace->streak += covered;
    pace->effort += covered + RUN_COST;
}

/* A run has stopped at a word or a status that others change. If it keeps doing that with nothing
 * sent in between, it may be waiting. */
static void consider_parking(Core *core, uint32_t first_pc)
{
    Step *stop = code_cursor(core);
    uint64_t *repeats = &core->pace.repeats;
    stop->countdown--;
    *repeats = outbox_is_empty(&core->outbox) ? *repeats + 1 : 0;
    bool has_come_round = *repeats && stop->context.pc == first_pc;
    unsigned steps = stop->pass_steps <= SHORT_PASS || has_come_round ? stop->pass_steps : 0;
    if (is_power_of_two(*repeats) && (*repeats > 4 || (has_come_round && !steps)))
        steps = LONGEST_PASS;
    if (steps || stop->pass_steps ? park(core, steps) : park_before_loop(core))
        *repeats = 0;
}

static void run_until(Core *core, uint64_t limit, uint64_t safe_until)
{
    const CoreState *state = &core->state;
    uint64_t start = state->cycle;
    unsigned made = core->outbox.count;
    uint32_t first_pc = state->context.pc;
    core->course = COURSE_RUN;
    core->safe_until = safe_until;
    core->code_is_guarded = true;
    core->run_start = (uint32_t)start - 1;
    if (parks_on_trial(core)) {
        end_streak(&core->pace);
        return;
    }
    bool reached_limit = core_run(core, limit);
    core->ahead_until = reached_limit ? limit : state->cycle + 1;
    adjust_pace(&core->pace, state->cycle - start, core->outbox.count - made);
    if (reached_limit)
        return;
    end_streak(&core->pace);
    if (core->cursor)
        core->cursor->is_restart = true;
    if (core->course == COURSE_RUN && !state->wait && core->outbox.count < OUTBOX_SIZE) {
        core_note_contact(core);
        consider_parking(core, first_pc);
    }
}

void core_run_safely(Core *core, uint64_t safe_until)
{
    core_commit(core);
    core_forget(core);
    set_communicating(core, core->dma_batches);
    run_until(core, safe_until, safe_until);
    core->ahead_until = 0;
}

void core_run_literally(Core *core, uint64_t safe_until)
{
    core_forget(core);
    core->safe_until = safe_until;
    core_run(core, safe_until);
}

void core_run_ahead(Core *core, uint64_t safe_until)
{
    core_commit(core);
    uint64_t sociability = core->pace.sociability;
    set_communicating(core,
                      core->dma_batches || sociability >= (core->communicates ? 1 : SOCIABLE));
    if (needs_checkpoint(core))
        history_begin(core);

    /* Long runs end on a grid, so that cores are ready for the next ones together. */
    uint64_t length = core_run_length(core);
    uint64_t grid = length > FIRST_RUN && !core->communicates
                        ? (uint64_t)1 << (63 - __builtin_clzll(length))
                        : 1;
    core->may_guess = core->communicates;
    run_until(core, (core->state.cycle + length) & -grid, safe_until);
    core->may_guess = false;

    Outbox *outbox = &core->outbox;
    outbox->room = 0;
    outbox->guessed = outbox->count - (outbox->count && core->state.wait);
    core->pace.right_guesses += outbox->guessed - min_u64(outbox->guessed, outbox->answered);
    outbox->most_lag =
        core->profile ? 0 : outbox->deadline - min_u64(outbox->deadline, core->state.cycle);
}

bool core_prefers_to_run_alone(const Core *core)
{
    const Outbox *outbox = &core->outbox;
    if (!core->communicates)
        return core->pace.sociability < SOCIABLE;
    /* Reading DRAM is far quicker that way, and all else slower. */
    const Transaction *last = &outbox->items[OUTBOX_SIZE - 1];
    return outbox->count == OUTBOX_SIZE && last->at.memory == MEMORY_DRAM &&
           last->access != ACCESS_STORE;
}

bool core_keeps_to_itself(const Core *core)
{
    return !core->communicates && !core->dma_batches && core->pace.sociability < SOCIABLE;
}

/* ---- Settling ---- */

static void go_back(Core *core, uint64_t cycle, bool keeps_next)
{
    bool was_replaying = core->is_replaying;
    core->is_replaying = true;
    core->safe_until = NEVER;
    core->course = COURSE_RUN;
    history_go_back(core, cycle, core->outbox.answered + keeps_next);
    core->is_replaying = was_replaying;
    core->ahead_until = 0;
    core->pace.lookahead /= 4;
}

void core_settle(Core *core, uint64_t cycle, bool keeps_next)
{
    CoreState *state = &core->state;
    if (core->course == COURSE_SPIN)
        end_spin(core, cycle, keeps_next);
    bool is_ahead = core->ahead_until && cycle < core->ahead_until + core->outbox.lag;
    if (has_guessed(core) || (is_ahead && !keeps_next))
        go_back(core, cycle, keeps_next);
    core_commit(core);
    if (state->cycle >= cycle)
        return;
    if (state->wait) {
        core_sit_until(core, cycle);
        timers_update(core);
        return;
    }
    core->is_replaying = true;
    core->safe_until = NEVER;
    if (core->course == COURSE_PARKED)
        skip_passes(core, cycle);
    core->pass.is_at_start = false;
    core_run(core, cycle);
    core->is_replaying = false;
}

void core_forget(Core *core)
{
    core->course = COURSE_RUN;
    core->history.is_valid = false;
    core->history.input_count = core->history.byte_count = 0;
    outbox_keep_next(&core->outbox);
}

/* A core finishes its pass whatever happens meanwhile to what it has already read. */
static void finish_pass(Core *core, uint64_t cycle)
{
    const Pass *pass = &core->pass;
    if (pass->lead_in.cycles)
        add_lead_in(core);
    if (cycle > core->state.cycle)
        add_passes(core, (cycle - core->state.cycle + pass->cycles - 1) / pass->cycles);
    core->ahead_until = core->state.cycle;
    core->old_values.has_gaps = true;
    for (unsigned i = 0; i < pass->polled_count; i++)
        if (pass->polled[i].is_used_later)
            stamp_item(pass->polled[i].is_written ? core->written_at : core->read_at,
                       pass->polled[i].offset, 8, core->state.cycle - 1);
}

static bool is_used_later(const Pass *pass, uint32_t address)
{
    for (unsigned i = 0; i < pass->polled_count; i++)
        if (pass->polled[i].offset == (address & ~7U))
            return pass->polled[i].is_used_later;
    return pass->reads_register_later;
}

void core_wake(Core *core, uint64_t cycle, uint32_t address)
{
    if (core->course != COURSE_PARKED)
        return;
    if (outbox_is_empty(&core->outbox) && cycle > core->state.cycle + core->outbox.lag) {
        core_commit(core);
        bool can_be_undone = core->history.is_valid && core->communicates && !core->profile &&
                             cycle - core->history.state.cycle < LONGEST_LOOKAHEAD / 16;
        if (can_be_undone && core->pass.is_at_start && !is_used_later(&core->pass, address))
            finish_pass(core, cycle);
        else
            core_settle(core, cycle, false);
    }
    core->course = COURSE_RUN;
    core->pace.was_woken = true;
}

ALWAYS_INLINE bool any_in_future(Future future, const uint32_t *stamps, uint32_t offset,
                                 uint32_t size)
{
    if (size <= 8)
        return is_in_future(future, stamps[offset / 4]) ||
               is_in_future(future, stamps[(offset + size / 2) / 4]) ||
               is_in_future(future, stamps[(offset + size - 1) / 4]);
    int32_t found = 0; /* in a form that compilers make vectors of */
    uint32_t last = future.first + future.span;
    size_t end = (offset + size + 3) / 4;
    for (size_t word = offset / 4; word < end; word++)
        found |= (int32_t)(stamps[word] + future.first - 1) & ~(int32_t)(stamps[word] + last);
    return found < 0;
}

bool core_leaves_range(Core *core, uint64_t cycle, uint32_t offset, uint32_t size, bool to_write)
{
    Future future = core_future(core, cycle);
    return future.is_empty ||
           (future.is_known && !any_in_future(future, core->written_at, offset, size) &&
            !(to_write && any_in_future(future, core->read_at, offset, size)));
}

bool core_read_past(Core *core, uint64_t cycle, uint32_t offset, unsigned size, uint64_t *value)
{
    const OldValues *old = &core->old_values;
    if (!(core->guards[offset] & GUARD_CONTESTED) ||
        !(core->contests[offset / 8] & CONTEST_READS) || !core->communicates || old->has_gaps)
        return false;
    uint64_t present = core_own_cycle(core, cycle);
    uint64_t doubleword = read_item(core->sram, offset & ~7U, 8);
    for (unsigned i = old->count; i-- > 0 && core->old_items[i].cycle >= present;) {
        const OldValue *item = &core->old_items[i];
        if (item->offset / 8 == offset / 8)
            write_item((uint8_t *)&doubleword + item->offset % 8, item->size, item->value);
    }
    core->contests[offset / 8] |= CONTEST_USES;
    *value = doubleword >> offset % 8 * 8 & item_mask(size);
    return true;
}

/* ---- Answering ---- */

/* Whether the core would only make the same read again. */
static bool would_spin(Core *core, uint64_t value)
{
    if (core->state.wait != WAIT_LOAD || core->profile || core_unmasked_interrupts(&core->state))
        return false;
    Step *next = code_cursor(core);
    if (!is_worth_trial(next) || !rehearse_spin(core, outbox_next(&core->outbox), value))
        return false;
    next->failed_trials = 0;
    return true;
}

static void answer_waiting_core(Core *core, uint64_t cycle, uint64_t value)
{
    Outbox *outbox = &core->outbox;
    bool was_spinning = core->course == COURSE_SPIN;
    if (was_spinning)
        add_spins(core, core->spin.passes, outbox_next(outbox)->cycle);
    core_commit(core);
    if ((was_spinning || core->history.is_valid) && would_spin(core, value) &&
        cycle + core->pass.cycles < outbox->deadline) {
        core_forget(core);
        core->course = COURSE_SPIN;
        core_spin(core, cycle);
        return;
    }
    Transaction *answered = &outbox->items[outbox->answered++];
    answered->cycle = cycle;
    answered->data = value;
    core->course = COURSE_RUN;
    core_resume(core, cycle, value);
}

/* The oftener guesses are wrong, the longer a load then goes without. */
static void doubt(Core *core, uint32_t pc)
{
    Pace *pace = &core->pace;
    unsigned untested = core->outbox.guessed - core->outbox.answered;
    bool is_rare = pace->right_guesses >= (uint64_t)untested + GUESSES_THAT_PAY;
    pace->doubt = is_rare ? 0 : min_u64(LONGEST_DOUBT, 2 * pace->doubt + 4);
    pace->right_guesses = 0;
    *doubt_at(&core->outbox, pc) = pace->doubt;
}

void core_answer_slowly(Core *core, uint64_t cycle, uint64_t value)
{
    Outbox *outbox = &core->outbox;
    Transaction *transaction = outbox_next(outbox);
    uint64_t lag = cycle - transaction->cycle;
    if (has_guessed(core) && value == transaction->data &&
        core->state.cycle + lag < outbox->deadline) {
        profile_spend(core->profile, transaction->pc, COUNT_STALLS + stall_of(transaction->access),
                      (int64_t)(lag - outbox->lag));
        outbox_confirm(outbox, transaction, cycle);
        return;
    }
    if (has_guessed(core)) {
        if (value != transaction->data)
            doubt(core, transaction->pc);
        go_back(core, transaction->cycle + outbox->lag, true);
    }
    answer_waiting_core(core, cycle, value);
}
