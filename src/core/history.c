#include "core/history.h"

#include "core/code_cache.h"
#include "core/outbox.h"
#include "util/numbers.h"

/* ---- The checkpoint ---- */

void history_save_pages(Core *core, uint32_t offset, size_t size)
{
    History *history = &core->history;
    for (uint32_t start = offset & -(uint32_t)CHECKPOINT_PAGE; start < offset + size;
         start += CHECKPOINT_PAGE) {
        if (!(core->guards[start] & GUARD_UNSAVED))
            continue;
        memcpy(core->archive.sram + start, core->sram + start, CHECKPOINT_PAGE);
        history->open_pages[history->open_count++] = start / CHECKPOINT_PAGE;
        core_set_guard(core, start, CHECKPOINT_PAGE, GUARD_UNSAVED, false);
    }
}

static bool page_is_unchanged(const Core *core, uint32_t start)
{
    return memcmp(core->archive.sram + start, core->sram + start, CHECKPOINT_PAGE) == 0;
}

/* A page that changed since last time will probably change again, so it is copied now and stays
 * open: that is cheaper than another trip through the slow path. */
void history_begin(Core *core)
{
    History *history = &core->history;
    memmove(&history->state, &core->state, sizeof core->state);
    history->is_valid = true;
    history->input_count = history->byte_count = 0;
    outbox_keep_next(&core->outbox);
    if (!history->guarded)
        core_set_guard(core, 0, EPIEMU_SRAM_SIZE, GUARD_UNSAVED, true);
    history->guarded = true;

    unsigned still_open = 0;
    for (unsigned i = 0; i < history->open_count; i++) {
        uint8_t page = history->open_pages[i];
        uint32_t start = page * CHECKPOINT_PAGE;
        if (!page_is_unchanged(core, start)) {
            memcpy(core->archive.sram + start, core->sram + start, CHECKPOINT_PAGE);
            history->unchanged_for[page] = 0;
        } else if (++history->unchanged_for[page] == CHECKPOINT_PATIENCE) {
            history->unchanged_for[page] = 0;
            core_set_guard(core, start, CHECKPOINT_PAGE, GUARD_UNSAVED, true);
            continue;
        }
        history->open_pages[still_open++] = page;
    }
    history->open_count = still_open;
}

void history_restore(Core *core)
{
    History *history = &core->history;
    memmove(&core->state, &history->state, sizeof core->state);
    core->cursor = NULL;
    for (unsigned i = 0; i < history->open_count; i++) {
        uint32_t start = history->open_pages[i] * CHECKPOINT_PAGE;
        core_put_bytes(core, start, core->archive.sram + start, CHECKPOINT_PAGE);
    }
}

bool history_sram_is_unchanged(const Core *core)
{
    for (unsigned i = 0; i < core->history.open_count; i++)
        if (!page_is_unchanged(core, core->history.open_pages[i] * CHECKPOINT_PAGE))
            return false;
    return true;
}

/* ---- Inputs ---- */

void history_add_range(Core *core, uint64_t cycle, uint32_t offset, uint32_t size)
{
    History *history = &core->history;
    uint64_t data = 0;
    if (!history->is_valid)
        return;
    if (size <= sizeof data) {
        memcpy(&data, core->sram + offset, size);
    } else {
        data = history->byte_count;
        history->byte_count += size;
        memcpy(core->archive.bytes + data, core->sram + offset, size);
    }
    history_add_item(core, cycle, offset, size, data);
}

static void apply_input(Core *core, const Input *input)
{
    if (is_dma_status(input->address)) {
        core->state.dma_status[dma_channel_at(input->address)] = (uint32_t)input->data;
        return;
    }
    bool is_inline = input->size <= sizeof input->data;
    core_put_bytes(core, input->address,
                   is_inline ? (const void *)&input->data : core->archive.bytes + input->data,
                   input->size);
}

/* ---- Replaying ---- */

/* A replay ends when it has come to all of these. */
typedef struct Goal {
    uint64_t cycle, instructions;
    unsigned transactions;
    bool keeps_guesses; /* or else it stops to wait at the first that is not answered */
} Goal;

/* The stall is in the profile already. */
static void repeat_answer(Core *core, unsigned index)
{
    const Transaction *transaction = &core->outbox.items[index];
    int64_t weight = core->weight;
    core->weight = 0;
    core_resume(core, index < core->outbox.answered ? transaction->cycle : 0, transaction->data);
    core->weight = weight;
}

/* Counts each instruction `weight` times in the profile, and returns the transactions made. */
static unsigned replay(Core *core, Goal goal, int64_t weight)
{
    const CoreState *state = &core->state;
    const Input *input = core->archive.inputs;
    size_t inputs_left = core->history.input_count;
    unsigned made = 0;
    unsigned answers =
        goal.keeps_guesses ? goal.transactions - (state->wait != WAIT_NONE) : core->outbox.answered;
    history_restore(core);
    core->weight = weight;
    for (;;) {
        for (; inputs_left && input->cycle <= state->cycle; inputs_left--)
            apply_input(core, input++);
        if (state->cycle < goal.cycle) {
            if (core_run(core, inputs_left ? min_u64(goal.cycle, input->cycle) : goal.cycle))
                continue;
        } else if (made >= goal.transactions &&
                   state->counts[COUNT_INSTRUCTIONS] >= goal.instructions) {
            break;
        }
        core_step(core, &(Request){0});
        timers_update(core);
        if (state->wait && made++ == answers)
            break;
        if (state->wait)
            repeat_answer(core, made - 1);
    }
    for (; inputs_left; inputs_left--)
        apply_input(core, input++);
    core->weight = 1;
    return made;
}

void history_go_back(Core *core, uint64_t cycle, unsigned transactions)
{
    Outbox *outbox = &core->outbox;
    if (core->profile) /* the same run again, counted negatively, takes it out of the profile */
        replay(core,
               (Goal){core->state.cycle + outbox->lag, core->state.counts[COUNT_INSTRUCTIONS],
                      outbox->count, true},
               -1);
    uint64_t lag = outbox->lag;
    outbox->count = replay(core, (Goal){cycle, 0, transactions, false}, 1);
    outbox->guessed = 0;
    if (!outbox_is_empty(outbox))
        outbox_next(outbox)->cycle += lag;
    outbox->lag = outbox->resumed_at = 0;
    memset(outbox->lag_stalls, 0, sizeof outbox->lag_stalls);
    core->history.is_valid = false;
}
