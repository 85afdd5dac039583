/* A region: hot steps translated together, with one assignment of guest to host registers.
 *
 * Translated code only ever does the common case. For anything else it leaves, by an Exit that
 * says which step comes next and how to rebuild the core's exact state, and the interpreter goes
 * on from there. Regions do not jump to each other: those that keep handing over are merged. */
#ifndef EPIEMU_JIT_REGION_H
#define EPIEMU_JIT_REGION_H

#include "core/code_cache.h"
#include "jit/host.h"

typedef struct Block Block;

/* One way out of a block. */
typedef struct BlockExit {
    Step *step;
    Block *to;          /* NULL if the step is not in the region */
    uint32_t *followed; /* the interpreter's count of this edge */
    bool jumps;
    bool checks_budget;
    double share; /* of the block's executions */
    int64_t profile_count;
} BlockExit;

/* Steps in a straight line. Where lines merge, the tail is in both blocks. */
struct Block {
    Step *first;
    ARRAY(Step *) steps;
    ARRAY(BlockExit) exits; /* the most followed first */
    Step *slow_step; /* not NULL: the block ends before this, and `exits` is where that leads */

    double frequency, inflow;
    bool is_entry;
    bool is_loop_head;
    bool is_checked;  /* the target of an edge that checks the budget */
    bool needs_flags; /* the integer flags may be read, or the region left, before they are set */
    unsigned horizon; /* the most cycles from its start to the next check */
    uint8_t mark;
    struct Version *versions;
};

enum {
    /* Beside guest registers and REG_ZERO, a recipe's value may be: */
    VALUE_SPILLED = REG_ZERO + 1, /* to Core.spills[value - VALUE_SPILLED] */
    VALUE_LOST = UINT8_MAX,
};

/* Where a guest register lives: in a host register or in memory, and while it holds a float perhaps
 * in a vector register instead. */
typedef struct Homes {
    uint8_t gpr[REGISTER_COUNT]; /* or NO_HOME */
    uint8_t vector[REGISTER_COUNT];
    RegisterSet has_vector;
    RegisterSet mostly_float;
    bool uses_float;
} Homes;

typedef enum __attribute__((packed)) RecipeKind {
    FLAGS_STORED, /* the core's state has them */
    FLAGS_DEAD,
    FLAGS_OF_LOGIC, /* needs `result` */
    FLAGS_OF_ADD,   /* these need any two values */
    FLAGS_OF_SUB,
} RecipeKind;

/* How to work out the integer flags, which translated code never stores unless it must. */
typedef struct Recipe {
    RecipeKind kind;
    uint8_t result, left, right;
    int32_t imm; /* the value of REG_ZERO */
} Recipe;

typedef enum __attribute__((packed)) FpuRecipeKind {
    FPU_FLAGS_STORED,
    FPU_FLAGS_OF_INTEGER,
    FPU_FLAGS_OF_FLOAT,
} FpuRecipeKind;

/* How the host's registers stand for the core's state at one point of the code. */
typedef struct Tracking {
    FixedCounts pending; /* to be added to the counting register */
    RegisterSet in_vector;
    Recipe flags;
    int32_t bias; /* the budget register less what it stands for: see Frame */
    FpuRecipeKind fpu_flags;
    uint8_t fpu_result;
    bool truncates; /* the host's rounding mode */
} Tracking;

typedef enum __attribute__((packed)) ExitReason {
    EXIT_SLOW,    /* the step needs the interpreter, this time or always */
    EXIT_STRAYED, /* the same, for an access that had never left plain SRAM */
    EXIT_REFUSED, /* the step needs core_step() */
    EXIT_COLD,    /* the code that follows was not hot, or is another region's */
    EXIT_DEADLINE,
    EXIT_OVERFLOW, /* the step before has set AVS */
} ExitReason;

typedef struct Exit {
    Tracking tracking;
    Step *step;
    uint32_t *followed;
    const Block *block;
    uint16_t steps_done;     /* of the block, unless it was counted as a whole */
    uint16_t fetches_unused; /* paid for, but not made */
    ExitReason reason;
    uint32_t count; /* of a cold exit, since it was last thought about */
} Exit;

typedef struct JitEntry {
    struct Region *region;
    Step *step;
    const uint8_t *code;
    Tracking tracking;
    unsigned horizon;
    int32_t gain; /* instructions that recent runs covered, beyond what entering costs */
} JitEntry;

typedef struct Region {
    struct Region *next;
    ARRAY(Block *) blocks; /* forward edges lead to later ones */
    size_t step_count;
    Homes homes;
    bool profiles;
    bool communicates; /* its steps have MODE_COMMUNICATING */
    bool is_full;      /* hot code was left out for lack of room */

    Code code;
    ARRAY(JitEntry) entries;
    ARRAY(Exit) exits;
    unsigned live_entries;
    uint64_t stay; /* a running mean of the instructions from entering to leaving */
    uint64_t run_since_leaving;
} Region;

/* What translated code takes from its caller, and hands back. */
typedef struct Frame {
    FixedCounts counts;
    int64_t budget; /* the cycles that remain; if the region communicates, the clock negated */
    uint32_t vectors[VECTOR_COUNT];
} Frame;

enum {
    LONG_STAY =
        1500, /* instructions: leaving this seldom costs less than sharing registers would */
};

/* Whether an access or a fetch is translated with a call to reach.h. */
static inline bool calls_out(const Step *step)
{
    if (step->action == ACTION_FETCH)
        return step->is_shared || (step->context.mode & MODE_COMMUNICATING);
    return step->is_shared || step->read_dram;
}

/* ---- grow.c ---- */

/* The hot code around the core's cursor, in blocks. */
Region *region_grow(Core *core, uint32_t least_followed);
void region_free(Region *region);

/* ---- analyse.c ---- */

bool is_translatable(const Step *step);

/* Whether the integer flags are needed just before steps[index] of a block. */
bool needs_flags_at(const Block *block, size_t index);

/* Orders the blocks, and fills in their frequencies and horizons, and the homes. */
void region_analyse(Region *region);

/* ---- The back end ---- */

/* False if the host refuses executable memory. */
bool region_emit(Region *region, const Core *core);

/* ---- enter.c ---- */

/* Runs up to core->limit at most, which must lie beyond the entry's horizon. */
Exit *region_enter(Core *core, const JitEntry *entry);

/* Hands the profile's counts of edges to the steps. */
void region_report(Region *region);

#endif
