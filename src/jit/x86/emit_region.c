/* Laying out a region: its blocks along their hottest paths, and the edges between them.
 *
 * A block is emitted once for each way in which the flags and floats arrive, up to a few times, so
 * that a hot edge needs no code to convert between them. Costs are added up at translation time,
 * and reach the budget and the counters only on edges that join a path already laid. */
#include "jit/x86/emitter.h"

#include "util/numbers.h"

#include <stdlib.h>

enum {
    MOST_VERSIONS = 3,
    LONGEST_CHAIN = 4, /* of comparisons; more targets than this get a hash table */
    LOOP_ALIGNMENT = 32,
    NO_LABEL = UINT32_MAX,
};

typedef struct Version {
    struct Version *next;
    Tracking tracking;
    Label label;
} Version;

/* One of a computed jump's targets: it is taken if `selector` has `value`. */
typedef struct Guard {
    Operand selector;
    int64_t value;
    Label otherwise; /* NO_LABEL for an edge that needs no guard */
} Guard;

/* An edge whose code is still to be emitted. */
typedef struct Path {
    Tracking tracking;
    const Block *from;
    BlockExit *exit;
    Label label; /* NO_LABEL if the code before falls into it */
    Guard guard;
} Path;

typedef struct Layout {
    Emitter emitter;
    ARRAY(Path) paths;
} Layout;

/* ---- Leaving ---- */

static Label add_exit(Emitter *e, Exit exit)
{
    Section section = e->as.section;
    Label label = x86_new_label(&e->as);
    e->as.section = SECTION_COLD;
    x86_bind(&e->as, label);
    EMIT(MOV, EAX, imm((int64_t)e->region->exits.count));
    x86_jump(&e->as, ALWAYS, e->epilogue);
    e->as.section = section;
    *ARRAY_ADD(e->region->exits) = exit;
    return label;
}

static void charge(Tracking *tracking, const Step *step)
{
    tracking->pending += step->counts;
    tracking->bias += step->cycles;
}

static Exit exit_within_block(const Emitter *e, Step *step, ExitReason reason)
{
    return (Exit){e->tracking, step, NULL, e->block, e->index, e->fetches_left, reason, 0};
}

Label exit_before_step(Emitter *e, ExitReason reason)
{
    return add_exit(e, exit_within_block(e, current_step(e), reason));
}

Label exit_after_step(Emitter *e, ExitReason reason)
{
    Exit exit = exit_within_block(e, current_step(e)->next[FALL_THROUGH], reason);
    charge(&exit.tracking, current_step(e));
    exit.steps_done++;
    return add_exit(e, exit);
}

void emit_profile_add(Emitter *e, const int64_t *counter)
{
    EMIT(PUSH, r64(RAX));
    EMIT(MOV, r64(RAX), imm((intptr_t)counter));
    EMIT(ADD, memory(8, RAX, 0), r64(RCX));
    EMIT(POP, r64(RAX));
}

/* ---- Blocks ---- */

static Path *add_path(Layout *layout, BlockExit *exit, Label label)
{
    const Emitter *e = &layout->emitter;
    Path *path = ARRAY_ADD(layout->paths);
    *path = (Path){e->tracking, e->block, exit, label, {.otherwise = NO_LABEL}};
    return path;
}

static void end_with_branch(Layout *layout, const Step *step)
{
    Emitter *e = &layout->emitter;
    BlockExit *likely = &e->block->exits.items[0];
    HostCondition taken = IF_NOT_EQUAL;
    if (step->action == ACTION_LOOP_END)
        EMIT(DEC, CORE_FIELD(state.lc));
    else
        taken = emit_condition(e, step->insn.condition);
    store_fpu_flags(e);
    Label unlikely = x86_new_label(&e->as);
    x86_jump(&e->as, likely->jumps ? negated(taken) : taken, unlikely);
    charge(&e->tracking, step);
    add_path(layout, likely + 1, unlikely);
    add_path(layout, likely, NO_LABEL);
}

/* The value that tells a step's successors apart. */
static Operand emit_selector(Emitter *e, const Instruction *insn)
{
    _Static_assert(offsetof(CoreState, le) == offsetof(CoreState, ls) + 4, "one load gets both");
    if (insn->op != OP_MOVTS)
        return read_int(e, insn->rn);
    if (insn->imm == EPIEMU_REG_CONFIG) {
        EMIT(MOV, EAX, read_int(e, insn->rd));
        EMIT(AND, EAX, imm(MODE_FROM_CONFIG));
        return EAX;
    }
    EMIT(MOV, r64(RAX), imm(-1));
    EMIT(CMP, CORE_FIELD(state.lc), imm(0));
    x86_move_if(&e->as, IF_NOT_EQUAL, r64(RAX), sized(CORE_FIELD(state.ls), 8));
    return r64(RAX);
}

static int64_t selector_value(const Instruction *insn, const Context *to)
{
    if (insn->op != OP_MOVTS)
        return (int32_t)to->pc;
    if (insn->imm == EPIEMU_REG_CONFIG)
        return to->mode & MODE_FROM_CONFIG;
    return (to->mode & MODE_LOOPING) ? (int64_t)((uint64_t)to->loop_end << 32 | to->loop_start)
                                     : -1;
}

static void end_with_computed_jump(Layout *layout, const Step *step)
{
    Emitter *e = &layout->emitter;
    const Instruction *insn = &step->insn;
    size_t count = e->block->exits.count;
    store_fpu_flags(e);
    Operand selector = emit_selector(e, insn);
    Label unknown = exit_before_step(e, EXIT_COLD);
    charge(&e->tracking, step);

    size_t buckets = 1;
    while (count > LONGEST_CHAIN && insn->op != OP_MOVTS && buckets < 4 * count)
        buckets *= 2;
    Label *chains = allocate(buckets, sizeof(Label));
    for (size_t i = 0; i < buckets; i++)
        chains[i] = unknown;
    for (size_t i = count; i-- > 0;) {
        BlockExit *exit = &e->block->exits.items[i];
        Label *chain = &chains[exit->step->context.pc / 2 % buckets];
        Label label = buckets == 1 && i == 0 ? NO_LABEL : x86_new_label(&e->as);
        add_path(layout, exit, label)->guard =
            (Guard){selector, selector_value(insn, &exit->step->context), *chain};
        *chain = label;
    }
    if (buckets > 1) {
        EMIT(MOV, ECX, selector);
        EMIT(AND, ECX, imm(2 * ((int64_t)buckets - 1)));
        EMIT(LEA, r64(RAX), at_label(8, x86_address_table(&e->as, chains, buckets)));
        EMIT(JMP, (Operand){OPERAND_MEMORY, 8, RAX, RCX, 4, 0});
    } else if (count == 0) {
        x86_jump(&e->as, ALWAYS, unknown);
    }
    free(chains);
}

static void emit_step(Emitter *e, Step *step)
{
    if (step->action == ACTION_FETCH)
        emit_fetch(e, step);
    else if (step->insn.unit == UNIT_MEMORY)
        emit_access(e, step);
    else if (is_float_step(step))
        emit_float(e, step);
    else
        emit_integer(e, step);
}

/* Emits the block's steps, and leaves its exits as paths. */
static void emit_block(Layout *layout, Block *block)
{
    Emitter *e = &layout->emitter;
    e->block = block;
    e->index = 0;
    e->fetches_left = 0;
    e->safe_budget = e->tracking.bias + (int32_t)block->horizon + 1;
    e->flags_held_at = e->as.flag_writes - 1;
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        e->bounds[reg] = UNBOUNDED;

    for (; e->index < block->steps.count; e->index++) {
        Step *step = current_step(e);
        emit_step(e, step);
        bool is_last = e->index + 1 == block->steps.count && !block->slow_step;
        if (is_last && (has_computed_successor(step) || block->exits.count == 2)) {
            (has_computed_successor(step) ? end_with_computed_jump : end_with_branch)(layout, step);
            return;
        }
        charge(&e->tracking, step);
    }
    if (block->slow_step) {
        x86_jump(&e->as, ALWAYS, add_exit(e, exit_within_block(e, block->slow_step, EXIT_SLOW)));
    } else {
        store_fpu_flags(e);
        add_path(layout, &block->exits.items[0], NO_LABEL);
    }
}

/* ---- Edges ---- */

static int32_t checked_bias(const Block *block)
{
    return -(int32_t)block->horizon - 1; /* so that the budget's sign tells whether it suffices */
}

static bool same_flags(const Tracking *a, const Tracking *b)
{
    return memcmp(&a->flags, &b->flags, sizeof a->flags) == 0;
}

static Version *add_version(Emitter *e, Block *block)
{
    Version *version = allocate(1, sizeof *version);
    *version = (Version){block->versions, e->tracking, x86_new_label(&e->as)};
    if (block->is_checked)
        version->tracking.bias = checked_bias(block);
    if (!block->needs_flags)
        version->tracking.flags = (Recipe){.kind = FLAGS_DEAD};
    return block->versions = version;
}

/* The version that the edge should lead to, or NULL for a new one. May store the flags. */
static Version *choose_version(Emitter *e, const Block *block, bool is_rare)
{
    Version *near = NULL;
    unsigned count = 0;
    for (Version *version = block->versions; version; version = version->next, count++) {
        if (block->needs_flags && !same_flags(&version->tracking, &e->tracking))
            continue;
        if (version->tracking.in_vector == e->tracking.in_vector &&
            version->tracking.truncates == e->tracking.truncates)
            return version;
        near = version;
    }
    if (count < (is_rare ? 1 : MOST_VERSIONS))
        return NULL;
    if (near)
        return near;
    store_flags(e);
    for (Version *version = block->versions; version; version = version->next)
        if (same_flags(&version->tracking, &e->tracking))
            return version;
    return NULL;
}

/* Brings the host's registers to what the version expects. Its budget check is left to the caller,
 * which finds the answer in the sign flag. */
static void conform(Emitter *e, const Tracking *wanted, bool checks_budget)
{
    arrange_vectors(e, wanted->in_vector);
    set_rounding(e, wanted->truncates);
    FixedCounts owed = e->tracking.pending - wanted->pending;
    uint32_t any_owed = 0;
    for (unsigned i = 0; i < FIXED_COUNTERS; i++)
        any_owed |= owed[i];
    if (any_owed)
        EMIT(VPADDD, COUNTS, COUNTS, x86_constant(&e->as, &owed, sizeof owed));
    if (checks_budget || e->tracking.bias != wanted->bias)
        EMIT(SUB, BUDGET, imm(e->tracking.bias - wanted->bias));
    if (checks_budget && e->region->communicates)
        EMIT(CMP, BUDGET, CORE_FIELD(limit));
    e->tracking.pending = wanted->pending;
    e->tracking.bias = wanted->bias;
}

static void emit_guard(Emitter *e, const Guard *guard)
{
    if (guard->selector.size == 8)
        EMIT(MOV, r64(RCX), imm(guard->value));
    EMIT(CMP, guard->selector, guard->selector.size == 8 ? r64(RCX) : imm(guard->value));
    x86_jump(&e->as, IF_NOT_EQUAL, guard->otherwise);
}

/* Ends a path with a jump; one that has no code of its own becomes its target. */
static void finish_path(Emitter *e, const Path *path, size_t start, Label target)
{
    if (path->label != NO_LABEL && e->as.bytes[SECTION_HOT].count == start)
        x86_alias(&e->as, path->label, target);
    else
        x86_jump(&e->as, ALWAYS, target);
}

static double path_frequency(const Path *path)
{
    return path->from->frequency * path->exit->share;
}

static void emit_path(Layout *layout, const Path *path)
{
    enum {
        RARITY = 16
    };
    Emitter *e = &layout->emitter;
    BlockExit *exit = path->exit;
    Block *block = exit->to;
    size_t start = e->as.bytes[SECTION_HOT].count;
    e->tracking = path->tracking;
    if (path->label != NO_LABEL)
        x86_bind(&e->as, path->label);
    if (path->guard.otherwise != NO_LABEL)
        emit_guard(e, &path->guard);
    if (e->region->profiles) {
        EMIT(MOV, r64(RAX), imm((intptr_t)&exit->profile_count));
        EMIT(MOV, r64(RCX), CORE_FIELD(weight));
        EMIT(ADD, memory(8, RAX, 0), r64(RCX));
    }
    if (!block) {
        Exit cold = {e->tracking, exit->step, exit->followed, .reason = EXIT_COLD};
        finish_path(e, path, start, add_exit(e, cold));
        return;
    }

    Version *version = choose_version(e, block, path_frequency(path) * RARITY < block->frequency);
    bool is_new = version == NULL;
    if (is_new)
        version = add_version(e, block);
    conform(e, &version->tracking, exit->checks_budget);
    if (exit->checks_budget) {
        Label late = add_exit(e, (Exit){e->tracking, exit->step, .reason = EXIT_DEADLINE});
        x86_jump(&e->as, is_new ? IF_SIGN : IF_NO_SIGN, is_new ? late : version->label);
        if (!is_new)
            x86_jump(&e->as, ALWAYS, late);
    } else if (!is_new) {
        finish_path(e, path, start, version->label);
    }
    if (is_new) {
        if (block->is_loop_head && exit->checks_budget)
            x86_align(&e->as, LOOP_ALIGNMENT);
        x86_bind(&e->as, version->label);
        e->tracking = version->tracking;
        emit_block(layout, block);
    }
}

/* The path that the last code falls into, or else the hottest. */
static Path take_next_path(Layout *layout)
{
    Path *paths = layout->paths.items;
    size_t last = --layout->paths.count;
    size_t best = last;
    for (size_t i = 0; i < last && paths[last].label != NO_LABEL; i++)
        best = path_frequency(&paths[i]) > path_frequency(&paths[best]) ? i : best;
    Path path = paths[best];
    paths[best] = paths[last];
    return path;
}

/* ---- Entering ---- */

/* The prologue fills both homes of a register, so any version will do that needs no recipe. */
static Version *entry_version(Layout *layout, Block *block)
{
    Emitter *e = &layout->emitter;
    for (Version *version = block->versions; version; version = version->next)
        if (version->tracking.flags.kind < FLAGS_OF_LOGIC)
            return version;
    e->tracking = (Tracking){.in_vector = e->homes->mostly_float,
                             .truncates = block->first->context.mode & MODE_TRUNCATE};
    Version *version = add_version(e, block);
    e->tracking = version->tracking;
    if (block->is_loop_head)
        x86_align(&e->as, LOOP_ALIGNMENT);
    x86_bind(&e->as, version->label);
    emit_block(layout, block);
    while (layout->paths.count) {
        Path path = take_next_path(layout);
        emit_path(layout, &path);
    }
    return version;
}

static const Gpr saved_registers[] = {RBX, RBP, R12, R13, R14, R15, RSI /* the frame */};

#define FRAME_FIELD(base, size, field) memory(size, base, offsetof(Frame, field))

static void emit_prologue(Emitter *e)
{
    for (size_t i = 0; i < COUNT_OF(saved_registers); i++)
        EMIT(PUSH, r64(saved_registers[i]));
    EMIT(MOV, r64(CORE_POINTER), r64(RDI));
    EMIT(MOV, r64(RAX), r64(RDX));
    EMIT(MOV, BUDGET, FRAME_FIELD(RSI, 8, budget));
    EMIT(VPXOR, COUNTS, COUNTS, COUNTS);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        if (e->homes->gpr[reg] != NO_GPR)
            EMIT(MOV, r32(e->homes->gpr[reg]), stored_register(reg));
        if (e->homes->vector[reg] != NO_VECTOR)
            EMIT(VMOVD, xmm(e->homes->vector[reg]), stored_register(reg));
    }
    EMIT(JMP, r64(RAX));
}

static void emit_epilogue(Emitter *e)
{
    x86_bind(&e->as, e->epilogue);
    EMIT(POP, r64(RCX));
    EMIT(MOV, FRAME_FIELD(RCX, 8, budget), BUDGET);
    EMIT(VMOVDQU, FRAME_FIELD(RCX, 32, counts), COUNTS);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        unsigned vector = e->homes->vector[reg];
        if (e->homes->gpr[reg] != NO_GPR)
            EMIT(MOV, stored_register(reg), r32(e->homes->gpr[reg]));
        if (vector != NO_VECTOR)
            EMIT(VMOVD,
                 memory(4, RCX, (int64_t)(offsetof(Frame, vectors) + sizeof(uint32_t) * vector)),
                 xmm(vector));
    }
    x86_encode(&e->as, ZYDIS_MNEMONIC_VZEROUPPER, 0, NULL);
    for (size_t i = COUNT_OF(saved_registers) - 1; i-- > 0;)
        EMIT(POP, r64(saved_registers[i]));
    x86_encode(&e->as, ZYDIS_MNEMONIC_RET, 0, NULL);
}

static void free_versions(Block *block)
{
    for (Version *next; block->versions; block->versions = next) {
        next = block->versions->next;
        free(block->versions);
    }
}

bool region_emit(Region *region, const Core *core)
{
    Layout layout = {.emitter = {.region = region, .homes = &region->homes, .core = core}};
    Emitter *e = &layout.emitter;
    e->epilogue = x86_new_label(&e->as);
    emit_prologue(e);
    emit_epilogue(e);
    emit_calls(e);
    Label *labels = allocate(region->blocks.count, sizeof(Label));
    for (size_t i = 0; i < region->blocks.count; i++) {
        Block *block = region->blocks.items[i];
        if (!block->is_entry)
            continue;
        const Version *version = entry_version(&layout, block);
        labels[region->entries.count] = version->label;
        *ARRAY_ADD(region->entries) = (JitEntry){.region = region,
                                                 .step = block->first,
                                                 .tracking = version->tracking,
                                                 .horizon = block->horizon};
    }

    bool installed = x86_install(&e->as, &region->code);
    if (!installed)
        region->code.size = 0;
    for (size_t i = 0; installed && i < region->entries.count; i++)
        region->entries.items[i].code = x86_address_of(&e->as, region->code, labels[i]);
    for (size_t i = 0; i < region->blocks.count; i++)
        free_versions(region->blocks.items[i]);
    free(labels);
    free(layout.paths.items);
    x86_free(&e->as);
    return installed;
}
