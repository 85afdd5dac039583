/* What the checks share. Each is an observer with a file of its own. */
#ifndef EPIEMU_PROBE_CHECKER_H
#define EPIEMU_PROBE_CHECKER_H

#include "probe/hooks.h"
#include "probe/programs.h"

#include <epiemu/checks.h>

typedef struct Check Check;

/* Any function may be NULL. */
typedef struct CheckType {
    uint32_t finds; /* the set of checks that it reports */
    EpiemuObserver observer;
    size_t core_state_size;
    void (*loaded)(Check *check, unsigned core);
    void (*unload)(Check *check, unsigned core); /* before each load, and at the end */
} CheckType;

extern const CheckType hazard_check, stale_read_check, libc_check, stack_check, dma_check,
    heap_check, startup_check;

/* A check at work: the context of its observer. */
struct Check {
    const CheckType *type;
    EpiemuChecker *checker;
    EpiemuBoard *board;
    const Programs *programs;
    char *core_states;
    EpiemuObserver observer;
};

/* What the check keeps for a core. It starts zeroed. */
static inline void *state_on(const Check *check, unsigned core)
{
    return check->core_states + core * check->type->core_state_size;
}

/* Whether this kind is wanted and has not been reported at this site yet; from now on it has. Ask
 * before wording a report. */
bool is_new_report(Check *check, EpiemuCheck kind, unsigned core, uint32_t pc);

/* Whether it has been reported there. */
bool is_old_report(const Check *check, EpiemuCheck kind, unsigned core, uint32_t pc);

void report(Check *check, EpiemuCheck kind, unsigned core, uint32_t pc, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

static inline EpiemuText address_text(const Check *check, unsigned core, uint32_t address)
{
    return epiemu_describe_address(check->programs->runtime, core, address);
}

static inline const EpiemuImage *image_on(const Check *check, unsigned core)
{
    return epiemu_runtime_image(check->programs->runtime, core);
}

#endif
