#include "mesh/memory.h"

#include "core/history.h"
#include "core/registers.h"
#include "core/timers.h"
#include "mesh/device.h"
#include "mesh/dma.h"
#include "mesh/dma_batch.h"
#include "mesh/signals.h"

void memory_report(Mesh *mesh, EpiemuOrigin origin, Location at, uint32_t size, uint64_t value,
                   bool is_write)
{
    EpiemuAccess access = {origin, mesh_global_address(mesh, at), size, is_write, value};
    mesh->listener.access(mesh->listener.context, &access);
}

/* ---- Reading ---- */

const uint8_t *memory_view(Mesh *mesh, Location at, uint32_t size)
{
    if (at.memory == MEMORY_DRAM)
        return mesh->dram + at.offset;
    Core *core = &mesh->cores[at.core];
    if (core->dma_batches && (core_guards(core, at.offset, size) & GUARD_DMA_TARGET))
        batches_recall(mesh, at.core);
    if (core_polls_range(core, at.offset, size, false) ||
        !core_leaves_range(core, mesh_present(mesh, core), at.offset, size, false)) {
        core_note_contact(core);
        mesh_settle(mesh, at.core);
    }
    return core->sram + at.offset;
}

uint64_t memory_peek(Mesh *mesh, Location at, unsigned size)
{
    if (is_off_chip(at))
        return device_of(at.memory)->peek(mesh, at.offset, size);
    if (at.memory == MEMORY_REGISTERS)
        return core_read_registers(mesh_settle(mesh, at.core), at.offset, size);
    memory_view(mesh, at, size);
    return read_item(mesh->cores[at.core].sram, at.offset, size);
}

static uint64_t read_sram(Mesh *mesh, EpiemuOrigin origin, Location at, unsigned size)
{
    Core *core = &mesh->cores[at.core];
    unsigned guards = core_item_guards(core, at.offset, size);
    uint64_t present = mesh_present(mesh, core);
    uint64_t value;
    if (guards & GUARD_DMA_TARGET)
        batches_recall(mesh, at.core);
    if (core_polls_range(core, at.offset, size, false)) {
        value = memory_peek(mesh, at, size);
    } else if (core_leaves_item(core, present, at.offset, size, false)) {
        value = read_item(core->sram, at.offset, size);
    } else if (!core_read_past(core, present, at.offset, size, &value)) {
        bool was_known = core->communicates;
        value = memory_peek(mesh, at, size);
        if (was_known)
            core_contest(core, at.offset, false);
    }
    if (guards & GUARD_WATCH_READS)
        memory_report(mesh, origin, at, size, value, false);
    return value;
}

uint64_t memory_read(Mesh *mesh, EpiemuOrigin origin, Location at, unsigned size)
{
    if (at.memory == MEMORY_SRAM)
        return read_sram(mesh, origin, at, size);
    return is_off_chip(at) ? device_of(at.memory)->read(mesh, origin, at.offset, size)
                           : memory_peek(mesh, at, size);
}

/* ---- Writing registers ---- */

static void write_register(Mesh *mesh, EpiemuOrigin origin, Location at, uint32_t value)
{
    if (is_dma_register(at.offset)) {
        dma_write_register(mesh, origin, at, value);
        return;
    }
    Core *core = mesh_seize(mesh, at.core);
    const CoreState *state = &core->state;
    bool was_halted = state->halted;
    bool was_wand = state->status & STATUS_WAND;
    if (at.offset == EPIEMU_REG_RESETCORE && (value & 1)) {
        mesh->nodes[at.core].held_until = mesh->nodes[at.core].last_write = 0;
        dma_reset(mesh, at.core);
    }
    if (at.offset == EPIEMU_REG_CONFIG && counts_mesh_events(value))
        batches_recall_all(mesh);
    mesh->state.monitors -= counts_mesh_events(state->config);
    core_write_register(core, at.offset, value);
    mesh->state.monitors += counts_mesh_events(state->config);
    mesh_release(mesh, core);

    if (!was_wand && (state->status & STATUS_WAND))
        signals_wand(mesh, at.core);
    if (was_halted && !state->halted)
        dma_resume(mesh, at.core);
    if (!was_halted && state->halted)
        signals_announce_halt(mesh, core);
}

/* A narrow write is taken as the word that it would leave in a register of zeros. */
static void write_registers(Mesh *mesh, const Write *write)
{
    Location at = {MEMORY_REGISTERS, write->at.core, write->at.offset & ~3U};
    uint64_t value = write->data << write->at.offset % 4 * 8;
    if (is_dma_register(at.offset) && dma_register_at(at.offset) == DMA_AUTO0) {
        dma_write_slave_data(mesh, at, write->size == 8 ? value : value << 32 | value);
        return;
    }
    write_register(mesh, origin_of(write), at, (uint32_t)value);
    at.offset += 4;
    if (write->size == 8)
        write_register(mesh, origin_of(write), at, value >> 32);
}

/* ---- Writing SRAM ---- */

/* A core that has left its code space cannot tell which bytes it has run. */
static bool may_have_run(Core *core, uint64_t present, unsigned guards)
{
    return (guards & GUARD_CODE) ||
           (!core->code_is_guarded &&
            (core->course >= COURSE_PARKED || !core_future(core, present).is_empty));
}

/* For a write that is no mere input of the core's history. */
static void store_into_settled_core(Mesh *mesh, const Write *write)
{
    Core *core = mesh_seize(mesh, write->at.core);
    core_store(core, write->at.offset, &write->data, write->size);
    mesh_release(mesh, core);
}

static void store_as_input(Mesh *mesh, Core *core, const Write *write, unsigned guards)
{
    uint32_t offset = write->at.offset;
    uint64_t present = mesh_present(mesh, core);
    bool is_contested = (guards & GUARD_CONTESTED) && !(core->contests[offset / 8] & CONTEST_READS);
    if (!core_leaves_item(core, present, offset, write->size, true)) {
        is_contested |= core->communicates;
        core_note_contact(core);
        mesh_settle(mesh, core->index);
    }
    if (core_polls_range(core, offset, write->size, true)) {
        is_contested = true;
        core_note_contact(core);
        core_wake(core, present, offset);
        mesh_release(mesh, core);
    }
    if (is_contested)
        core_contest(core, offset, true);
    if (guards & GUARD_UNSAVED)
        history_save_pages(core, offset, write->size);
    write_item(core->sram + offset, write->size, write->data);
    history_add_item(core, present, offset, write->size, write->data);
}

static void write_sram(Mesh *mesh, const Write *write)
{
    Core *core = &mesh->cores[write->at.core];
    unsigned guards = core_item_guards(core, write->at.offset, write->size);
    if (guards & GUARD_DMA)
        batches_recall(mesh, core->index);
    if ((guards & GUARD_PROTECTED) || may_have_run(core, mesh_present(mesh, core), guards) ||
        history_is_long(&core->history))
        store_into_settled_core(mesh, write);
    else
        store_as_input(mesh, core, write, guards);
    if (guards & GUARD_WATCH_WRITES)
        memory_report(mesh, origin_of(write), write->at, write->size, write->data, true);
}

void memory_write(Mesh *mesh, const Write *write)
{
    if (is_off_chip(write->at)) {
        device_of(write->at.memory)->write(mesh, write);
        return;
    }
    if (write->is_message)
        mesh_raise(mesh, write->at.core, EPIEMU_IRQ_MESSAGE);
    if (write->at.memory == MEMORY_SRAM)
        write_sram(mesh, write);
    else
        write_registers(mesh, write);
}

void memory_load(Mesh *mesh, unsigned viewer, Location at, const void *data, uint32_t size)
{
    if (at.memory == MEMORY_DRAM) {
        memcpy(mesh->dram + at.offset, data, size);
        for (size_t page = at.offset / DRAM_PAGE; page * DRAM_PAGE < at.offset + size; page++)
            mesh->dram_written[page] = true;
    } else {
        Core *core = mesh_settle(mesh, at.core);
        if (core_polls_range(core, at.offset, size, true) ||
            may_have_run(core, mesh_present(mesh, core), core_guards(core, at.offset, size)))
            core_forget(core);
        core->history.is_valid = false;
        core_put_bytes(core, at.offset, data, size);
        mesh_release(mesh, core);
    }
    uint64_t value = 0;
    if (size <= sizeof value)
        memcpy(&value, data, size);
    memory_report(mesh, (EpiemuOrigin){EPIEMU_AGENT_HOST, viewer, 0}, at, size, value, true);
}
