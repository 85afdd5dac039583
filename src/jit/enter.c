/* Calling translated code, and rebuilding the core's state from the way it left. */
#include "core/execute.h"
#include "jit/region.h"

static uint32_t recipe_value(const Core *core, const Recipe *recipe, uint8_t value)
{
    if (value == VALUE_LOST)
        return 0;
    if (value == REG_ZERO)
        return (uint32_t)recipe->imm;
    return value >= VALUE_SPILLED ? core->spills[value - VALUE_SPILLED] : core->state.r[value];
}

static void restore_flags(Core *core, const Tracking *tracking)
{
    Flags *flags = &core->state.flags;
    const Recipe *recipe = &tracking->flags;
    if (tracking->fpu_flags != FPU_FLAGS_STORED)
        flags_of_fpu(flags, core->state.r[tracking->fpu_result],
                     tracking->fpu_flags == FPU_FLAGS_OF_FLOAT, false);
    if (recipe->kind < FLAGS_OF_LOGIC)
        return;
    uint32_t result = recipe_value(core, recipe, recipe->result);
    uint32_t left = recipe_value(core, recipe, recipe->left);
    uint32_t right = recipe_value(core, recipe, recipe->right);
    if (recipe->kind == FLAGS_OF_LOGIC)
        flags_of_logic(flags, result);
    else if (recipe->kind == FLAGS_OF_ADD)
        flags_of_add(flags, recipe->left == VALUE_LOST ? result - right : left,
                     recipe->right == VALUE_LOST ? result - left : right);
    else
        flags_of_sub(flags, recipe->left == VALUE_LOST ? result + right : left,
                     recipe->right == VALUE_LOST ? left - result : right);
}

static uint64_t cycles_in(const FixedCounts *counts)
{
    uint64_t cycles = (*counts)[COUNT_INSTRUCTIONS] - (*counts)[COUNT_DUAL];
    for (unsigned i = COUNT_STALLS; i < FIXED_COUNTERS; i++)
        cycles += (*counts)[i];
    return cycles;
}

/* The stalls that translated code has met, other than conflicts with the fetch. */
typedef struct Stalls {
    uint64_t loading, fetching, known;
} Stalls;

static Stalls stalls_so_far(const Core *core)
{
    const Alone *alone = &core->alone;
    return (Stalls){lone_loads(alone) * alone->latency, alone->fetch_count * alone->latency,
                    core->known_stalls};
}

static void restore_counts(Core *core, const FixedCounts *counts, uint64_t cycles, Stalls before)
{
    uint64_t *stalls = &core->state.counts[COUNT_STALLS];
    Stalls now = stalls_so_far(core);
    uint64_t loading = now.loading - before.loading;
    uint64_t fetching = now.fetching - before.fetching;
    add_fixed_counts(&core->state, counts);
    core->state.cycle += cycles;
    stalls[EPIEMU_STALL_REMOTE_LOAD] += loading;
    stalls[EPIEMU_STALL_REMOTE_FETCH] += fetching;
    stalls[EPIEMU_STALL_FETCH_CONFLICT] +=
        cycles - cycles_in(counts) - loading - fetching - (now.known - before.known);
}

Exit *region_enter(Core *core, const JitEntry *entry)
{
    const Homes *homes = &entry->region->homes;
    const Stalls stalls = stalls_so_far(core);
    int64_t budget =
        -(int64_t)(core->state.cycle + (entry->region->communicates ? 0 : core->limit));
    Frame frame;
    frame.budget = budget + entry->tracking.bias;
    Exit *exit = &entry->region->exits.items[host_call(core, entry, &frame)];
    const Tracking *tracking = &exit->tracking;

    for (RegisterSet set = tracking->in_vector; set; set &= set - 1) {
        unsigned reg = (unsigned)__builtin_ctzll(set);
        core->state.r[reg] = frame.vectors[homes->vector[reg]];
    }
    restore_flags(core, tracking);
    int64_t left = frame.budget - tracking->bias + exit->fetches_unused * core->alone.latency;
    core->alone.fetch_count -= exit->fetches_unused;
    FixedCounts counts = frame.counts + tracking->pending - entry->tracking.pending;
    restore_counts(core, &counts, (uint64_t)(budget - left), stalls);
    for (unsigned i = 0; entry->region->profiles && i < exit->steps_done; i++)
        exit->block->steps.items[i]->executions += core->weight;

    code_move_cursor(core, exit->step);
    if (exit->reason == EXIT_OVERFLOW)
        core->state.status |= STATUS_AVS;
    return exit;
}

void region_report(Region *region)
{
    for (size_t i = 0; i < region->blocks.count; i++) {
        const Block *block = region->blocks.items[i];
        for (size_t j = 0; j < block->exits.count; j++) {
            BlockExit *exit = &block->exits.items[j];
            for (size_t k = 0; exit->profile_count && k < block->steps.count; k++)
                block->steps.items[k]->executions += exit->profile_count;
            if (exit->profile_count && exit->jumps)
                block->steps.items[block->steps.count - 1]->jumps += exit->profile_count;
            exit->profile_count = 0;
        }
    }
}
