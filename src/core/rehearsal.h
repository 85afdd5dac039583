/* Looking at what a core would do next if it were left alone, without changing it. A rehearsal
 * covers a few instructions, and ends at the first that would reach beyond the core. */
#ifndef EPIEMU_CORE_REHEARSAL_H
#define EPIEMU_CORE_REHEARSAL_H

#include "core/core.h"

enum {
    LONGEST_PASS = 128, /* steps */
    SHORT_PASS = 8,     /* rehearsing one costs less than a run */
};

/* Whether a running core comes back to the state it is in, for as long as its SRAM and its DMA
 * status stay as they are. If so, sets core->pass. */
bool rehearse_wait_loop(Core *core, unsigned most_steps);

/* The same for a short loop that is known, and that the core is about to enter. */
bool rehearse_lead_in(Core *core);

/* The same for a long loop that has been rehearsed before, if nothing that it uses has changed. */
bool recall_wait_loop(Core *core);

/* Whether a core that waits for a read would, given this answer, only come back to the same read.
 * If so, sets core->pass and core->spin. */
bool rehearse_spin(Core *core, const Transaction *read, uint64_t answer);

enum {
    EVERY_CYCLE = 256
};

/* The shares of cycles, out of EVERY_CYCLE, in which a core takes a bank of its SRAM. */
typedef struct BankUse {
    unsigned data, fetch;
} BankUse;

/* Over the next 32 cycles. */
BankUse rehearse_bank_use(Core *core, unsigned bank);

#endif
