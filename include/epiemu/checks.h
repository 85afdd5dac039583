/* Checks: reports of guest bugs that a real chip would pass over in silence. docs/checks.md says
 * what each one finds. They never change a result or a cycle count. */
#ifndef EPIEMU_CHECKS_H
#define EPIEMU_CHECKS_H

#include <epiemu/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum EpiemuCheck {
    EPIEMU_CHECK_UNALIGNED,
    EPIEMU_CHECK_DMA_RESTART,
    EPIEMU_CHECK_DMA_EMPTY,
    EPIEMU_CHECK_HARDWARE_LOOP,
    EPIEMU_CHECK_TESTSET,
    EPIEMU_CHECK_MULTICAST,
    EPIEMU_CHECK_STALE_READ,
    EPIEMU_CHECK_SHARED_LIBC,

    /* The command applies these only with --check. */
    EPIEMU_CHECK_STACK_OVERFLOW,
    EPIEMU_CHECK_DMA_BUFFER,
    EPIEMU_CHECK_DRAM_OVERLAP,
    EPIEMU_CHECK_LOST_WRITE,

    EPIEMU_CHECK_UNMODELLED, /* a basic one */
    EPIEMU_CHECK_COUNT
} EpiemuCheck;

/* Such as "stack-overflow". */
const char *epiemu_check_name(EpiemuCheck check);

/* Sets of checks. The basic ones cost nothing. */
#define EPIEMU_CHECK_BIT(check) (1u << (check))
#define EPIEMU_CHECKS_BASIC                                                                        \
    ((EPIEMU_CHECK_BIT(EPIEMU_CHECK_STACK_OVERFLOW) - 1) |                                         \
     EPIEMU_CHECK_BIT(EPIEMU_CHECK_UNMODELLED))
#define EPIEMU_CHECKS_ALL (EPIEMU_CHECK_BIT(EPIEMU_CHECK_COUNT) - 1)

typedef struct EpiemuReport {
    EpiemuCheck check;
    unsigned core;
    uint32_t pc; /* the instruction at fault */
    uint64_t cycle;
    const char *text; /* the cause, the place and a backtrace, with no newline at the end */
} EpiemuReport;

/* Called as an observer is, once for each check and instruction of a program. The report lives
 * until it returns. */
typedef void EpiemuReportHandler(void *context, const EpiemuReport *report);

typedef struct EpiemuChecker EpiemuChecker;

/* Applies a set of checks to the programs that are loaded now. Free it before the runtime. A
 * checker follows one course of events: make a new one after restoring a snapshot. */
EpiemuChecker *epiemu_checker_new(EpiemuRuntime *runtime, uint32_t checks,
                                  EpiemuReportHandler *handler, void *context);
void epiemu_checker_free(EpiemuChecker *checker);

/* Call it after each later epiemu_load(). */
void epiemu_checker_loaded(EpiemuChecker *checker, unsigned core);

#ifdef __cplusplus
}
#endif

#endif
