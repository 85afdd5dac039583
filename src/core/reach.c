#include "core/reach.h"

#include "core/execute.h"
#include "core/history.h"
#include "core/outbox.h"
#include "core/profile.h"

enum {
    LONGEST_BLOCK = 2048, /* cycles that translated code may run before it looks at its limit */
    STORES_UNDER_WAY = 8, /* how many answered transactions a store may outlast; a guess */
};

static const Reached refused = {NULL, 0};

static Reached with_stall(Core *core, const Step *step, Access access, uint8_t *bytes,
                          uint64_t stall)
{
    Counter counter = COUNT_STALLS + stall_of(access);
    core->state.counts[counter] += stall;
    core->known_stalls += stall;
    if (core->profile)
        profile_spend(core->profile, step->context.pc, counter, (int64_t)stall * core->weight);
    return (Reached){bytes, stall};
}

/* ---- The core's own SRAM and registers ---- */

NEVER_INLINE Reached reach_guarded_sram(Core *core, Step *step, uint32_t offset, uint64_t cycle)
{
    bool is_store = step->insn.op == OP_STORE;
    unsigned size = step->insn.size;
    unsigned guards = core_item_guards(core, offset, size);
    unsigned harmless = GUARD_CONTESTED | GUARD_UNSAVED;
    if (guards & ~harmless & (is_store ? ~0U : load_guards(step->context.mode)))
        return refused;
    if ((guards & GUARD_CONTESTED) && core->communicates) {
        step->is_shared = true;
        if (cycle >= core->safe_until)
            return refused;
        if (!core->is_replaying && !--core->contests[offset / 8])
            core_set_guard(core, offset & ~7U, 8, GUARD_CONTESTED, false);
    } else if (guards & GUARD_CONTESTED) {
        core_set_guard(core, offset & ~7U, 8, GUARD_CONTESTED, false);
    }
    if (is_store && (guards & GUARD_UNSAVED))
        history_save_pages(core, offset, size);
    stamp_item(is_store ? core->written_at : core->read_at, offset, size, cycle);
    bool conflicts = conflicts_with_fetch(step, offset);
    step->conflicts += conflicts * core->weight;
    core->state.counts[COUNT_STALLS + EPIEMU_STALL_FETCH_CONFLICT] += conflicts;
    core->known_stalls += conflicts;
    return (Reached){core->sram + offset, conflicts};
}

NEVER_INLINE Reached reach_dma_status(Core *core, Step *step, uint32_t address, uint64_t cycle)
{
    uint32_t offset = address & OFFSET_MASK;
    if (!is_dma_status(offset) || step->insn.size != 4 || cycle >= core->safe_until)
        return refused;
    uint8_t *status = (uint8_t *)&core->state.dma_status[dma_channel_at(offset)];
    return with_stall(core, step, ACCESS_LOAD, status,
                      is_local(address) ? 0 : MESH_LOAD_CYCLES - load_overlap(core, step));
}

/* ---- Alone on the mesh ---- */

static Reached reach_alone(Core *core, const Step *step, Access access, uint32_t offset,
                           unsigned size, uint64_t cycle)
{
    Alone *alone = &core->alone;
    uint8_t *bytes = core->dram + offset;
    if (access == ACCESS_LOAD && alone->loads != core->dram) {
        if (read_item(alone->loads, offset, size) != read_item(core->dram, offset, size))
            return refused;
        bytes = (uint8_t *)alone->loads + offset; /* another process may change DRAM any time */
    }
    uint64_t leaves = cycle + step->cycles;
    uint64_t latest = -core->limit;
    if (leaves + 2 * (uint64_t)alone->latency + LONGEST_BLOCK >= latest)
        return refused;
    uint64_t done = alone->serve(alone->mesh, core, access, offset, size, leaves);
    return done ? with_stall(core, step, access, bytes, done - leaves) : refused;
}

/* ---- Guessing ---- */

static uint8_t *last_store_at(Outbox *outbox, Location at)
{
    _Static_assert(OUTBOX_SIZE - 1 <= UINT8_MAX, "an index fits a byte");
    return &outbox->last_store[(at.offset / 4 ^ at.offset / 1024 ^ at.core * 37U) % STORE_SLOTS];
}

/* What a load will probably give: the core's own store if that is still on its way. */
ALWAYS_INLINE uint64_t guess_load(Core *core, Location at, unsigned size)
{
    Outbox *outbox = &core->outbox;
    const uint8_t *memory =
        at.memory == MEMORY_DRAM ? core->dram : (core - core->index + at.core)->sram;
    unsigned index = *last_store_at(outbox, at);
    const Transaction *store = &outbox->items[index];
    if (index < outbox->count && index + STORES_UNDER_WAY >= outbox->answered &&
        are_apart(store->at, at, 0) && store->access == ACCESS_STORE && store->size >= size)
        return store->data & item_mask(size);
    return read_item(memory, at.offset, size);
}

/* The caller fills in the rest. */
ALWAYS_INLINE Transaction *send(Core *core, const Step *step, Access access, Location at,
                                unsigned size, uint64_t cycle)
{
    Transaction *sent = outbox_add(core);
    sent->cycle = cycle + step->cycles;
    sent->at = at;
    sent->pc = step->context.pc;
    sent->access = access;
    sent->size = size;
    sent->overlap = sent->control_mode = 0;
    return sent;
}

static bool has_room_to_guess(const Core *core)
{
    return core->may_guess && core->outbox.count < OUTBOX_SIZE;
}

ALWAYS_INLINE Reached guess(Core *core, Step *step, uint32_t address, Location at, uint64_t cycle)
{
    unsigned size = step->insn.size;
    Transaction *sent;
    if (!has_room_to_guess(core))
        return refused;
    if (step->insn.op == OP_STORE) {
        *last_store_at(&core->outbox, at) = core->outbox.count;
        sent = send(core, step, ACCESS_STORE, at, size, cycle);
        sent->data = 0;
    } else {
        uint16_t *doubt = doubt_at(&core->outbox, step->context.pc);
        if (*doubt) {
            --*doubt;
            return refused;
        }
        uint64_t value = guess_load(core, at, size);
        sent = send(core, step, ACCESS_LOAD, at, size, cycle);
        sent->data = value;
        if (at.memory != MEMORY_DRAM)
            sent->overlap = load_overlap(core, step);
    }
    sent->hops = hops_to(core, address);
    return (Reached){(uint8_t *)&sent->data, 0};
}

Reached core_reach(Core *core, Step *step, uint32_t address, uint64_t cycle)
{
    unsigned size = step->insn.size;
    bool is_store = step->insn.op == OP_STORE;
    if (address & (size - 1))
        return refused;
    if (address < EPIEMU_SRAM_SIZE)
        return reach_guarded_sram(core, step, address, cycle);

    Location at = locate(core->map, core->index, address);
    if (at.memory == MEMORY_DRAM && !is_store)
        step->read_dram = true;
    else
        step->is_shared = true;
    if (is_store && control_mode(&core->state))
        return refused;
    if (at.memory == MEMORY_DRAM && core->alone.serve)
        return reach_alone(core, step, is_store ? ACCESS_STORE : ACCESS_LOAD, at.offset, size,
                           cycle);
    if (at.memory == MEMORY_DRAM || at.memory == MEMORY_SRAM)
        return guess(core, step, address, at, cycle);
    if (at.memory != MEMORY_REGISTERS || at.core != core->index)
        return refused;
    if (!is_store)
        return reach_dma_status(core, step, address, cycle);
    return is_dma_register(at.offset) ? guess(core, step, address, at, cycle) : refused;
}

Reached core_reach_line(Core *core, Step *step, uint32_t address, uint64_t cycle)
{
    const EpiemuLayout *layout = &core->map->layout;
    Location at = {MEMORY_DRAM, 0, address - layout->dram_base};
    if (at.offset >= layout->dram_size || !is_external(step->context.pc))
        return refused;
    step->read_dram = true;
    if (core->alone.serve) {
        step->is_shared |= core->alone.ready_price == UNAFFORDABLE;
        return reach_alone(core, step, ACCESS_FETCH, at.offset, 8, cycle);
    }
    if (!has_room_to_guess(core))
        return refused;
    Transaction *sent = send(core, step, ACCESS_FETCH, at, 8, cycle);
    sent->data = read_item(core->dram, at.offset, 8);
    return (Reached){(uint8_t *)&sent->data, 0};
}
