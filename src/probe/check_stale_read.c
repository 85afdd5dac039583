/* A load that has caught up with the same core's store. A board may give it the old value. */
#include "probe/checker.h"

#include "util/numbers.h"

enum {
    STACK_REACH = 0x8000, /* above the stack pointer */
};

static uint32_t symbol_value(const EpiemuImage *image, const char *name)
{
    const EpiemuSymbol *symbol = epiemu_image_find_symbol(image, name);
    return symbol ? symbol->address : 0;
}

/* Our linker scripts name the first core's heap, and the step from one to the next. */
static bool is_in_own_heap(const EpiemuImage *image, unsigned core, uint32_t address)
{
    uint32_t start = symbol_value(image, "__heap_start");
    uint32_t size = symbol_value(image, "__heap_end") - start;
    return address - start - core * symbol_value(image, "__heap_stride") < size;
}

static bool is_in_c_library(const EpiemuImage *image, uint32_t pc)
{
    static const char *const sections[] = {".library_text", "NEW_LIB_RO", "GNU_C_BUILTIN_LIB_RO"};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (ranges_overlap(section_range(epiemu_image_find_section(image, sections[i])),
                           (EpiemuRange){pc, 1}))
            return true;
    return false;
}

static bool is_on_own_stack(EpiemuBoard *board, unsigned core, uint32_t address)
{
    return address - epiemu_register(board, core, EPIEMU_REG_SP) < STACK_REACH;
}

/* Whether it is the program's own code in memory that it shares: all else is beyond its control. */
static bool is_up_to_the_program(const Check *check, const EpiemuEvent *load)
{
    unsigned core = load->origin.core;
    const EpiemuImage *image = image_on(check, core);
    if (image &&
        (is_in_own_heap(image, core, load->address) || is_in_c_library(image, load->origin.pc)))
        return false;
    return !is_on_own_stack(check->board, core, load->address);
}

static void on_event(void *context, EpiemuBoard *board, const EpiemuEvent *load)
{
    Check *check = context;
    unsigned core = load->origin.core;
    uint32_t pc = load->origin.pc;
    bool has_passed = epiemu_board_config(board)->weak_order;
    if (is_old_report(check, EPIEMU_CHECK_STALE_READ, core, pc) ||
        (!has_passed && !is_up_to_the_program(check, load)))
        return;

    /* With no fence instruction, reading until the new value shows is how to wait for a write. */
    if (epiemu_core_rereads(board, core, load->address) ||
        !is_new_report(check, EPIEMU_CHECK_STALE_READ, core, pc))
        return;
    report(check, EPIEMU_CHECK_STALE_READ, core, pc, "a read of %s %s; %s",
           address_text(check, core, load->address).text,
           has_passed ? "overtook this core's own write, and gave the old value"
                      : "caught up with this core's own write, so a board may give the old value",
           is_on_own_stack(board, core, load->address)
               ? "a stack in DRAM, as legacy.ldf gives, is open to this: link with fast.ldf"
               : "keep a local copy, or read until the new value shows");
}

const CheckType stale_read_check = {
    .finds = EPIEMU_CHECK_BIT(EPIEMU_CHECK_STALE_READ),
    .observer = {.on_event = on_event, .events = EPIEMU_EVENT_BIT(EPIEMU_EVENT_READ_OVERTOOK)},
};
