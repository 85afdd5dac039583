/* One eCore. It runs by itself for as long as what it does is private, and never calls out: what
 * the rest of the chip could notice goes into its outbox, or waits for the core's turn and comes
 * back as a Request. */
#ifndef EPIEMU_CORE_CORE_H
#define EPIEMU_CORE_CORE_H

#include "core/records.h"
#include "util/alloc.h"
#include "util/items.h"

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
