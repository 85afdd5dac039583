/* Steps: instructions decoded and timed once for each context in which they have run.
 *
 * The steps of a program link up into a graph. The interpreter walks it and counts its edges; the
 * JIT translates its hot parts. Neither works out a cost, so they cannot disagree on one. */
#ifndef EPIEMU_CORE_STEP_H
#define EPIEMU_CORE_STEP_H

#include "isa/pipeline.h"

#include <epiemu/board.h>
#include <epiemu/registers.h>

#include <string.h>

/* The bits of CONFIG that change what instructions do, and in its gaps some other slow state. */
enum {
    MODE_TRUNCATE = 1 << 0,
    MODE_OVERFLOWED = 1 << 4,    /* AVS is set, so additions need not look for overflow */
    MODE_LOOPING = 1 << 5,       /* LC is not zero */
    MODE_WATCH_LOADS = 1 << 6,   /* an observer watches reads of this core's SRAM */
    MODE_COMMUNICATING = 1 << 7, /* see Core.communicates */
    MODE_ARITHMETIC = 7 << 17,
    MODE_INTEGER = 4 << 17,
    MODE_SINGLE_ISSUE = 1 << 21,
    MODE_FROM_CONFIG = MODE_TRUNCATE | MODE_ARITHMETIC | MODE_SINGLE_ISSUE,
};

/* How much of the next instruction has come over the mesh, for code outside the core. */
typedef enum __attribute__((packed)) Fetched {
    FETCHED_NOTHING,
    FETCHED_LINE,      /* `line` holds the instruction's start */
    FETCHED_NEXT_LINE, /* `carry` holds its first half, and `line` its second */
} Fetched;

typedef enum __attribute__((packed)) Sequel {
    SEQUEL_NONE,
    SEQUEL_LOOP_END,    /* the instruction at LE has just run */
    SEQUEL_ALIGNED_GIE, /* no interrupt comes between this and an IDLE */
} Sequel;

/* All that decides what the next instruction is and costs. It has no padding, so it compares and
 * hashes as bytes. */
typedef struct Context {
    uint32_t pc;
    uint32_t mode;
    uint32_t loop_start, loop_end; /* zero unless looping */
    uint64_t line;
    Pipeline pipeline;
    uint16_t carry;
    Fetched fetched;
    Sequel sequel;
} Context;

_Static_assert(sizeof(Context) == 40, "Context must have no padding");

static inline bool same_context(const Context *a, const Context *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* The cases of the interpreter's loop: an Opcode, or one of these. */
enum {
    ACTION_SLOW = OP_UNIMPL + 1, /* needs core_step() */
    ACTION_FETCH,                /* no instruction: reads a line of code over the mesh */
    ACTION_LOOP_END,             /* no instruction: counts a pass of a hardware loop */
    ACTION_MOV_IF,
    ACTION_READ_FIELD, /* a MOVFS that only copies a field of the core */
    ACTION_LOAD_BYTE,
    ACTION_LOAD_HALF,
    ACTION_LOAD_WORD,
    ACTION_LOAD_DOUBLE,
    ACTION_STORE_BYTE,
    ACTION_STORE_HALF,
    ACTION_STORE_WORD,
    ACTION_STORE_DOUBLE,
    ACTION_IADD,
    ACTION_ISUB,
    ACTION_IMUL,
    ACTION_IMADD,
    ACTION_IMSUB,
};

/* The first eight of a core's counters, which are the same at every execution of a step. */
enum {
    FIXED_COUNTERS = 8
};
typedef uint32_t FixedCounts __attribute__((vector_size(4 * FIXED_COUNTERS), aligned(16)));

typedef struct Step Step;

/* A successor that depends on data: a jump's target, a new mode, a line of code. */
typedef struct Edge {
    Step *to;
    struct Edge *next;
    uint32_t count;
} Edge;

enum {
    FALL_THROUGH,
    JUMP
};

struct Step {
    FixedCounts counts;
    Instruction insn;
    uint8_t action;       /* ACTION_SLOW while anything below asks for it */
    uint8_t plain_action; /* what it is otherwise */
    uint8_t cycles;
    bool starves_fetch;
    uint16_t field;    /* its offset, for ACTION_READ_FIELD */
    int32_t countdown; /* arrivals by a jump until it is looked at, as a wait loop or for the JIT */
    Step *next[2];     /* by FALL_THROUGH and JUMP; NULL until first followed */
    int64_t executions, jumps; /* for the profile */
    uint32_t followed[2];      /* for the JIT: how often the interpreter took next[] */
    Edge *edges;               /* most recent first */

    bool hooked;
    bool unchecked_loop;    /* ends a hardware loop whose rules nobody has looked at */
    bool awaits_dma;        /* decoded from bytes that DMA may have changed: see GUARD_DMA_TARGET */
    uint8_t pass_steps;     /* of the wait loop that a core has been parked in here, or 0 */
    uint16_t failed_trials; /* in a row, for a spin or a lead-in that starts here */
    bool read_dram;         /* this load or fetch has */
    bool is_shared;  /* it has left the core, or met bytes that others use, or a busy eLink */
    bool is_restart; /* a run has stopped here, to go on later */
    Pipeline after;
    Context context;
    Step *same_bucket;

    /* For the profile. */
    int64_t conflicts;   /* executions that starved the fetch */
    int64_t lone_stalls; /* cycles that translated code spent reading DRAM by itself */

    /* The translator's. */
    struct JitEntry *entry;
    struct Block *block;
    uint8_t translations; /* of regions that grew from here */
};

/* Whether a MOVTS goes on in a context that depends on the value written. A write to STATUS seldom
 * does, and is then followed by a look-up. */
static inline bool writes_mode(const Instruction *insn)
{
    return insn->imm != EPIEMU_REG_STATUS && insn->imm != EPIEMU_REG_IRET;
}

/* Whether the step's successors are in `edges` instead of next[]. */
static inline bool has_computed_successor(const Step *step)
{
    return step->plain_action == OP_JR || step->plain_action == OP_JALR ||
           (step->plain_action == OP_MOVTS && writes_mode(&step->insn)) ||
           step->plain_action == ACTION_FETCH;
}

static inline bool is_float_step(const Step *step)
{
    return step->action >= OP_FADD && step->action <= OP_FABS;
}

static inline bool is_access_step(const Step *step)
{
    return step->action >= ACTION_LOAD_BYTE && step->action <= ACTION_STORE_DOUBLE;
}

static inline bool is_external(uint32_t pc)
{
    return pc >= EPIEMU_SRAM_SIZE;
}

/* Decodes and times the step for step->context. `sram` is read only for a local PC. */
void step_build(Step *step, const uint8_t *sram);

/* The context after a step that falls through, or takes its fixed jump. */
void step_successor(const Step *step, unsigned way, Context *next);

/* Sends a context elsewhere, as a taken branch does. */
void context_jump(Context *context, uint32_t target);

/* The line that an ACTION_FETCH step reads. */
static inline uint32_t step_fetch_address(const Step *step)
{
    return (step->context.pc + (step->context.fetched == FETCHED_LINE ? 2 : 0)) & ~7U;
}

#endif
