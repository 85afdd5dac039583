/* Guesses, where no source tells: write-only and unassigned registers read as 0, PC reads as the
 * next instruction, and writing it jumps. */
#include "core/registers.h"

#include "core/flags.h"
#include "core/timers.h"

enum {
    DEBUG_HALTED = 1,
    DEBUG_READ_PENDING = 2,
    DEBUG_SAW_MBKPT = 4,
};

typedef struct PlainRegister {
    uint32_t *value;
    uint32_t writable;
} PlainRegister;

/* Those that read back what was written. */
static PlainRegister plain_register(CoreState *state, uint32_t address)
{
    if (address <= EPIEMU_REG_R63)
        return (PlainRegister){&state->r[(address - EPIEMU_REG_R0) / 4], ~0U};
    switch (address) {
    case EPIEMU_REG_CONFIG: return (PlainRegister){&state->config, ~0U};
    case EPIEMU_REG_LC: return (PlainRegister){&state->lc, ~0U};
    case EPIEMU_REG_LS: return (PlainRegister){&state->ls, ~0U};
    case EPIEMU_REG_LE: return (PlainRegister){&state->le, ~0U};
    case EPIEMU_REG_IRET: return (PlainRegister){&state->iret, ~0U};
    case EPIEMU_REG_IMASK: return (PlainRegister){&state->imask, INTERRUPT_BITS};
    case EPIEMU_REG_ILAT: return (PlainRegister){&state->ilat, INTERRUPT_BITS};
    case EPIEMU_REG_IPEND: return (PlainRegister){&state->ipend, INTERRUPT_BITS};
    case EPIEMU_REG_CTIMER0: return (PlainRegister){&state->timers[0].count, ~0U};
    case EPIEMU_REG_CTIMER1: return (PlainRegister){&state->timers[1].count, ~0U};
    case EPIEMU_REG_MEMCONFIG: return (PlainRegister){&state->memconfig, 0x1f};
    case EPIEMU_REG_MEMSTATUS: return (PlainRegister){&state->memstatus, 0x4};
    case EPIEMU_REG_MEMPROTECT: return (PlainRegister){&state->memprotect, 0xff};
    case EPIEMU_REG_MESHCONFIG: return (PlainRegister){&state->meshconfig, 0xffff};
    case EPIEMU_REG_MULTICAST: return (PlainRegister){&state->multicast, 0xfff};
    default: return (PlainRegister){NULL, 0};
    }
}

uint16_t core_field_of(uint32_t address)
{
    switch (address) {
    case EPIEMU_REG_CONFIG: return offsetof(Core, state.config);
    case EPIEMU_REG_LC: return offsetof(Core, state.lc);
    case EPIEMU_REG_LS: return offsetof(Core, state.ls);
    case EPIEMU_REG_LE: return offsetof(Core, state.le);
    case EPIEMU_REG_IRET: return offsetof(Core, state.iret);
    case EPIEMU_REG_IMASK: return offsetof(Core, state.imask);
    case EPIEMU_REG_COREID: return offsetof(Core, id);
    default: return 0;
    }
}

static bool changes_by_itself(uint32_t address)
{
    if (is_dma_register(address))
        return dma_register_at(address) != DMA_STATUS;
    return address == EPIEMU_REG_CTIMER0 || address == EPIEMU_REG_CTIMER1;
}

uint32_t core_read_register(Core *core, uint32_t address)
{
    CoreState *state = &core->state;
    timers_update(core);
    core->read_changing |= changes_by_itself(address);
    if (is_dma_status(address))
        return state->dma_status[dma_channel_at(address)];
    if (is_dma_register(address))
        return core->dma_registers[dma_channel_at(address)][dma_register_at(address)];
    switch (address) {
    case EPIEMU_REG_STATUS:
        return state->status | integer_flags(&state->flags) << STATUS_INTEGER_FLAGS_SHIFT |
               fpu_flags(&state->flags) << STATUS_FPU_FLAGS_SHIFT;
    case EPIEMU_REG_PC: return state->context.pc;
    case EPIEMU_REG_DEBUGSTATUS:
        return (state->halted ? DEBUG_HALTED : 0) | (state->saw_mbkpt ? DEBUG_SAW_MBKPT : 0) |
               (state->wait == WAIT_LOAD || state->wait == WAIT_FETCH ? DEBUG_READ_PENDING : 0);
    case EPIEMU_REG_COREID: return core->id;
    case EPIEMU_REG_RESETCORE: return state->in_reset;
    default: break;
    }
    const uint32_t *value = plain_register(state, address).value;
    return value ? *value : 0;
}

uint64_t core_read_registers(Core *core, uint32_t address, unsigned size)
{
    uint64_t value = core_read_register(core, address & ~3U);
    if (size == 8)
        return value | (uint64_t)core_read_register(core, address + 4) << 32;
    return value >> (address % 4 * 8) & (UINT32_MAX >> (32 - 8 * size));
}

static void write_status(CoreState *state, uint32_t value)
{
    unsigned integer = value >> STATUS_INTEGER_FLAGS_SHIFT;
    unsigned fpu = value >> STATUS_FPU_FLAGS_SHIFT;
    state->status = value & STATUS_BITS & ~(uint32_t)STATUS_CONDITION_FLAGS;
    state->started |= value & STATUS_ACTIVE;
    state->flags = (Flags){
        .integer = ((integer & FLAG_N) ? INT64_MIN : 0) + !(integer & FLAG_Z),
        .carry = integer & FLAG_C,
        .overflow = integer & FLAG_V,
        .fpu = ((fpu & FLAG_N) ? 1U << 31 : 0) | !(fpu & FLAG_Z),
        .fpu_zero_shift = 1,
        .fpu_overflow = fpu & 4,
    };
}

void core_write_register(Core *core, uint32_t address, uint32_t value)
{
    CoreState *state = &core->state;
    timers_update(core);
    core->cursor = NULL;
    core->read_changing |= changes_by_itself(address);
    PlainRegister plain = plain_register(state, address);
    if (plain.writable)
        *plain.value = value & plain.writable;

    switch (address) {
    case EPIEMU_REG_CTIMER0:
    case EPIEMU_REG_CTIMER1:
    case EPIEMU_REG_CONFIG: timers_skip(state); break;
    case EPIEMU_REG_STATUS:
        write_status(state,
                     (value & ~(uint32_t)STATUS_READ_ONLY) | (state->status & STATUS_READ_ONLY));
        break;
    case EPIEMU_REG_FSTATUS: write_status(state, value); break;
    case EPIEMU_REG_PC: context_jump(&state->context, value); break;
    case EPIEMU_REG_ILATST: state->ilat |= value & INTERRUPT_BITS; break;
    case EPIEMU_REG_ILATCL: state->ilat &= ~value; break;
    case EPIEMU_REG_MEMPROTECT: core_apply_protection(core); break;
    case EPIEMU_REG_DEBUGCMD:
        state->halted = value & 1;
        state->saw_mbkpt &= state->halted;
        break;
    case EPIEMU_REG_RESETCORE:
        if (value & 1)
            core_reset(core);
        state->in_reset = value & 1;
        break;
    default: break;
    }
}

bool core_access_sees_timers(const Core *core, uint32_t address, bool is_write, uint32_t value)
{
    if (address == EPIEMU_REG_CONFIG)
        return is_write && ((value ^ core->state.config) & CONFIG_TIMERS);
    return address == EPIEMU_REG_CTIMER0 || address == EPIEMU_REG_CTIMER1;
}

bool core_write_is_shared(const Core *core, uint32_t address, uint32_t value)
{
    switch (address) {
    case EPIEMU_REG_CONFIG:
        return ((value ^ core->state.config) & CONFIG_TIMERS) &&
               (counts_mesh_events(value) || counts_mesh_events(core->state.config));
    case EPIEMU_REG_STATUS: return (value ^ core->state.status) & STATUS_WAND;
    default: return address >= EPIEMU_REG_FSTATUS;
    }
}
