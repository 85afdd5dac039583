/* Loads, stores and fetches. Those in the core's plain SRAM, and reads of DRAM while the core has
 * the mesh to itself, are done in line; the others by a call to reach.h. */
#include "jit/x86/emitter.h"

#include "core/guess.h"
#include "util/numbers.h"

/* A guest address: a zero-extended host register, or none, plus a constant. */
typedef struct Address {
    Gpr reg;
    int32_t offset;
} Address;

static Operand in_core(unsigned size, size_t field, Address address)
{
    return indexed(size, CORE_POINTER, address.reg, (int64_t)field + address.offset);
}

static Bounds offset_bounds(const Emitter *e, const Instruction *insn)
{
    if (insn->rm == REG_ZERO)
        return bounds_of_constant((uint32_t)insn->imm);
    return bounds_of_result(insn->subtract ? OP_SUB : OP_ADD, bounds_of_constant(0),
                            e->bounds[insn->rm]);
}

static bool is_plain_sram(Bounds address, unsigned size)
{
    return address.least >= 0 && address.most + size <= EPIEMU_SRAM_SIZE &&
           address.alignment >= size;
}

/* The bytes around a base register that this step and later ones of the block reach through it. */
typedef struct Reach {
    int64_t low, high;
    unsigned alignment;
} Reach;

static Reach reach_through(const Emitter *e, unsigned base)
{
    Reach reach = {0, INT32_MIN, 1};
    int64_t moved = 0;
    for (size_t i = e->index; i < e->block->steps.count; i++) {
        const Step *step = e->block->steps.items[i];
        const Instruction *insn = &step->insn;
        RegisterUse use = isa_register_use(insn);
        bool uses_base = insn->unit == UNIT_MEMORY && insn->rn == base;
        bool is_fixed = insn->rm == REG_ZERO;
        int64_t offset = moved + (insn->post_modify ? 0 : insn->imm);
        if (uses_base && (is_fixed || insn->post_modify) && offset % insn->size == 0 &&
            (i == e->index || !calls_out(step)))
            reach = (Reach){reach.low < offset ? reach.low : offset,
                            reach.high > offset + insn->size ? reach.high : offset + insn->size,
                            max_u64(reach.alignment, insn->size)};
        if (uses_base && insn->post_modify && is_fixed && !(use.results & register_bit(base)))
            moved += insn->imm;
        else if ((use.results | use.updated) & register_bit(base))
            break;
    }
    reach.low &= -(int64_t)reach.alignment;
    return reach;
}

/* One check of the base, for as many accesses as it can cover. */
static void check_base(Emitter *e, unsigned base, Gpr reg)
{
    Reach reach = reach_through(e, base);
    int64_t room = EPIEMU_SRAM_SIZE - (reach.high - reach.low);
    unsigned shift = (unsigned)__builtin_ctz(reach.alignment);
    Label leave = exit_before_step(e, EXIT_STRAYED);
    Operand checked = r32(reg);
    if (room < 0) {
        x86_jump(&e->as, ALWAYS, leave);
    } else if (reach.low == 0 && reach.high == reach.alignment) {
        EMIT(TEST, checked, imm32(~(EPIEMU_SRAM_SIZE - reach.alignment)));
        x86_jump(&e->as, IF_NOT_EQUAL, leave);
    } else {
        if (reach.low) {
            EMIT(LEA, ECX, memory(8, reg, reach.low));
            checked = ECX;
        }
        if (shift) { /* stray low bits become high ones */
            EMIT(RORX, ECX, checked, imm(shift));
            checked = ECX;
        }
        EMIT(CMP, checked, imm(room >> shift));
        x86_jump(&e->as, IF_ABOVE, leave);
    }
    if (room >= 0 && !is_constant(e->bounds[base]))
        e->bounds[base] = (Bounds){-reach.low, room - reach.low, reach.alignment};
}

/* to = Rn + the instruction's offset. */
static void emit_sum(Emitter *e, const Instruction *insn, Gpr to)
{
    Gpr base = read_into_gpr(e, insn->rn, to == RAX ? RAX : RCX);
    if (insn->rm == REG_ZERO) {
        EMIT(LEA, r32(to), memory(8, base, insn->imm));
        return;
    }
    Operand index = read_int(e, insn->rm);
    if (is_gpr(index) && !insn->subtract) {
        EMIT(LEA, r32(to), indexed(8, base, index.reg, 0));
    } else {
        emit_move(e, r32(to), r32(base));
        X86_OP(&e->as, insn->subtract ? ZYDIS_MNEMONIC_SUB : ZYDIS_MNEMONIC_ADD, r32(to), index);
    }
}

static void jump_unless_plain_sram(Emitter *e, unsigned size, Label to)
{
    EMIT(TEST, EAX, imm32(~(EPIEMU_SRAM_SIZE - size)));
    x86_jump(&e->as, IF_NOT_EQUAL, to);
}

static Bounds address_bounds(const Emitter *e, const Instruction *insn)
{
    Bounds offset = insn->post_modify ? bounds_of_constant(0) : offset_bounds(e, insn);
    return bounds_of_result(OP_ADD, e->bounds[insn->rn], offset);
}

/* Leaves the region unless the address is aligned and in SRAM. May use RAX for it. */
static Address local_address(Emitter *e, const Instruction *insn)
{
    Bounds bounds = address_bounds(e, insn);
    bool is_safe = is_plain_sram(bounds, insn->size);
    if (is_safe && is_constant(bounds))
        return (Address){NO_GPR, (int32_t)bounds.least};
    if (insn->rm != REG_ZERO && !insn->post_modify) {
        emit_sum(e, insn, RAX);
        if (!is_safe)
            jump_unless_plain_sram(e, insn->size, exit_before_step(e, EXIT_STRAYED));
        return (Address){RAX, 0};
    }
    Gpr base = read_into_gpr(e, insn->rn, RAX);
    if (!is_safe || e->bounds[insn->rn].least < 0)
        check_base(e, insn->rn, base);
    return (Address){base, insn->post_modify ? 0 : insn->imm};
}

/* Returns whether there are any to look at. If so, the zero flag tells that none is set. */
static bool test_guards(Emitter *e, const Step *step, Address address)
{
    unsigned size = step->insn.size;
    unsigned guards = load_guards(step->context.mode);
    if (step->insn.op == OP_STORE) {
        EMIT(CMP, in_core(size, offsetof(Core, guards), address), imm(0));
        return true;
    }
    if (!guards)
        return false;
    size = (guards & GUARD_WATCH_READS) ? size : 1; /* the others cover whole doublewords */
    unsigned unused_bits = 64 - 8 * size;
    Operand mask = imm((int64_t)(EVERY_BYTE * guards << unused_bits) >> unused_bits);
    if (size == 8)
        EMIT(MOV, r64(RCX), mask);
    EMIT(TEST, in_core(size, offsetof(Core, guards), address), size == 8 ? r64(RCX) : mask);
    return true;
}

/* The budget serves as the stamp, so it must not be far from the clock. */
static void prepare_stamp(Emitter *e)
{
    int32_t *bias = &e->tracking.bias;
    if (!e->region->communicates || (*bias <= 0 && *bias > -STAMP_ERROR))
        return;
    EMIT(SUB, BUDGET, imm(*bias + STAMP_ERROR - 1));
    *bias = 1 - STAMP_ERROR;
}

static void stamp(Emitter *e, const Instruction *insn, Address address)
{
    if (!e->region->communicates)
        return;
    size_t stamps = insn->op == OP_STORE ? offsetof(Core, written_at) : offsetof(Core, read_at);
    if (insn->size < 4 && address.reg != NO_GPR) {
        EMIT(LEA, ECX, memory(8, address.reg, address.offset));
        EMIT(AND, ECX, imm(-4));
        address = (Address){RCX, 0};
    } else if (address.reg == NO_GPR) {
        address.offset &= -4;
    }
    for (unsigned word = 0; word < insn->size; word += 4)
        EMIT(MOV, in_core(4, stamps + word, address), sized(BUDGET, 4));
}

/* Only the budget is charged; what that cannot otherwise explain is put down to conflicts. */
static void charge_fetch_conflict(Emitter *e, Step *step, Address address)
{
    if (!step->starves_fetch)
        return;
    int32_t from_bank = address.offset - (int32_t)(step->context.pc & -EPIEMU_BANK_SIZE);
    if (address.reg == NO_GPR)
        EMIT(MOV, ECX, imm(from_bank));
    else if (from_bank)
        EMIT(LEA, ECX, memory(8, address.reg, from_bank));
    EMIT(CMP, address.reg == NO_GPR || from_bank ? ECX : r32(address.reg), imm(EPIEMU_BANK_SIZE));
    if (!e->region->profiles) {
        EMIT(SBB, BUDGET, imm(0));
        return;
    }
    EMIT(SBB, r64(RCX), r64(RCX));
    EMIT(ADD, BUDGET, r64(RCX));
    EMIT(AND, r64(RCX), CORE_FIELD(weight));
    emit_profile_add(e, &step->conflicts);
}

/* ---- Beyond plain SRAM ---- */

/* Jumps unless the budget can spare the cycles in RCX, which then has what would remain. */
static void jump_unless_affordable(Emitter *e, Label to)
{
    EMIT(NEG, r64(RCX));
    EMIT(ADD, r64(RCX), BUDGET);
    EMIT(CMP, r64(RCX), imm(e->safe_budget));
    x86_jump(&e->as, IF_LESS, to);
}

static void profile_lone_read(Emitter *e, const Step *step)
{
    if (e->region->profiles) {
        EMIT(MOV, r64(RCX), CORE_FIELD(alone.latency));
        emit_profile_add(e, &step->lone_stalls);
    }
}

/* Leaves if loads come from a copy of DRAM that is out of date at the offset in RAX. */
static void check_copy_of_dram(Emitter *e, unsigned size, Label leave)
{
    Label agrees = x86_new_label(&e->as);
    EMIT(CMP, CORE_FIELD(alone.copy), imm(0));
    x86_jump(&e->as, IF_EQUAL, agrees);
    EMIT(MOV, r64(RCX), CORE_FIELD(alone.copy));
    EMIT(MOV, sized(ECX, size), indexed(size, RCX, RAX, 0));
    EMIT(ADD, r64(RAX), CORE_FIELD(dram));
    EMIT(CMP, sized(ECX, size), memory(size, RAX, 0));
    x86_jump(&e->as, IF_NOT_EQUAL, leave);
    EMIT(SUB, r64(RAX), CORE_FIELD(dram));
    x86_bind(&e->as, agrees);
}

/* Turns the pointer in RAX into an address, as if the bytes were in SRAM. */
static void go_on_with_bytes(Emitter *e, Label found)
{
    EMIT(SUB, r64(RAX), r64(CORE_POINTER));
    EMIT(SUB, r64(RAX), imm(offsetof(Core, sram)));
    x86_jump(&e->as, ALWAYS, found);
}

/* Goes to `found` if the address in EAX is in DRAM, and the eLink is ready. Else falls through. */
static void try_lone_load(Emitter *e, const Step *step, Label found, Label leave)
{
    const EpiemuLayout *layout = &e->core->map->layout;
    unsigned shift = (unsigned)__builtin_ctz(step->insn.size);
    Label otherwise = x86_new_label(&e->as);
    EMIT(SUB, EAX, imm32(layout->dram_base));
    EMIT(RORX, ECX, EAX, imm(shift));
    EMIT(CMP, ECX, imm(layout->dram_size >> shift));
    x86_jump(&e->as, IF_ABOVE_OR_EQUAL, otherwise);
    EMIT(LEA, r64(RCX), memory(8, R15, -e->safe_budget));
    EMIT(CMP, r64(RCX), CORE_FIELD(alone.ready_price));
    x86_jump(&e->as, IF_LESS, otherwise);
    check_copy_of_dram(e, step->insn.size, leave);
    EMIT(SUB, BUDGET, CORE_FIELD(alone.ready_price));
    profile_lone_read(e, step);
    EMIT(INC, memory(8, CORE_POINTER,
                     (int64_t)(offsetof(Core, alone.load_counts) + sizeof(uint64_t) * shift)));
    EMIT(ADD, r64(RAX), CORE_FIELD(alone.loads));
    x86_jump(&e->as, ALWAYS, found);
    x86_bind(&e->as, otherwise);
    EMIT(ADD, EAX, imm32(layout->dram_base));
}

/* The address is in EAX. */
static void call_out(Emitter *e, const Step *step, Label refused)
{
    EMIT(MOV, r64(RCX), imm((intptr_t)step));
    EMIT(SUB, BUDGET, imm(e->tracking.bias));
    x86_call(&e->as, e->calls[access_of(step)]);
    EMIT(ADD, BUDGET, imm(e->tracking.bias));
    EMIT(TEST, r64(RAX), r64(RAX));
    x86_jump(&e->as, IF_EQUAL, refused);
}

/* For an access that has been seen beyond plain SRAM. RAX then leads to the data. */
static Address any_address(Emitter *e, Step *step)
{
    const Instruction *insn = &step->insn;
    Address address = {RAX, 0};
    if (insn->post_modify)
        emit_move(e, EAX, read_int(e, insn->rn));
    else
        emit_sum(e, insn, RAX);
    Label refused = exit_before_step(e, EXIT_REFUSED);
    Label elsewhere = x86_new_label(&e->as);
    Label found = x86_new_label(&e->as);
    jump_unless_plain_sram(e, insn->size, elsewhere);
    if (test_guards(e, step, address))
        x86_jump(&e->as, IF_NOT_EQUAL, elsewhere);
    stamp(e, insn, address);
    charge_fetch_conflict(e, step, address);
    x86_bind(&e->as, found);

    e->as.section = SECTION_COLD;
    x86_bind(&e->as, elsewhere);
    if (step->read_dram && !e->region->communicates)
        try_lone_load(e, step, found, refused);
    if (e->fetches_left) /* the clock is ahead, by the lines that have been paid for */
        x86_jump(&e->as, ALWAYS, refused);
    call_out(e, step, refused);
    go_on_with_bytes(e, found);
    e->as.section = SECTION_HOT;
    return address;
}

/* ---- Moving the data ---- */

/* Uses RCX at most. */
static void update_base(Emitter *e, const Instruction *insn)
{
    Bounds bounds = bounds_of_result(OP_ADD, e->bounds[insn->rn], offset_bounds(e, insn));
    prepare_write(e, insn->rn);
    Operand base = read_int(e, insn->rn);
    Gpr work = is_gpr(base) && insn->rm != insn->rn ? (Gpr)base.reg : RCX;
    emit_sum(e, insn, work);
    emit_move(e, int_target(e, insn->rn), r32(work));
    e->bounds[insn->rn] = bounds;
}

/* Whether a loaded word is better off in a vector register. */
static bool is_wanted_as_float(const Emitter *e, unsigned reg)
{
    for (size_t i = e->index + 1; i < e->block->steps.count; i++) {
        const Step *step = e->block->steps.items[i];
        RegisterUse use = isa_register_use(&step->insn);
        if (use.operands & register_bit(reg))
            return is_float_step(step);
        if (use.results & register_bit(reg))
            break;
    }
    return e->homes->mostly_float & register_bit(reg);
}

static void load_register(Emitter *e, unsigned reg, Operand data)
{
    prepare_write(e, reg);
    if (data.size == 4) {
        emit_move(e, is_wanted_as_float(e, reg) ? float_target(e, reg) : int_target(e, reg), data);
        return;
    }
    Operand target = int_target(e, reg);
    EMIT(MOVZX, is_gpr(target) ? target : ECX, data);
    emit_move(e, target, is_gpr(target) ? target : ECX);
    e->bounds[reg] = (Bounds){0, (1 << 8 * data.size) - 1, 1};
}

static void store_register(Emitter *e, unsigned reg, Operand data)
{
    if (data.size == 4)
        emit_move(e, data, read_anywhere(e, reg));
    else
        EMIT(MOV, data, sized(r32(read_into_gpr(e, reg, RCX)), data.size));
}

static void move_data(Emitter *e, const Instruction *insn, Address address)
{
    void (*move)(Emitter *, unsigned, Operand) =
        insn->op == OP_STORE ? store_register : load_register;
    unsigned size = min_u64(insn->size, 4);
    move(e, insn->rd, in_core(size, offsetof(Core, sram), address));
    if (insn->size == 8)
        move(e, upper_register(insn), in_core(size, offsetof(Core, sram) + 4, address));
}

void emit_access(Emitter *e, Step *step)
{
    const Instruction *insn = &step->insn;
    Address address;
    prepare_stamp(e);
    if (calls_out(step)) {
        address = any_address(e, step);
    } else {
        address = local_address(e, insn);
        if (test_guards(e, step, address))
            x86_jump(&e->as, IF_NOT_EQUAL, exit_before_step(e, EXIT_STRAYED));
        stamp(e, insn, address);
        charge_fetch_conflict(e, step, address);
    }

    RegisterUse use = isa_register_use(insn);
    bool overwrites_operand = use.results & use.operands;
    if (overwrites_operand && (insn->post_modify || insn->size == 8) && address.reg != NO_GPR &&
        address.reg != RAX) {
        EMIT(MOV, EAX, r32(address.reg));
        address.reg = RAX;
    }
    if (insn->post_modify && overwrites_operand)
        update_base(e, insn);
    move_data(e, insn, address);
    if (insn->post_modify && !overwrites_operand)
        update_base(e, insn);
}

/* ---- Fetches ---- */

/* Leaves unless DRAM, which RAX points to, still has the line that was translated. */
static void check_line(Emitter *e, const Step *fetch, Label leave)
{
    uint32_t offset = step_fetch_address(fetch) - e->core->map->layout.dram_base;
    EMIT(MOV, r64(RCX), imm((int64_t)fetch->edges->to->context.line));
    EMIT(CMP, memory(8, RAX, offset), r64(RCX));
    x86_jump(&e->as, IF_NOT_EQUAL, leave);
}

/* Checks and pays for the block's next lines at once, as far as the eLink stays ready. */
static void pay_for_lines(Emitter *e, Label leave)
{
    unsigned lines = 0;
    for (size_t i = e->index; i < e->block->steps.count; i++) {
        const Step *step = e->block->steps.items[i];
        if (step->is_shared)
            break;
        if (step->action == ACTION_FETCH) {
            check_line(e, step, leave);
            lines++;
        }
    }
    EMIT(IMUL, r64(RCX), CORE_FIELD(alone.ready_price), imm(lines));
    jump_unless_affordable(e, leave);
    EMIT(MOV, BUDGET, r64(RCX));
    EMIT(ADD, CORE_FIELD(alone.fetch_count), imm(lines));
    e->fetches_left = lines;
}

/* Adds the fetch to the outbox, or jumps if there is no room. */
static void guess_line(Emitter *e, const Step *fetch, Label otherwise)
{
    enum {
        REST = offsetof(Transaction, data)
    };
    _Static_assert(sizeof(Transaction) == 5 * 8 && REST == 8, "the cycle, and then one vector");
    uint32_t offset = step_fetch_address(fetch) - e->core->map->layout.dram_base;
    Transaction sent = guessed_fetch(fetch, offset, fetch->edges->to->context.line);
    int64_t items = offsetof(Core, outbox.items);
    EMIT(MOV, ECX, CORE_FIELD(outbox.count));
    EMIT(CMP, ECX, CORE_FIELD(outbox.room));
    x86_jump(&e->as, IF_ABOVE_OR_EQUAL, otherwise);
    EMIT(INC, CORE_FIELD(outbox.count));
    EMIT(LEA, ECX, (Operand){OPERAND_MEMORY, 8, RCX, RCX, 4, 0});
    EMIT(VMOVDQU, ymm(0), x86_constant(&e->as, (const uint8_t *)&sent + REST, sizeof sent - REST));
    EMIT(VMOVDQU, (Operand){OPERAND_MEMORY, 32, CORE_POINTER, RCX, 8, items + REST}, ymm(0));
    EMIT(MOV, r64(RAX), imm(e->tracking.bias + fetch->cycles));
    EMIT(SUB, r64(RAX), BUDGET);
    EMIT(MOV, (Operand){OPERAND_MEMORY, 8, CORE_POINTER, RCX, 8, items}, r64(RAX));
}

static void fetch_one_line(Emitter *e, const Step *fetch)
{
    Label refused = exit_before_step(e, EXIT_REFUSED);
    Label fetched = x86_new_label(&e->as);
    EMIT(MOV, r64(RAX), CORE_FIELD(dram));
    check_line(e, fetch, exit_before_step(e, EXIT_SLOW));
    if (e->region->communicates) {
        Label otherwise = x86_new_label(&e->as);
        guess_line(e, fetch, otherwise);
        e->as.section = SECTION_COLD;
        x86_bind(&e->as, otherwise);
    }
    EMIT(MOV, EAX, imm32(step_fetch_address(fetch)));
    call_out(e, fetch, refused);
    if (e->region->communicates)
        x86_jump(&e->as, ALWAYS, fetched);
    e->as.section = SECTION_HOT;
    x86_bind(&e->as, fetched);
}

void emit_fetch(Emitter *e, Step *step)
{
    if (calls_out(step)) {
        fetch_one_line(e, step);
        return;
    }
    if (!e->fetches_left) {
        EMIT(MOV, r64(RAX), CORE_FIELD(dram));
        pay_for_lines(e, exit_before_step(e, EXIT_STRAYED));
    }
    e->fetches_left--;
    profile_lone_read(e, step);
}
