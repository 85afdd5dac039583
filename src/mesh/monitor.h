/* The mesh monitors: a core's timers can count the on-chip writes that enter its router, or the
 * cycles that they wait there. The manual does not say whether a direction names a router's input
 * or its output; we take the input. */
#ifndef EPIEMU_MESH_MONITOR_H
#define EPIEMU_MESH_MONITOR_H

#include "mesh/mesh.h"

/* Counts a write or a read's answer in every router on its way. It waits in the last one. Call it
 * only while mesh->state.monitors is not zero. */
void monitor_write(Mesh *mesh, Place from, unsigned to, uint64_t wait_cycles);

#endif
