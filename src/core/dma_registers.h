/* The registers of a DMA channel, and their fields. (Epiphany Architecture Reference, section 8.)
 */
#ifndef EPIEMU_CORE_DMA_REGISTERS_H
#define EPIEMU_CORE_DMA_REGISTERS_H

#include <epiemu/registers.h>

#include <stdbool.h>
#include <stdint.h>

enum {
    DMA_CHANNELS = 2
};

typedef enum DmaRegister {
    DMA_CONFIG,
    DMA_STRIDE,
    DMA_COUNT,
    DMA_SOURCE,
    DMA_DESTINATION,
    DMA_AUTO0,
    DMA_AUTO1,
    DMA_STATUS,
    DMA_REGISTERS
} DmaRegister;

enum {
    DMA_CONFIG_ENABLE = 1 << 0,
    DMA_CONFIG_MASTER = 1 << 1,
    DMA_CONFIG_CHAIN = 1 << 2,
    DMA_CONFIG_STARTUP = 1 << 3,
    DMA_CONFIG_INTERRUPT = 1 << 4,
    DMA_CONFIG_SIZE_SHIFT = 5,
    DMA_CONFIG_MESSAGE = 1 << 10,
    DMA_CONFIG_STRIDE_SHIFTS = 12, /* inner source and destination, then the outer two */
    DMA_CONFIG_THROTTLE = 0xfff0,  /* what these bits mean in a write with STARTUP */
    DMA_DESCRIPTOR_SHIFT = 16,     /* in CONFIG the next one, and in STATUS the current */
};

/* The low bits of STATUS. */
typedef enum DmaState {
    DMA_STATE_IDLE = 0,
    DMA_STATE_FETCHING = 1,
    DMA_STATE_ACTIVE = 5,
    DMA_STATE_SLAVE = 6,
    DMA_STATE_DRAINING = 0xa, /* in message mode, until its data has arrived */
    DMA_STATE_PAUSED = 0xb,
    DMA_STATE_ERROR = 0xd,
} DmaState;

typedef enum DmaSide {
    DMA_FROM,
    DMA_TO
} DmaSide;

static inline bool is_dma_register(uint32_t address)
{
    return address >= EPIEMU_REG_DMA0CONFIG && address <= EPIEMU_REG_DMA1STATUS;
}

static inline bool is_dma_status(uint32_t address)
{
    return address == EPIEMU_REG_DMA0STATUS || address == EPIEMU_REG_DMA1STATUS;
}

static inline unsigned dma_channel_at(uint32_t address)
{
    return (address - EPIEMU_REG_DMA0CONFIG) / 4 / DMA_REGISTERS;
}

static inline DmaRegister dma_register_at(uint32_t address)
{
    return (DmaRegister)(address / 4 % DMA_REGISTERS);
}

static inline DmaState dma_state(uint32_t status)
{
    return (DmaState)(status & 15);
}

/* A channel in error has stopped, though the SDK's test for "busy" never sees it end. */
static inline bool dma_state_is_busy(DmaState state)
{
    return state != DMA_STATE_IDLE && state != DMA_STATE_ERROR;
}

static inline unsigned dma_item_size(uint32_t config)
{
    return 1U << (config >> DMA_CONFIG_SIZE_SHIFT & 3);
}

/* `strides` has both sides' inner strides, or both outer ones. */
static inline int32_t dma_stride(uint32_t config, uint32_t strides, DmaSide side, bool is_outer)
{
    uint32_t stride = strides >> 16 * side;
    bool is_shifted = config >> (DMA_CONFIG_STRIDE_SHIFTS + 2 * is_outer + side) & 1;
    return is_shifted ? (int32_t)(stride << 16) : (int16_t)stride;
}

static inline uint32_t dma_inner_count(uint32_t count)
{
    return count & 0xffff;
}

static inline uint32_t dma_outer_count(uint32_t count)
{
    return count >> 16;
}

static inline uint32_t dma_items_left(uint32_t count, uint32_t row_length)
{
    uint32_t rows = dma_outer_count(count);
    return (rows ? (rows - 1) * row_length : 0) + dma_inner_count(count);
}

#endif
