/* The routines by which translated code calls C, with all its registers kept. */
#include "core/reach.h"
#include "jit/x86/emitter.h"
#include "jit/x86/light_calls.h"

enum {
    /* What a call may change is saved on the stack: the counts, then 4 bytes for each register. */
    SAVED_GPRS = sizeof(FixedCounts),
    SAVED_VECTORS = SAVED_GPRS + 4 * (R15 + 1),
    SAVED_STEP = SAVED_VECTORS + 4 * VECTOR_COUNT,
    SAVED_ADDRESS = SAVED_STEP + 8,
    SAVED_SIZE = SAVED_ADDRESS + 16, /* with the return address, it keeps the stack aligned */
};

static void save_or_restore(Emitter *e, bool saves, Operand reg, int64_t place)
{
    Operand saved = memory(4, RSP, place);
    emit_move(e, saves ? saved : reg, saves ? reg : saved);
}

static void move_gprs(Emitter *e, bool saves)
{
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        Gpr gpr = e->homes->gpr[reg];
        if (gpr != RBP && gpr < R12)
            save_or_restore(e, saves, r32(gpr), SAVED_GPRS + 4 * gpr);
    }
}

static void move_vectors(Emitter *e, bool saves)
{
    Operand counts = memory(sizeof(FixedCounts), RSP, 0);
    EMIT(VMOVDQU, saves ? counts : COUNTS, saves ? COUNTS : counts);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        unsigned vector = e->homes->vector[reg];
        if (vector != NO_VECTOR)
            save_or_restore(e, saves, xmm(vector), SAVED_VECTORS + 4 * vector);
    }
}

static void call_with(Emitter *e, intptr_t function, Operand step, Operand address)
{
    EMIT(MOV, r64(RDI), r64(CORE_POINTER));
    EMIT(MOV, r64(RSI), step);
    EMIT(MOV, r32(RDX), address);
    EMIT(MOV, r64(RCX), BUDGET);
    if (!e->region->communicates)
        EMIT(ADD, r64(RCX), CORE_FIELD(limit));
    EMIT(NEG, r64(RCX));
    EMIT(MOV, r64(RAX), imm(function));
    EMIT(CALL, r64(RAX));
}

static void emit_return(Emitter *e)
{
    move_gprs(e, false);
    EMIT(ADD, r64(RSP), imm(SAVED_SIZE));
    x86_encode(&e->as, ZYDIS_MNEMONIC_RET, 0, NULL);
}

static Label emit_call(Emitter *e, Access access)
{
    Guesser *guesser = access == ACCESS_STORE ? guess_store_again : guess_load_again;
    Label label = x86_new_label(&e->as);
    Operand step = memory(8, RSP, SAVED_STEP);
    Operand address = memory(4, RSP, SAVED_ADDRESS);
    x86_bind(&e->as, label);
    EMIT(SUB, r64(RSP), imm(SAVED_SIZE));
    EMIT(MOV, step, r64(RCX));
    EMIT(MOV, address, EAX);
    move_gprs(e, true);
    if (e->region->communicates && access != ACCESS_FETCH) {
        Label otherwise = x86_new_label(&e->as);
        call_with(e, (intptr_t)guesser, r64(RCX), EAX);
        EMIT(TEST, r64(RAX), r64(RAX));
        x86_jump(&e->as, IF_EQUAL, otherwise);
        emit_return(e);
        x86_bind(&e->as, otherwise);
    }
    move_vectors(e, true);
    x86_encode(&e->as, ZYDIS_MNEMONIC_VZEROUPPER, 0, NULL);
    call_with(e, (intptr_t)(access == ACCESS_FETCH ? core_reach_line : core_reach), step, address);
    EMIT(SUB, BUDGET, r64(RDX));
    move_vectors(e, false);
    emit_return(e);
    return label;
}

void emit_calls(Emitter *e)
{
    bool is_called[ACCESS_FETCH + 1] = {false};
    for (size_t i = 0; i < e->region->blocks.count; i++) {
        const Block *block = e->region->blocks.items[i];
        for (size_t j = 0; j < block->steps.count; j++)
            is_called[access_of(block->steps.items[j])] |= calls_out(block->steps.items[j]);
    }
    for (unsigned access = 0; access <= ACCESS_FETCH; access++)
        if (is_called[access])
            e->calls[access] = emit_call(e, access);
}
