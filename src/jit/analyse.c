/* What the emitter needs to know of a region as a whole. */
#include "jit/region.h"

#include "util/numbers.h"

#include <stdlib.h>

enum {
    LONGEST_HORIZON = 48, /* cycles: what is left before a deadline must be interpreted */
    FLOW_ROUNDS = 32,
};

static bool is_translatable_special(const Instruction *insn)
{
    switch (insn->imm) {
    case EPIEMU_REG_CONFIG:
    case EPIEMU_REG_LC:
    case EPIEMU_REG_LS:
    case EPIEMU_REG_LE:
    case EPIEMU_REG_IRET:
    case EPIEMU_REG_STATUS: return true;
    default: return false;
    }
}

bool is_translatable(const Step *step)
{
    const Instruction *insn = &step->insn;
    if (step->action == ACTION_SLOW)
        return false;
    if (step->action == ACTION_FETCH)
        return step->edges && step->read_dram;
    switch (insn->op) {
    case OP_INVALID: return step->action == ACTION_LOOP_END;
    case OP_JALR: return insn->rn != REG_LR;
    case OP_MOVTS:
    case OP_MOVFS: return step->field || is_translatable_special(insn);
    case OP_TESTSET: return false;
    default: return insn->op <= OP_GID;
    }
}

/* ---- Order ---- */

enum {
    UNSEEN,
    OPEN,
    DONE
};

typedef struct Visit {
    Block *block;
    size_t next_exit;
} Visit;

/* Reverse postorder, by a depth-first search that also finds the edges which close loops. */
static void order_blocks(Region *region)
{
    size_t unplaced = region->blocks.count;
    Visit *stack = allocate(unplaced, sizeof *stack);
    size_t depth = 1;
    stack[0].block = region->blocks.items[0];
    stack[0].block->mark = OPEN;
    while (depth) {
        Visit *visit = &stack[depth - 1];
        if (visit->next_exit == visit->block->exits.count) {
            visit->block->mark = DONE;
            region->blocks.items[--unplaced] = visit->block;
            depth--;
            continue;
        }
        BlockExit *exit = &visit->block->exits.items[visit->next_exit++];
        if (exit->to && exit->to->mark == OPEN) {
            exit->checks_budget = exit->to->is_loop_head = exit->to->is_entry = true;
        } else if (exit->to && exit->to->mark == UNSEEN) {
            exit->to->mark = OPEN;
            stack[depth++] = (Visit){exit->to, 0};
        }
    }
    free(stack);
}

/* The interpreter's counts stop once code is translated, but their ratios at each branch still
 * hold. So let one unit of flow a round spread by those ratios, and see where it gathers. */
static void estimate_frequencies(Region *region)
{
    for (unsigned round = 0; round < FLOW_ROUNDS; round++) {
        region->blocks.items[0]->inflow += round == 0 ? 1 : 1.0 / FLOW_ROUNDS;
        for (size_t i = 0; i < region->blocks.count; i++) {
            Block *block = region->blocks.items[i];
            double flow = block->inflow;
            double followed = 0;
            block->inflow = 0;
            block->frequency += flow;
            for (size_t j = 0; j < block->exits.count; j++)
                followed += *block->exits.items[j].followed + 1.0;
            for (size_t j = 0; j < block->exits.count; j++) {
                BlockExit *exit = &block->exits.items[j];
                exit->share = (*exit->followed + 1.0) / followed;
                if (exit->to)
                    exit->to->inflow += flow * exit->share;
            }
        }
    }
}

/* ---- Deadlines and flags ---- */

static bool uses_status(const Instruction *insn)
{
    return (insn->op == OP_MOVFS || insn->op == OP_MOVTS) && insn->imm == EPIEMU_REG_STATUS;
}

static bool may_leave_before(const Step *step)
{
    return step->insn.unit == UNIT_MEMORY || is_float_step(step) || step->insn.op == OP_GIE ||
           uses_status(&step->insn) || has_computed_successor(step);
}

bool needs_flags_at(const Block *block, size_t index)
{
    for (size_t i = index; i < block->steps.count; i++) {
        const Step *step = block->steps.items[i];
        if (step->action != ACTION_FETCH && step->action != ACTION_LOOP_END &&
            step->insn.condition < COND_BEQ)
            return true;
        if (may_leave_before(step))
            return true;
        if (sets_integer_flags(step->insn.op))
            return false;
    }
    bool needed = block->slow_step != NULL;
    for (size_t i = 0; i < block->exits.count; i++) {
        const BlockExit *exit = &block->exits.items[i];
        needed |= !exit->to || exit->checks_budget || exit->to->needs_flags;
    }
    return needed;
}

/* A core that is alone on the mesh looks at its limit before it waits for DRAM. */
static unsigned most_cycles_of(const Step *step)
{
    bool may_read_own_register = step->insn.op == OP_LOAD && calls_out(step);
    return step->cycles + step->starves_fetch + (may_read_own_register ? MESH_LOAD_CYCLES : 0);
}

static void plan_checks(Block *block)
{
    for (size_t i = 0; i < block->exits.count && !block->slow_step; i++) {
        BlockExit *exit = &block->exits.items[i];
        if (!exit->to)
            continue;
        exit->checks_budget |= exit->to->horizon > LONGEST_HORIZON;
        exit->to->is_checked |= exit->checks_budget;
        if (!exit->checks_budget)
            block->horizon = max_u64(block->horizon, exit->to->horizon);
    }
    for (size_t i = 0; i < block->steps.count; i++)
        block->horizon += most_cycles_of(block->steps.items[i]);
    block->needs_flags = needs_flags_at(block, 0);
}

/* ---- Homes ---- */

typedef struct Demand {
    double integer[REGISTER_COUNT], floating[REGISTER_COUNT], either[REGISTER_COUNT];
} Demand;

static void add_demand(double *demand, RegisterSet registers, double weight)
{
    for (; registers; registers &= registers - 1)
        demand[__builtin_ctzll(registers)] += weight;
}

static void note_demand(Demand *demand, Homes *homes, const Step *step, double frequency)
{
    const Instruction *insn = &step->insn;
    RegisterUse use = isa_register_use(insn);
    double *operands = demand->integer;
    double *results = demand->integer;
    if (is_float_step(step)) {
        operands = insn->op == OP_FLOAT ? demand->either : demand->floating;
        results = insn->op == OP_FIX ? demand->integer : demand->floating;
        homes->uses_float = true;
    } else if (step->action == OP_MOV) {
        operands = results = demand->either;
    } else if (insn->size >= 4) {
        results = demand->either;
    }
    add_demand(operands, use.operands, frequency);
    add_demand(results, use.results, frequency);
    add_demand(demand->either, use.stored, frequency);
    add_demand(demand->integer, use.updated, frequency);
}

/* Takes the register most in demand out of the running. REGISTER_COUNT if none is wanted. */
static unsigned take_most_wanted(double *demand)
{
    unsigned best = 0;
    for (unsigned reg = 1; reg < REGISTER_COUNT; reg++)
        best = demand[reg] > demand[best] ? reg : best;
    if (!(demand[best] > 0))
        return REGISTER_COUNT;
    demand[best] = 0;
    return best;
}

static void choose_homes(Region *region)
{
    Homes *homes = &region->homes;
    Demand demand = {0};
    for (size_t i = 0; i < region->blocks.count; i++) {
        const Block *block = region->blocks.items[i];
        for (size_t j = 0; j < block->steps.count; j++)
            note_demand(&demand, homes, block->steps.items[j], block->frequency);
    }
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        bool is_float = demand.floating[reg] > demand.integer[reg];
        (is_float ? demand.floating : demand.integer)[reg] += demand.either[reg];
        homes->mostly_float |= is_float ? register_bit(reg) : 0;
        homes->gpr[reg] = NO_HOME;
    }
    unsigned reg;
    for (size_t i = 0; i < host_registers.integer_count; i++)
        if ((reg = take_most_wanted(demand.integer)) < REGISTER_COUNT)
            homes->gpr[reg] = host_registers.integer[i];
    for (unsigned vector = host_registers.first_vector; vector <= host_registers.last_vector;
         vector++) {
        if ((reg = take_most_wanted(demand.floating)) < REGISTER_COUNT) {
            homes->vector[reg] = vector;
            homes->has_vector |= register_bit(reg);
        }
    }
    homes->mostly_float &= homes->has_vector;
}

void region_analyse(Region *region)
{
    order_blocks(region);
    estimate_frequencies(region);
    for (size_t i = region->blocks.count; i-- > 0;)
        plan_checks(region->blocks.items[i]);
    choose_homes(region);
}
