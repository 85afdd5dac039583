/* Whether a core only waits: its state repeats for as long as no memory changes. This is for
 * telling people, so it follows a core wherever it goes; rehearsal.h has the quick test for parking
 * one. */
#ifndef EPIEMU_CORE_POLLING_H
#define EPIEMU_CORE_POLLING_H

#include "core/core.h"

/* Reads memory anywhere on the board, with no effect and at no cost. */
typedef struct Peeker {
    uint64_t (*peek)(void *context, Location at, unsigned size);
    void *context;
} Peeker;

/* Whether a settled core repeats itself within `steps`, remote reads included, for as long as no
 * memory changes. *has_timer tells whether a timer is counting down meanwhile. */
bool core_polls(Core *core, const Peeker *peeker, unsigned steps, EpiemuPoll *poll,
                bool *has_timer);

/* Whether, with memory as it stands, one load would read `at` twice within `steps`. */
bool core_rereads(Core *core, const Peeker *peeker, unsigned steps, Location at);

#endif
