#include "core/rehearsal.h"

#include "core/execute.h"
#include "core/reach.h"
#include "core/registers.h"
#include "util/numbers.h"

enum {
    MOST_CHANGES = 16,
    BANK_WINDOW = 32, /* cycles */
    REPEATING_STATE = offsetof(CoreState, cycle),
};

/* A doubleword of SRAM as the rehearsal's stores have left it. */
typedef struct Change {
    uint32_t offset;
    uint64_t value;
} Change;

typedef struct Rehearsal {
    Core *core;
    Step *step;
    uint64_t cycles;
    FixedCounts fixed;
    uint32_t fetch_conflicts, load_stalls;
    unsigned steps;
    bool read_register, reads_register_later; /* the latter: than in the first step */
    unsigned banks;
    unsigned counted_bank, accesses, fetched_bytes;
    bool is_for_parking; /* then it heeds guards, and notes what it uses */
    unsigned change_count, polled_count;
    Change changes[MOST_CHANGES];
    Polled polled[MOST_POLLED];
    uint64_t polled_bits[MOST_POLLED];
    const Step *path[LONGEST_PASS + 1];
    uint8_t saved[REPEATING_STATE];
} Rehearsal;

static void begin(Rehearsal *r, Core *core, bool is_for_parking)
{
    memset(r, 0, offsetof(Rehearsal, changes));
    r->core = core;
    r->step = code_cursor(core);
    r->is_for_parking = is_for_parking;
    memmove(r->saved, &core->state, sizeof r->saved);
}

static void end(const Rehearsal *r)
{
    memmove(&r->core->state, r->saved, sizeof r->saved);
}

static Change *find_change(Rehearsal *r, uint32_t offset)
{
    for (unsigned i = 0; i < r->change_count; i++)
        if (r->changes[i].offset == (offset & ~7U))
            return &r->changes[i];
    return NULL;
}

static bool note_polled(Rehearsal *r, uint32_t offset, bool is_store)
{
    unsigned at = 0;
    while (at < r->polled_count && r->polled[at].offset != (offset & ~7U))
        at++;
    if (at == MOST_POLLED)
        return false;
    if (at == r->polled_count) {
        r->polled[r->polled_count++] = (Polled){offset & ~7U, false, false};
        r->polled_bits[at] = 0;
    }
    r->polled_bits[at] |= item_mask(r->step->insn.size) << offset % 8 * 8;
    r->polled[at].is_written |= is_store;
    r->polled[at].is_used_later |= is_store || r->steps > 0;
    return true;
}

static unsigned obstacles_to(bool is_store)
{
    return GUARD_WATCH_READS | GUARD_DMA_TARGET |
           (is_store ? GUARD_CODE | GUARD_PROTECTED | GUARD_WATCH_WRITES | GUARD_DMA_SOURCE : 0);
}

static bool access_sram(Rehearsal *r, uint32_t offset)
{
    Core *core = r->core;
    const Instruction *insn = &r->step->insn;
    bool is_store = insn->op == OP_STORE;
    if (r->is_for_parking) {
        if ((core_item_guards(core, offset, insn->size) & obstacles_to(is_store)) ||
            !note_polled(r, offset, is_store))
            return false;
    }
    Change *change = find_change(r, offset);
    if (is_store && !change) {
        if (r->change_count == MOST_CHANGES)
            return false;
        change = &r->changes[r->change_count++];
        *change = (Change){offset & ~7U, read_item(core->sram, offset & ~7U, 8)};
    }
    move_item(&core->state, insn, insn->size, is_store,
              change ? (uint8_t *)&change->value + offset % 8 : core->sram + offset);
    r->banks |= 1U << bank_of(offset);
    r->accesses += bank_of(offset) == r->counted_bank;
    r->fetch_conflicts += conflicts_with_fetch(r->step, offset);
    r->cycles += conflicts_with_fetch(r->step, offset);
    return true;
}

static bool holds_still(uint32_t reg)
{
    return is_dma_status(reg) || reg == EPIEMU_REG_STATUS || reg == EPIEMU_REG_ILAT ||
           reg == EPIEMU_REG_IPEND;
}

static void note_register_read(Rehearsal *r)
{
    r->read_register = true;
    r->reads_register_later |= r->steps > 0;
}

static bool access_memory(Rehearsal *r)
{
    Core *core = r->core;
    const Instruction *insn = &r->step->insn;
    uint32_t address = memory_address(&core->state, insn);
    if (insn->op == OP_TESTSET || address % insn->size != 0)
        return false;
    if (address < EPIEMU_SRAM_SIZE)
        return access_sram(r, address);
    if (insn->op == OP_STORE || insn->size != 4 || !holds_still(address & OFFSET_MASK) ||
        !(is_local(address) || address >> CORE_ID_SHIFT == core->id))
        return false;
    note_register_read(r);
    uint32_t value = core_read_register(core, address & OFFSET_MASK);
    move_item(&core->state, insn, 4, false, (uint8_t *)&value);
    unsigned stall = is_local(address) ? 0 : MESH_LOAD_CYCLES - load_overlap(core, r->step);
    r->load_stalls += stall;
    r->cycles += stall;
    return true;
}

/* The steps that execute() leaves to the slow path, and that wait loops have. */
static bool execute_special(Rehearsal *r)
{
    CoreState *state = &r->core->state;
    const Instruction *insn = &r->step->insn;
    if (insn->op == OP_MOVFS && holds_still((uint32_t)insn->imm)) {
        note_register_read(r);
        state->r[insn->rd] = core_read_register(r->core, (uint32_t)insn->imm);
    } else if (insn->op == OP_GID) {
        state->status |= STATUS_GID;
    } else if (insn->op == OP_GIE && !core_unmasked_interrupts(state)) {
        state->status &= ~(uint32_t)STATUS_GID;
    } else {
        return false;
    }
    return true;
}

static void count_step(Rehearsal *r)
{
    const Step *step = r->step;
    unsigned bank = bank_of(step->context.pc);
    r->cycles += step->cycles;
    r->fixed += step->counts;
    r->path[r->steps++] = step;
    r->banks |= is_external(step->context.pc) ? 0 : 1U << bank;
    r->fetched_bytes += bank == r->counted_bank ? step->insn.length : 0;
}

static bool rehearse_step(Rehearsal *r)
{
    Step *step = r->step;
    Outcome outcome = OUTCOME_NEXT;
    uint32_t target = 0;
    if (r->is_for_parking && (step->action == ACTION_SLOW || is_float_step(step)))
        return false; /* a core that computes is not waiting */
    if (step->insn.unit == UNIT_MEMORY) {
        if (!access_memory(r))
            return false;
    } else {
        outcome = execute(r->core, step, step->plain_action, &r->cycles, &target);
        if (outcome == OUTCOME_SLOW && !execute_special(r))
            return false;
    }
    count_step(r);
    r->step = outcome == OUTCOME_COMPUTED_JUMP
                  ? code_link_jump(r->core, step, target)
                  : code_successor(r->core, step, outcome == OUTCOME_JUMP ? JUMP : FALL_THROUGH);
    return true;
}

static bool has_changed_sram(const Rehearsal *r)
{
    for (unsigned i = 0; i < r->change_count; i++)
        if (r->changes[i].value != read_item(r->core->sram, r->changes[i].offset, 8))
            return true;
    return false;
}

static bool is_in_state(const Rehearsal *r, const uint8_t *state)
{
    return memcmp(&r->core->state, state, REPEATING_STATE) == 0;
}

static void describe_pass(const Rehearsal *r, Pass *pass)
{
    pass->cycles = r->cycles;
    for (unsigned i = 0; i < COUNTERS; i++)
        pass->counts[i] = i < FIXED_COUNTERS ? r->fixed[i] : 0;
    pass->counts[COUNT_STALLS + EPIEMU_STALL_FETCH_CONFLICT] = r->fetch_conflicts;
    pass->counts[COUNT_STALLS + EPIEMU_STALL_REMOTE_LOAD] = r->load_stalls;
    pass->polled_count = r->polled_count;
    for (unsigned i = 0; i < r->polled_count; i++)
        pass->polled[i] = r->polled[i];
    pass->banks = r->banks;
    pass->is_at_start = true;
    pass->lead_in.cycles = 0;
    pass->reads_register_later = r->reads_register_later;
}

/* Whether it comes back to the same step, with SRAM as it was. */
static bool rehearse_pass(Rehearsal *r, unsigned most_steps)
{
    const Step *head = r->step;
    do
        if (r->steps == most_steps || !rehearse_step(r))
            return false;
    while (r->step != head);
    return !has_changed_sram(r);
}

static void memorise(Core *core, const Rehearsal *r)
{
    Memo *memo = &core->memos[core->memos_made++ % MEMOS];
    *memo = (Memo){.step = core->cursor, .pass = core->pass};
    memcpy(memo->pass.state, r->saved, sizeof r->saved);
    for (unsigned i = 0; i < r->steps; i++) {
        RegisterUse use = isa_register_use(&r->path[i]->insn);
        memo->registers |= use.operands | use.results | use.stored | use.updated;
    }
    memcpy(memo->polled_bits, r->polled_bits, sizeof r->polled_bits);
    for (unsigned i = 0; i < r->polled_count; i++)
        memo->polled_values[i] = read_item(core->sram, r->polled[i].offset, 8);
}

static bool applies(const Memo *memo, const Core *core)
{
    enum {
        SPECIAL = offsetof(CoreState, config)
    };
    const uint8_t *state = memo->pass.state;
    if (memcmp((const uint8_t *)&core->state + SPECIAL, state + SPECIAL,
               REPEATING_STATE - SPECIAL) != 0)
        return false;
    for (RegisterSet set = memo->registers; set; set &= set - 1) {
        size_t reg = __builtin_ctzll(set);
        if (memcmp(&core->state.r[reg], state + reg * sizeof(uint32_t), sizeof(uint32_t)) != 0)
            return false;
    }
    for (unsigned i = 0; i < memo->pass.polled_count; i++) {
        Polled polled = memo->pass.polled[i];
        uint64_t changes = read_item(core->sram, polled.offset, 8) ^ memo->polled_values[i];
        uint64_t guards = read_item(core->guards, polled.offset, 8);
        if ((changes & memo->polled_bits[i]) ||
            (guards & EVERY_BYTE * obstacles_to(polled.is_written)))
            return false;
    }
    return true;
}

bool rehearse_wait_loop(Core *core, unsigned most_steps)
{
    Rehearsal r;
    begin(&r, core, true);
    bool repeats = rehearse_pass(&r, most_steps) && is_in_state(&r, r.saved);
    end(&r);
    if (repeats) {
        describe_pass(&r, &core->pass);
        core->cursor->pass_steps = r.steps;
    }
    if (repeats && r.steps > SHORT_PASS)
        memorise(core, &r);
    return repeats;
}

static bool heads_short_loop(const Step *step)
{
    return step->pass_steps && step->pass_steps <= SHORT_PASS;
}

static bool rehearse_into_loop(Rehearsal *r, Pass *pass)
{
    do
        if (r->steps == SHORT_PASS || !rehearse_step(r))
            return false;
    while (!heads_short_loop(r->step));
    if (r->change_count || r->fetch_conflicts || r->load_stalls)
        return false;
    LeadIn lead_in = {r->cycles, r->fixed, r->step};
    r->core->state.context = r->step->context;
    memmove(pass->state, &r->core->state, sizeof pass->state);
    r->fixed = (FixedCounts){0};
    r->cycles = r->steps = 0;
    if (!rehearse_pass(r, lead_in.head->pass_steps) || !is_in_state(r, pass->state))
        return false;
    describe_pass(r, pass);
    pass->lead_in = lead_in;
    return true;
}

bool rehearse_lead_in(Core *core)
{
    Rehearsal r;
    begin(&r, core, true);
    bool repeats = rehearse_into_loop(&r, &core->pass);
    end(&r);
    return repeats;
}

bool recall_wait_loop(Core *core)
{
    if (code_cursor(core)->pass_steps <= SHORT_PASS)
        return false;
    for (size_t i = 0; i < min_u64(core->memos_made, MEMOS); i++) {
        const Memo *memo = &core->memos[i];
        if (memo->step == core->cursor && applies(memo, core)) {
            memmove(&core->pass, &memo->pass, offsetof(Pass, state));
            return true;
        }
    }
    return false;
}

static bool makes_same_read(const Rehearsal *r, const Transaction *read)
{
    const Core *core = r->core;
    const Instruction *insn = &r->step->insn;
    uint32_t address = memory_address(&core->state, insn);
    return r->step->action != ACTION_SLOW && !insn->post_modify && !is_local(address) &&
           are_apart(locate(core->map, core->index, address), read->at, 0) &&
           (insn->op == OP_LOAD || stored_value(&core->state, insn, 4) == read->data);
}

/* Whether the answer only leads to the same read. */
static bool rehearse_answer(Rehearsal *r, const Transaction *read, uint64_t answer)
{
    Core *core = r->core;
    r->step = core->cursor;
    r->steps = 0;
    put_loaded_value(&core->state, core->state.wait_rd, read->size, answer);
    while (r->step->context.pc != read->pc)
        if (r->step->insn.unit == UNIT_MEMORY || r->steps == SHORT_PASS || !rehearse_step(r))
            return false;
    if (r->read_register || !makes_same_read(r, read) ||
        code_successor(core, r->step, FALL_THROUGH) != core->cursor)
        return false;
    count_step(r);
    return true;
}

static bool counts_the_same(const Rehearsal *r, const Pass *pass)
{
    for (unsigned i = 0; i < FIXED_COUNTERS; i++)
        if (r->fixed[i] != pass->counts[i])
            return false;
    return true;
}

bool rehearse_spin(Core *core, const Transaction *read, uint64_t answer)
{
    Rehearsal r;
    Pass *pass = &core->pass;
    begin(&r, core, true);
    bool repeats = rehearse_answer(&r, read, answer);
    if (repeats) {
        describe_pass(&r, pass);
        memmove(pass->state, &core->state, sizeof pass->state);
        core->spin.answer = answer;
        core->spin.read_cycles = r.step->cycles;
        r.fixed = (FixedCounts){0};
        core->spin.repeats = rehearse_answer(&r, read, answer) && is_in_state(&r, pass->state) &&
                             counts_the_same(&r, pass);
    }
    end(&r);
    return repeats;
}

BankUse rehearse_bank_use(Core *core, unsigned bank)
{
    if (!core_is_running(core))
        return (BankUse){0, 0};
    Rehearsal r;
    begin(&r, core, false);
    r.counted_bank = bank;
    while (r.cycles < BANK_WINDOW && r.steps < LONGEST_PASS && rehearse_step(&r))
        continue;
    end(&r);
    unsigned cycles = max_u64(r.cycles, BANK_WINDOW);
    unsigned data = min_u64(EVERY_CYCLE, r.accesses * EVERY_CYCLE / cycles);
    return (BankUse){data, min_u64(EVERY_CYCLE - data, r.fetched_bytes * EVERY_CYCLE / 8 / cycles)};
}
