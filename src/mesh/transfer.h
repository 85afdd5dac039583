/* A core's transactions: its loads, stores, TESTSETs and fetches over the mesh. */
#ifndef EPIEMU_MESH_TRANSFER_H
#define EPIEMU_MESH_TRANSFER_H

#include "mesh/mesh.h"

/* Handles the next transaction of a core, whose time has come. That answers it, or else sets the
 * node's `held_until`. The caller then releases the core. */
void transfer_next(Mesh *mesh, Core *core);

/* Handles transactions and plain landings for as long as they come first, and before *pause. It is
 * only quicker than one at a time. It stops when it has emptied a core's outbox, and leaves that
 * core for the caller to release. False if it has done nothing. */
bool transfer_many(Mesh *mesh, const Moment *pause, Core **emptied);

/* Sends a write from its sender's router at `time`. */
void transfer_write(Mesh *mesh, const Write *write, Tick time);

/* Whether all the stores that a core has issued have landed. */
bool transfer_has_landed(const Mesh *mesh, unsigned core);

/* Whether the transactions now under way would change no memory. The cores are settled. */
bool transfer_all_in_vain(Mesh *mesh);

#endif
