/* When to translate, and which translations to keep. */
#include "jit/jit.h"

#include "jit/region.h"
#include "util/numbers.h"

#include <stdlib.h>

enum {
    HOT_EDGE_RATIO = 64, /* edges that were followed this much less often are left out */
    /* Translating a step costs what interpreting about this many does. A region is translated once
     * the interpreter has done that much work, so neither can waste much more than the other. */
    TRANSLATION_COST = 400,
    MOST_CODE = 16 << 20,
    MOST_BACK_OFF = 16,

    /* Entering costs about what interpreting this many steps does. An entry that keeps covering
     * less is given a rest. */
    ENTRY_COST = 8,
    MOST_GAIN = 4096,
    REST = 20000,
};

typedef struct Jit {
    Translator translator;
    size_t code_size;
    uint64_t price; /* of the last region that had to wait */
} Jit;

static size_t size_of(const Region *region)
{
    return region->code.size + region->exits.capacity * sizeof(Exit) +
           region->step_count * sizeof(Block);
}

static void drop_region(Jit *jit, Region **link)
{
    Region *region = *link;
    *link = region->next;
    jit->code_size -= size_of(region);
    jit->translator.is_full = jit->code_size > MOST_CODE;
    region_report(region);
    region_free(region);
}

/* Points steps at the region's entries, and drops the regions that this leaves with none. */
static void adopt(Jit *jit, CodeSpace *space, Region *region)
{
    for (size_t i = 0; i < region->entries.count; i++) {
        JitEntry *entry = &region->entries.items[i];
        if (entry->step->entry)
            entry->step->entry->region->live_entries--;
        entry->step->entry = entry;
        entry->step->countdown = -1;
        entry->gain = MOST_GAIN;
        region->live_entries++;
    }
    region->next = space->regions;
    space->regions = region;
    jit->code_size += size_of(region);
    jit->translator.is_full = jit->code_size > MOST_CODE;
    for (Region **link = &space->regions; *link;) {
        if ((*link)->live_entries)
            link = &(*link)->next;
        else
            drop_region(jit, link);
    }
}

static bool can_afford(const Jit *jit)
{
    return jit->translator.effort >= jit->price || jit->translator.warm_up < WARM_UP;
}

/* The hot code around the cursor, or NULL if it must wait. */
static Region *affordable_region(Jit *jit, Core *core)
{
    if (!can_afford(jit))
        return NULL;
    Region *region = region_grow(core, (uint32_t)jit->translator.warm_up / HOT_EDGE_RATIO + 1);
    jit->price = region->step_count * TRANSLATION_COST;
    if (!can_afford(jit)) {
        region_free(region);
        return NULL;
    }
    jit->translator.effort -= min_u64(jit->price, jit->translator.effort);
    jit->price = 0;
    return region;
}

/* The cursor has been reached often, and either has no code or is where some keeps giving up. */
static void consider(Jit *jit, Core *core)
{
    Step *seed = core->cursor;
    Region *region = affordable_region(jit, core);
    if (!region) {
        seed->countdown = seed->entry ? seed->countdown : WARM_UP;
        return;
    }
    region_analyse(region);
    if (region_emit(region, core)) {
        adopt(jit, core->space, region);
        seed->translations += seed->translations < MOST_BACK_OFF;
    } else {
        seed->countdown = INT32_MAX;
        region_free(region);
    }
}

static void keep_score(JitEntry *entry, const Exit *exit, uint64_t instructions)
{
    Region *region = entry->region;
    region->run_since_leaving += instructions;
    if (exit->reason == EXIT_DEADLINE)
        return;
    region->stay = (7 * region->stay + region->run_since_leaving) / 8;
    region->run_since_leaving = 0;
    if (exit->reason > EXIT_REFUSED)
        return;
    entry->gain = (int32_t)min_u64(MOST_GAIN, (uint64_t)entry->gain + instructions) - ENTRY_COST;
    if (entry->gain < 0) {
        entry->gain = MOST_GAIN / 8;
        entry->step->countdown = REST;
    }
}

/* Whether a way out that was cold has become worth translating the region again for. That takes
 * ever longer, so that two regions cannot keep taking steps from each other. */
static bool has_grown_hot(const Jit *jit, Exit *exit, const Region *region)
{
    uint32_t warm_up = (uint32_t)jit->translator.warm_up;
    if (exit->followed)
        ++*exit->followed;
    bool is_outdated =
        exit->reason == EXIT_COLD || (exit->reason == EXIT_STRAYED && calls_out(exit->step));
    if (!is_outdated || ++exit->count < (warm_up + region->step_count) << exit->step->translations)
        return false;
    exit->count = 0;
    return region->stay < LONG_STAY && !region->is_full;
}

static bool run(Translator *translator, Core *core, uint64_t limit)
{
    Jit *jit = (Jit *)translator;
    CoreState *state = &core->state;
    if (!core->cursor->entry)
        consider(jit, core);
    for (JitEntry *entry; (entry = core->cursor->entry) && core->cursor->countdown < 0;) {
        uint64_t instructions = state->counts[COUNT_INSTRUCTIONS];
        entry->step->countdown = -1;
        if (state->cycle + entry->horizon >= limit)
            break;
        Exit *exit = region_enter(core, entry);
        keep_score(entry, exit, state->counts[COUNT_INSTRUCTIONS] - instructions);
        if (exit->reason == EXIT_OVERFLOW)
            code_find_cursor(core);
        translator->effort += ENTRY_COST;
        if (exit->reason == EXIT_REFUSED)
            return false;
        bool followed_edge = exit->reason == EXIT_COLD && exit->followed;
        if (has_grown_hot(jit, exit, entry->region))
            consider(jit, core);
        if (!followed_edge) /* the next step may be one that only the interpreter can take */
            break;
    }
    return true;
}

static void report(CodeSpace *space)
{
    for (Region *region = space->regions; region; region = region->next)
        region_report(region);
}

static void discard(Translator *translator, CodeSpace *space)
{
    while (space->regions)
        drop_region((Jit *)translator, &space->regions);
}

static void destroy(Translator *translator)
{
    free(translator);
}

Translator *jit_new(void)
{
    Jit *jit = allocate(1, sizeof *jit);
    jit->translator = (Translator){run, report, discard, destroy, WARM_UP};
    return &jit->translator;
}
