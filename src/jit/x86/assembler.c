#include "jit/x86/assembler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIASED = SECTIONS, /* in a label's section: its offset is another label */
    UNBOUND,
    SECTION_ALIGNMENT = 64,
};

void x86_free(Assembler *as)
{
    for (Section section = 0; section < SECTIONS; section++)
        free(as->bytes[section].items);
    free(as->labels.items);
    free(as->fixups.items);
}

static Position here(const Assembler *as)
{
    return (Position){as->section, (uint32_t)as->bytes[as->section].count};
}

/* Room for `size` more bytes in the current section. */
static uint8_t *room_for(Assembler *as, size_t size)
{
    __typeof__(as->bytes[0]) *bytes = &as->bytes[as->section];
    bytes->items = reserve(bytes->items, &bytes->capacity, bytes->count + size, 1);
    return bytes->items + bytes->count;
}

static void append(Assembler *as, const void *data, size_t size)
{
    memcpy(room_for(as, size), data, size);
    as->bytes[as->section].count += size;
}

/* The bytes just written refer to a label. */
static void refer_to(Assembler *as, Label label, bool absolute)
{
    Position at = here(as);
    at.offset -= absolute ? 8 : 4;
    *ARRAY_ADD(as->fixups) = (Fixup){at, label, absolute};
}

static ZydisRegister gpr_of_size(unsigned number, unsigned size)
{
    switch (size) {
    case 1: /* Zydis lists AH, CH, DH and BH after the first four */
        return ZYDIS_REGISTER_AL + number + (number >= RSP ? 4 : 0);
    case 2: return ZYDIS_REGISTER_AX + number;
    case 4: return ZYDIS_REGISTER_EAX + number;
    default: return ZYDIS_REGISTER_RAX + number;
    }
}

static ZydisRegister address_register(unsigned number)
{
    return number == NO_GPR ? ZYDIS_REGISTER_NONE : gpr_of_size(number, 8);
}

static void describe(const Operand *operand, ZydisEncoderOperand *out)
{
    switch (operand->kind) {
    case OPERAND_GPR:
        out->type = ZYDIS_OPERAND_TYPE_REGISTER;
        out->reg.value = gpr_of_size(operand->reg, operand->size);
        break;
    case OPERAND_VECTOR:
        out->type = ZYDIS_OPERAND_TYPE_REGISTER;
        out->reg.value =
            (operand->size == 32 ? ZYDIS_REGISTER_YMM0 : ZYDIS_REGISTER_XMM0) + operand->reg;
        break;
    case OPERAND_MEMORY:
        out->type = ZYDIS_OPERAND_TYPE_MEMORY;
        out->mem.base = address_register(operand->reg);
        out->mem.index = address_register(operand->index);
        out->mem.scale = operand->scale;
        out->mem.displacement = operand->value;
        out->mem.size = operand->size;
        break;
    case OPERAND_AT_LABEL:
        out->type = ZYDIS_OPERAND_TYPE_MEMORY;
        out->mem.base = ZYDIS_REGISTER_RIP;
        out->mem.size = operand->size;
        break;
    case OPERAND_IMMEDIATE:
        out->type = ZYDIS_OPERAND_TYPE_IMMEDIATE;
        out->imm.s = operand->value;
        break;
    }
}

static bool writes_flags(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_VMOVD:
    case ZYDIS_MNEMONIC_VMOVAPS: return false;
    default: return true; /* or at least, we do not rely on the contrary */
    }
}

static void encode(Assembler *as, ZydisMnemonic mnemonic, size_t count, const Operand *operands)
{
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
        .allowed_encodings = ZYDIS_ENCODABLE_ENCODING_LEGACY | ZYDIS_ENCODABLE_ENCODING_VEX,
        .mnemonic = mnemonic,
        .operand_count = (uint8_t)count,
    };
    for (size_t i = 0; i < count; i++)
        describe(&operands[i], &request.operands[i]);
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, room_for(as, length), &length)))
        abort(); /* our own fault: there is no such instruction */
    as->bytes[as->section].count += length;
    for (size_t i = 0; i < count; i++)
        if (operands[i].kind == OPERAND_AT_LABEL)
            refer_to(as, (Label)operands[i].value, false);
}

void x86_encode(Assembler *as, ZydisMnemonic mnemonic, size_t count, const Operand *operands)
{
    encode(as, mnemonic, count, operands);
    as->flag_writes += as->section == SECTION_HOT && writes_flags(mnemonic);
}

/* Every jump has a 32-bit offset that is patched later, which leaves the encoder nothing to do. */
void x86_jump(Assembler *as, HostCondition condition, Label target)
{
    if (condition == ALWAYS)
        append(as, (uint8_t[5]){0xe9}, 5);
    else
        append(as, (uint8_t[6]){0x0f, 0x80 + condition}, 6);
    refer_to(as, target, false);
}

void x86_call(Assembler *as, Label target)
{
    append(as, (uint8_t[5]){0xe8}, 5);
    refer_to(as, target, false);
}

void x86_move_if(Assembler *as, HostCondition condition, Operand to, Operand from)
{
    static const ZydisMnemonic mnemonics[] = {
        [IF_BELOW] = ZYDIS_MNEMONIC_CMOVB,
        [IF_ABOVE_OR_EQUAL] = ZYDIS_MNEMONIC_CMOVNB,
        [IF_EQUAL] = ZYDIS_MNEMONIC_CMOVZ,
        [IF_NOT_EQUAL] = ZYDIS_MNEMONIC_CMOVNZ,
        [IF_BELOW_OR_EQUAL] = ZYDIS_MNEMONIC_CMOVBE,
        [IF_ABOVE] = ZYDIS_MNEMONIC_CMOVNBE,
        [IF_LESS] = ZYDIS_MNEMONIC_CMOVL,
        [IF_GREATER_OR_EQUAL] = ZYDIS_MNEMONIC_CMOVNL,
        [IF_LESS_OR_EQUAL] = ZYDIS_MNEMONIC_CMOVLE,
        [IF_GREATER] = ZYDIS_MNEMONIC_CMOVNLE,
    };
    encode(as, mnemonics[condition], 2, (Operand[]){to, from});
}

Label x86_new_label(Assembler *as)
{
    *ARRAY_ADD(as->labels) = (Position){UNBOUND, 0};
    return (Label)as->labels.count - 1;
}

void x86_bind(Assembler *as, Label label)
{
    as->labels.items[label] = here(as);
}

void x86_alias(Assembler *as, Label label, Label target)
{
    as->labels.items[label] = (Position){ALIASED, target};
}

void x86_align(Assembler *as, unsigned alignment)
{
    size_t padding = -here(as).offset % alignment;
    ZydisEncoderNopFill(room_for(as, padding), padding);
    as->bytes[as->section].count += padding;
}

Operand x86_constant(Assembler *as, const void *data, unsigned size)
{
    Section code = as->section;
    Label label = x86_new_label(as);
    as->section = SECTION_DATA;
    x86_align(as, size);
    x86_bind(as, label);
    append(as, data, size);
    as->section = code;
    return at_label(size, label);
}

Label x86_address_table(Assembler *as, const Label *labels, size_t count)
{
    Label table = 0;
    Section code = as->section;
    for (size_t i = 0; i < count; i++) {
        Operand slot = x86_constant(as, &(uint64_t){0}, sizeof(uint64_t));
        table = i == 0 ? (Label)slot.value : table;
        as->section = SECTION_DATA;
        refer_to(as, labels[i], true);
        as->section = code;
    }
    return table;
}

static size_t offset_of(const Assembler *as, Position position)
{
    while (position.section == ALIASED)
        position = as->labels.items[position.offset];
    size_t offset = position.offset;
    for (Section section = 0; section < position.section; section++)
        offset += (as->bytes[section].count + SECTION_ALIGNMENT - 1) & -(size_t)SECTION_ALIGNMENT;
    return offset;
}

const uint8_t *x86_address_of(const Assembler *as, Code code, Label label)
{
    return code.start + offset_of(as, as->labels.items[label]);
}

static void apply_fixup(const Assembler *as, Code code, const Fixup *fixup)
{
    uint8_t *at = code.start + offset_of(as, fixup->at);
    const uint8_t *target = x86_address_of(as, code, fixup->label);
    int32_t distance = (int32_t)(target - (at + sizeof distance));
    if (fixup->absolute)
        memcpy(at, (const void *)&target, sizeof target);
    else
        memcpy(at, &distance, sizeof distance);
}

bool x86_install(const Assembler *as, Code *code)
{
    code->size = offset_of(as, (Position){SECTION_DATA, as->bytes[SECTION_DATA].count});
    code->start = mmap(NULL, code->size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (code->start == MAP_FAILED)
        return false;
    for (Section section = 0; section < SECTIONS; section++)
        if (as->bytes[section].count)
            memcpy(code->start + offset_of(as, (Position){section, 0}), as->bytes[section].items,
                   as->bytes[section].count);
    for (size_t i = 0; i < as->fixups.count; i++)
        apply_fixup(as, *code, &as->fixups.items[i]);
    if (mprotect(code->start, code->size, PROT_READ | PROT_EXEC) == 0)
        return true;
    host_free_code(*code);
    return false;
}

void host_free_code(Code code)
{
    munmap(code.start, code.size);
}
