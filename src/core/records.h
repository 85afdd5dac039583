/* What is kept beside a core's state in order to run it: its transactions, its history, and what is
 * known of the loop that it waits in. outbox.h, history.h and ahead.h say how they are used. */
#ifndef EPIEMU_CORE_RECORDS_H
#define EPIEMU_CORE_RECORDS_H

#include "core/address_map.h"
#include "core/state.h"

typedef enum __attribute__((packed)) Access {
    ACCESS_STORE,
    ACCESS_LOAD,
    ACCESS_FETCH,
    ACCESS_TESTSET,
    ACCESSES
} Access;

/* The common kinds of transaction, so that the mesh can tell them at a glance. */
typedef enum __attribute__((packed)) Errand {
    ERRAND_OTHER,
    ERRAND_STORE_TO_CORE, /* another one's SRAM, with no control mode */
    ERRAND_READ_CORE,     /* any one's SRAM or registers */
    ERRAND_READ_DRAM,
    ERRAND_FETCH_DRAM,
    ERRAND_STORE_OFF_CHIP,
} Errand;

/* One access of a core that goes over the mesh. */
typedef struct Transaction {
    uint64_t cycle; /* when its instruction ends, by the core's own clock; once the mesh has
                       answered, when the core goes on */
    uint64_t data;  /* what is stored, or what a read is guessed to give, and then what it gave */
    Location at;
    uint32_t pc;
    Access access;
    uint8_t size;
    uint8_t overlap; /* cycles of the pipeline's own stalls that pass while it waits */
    uint8_t control_mode;
    Errand errand;
    uint8_t hops; /* to its target, if that is in the chip */
    uint8_t lead; /* cycles until the mesh handles it: a core is read when the request gets there */
} Transaction;

enum {
    OUTBOX_SIZE = 256,
    STORE_SLOTS = 256,
    DOUBT_SLOTS = 64,
};

/* A core's transactions since its checkpoint. See outbox.h. */
typedef struct Outbox {
    unsigned answered, count;
    uint64_t lag;        /* stalls that the mesh has found, and the core's clock still lacks */
    uint64_t resumed_at; /* by the core's own clock: when the last answered one ended */
    uint64_t most_lag;   /* up to this, a right guess needs only outbox_confirm() */
    uint64_t lag_stalls[ACCESSES];
    uint64_t deadline; /* of the timers, which the lag must not carry the core past */
    unsigned room;     /* for more guesses: OUTBOX_SIZE once a run has begun to guess, or else 0 */
    unsigned guessed;  /* how many of the first it has gone on from */
    _Alignas(64) Transaction items[OUTBOX_SIZE];

    /* Only for guessing. */
    uint8_t last_store[STORE_SLOTS]; /* by a hash of the address: an index into `items` */
    uint16_t doubt[DOUBT_SLOTS];     /* by a hash of the PC: reads that are not to be guessed */
} Outbox;

struct Core;

/* Times an access to DRAM that leaves at `cycle`, unless that takes an event. Returns the cycle at
 * which the core goes on, or 0. */
typedef uint64_t LoneAccess(void *mesh, struct Core *core, uint32_t offset, unsigned size,
                            uint64_t cycle);

/* A core that has the mesh to itself reaches DRAM at once, with no need to guess. */
typedef struct Alone {
    int64_t latency;     /* of a read on an idle eLink */
    int64_t ready_price; /* the same while the eLink is known to be idle, or else UNAFFORDABLE */
    const uint8_t *copy; /* of DRAM, that loads come from and that must agree with it; or NULL */
    intptr_t loads;      /* where they come from, as a distance from the core's SRAM */
    uint64_t load_counts[4], fetch_count; /* at that price, for the mesh to account for; the loads
                                             by the logarithm of their size */

    LoneAccess *read, *write; /* NULL while the core is not alone; the latter also if observed */
    void *mesh;
} Alone;

static inline uint64_t lone_loads(const Alone *alone)
{
    const uint64_t *counts = alone->load_counts;
    return counts[0] + counts[1] + counts[2] + counts[3];
}

#define UNAFFORDABLE ((int64_t)1 << 40)

enum {
    CHECKPOINT_PAGE = 256,
    CHECKPOINT_PAGES = EPIEMU_SRAM_SIZE / CHECKPOINT_PAGE,
    CHECKPOINT_PATIENCE = 6, /* checkpoints without a change before a page is closed again */
};

/* A change that came from outside: bytes of SRAM, or a DMA channel's status. */
typedef struct Input {
    uint64_t cycle;   /* it comes before the instructions that start then or later */
    uint64_t data;    /* if there are more than 8 bytes, where they are in Archive.bytes */
    uint32_t address; /* local */
    uint32_t size;
} Input;

/* A checkpoint, and what has come from outside since. With the outbox, it lets any point of the
 * core's past be worked out again. See history.h. */
typedef struct History {
    bool is_valid;
    bool guarded; /* whether pages that are not open have GUARD_UNSAVED yet */
    unsigned input_count, byte_count;
    unsigned open_count; /* a page is copied when first written */
    CoreState state;
    uint8_t open_pages[CHECKPOINT_PAGES];
    uint8_t unchanged_for[CHECKPOINT_PAGES];
} History;

enum {
    /* A history is ended once it has so many. Until then each DMA channel of the chip may still add
     * one input, and all of them together a copy of SRAM. */
    MANY_INPUTS = 1024,
    MANY_INPUT_BYTES = 2 * EPIEMU_SRAM_SIZE,
    MOST_INPUTS = MANY_INPUTS + 1 + DMA_CHANNELS * EPIEMU_MAX_CORES,
    MOST_INPUT_BYTES = MANY_INPUT_BYTES + EPIEMU_SRAM_SIZE,
};

/* The bulk of a history. It is apart, so that a core which never runs touches few of the host's
 * pages. */
typedef struct Archive {
    _Alignas(64) uint8_t sram[EPIEMU_SRAM_SIZE];
    Input inputs[MOST_INPUTS];
    uint8_t bytes[MOST_INPUT_BYTES];
} Archive;

enum {
    MOST_POLLED = 16
};

/* A doubleword of SRAM that a wait loop uses. */
typedef struct Polled {
    uint16_t offset;
    bool is_written;
    bool is_used_later; /* than in the pass's first instruction */
} Polled;

/* The way from where a core stands into a wait loop. Compilers often test once before a loop, and
 * the pipeline is in another state at first. */
typedef struct LeadIn {
    uint32_t cycles; /* 0 for none */
    FixedCounts counts;
    Step *head; /* of the loop; NULL to look it up */
} LeadIn;

/* One pass of a wait loop. The core repeats itself, so any number of them can be skipped. */
typedef struct Pass {
    uint64_t cycles;
    uint64_t counts[COUNTERS];
    uint64_t until;            /* when a timer spoils it */
    uint8_t banks;             /* a bit for each that it reads, writes or runs from */
    bool is_at_start;          /* the core stands there */
    bool reads_register_later; /* than in its first instruction */
    uint8_t polled_count;
    Polled polled[MOST_POLLED];
    LeadIn lead_in;
    uint8_t state[offsetof(CoreState, cycle)]; /* after the lead-in, or for a Spin or a Memo */
} Pass;

/* What a store that was run ahead has replaced, in a doubleword that others read. */
typedef struct OldValue {
    uint64_t cycle, value;
    uint16_t offset;
    uint8_t size;
} OldValue;

enum {
    MOST_OLD_VALUES = 64
};

/* They are in Core.old_items. */
typedef struct OldValues {
    unsigned count;
    bool has_gaps; /* stores have been skipped */
} OldValues;

/* In Core.contests. */
enum {
    CONTEST_USES = 0x7f,  /* left, with no contact, until GUARD_CONTESTED lapses */
    CONTEST_READS = 0x80, /* others only read it, so the core may run ahead and keep OldValues */
};

/* A read over the mesh that a core keeps making, with nothing else in between. */
typedef struct Spin {
    uint64_t answer;      /* that its Pass was rehearsed with */
    uint64_t passes;      /* answered, that the core's state does not show yet */
    uint64_t answered_at; /* the last of them */
    uint8_t read_cycles;
    bool repeats; /* further passes with that answer are the same, and change nothing more */
} Spin;

/* What the scheduler does with a core once its outbox is empty. */
typedef enum __attribute__((packed)) Course {
    COURSE_RUN,
    COURSE_TURN,   /* its next step needs the whole chip to stand at its cycle */
    COURSE_PARKED, /* it repeats a Pass until something that it reads changes */
    COURSE_SPIN,   /* the same, but each Pass ends in a read over the mesh */
} Course;

/* A long wait loop that has been rehearsed, with all that its pass depends on. */
typedef struct Memo {
    const Step *step;
    RegisterSet registers;
    uint64_t polled_values[MOST_POLLED], polled_bits[MOST_POLLED];
    Pass pass; /* its `state` is the core's */
} Memo;

enum {
    MEMOS = 8
};

/* What decides how a core is run. It only affects speed. Its lengths are in cycles. */
typedef struct Pace {
    uint64_t lookahead;   /* grows while runs stand, and shrinks when one is undone */
    uint64_t streak;      /* since the core last had to stop */
    uint64_t effort;      /* the same, with the cost of beginning each run */
    uint64_t next_trial;  /* the effort at which to look for a wait loop again */
    uint64_t sociability; /* grows when the core meets others, and shrinks while it does not */
    uint64_t repeats;     /* runs in a row that ended with nothing sent */
    bool was_woken;
    uint64_t right_guesses; /* or not yet tested, since the last wrong one */
    uint16_t doubt;         /* what the next wrong one earns its load */
} Pace;

#endif
