/* Choosing a region: following the edges that the interpreter has seen taken. */
#include "jit/region.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 6000,
    BLOCK_SPAN = 128, /* bytes: blocks end at its multiples, so lines that merge soon coincide */
};

typedef struct Growth {
    Core *core;
    Region *region;
    uint32_t least_followed;
} Growth;

static Block *block_at(Growth *growth, Step *step)
{
    if (!step->block) {
        step->block = allocate(1, sizeof(Block));
        step->block->first = step;
        *ARRAY_ADD(growth->region->blocks) = step->block;
    }
    return step->block;
}

static bool is_well_served(const Step *step)
{
    const Region *owner = step->entry ? step->entry->region : NULL;
    return owner && owner->stay + owner->run_since_leaving >= LONG_STAY;
}

static void add_exit(Growth *growth, Block *block, BlockExit exit, bool is_hot)
{
    growth->region->is_full = growth->region->step_count >= MOST_STEPS;
    if (exit.step->block || (is_hot && !growth->region->is_full && !is_well_served(exit.step)))
        exit.to = block_at(growth, exit.step);
    size_t at = block->exits.count;
    (void)ARRAY_ADD(block->exits);
    for (; at > 0 && *block->exits.items[at - 1].followed < *exit.followed; at--)
        block->exits.items[at] = block->exits.items[at - 1];
    block->exits.items[at] = exit;
}

static void add_fixed_exit(Growth *growth, Block *block, Step *step, unsigned way, bool is_only)
{
    BlockExit exit = {code_successor(growth->core, step, way), .followed = &step->followed[way],
                      way == JUMP};
    add_exit(growth, block, exit, is_only || step->followed[way] >= growth->least_followed);
}

static void add_computed_exits(Growth *growth, Block *block, const Step *step)
{
    for (Edge *edge = step->edges; edge; edge = edge->next) {
        BlockExit exit = {edge->to, .followed = &edge->count, step->insn.op != OP_MOVTS};
        bool is_hot = edge->count >= growth->least_followed;
        if (is_hot || edge->to->block || edge->to->entry)
            add_exit(growth, block, exit, is_hot);
    }
}

/* The interpreter hands back to translated code right after a step that only it can run. */
static void end_before_slow_step(Growth *growth, Block *block, Step *step)
{
    block->slow_step = step;
    if (has_computed_successor(step))
        add_computed_exits(growth, block, step);
    else if (step->next[FALL_THROUGH])
        add_fixed_exit(growth, block, step, FALL_THROUGH, false);
    for (size_t i = 0; i < block->exits.count; i++)
        if (block->exits.items[i].to)
            block->exits.items[i].to->is_entry = true;
}

/* Adds the exits of a step that ends its block, or returns the step that follows it there. */
static Step *continue_after(Growth *growth, Block *block, Step *step)
{
    const Instruction *insn = &step->insn;
    if (step->action == ACTION_FETCH)
        return step->edges->to;
    if (has_computed_successor(step)) {
        add_computed_exits(growth, block, step);
    } else if (insn->op == OP_BL || (insn->op == OP_B && insn->condition == COND_ALWAYS)) {
        add_fixed_exit(growth, block, step, JUMP, true);
    } else if (insn->op == OP_B || step->action == ACTION_LOOP_END) {
        add_fixed_exit(growth, block, step, FALL_THROUGH, false);
        add_fixed_exit(growth, block, step, JUMP, false);
    } else {
        Step *next = code_successor(growth->core, step, FALL_THROUGH);
        bool same_span = next->context.pc / BLOCK_SPAN == step->context.pc / BLOCK_SPAN;
        bool is_loop_start =
            (next->context.mode & MODE_LOOPING) && next->context.pc == next->context.loop_start;
        if (same_span && !next->is_restart && !is_loop_start && !is_well_served(next))
            return next;
        add_fixed_exit(growth, block, step, FALL_THROUGH, true);
    }
    return NULL;
}

static void fill_block(Growth *growth, Block *block)
{
    for (Step *step = block->first; step; step = continue_after(growth, block, step)) {
        if (!is_translatable(step)) {
            end_before_slow_step(growth, block, step);
            return;
        }
        *ARRAY_ADD(block->steps) = step;
        growth->region->step_count++;
    }
}

Region *region_grow(Core *core, uint32_t least_followed)
{
    Region *region = allocate(1, sizeof *region);
    Growth growth = {core, region, least_followed};
    region->profiles = core->profile != NULL;
    region->communicates = core->communicates;
    region->stay = LONG_STAY;
    block_at(&growth, core->cursor)->is_entry = true;
    for (size_t i = 0; i < region->blocks.count; i++)
        fill_block(&growth, region->blocks.items[i]);

    for (size_t i = 0; i < region->blocks.count; i++) {
        Block *block = region->blocks.items[i];
        block->is_entry |= block->first->entry != NULL || block->first->is_restart;
        for (size_t j = 0; j < block->exits.count; j++) /* a cold edge may lead to hot code */
            block->exits.items[j].to = block->exits.items[j].step->block;
    }
    for (size_t i = 0; i < region->blocks.count; i++)
        region->blocks.items[i]->first->block = NULL;
    return region;
}

void region_free(Region *region)
{
    for (size_t i = 0; i < region->blocks.count; i++) {
        free(region->blocks.items[i]->steps.items);
        free(region->blocks.items[i]->exits.items);
        free(region->blocks.items[i]);
    }
    if (region->code.size)
        host_free_code(region->code);
    free(region->blocks.items);
    free(region->entries.items);
    free(region->exits.items);
    free(region);
}
