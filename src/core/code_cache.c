#include "core/code_cache.h"

#include "core/profile.h"
#include "util/numbers.h"

#include <stdlib.h>

enum {
    SPARE_SPACES = 4, /* kept with no user, for overlays and programs loaded again */
    MAX_EDGES = 256,  /* of one step; further successors are looked up each time */
    CHUNK_STEPS = 256,
    FIRST_BUCKETS = 256,
};

typedef struct StepChunk {
    struct StepChunk *older;
    size_t used;
    Step steps[CHUNK_STEPS];
} StepChunk;

/* ---- Spaces ---- */

static void report_space(CodeCache *cache, CodeSpace *space)
{
    if (!space->profile)
        return;
    if (space->regions)
        cache->translator->report(space);
    for (StepChunk *chunk = space->chunks; chunk; chunk = chunk->older)
        for (size_t i = 0; i < chunk->used; i++)
            profile_collect(space->profile, &chunk->steps[i]);
}

static void free_edges(Edge *edge)
{
    for (Edge *next; edge; edge = next) {
        next = edge->next;
        free(edge);
    }
}

static void empty_space(CodeCache *cache, CodeSpace *space)
{
    report_space(cache, space);
    if (space->regions)
        cache->translator->discard(cache->translator, space);
    while (space->chunks) {
        StepChunk *chunk = space->chunks;
        space->chunks = chunk->older;
        for (size_t i = 0; i < chunk->used; i++)
            free_edges(chunk->steps[i].edges);
        free(chunk);
    }
    free(space->buckets);
    cache->step_count -= space->step_count;
    memset(space->decoded, 0, space->decoded_end);
    memset(space, 0, offsetof(CodeSpace, decoded));
}

static bool contradicts(const CodeSpace *space, uint32_t offset, const uint8_t *data, size_t size)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= (data[i] ^ space->bytes[offset + i]) & space->decoded[offset + i];
    return difference;
}

static bool dma_is_writing_code(const Core *core, const CodeSpace *space)
{
    uint8_t guards = 0;
    for (uint32_t i = 0; core->dma_batches && i < space->decoded_end; i++)
        guards |= core->guards[i] & space->decoded[i];
    return guards & GUARD_DMA_TARGET;
}

static CodeSpace *fitting_space(const Core *core)
{
    CodeSpace *best = NULL;
    for (size_t i = 0; i < core->cache->spaces.count; i++) {
        CodeSpace *space = core->cache->spaces.items[i];
        if (space->profile == core->profile && (!best || space->step_count > best->step_count) &&
            !contradicts(space, 0, core->sram, space->decoded_end) &&
            !dma_is_writing_code(core, space))
            best = space;
    }
    return best;
}

static CodeSpace *fresh_space(CodeCache *cache)
{
    CodeSpace *oldest = NULL;
    unsigned spare = 0;
    for (size_t i = 0; i < cache->spaces.count; i++) {
        CodeSpace *space = cache->spaces.items[i];
        spare += !space->users;
        if (!space->users && (!oldest || space->last_joined < oldest->last_joined))
            oldest = space;
    }
    if (oldest && spare >= SPARE_SPACES) {
        empty_space(cache, oldest);
        return oldest;
    }
    return *ARRAY_ADD(cache->spaces) = allocate(1, sizeof(CodeSpace));
}

static void join_space(Core *core)
{
    CodeSpace *space = fitting_space(core);
    if (!space)
        space = fresh_space(core->cache);
    space->profile = core->profile;
    space->users++;
    space->last_joined = ++core->cache->joins;
    core->space = space;
    for (uint32_t i = 0; i < space->decoded_end; i++)
        core->guards[i] |= space->decoded[i] & GUARD_CODE;
}

void code_leave_space(Core *core)
{
    if (core->space) {
        core_set_guard(core, 0, core->space->decoded_end, GUARD_CODE, false);
        core->space->users--;
    }
    core->space = NULL;
    core->cursor = core->last_fetch = NULL;
    core->code_is_guarded = false;
    core->pass.lead_in.head = NULL;
    core->memos_made = 0;
}

void code_before_write(Core *core, uint32_t offset, const void *data, size_t size)
{
    const CodeSpace *space = core->space;
    if (space && offset < space->decoded_end && contradicts(space, offset, data, size))
        code_leave_space(core);
}

/* Records that the space now depends on a halfword of this core's SRAM. */
static void note_decoded(Core *core, Step *step, uint32_t offset)
{
    CodeSpace *space = core->space;
    step->awaits_dma |= core->guards[offset] & GUARD_DMA_TARGET;
    if (space->decoded[offset])
        return;
    memset(space->decoded + offset, 0xff, 2);
    memcpy(space->bytes + offset, core->sram + offset, 2);
    space->decoded_end = max_u64(space->decoded_end, offset + 2);
    for (size_t i = 0; i < core->cache->cores.count; i++) {
        Core *user = core->cache->cores.items[i];
        if (user->space != space)
            continue;
        core_set_guard(user, offset, 2, GUARD_CODE, true);
        code_before_write(user, offset, user->sram + offset, 2);
        if (user != core && (user->guards[offset] & GUARD_DMA_TARGET))
            code_leave_space(user);
    }
}

/* ---- The cache as a whole ---- */

void code_cache_clear(CodeCache *cache)
{
    for (size_t i = 0; i < cache->cores.count; i++)
        if (cache->cores.items[i]->space)
            code_leave_space(cache->cores.items[i]);
    for (size_t i = 0; i < cache->spaces.count; i++) {
        empty_space(cache, cache->spaces.items[i]);
        free(cache->spaces.items[i]);
    }
    cache->spaces.count = 0;
}

void code_cache_set_translator(CodeCache *cache, Translator *translator)
{
    code_cache_clear(cache);
    if (cache->translator)
        cache->translator->destroy(cache->translator);
    cache->translator = translator;
}

void code_cache_free(CodeCache *cache)
{
    code_cache_set_translator(cache, NULL);
    free(cache->spaces.items);
    free(cache->cores.items);
}

void code_cache_admit(CodeCache *cache, Core *core)
{
    CodeCache *old = core->cache;
    for (size_t i = 0; old && i < old->cores.count; i++)
        if (old->cores.items[i] == core)
            old->cores.items[i] = old->cores.items[--old->cores.count];
    code_leave_space(core);
    core->cache = cache;
    *ARRAY_ADD(cache->cores) = core;
}

void code_cache_report(CodeCache *cache)
{
    for (size_t i = 0; i < cache->spaces.count; i++)
        report_space(cache, cache->spaces.items[i]);
}

/* ---- Steps ---- */

static Step **bucket_for(const CodeSpace *space, const Context *context)
{
    uint64_t words[sizeof *context / sizeof(uint64_t)];
    memcpy(words, context, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash += (words[i] ^ words[i] >> 29) * (0x9e3779b97f4a7c15 * (2 * i + 1));
    return &space->buckets[(hash >> 32) & (space->bucket_count - 1)];
}

static void put_in_bucket(CodeSpace *space, Step *step)
{
    Step **bucket = bucket_for(space, &step->context);
    step->same_bucket = *bucket;
    *bucket = step;
}

static void grow_buckets(CodeSpace *space)
{
    free(space->buckets);
    space->bucket_count = max_u64(FIRST_BUCKETS, 4 * space->bucket_count);
    space->buckets = allocate(space->bucket_count, sizeof(Step *));
    for (StepChunk *chunk = space->chunks; chunk; chunk = chunk->older)
        for (size_t i = 0; i < chunk->used; i++)
            put_in_bucket(space, &chunk->steps[i]);
}

static Step *make_step(Core *core, const Context *context)
{
    CodeSpace *space = core->space;
    if (!space->chunks || space->chunks->used == CHUNK_STEPS) {
        StepChunk *chunk = allocate(1, sizeof *chunk);
        chunk->older = space->chunks;
        space->chunks = chunk;
    }
    Step *step = &space->chunks->steps[space->chunks->used++];
    space->step_count++;
    core->cache->step_count++;

    step->context = *context;
    step_build(step, core->sram);
    step->hooked = step->insn.length && hooks_contain(core->cache->hooks, context->pc);
    step->countdown = core->cache->translator ? core->cache->translator->warm_up : WARM_UP;
    if (!is_external(context->pc) && step->plain_action != ACTION_LOOP_END) {
        note_decoded(core, step, context->pc);
        if (step->insn.length == 4 && !is_external(context->pc + 2))
            note_decoded(core, step, context->pc + 2);
    }
    code_choose_action(step);
    put_in_bucket(space, step);
    return step;
}

static Step *step_for(Core *core, const Context *context)
{
    if (!core->space)
        join_space(core);
    if (core->space->step_count >= core->space->bucket_count)
        grow_buckets(core->space);
    for (Step *step = *bucket_for(core->space, context); step; step = step->same_bucket)
        if (same_context(&step->context, context))
            return step;
    return make_step(core, context);
}

/* Brings the part of the context that mirrors registers up to date. */
static void refresh_mode(Core *core)
{
    CoreState *state = &core->state;
    Context *context = &state->context;
    uint32_t mode = (state->config & MODE_FROM_CONFIG) |
                    ((state->status & STATUS_AVS) ? MODE_OVERFLOWED : 0) |
                    (state->lc ? MODE_LOOPING : 0) | (core->watches_loads ? MODE_WATCH_LOADS : 0) |
                    (core->communicates ? MODE_COMMUNICATING : 0);
    if (mode == context->mode && !state->lc)
        return; /* narrow stores would stall the wide loads that compare contexts */
    context->mode = mode;
    context->loop_start = state->lc ? state->ls : 0;
    context->loop_end = state->lc ? state->le : 0;
    if (!state->lc && context->sequel == SEQUEL_LOOP_END)
        context->sequel = SEQUEL_NONE;
}

Step *code_find_cursor(Core *core)
{
    refresh_mode(core);
    return core->cursor = step_for(core, &core->state.context);
}

Step *code_link(Core *core, Step *step, unsigned way)
{
    Context next;
    step_successor(step, way, &next);
    return step->next[way] = step_for(core, &next);
}

static Step *follow_edge(Core *core, Step *step, const Context *context)
{
    unsigned passed = 0;
    Edge **link = &step->edges;
    for (; *link && !same_context(&(*link)->to->context, context); link = &(*link)->next)
        passed++;
    Edge *edge = *link;
    if (edge) {
        *link = edge->next;
    } else if (passed == MAX_EDGES) {
        return step_for(core, context);
    } else {
        edge = allocate(1, sizeof *edge);
        edge->to = step_for(core, context);
    }
    edge->count++;
    edge->next = step->edges;
    step->edges = edge;
    return edge->to;
}

Step *code_link_jump(Core *core, Step *step, uint32_t target)
{
    for (Edge *edge = step->edges; edge; edge = edge->next) {
        if (edge->to->context.pc == target) {
            edge->count++;
            return edge->to;
        }
    }
    Context next = step->context;
    context_jump(&next, target);
    return follow_edge(core, step, &next);
}

Step *code_link_line(Core *core, Step *fetch, uint64_t line)
{
    Edge *edge = fetch->edges;
    if (edge && edge->to->context.line == line) {
        edge->count++;
        return edge->to;
    }
    Context next;
    step_successor(fetch, FALL_THROUGH, &next);
    next.line = line;
    return follow_edge(core, fetch, &next);
}

void code_follow_fetch(Core *core)
{
    Step *fetch = core->last_fetch;
    const Context *context = &core->state.context;
    refresh_mode(core);
    core->cursor = fetch ? code_link_line(core, fetch, context->line) : NULL;
    if (!core->cursor || !same_context(&core->cursor->context, context))
        core->cursor = step_for(core, context); /* the host has changed a register meanwhile */
}

void code_follow(Core *core, Step *step)
{
    const Context *context = &core->state.context;
    refresh_mode(core);
    if (!core->space) { /* it has overwritten its code, and `step` belongs to the old space */
        core->cursor = step_for(core, context);
    } else if (has_computed_successor(step)) {
        core->cursor = follow_edge(core, step, context);
    } else {
        Step *next = step->next[FALL_THROUGH];
        if (!next && context->pc == step->context.pc + step->insn.length)
            next = code_link(core, step, FALL_THROUGH);
        core->cursor = next && same_context(&next->context, context) ? next
                       : step->insn.unit == UNIT_MEMORY ? follow_edge(core, step, context)
                                                        : step_for(core, context);
        step->followed[FALL_THROUGH] += core->cursor == next;
    }
}
