/* Moving a DMA channel's items. The next one has been located. */
#ifndef EPIEMU_MESH_DMA_MOVE_H
#define EPIEMU_MESH_DMA_MOVE_H

#include "mesh/dma_channel.h"

/* Moves the item within the chip, or has it wait for the eLink. */
void dma_move(const Dma *dma);

/* The eLink has room for it. */
void dma_move_through_elink(const Dma *dma);

/* False if the slave has been overrun. */
bool dma_move_slave_item(const Dma *dma, uint64_t value);

/* Takes the channel out of the mesh's loads and the eLink's queues. */
void dma_leave_mesh(const Dma *dma);

#endif
