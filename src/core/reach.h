/* Loads, stores and fetches beyond plain SRAM that a core can make without stopping. Both engines
 * call these, and then move the data themselves. */
#ifndef EPIEMU_CORE_REACH_H
#define EPIEMU_CORE_REACH_H

#include "core/code_cache.h"

typedef struct Reached {
    uint8_t *bytes; /* where the item is read or written; NULL if it takes core_step() */
    uint64_t stall; /* already in the core's counters, and for the caller to add to its clock */
} Reached;

/* `cycle` is when the step starts. */
typedef Reached Reacher(Core *core, Step *step, uint32_t address, uint64_t cycle);
Reacher core_reach, core_reach_line;

/* The pipeline's own stalls for a load, which pass unnoticed while it crosses the mesh. */
static inline unsigned overlap_of(const Step *load, const Step *user)
{
    return load->counts[COUNT_STALLS + EPIEMU_STALL_BYTE_LOAD] +
           user->counts[COUNT_STALLS + EPIEMU_STALL_LOAD_USE];
}

static inline unsigned load_overlap(Core *core, Step *load)
{
    return overlap_of(load, code_successor(core, load, FALL_THROUGH));
}

#endif
