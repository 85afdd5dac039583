/* Observers: callbacks on instructions, memory accesses and events, in time order over the whole
 * chip. They cost nothing until something is hooked or watched, and never change a result or a
 * cycle count. A callback may read the board, change hooks and watches, and request a stop. */
#ifndef EPIEMU_OBSERVE_H
#define EPIEMU_OBSERVE_H

#include <epiemu/board.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum EpiemuAgent {
    EPIEMU_AGENT_CORE,
    EPIEMU_AGENT_DMA0,
    EPIEMU_AGENT_DMA1,
    EPIEMU_AGENT_HOST, /* epiemu_write(), also from a trap handler */
} EpiemuAgent;

/* Who asked for an access. */
typedef struct EpiemuOrigin {
    EpiemuAgent agent;
    unsigned core;
    uint32_t pc; /* the load or store; for DMA, where the core was when the channel started */
} EpiemuOrigin;

typedef struct EpiemuAccess {
    EpiemuOrigin origin;
    uint32_t address; /* always global */
    uint32_t size;
    bool is_write;
    uint64_t value; /* what moved, if size is at most 8, as it is for every agent but the host */
} EpiemuAccess;

typedef enum EpiemuInputKind {
    EPIEMU_INPUT_WRITE, /* epiemu_write() or epiemu_set_register() */
    EPIEMU_INPUT_RESET,
    EPIEMU_INPUT_START,
} EpiemuInputKind;

/* A call by which the host changed the board. Making the same calls at the same cycles replays a
 * run. */
typedef struct EpiemuInput {
    EpiemuInputKind kind;
    unsigned core;
    uint32_t address; /* global */
    const void *data;
    size_t size;
} EpiemuInput;

typedef enum EpiemuEventKind {
    EPIEMU_EVENT_INTERRUPT, /* taken; `value` is its number, `pc` where it will return */
    EPIEMU_EVENT_RETURN,    /* RTI */
    EPIEMU_EVENT_IDLE,
    EPIEMU_EVENT_HALT,      /* by TRAP, BKPT, MBKPT, DEBUGCMD or a fault */
    EPIEMU_EVENT_DMA_START, /* of each descriptor; the channel's registers describe it */
    EPIEMU_EVENT_DMA_DONE,
    EPIEMU_EVENT_MESH_READ, /* sent: `count` items of `size` bytes, the first at `address` */
    EPIEMU_EVENT_MESH_WRITE,

    /* Hazards: the chip goes on without a word, and so does the emulator. */
    EPIEMU_EVENT_UNALIGNED,        /* `address`, `size` */
    EPIEMU_EVENT_DMA_RESTART,      /* CONFIG written while the channel was busy */
    EPIEMU_EVENT_DMA_EMPTY,        /* a descriptor with a zero count */
    EPIEMU_EVENT_LOOP_RULE,        /* `value` has the EpiemuLoopRule bits that are broken */
    EPIEMU_EVENT_TESTSET_TARGET,   /* `address` is local or in DRAM */
    EPIEMU_EVENT_MULTICAST_SENDER, /* sent from outside the first row, which freezes real chips */
    EPIEMU_EVENT_READ_OVERTOOK,    /* a load of `address` caught up with the same core's store to
                                      it; it waits for that, unless the board has `weak_order` */
    EPIEMU_EVENT_UNMODELLED,       /* `value` is an EpiemuUnmodelled */
    EPIEMU_EVENT_COUNT
} EpiemuEventKind;

/* What a guest may ask for, and the emulator ignores. */
typedef enum EpiemuUnmodelled {
    EPIEMU_UNMODELLED_CHIP_REGISTER,    /* the eLink's clock and power, and the chip's reset */
    EPIEMU_UNMODELLED_CONTROL_MODE,     /* a CTRLMODE with no documented meaning, on a store */
    EPIEMU_UNMODELLED_DMA_CONTROL_MODE, /* any CTRLMODE, when a channel is started */
    EPIEMU_UNMODELLED_DMA_THROTTLE,
    EPIEMU_UNMODELLED_COUNT
} EpiemuUnmodelled;

typedef enum EpiemuLoopRule {
    EPIEMU_LOOP_INTERRUPTS_ON = 1,
    EPIEMU_LOOP_START_UNALIGNED = 2,
    EPIEMU_LOOP_END_UNALIGNED = 4,
    EPIEMU_LOOP_SHORT_INSTRUCTION = 8,
    EPIEMU_LOOP_TOO_SHORT = 16,
} EpiemuLoopRule;

typedef struct EpiemuEvent {
    EpiemuEventKind kind;
    EpiemuOrigin origin;
    uint32_t address, size, count, value;
} EpiemuEvent;

#define EPIEMU_EVENT_BIT(kind) (1u << (kind))
#define EPIEMU_HAZARD_EVENTS                                                                       \
    (EPIEMU_EVENT_BIT(EPIEMU_EVENT_COUNT) - EPIEMU_EVENT_BIT(EPIEMU_EVENT_UNALIGNED))

/* Any callback may be NULL. Hooks and watches belong to the board, so an observer is also told of
 * those that others asked for. */
typedef struct EpiemuObserver {
    void *context;

    /* Before a hooked instruction. A stop requested here leaves it unexecuted, and the next run
     * executes it without calling again. */
    void (*on_instruction)(void *context, EpiemuBoard *board, unsigned core, uint32_t pc);

    /* After watched memory was accessed, at the cycle when the data moved. */
    void (*on_access)(void *context, EpiemuBoard *board, const EpiemuAccess *access);

    void (*on_event)(void *context, EpiemuBoard *board, const EpiemuEvent *event);
    uint32_t events; /* EPIEMU_EVENT_BIT of each kind that on_event wants */

    /* After the call, also one from a trap handler. */
    void (*on_input)(void *context, EpiemuBoard *board, const EpiemuInput *input);

    void (*on_alarm)(void *context, EpiemuBoard *board);
} EpiemuObserver;

/* The observer is not copied, and must stay as it is until removed. Not from a callback. */
void epiemu_add_observer(EpiemuBoard *board, const EpiemuObserver *observer);
void epiemu_remove_observer(EpiemuBoard *board, const EpiemuObserver *observer);

/* Has on_alarm called before anything happens in `cycle`, or at once if that has passed. Each
 * observer has one alarm; EPIEMU_FOREVER cancels it. It keeps no finished or stuck chip running. */
void epiemu_set_alarm(EpiemuBoard *board, const EpiemuObserver *observer, uint64_t cycle);

/* Hooks and watches are counted: each `true` is undone by one `false` with the same arguments. */

/* Hooks the instruction at `pc` on every core. The code around it stays translated. */
void epiemu_hook_address(EpiemuBoard *board, uint32_t pc, bool hooked);

/* Hooks every instruction of one core. Slow while it is on, but cheap to turn on and off. */
void epiemu_hook_core(EpiemuBoard *board, unsigned core, bool hooked);

typedef enum EpiemuWatch {
    EPIEMU_WATCH_WRITES = 1,
    EPIEMU_WATCH_READS = 2, /* loads and DMA; not fetches, not the host */
} EpiemuWatch;

/* Watches SRAM or DRAM, by global address, for any agent. `kinds` has EpiemuWatch bits. */
void epiemu_watch(EpiemuBoard *board, uint32_t address, uint32_t size, unsigned kinds,
                  bool watched);

/* Watches those reads of DRAM that find other bytes than `copy` has there, as when another process
 * has stored to a shared DRAM. The other reads keep their speed. NULL ends it. */
void epiemu_watch_dram_against(EpiemuBoard *board, const void *copy);

#ifdef __cplusplus
}
#endif

#endif
