/* The state of a translation under way, shared by the emit_*.c files. */
#ifndef EPIEMU_JIT_X86_EMITTER_H
#define EPIEMU_JIT_X86_EMITTER_H

#include "jit/bounds.h"
#include "jit/region.h"
#include "jit/x86/assembler.h"

#define CORE_POINTER RBX
#define BUDGET r64(R15) /* Frame.budget, plus Tracking.bias */
#define COUNTS ymm(15)
#define EAX r32(RAX) /* these two, and XMM0 to XMM2, are scratch */
#define ECX r32(RCX)

#define CORE_FIELD(field) memory(sizeof((Core *)0)->field, CORE_POINTER, offsetof(Core, field))

enum {
    MXCSR_NEAREST = 0x1fc0, /* no traps; denormals read as zero */
    MXCSR_TRUNCATE = 0x7fc0
};

typedef struct Emitter {
    Assembler as;
    Region *region;
    const Homes *homes;
    const Core *core;
    Label epilogue;
    Label calls[ACCESS_FETCH + 1]; /* see emit_calls() */

    const Block *block;
    size_t index; /* of the step in hand */
    Tracking tracking;
    int32_t safe_budget; /* the least budget that lets the block reach its horizon */
    unsigned fetches_left;
    Bounds bounds[REGISTER_COUNT];

    /* The host's flags hold the guest's while as.flag_writes has this value. */
    uint32_t flags_held_at;
    bool carry_is_borrow;
} Emitter;

#define EMIT(mnemonic, ...) X86(&e->as, mnemonic, __VA_ARGS__)

static inline Step *current_step(const Emitter *e)
{
    return e->block->steps.items[e->index];
}

static inline Access access_of(const Step *step)
{
    return step->action == ACTION_FETCH ? ACCESS_FETCH
           : step->insn.op == OP_STORE  ? ACCESS_STORE
                                        : ACCESS_LOAD;
}

/* ---- emit_values.c: guest registers and flags in host registers ---- */

/* A guest register's place in the core's state. */
Operand stored_register(unsigned reg);

/* A register or memory operand with the value. Leaves the host's flags and scratch alone. */
Operand read_int(Emitter *e, unsigned reg);

/* The same, but an immediate where the value is known. */
Operand read_int_or_constant(Emitter *e, unsigned reg);

/* A host register with the value: its home, or else `scratch`. */
Gpr read_into_gpr(Emitter *e, unsigned reg, Gpr scratch);

/* A vector register or memory operand with the value, using the vector `scratch` if it must. */
Operand read_float(Emitter *e, unsigned reg, unsigned scratch);

/* Wherever the value now is. */
Operand read_anywhere(const Emitter *e, unsigned reg);

/* Call before a register changes, after the step's last exit. It saves what the flags depend on,
 * and may use ECX. */
void prepare_write(Emitter *e, unsigned reg);

/* Where to put a new value. */
Operand int_target(Emitter *e, unsigned reg);
Operand float_target(Emitter *e, unsigned reg);

/* A 32-bit move between any two operands; from memory to memory through ECX. */
void emit_move(Emitter *e, Operand to, Operand from);

/* Moves values between their homes so that exactly `in_vector` are in vector registers. */
void arrange_vectors(Emitter *e, RegisterSet in_vector);

/* Call when the step in hand is about to set the integer flags, before it writes Rd. */
void replace_flags(Emitter *e, RecipeKind kind);

/* The host's flags now are the guest's. */
void hold_flags(Emitter *e);

void store_flags(Emitter *e);
void store_fpu_flags(Emitter *e);

/* These shift stored flags into EAX, in the order that STATUS has them: AV, AC, AN and AZ, or BN
 * and BZ. They use ECX. */
void shift_in_integer_flags(Emitter *e);
void shift_in_fpu_flags(Emitter *e);

/* Sets the host's flags so that the result tells whether the condition holds. Uses scratch. */
HostCondition emit_condition(Emitter *e, Condition condition);

void set_rounding(Emitter *e, bool truncate);

/* ---- emit_region.c ---- */

/* A label that leaves the region before the step in hand, with the state as tracked now. */
Label exit_before_step(Emitter *e, ExitReason reason);

/* Leaves after the step in hand, which falls through. */
Label exit_after_step(Emitter *e, ExitReason reason);

/* Adds RCX to a counter of the profile. */
void emit_profile_add(Emitter *e, const int64_t *counter);

/* ---- One step each ---- */

void emit_integer(Emitter *e, const Step *step);
void emit_special(Emitter *e, const Instruction *insn);
void emit_float(Emitter *e, const Step *step);
void emit_access(Emitter *e, Step *step);

void emit_fetch(Emitter *e, Step *step);

/* Emits the routines by which steps call reach.h. They take the address in EAX and the step in
 * RCX, with no bias on the budget. They charge the stall, and return the bytes in RAX. */
void emit_calls(Emitter *e);

#endif
