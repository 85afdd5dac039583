/* What the common instructions do. Shared by the interpreter's loop and the slow path. */
#ifndef EPIEMU_CORE_EXECUTE_H
#define EPIEMU_CORE_EXECUTE_H

#include "core/flags.h"
#include "core/fpu.h"
#include "util/inline.h"

typedef enum Outcome {
    OUTCOME_NEXT = FALL_THROUGH,
    OUTCOME_JUMP = JUMP,
    OUTCOME_COMPUTED_JUMP,
    OUTCOME_SLOW, /* nothing was changed */
} Outcome;

/* What a memory instruction adds to its base. */
ALWAYS_INLINE uint32_t memory_offset(const CoreState *state, const Instruction *insn)
{
    uint32_t index = state->r[insn->rm];
    return (insn->subtract ? -index : index) + (uint32_t)insn->imm;
}

ALWAYS_INLINE uint32_t memory_address(const CoreState *state, const Instruction *insn)
{
    return state->r[insn->rn] + (insn->post_modify ? 0 : memory_offset(state, insn));
}

ALWAYS_INLINE void update_base(CoreState *state, const Instruction *insn)
{
    if (insn->post_modify)
        state->r[insn->rn] += memory_offset(state, insn);
}

ALWAYS_INLINE uint64_t stored_value(const CoreState *state, const Instruction *insn, unsigned size)
{
    uint64_t upper = size == 8 ? state->r[upper_register(insn)] : 0;
    return upper << 32 | state->r[insn->rd];
}

ALWAYS_INLINE void put_loaded_value(CoreState *state, unsigned rd, unsigned size, uint64_t value)
{
    state->r[rd] = (uint32_t)value;
    if (size == 8)
        state->r[(rd + 1) % REGISTER_COUNT] = (uint32_t)(value >> 32);
}

ALWAYS_INLINE bool conflicts_with_fetch(const Step *step, uint32_t address)
{
    return step->starves_fetch && bank_of(address) == bank_of(step->context.pc);
}

ALWAYS_INLINE void charge_fetch_conflict(Core *core, Step *step)
{
    core->state.counts[COUNT_STALLS + EPIEMU_STALL_FETCH_CONFLICT]++;
    step->conflicts += core->weight;
}

/* Does a load or store whose item is at `bytes`. */
ALWAYS_INLINE void move_item(CoreState *state, const Instruction *insn, unsigned size,
                             bool is_store, uint8_t *bytes)
{
    uint64_t value = is_store ? stored_value(state, insn, size) : 0;
    update_base(state, insn);
    if (is_store) {
        write_item(bytes, size, value);
    } else {
        copy_item(&value, bytes, size);
        put_loaded_value(state, insn->rd, size, value);
    }
}

/* An aligned access to unguarded SRAM. `cycle` is the core's clock, wherever the caller has it. */
ALWAYS_INLINE Outcome access_plain_sram(Core *core, Step *step, unsigned size, bool is_store,
                                        uint64_t *cycle)
{
    CoreState *state = &core->state;
    uint32_t address = memory_address(state, &step->insn);
    if (address & ~(EPIEMU_SRAM_SIZE - size))
        return OUTCOME_SLOW;
    uint64_t guards = 0;
    if (is_store || (core->watches_loads | core->communicates)) {
        copy_item(&guards, core->guards + address, size);
        if (guards && (is_store || (guards & EVERY_BYTE * load_guards(step->context.mode))))
            return OUTCOME_SLOW;
        if (core->communicates)
            stamp_item(is_store ? core->written_at : core->read_at, address, size, *cycle);
    }
    move_item(state, &step->insn, size, is_store, core->sram + address);
    if (conflicts_with_fetch(step, address)) {
        charge_fetch_conflict(core, step);
        ++*cycle;
    }
    return OUTCOME_NEXT;
}

static inline uint32_t reverse_bits(uint32_t word)
{
    word = (word >> 1 & 0x55555555) | (word & 0x55555555) << 1;
    word = (word >> 2 & 0x33333333) | (word & 0x33333333) << 2;
    word = (word >> 4 & 0x0f0f0f0f) | (word & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(word);
}

/* Returns the exceptions that it met. */
static inline unsigned execute_float(Core *core, const Instruction *insn)
{
    CoreState *state = &core->state;
    uint32_t *r = state->r;
    FpuResult result =
        fpu_execute(insn->op, r[insn->rd], r[insn->rn], r[insn->rm], state->config & MODE_TRUNCATE);
    r[insn->rd] = flags_of_fpu(&state->flags, result.bits, insn->op != OP_FIX,
                               result.exceptions & FPU_OVERFLOW);
    state->status |= result.exceptions << STATUS_FPU_STICKY_SHIFT;
    return result.exceptions;
}

/* The first overflow changes the mode, which is the slow path's business. */
ALWAYS_INLINE Outcome add_or_subtract(CoreState *state, const Instruction *insn, bool subtracts)
{
    uint32_t left = state->r[insn->rn];
    uint32_t right = state->r[insn->rm] + (uint32_t)insn->imm;
    int32_t unused;
    bool overflows = subtracts ? __builtin_sub_overflow((int32_t)left, (int32_t)right, &unused)
                               : __builtin_add_overflow((int32_t)left, (int32_t)right, &unused);
    if (overflows & !(state->status & STATUS_AVS))
        return OUTCOME_SLOW;
    state->r[insn->rd] = subtracts ? flags_of_sub(&state->flags, left, right)
                                   : flags_of_add(&state->flags, left, right);
    return OUTCOME_NEXT;
}

/* Runs a step's instruction, without moving the PC or charging its fixed cost. */
ALWAYS_INLINE Outcome execute(Core *core, Step *step, unsigned action, uint64_t *cycle,
                              uint32_t *jump_target)
{
    CoreState *state = &core->state;
    Flags *flags = &state->flags;
    const Instruction *insn = &step->insn;
    uint32_t *r = state->r;
#define RD (r[insn->rd])
#define RN (r[insn->rn])
#define OPERAND (r[insn->rm] + (uint32_t)insn->imm)
    switch (action) {
    case OP_B: return condition_holds(flags, insn->condition) ? OUTCOME_JUMP : OUTCOME_NEXT;
    case OP_BL: r[REG_LR] = step->context.pc + insn->length; return OUTCOME_JUMP;
    case OP_JR: *jump_target = RN; return OUTCOME_COMPUTED_JUMP;
    case OP_JALR:
        *jump_target = RN;
        r[REG_LR] = step->context.pc + insn->length;
        return OUTCOME_COMPUTED_JUMP;
    case ACTION_LOOP_END: return --state->lc ? OUTCOME_JUMP : OUTCOME_NEXT;

    case ACTION_LOAD_BYTE: return access_plain_sram(core, step, 1, false, cycle);
    case ACTION_LOAD_HALF: return access_plain_sram(core, step, 2, false, cycle);
    case ACTION_LOAD_WORD: return access_plain_sram(core, step, 4, false, cycle);
    case ACTION_LOAD_DOUBLE: return access_plain_sram(core, step, 8, false, cycle);
    case ACTION_STORE_BYTE: return access_plain_sram(core, step, 1, true, cycle);
    case ACTION_STORE_HALF: return access_plain_sram(core, step, 2, true, cycle);
    case ACTION_STORE_WORD: return access_plain_sram(core, step, 4, true, cycle);
    case ACTION_STORE_DOUBLE: return access_plain_sram(core, step, 8, true, cycle);

    case OP_NOP: break;
    case OP_MOV_IMM: RD = (uint32_t)insn->imm; break;
    case OP_MOVT: RD = (RD & 0xffff) | (uint32_t)insn->imm << 16; break;
    case OP_MOV: RD = RN; break;
    case ACTION_READ_FIELD: memcpy(&RD, (const uint8_t *)core + step->field, sizeof RD); break;
    case ACTION_MOV_IF: RD = condition_holds(flags, insn->condition) ? RN : RD; break;

    case OP_ADD: return add_or_subtract(state, insn, false);
    case OP_SUB: return add_or_subtract(state, insn, true);
    case OP_AND: RD = flags_of_logic(flags, RN & r[insn->rm]); break;
    case OP_ORR: RD = flags_of_logic(flags, RN | r[insn->rm]); break;
    case OP_EOR: RD = flags_of_logic(flags, RN ^ r[insn->rm]); break;
    case OP_LSL: RD = flags_of_logic(flags, RN << (OPERAND & 31)); break;
    case OP_LSR: RD = flags_of_logic(flags, RN >> (OPERAND & 31)); break;
    case OP_ASR: RD = flags_of_logic(flags, (uint32_t)((int32_t)RN >> (OPERAND & 31))); break;
    case OP_BITR: RD = flags_of_logic(flags, reverse_bits(RN)); break;

    case ACTION_IADD: RD = flags_of_fpu(flags, RN + r[insn->rm], false, false); break;
    case ACTION_ISUB: RD = flags_of_fpu(flags, RN - r[insn->rm], false, false); break;
    case ACTION_IMUL: RD = flags_of_fpu(flags, RN * r[insn->rm], false, false); break;
    case ACTION_IMADD: RD = flags_of_fpu(flags, RD + RN * r[insn->rm], false, false); break;
    case ACTION_IMSUB: RD = flags_of_fpu(flags, RD - RN * r[insn->rm], false, false); break;

    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FMADD:
    case OP_FMSUB:
    case OP_FLOAT:
    case OP_FIX:
    case OP_FABS:
        if (state->config & CONFIG_FPU_TRAPS)
            return OUTCOME_SLOW;
        execute_float(core, insn);
        break;

    default: return OUTCOME_SLOW;
    }
#undef RD
#undef RN
#undef OPERAND
    return OUTCOME_NEXT;
}

static inline void add_fixed_counts(CoreState *state, const FixedCounts *counts)
{
    for (unsigned i = 0; i < FIXED_COUNTERS; i++)
        state->counts[i] += (*counts)[i];
}

/* Walks the step graph from the cursor. Returns true at `limit`, or at a step that the JIT wants to
 * see; false at a step that needs core_step(). `limit` is less than 2^30 cycles away. */
bool interpret(Core *core, uint64_t limit);

/* Counts a hardware loop's pass if one has just ended, so that no stop falls before it. */
void close_loop_pass(Core *core);

#endif
