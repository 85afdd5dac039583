#include "probe/dma_transfer.h"

#include "core/dma_registers.h"
#include "util/numbers.h"

#include <epiemu/runtime.h>

enum {
    CHANNEL_SPACING = EPIEMU_REG_DMA1CONFIG - EPIEMU_REG_DMA0CONFIG,
    OUTER_STRIDES_OFFSET = 12, /* in a descriptor; they have no register */
};

static uint32_t channel_register(EpiemuBoard *board, const EpiemuOrigin *channel, uint32_t dma0_reg)
{
    return epiemu_register(board, channel->core,
                           dma0_reg + CHANNEL_SPACING * dma_channel(channel->agent));
}

DmaTransfer started_transfer(EpiemuBoard *board, const EpiemuOrigin *channel)
{
    uint32_t config = channel_register(board, channel, EPIEMU_REG_DMA0CONFIG);
    uint32_t counts = channel_register(board, channel, EPIEMU_REG_DMA0COUNT);
    uint32_t source = channel_register(board, channel, EPIEMU_REG_DMA0SRCADDR);
    uint32_t destination = channel_register(board, channel, EPIEMU_REG_DMA0DSTADDR);
    uint32_t inner = channel_register(board, channel, EPIEMU_REG_DMA0STRIDE);
    uint32_t descriptor =
        channel_register(board, channel, EPIEMU_REG_DMA0STATUS) >> DMA_DESCRIPTOR_SHIFT;
    uint32_t outer = 0;
    epiemu_read(board, channel->core, descriptor + OUTER_STRIDES_OFFSET, &outer, sizeof outer);

    return (DmaTransfer){
        .source = {epiemu_global_address(board, channel->core, source),
                   dma_stride(config, inner, DMA_FROM, false),
                   dma_stride(config, outer, DMA_FROM, true)},
        .destination = {epiemu_global_address(board, channel->core, destination),
                        dma_stride(config, inner, DMA_TO, false),
                        dma_stride(config, outer, DMA_TO, true)},
        .item_size = dma_item_size(config),
        .inner_count = dma_inner_count(counts),
        .outer_count = dma_outer_count(counts),
        .is_master = config & DMA_CONFIG_MASTER,
    };
}

bool is_dma_busy(EpiemuBoard *board, const EpiemuOrigin *channel)
{
    return dma_state_is_busy(dma_state(channel_register(board, channel, EPIEMU_REG_DMA0STATUS)));
}

uint64_t dma_bytes_issued(EpiemuBoard *board, const EpiemuOrigin *channel,
                          const DmaTransfer *transfer)
{
    uint32_t counts = channel_register(board, channel, EPIEMU_REG_DMA0COUNT);
    uint64_t items_left = dma_items_left(counts, transfer->inner_count);
    return dma_size(transfer) - min_u64(dma_size(transfer), items_left * transfer->item_size);
}
