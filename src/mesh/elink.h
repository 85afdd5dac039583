/* The eLink: the one way off the chip.
 *
 * Its wires carry one packet at a time, from a short queue. A write takes effect when it enters
 * that queue, and a read takes its data then, so devices see them in one order. Those that find the
 * queue full wait in their nodes, and the routers let them through in turn. */
#ifndef EPIEMU_MESH_ELINK_H
#define EPIEMU_MESH_ELINK_H

#include "mesh/mesh.h"

/* Drops all that waits or is under way. */
void elink_reset(Mesh *mesh);

/* Takes the store that has been put in a node's `leaving`, after `delay` cycles at the soonest. */
void elink_store(Mesh *mesh, unsigned core, uint64_t delay);

/* Has the mesh monitors count an answer on its way to a core. */
void elink_monitor_answer(Mesh *mesh, unsigned core);

/* A DMA channel begins or ceases to wait. When its turn comes, dma_cross_elink() is called. */
void elink_set_waiting(Mesh *mesh, Way way, EpiemuOrigin origin, bool waits);

/* Sends a DMA channel's write, that has waited since `since`, after some fillers. */
void elink_write(Mesh *mesh, const Write *write, unsigned fillers, uint64_t since);

/* The same for its read, before at most one filler. Returns the write that will bring the data to
 * its destination, for the caller to fill in. */
Write *elink_read_for_dma(Mesh *mesh, unsigned core, Memory source, unsigned size, unsigned fillers,
                          uint64_t since);

/* Does what is due now, and goes on for as long as the eLink comes first, before *pause. */
void elink_act(Mesh *mesh, const Moment *pause);

/* When the wires have carried all that they have taken. */
uint64_t elink_quiet_at(const Mesh *mesh);

/* Lets a core use DRAM without taking turns, while nothing else happens on the chip. */
void elink_begin_alone(Mesh *mesh, Core *core);
void elink_end_alone(Mesh *mesh, Core *core);

#endif
