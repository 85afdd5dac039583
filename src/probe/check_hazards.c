/* Hazards that the machine notices by itself, and that only need putting into words. */
#include "probe/checker.h"

#include "probe/dma_transfer.h"
#include "util/numbers.h"
#include "util/text.h"

#include <inttypes.h>

static EpiemuText broken_loop_rules(uint32_t rules)
{
    static const struct {
        EpiemuLoopRule rule;
        const char *text;
    } reasons[] = {
        {EPIEMU_LOOP_INTERRUPTS_ON, "interrupts are enabled"},
        {EPIEMU_LOOP_START_UNALIGNED, "its first instruction is not 8-byte aligned"},
        {EPIEMU_LOOP_END_UNALIGNED, "its next-to-last instruction is not 8-byte aligned"},
        {EPIEMU_LOOP_SHORT_INSTRUCTION, "it has a 16-bit instruction"},
        {EPIEMU_LOOP_TOO_SHORT, "it has fewer than 8 instructions"},
    };
    EpiemuText list = {""};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (rules & reasons[i].rule)
            text_append(&list, "%s%s", list.text[0] ? "; " : "", reasons[i].text);
    return list;
}

static EpiemuCheck check_for(EpiemuEventKind kind)
{
    switch (kind) {
    case EPIEMU_EVENT_UNALIGNED: return EPIEMU_CHECK_UNALIGNED;
    case EPIEMU_EVENT_DMA_RESTART: return EPIEMU_CHECK_DMA_RESTART;
    case EPIEMU_EVENT_DMA_EMPTY: return EPIEMU_CHECK_DMA_EMPTY;
    case EPIEMU_EVENT_LOOP_RULE: return EPIEMU_CHECK_HARDWARE_LOOP;
    case EPIEMU_EVENT_TESTSET_TARGET: return EPIEMU_CHECK_TESTSET;
    case EPIEMU_EVENT_MULTICAST_SENDER: return EPIEMU_CHECK_MULTICAST;
    default: return EPIEMU_CHECK_UNMODELLED;
    }
}

static const char *unmodelled_feature(uint32_t feature)
{
    static const char *const names[EPIEMU_UNMODELLED_COUNT] = {
        [EPIEMU_UNMODELLED_CHIP_REGISTER] =
            "the registers for the eLink's clock and power, and for the chip's reset",
        [EPIEMU_UNMODELLED_CONTROL_MODE] = "this control mode of CONFIG on a store",
        [EPIEMU_UNMODELLED_DMA_CONTROL_MODE] = "the control mode of CONFIG on DMA",
        [EPIEMU_UNMODELLED_DMA_THROTTLE] = "the throttle bits of a DMA channel",
    };
    return names[feature];
}

static void on_hazard(void *context, EpiemuBoard *board, const EpiemuEvent *event)
{
    (void)board;
    Check *check = context;
    EpiemuCheck kind = check_for(event->kind);
    unsigned core = event->origin.core;
    uint32_t pc = event->origin.pc;
    /* A feature is reported once, wherever it is used. */
    if (!is_new_report(check, kind, core, kind == EPIEMU_CHECK_UNMODELLED ? event->value : pc))
        return;

    EpiemuText address = address_text(check, core, event->address);
    switch (kind) {
    case EPIEMU_CHECK_UNALIGNED:
        report(check, kind, core, pc,
               "unaligned %" PRIu32 "-byte access to %s; the chip moves the wrong bytes",
               event->size, address.text);
        break;
    case EPIEMU_CHECK_DMA_RESTART:
        report(check, kind, core, pc,
               "DMA channel %u was restarted while busy; wait for it with e_dma_wait()",
               dma_channel(event->origin.agent));
        break;
    case EPIEMU_CHECK_DMA_EMPTY:
        report(check, kind, core, pc,
               "DMA channel %u was given a count of 0; inner and outer counts start at 1",
               dma_channel(event->origin.agent));
        break;
    case EPIEMU_CHECK_HARDWARE_LOOP:
        report(check, kind, core, pc, "a hardware loop breaks the chip's rules: %s",
               broken_loop_rules(event->value).text);
        break;
    case EPIEMU_CHECK_TESTSET:
        report(check, kind, core, pc,
               "TESTSET on %s; it works only on the global address of a core's memory",
               address.text);
        break;
    case EPIEMU_CHECK_MULTICAST:
        report(check, kind, core, pc,
               "a multicast from outside the chip's first row freezes real chips");
        break;
    default:
        report(check, kind, core, pc, "epiemu ignores %s, so a board may behave differently",
               unmodelled_feature(event->value));
        break;
    }
}

const CheckType hazard_check = {
    .finds = EPIEMU_CHECKS_BASIC & ~EPIEMU_CHECK_BIT(EPIEMU_CHECK_SHARED_LIBC) &
             ~EPIEMU_CHECK_BIT(EPIEMU_CHECK_STALE_READ),
    .observer = {.on_event = on_hazard,
                 .events = EPIEMU_HAZARD_EVENTS & ~EPIEMU_EVENT_BIT(EPIEMU_EVENT_READ_OVERTOOK)},
};
