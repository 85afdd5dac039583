/* The step graphs of a board's cores.
 *
 * Cores share a CodeSpace, and with it translations, for as long as their SRAM agrees with every
 * byte that it has decoded. A core that overwrites such a byte, or turns out to hold other code,
 * leaves for a space that fits it. Code from outside the core needs no such care: its bytes are
 * part of the context. */
#ifndef EPIEMU_CORE_CODE_CACHE_H
#define EPIEMU_CORE_CODE_CACHE_H

#include "core/core.h"
#include "core/hooks.h"
#include "util/alloc.h"

enum {
    MAX_STEPS = 128 * 1024, /* 22 MB */
    WARM_UP = 300,          /* arrivals at a step before it is looked at */
};

/* What the core needs of a JIT. */
typedef struct Translator {
    /* Called when the cursor's countdown has run out. Runs translated code if there is any, never
     * starting an instruction at `limit` or later, and leaves the cursor where it stopped. False if
     * the step there needs core_step(). */
    bool (*run)(struct Translator *self, Core *core, uint64_t limit);

    /* Adds what translated code has counted to the profile counts of its steps. */
    void (*report)(struct CodeSpace *space);

    void (*discard)(struct Translator *self, struct CodeSpace *space);
    void (*destroy)(struct Translator *self);
    int32_t warm_up; /* a new step's countdown */
    uint64_t effort; /* work that translating might save, in interpreted steps */
    bool is_full;    /* asks for the cache to be emptied */
} Translator;

typedef struct CodeSpace {
    unsigned users;
    uint64_t last_joined;
    struct Profile *profile;
    Step **buckets;
    size_t bucket_count, step_count;
    struct StepChunk *chunks;
    struct Region *regions; /* the translator's */
    uint32_t decoded_end;
    uint8_t decoded[EPIEMU_SRAM_SIZE]; /* 0xff where `bytes` has been decoded */
    uint8_t bytes[EPIEMU_SRAM_SIZE];
} CodeSpace;

typedef struct CodeCache {
    ARRAY(Core *) cores;
    Translator *translator; /* NULL to interpret */
    ARRAY(CodeSpace *) spaces;
    const Hooks *hooks; /* clear the cache when they change */
    size_t step_count;
    uint64_t joins;
} CodeCache;

/* Forgets all steps and translations. Not while a core is running. */
void code_cache_clear(CodeCache *cache);
void code_cache_free(CodeCache *cache);

/* Keeps the cache within its bound. Like code_cache_clear(), not while a step is in hand. */
static inline void code_cache_trim(CodeCache *cache)
{
    if (cache->step_count > MAX_STEPS || (cache->translator && cache->translator->is_full))
        code_cache_clear(cache);
}

/* Takes a core from whichever cache it has used so far. */
void code_cache_admit(CodeCache *cache, Core *core);

/* Clears the cache, and takes over the translator, which may be NULL. */
void code_cache_set_translator(CodeCache *cache, Translator *translator);

/* Moves the counts of every step into the profiles. */
void code_cache_report(CodeCache *cache);

Step *code_find_cursor(Core *core);

/* The step that the core runs next. */
static inline Step *code_cursor(Core *core)
{
    return core->cursor ? core->cursor : code_find_cursor(core);
}

static inline void code_move_cursor(Core *core, Step *step)
{
    core->cursor = step;
    core->state.context = step->context;
}

/* Makes and returns step->next[way]. */
Step *code_link(Core *core, Step *step, unsigned way);

static inline Step *code_successor(Core *core, Step *step, unsigned way)
{
    return step->next[way] ? step->next[way] : code_link(core, step, way);
}

/* The step that a JR or JALR goes to. */
Step *code_link_jump(Core *core, Step *step, uint32_t target);

/* The step that follows a fetch which gives this line. */
Step *code_link_line(Core *core, Step *fetch, uint64_t line);

/* Finds the cursor after the slow path has run `step`, and records the edge. */
void code_follow(Core *core, Step *step);

/* Finds the cursor once a line of code has come over the mesh. */
void code_follow_fetch(Core *core);

/* Call before the core's SRAM changes. */
void code_before_write(Core *core, uint32_t offset, const void *data, size_t size);

void code_leave_space(Core *core);

static inline void code_choose_action(Step *step)
{
    bool is_slow = step->hooked || step->unchecked_loop || step->awaits_dma;
    step->action = is_slow ? ACTION_SLOW : step->plain_action;
}

#endif
