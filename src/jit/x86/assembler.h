/* An x86-64 assembler on Zydis's encoder, with labels and three sections. */
#ifndef EPIEMU_JIT_X86_ASSEMBLER_H
#define EPIEMU_JIT_X86_ASSEMBLER_H

#include "jit/host.h"
#include "util/alloc.h"

#include <Zydis/Zydis.h>

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Label;

/* By their numbers in the encoding. */
typedef enum __attribute__((packed)) Gpr {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    NO_GPR = NO_HOME,
} Gpr;

typedef enum __attribute__((packed)) OperandKind {
    OPERAND_GPR,
    OPERAND_VECTOR,
    OPERAND_MEMORY,
    OPERAND_AT_LABEL, /* memory, relative to RIP; no immediate may follow it */
    OPERAND_IMMEDIATE,
} OperandKind;

typedef struct Operand {
    OperandKind kind;
    uint8_t size; /* in bytes */
    uint8_t reg;  /* or a base */
    Gpr index;
    uint8_t scale;
    int64_t value; /* an immediate, a displacement or a label */
} Operand;

static inline Operand sized(Operand operand, unsigned size)
{
    operand.size = size;
    return operand;
}

static inline Operand r32(Gpr reg)
{
    return (Operand){.kind = OPERAND_GPR, .size = 4, .reg = reg};
}

static inline Operand r64(Gpr reg)
{
    return sized(r32(reg), 8);
}

static inline Operand xmm(unsigned reg)
{
    return (Operand){.kind = OPERAND_VECTOR, .size = 16, .reg = reg};
}

static inline Operand ymm(unsigned reg)
{
    return sized(xmm(reg), 32);
}

static inline Operand imm(int64_t value)
{
    return (Operand){.kind = OPERAND_IMMEDIATE, .value = value};
}

/* For a 32-bit operation, which the encoder wants sign-extended. */
static inline Operand imm32(uint32_t value)
{
    return imm((int32_t)value);
}

static inline Operand indexed(unsigned size, Gpr base, Gpr index, int64_t displacement)
{
    return (Operand){OPERAND_MEMORY, size, base, index, index != NO_GPR, displacement};
}

static inline Operand memory(unsigned size, Gpr base, int64_t displacement)
{
    return indexed(size, base, NO_GPR, displacement);
}

static inline Operand at_label(unsigned size, Label label)
{
    return (Operand){.kind = OPERAND_AT_LABEL, .size = size, .value = label};
}

static inline bool is_gpr(Operand operand)
{
    return operand.kind == OPERAND_GPR;
}

static inline bool same_operand(Operand a, Operand b)
{
    return a.kind == b.kind && a.reg == b.reg && a.index == b.index && a.value == b.value;
}

/* By their numbers in the encoding, so that the lowest bit negates. */
typedef enum HostCondition {
    IF_OVERFLOW,
    IF_NO_OVERFLOW,
    IF_BELOW,
    IF_ABOVE_OR_EQUAL,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_BELOW_OR_EQUAL,
    IF_ABOVE,
    IF_SIGN,
    IF_NO_SIGN,
    IF_LESS = 12,
    IF_GREATER_OR_EQUAL,
    IF_LESS_OR_EQUAL,
    IF_GREATER,
    ALWAYS,
} HostCondition;

static inline HostCondition negated(HostCondition condition)
{
    return (HostCondition)(condition ^ 1);
}

typedef enum Section {
    SECTION_HOT,
    SECTION_COLD,
    SECTION_DATA,
    SECTIONS
} Section;

typedef struct Position {
    uint32_t section, offset;
} Position;

typedef struct Fixup {
    Position at;
    Label label;
    bool absolute; /* 64 bits; otherwise 32, relative to their end */
} Fixup;

typedef struct Assembler {
    ARRAY(uint8_t) bytes[SECTIONS];
    Section section;
    ARRAY(Position) labels;
    ARRAY(Fixup) fixups;
    uint32_t flag_writes; /* counts the instructions of the hot section that changed the flags */
} Assembler;

void x86_free(Assembler *as);

void x86_encode(Assembler *as, ZydisMnemonic mnemonic, size_t count, const Operand *operands);

#define X86(as, mnemonic, ...) X86_OP(as, ZYDIS_MNEMONIC_##mnemonic, __VA_ARGS__)
#define X86_OP(as, mnemonic, ...)                                                                  \
    x86_encode(as, mnemonic, sizeof((Operand[]){__VA_ARGS__}) / sizeof(Operand),                   \
               (Operand[]){__VA_ARGS__})

void x86_jump(Assembler *as, HostCondition condition, Label target);
void x86_call(Assembler *as, Label target);
void x86_move_if(Assembler *as, HostCondition condition, Operand to, Operand from);

Label x86_new_label(Assembler *as);
void x86_bind(Assembler *as, Label label);

/* Makes an unbound label stand for another, bound or not. */
void x86_alias(Assembler *as, Label label, Label target);

/* Pads the code with no-ops. */
void x86_align(Assembler *as, unsigned alignment);

/* Puts a constant, or a table of code addresses, in the data section. */
Operand x86_constant(Assembler *as, const void *data, unsigned size);
Label x86_address_table(Assembler *as, const Label *labels, size_t count);

/* Copies the sections to pages of their own, which are then executable and no longer writable.
 * False if the host refuses that. */
bool x86_install(const Assembler *as, Code *code);

const uint8_t *x86_address_of(const Assembler *as, Code code, Label label);

#endif
