#include "board/lanes.h"

#include "core/profile.h"
#include "jit/jit.h"
#include "util/crew.h"
#include "util/numbers.h"

#include <stdlib.h>

enum {
    LEAST_SHARED = 1 << 17, /* cycles that take about as long to run as a thread takes to wake */
};

void lanes_init(Lanes *lanes, Mesh *mesh, unsigned threads)
{
    lanes->count = min_u64(max_u64(threads, 1), mesh->core_count);
    lanes->items = allocate(lanes->count, sizeof(Lane *));
    lanes->least_shared = LEAST_SHARED;
    for (unsigned i = 0; i < lanes->count; i++) {
        lanes->items[i] = allocate(1, sizeof(Lane));
        lanes->items[i]->code.hooks = &lanes->hooks;
    }
    for (unsigned i = 0; i < mesh->core_count; i++) {
        Core *core = &mesh->cores[i];
        core_init(core, i, &mesh->map, &lanes->items[0]->code);
        core->dram = mesh->dram;
        for (unsigned channel = 0; channel < DMA_CHANNELS; channel++)
            core->dma_registers[channel] = mesh->nodes[i].channels[channel].reg;
    }
}

/* The cache goes first, since it hands its last counts to the profiles. */
static void empty_lane(Lane *lane)
{
    code_cache_clear(&lane->code);
    for (size_t i = 0; i < lane->profiles.count; i++)
        profile_free(lane->profiles.items[i]);
    lane->profiles.count = 0;
}

void lanes_free(Lanes *lanes)
{
    crew_free(lanes->crew);
    for (unsigned i = 0; i < lanes->count; i++) {
        Lane *lane = lanes->items[i];
        empty_lane(lane);
        code_cache_free(&lane->code);
        free(lane->profiles.items);
        free(lane->runners.items);
        free(lane);
    }
    free(lanes->items);
    free(lanes->hooks.items);
    free(lanes->profile_groups);
}

void lanes_use_jit(Lanes *lanes, bool uses_jit)
{
    for (unsigned i = 0; i < lanes->count; i++) {
        CodeCache *code = &lanes->items[i]->code;
        if (uses_jit != (code->translator != NULL))
            code_cache_set_translator(code, uses_jit ? jit_new() : NULL);
    }
}

void lanes_hook(Lanes *lanes, uint32_t pc, bool hooked)
{
    if (hooks_change(&lanes->hooks, pc, hooked))
        for (unsigned i = 0; i < lanes->count; i++)
            code_cache_clear(&lanes->items[i]->code);
}

/* ---- Profiles ---- */

static Lane *lane_of(const Core *core)
{
    _Static_assert(offsetof(Lane, code) == 0, "a core's cache is its lane");
    return (Lane *)core->cache;
}

static Profile *profile_in(Lane *lane, unsigned group)
{
    while (lane->profiles.count <= group)
        *ARRAY_ADD(lane->profiles) = profile_new();
    return lane->profiles.items[group];
}

void lanes_start_profiles(Lanes *lanes, Mesh *mesh, const unsigned *groups)
{
    for (unsigned i = 0; i < lanes->count; i++)
        empty_lane(lanes->items[i]);
    free(lanes->profile_groups);
    lanes->profile_groups = allocate(mesh->core_count, sizeof(unsigned));
    for (unsigned i = 0; i < mesh->core_count; i++) {
        unsigned group = lanes->profile_groups[i] = groups ? groups[i] : 0;
        profile_in(lanes->items[0], group);
        mesh->cores[i].profile = profile_in(lane_of(&mesh->cores[i]), group);
    }
}

Profile *lanes_gather_profile(Lanes *lanes, unsigned group)
{
    if (group >= lanes->items[0]->profiles.count)
        return NULL;
    Profile *whole = profile_in(lanes->items[0], group);
    for (unsigned i = 0; i < lanes->count; i++) {
        code_cache_report(&lanes->items[i]->code);
        if (i > 0)
            profile_absorb(whole, profile_in(lanes->items[i], group));
    }
    return whole;
}

/* ---- Rounds ---- */

static bool is_ready_to_run_far(const Lanes *lanes, const Mesh *mesh, const Core *core)
{
    return core_run_length(core) >= lanes->least_shared && core_keeps_to_itself(core) &&
           core_is_running(core) && core->course == COURSE_RUN && outbox_is_empty(&core->outbox) &&
           core->ahead_until + core->outbox.lag <= mesh_present(mesh, core);
}

static void move_to_emptiest_lane(Lanes *lanes, Core *core)
{
    Lane *emptiest = lanes->items[0];
    for (unsigned i = 1; i < lanes->count; i++)
        if (lanes->items[i]->runners.count < emptiest->runners.count)
            emptiest = lanes->items[i];
    code_cache_admit(&emptiest->code, core);
    if (core->profile)
        core->profile = profile_in(emptiest, lanes->profile_groups[core->index]);
    *ARRAY_ADD(emptiest->runners) = core;
}

/* A core keeps its lane, where its code is translated, unless that has more than its share. */
static void share_out(Lanes *lanes, Mesh *mesh, unsigned ready)
{
    size_t share = (ready + lanes->count - 1) / lanes->count;
    ARRAY(Core *) movers = {0};
    for (unsigned i = 0; i < mesh->core_count; i++) {
        Core *core = &mesh->cores[i];
        Lane *lane = lane_of(core);
        if (!is_ready_to_run_far(lanes, mesh, core))
            continue;
        if (lane->runners.count < share)
            *ARRAY_ADD(lane->runners) = core;
        else
            *ARRAY_ADD(movers) = core;
    }
    for (size_t i = 0; i < movers.count; i++)
        move_to_emptiest_lane(lanes, movers.items[i]);
    free(movers.items);
}

static void run_lane(void *lanes, unsigned index)
{
    const Lane *lane = ((Lanes *)lanes)->items[index];
    for (size_t i = 0; i < lane->runners.count; i++)
        core_run_ahead(lane->runners.items[i], 0);
}

void lanes_run_ahead(Lanes *lanes, Mesh *mesh, Core *core, uint64_t safe_until)
{
    unsigned ready = 0;
    if (lanes->count > 1 && is_ready_to_run_far(lanes, mesh, core))
        for (unsigned i = 0; i < mesh->core_count; i++)
            ready += is_ready_to_run_far(lanes, mesh, &mesh->cores[i]);
    if (ready < 2) {
        core_run_ahead(core, safe_until);
        return;
    }
    if (!lanes->crew)
        lanes->crew = crew_new(lanes->count - 1);
    share_out(lanes, mesh, ready);
    crew_run(lanes->crew, run_lane, lanes, lanes->count);
    for (unsigned i = 0; i < lanes->count; i++) {
        Lane *lane = lanes->items[i];
        while (lane->runners.count)
            mesh_release(mesh, lane->runners.items[--lane->runners.count]);
    }
}
