/* Seeded random guest programs: endless, and made of everything that the engines and the scheduler
 * treat specially. They do nothing useful; two ways of running one must agree. */
#ifndef TESTS_ENGINES_RANDOM_PROGRAM_H
#define TESTS_ENGINES_RANDOM_PROGRAM_H

#include <epiemu/board.h>

enum {
    WITH_FLOAT = 1 << 0,
    WITH_TIMERS = 1 << 1,
    WITH_DRAM_DATA = 1 << 2,
    WITH_DRAM_CODE = 1 << 3,
    WITH_NEIGHBOURS = 1 << 4, /* remote accesses, DMA, waiting for flags, and idling */
    WITH_SELF_MODIFICATION = 1 << 5,
    WITH_OVERFLOW = 1 << 6, /* large numbers from the start */
    WITH_TRAFFIC = 1 << 7,  /* neighbours far more often, and seldom an interrupt */
    WITH_ANY = (1 << 8) - 1,
};

enum {
    RANDOM_LOOP = 0x680, /* where the endless loop starts */
    RANDOM_DESCRIPTOR = 0x5100,
};

/* The part of DRAM that these programs use. */
#define RANDOM_DRAM_BASE 0x8e000000U
#define RANDOM_DRAM_SIZE 0x50000U

/* Loads and starts a core. The first `cores` cores of a Parallella may be its neighbours. */
void load_random_program(EpiemuBoard *board, unsigned core, unsigned cores, uint64_t seed,
                         unsigned features);

#endif
