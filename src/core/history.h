/* Taking a core back in time.
 *
 * What a core does follows from a checkpoint, the answers to its transactions, and its *inputs*:
 * what was written to it meanwhile. So a checkpoint can last for many runs, and any point since is
 * reached by restoring it and running again. Any other change to the core ends its history. */
#ifndef EPIEMU_CORE_HISTORY_H
#define EPIEMU_CORE_HISTORY_H

#include "core/core.h"

/* Takes a checkpoint of a core that has not guessed. */
void history_begin(Core *core);

/* Call before a range of SRAM changes. */
void history_save_pages(Core *core, uint32_t offset, size_t size);

bool history_sram_is_unchanged(const Core *core);

/* Puts the core back at the checkpoint. */
void history_restore(Core *core);

/* Whether replaying it would take long. It must then be ended before more is begun. */
static inline bool history_is_long(const History *history)
{
    return history->input_count >= MANY_INPUTS || history->byte_count > MANY_INPUT_BYTES;
}

/* Notes an input of at most 8 bytes. */
ALWAYS_INLINE void history_add_item(Core *core, uint64_t cycle, uint32_t address, unsigned size,
                                    uint64_t value)
{
    History *history = &core->history;
    core->archive.inputs[history->input_count] = (Input){cycle, value, address, size};
    history->input_count += history->is_valid;
}

/* Notes that a range of SRAM has just become what it is. */
void history_add_range(Core *core, uint64_t cycle, uint32_t offset, uint32_t size);

/* Leaves a core with exactly the instructions done that start before `cycle`, and at least its
 * first `transactions` made. That ends its history. */
void history_go_back(Core *core, uint64_t cycle, unsigned transactions);

#endif
