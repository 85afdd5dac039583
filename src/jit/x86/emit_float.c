/* Floating point. The host gives the chip's result whenever that is an ordinary number or an exact
 * zero, and then no sticky flag changes. Every other result is left to the interpreter. */
#include "jit/x86/emitter.h"

#define RESULT xmm(0)

enum {
    EXPONENT = 0x7f800000,
    /* Adding this carries the exponents 254, 255, 0 and 1 to the four that EXTREME_MASK misses. */
    EXTREME_OFFSET = 0x01000000,
    EXTREME_MASK = 0x7e000000,
    /* An addend with either of these bits is too large to cancel to anything but an exact zero. */
    LARGE_ADDEND = 0x60000000,
};

static void emit_arithmetic(Emitter *e, const Instruction *insn)
{
    static const ZydisMnemonic mnemonics[] = {ZYDIS_MNEMONIC_VADDSS, ZYDIS_MNEMONIC_VSUBSS,
                                              ZYDIS_MNEMONIC_VMULSS, ZYDIS_MNEMONIC_VFMADD231SS,
                                              ZYDIS_MNEMONIC_VFNMADD231SS};
    Operand left = read_float(e, insn->rn, 1);
    Operand right = read_float(e, insn->rm, 2);
    if (left.kind != OPERAND_VECTOR) {
        emit_move(e, xmm(1), left);
        left = xmm(1);
    }
    if (insn->op >= OP_FMADD)
        emit_move(e, RESULT, read_float(e, insn->rd, RESULT.reg));
    X86_OP(&e->as, mnemonics[insn->op - OP_FADD], RESULT, left, right);
}

static void jump_if_bits(Emitter *e, unsigned reg, uint32_t bits, HostCondition condition, Label to)
{
    emit_move(e, EAX, read_anywhere(e, reg));
    EMIT(TEST, EAX, imm(bits));
    x86_jump(&e->as, condition, to);
}

static void leave_unless_ordinary(Emitter *e, const Instruction *insn)
{
    Label leave = exit_before_step(e, EXIT_SLOW);
    Label extreme = x86_new_label(&e->as);
    Label ordinary = x86_new_label(&e->as);
    EMIT(VMOVD, EAX, RESULT);
    EMIT(ADD, EAX, imm(EXTREME_OFFSET));
    EMIT(TEST, EAX, imm(EXTREME_MASK));
    x86_jump(&e->as, IF_EQUAL, extreme);
    x86_bind(&e->as, ordinary);

    e->as.section = SECTION_COLD;
    x86_bind(&e->as, extreme);
    EMIT(AND, EAX, imm(INT32_MAX));
    EMIT(CMP, EAX, imm(EXTREME_OFFSET));
    if (insn->op >= OP_FMUL && insn->op <= OP_FMSUB) { /* a zero may be an underflow */
        x86_jump(&e->as, IF_NOT_EQUAL, leave);
        jump_if_bits(e, insn->rn, EXPONENT, IF_EQUAL, ordinary);
        jump_if_bits(e, insn->rm, EXPONENT, IF_EQUAL, ordinary);
        if (insn->op != OP_FMUL)
            jump_if_bits(e, insn->rd, LARGE_ADDEND, IF_NOT_EQUAL, ordinary);
    } else {
        x86_jump(&e->as, IF_EQUAL, ordinary);
    }
    x86_jump(&e->as, ALWAYS, leave);
    e->as.section = SECTION_HOT;
}

/* Leaves the result in EAX. */
static void emit_fix(Emitter *e, const Instruction *insn, bool truncates)
{
    if (!truncates)
        set_rounding(e, false);
    X86_OP(&e->as, truncates ? ZYDIS_MNEMONIC_VCVTTSS2SI : ZYDIS_MNEMONIC_VCVTSS2SI, EAX,
           read_float(e, insn->rn, 1));
    EMIT(CMP, EAX, imm(1)); /* overflows only for the host's "out of range" */
    x86_jump(&e->as, IF_OVERFLOW, exit_before_step(e, EXIT_SLOW));
}

static void emit_float_result(Emitter *e, const Instruction *insn, bool truncates)
{
    static const uint32_t magnitude[4] = {INT32_MAX};
    if (insn->op == OP_FABS) {
        emit_move(e, RESULT, read_anywhere(e, insn->rn));
        EMIT(VANDPS, RESULT, RESULT, x86_constant(&e->as, magnitude, sizeof magnitude));
        leave_unless_ordinary(e, insn);
        return;
    }
    set_rounding(e, truncates);
    if (insn->op == OP_FLOAT) {
        emit_move(e, RESULT, read_anywhere(e, insn->rn));
        EMIT(VCVTDQ2PS, RESULT, RESULT);
    } else {
        emit_arithmetic(e, insn);
        leave_unless_ordinary(e, insn);
    }
}

void emit_float(Emitter *e, const Step *step)
{
    const Instruction *insn = &step->insn;
    bool truncates = step->context.mode & MODE_TRUNCATE;
    bool fixes = insn->op == OP_FIX;
    if (fixes)
        emit_fix(e, insn, truncates);
    else
        emit_float_result(e, insn, truncates);

    e->tracking.fpu_flags = FPU_FLAGS_STORED;
    prepare_write(e, insn->rd);
    emit_move(e, fixes ? int_target(e, insn->rd) : float_target(e, insn->rd), fixes ? EAX : RESULT);
    e->tracking.fpu_flags = fixes ? FPU_FLAGS_OF_INTEGER : FPU_FLAGS_OF_FLOAT;
    e->tracking.fpu_result = insn->rd;
}
