/* Running cores on several host threads.
 *
 * Every core belongs to a lane, and a lane has all that a private run changes beside the core: a
 * code cache and profiles. So lanes can run at the same time, with no locks. All cores start in the
 * first lane, and move only when several are about to run far ahead at once. */
#ifndef EPIEMU_BOARD_LANES_H
#define EPIEMU_BOARD_LANES_H

#include "core/code_cache.h"
#include "mesh/mesh.h"

typedef struct Lane {
    CodeCache code;
    ARRAY(struct Profile *) profiles; /* by group */
    ARRAY(Core *) runners;            /* in the round under way */
} Lane;

typedef struct Lanes {
    Lane **items; /* apart in memory, since different threads write them */
    unsigned count;
    Hooks hooks;
    unsigned *profile_groups; /* by core; NULL while nothing is profiled */
    uint64_t least_shared;    /* the lookahead from which a run is worth another thread */
    struct Crew *crew;        /* made when first needed */
} Lanes;

/* Makes the lanes, and the mesh's cores in the first of them. */
void lanes_init(Lanes *lanes, Mesh *mesh, unsigned threads);
void lanes_free(Lanes *lanes);

/* Runs a core ahead, and with it any others that are as ready to run far. */
void lanes_run_ahead(Lanes *lanes, Mesh *mesh, Core *core, uint64_t safe_until);

/* These three forget all steps and translations if they change anything. */
void lanes_use_jit(Lanes *lanes, bool uses_jit);
void lanes_hook(Lanes *lanes, uint32_t pc, bool hooked);
void lanes_start_profiles(Lanes *lanes, Mesh *mesh, const unsigned *groups);

/* All that the lanes have counted for a group. NULL if there is no such group. */
struct Profile *lanes_gather_profile(Lanes *lanes, unsigned group);

#endif
