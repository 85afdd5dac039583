/* One DMA channel, as dma.c, dma_move.c and dma_batch.c share it. */
#ifndef EPIEMU_MESH_DMA_CHANNEL_H
#define EPIEMU_MESH_DMA_CHANNEL_H

#include "mesh/route.h"

typedef struct Dma {
    Mesh *mesh;
    Channel *channel;
    unsigned core, number;
} Dma;

static inline Dma dma_at(Mesh *mesh, unsigned core, unsigned number)
{
    return (Dma){mesh, &mesh->nodes[core].channels[number], core, number};
}

/* Among all the channels of the chip. */
static inline unsigned dma_index(const Dma *dma)
{
    return dma->core * DMA_CHANNELS + dma->number;
}

static inline EpiemuOrigin dma_origin(const Dma *dma)
{
    return (EpiemuOrigin){(EpiemuAgent)(EPIEMU_AGENT_DMA0 + dma->number), dma->core,
                          dma->channel->start_pc};
}

/* Has dma_act() called for it in a later cycle, or NEVER. */
static inline void dma_schedule(const Dma *dma, uint64_t cycle)
{
    agenda_set_channel(&dma->mesh->agenda, dma_index(dma), cycle);
}

static inline int32_t dma_inner_stride(const Channel *channel, DmaSide side)
{
    return dma_stride(channel->reg[DMA_CONFIG], channel->reg[DMA_STRIDE], side, false);
}

/* Where one side of an item of the present row is, counted from the next. */
static inline Location dma_locate(const Dma *dma, DmaSide side, unsigned item)
{
    const Channel *channel = dma->channel;
    uint32_t address =
        channel->reg[DMA_SOURCE + side] + item * (uint32_t)dma_inner_stride(channel, side);
    return locate(&dma->mesh->map, dma->core, address & -dma_item_size(channel->reg[DMA_CONFIG]));
}

/* Real channels take up one transaction more after every fifteen items, the first time before the
 * seventeenth. These are the transactions, fillers included, that come before an item. */
static inline uint32_t dma_slots_before(uint32_t item)
{
    enum {
        ITEMS_A_FILLER = 15
    };
    return item + (item ? (item - 1) / ITEMS_A_FILLER : 0);
}

/* The transactions that the next items take. */
static inline unsigned dma_slots_for(const Channel *channel, unsigned items)
{
    return dma_slots_before(channel->moved + items) - dma_slots_before(channel->moved);
}

/* Moves the registers past items that have been located. After a row's last item the outer strides
 * apply, instead of the inner ones. */
ALWAYS_INLINE void dma_step_registers(Channel *channel, unsigned items)
{
    uint32_t *reg = channel->reg;
    channel->moved += items;
    channel->stats.bytes += (uint64_t)items * channel->item_size;
    channel->located -= items;
    if (channel->located) {
        for (DmaSide side = DMA_FROM; side <= DMA_TO; side++) {
            reg[DMA_SOURCE + side] += items * (uint32_t)channel->strides[side];
            channel->sides[side].offset += items * (uint32_t)channel->strides[side];
        }
        reg[DMA_COUNT] -= items;
        return;
    }
    uint32_t rows = dma_outer_count(reg[DMA_COUNT]);
    bool ends_row = items >= dma_inner_count(reg[DMA_COUNT]);
    for (DmaSide side = DMA_FROM; side <= DMA_TO; side++) {
        uint32_t inner = dma_inner_stride(channel, side);
        uint32_t outer = dma_stride(reg[DMA_CONFIG], channel->outer_stride, side, true);
        reg[DMA_SOURCE + side] += (items - 1) * inner + (ends_row ? outer : inner);
    }
    if (!ends_row)
        reg[DMA_COUNT] -= items;
    else
        reg[DMA_COUNT] = rows > 1 ? (rows - 1) << 16 | channel->row_length : 0;
}

/* The same for items of its stream, which are `period` apart. Puts it back on the agenda. */
static inline void dma_step_stream(const Dma *dma, unsigned items, Tick period)
{
    Channel *channel = dma->channel;
    const Stream *stream = &channel->stream;
    unsigned slots = dma_slots_for(channel, items);
    Node *nodes = dma->mesh->nodes;
    if (stream->from != stream->owner && stream->to == stream->owner)
        nodes[stream->owner].sent[stream->from].reads += slots;
    else
        nodes[stream->from].sent[stream->to].writes += slots;
    route_add_wait(&nodes[stream->from], &nodes[stream->to], EPIEMU_CMESH,
                   slots * (period - channel->bank_wait - stream->pace));
    dma_step_registers(channel, items);
    channel->due += slots * period;
    dma_schedule(dma, cycle_of(channel->due));
}

#endif
