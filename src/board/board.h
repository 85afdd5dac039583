/* The board behind the public handle. */
#ifndef EPIEMU_BOARD_BOARD_H
#define EPIEMU_BOARD_BOARD_H

#include "board/lanes.h"
#include "board/pages.h"
#include "mesh/mesh.h"

/* What the board knows of a core beyond the chip's own state. */
typedef struct CoreRecord {
    EpiemuCoreState ending; /* EXITED or FAULTED, for as long as the core stays halted */
    int exit_status;
    /* The last hook that observers were told of: its PC, and the core's instruction count then. */
    uint32_t hook_pc;
    uint64_t hook_count;
    uint64_t trap_cycle; /* of the event that is to serve its TRAP */
} CoreRecord;

typedef struct Watch {
    uint32_t address, size;
    unsigned kinds;
} Watch;

typedef struct Attachment {
    const EpiemuObserver *observer;
    uint64_t alarm;
} Attachment;

struct EpiemuBoard {
    EpiemuConfig config;
    Mesh mesh;
    Lanes lanes;
    CoreRecord *records;
    EpiemuFault fault;
    uint64_t next_hang_check;

    bool stopping;
    EpiemuStop stop;
    EpiemuTrapHandler *trap_handler;
    void *trap_context;
    ARRAY(Attachment) observers;
    Moment next_alarm;
    Moment pause; /* nothing from here on is done for now: an alarm, a stop, or the run's end */
    ARRAY(Watch) watches;

    PageTable sram_pages, dram_pages; /* memory as of the last snapshot taken or restored */
    void *mapping;
    size_t mapping_size;
};

/* ---- run.c ---- */

void board_stop(EpiemuBoard *board, EpiemuStop reason);

/* Halts the core and ends the run. A Listener callback. */
void board_fault(void *board, EpiemuFault fault);

/* Ends the run for a fault that the core survives. A Listener callback. */
void board_stray(void *board, EpiemuFault fault);

/* Puts every core where strict time order has it, and forgets which ones poll. */
void board_settle_all(EpiemuBoard *board);

/* ---- turn.c ---- */

/* Runs the one step for which a core has waited its turn. */
void board_take_turn(EpiemuBoard *board, Core *core);

void board_serve_trap(EpiemuBoard *board, const Event *event);

/* ---- hang.c ---- */

/* The first check for a hang after `cycle`. They come at fixed cycles, so that where one is found
 * depends on the program alone. */
uint64_t board_next_hang_check(uint64_t cycle);

/* Whether the run is over, and if so how. */
bool board_has_ended(EpiemuBoard *board, EpiemuStop *how);

/* ---- observers.c ---- */

void board_listen(EpiemuBoard *board);
void board_ring_alarms(EpiemuBoard *board);
void board_tell_input(EpiemuBoard *board, EpiemuInput input);

#endif
