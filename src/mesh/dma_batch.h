/* A short cut for DMA within the chip: a *batch* of a row's items is copied all at once, when the
 * last of them is due.
 *
 * Meanwhile its two ranges are guarded. Whoever comes to them, or to the channel's registers, first
 * *recalls* the batch: the items that are due by then are copied, and the rest go on afresh. So
 * nobody can tell it from moving item by item. */
#ifndef EPIEMU_MESH_DMA_BATCH_H
#define EPIEMU_MESH_DMA_BATCH_H

#include "mesh/dma_channel.h"

typedef struct Batches Batches;

Batches *batches_new(unsigned cores);
void batches_free(Batches *batches, unsigned cores);

/* Tries to begin a batch of at most `items` with the one that is due now. */
bool batches_begin(const Dma *dma, unsigned items, Tick period);

/* Recalls the channel's batch. False if it has none. */
bool batches_end(const Dma *dma);

/* Those of a core's channels, and those from or to its SRAM. */
void batches_recall(Mesh *mesh, unsigned core);

void batches_recall_all(Mesh *mesh);

/* Those whose streams no longer have the same period. */
void batches_recall_changed(Mesh *mesh);

#endif
