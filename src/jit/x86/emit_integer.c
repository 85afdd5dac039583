/* Moves, the integer ALU, and the FPU's integer mode. */
#include "jit/x86/emitter.h"

static Bounds second_bounds(const Emitter *e, const Instruction *insn)
{
    return insn->rm == REG_ZERO ? bounds_of_constant((uint32_t)insn->imm) : e->bounds[insn->rm];
}

static Operand second_operand(Emitter *e, const Instruction *insn)
{
    return insn->rm == REG_ZERO ? imm(insn->imm) : read_int_or_constant(e, insn->rm);
}

static void set_constant(Emitter *e, unsigned reg, uint32_t value)
{
    prepare_write(e, reg);
    EMIT(MOV, int_target(e, reg), imm32(value));
    e->bounds[reg] = bounds_of_constant(value);
}

static const Step *next_in_block(const Emitter *e)
{
    return e->index + 1 < e->block->steps.count ? e->block->steps.items[e->index + 1] : NULL;
}

static void emit_mov_immediate(Emitter *e, const Instruction *insn)
{
    const Step *next = next_in_block(e);
    if (next && next->insn.op == OP_MOVT && next->insn.rd == insn->rd)
        e->bounds[insn->rd] =
            bounds_of_constant((uint32_t)insn->imm); /* the MOVT writes both halves */
    else
        set_constant(e, insn->rd, (uint32_t)insn->imm);
}

static void emit_movt(Emitter *e, const Instruction *insn)
{
    uint32_t upper = (uint32_t)insn->imm << 16;
    if (is_constant(e->bounds[insn->rd])) {
        set_constant(e, insn->rd, (uint16_t)e->bounds[insn->rd].least | upper);
        return;
    }
    prepare_write(e, insn->rd);
    EMIT(MOVZX, EAX, sized(read_int(e, insn->rd), 2));
    EMIT(LEA, EAX, memory(8, RAX, (int32_t)upper));
    emit_move(e, int_target(e, insn->rd), EAX);
}

static void emit_mov(Emitter *e, const Instruction *insn)
{
    Bounds bounds = e->bounds[insn->rn];
    prepare_write(e, insn->rd);
    Operand value = read_anywhere(e, insn->rn);
    bool as_float = value.kind == OPERAND_VECTOR ||
                    (!is_gpr(value) && (e->homes->mostly_float & register_bit(insn->rd)));
    emit_move(e, as_float ? float_target(e, insn->rd) : int_target(e, insn->rd), value);
    e->bounds[insn->rd] = bounds;
}

static void emit_mov_if(Emitter *e, const Instruction *insn)
{
    HostCondition holds = emit_condition(e, insn->condition);
    prepare_write(e, insn->rd);
    Operand value = read_int(e, insn->rn);
    Operand kept = r32(read_into_gpr(e, insn->rd, RAX));
    x86_move_if(&e->as, holds, kept, value);
    emit_move(e, int_target(e, insn->rd), kept);
}

/* target = left OP right, for an operation that has only a two-operand form. */
static void emit_binary(Emitter *e, ZydisMnemonic mnemonic, Operand target, Operand left,
                        Operand right)
{
    if (mnemonic != ZYDIS_MNEMONIC_SUB && same_operand(target, right)) {
        right = left;
        left = target;
    }
    bool in_place = same_operand(target, left) && right.kind != OPERAND_MEMORY &&
                    mnemonic != ZYDIS_MNEMONIC_IMUL;
    bool overwrites_right = same_operand(target, right) && !same_operand(target, left);
    Operand work = (is_gpr(target) || in_place) && !overwrites_right ? target : EAX;
    emit_move(e, work, left);
    X86_OP(&e->as, mnemonic, work, right);
    emit_move(e, target, work);
}

/* Whether the next use of the flags that this step sets is a condition within the block. */
static bool flags_are_tested(const Emitter *e)
{
    for (size_t i = e->index + 1; i < e->block->steps.count; i++) {
        const Instruction *insn = &e->block->steps.items[i]->insn;
        if (sets_integer_flags(insn->op))
            return false;
        if ((insn->op == OP_B || insn->op == OP_MOV) && insn->condition < COND_BEQ)
            return true;
    }
    return false;
}

/* One LEA does for a move and an addition, where no flags are wanted. */
static bool emit_as_address(Emitter *e, bool subtracts, Operand target, Operand left, Operand right)
{
    if (!is_gpr(target) || !is_gpr(left) || same_operand(target, left))
        return false;
    if (right.kind == OPERAND_IMMEDIATE)
        EMIT(LEA, target,
             memory(8, left.reg, (int32_t)(uint32_t)(subtracts ? -right.value : right.value)));
    else if (is_gpr(right) && !subtracts)
        EMIT(LEA, target, indexed(8, left.reg, right.reg, 0));
    else
        return false;
    return true;
}

static void emit_add_or_subtract(Emitter *e, const Step *step)
{
    const Instruction *insn = &step->insn;
    bool subtracts = insn->op == OP_SUB;
    Bounds left_bounds = e->bounds[insn->rn];
    Bounds right_bounds = second_bounds(e, insn);
    bool checks_overflow = !(step->context.mode & MODE_OVERFLOWED) &&
                           !fits_word(bounds_of_sum(left_bounds, right_bounds, subtracts));
    Operand left = read_int(e, insn->rn);
    Operand right = second_operand(e, insn);
    replace_flags(e, subtracts ? FLAGS_OF_SUB : FLAGS_OF_ADD);
    Operand target = int_target(e, insn->rd);
    if (checks_overflow || flags_are_tested(e) ||
        !emit_as_address(e, subtracts, target, left, right)) {
        emit_binary(e, subtracts ? ZYDIS_MNEMONIC_SUB : ZYDIS_MNEMONIC_ADD, target, left, right);
        hold_flags(e);
    }
    e->bounds[insn->rd] = bounds_of_result(insn->op, left_bounds, right_bounds);
    if (checks_overflow)
        x86_jump(&e->as, IF_OVERFLOW, exit_after_step(e, EXIT_OVERFLOW));
}

static void emit_shift(Emitter *e, Opcode op, Operand target, Operand value, Operand count)
{
    static const ZydisMnemonic by_constant[] = {ZYDIS_MNEMONIC_SHL, ZYDIS_MNEMONIC_SHR,
                                                ZYDIS_MNEMONIC_SAR};
    static const ZydisMnemonic by_register[] = {ZYDIS_MNEMONIC_SHLX, ZYDIS_MNEMONIC_SHRX,
                                                ZYDIS_MNEMONIC_SARX};
    if (count.kind == OPERAND_IMMEDIATE) {
        emit_binary(e, by_constant[op - OP_LSL], target, value, imm(count.value & 31));
        return;
    }
    Operand work = is_gpr(target) ? target : EAX;
    Operand count_register = is_gpr(count) ? count : ECX;
    emit_move(e, count_register, count);
    X86_OP(&e->as, by_register[op - OP_LSL], work, value, count_register);
    emit_move(e, target, work);
}

static void emit_bit_reversal(Emitter *e, Operand target, Operand value)
{
    static const uint32_t masks[] = {0x55555555, 0x33333333, 0x0f0f0f0f};
    EMIT(MOV, EAX, value);
    for (unsigned i = 0; i < 3; i++) {
        EMIT(MOV, ECX, EAX);
        EMIT(SHR, ECX, imm(1 << i));
        EMIT(AND, ECX, imm(masks[i]));
        EMIT(AND, EAX, imm(masks[i]));
        EMIT(SHL, EAX, imm(1 << i));
        EMIT(OR, EAX, ECX);
    }
    EMIT(BSWAP, EAX);
    emit_move(e, target, EAX);
}

static void emit_logic(Emitter *e, const Instruction *insn)
{
    static const ZydisMnemonic bitwise[] = {ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_OR,
                                            ZYDIS_MNEMONIC_XOR};
    Bounds bounds = bounds_of_result(insn->op, e->bounds[insn->rn], second_bounds(e, insn));
    Operand left = read_int(e, insn->rn);
    Operand right = second_operand(e, insn);
    replace_flags(e, FLAGS_OF_LOGIC);
    Operand target = int_target(e, insn->rd);
    if (insn->op == OP_BITR) {
        emit_bit_reversal(e, target, left);
    } else if (insn->op >= OP_LSL) {
        emit_shift(e, insn->op, target, left, right);
    } else {
        emit_binary(e, bitwise[insn->op - OP_AND], target, left, right);
        hold_flags(e);
    }
    e->bounds[insn->rd] = bounds;
}

static void emit_integer_mode(Emitter *e, const Step *step)
{
    static const ZydisMnemonic operations[] = {ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_SUB,
                                               ZYDIS_MNEMONIC_IMUL, ZYDIS_MNEMONIC_ADD,
                                               ZYDIS_MNEMONIC_SUB};
    const Instruction *insn = &step->insn;
    Operand left = read_int(e, insn->rn);
    Operand right = read_int(e, insn->rm);
    e->tracking.fpu_flags = FPU_FLAGS_STORED;
    prepare_write(e, insn->rd);
    if (step->action >= ACTION_IMADD) {
        EMIT(MOV, ECX, left);
        EMIT(IMUL, ECX, right);
        left = read_int(e, insn->rd);
        right = ECX;
    }
    emit_binary(e, operations[step->action - ACTION_IADD], int_target(e, insn->rd), left, right);
    e->tracking.fpu_flags = FPU_FLAGS_OF_INTEGER;
    e->tracking.fpu_result = insn->rd;
}

void emit_integer(Emitter *e, const Step *step)
{
    const Instruction *insn = &step->insn;
    switch (step->action) {
    case OP_BL:
    case OP_JALR: set_constant(e, REG_LR, step->context.pc + insn->length); break;
    case OP_MOV_IMM: emit_mov_immediate(e, insn); break;
    case OP_MOVT: emit_movt(e, insn); break;
    case OP_MOV: emit_mov(e, insn); break;
    case ACTION_MOV_IF: emit_mov_if(e, insn); break;
    case OP_ADD:
    case OP_SUB: emit_add_or_subtract(e, step); break;
    case ACTION_READ_FIELD:
    case OP_MOVFS:
    case OP_MOVTS:
    case OP_GIE:
    case OP_GID: emit_special(e, insn); break;
    default:
        if (sets_integer_flags(insn->op))
            emit_logic(e, insn);
        else if (insn->unit == UNIT_FPU)
            emit_integer_mode(e, step);
    }
}
