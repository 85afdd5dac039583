/* Runs the functions of the images in guests/ on a board. */
#ifndef TESTS_CHIP_RIG_H
#define TESTS_CHIP_RIG_H

#include "support.h"

#include <epiemu/runtime.h>

#define DRAM 0x8f000000U

typedef struct Rig {
    EpiemuBoard *board;
    EpiemuRuntime *runtime;
    EpiemuImage *image;
    unsigned cores; /* that are loaded */
} Rig;

EpiemuImage *open_guest(const char *name);

/* The JIT translates at first sight; a host without it interprets. */
EpiemuConfig rig_config(EpiemuEngine engine, EpiemuSync sync);
Rig rig_with(const char *guest, const EpiemuConfig *config);
Rig rig_new(const char *guest, EpiemuEngine engine, EpiemuSync sync);
void rig_free(Rig *rig);

/* Resets the board, and loads 1 or 16 cores to run the function. */
void rig_load(Rig *rig, const char *function, unsigned cores, uint32_t parameter);

/* Fails the test unless every core runs to its end with its expectations met. */
void rig_run(Rig *rig, uint64_t cycle_limit);

uint32_t read_word(EpiemuBoard *board, uint32_t address);
void write_word(EpiemuBoard *board, uint32_t address, uint32_t value);

static inline uint32_t on_core(unsigned core, uint32_t address)
{
    return (0x808 + core / 4 * 64 + core % 4) << 20 | address;
}

#endif
