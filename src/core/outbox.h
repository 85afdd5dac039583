/* A core's outbox: its transactions, in the order in which it made them.
 *
 * By the model's definition a core waits after each one until the mesh has answered. As a short cut
 * it may go on at once, as if the access took no time and a read gave what memory holds now. The
 * mesh answers later, in time order. A stall then only adds to the core's *lag*, by which its own
 * clock is behind the chip's; a wrong guess takes the core back to that read. */
#ifndef EPIEMU_CORE_OUTBOX_H
#define EPIEMU_CORE_OUTBOX_H

#include "core/timers.h"

static inline bool outbox_is_empty(const Outbox *outbox)
{
    return outbox->answered == outbox->count;
}

/* The first that the mesh has not answered. */
static inline Transaction *outbox_next(Outbox *outbox)
{
    return &outbox->items[outbox->answered];
}

/* Whether the core has gone on past a transaction that the mesh has not answered. */
static inline bool has_guessed(const Core *core)
{
    return core->outbox.answered < core->outbox.guessed;
}

static inline void outbox_clear(Outbox *outbox)
{
    outbox->answered = outbox->count = outbox->guessed = 0;
}

/* Drops the answered ones, of a core that has not guessed. */
static inline void outbox_keep_next(Outbox *outbox)
{
    outbox->count -= outbox->answered;
    if (outbox->count)
        outbox->items[0] = *outbox_next(outbox);
    outbox->answered = outbox->guessed = 0;
}

/* From here on the core's clock is in doubt, and no access is safe. There must be room. */
static inline Transaction *outbox_add(Core *core)
{
    Outbox *outbox = &core->outbox;
    if (outbox_is_empty(outbox)) {
        bool has_timers = timers_are_counting(&core->state);
        outbox->deadline = has_timers ? timers_deadline(&core->state) : NEVER;
        outbox->room = core->may_guess ? OUTBOX_SIZE : 0;
        core->safe_until = 0;
    }
    return &outbox->items[outbox->count++];
}

static inline Target target_at(const Core *core, uint32_t address, Location at)
{
    unsigned hops = is_local(address) ? 0 : hops_between_ids(core->id, address >> CORE_ID_SHIFT);
    return (Target){at.core, hops, LEAVING_CYCLES + (3 * hops + 1) / 2};
}

/* Fills in what a transaction is, and where it goes. `target` is unused for one off the chip. */
ALWAYS_INLINE void address_transaction(Transaction *transaction, Access access,
                                       unsigned control_mode, Location at, Target target)
{
    bool is_store = access == ACCESS_STORE;
    bool is_plain_store = at.memory == MEMORY_SRAM && target.hops && !control_mode;
    transaction->at = at;
    transaction->access = access;
    transaction->control_mode = control_mode;
    transaction->hops = target.hops;
    transaction->lead = is_store || is_off_chip(at) ? 0 : target.lead;
    if (is_off_chip(at))
        transaction->errand = is_store                   ? ERRAND_STORE_OFF_CHIP
                              : at.memory != MEMORY_DRAM ? ERRAND_OTHER
                              : access == ACCESS_FETCH   ? ERRAND_FETCH_DRAM
                                                         : ERRAND_READ_DRAM;
    else
        transaction->errand = !is_store        ? ERRAND_READ_CORE
                              : is_plain_store ? ERRAND_STORE_TO_CORE
                                               : ERRAND_OTHER;
}

static inline EpiemuStall stall_of(Access access)
{
    return access == ACCESS_STORE   ? EPIEMU_STALL_REMOTE_STORE
           : access == ACCESS_FETCH ? EPIEMU_STALL_REMOTE_FETCH
                                    : EPIEMU_STALL_REMOTE_LOAD;
}

/* The next transaction was guessed right, and the core goes on from it at the chip's `cycle`. */
ALWAYS_INLINE void outbox_confirm(Outbox *outbox, Transaction *transaction, uint64_t cycle)
{
    uint64_t own_cycle = transaction->cycle;
    uint64_t lag = cycle - own_cycle;
    outbox->lag_stalls[transaction->access] += lag - outbox->lag;
    outbox->lag = lag;
    outbox->resumed_at = own_cycle;
    transaction->cycle = cycle;
    outbox->answered++;
}

/* Only the core starts an idle channel. Anyone else who writes its registers settles the core. */
static inline bool dma_status_holds_still(const Core *core, uint32_t address)
{
    return outbox_is_empty(&core->outbox) &&
           dma_state(core->state.dma_status[dma_channel_at(address)]) == DMA_STATE_IDLE;
}

static inline uint16_t *doubt_at(Outbox *outbox, uint32_t pc)
{
    return &outbox->doubt[(pc / 2 ^ pc / 128) % DOUBT_SLOTS];
}

#endif
