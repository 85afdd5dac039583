/* The interpreter: the reference for the JIT, and the engine of hosts that have none. */
#include "core/code_cache.h"
#include "core/execute.h"
#include "core/reach.h"

ALWAYS_INLINE Step *computed_successor(Core *core, Step *step, uint32_t target)
{
    Edge *edge = step->edges;
    if (!edge || edge->to->context.pc != target)
        return code_link_jump(core, step, target);
    edge->count++;
    return edge->to;
}

/* Returns the step that follows, or NULL with nothing changed. */
static Step *fetch_line(Core *core, Step *step, uint64_t *cycle)
{
    Reached line = core_reach_line(core, step, step_fetch_address(step), *cycle);
    if (!line.bytes)
        return NULL;
    *cycle += line.stall;
    return code_link_line(core, step, read_item(line.bytes, 0, 8));
}

static bool access_shared(Core *core, Step *step, uint64_t *cycle)
{
    const Instruction *insn = &step->insn;
    uint32_t address = memory_address(&core->state, insn);
    Reached item = core_reach(core, step, address, *cycle);
    if (!item.bytes)
        return false;
    move_item(&core->state, insn, insn->size, insn->op == OP_STORE, item.bytes);
    *cycle += item.stall;
    return true;
}

void close_loop_pass(Core *core)
{
    Step *step = core->cursor;
    if (step->action != ACTION_LOOP_END)
        return;
    unsigned way = execute(core, step, ACTION_LOOP_END, NULL, NULL);
    step->followed[way]++;
    code_move_cursor(core, code_successor(core, step, way));
}

/* FixedCounts in halves, which stay in registers on any host. */
typedef uint32_t HalfCounts __attribute__((vector_size(sizeof(FixedCounts) / 2), may_alias));

bool interpret(Core *core, uint64_t limit)
{
    const int64_t weight = core->weight;
    Step *step = core->cursor;
    uint64_t cycle = core->state.cycle;
    HalfCounts counts[2] = {{0}, {0}};
    Outcome outcome = OUTCOME_NEXT;

    while (cycle < limit) {
        uint32_t target = 0;
        outcome = execute(core, step, step->action, &cycle, &target);
        if (outcome == OUTCOME_SLOW) {
            uint64_t later = cycle; /* so that `cycle` can stay in a register */
            Step *next = step->action == ACTION_FETCH ? fetch_line(core, step, &later) : NULL;
            if (!next && !(is_access_step(step) && access_shared(core, step, &later)))
                break;
            outcome = OUTCOME_NEXT;
            cycle = later;
            if (next) {
                step = next;
                continue;
            }
        }
        cycle += step->cycles;
        counts[0] += ((const HalfCounts *)&step->counts)[0];
        counts[1] += ((const HalfCounts *)&step->counts)[1];
        step->executions += weight;
        if (outcome == OUTCOME_NEXT) {
            step->followed[FALL_THROUGH]++;
            step = code_successor(core, step, FALL_THROUGH);
            continue;
        }
        step->jumps += weight;
        step->followed[JUMP]++;
        step = outcome == OUTCOME_JUMP ? code_successor(core, step, JUMP)
                                       : computed_successor(core, step, target);
        if (--step->countdown < 0)
            break;
    }

    core->state.cycle = cycle;
    FixedCounts whole;
    memcpy(&whole, (HalfCounts[]){counts[0], counts[1]}, sizeof whole);
    add_fixed_counts(&core->state, &whole);
    code_move_cursor(core, step);
    close_loop_pass(core);
    return outcome != OUTCOME_SLOW;
}
