/* Putting a transaction into the outbox of a core that goes on without waiting for it. Nothing here
 * calls a function, so translated code can use it without saving its registers. */
#ifndef EPIEMU_CORE_GUESS_H
#define EPIEMU_CORE_GUESS_H

#include "core/outbox.h"
#include "core/reach.h"

static inline bool has_room_to_guess(const Core *core)
{
    return core->may_guess && core->outbox.count < OUTBOX_SIZE;
}

/* A load that has been guessed wrongly waits for its answer, the next so many times. */
ALWAYS_INLINE bool doubts_load(Core *core, const Step *load)
{
    uint16_t *doubt = doubt_at(&core->outbox, load->context.pc);
    return *doubt && (*doubt)--;
}

ALWAYS_INLINE uint8_t *last_store_at(Outbox *outbox, uint32_t address)
{
    _Static_assert(OUTBOX_SIZE - 1 <= UINT8_MAX && STORE_SLOTS == 256, "an index fits a byte");
    return &outbox->last_store[address * 0x9e3779b1U >> 24];
}

/* What a read will probably give: the core's own store if that is still on its way. */
ALWAYS_INLINE uint64_t guess_value(Core *core, Access access, uint32_t address, Location at,
                                   unsigned size)
{
    enum {
        STORES_UNDER_WAY = 8 /* how many answered transactions a store may outlast */
    };
    Outbox *outbox = &core->outbox;
    unsigned index = *last_store_at(outbox, address);
    const Transaction *store = &outbox->items[index];
    if (access == ACCESS_LOAD && store->at.offset == at.offset && index + 1 < outbox->count &&
        index + STORES_UNDER_WAY >= outbox->answered && are_apart(store->at, at, 0) &&
        store->access == ACCESS_STORE && store->size >= size)
        return store->data & item_mask(size);
    return read_item(at.memory == MEMORY_DRAM ? core->dram : (core - core->index + at.core)->sram,
                     at.offset, size);
}

/* All of a fetch's transaction but its cycle, given the line that DRAM holds. */
static inline Transaction guessed_fetch(const Step *fetch, uint32_t offset, uint64_t line)
{
    Transaction sent = {.data = line, .pc = fetch->context.pc, .size = 8};
    address_transaction(&sent, ACCESS_FETCH, 0, (Location){MEMORY_DRAM, 0, offset}, (Target){0});
    return sent;
}

/* Fills in the outbox's last item, for a step that starts at `cycle`. A load has been linked to its
 * successor. Returns where the step reads or writes its data. */
ALWAYS_INLINE uint8_t *guess_into(Core *core, Transaction *sent, const Step *step, Access access,
                                  uint32_t address, Location at, Target target, uint64_t cycle)
{
    unsigned size = access == ACCESS_FETCH ? 8 : step->insn.size;
    unsigned index = core->outbox.count - 1;
    sent->data = access == ACCESS_STORE ? 0 : guess_value(core, access, address, at, size);
    sent->cycle = cycle + step->cycles;
    sent->pc = step->context.pc;
    sent->overlap = access == ACCESS_LOAD && at.memory != MEMORY_DRAM
                        ? overlap_of(step, step->next[FALL_THROUGH])
                        : 0;
    sent->size = size;
    address_transaction(sent, access, 0, at, target);
    if (access == ACCESS_STORE)
        *last_store_at(&core->outbox, address) = index;
    return (uint8_t *)&sent->data;
}

/* The most common case of core_reach(): one more access to DRAM, or to the
 * SRAM of a known core. NULL for any other. */
ALWAYS_INLINE uint8_t *guess_again(Core *core, const Step *step, Access access, uint32_t address,
                                   uint64_t cycle)
{
    Outbox *outbox = &core->outbox;
    if (outbox->count >= outbox->room || (address & (step->insn.size - 1U)) ||
        (access == ACCESS_STORE && control_mode(&core->state)) ||
        (access == ACCESS_LOAD && *doubt_at(outbox, step->context.pc)))
        return NULL;
    Target target = core->targets[address >> CORE_ID_SHIFT];
    uint32_t offset = address & OFFSET_MASK;
    if (target.hops && offset < EPIEMU_SRAM_SIZE)
        return guess_into(core, &outbox->items[outbox->count++], step, access, address,
                          (Location){MEMORY_SRAM, target.core, offset}, target, cycle);
    offset = address - core->map->layout.dram_base;
    if (offset >= core->map->layout.dram_size)
        return NULL;
    return guess_into(core, &outbox->items[outbox->count++], step, access, address,
                      (Location){MEMORY_DRAM, 0, offset}, (Target){0}, cycle);
}

#endif
