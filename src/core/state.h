/* A core's registers, clock and counters: all of it that a board has too. */
#ifndef EPIEMU_CORE_STATE_H
#define EPIEMU_CORE_STATE_H

#include "core/dma_registers.h"
#include "core/step.h"

#include <epiemu/stats.h>

#define NEVER UINT64_MAX

enum {
    STATUS_ACTIVE = 1 << 0,
    STATUS_GID = 1 << 1,
    STATUS_WAND = 1 << 3,
    STATUS_READ_ONLY = 7, /* except through FSTATUS */
    STATUS_INTEGER_FLAGS_SHIFT = 4,
    STATUS_FPU_FLAGS_SHIFT = 8,
    STATUS_CONDITION_FLAGS = 0x7f0,
    STATUS_AVS = 1 << 12,
    STATUS_FPU_STICKY_SHIFT = 13,
    STATUS_EXCAUSE_SHIFT = 16,
    STATUS_BITS = 0xfffff,

    CONFIG_FPU_TRAPS_SHIFT = 1,
    CONFIG_FPU_TRAPS = 7 << CONFIG_FPU_TRAPS_SHIFT,
    CONFIG_TIMERS = 0xff0,
    CONFIG_CTRLMODE_SHIFT = 12,
    CONFIG_ACCEPT_MBKPT = 1 << 23,
    CONFIG_PAUSE_WHEN_HALTED = 1 << 24,

    INTERRUPT_BITS = (1 << EPIEMU_IRQ_COUNT) - 1,
    PROTECTION_PAGE = 0x1000,
    TIMERS = 2,

    /* What a load costs more, through the core's own global address or from a router next door. */
    MESH_LOAD_CYCLES = 13,
    LEAVING_CYCLES = 2, /* of those, from the end of the instruction to its router */
};

typedef enum Exception {
    EXCEPTION_SWI = 1,
    EXCEPTION_UNALIGNED,
    EXCEPTION_FPU,
    EXCEPTION_UNIMPLEMENTED,
} Exception;

typedef enum Counter {
    COUNT_INSTRUCTIONS,
    COUNT_IALU,
    COUNT_FPU,
    COUNT_DUAL,
    COUNT_STALLS, /* one for each EpiemuStall */
    COUNT_IDLE = COUNT_STALLS + EPIEMU_STALL_COUNT,
    COUNT_STOPPED, /* cycles halted, or not yet started */
    COUNT_MESH0,
    COUNT_MESH1,
    COUNTERS
} Counter;

/* Condition flags, as the results they come from: cheaper to write, and seldom read. */
typedef struct Flags {
    int64_t integer;        /* AN is its sign; AZ is whether its low word is zero */
    uint32_t fpu;           /* BN is its top bit; BZ is whether fpu << fpu_zero_shift is zero */
    uint8_t fpu_zero_shift; /* 1 for a float, whose zero has a sign */
    bool fpu_overflow;
    bool carry, overflow;
} Flags;

typedef enum __attribute__((packed)) Wait {
    WAIT_NONE,
    WAIT_LOAD,
    WAIT_FETCH,
    WAIT_STORE, /* for room in the mesh */
    WAIT_TRAP,  /* for its stores to land, before a trap is served */
} Wait;

typedef struct Timer {
    uint64_t seen; /* the total of its event when `count` was last brought up to date */
    uint32_t count;
} Timer;

typedef struct CoreState {
    /* Up to `cycle`, this is what repeats while a core polls. It has no padding. */
    uint32_t r[REGISTER_COUNT + 1]; /* the last is REG_ZERO */
    uint32_t config;
    uint32_t status; /* without the condition flags */
    uint32_t lc, ls, le;
    uint32_t iret, imask, ilat, ipend;
    Flags flags;
    Context context;
    uint32_t memconfig, memstatus, memprotect, meshconfig, multicast;
    uint32_t dma_status[DMA_CHANNELS];
    bool started, halted, in_reset, saw_mbkpt;

    uint64_t cycle; /* when its next instruction starts */
    uint64_t counts[COUNTERS];
    Timer timers[TIMERS];
    Wait wait;
    uint8_t wait_rd, wait_size;
    uint32_t wait_pc; /* the instruction that it waits or idles in */
} CoreState;

#endif
