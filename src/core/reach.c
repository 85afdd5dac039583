#include "core/reach.h"

#include "core/execute.h"
#include "core/guess.h"
#include "core/history.h"
#include "core/profile.h"

enum {
    LONGEST_BLOCK = 2048, /* cycles that translated code may run before it looks at its limit */
};

static const Reached refused = {NULL, 0};

ALWAYS_INLINE Reached with_stall(Core *core, const Step *step, Access access, uint8_t *bytes,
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

/* Whether a step may use what others change. One that heads a wait loop is left for a look. */
static bool is_in_time(Core *core, const Step *step, uint64_t cycle)
{
    bool may_wait = step->pass_steps && core->may_guess && (uint32_t)cycle - 1 != core->run_start;
    core->is_too_early = cycle >= core->safe_until || may_wait;
    return !core->is_too_early;
}

/* False if there is no room. A store that has changed nothing needs none. */
static bool keep_old_value(Core *core, uint32_t offset, unsigned size, uint64_t cycle)
{
    OldValues *old = &core->old_values;
    uint64_t value = read_item(core->sram, offset, size);
    const OldValue *last = &core->old_items[old->count ? old->count - 1 : 0];
    old->count -=
        old->count && last->offset == offset && last->size == size && last->value == value;
    if (old->count == MOST_OLD_VALUES)
        return false;
    core->old_items[old->count++] = (OldValue){cycle, value, offset, size};
    return true;
}

static bool may_use_contested(Core *core, Step *step, uint32_t offset, uint64_t cycle)
{
    uint8_t *contest = &core->contests[offset / 8];
    if (core->communicates) {
        step->is_shared = true;
        bool is_only_read = *contest & CONTEST_READS;
        if (core->is_replaying || (is_only_read && step->insn.op == OP_LOAD))
            return true;
        bool goes_ahead = is_only_read && cycle >= core->safe_until &&
                          keep_old_value(core, offset, step->insn.size, cycle);
        if (!goes_ahead && !is_in_time(core, step, cycle))
            return false;
        if (--*contest & CONTEST_USES)
            return true;
    }
    core_set_guard(core, offset & ~7U, 8, GUARD_CONTESTED, false);
    return true;
}

NEVER_INLINE Reached reach_guarded_sram(Core *core, Step *step, uint32_t offset, uint64_t cycle)
{
    bool is_store = step->insn.op == OP_STORE;
    unsigned size = step->insn.size;
    unsigned guards = core_item_guards(core, offset, size);
    unsigned harmless = GUARD_CONTESTED | GUARD_UNSAVED;
    if (guards & ~harmless & (is_store ? ~0U : load_guards(step->context.mode)))
        return refused;
    if ((guards & GUARD_CONTESTED) && !may_use_contested(core, step, offset, cycle))
        return refused;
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
    if (!is_dma_status(offset) || step->insn.size != 4 ||
        !(dma_status_holds_still(core, offset) || is_in_time(core, step, cycle)))
        return refused;
    uint8_t *status = (uint8_t *)&core->state.dma_status[dma_channel_at(offset)];
    return with_stall(core, step, ACCESS_LOAD, status,
                      is_local(address) ? 0 : MESH_LOAD_CYCLES - load_overlap(core, step));
}

/* ---- Alone on the mesh ---- */

ALWAYS_INLINE Reached reach_alone(Core *core, const Step *step, Access access, uint32_t offset,
                                  unsigned size, uint64_t cycle)
{
    Alone *alone = &core->alone;
    uint8_t *bytes = core->dram + offset;
    if (access == ACCESS_LOAD && alone->copy) {
        if (read_item(alone->copy, offset, size) != read_item(core->dram, offset, size))
            return refused;
        bytes = (uint8_t *)alone->copy + offset; /* another process may change DRAM any time */
    }
    LoneAccess *serve = access == ACCESS_STORE ? alone->write : alone->read;
    uint64_t leaves = cycle + step->cycles;
    uint64_t latest = -core->limit;
    if (!serve || leaves + 2 * (uint64_t)alone->latency + LONGEST_BLOCK >= latest)
        return refused;
    uint64_t done = serve(alone->mesh, core, offset, size, leaves);
    return done ? with_stall(core, step, access, bytes, done - leaves) : refused;
}

/* ---- Any access ---- */

NEVER_INLINE Reached guess(Core *core, Step *step, Access access, uint32_t address, Location at,
                           uint64_t cycle)
{
    if (!has_room_to_guess(core) || (access == ACCESS_LOAD && doubts_load(core, step)))
        return refused;
    if (access == ACCESS_LOAD)
        code_successor(core, step, FALL_THROUGH);
    Target target = is_off_chip(at) ? (Target){0} : target_at(core, address, at);
    core->targets[address >> CORE_ID_SHIFT] = target;
    Transaction *sent = outbox_add(core);
    return (Reached){guess_into(core, sent, step, access, address, at, target, cycle), 0};
}

NEVER_INLINE Reached reach_chip(Core *core, Step *step, uint32_t address, uint64_t cycle)
{
    bool is_store = step->insn.op == OP_STORE;
    Location at = locate(core->map, core->index, address);
    step->is_shared = true;
    if (is_store && control_mode(&core->state))
        return refused;
    bool is_own_register = at.memory == MEMORY_REGISTERS && at.core == core->index;
    if (is_own_register && !is_store)
        return reach_dma_status(core, step, address, cycle);
    if (at.memory != MEMORY_SRAM && !(is_own_register && is_dma_register(at.offset)))
        return refused;
    return guess(core, step, is_store ? ACCESS_STORE : ACCESS_LOAD, address, at, cycle);
}

ALWAYS_INLINE Reached reach_dram(Core *core, Step *step, Access access, uint32_t offset,
                                 unsigned size, uint64_t cycle)
{
    if (core->alone.read)
        return reach_alone(core, step, access, offset, size, cycle);
    return guess(core, step, access, core->map->layout.dram_base + offset,
                 (Location){MEMORY_DRAM, 0, offset}, cycle);
}

Reached core_reach(Core *core, Step *step, uint32_t address, uint64_t cycle)
{
    unsigned size = step->insn.size;
    uint32_t offset = address - core->map->layout.dram_base;
    if (address & (size - 1))
        return refused;
    if (address < EPIEMU_SRAM_SIZE)
        return reach_guarded_sram(core, step, address, cycle);
    if (offset >= core->map->layout.dram_size)
        return reach_chip(core, step, address, cycle);
    if (step->insn.op == OP_LOAD) {
        step->read_dram = true;
        return reach_dram(core, step, ACCESS_LOAD, offset, size, cycle);
    }
    step->is_shared = true;
    return control_mode(&core->state) ? refused
                                      : reach_dram(core, step, ACCESS_STORE, offset, size, cycle);
}

Reached core_reach_line(Core *core, Step *step, uint32_t address, uint64_t cycle)
{
    uint32_t offset = address - core->map->layout.dram_base;
    if (offset >= core->map->layout.dram_size || !is_external(step->context.pc))
        return refused;
    step->read_dram = true;
    step->is_shared |= core->alone.read && core->alone.ready_price == UNAFFORDABLE;
    return reach_dram(core, step, ACCESS_FETCH, offset, 8, cycle);
}
