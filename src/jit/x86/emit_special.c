/* The special registers that compiled code uses all the time: to switch the FPU's mode, to set up
 * hardware loops, and in interrupt handlers. */
#include "core/flags.h"
#include "core/registers.h"
#include "jit/x86/emitter.h"

static Operand special_register(int32_t address)
{
    return memory(4, CORE_POINTER, core_field_of((uint32_t)address));
}

/* The block's end then looks at what the write has done to the mode. */
static void emit_movts(Emitter *e, const Instruction *insn)
{
    Operand value = r32(read_into_gpr(e, insn->rd, RAX));
    if (insn->imm == EPIEMU_REG_CONFIG) {
        EMIT(MOV, ECX, CORE_FIELD(state.config));
        EMIT(XOR, ECX, value);
        EMIT(TEST, ECX, imm(CONFIG_TIMERS));
        x86_jump(&e->as, IF_NOT_EQUAL, exit_before_step(e, EXIT_SLOW));
    }
    EMIT(MOV, special_register(insn->imm), value);
}

static void emit_gie(Emitter *e)
{
    EMIT(MOV, EAX, CORE_FIELD(state.imask));
    EMIT(ANDN, EAX, EAX, CORE_FIELD(state.ilat));
    x86_jump(&e->as, IF_NOT_EQUAL, exit_before_step(e, EXIT_SLOW));
    EMIT(AND, CORE_FIELD(state.status), imm(~STATUS_GID));
}

static void emit_read_status(Emitter *e, unsigned rd)
{
    store_flags(e);
    store_fpu_flags(e);
    EMIT(MOVZX, EAX, CORE_FIELD(state.flags.fpu_overflow));
    shift_in_fpu_flags(e);
    shift_in_integer_flags(e);
    EMIT(SHL, EAX, imm(STATUS_INTEGER_FLAGS_SHIFT));
    EMIT(OR, EAX, CORE_FIELD(state.status));
    emit_move(e, int_target(e, rd), EAX);
}

/* RCX gets the low bits of RAX, at the places that `mask` has. */
static void spread_bits(Emitter *e, uint64_t mask)
{
    EMIT(PDEP, r64(RCX), r64(RAX), x86_constant(&e->as, &mask, sizeof mask));
}

static void emit_write_status(Emitter *e, unsigned rd)
{
    _Static_assert(offsetof(Flags, overflow) == offsetof(Flags, carry) + 1, "one store sets both");
    Operand status = CORE_FIELD(state.status);
    emit_move(e, EAX, read_anywhere(e, rd));
    EMIT(MOV, ECX, status);
    EMIT(XOR, ECX, EAX);
    EMIT(TEST, ECX, imm(STATUS_WAND | STATUS_AVS));
    x86_jump(&e->as, IF_NOT_EQUAL, exit_before_step(e, EXIT_SLOW));
    EMIT(AND, ECX, imm(STATUS_BITS & ~STATUS_CONDITION_FLAGS & ~STATUS_READ_ONLY));
    EMIT(XOR, status, ECX);

    /* Results that would give these flags: a sign bit for N, and a low bit unless Z. */
    EMIT(SHR, EAX, imm(STATUS_INTEGER_FLAGS_SHIFT));
    EMIT(XOR, EAX, imm(FLAG_Z | FLAG_Z << 4));
    spread_bits(e, 1 | (uint64_t)1 << 63);
    EMIT(MOV, CORE_FIELD(state.flags.integer), r64(RCX));
    EMIT(SHR, EAX, imm(2));
    spread_bits(e, 0x0101);
    EMIT(MOV, sized(CORE_FIELD(state.flags.carry), 2), sized(ECX, 2));
    EMIT(SHR, EAX, imm(2));
    spread_bits(e, 1 | (uint64_t)1 << 31 | (uint64_t)1 << 32);
    EMIT(MOV, CORE_FIELD(state.flags.fpu), ECX);
    EMIT(SHR, r64(RCX), imm(32));
    EMIT(MOV, CORE_FIELD(state.flags.fpu_overflow), sized(ECX, 1));
    EMIT(MOV, CORE_FIELD(state.flags.fpu_zero_shift), imm(1));
    e->tracking.flags = (Recipe){.kind = FLAGS_STORED};
    e->tracking.fpu_flags = FPU_FLAGS_STORED;
}

void emit_special(Emitter *e, const Instruction *insn)
{
    if (insn->op == OP_GIE) {
        emit_gie(e);
    } else if (insn->op == OP_GID) {
        EMIT(OR, CORE_FIELD(state.status), imm(STATUS_GID));
    } else if (insn->imm == EPIEMU_REG_STATUS) {
        (insn->op == OP_MOVTS ? emit_write_status : emit_read_status)(e, insn->rd);
    } else if (insn->op == OP_MOVTS) {
        emit_movts(e, insn);
    } else {
        prepare_write(e, insn->rd);
        emit_move(e, int_target(e, insn->rd), special_register(insn->imm));
    }
}
