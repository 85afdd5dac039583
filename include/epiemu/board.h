/* A board: one Epiphany chip and its DRAM, on one virtual clock.
 *
 * Cores are named by index, row by row from the north-west corner. Whenever the caller has control
 * (between runs, or inside a callback) the whole chip stands at one cycle, epiemu_now().
 *
 * Boards share nothing, so each may live on a thread of its own; one board takes one caller at a
 * time. The library never prints and never exits, except that it aborts if memory runs out
 * in the middle of a run. */
#ifndef EPIEMU_BOARD_H
#define EPIEMU_BOARD_H

#include <epiemu/registers.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EPIEMU_CLOCK_HZ 600000000u
#define EPIEMU_SRAM_SIZE 0x8000u
#define EPIEMU_BANK_SIZE 0x2000u
#define EPIEMU_LOCAL_SPACE 0x100000u /* addresses below it are a core's own */
#define EPIEMU_MAX_CORES 1024u
#define EPIEMU_MAX_DRAM_SIZE 0x40000000u
#define EPIEMU_LAST_CYCLE ((UINT64_C(1) << 53) - 1) /* the clock stops here, after 173 days */
#define EPIEMU_FOREVER UINT64_MAX

typedef struct EpiemuBoard EpiemuBoard;

/* Why a call failed, as a sentence for a person. Every EpiemuError argument may be NULL. */
typedef struct EpiemuError {
    char message[1024];
} EpiemuError;

/* ---- Making a board ---- */

typedef struct EpiemuLayout {
    unsigned first_row, first_col; /* mesh coordinates of the north-west core */
    unsigned rows, cols;
    uint32_t dram_base, dram_size; /* at EPIEMU_SRAM_SIZE, it extends the local addresses */
} EpiemuLayout;

/* The timings in which real boards differ, in core cycles. docs/timing.md gives their sources. */
typedef struct EpiemuTiming {
    double dma_item;           /* between two transactions of one DMA channel */
    double link_packet;        /* eLink time for a packet with its header */
    double link_burst;         /* eLink time for a doubleword that continues a burst */
    double dram_read_interval; /* between two reads of DRAM from one row of cores */
    double dram_read_latency;  /* from the chip's port to DRAM and back */
} EpiemuTiming;

typedef enum EpiemuEngine {
    EPIEMU_ENGINE_JIT,
    EPIEMU_ENGINE_INTERP,
} EpiemuEngine;

/* Both modes give the same results and cycle counts. */
typedef enum EpiemuSync {
    EPIEMU_SYNC_AUTO,  /* cores run ahead, and are taken back if they missed something */
    EPIEMU_SYNC_EXACT, /* strict time order: slow, simple, and the oracle for auto */
} EpiemuSync;

typedef struct EpiemuConfig {
    EpiemuLayout layout;
    EpiemuTiming timing;
    EpiemuEngine engine;
    EpiemuSync sync;
    unsigned threads; /* host threads that run cores; results never depend on it */
    uint64_t seed;    /* non-zero varies start order and mesh delays, repeatably */
    void *dram;       /* layout.dram_size bytes that outlive the board, or NULL for its own */

    /* Unmapped accesses that a Parallella survives are still reported as faults, but do not halt
     * their core. Those east of the chip go to DRAM, by DMA too, other stores beyond it are lost,
     * and loads past the end of a core's own SRAM give zeros. */
    bool survives_stray_accesses;

    /* Lets a load pass the same core's earlier store to those bytes, as a board may in traffic.
     * By default the load waits. */
    bool weak_order;
} EpiemuConfig;

/* A Parallella, on one thread, on the JIT if this host has it. */
EpiemuConfig epiemu_default_config(void);

/* Sets the layout and timing of "parallella", "parallella-2016" or "parallella-2015". */
bool epiemu_config_use_board(EpiemuConfig *config, const char *name, EpiemuError *error);

/* Whether this build and this processor can run the JIT (x86-64 with AVX2, FMA and BMI2). */
bool epiemu_has_jit(void);

/* A board just out of reset, its memory zero. A NULL config is the default. NULL on failure. */
EpiemuBoard *epiemu_board_new(const EpiemuConfig *config, EpiemuError *error);
void epiemu_board_free(EpiemuBoard *board);

const EpiemuConfig *epiemu_board_config(const EpiemuBoard *board);

/* Changes the engine between runs. Fails if the host has no JIT. */
bool epiemu_set_engine(EpiemuBoard *board, EpiemuEngine engine, EpiemuError *error);

/* Resets every core, DMA channel and link. Memory, the clock and the statistics stay. */
void epiemu_reset(EpiemuBoard *board);

unsigned epiemu_core_count(const EpiemuBoard *board);

/* The 12-bit mesh id of a core: the top bits of its global addresses. */
unsigned epiemu_core_id(const EpiemuBoard *board, unsigned core);

/* Finds the core that owns a global address. */
bool epiemu_core_at(const EpiemuBoard *board, uint32_t address, unsigned *core);

/* ---- Memory and registers ----
 *
 * Addresses are as `core` sees them: its own SRAM and registers below 0x100000, any core's above,
 * DRAM, and the FML meter. Registers take whole aligned words. These calls cost no chip time.
 * Reading changes nothing; writing is the host's write, with the side effects of the register.
 * A range that does not lie within one memory fails, and nothing is copied. */

bool epiemu_is_mapped(const EpiemuBoard *board, uint32_t address, size_t size);
bool epiemu_read(EpiemuBoard *board, unsigned core, uint32_t address, void *data, size_t size);
bool epiemu_write(EpiemuBoard *board, unsigned core, uint32_t address, const void *data,
                  size_t size);

/* `reg` is an EpiemuRegister. Unassigned and write-only registers read as 0. */
uint32_t epiemu_register(EpiemuBoard *board, unsigned core, uint32_t reg);
void epiemu_set_register(EpiemuBoard *board, unsigned core, uint32_t reg, uint32_t value);

/* ---- Running ---- */

/* Sends the SYNC interrupt that starts a loaded core; with a seed, after a short random delay. */
void epiemu_start_core(EpiemuBoard *board, unsigned core);

typedef enum EpiemuStop {
    EPIEMU_STOP_LIMIT,     /* the clock reached `until` */
    EPIEMU_STOP_FINISHED,  /* every core that was started has exited, and the mesh is empty */
    EPIEMU_STOP_STUCK,     /* nothing can change any more, yet a core polls, idles or is halted */
    EPIEMU_STOP_FAULT,     /* see epiemu_last_fault(); that core is halted, the rest can go on */
    EPIEMU_STOP_REQUESTED, /* a callback called epiemu_request_stop() */
} EpiemuStop;

/* Runs until the clock reads `until`, or something stops the chip sooner. How a run is cut into
 * calls never changes its results. */
EpiemuStop epiemu_run(EpiemuBoard *board, uint64_t until);

/* The same, but time also passes on a finished or stuck chip, as it does under a host program. */
EpiemuStop epiemu_advance(EpiemuBoard *board, uint64_t until);

/* Whether nothing can change without the host: every core has ended, idles or only polls. */
bool epiemu_is_quiet(EpiemuBoard *board);

/* From a callback: ends the run as soon as the instruction or event in hand is done. */
void epiemu_request_stop(EpiemuBoard *board);

uint64_t epiemu_now(const EpiemuBoard *board);

typedef enum EpiemuFaultKind {
    EPIEMU_FAULT_LOAD, /* these five: an unmapped `address` */
    EPIEMU_FAULT_STORE,
    EPIEMU_FAULT_FETCH,
    EPIEMU_FAULT_DMA_READ,
    EPIEMU_FAULT_DMA_WRITE,
    EPIEMU_FAULT_DMA_DESCRIPTOR, /* the descriptor at `address` is not aligned, or not in SRAM */
    EPIEMU_FAULT_BREAKPOINT,     /* BKPT; as on the chip, the PC register is past it */
    EPIEMU_FAULT_UNIMPLEMENTED,  /* an unimplemented instruction, with its exception masked */
} EpiemuFaultKind;

typedef struct EpiemuFault {
    EpiemuFaultKind kind;
    unsigned core;
    uint32_t pc; /* for DMA, where the core was when the channel was started */
    uint32_t address;
    uint64_t cycle;
} EpiemuFault;

EpiemuFault epiemu_last_fault(const EpiemuBoard *board);

/* ---- Traps ---- */

typedef enum EpiemuTrapAction {
    EPIEMU_TRAP_RESUME, /* served: go on after the TRAP */
    EPIEMU_TRAP_HALT,   /* stay halted, as on a board with no debugger */
    EPIEMU_TRAP_EXIT,   /* halted too, but counted as having exited with *exit_status */
} EpiemuTrapAction;

/* Called once the core's earlier writes have landed. It may read and write the board. */
typedef EpiemuTrapAction EpiemuTrapHandler(void *context, EpiemuBoard *board, unsigned core,
                                           unsigned number, int *exit_status);

/* Traps 3, 4 and 5 exit (with R0, 0 and 1), and the others halt. */
EpiemuTrapHandler epiemu_exit_or_halt;

/* NULL stands for epiemu_exit_or_halt. */
void epiemu_set_trap_handler(EpiemuBoard *board, EpiemuTrapHandler *handler, void *context);

/* The handler in force, for wrapping it. Never NULL. */
EpiemuTrapHandler *epiemu_trap_handler(const EpiemuBoard *board, void **context);

/* ---- What a core is doing ---- */

typedef enum EpiemuCoreState {
    EPIEMU_CORE_OFF, /* not started since reset */
    EPIEMU_CORE_RUNNING,
    EPIEMU_CORE_IDLE,
    EPIEMU_CORE_HALTED,
    EPIEMU_CORE_EXITED,
    EPIEMU_CORE_FAULTED,
} EpiemuCoreState;

typedef struct EpiemuCoreStatus {
    EpiemuCoreState state;
    int exit_status;      /* when exited */
    bool awaits_mesh;     /* stalled on a remote load, fetch or full write queue */
    bool was_written;     /* another core or a DMA channel has written to it since reset */
    unsigned last_writer; /* which core, if so */
} EpiemuCoreStatus;

EpiemuCoreStatus epiemu_core_status(EpiemuBoard *board, unsigned core);

#define EPIEMU_MAX_POLLED 4

typedef struct EpiemuPoll {
    unsigned address_count; /* 0 for a loop that reads nothing, such as `while (1);` */
    uint32_t addresses[EPIEMU_MAX_POLLED]; /* what it reads; stack slots only if nothing else */
} EpiemuPoll;

/* Whether a running core repeats the same states for as long as nobody writes to memory. */
bool epiemu_core_polls(EpiemuBoard *board, unsigned core, EpiemuPoll *poll);

/* The same for a wait loop of at most so many instructions, which is quicker to rule out. */
bool epiemu_core_polls_within(EpiemuBoard *board, unsigned core, unsigned instructions);

/* Whether a core is about to read an address again and again, for as long as memory stays as it is.
 * Unlike epiemu_core_polls(), this knows a wait loop in its first round, and one that counts. */
bool epiemu_core_rereads(EpiemuBoard *board, unsigned core, uint32_t address);

/* ---- Snapshots ----
 *
 * A snapshot holds all that decides a board's future, and its statistics; not handlers, observers
 * or the profile. It lives in memory only, and fits any board of the same layout. Snapshots share
 * the pages that they have in common. Caller-supplied DRAM may have changed anywhere, so all of it
 * is compared, which takes milliseconds. Neither call may be made from a callback. */

typedef struct EpiemuSnapshot EpiemuSnapshot;

EpiemuSnapshot *epiemu_snapshot_take(EpiemuBoard *board);
bool epiemu_snapshot_restore(EpiemuBoard *board, const EpiemuSnapshot *snapshot,
                             EpiemuError *error);
void epiemu_snapshot_free(EpiemuSnapshot *snapshot);

/* The bytes that taking it added, shared pages not counted. */
size_t epiemu_snapshot_size(const EpiemuSnapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
