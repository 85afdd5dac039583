/* Guest registers and flags, as host registers hold them. */
#include "core/flags.h"
#include "jit/x86/emitter.h"

Operand stored_register(unsigned reg)
{
    return memory(4, CORE_POINTER, (int64_t)(offsetof(Core, state.r) + sizeof(uint32_t) * reg));
}

static Operand int_home(const Emitter *e, unsigned reg)
{
    return e->homes->gpr[reg] == NO_GPR ? stored_register(reg) : r32(e->homes->gpr[reg]);
}

static bool is_in_vector(const Emitter *e, unsigned reg)
{
    return e->tracking.in_vector & register_bit(reg);
}

void emit_move(Emitter *e, Operand to, Operand from)
{
    if (same_operand(to, from))
        return;
    if (to.kind == OPERAND_VECTOR && from.kind == OPERAND_VECTOR) {
        EMIT(VMOVAPS, to, from);
    } else if (to.kind == OPERAND_VECTOR || from.kind == OPERAND_VECTOR) {
        EMIT(VMOVD, to, from);
    } else if (to.kind == OPERAND_MEMORY && from.kind == OPERAND_MEMORY) {
        EMIT(MOV, ECX, from);
        EMIT(MOV, to, ECX);
    } else {
        EMIT(MOV, to, from);
    }
}

Operand read_anywhere(const Emitter *e, unsigned reg)
{
    return is_in_vector(e, reg) ? xmm(e->homes->vector[reg]) : int_home(e, reg);
}

Operand read_int(Emitter *e, unsigned reg)
{
    emit_move(e, int_home(e, reg), read_anywhere(e, reg));
    e->tracking.in_vector &= ~register_bit(reg);
    return int_home(e, reg);
}

Operand read_int_or_constant(Emitter *e, unsigned reg)
{
    return is_constant(e->bounds[reg]) ? imm(e->bounds[reg].least) : read_int(e, reg);
}

Gpr read_into_gpr(Emitter *e, unsigned reg, Gpr scratch)
{
    Operand value = read_int(e, reg);
    if (is_gpr(value))
        return (Gpr)value.reg;
    EMIT(MOV, r32(scratch), value);
    return scratch;
}

Operand read_float(Emitter *e, unsigned reg, unsigned scratch)
{
    Operand value = read_anywhere(e, reg);
    bool has_vector = e->homes->has_vector & register_bit(reg);
    if (!has_vector && !is_gpr(value))
        return value;
    Operand vector = xmm(has_vector ? e->homes->vector[reg] : scratch);
    emit_move(e, vector, value);
    e->tracking.in_vector |= e->homes->has_vector & register_bit(reg);
    return vector;
}

Operand int_target(Emitter *e, unsigned reg)
{
    e->tracking.in_vector &= ~register_bit(reg);
    e->bounds[reg] = UNBOUNDED;
    return int_home(e, reg);
}

Operand float_target(Emitter *e, unsigned reg)
{
    e->tracking.in_vector |= e->homes->has_vector & register_bit(reg);
    e->bounds[reg] = UNBOUNDED;
    return read_anywhere(e, reg);
}

void arrange_vectors(Emitter *e, RegisterSet in_vector)
{
    for (RegisterSet wrong = in_vector ^ e->tracking.in_vector; wrong; wrong &= wrong - 1) {
        unsigned reg = (unsigned)__builtin_ctzll(wrong);
        if (is_in_vector(e, reg))
            read_int(e, reg);
        else
            read_float(e, reg, 0);
    }
}

void set_rounding(Emitter *e, bool truncate)
{
    uint32_t mxcsr = truncate ? MXCSR_TRUNCATE : MXCSR_NEAREST;
    /* The host's mode is restored only after a region that uses floats. */
    if (e->tracking.truncates != truncate && e->homes->uses_float)
        EMIT(VLDMXCSR, x86_constant(&e->as, &mxcsr, sizeof mxcsr));
    e->tracking.truncates = truncate;
}

/* ---- Recipes ---- */

static Operand spill_slot(unsigned slot)
{
    return memory(4, CORE_POINTER, (int64_t)(offsetof(Core, spills) + sizeof(uint32_t) * slot));
}

static bool is_complete(const Recipe *recipe)
{
    unsigned known = (recipe->result != VALUE_LOST) + (recipe->left != VALUE_LOST) +
                     (recipe->right != VALUE_LOST);
    return recipe->kind < FLAGS_OF_LOGIC || known >= (recipe->kind == FLAGS_OF_LOGIC ? 1 : 2);
}

/* Takes a register that is about to change out of the recipe, saving its value if that is needed.
 */
static void release_from_recipe(Emitter *e, Recipe *recipe, uint8_t **values, size_t count,
                                unsigned reg)
{
    for (size_t slot = 0; slot < count; slot++) {
        if (*values[slot] != reg)
            continue;
        *values[slot] = VALUE_LOST;
        if (is_complete(recipe))
            continue;
        if (!needs_flags_at(e->block, e->index + 1)) {
            *recipe = (Recipe){.kind = FLAGS_DEAD};
            return;
        }
        emit_move(e, spill_slot(slot), read_anywhere(e, reg));
        *values[slot] = VALUE_SPILLED + slot;
    }
}

void prepare_write(Emitter *e, unsigned reg)
{
    Tracking *tracking = &e->tracking;
    Recipe *recipe = &tracking->flags;
    if (recipe->kind >= FLAGS_OF_LOGIC)
        release_from_recipe(e, recipe,
                            (uint8_t *[]){&recipe->left, &recipe->right, &recipe->result}, 3, reg);
    if (tracking->fpu_result == reg)
        store_fpu_flags(e);
}

void replace_flags(Emitter *e, RecipeKind kind)
{
    const Instruction *insn = &current_step(e)->insn;
    Recipe recipe = {kind, insn->rd, VALUE_LOST, VALUE_LOST, 0};
    e->tracking.flags.kind = FLAGS_DEAD;
    e->flags_held_at = e->as.flag_writes - 1;
    prepare_write(e, insn->rd);
    if (kind != FLAGS_OF_LOGIC) {
        bool has_constant = insn->rm == REG_ZERO || is_constant(e->bounds[insn->rm]);
        recipe.left = insn->rn == insn->rd ? VALUE_LOST : insn->rn;
        recipe.right = has_constant ? REG_ZERO : insn->rm == insn->rd ? VALUE_LOST : insn->rm;
        if (has_constant)
            recipe.imm = insn->rm == REG_ZERO ? insn->imm : (int32_t)e->bounds[insn->rm].least;
    }
    if (!is_complete(&recipe)) {
        emit_move(e, spill_slot(0), read_anywhere(e, insn->rn));
        recipe.left = VALUE_SPILLED;
    }
    e->tracking.flags = recipe;
}

void hold_flags(Emitter *e)
{
    e->flags_held_at = e->as.flag_writes;
    e->carry_is_borrow = e->tracking.flags.kind == FLAGS_OF_SUB;
}

static Operand recipe_value(Emitter *e, uint8_t value)
{
    if (value == REG_ZERO)
        return imm(e->tracking.flags.imm);
    return value >= VALUE_SPILLED ? spill_slot(value - VALUE_SPILLED) : read_int(e, value);
}

/* Does the operation again, for its flags. The result is left in EAX. */
static void redo_operation(Emitter *e)
{
    Recipe recipe = e->tracking.flags;
    bool adds = recipe.kind == FLAGS_OF_ADD;
    ZydisMnemonic operation = adds ? ZYDIS_MNEMONIC_ADD : ZYDIS_MNEMONIC_SUB;
    if (recipe.kind == FLAGS_OF_LOGIC) {
        EMIT(MOV, EAX, recipe_value(e, recipe.result));
        EMIT(TEST, EAX, EAX);
    } else if (recipe.left == VALUE_LOST) {
        Operand right = recipe_value(e, recipe.right);
        EMIT(MOV, EAX, recipe_value(e, recipe.result));
        X86_OP(&e->as, adds ? ZYDIS_MNEMONIC_SUB : ZYDIS_MNEMONIC_ADD, EAX, right);
        X86_OP(&e->as, operation, EAX, right);
    } else if (recipe.right == VALUE_LOST) {
        EMIT(MOV, ECX, recipe_value(e, adds ? recipe.result : recipe.left));
        EMIT(SUB, ECX, recipe_value(e, adds ? recipe.left : recipe.result));
        EMIT(MOV, EAX, recipe_value(e, recipe.left));
        X86_OP(&e->as, operation, EAX, ECX);
    } else {
        EMIT(MOV, EAX, recipe_value(e, recipe.left));
        X86_OP(&e->as, operation, EAX, recipe_value(e, recipe.right));
    }
    hold_flags(e);
}

void store_flags(Emitter *e)
{
    if (e->tracking.flags.kind >= FLAGS_OF_LOGIC) {
        redo_operation(e);
        X86_OP(&e->as, e->carry_is_borrow ? ZYDIS_MNEMONIC_SETNB : ZYDIS_MNEMONIC_SETB,
               CORE_FIELD(state.flags.carry));
        EMIT(SETO, CORE_FIELD(state.flags.overflow));
        EMIT(MOVSXD, r64(RAX), EAX);
        EMIT(MOV, CORE_FIELD(state.flags.integer), r64(RAX));
    }
    e->tracking.flags = (Recipe){.kind = FLAGS_STORED};
}

void store_fpu_flags(Emitter *e)
{
    _Static_assert(offsetof(Flags, fpu_overflow) == offsetof(Flags, fpu_zero_shift) + 1,
                   "one store sets both");
    Tracking *tracking = &e->tracking;
    if (tracking->fpu_flags == FPU_FLAGS_STORED)
        return;
    emit_move(e, CORE_FIELD(state.flags.fpu), read_anywhere(e, tracking->fpu_result));
    EMIT(MOV, sized(CORE_FIELD(state.flags.fpu_zero_shift), 2),
         imm(tracking->fpu_flags == FPU_FLAGS_OF_FLOAT));
    tracking->fpu_flags = FPU_FLAGS_STORED;
    tracking->fpu_result = 0;
}

/* ---- Conditions ---- */

/* Shifts the host's carry into EAX. */
static void shift_in_carry(Emitter *e)
{
    EMIT(ADC, EAX, EAX);
}

static void shift_in_byte(Emitter *e, Operand flag)
{
    EMIT(MOVZX, ECX, flag);
    EMIT(LEA, EAX, (Operand){OPERAND_MEMORY, 8, RCX, RAX, 2, 0});
}

void shift_in_integer_flags(Emitter *e)
{
    Operand result = CORE_FIELD(state.flags.integer);
    shift_in_byte(e, CORE_FIELD(state.flags.overflow));
    shift_in_byte(e, CORE_FIELD(state.flags.carry));
    EMIT(BT, result, imm(63));
    shift_in_carry(e);
    EMIT(CMP, sized(result, 4), imm(1));
    shift_in_carry(e);
}

void shift_in_fpu_flags(Emitter *e)
{
    Operand result = CORE_FIELD(state.flags.fpu);
    EMIT(BT, result, imm(31));
    shift_in_carry(e);
    EMIT(MOVZX, ECX, CORE_FIELD(state.flags.fpu_zero_shift));
    EMIT(SHLX, ECX, result, ECX);
    EMIT(CMP, ECX, imm(1));
    shift_in_carry(e);
}

/* Looks the stored flags up in the condition's truth table. */
static HostCondition stored_condition(Emitter *e, Condition condition)
{
    EMIT(XOR, EAX, EAX);
    (is_fpu_condition(condition) ? shift_in_fpu_flags : shift_in_integer_flags)(e);
    EMIT(MOV, ECX, imm(condition_truth_table(condition)));
    EMIT(BT, ECX, EAX);
    return IF_BELOW;
}

static HostCondition fpu_condition(Emitter *e, Condition condition)
{
    const Tracking *tracking = &e->tracking;
    if (tracking->fpu_flags == FPU_FLAGS_STORED)
        return stored_condition(e, condition);
    emit_move(e, EAX, read_anywhere(e, tracking->fpu_result));
    bool is_float = tracking->fpu_flags == FPU_FLAGS_OF_FLOAT;
    if (condition == COND_BLT && is_float) { /* but not -0 */
        EMIT(CMP, EAX, imm(INT32_MIN));
        return IF_ABOVE;
    }
    EMIT(TEST, EAX, is_float && condition != COND_BLTE ? imm(INT32_MAX) : EAX);
    return condition == COND_BEQ   ? IF_EQUAL
           : condition == COND_BNE ? IF_NOT_EQUAL
           : condition == COND_BLT ? IF_LESS
                                   : IF_LESS_OR_EQUAL;
}

HostCondition emit_condition(Emitter *e, Condition condition)
{
    static const HostCondition after_subtraction[] = {
        [COND_EQ] = IF_EQUAL,
        [COND_NE] = IF_NOT_EQUAL,
        [COND_GTU] = IF_ABOVE,
        [COND_GTEU] = IF_ABOVE_OR_EQUAL,
        [COND_LTEU] = IF_BELOW_OR_EQUAL,
        [COND_LTU] = IF_BELOW,
        [COND_GT] = IF_GREATER,
        [COND_GTE] = IF_GREATER_OR_EQUAL,
        [COND_LT] = IF_LESS,
        [COND_LTE] = IF_LESS_OR_EQUAL,
    };
    const Recipe *recipe = &e->tracking.flags;
    if (is_fpu_condition(condition))
        return fpu_condition(e, condition);
    if (recipe->kind == FLAGS_STORED)
        return stored_condition(e, condition);

    if (e->flags_held_at != e->as.flag_writes) {
        if (condition <= COND_NE && recipe->result != VALUE_LOST) {
            EMIT(CMP, recipe_value(e, recipe->result), imm(0));
            return after_subtraction[condition];
        }
        redo_operation(e);
    }
    if (condition >= COND_GTU && condition <= COND_LTU && !e->carry_is_borrow) {
        x86_encode(&e->as, ZYDIS_MNEMONIC_CMC, 0, NULL);
        e->flags_held_at = e->as.flag_writes;
        e->carry_is_borrow = true;
    }
    return after_subtraction[condition];
}
