/* One eCore. It runs by itself for as long as what it does is private, and never calls out: what
 * the rest of the chip could notice goes into its outbox, or waits for the core's turn and comes
 * back as a Request. */
#ifndef EPIEMU_CORE_CORE_H
#define EPIEMU_CORE_CORE_H

#include "core/address_map.h"
#include "core/dma_registers.h"
#include "core/step.h"
#include "util/alloc.h"
#include "util/items.h"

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

/* Why a store to a byte of SRAM, or a load, must take the slow path. */
enum {
    GUARD_CODE = 1,
    GUARD_UNSAVED = 2, /* not yet in the checkpoint */
    GUARD_PROTECTED = 4,
    GUARD_WATCH_WRITES = 8,
    GUARD_WATCH_READS = 16,

    /* These are set for whole doublewords. */
    GUARD_CONTESTED = 32,  /* a flag or the like, which the core uses only in time order */
    GUARD_DMA_SOURCE = 64, /* DMA has moved items from or to here, and is yet to copy them */
    GUARD_DMA_TARGET = 128,
    GUARD_DMA = GUARD_DMA_SOURCE | GUARD_DMA_TARGET,
};

/* The guards that a load has to look at. */
static inline unsigned load_guards(uint32_t mode)
{
    return ((mode & MODE_WATCH_LOADS) ? GUARD_WATCH_READS : 0) |
           ((mode & MODE_COMMUNICATING) ? GUARD_CONTESTED | GUARD_DMA_TARGET : 0);
}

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

enum {
    CONTROL_MULTICAST = 3,
    CONTROL_MESSAGE = 12,
};

/* How the mesh treats the core's remote stores. */
static inline unsigned control_mode(const CoreState *state)
{
    return state->config >> CONFIG_CTRLMODE_SHIFT & 15;
}

typedef enum RequestKind {
    REQUEST_NONE,
    REQUEST_MESH,     /* it leaves the core waiting for a transaction */
    REQUEST_REGISTER, /* a write, not yet made, to one of its own registers that others depend on */
    REQUEST_WATCHED,  /* a local access, already made */
    REQUEST_FAULT,    /* the instruction has not run, unless it is BKPT */
    REQUEST_TRAP,     /* `data` is its number */
    REQUEST_INTERRUPT,
    REQUEST_RETURN,
    REQUEST_IDLE,
    REQUEST_MBKPT,
    REQUEST_WAND,
    REQUEST_SYNC,
} RequestKind;

typedef struct Request {
    RequestKind kind;
    EpiemuFaultKind fault;
    uint32_t pc;
    uint32_t address; /* aligned; set for every memory instruction */
    Location location;
    uint8_t size;
    uint8_t misalignment; /* the low bits that were dropped */
    uint8_t overlap;      /* see Transaction */
    Access access;
    uint64_t data;
} Request;

/* TESTSET works only on the global address of a core's memory. */
static inline bool is_stray_testset(const Request *request)
{
    return request->kind == REQUEST_MESH && request->access == ACCESS_TESTSET &&
           (is_local(request->address) || is_off_chip(request->location));
}

enum {
    SRAM_WORDS = EPIEMU_SRAM_SIZE / 4,
    STAMP_ERROR = 8, /* translated code stamps a word less than this much too late */
};

/* Another core, once an access to its SRAM has been guessed. */
typedef struct Target {
    uint16_t core;
    uint8_t hops; /* 0 until then */
    uint8_t lead; /* of a read */
} Target;

typedef struct Core {
    CoreState state;

    Step *cursor;     /* the step for state.context, or NULL to look it up */
    Step *last_fetch; /* whose edges remember where its lines have led; may be NULL */
    struct CodeSpace *space;
    struct CodeCache *cache;
    struct Profile *profile;
    int64_t weight;     /* what an execution adds to the profile: not 1 when undoing or skipping */
    uint32_t spills[3]; /* scratch for translated code */
    uint32_t id;
    const AddressMap *map;
    uint8_t *dram;
    const uint32_t *dma_registers[DMA_CHANNELS]; /* the mesh's; only good in the core's turn */

    /* For observers. */
    unsigned hooks; /* on every instruction, if not zero */
    bool announces; /* interrupts and RTI wait their turn */

    /* The run under way. */
    bool is_replaying;     /* it goes over old ground, where nothing is sent or reported */
    bool may_guess;        /* it goes on after a transaction, without waiting for the mesh */
    bool is_too_early;     /* core_reach() has found that the next step must wait */
    bool read_changing;    /* set by reading a register that changes by itself */
    uint64_t limit;        /* of the stretch in hand; negated, for translated code */
    uint64_t safe_until;   /* nothing else on the chip happens before this cycle */
    uint64_t known_stalls; /* a running sum of those that core_reach() has charged */
    Alone alone;

    Pace pace;
    Spin spin;
    Pass pass;
    unsigned memos_made; /* the last MEMOS of them are kept */
    OldValues old_values;
    History history;

    /* How it is being run: see ahead.h. The mesh looks at these for every transaction. */
    _Alignas(64) uint64_t
        ahead_until;    /* by its own clock: instructions from here on have not run */
    uint32_t run_start; /* the low bits of the cycle before the last run */
    unsigned index;
    unsigned dma_batches; /* that have GUARD_DMA on its SRAM */
    Course course;
    bool watches_loads;   /* an observer does */
    bool communicates;    /* its code notes when it uses each word of SRAM, and may guess */
    bool code_is_guarded; /* GUARD_CODE is still on all that it has run ahead */
    Outbox outbox;

    /* The gaps keep a word's four places from competing for one set of the host's cache. */
    _Alignas(64) uint8_t sram[EPIEMU_SRAM_SIZE];
    uint8_t first_gap[1088];
    uint8_t guards[EPIEMU_SRAM_SIZE];
    uint8_t second_gap[1088];
    uint32_t read_at[SRAM_WORDS]; /* the low bits of the core's own clock, negated */
    uint8_t third_gap[1088];
    uint32_t written_at[SRAM_WORDS];
    uint8_t contests[EPIEMU_SRAM_SIZE / 8];
    Target targets[MESH_SIDE * MESH_SIDE]; /* by mesh id */
    OldValue old_items[MOST_OLD_VALUES];
    Memo memos[MEMOS];
    Archive archive;
} Core;

/* ---- core.c ---- */

/* `core` is zeroed memory. */
void core_init(Core *core, unsigned index, const AddressMap *map, struct CodeCache *cache);

/* The clock, the counters, R0-R63 and memory stay. */
void core_reset(Core *core);

static inline bool core_is_running(const Core *core)
{
    const CoreState *state = &core->state;
    return (state->status & STATUS_ACTIVE) && !state->halted && !state->in_reset && !state->wait;
}

/* Runs the instructions that start before `limit`. False if it stopped sooner: to wait for the
 * mesh, because it is not yet safe to go on, or with core->course set to COURSE_TURN. */
bool core_run(Core *core, uint64_t limit);

/* Charges cycles that pass outside any step's fixed cost. */
void core_spend(Core *core, Counter counter, uint64_t cycles, uint32_t pc);

/* Lets time pass for a core that runs nothing meanwhile. */
void core_sit_until(Core *core, uint64_t cycle);

/* Ends a wait at `cycle`, with the data that a load or fetch was waiting for. */
void core_resume(Core *core, uint64_t cycle, uint64_t data);

/* ---- slow_step.c ---- */

/* Takes an interrupt or runs one step, whatever it is. Given no request it does only what needs no
 * turn, and otherwise returns false with nothing changed. */
bool core_step(Core *core, Request *request);

/* Completes the access that core_step() has just refused: it writes nothing, or reads zeros. */
void core_complete_stray_access(Core *core, const Request *request);

/* Puts a request that has left the core waiting into its outbox. */
void core_send(Core *core, const Request *request);

/* ---- interrupts.c ---- */

void core_raise(Core *core, EpiemuInterrupt interrupt);
void core_raise_exception(Core *core, Exception cause);

void core_enter_interrupt(Core *core, unsigned interrupt);
void core_return_from_interrupt(Core *core);

static inline uint32_t core_unmasked_interrupts(const CoreState *state)
{
    return state->ilat & ~state->imask;
}

int core_choose_interrupt(Core *core);

/* The interrupt that would be taken now, or -1. */
static inline int core_due_interrupt(Core *core)
{
    return core_unmasked_interrupts(&core->state) ? core_choose_interrupt(core) : -1;
}

/* ---- sram.c ---- */

/* Writes whatever MEMPROTECT says, as a loader does. */
void core_put_bytes(Core *core, uint32_t offset, const void *data, size_t size);

/* A store of one aligned item. If that is read-only, raises the memory fault instead. */
void core_store(Core *core, uint32_t offset, const void *data, size_t size);

void core_set_guard(Core *core, uint32_t offset, size_t size, unsigned guard, bool on);
void core_apply_protection(Core *core);

/* The guard bits of a range, ORed together. */
unsigned core_guards(const Core *core, uint32_t offset, size_t size);

/* The same for one aligned item of 1, 2, 4 or 8 bytes. */
static inline unsigned core_item_guards(const Core *core, uint32_t offset, unsigned size)
{
    uint64_t guards = read_item(core->guards, offset, size);
    guards |= guards >> 32;
    guards |= guards >> 16;
    return (uint8_t)(guards | guards >> 8);
}

/* Notes in read_at or written_at that the instruction which starts at `cycle` uses an item. */
static inline void stamp_item(uint32_t *stamps, uint32_t offset, unsigned size, uint64_t cycle)
{
    stamps[offset / 4] = stamps[(offset + size - 1) / 4] = -(uint32_t)cycle;
}

#endif
