/* The routines by which translated code calls C, with all its registers kept. */
#include "core/reach.h"
#include "jit/x86/emitter.h"

enum {
    /* What a call may change is saved on the stack: the counts, then 4 bytes for each register. */
    SAVED_GPRS = sizeof(FixedCounts),
    SAVED_VECTORS = SAVED_GPRS + 4 * (R15 + 1),
    SAVED_SIZE = SAVED_VECTORS + 4 * VECTOR_COUNT + 8, /* it keeps the stack aligned */
};

/* NO_GPR does too. */
static bool survives_calls(Gpr reg)
{
    return reg == RBP || reg >= R12;
}

static void save_or_restore(Emitter *e, bool saves, Operand reg, int64_t place)
{
    Operand saved = memory(4, RSP, place);
    emit_move(e, saves ? saved : reg, saves ? reg : saved);
}

static void move_homes(Emitter *e, bool saves)
{
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        Gpr gpr = e->homes->gpr[reg];
        unsigned vector = e->homes->vector[reg];
        if (!survives_calls(gpr))
            save_or_restore(e, saves, r32(gpr), SAVED_GPRS + 4 * gpr);
        if (vector != NO_VECTOR)
            save_or_restore(e, saves, xmm(vector), SAVED_VECTORS + 4 * vector);
    }
}

static Label emit_call(Emitter *e, Reacher *function)
{
    Label label = x86_new_label(&e->as);
    Operand counts = memory(sizeof(FixedCounts), RSP, 0);
    x86_bind(&e->as, label);
    EMIT(SUB, r64(RSP), imm(SAVED_SIZE));
    EMIT(VMOVDQU, counts, COUNTS);
    move_homes(e, true);
    x86_encode(&e->as, ZYDIS_MNEMONIC_VZEROUPPER, 0, NULL);

    EMIT(MOV, r64(RDI), r64(CORE_POINTER));
    EMIT(MOV, r64(RSI), r64(RCX));
    EMIT(MOV, r32(RDX), EAX);
    EMIT(MOV, r64(RCX), BUDGET);
    if (!e->region->communicates)
        EMIT(ADD, r64(RCX), CORE_FIELD(limit));
    EMIT(NEG, r64(RCX));
    EMIT(MOV, r64(RAX), imm((intptr_t)function));
    EMIT(CALL, r64(RAX));
    EMIT(SUB, BUDGET, r64(RDX));

    move_homes(e, false);
    EMIT(VMOVDQU, COUNTS, counts);
    EMIT(ADD, r64(RSP), imm(SAVED_SIZE));
    x86_encode(&e->as, ZYDIS_MNEMONIC_RET, 0, NULL);
    return label;
}

void emit_calls(Emitter *e)
{
    bool any_calls_out = false;
    for (size_t i = 0; i < e->region->blocks.count; i++) {
        const Block *block = e->region->blocks.items[i];
        for (size_t j = 0; j < block->steps.count; j++)
            any_calls_out |= calls_out(block->steps.items[j]);
    }
    if (any_calls_out) {
        e->reach = emit_call(e, core_reach);
        e->reach_line = emit_call(e, core_reach_line);
    }
}
