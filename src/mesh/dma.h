/* The two DMA channels of each core. (Epiphany Architecture Reference, section 8.)
 *
 * An item is read and written in one go, at the channel's pace, unless it comes from beyond the
 * eLink. dma.c has the registers and descriptors, and dma_move.c the items.
 *
 * Guesses: a descriptor takes four clocks to fetch; a zero count moves nothing; any write to CONFIG
 * ends the error state. */
#ifndef EPIEMU_MESH_DMA_H
#define EPIEMU_MESH_DMA_H

#include "mesh/mesh.h"

/* `at` is a DMA register, other than AUTO0. */
void dma_write_register(Mesh *mesh, EpiemuOrigin writer, Location at, uint32_t value);

/* A write to AUTO0, and with it AUTO1. */
void dma_write_slave_data(Mesh *mesh, Location at, uint64_t value);

/* The channel that is first on the agenda does what is due. */
void dma_act(Mesh *mesh);

/* The eLink lets a waiting channel's next item through. */
void dma_cross_elink(Mesh *mesh, unsigned core, unsigned number);

/* All the items that a channel has asked for have come back through the eLink. */
void dma_all_delivered(Mesh *mesh, unsigned core, unsigned number);

/* The core is no longer halted. */
void dma_resume(Mesh *mesh, unsigned core);

/* The core is being reset. */
void dma_reset(Mesh *mesh, unsigned core);

/* Whether the channel will do more by itself. */
bool dma_is_active(const Channel *channel);

/* Whether it has followed more descriptors than SRAM can hold, and so goes round in a circle. */
bool dma_is_circling(const Channel *channel);

EpiemuDmaStats dma_stats(const Mesh *mesh, const Channel *channel);

#endif
