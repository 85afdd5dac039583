/* A core's state in words: its activity, its registers' fields and its DMA channels. */
#include "core/dma_registers.h"
#include "util/numbers.h"
#include "util/text.h"

#include <epiemu/inspect.h>

#include <string.h>

enum {
    DMA_CHANNEL_SPACING = EPIEMU_REG_DMA1CONFIG - EPIEMU_REG_DMA0CONFIG
};

const char *epiemu_timer_event(uint32_t config, unsigned timer)
{
    static const char *const events[16] = {
        "off",
        "clk",
        "idle",
        "reserved",
        "ialu_inst",
        "fpu_inst",
        "dual_inst",
        "e1_stalls",
        "ra_stalls",
        "reserved",
        "fetch_stalls",
        "load_stalls",
        "ext_fetch_stalls",
        "ext_load_stalls",
        "mesh0",
        "mesh1",
    };
    return events[(timer ? config >> 8 : config >> 4) & 15];
}

static const char *dma_state_name(uint32_t status)
{
    switch (dma_state(status)) {
    case DMA_STATE_IDLE: return "idle";
    case DMA_STATE_SLAVE: return "slave";
    case DMA_STATE_DRAINING: return "awaiting data";
    case DMA_STATE_PAUSED: return "paused";
    case DMA_STATE_ERROR: return "error";
    default: return "active";
    }
}

static void append_flags(EpiemuText *text, uint32_t value, const char *const *names, size_t count)
{
    for (size_t bit = 0; bit < count; bit++) {
        if (value >> bit & 1 && names[bit])
            text_append(text, " %s", names[bit]);
    }
}

static void append_status(EpiemuText *text, uint32_t value)
{
    static const char *const flags[] = {"ACTIVE", "GID", NULL, "WAND", "AZ",  "AN",  "AC",  "AV",
                                        "BZ",     "BN",  "BV", NULL,   "AVS", "BIS", "BVS", "BUS"};
    static const char *const causes[16] = {NULL,  "swi",           "unaligned",
                                           "fpu", "unimplemented", "illegal"};
    append_flags(text, value, flags, COUNT_OF(flags));
    uint32_t cause = bit_field(value, 19, 16);
    if (cause)
        text_append(text, " EXCAUSE=%s", causes[cause] ? causes[cause] : "reserved");
}

static void append_config(EpiemuText *text, uint32_t value)
{
    static const char *const flags[] = {"TRUNCATE", "IEN", "OEN", "UEN"};
    text_append(text, " %s", bit_field(value, 19, 17) == 4 ? "INTEGER" : "FLOAT");
    append_flags(text, value, flags, COUNT_OF(flags));
    for (unsigned timer = 0; timer < 2; timer++) {
        if (value >> (4 + 4 * timer) & 15)
            text_append(text, " CTIMER%u=%s", timer, epiemu_timer_event(value, timer));
    }
    if (bit_field(value, 15, 12))
        text_append(text, " CTRLMODE=%u", bit_field(value, 15, 12));
}

static void append_dma(EpiemuText *text, uint32_t reg, uint32_t value)
{
    static const char *const flags[] = {"ENABLE",  "MASTER", "CHAIN",
                                        "STARTUP", "IRQEN",  [10] = "MSGMODE"};
    switch (reg) {
    case EPIEMU_REG_DMA0CONFIG:
        append_flags(text, value, flags, COUNT_OF(flags));
        text_append(text, " size=%u next=0x%x", dma_item_size(value),
                    value >> DMA_DESCRIPTOR_SHIFT);
        break;
    case EPIEMU_REG_DMA0STRIDE:
        text_append(text, " source=%d destination=%d", (int16_t)value, (int16_t)(value >> 16));
        break;
    case EPIEMU_REG_DMA0COUNT:
        text_append(text, " inner=%u outer=%u", dma_inner_count(value), dma_outer_count(value));
        break;
    case EPIEMU_REG_DMA0STATUS:
        text_append(text, " %s descriptor=0x%x", dma_state_name(value),
                    value >> DMA_DESCRIPTOR_SHIFT);
        break;
    default: break;
    }
}

static void append_interrupts(EpiemuText *text, uint32_t bits)
{
    for (unsigned irq = 0; irq < EPIEMU_IRQ_COUNT; irq++)
        if (bits >> irq & 1)
            text_append(text, " %s", epiemu_interrupt_name(irq));
}

EpiemuText epiemu_register_fields(uint32_t reg, uint32_t value)
{
    static const char *const debug_flags[] = {"HALTED", "EXTERNAL", "MBKPT"};
    EpiemuText text = {""};
    if (reg == EPIEMU_REG_STATUS)
        append_status(&text, value);
    else if (reg == EPIEMU_REG_CONFIG)
        append_config(&text, value);
    else if (reg == EPIEMU_REG_DEBUGSTATUS)
        append_flags(&text, value, debug_flags, COUNT_OF(debug_flags));
    else if (reg == EPIEMU_REG_IMASK || reg == EPIEMU_REG_ILAT || reg == EPIEMU_REG_IPEND)
        append_interrupts(&text, value);
    else if (reg == EPIEMU_REG_COREID)
        text_append(&text, " row=%u column=%u", bit_field(value, 11, 6), bit_field(value, 5, 0));
    else if (is_dma_register(reg))
        append_dma(&text, reg & ~(uint32_t)DMA_CHANNEL_SPACING, value);
    if (text.text[0] == ' ')
        memmove(text.text, text.text + 1, strlen(text.text));
    return text;
}

EpiemuActivity epiemu_core_activity(EpiemuBoard *board, unsigned core)
{
    EpiemuCoreStatus status = epiemu_core_status(board, core);
    EpiemuPoll poll;
    switch (status.state) {
    case EPIEMU_CORE_OFF: return EPIEMU_ACTIVITY_OFF;
    case EPIEMU_CORE_IDLE: return EPIEMU_ACTIVITY_IDLE;
    case EPIEMU_CORE_HALTED: return EPIEMU_ACTIVITY_HALTED;
    case EPIEMU_CORE_EXITED: return EPIEMU_ACTIVITY_EXITED;
    case EPIEMU_CORE_FAULTED: return EPIEMU_ACTIVITY_FAULTED;
    case EPIEMU_CORE_RUNNING: break;
    }
    if (epiemu_core_polls(board, core, &poll))
        return EPIEMU_ACTIVITY_POLLING;
    return status.awaits_mesh ? EPIEMU_ACTIVITY_STALLED : EPIEMU_ACTIVITY_RUNNING;
}

const char *epiemu_activity_name(EpiemuActivity activity)
{
    static const char *const names[EPIEMU_ACTIVITY_COUNT] = {
        "off", "running", "stalled", "polling", "idle", "halted", "exited", "faulted",
    };
    return names[activity];
}

int epiemu_first_exit_status(EpiemuBoard *board)
{
    for (unsigned core = 0; core < epiemu_core_count(board); core++) {
        EpiemuCoreStatus status = epiemu_core_status(board, core);
        if (status.state == EPIEMU_CORE_EXITED && status.exit_status != 0)
            return status.exit_status;
    }
    return 0;
}

EpiemuDmaProgress epiemu_dma_progress(EpiemuBoard *board, unsigned core, unsigned channel)
{
    enum {
        DESCRIPTOR_COUNTS = 8
    };
    uint32_t offset = channel * DMA_CHANNEL_SPACING;
    uint32_t status = epiemu_register(board, core, EPIEMU_REG_DMA0STATUS + offset);
    uint32_t config = epiemu_register(board, core, EPIEMU_REG_DMA0CONFIG + offset);
    uint32_t left = epiemu_register(board, core, EPIEMU_REG_DMA0COUNT + offset);
    uint16_t total[2] = {0, 0}; /* inner, outer */
    epiemu_read(board, core, (status >> DMA_DESCRIPTOR_SHIFT) + DESCRIPTOR_COUNTS, total,
                sizeof total);

    EpiemuDmaProgress progress = {
        .is_busy = dma_state_is_busy(dma_state(status)),
        .state = dma_state_name(status),
        .source = epiemu_register(board, core, EPIEMU_REG_DMA0SRCADDR + offset),
        .destination = epiemu_register(board, core, EPIEMU_REG_DMA0DSTADDR + offset),
        .item_size = dma_item_size(config),
        .items_left = dma_items_left(left, total[0]),
    };
    progress.items = (uint32_t)max_u64((uint64_t)total[0] * total[1], progress.items_left);
    return progress;
}

EpiemuInstruction epiemu_instruction_at(EpiemuBoard *board, unsigned core, uint32_t pc,
                                        uint32_t *bits)
{
    uint32_t word = 0;
    if (!epiemu_read(board, core, pc, &word, 4) && !epiemu_read(board, core, pc, &word, 2))
        return (EpiemuInstruction){.length = 0};
    EpiemuInstruction instruction = epiemu_disassemble(word, pc);
    if (bits)
        *bits = instruction.length == 2 ? word & 0xffff : word;
    return instruction;
}
