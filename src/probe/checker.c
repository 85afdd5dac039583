#include "probe/checker.h"

#include "util/numbers.h"
#include "util/text.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHOWN_FRAMES = 16,
    LONGEST_INSTRUCTION = 4,
};

static const CheckType *const check_types[] = {
    &hazard_check, &stale_read_check, &libc_check,    &stack_check,
    &dma_check,    &heap_check,       &startup_check,
};

struct EpiemuChecker {
    Programs programs;
    uint32_t wanted; /* a set of checks */
    EpiemuReportHandler *handler;
    void *context;
    Check checks[COUNT_OF(check_types)];
    size_t check_count;
    void *reported_sites; /* a tsearch() tree of Site */
};

typedef struct Site {
    const Program *program;
    uint32_t pc;
    uint32_t kind;
} Site;

const char *epiemu_check_name(EpiemuCheck check)
{
    static const char *const names[EPIEMU_CHECK_COUNT] = {
        [EPIEMU_CHECK_UNALIGNED] = "unaligned",
        [EPIEMU_CHECK_DMA_RESTART] = "dma-restart",
        [EPIEMU_CHECK_DMA_EMPTY] = "dma-empty",
        [EPIEMU_CHECK_HARDWARE_LOOP] = "hardware-loop",
        [EPIEMU_CHECK_TESTSET] = "testset",
        [EPIEMU_CHECK_MULTICAST] = "multicast",
        [EPIEMU_CHECK_SHARED_LIBC] = "shared-libc",
        [EPIEMU_CHECK_STACK_OVERFLOW] = "stack-overflow",
        [EPIEMU_CHECK_DMA_BUFFER] = "dma-buffer",
        [EPIEMU_CHECK_DRAM_OVERLAP] = "dram-overlap",
        [EPIEMU_CHECK_STALE_READ] = "stale-read",
        [EPIEMU_CHECK_LOST_WRITE] = "lost-write",
        [EPIEMU_CHECK_UNMODELLED] = "unmodelled",
    };
    return names[check];
}

static void unload(EpiemuChecker *checker, unsigned core)
{
    for (size_t i = 0; i < checker->check_count; i++)
        if (checker->checks[i].type->unload)
            checker->checks[i].type->unload(&checker->checks[i], core);
}

void epiemu_checker_loaded(EpiemuChecker *checker, unsigned core)
{
    unload(checker, core);
    if (!programs_update(&checker->programs, core))
        return;
    for (size_t i = 0; i < checker->check_count; i++)
        if (checker->checks[i].type->loaded)
            checker->checks[i].type->loaded(&checker->checks[i], core);
}

static void add_check(EpiemuChecker *checker, const CheckType *type)
{
    const Programs *programs = &checker->programs;
    Check *check = &checker->checks[checker->check_count++];
    *check = (Check){type, checker, programs->board, programs, NULL, type->observer};
    if (type->core_state_size)
        check->core_states = allocate(programs->core_count, type->core_state_size);
    check->observer.context = check;
    epiemu_add_observer(programs->board, &check->observer);
}

EpiemuChecker *epiemu_checker_new(EpiemuRuntime *runtime, uint32_t checks,
                                  EpiemuReportHandler *handler, void *context)
{
    EpiemuChecker *checker = allocate(1, sizeof *checker);
    Programs *programs = &checker->programs;
    programs_init(programs, runtime);
    checker->wanted = checks;
    checker->handler = handler;
    checker->context = context;
    for (size_t i = 0; i < COUNT_OF(check_types); i++)
        if (check_types[i]->finds & checks)
            add_check(checker, check_types[i]);
    for (unsigned core = 0; core < programs->core_count; core++)
        epiemu_checker_loaded(checker, core);
    return checker;
}

void epiemu_checker_free(EpiemuChecker *checker)
{
    if (!checker)
        return;
    for (unsigned core = 0; core < checker->programs.core_count; core++)
        unload(checker, core);
    for (size_t i = 0; i < checker->check_count; i++) {
        epiemu_remove_observer(checker->programs.board, &checker->checks[i].observer);
        free(checker->checks[i].core_states);
    }
    tdestroy(checker->reported_sites, free);
    programs_release(&checker->programs);
    free(checker);
}

static int compare_sites(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Site));
}

bool is_old_report(const Check *check, EpiemuCheck kind, unsigned core, uint32_t pc)
{
    Site site = {check->programs->on_core[core], pc, kind};
    return tfind(&site, &check->checker->reported_sites, compare_sites) != NULL;
}

bool is_new_report(Check *check, EpiemuCheck kind, unsigned core, uint32_t pc)
{
    Program *program = check->programs->on_core[core];
    Site site = {program, pc, kind};
    if (!(check->checker->wanted & EPIEMU_CHECK_BIT(kind)) || is_old_report(check, kind, core, pc))
        return false;
    if (program)
        program->is_kept = true;
    Site *kept = allocate(1, sizeof site);
    *kept = site;
    if (!tsearch(kept, &check->checker->reported_sites, compare_sites))
        abort();
    return true;
}

static const char *frame_relation(EpiemuFrameKind kind)
{
    switch (kind) {
    case EPIEMU_FRAME_INNERMOST: return "the core has since moved on to";
    case EPIEMU_FRAME_INLINER: return "inlined at";
    case EPIEMU_FRAME_INTERRUPTED: return "entered from";
    default: return "called from";
    }
}

static bool is_same_place(const EpiemuFrame *site, const EpiemuFrame *now)
{
    return now->pc - site->pc <= LONGEST_INSTRUCTION ||
           (site->function && now->function && strcmp(site->function, now->function) == 0);
}

/* Some faults come to light only when a write lands, and by then its core is somewhere else. */
static void write_backtrace(FILE *stream, Check *check, unsigned core, uint32_t pc)
{
    Program *program = check->programs->on_core[core];
    if (!program) {
        fprintf(stream, "\n    at 0x%" PRIx32, pc);
        return;
    }
    EpiemuDebugInfo *info = program_debug_info(program);
    EpiemuFrame site = epiemu_frame_at(info, pc);
    fprintf(stream, "\n    at %s", epiemu_describe_frame(&site).text);

    EpiemuFrame frames[MAX_SHOWN_FRAMES + 1];
    size_t count = epiemu_backtrace(info, check->board, core, frames, COUNT_OF(frames));
    for (size_t i = is_same_place(&site, frames) ? 1 : 0; i < min_u64(count, MAX_SHOWN_FRAMES); i++)
        fprintf(stream, "\n    %s %s", frame_relation(frames[i].kind),
                epiemu_describe_frame(&frames[i]).text);
    if (count > MAX_SHOWN_FRAMES)
        fputs("\n    and more", stream);
}

void report(Check *check, EpiemuCheck kind, unsigned core, uint32_t pc, const char *format, ...)
{
    EpiemuReport finding = {kind, core, pc, epiemu_now(check->board), NULL};
    TextBuffer buffer;
    FILE *stream = buffer_open(&buffer);
    fprintf(stream, "[%s] %s, cycle %" PRIu64 ": ", epiemu_check_name(kind),
            epiemu_describe_core(check->board, core).text, finding.cycle);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    write_backtrace(stream, check, core, pc);

    finding.text = buffer_close(&buffer);
    check->checker->handler(check->checker->context, &finding);
    free(buffer.text);
}
