/* A DMA channel's registers, descriptors and states. */
#include "mesh/dma.h"

#include "core/history.h"
#include "mesh/dma_batch.h"
#include "mesh/dma_move.h"
#include "mesh/memory.h"

enum {
    FETCH_CYCLES = 4,
};

typedef struct Descriptor {
    uint32_t config, inner_stride, count, outer_stride, source, destination;
} Descriptor;

static void announce(const Dma *dma, EpiemuEventKind kind)
{
    mesh_announce(dma->mesh, (EpiemuEvent){.kind = kind, .origin = dma_origin(dma)});
}

/* A core reads a busy channel's STATUS only in time order, so a change is an input of its history.
 */
static void set_status(const Dma *dma, uint32_t status)
{
    Core *core = &dma->mesh->cores[dma->core];
    uint64_t present = mesh_present(dma->mesh, core);
    if (history_is_long(&core->history))
        mesh_seize(dma->mesh, dma->core);
    uint32_t address = dma->number ? EPIEMU_REG_DMA1STATUS : EPIEMU_REG_DMA0STATUS;
    core_wake(core, present, address);
    dma->channel->reg[DMA_STATUS] = core->state.dma_status[dma->number] = status;
    history_add_item(core, present, address, 4, status);
    mesh_release(dma->mesh, core);
}

static void show_state(const Dma *dma, DmaState state)
{
    set_status(dma, (dma->channel->reg[DMA_STATUS] & 0xffff0000) | state);
}

static void change_state(const Dma *dma, DmaState state)
{
    Channel *channel = dma->channel;
    dma_leave_mesh(dma);
    dma_schedule(dma, NEVER);
    channel->stats = dma_stats(dma->mesh, channel);
    channel->started_at = mesh_now(dma->mesh);
    channel->state = state;
    channel->is_paused = false;
    channel->located = 0;
}

static void enter(const Dma *dma, DmaState state)
{
    change_state(dma, state);
    show_state(dma, state);
}

static void act_after(const Dma *dma, uint64_t cycles)
{
    dma->channel->due = ticks_of(mesh_now(dma->mesh) + cycles);
    dma_schedule(dma, mesh_now(dma->mesh) + cycles);
}

static void fail_with(const Dma *dma, EpiemuFaultKind kind, uint32_t address)
{
    const Listener *listener = &dma->mesh->listener;
    enter(dma, DMA_STATE_ERROR);
    listener->fault(listener->context, (EpiemuFault){kind, dma->core, dma->channel->start_pc,
                                                     address, mesh_now(dma->mesh)});
}

/* ---- Starting and finishing ---- */

static void begin_fetch(const Dma *dma)
{
    dma->channel->reg[DMA_STATUS] = dma->channel->reg[DMA_CONFIG];
    enter(dma, DMA_STATE_FETCHING);
    act_after(dma, FETCH_CYCLES);
}

static void finish(const Dma *dma)
{
    uint32_t config = dma->channel->reg[DMA_CONFIG];
    dma->channel->stats.transfers++;
    if (config & DMA_CONFIG_INTERRUPT)
        mesh_raise(dma->mesh, dma->core, EPIEMU_IRQ_DMA0 + dma->number);
    if (config & DMA_CONFIG_CHAIN)
        begin_fetch(dma);
    else
        enter(dma, DMA_STATE_IDLE);
    announce(dma, EPIEMU_EVENT_DMA_DONE);
}

/* The registers describe a transfer. */
static void begin_transfer(const Dma *dma, uint32_t outer_stride)
{
    Channel *channel = dma->channel;
    uint32_t config = channel->reg[DMA_CONFIG];
    uint32_t count = channel->reg[DMA_COUNT];
    if (!(config & DMA_CONFIG_ENABLE)) {
        enter(dma, DMA_STATE_IDLE);
        return;
    }
    bool is_empty = !dma_inner_count(count) || !dma_outer_count(count);
    channel->outer_stride = outer_stride;
    channel->row_length = dma_inner_count(count);
    channel->moved = channel->bank_wait = 0;
    if (is_empty)
        channel->reg[DMA_COUNT] = 0;
    enter(dma, (config & DMA_CONFIG_MASTER) || is_empty ? DMA_STATE_ACTIVE : DMA_STATE_SLAVE);
    if (channel->state == DMA_STATE_ACTIVE)
        act_after(dma, 1);
    announce(dma, EPIEMU_EVENT_DMA_START);
    if (is_empty)
        announce(dma, EPIEMU_EVENT_DMA_EMPTY);
}

static void fetch_descriptor(const Dma *dma)
{
    uint32_t *reg = dma->channel->reg;
    Location at = {MEMORY_SRAM, dma->core, reg[DMA_STATUS] >> DMA_DESCRIPTOR_SHIFT};
    Descriptor descriptor;
    if (at.offset % 8 != 0 || at.offset + sizeof descriptor > EPIEMU_SRAM_SIZE) {
        fail_with(dma, EPIEMU_FAULT_DMA_DESCRIPTOR, at.offset);
        return;
    }
    memcpy(&descriptor, memory_view(dma->mesh, at, sizeof descriptor), sizeof descriptor);
    reg[DMA_CONFIG] = descriptor.config;
    reg[DMA_STRIDE] = descriptor.inner_stride;
    reg[DMA_COUNT] = descriptor.count;
    reg[DMA_SOURCE] = descriptor.source;
    reg[DMA_DESTINATION] = descriptor.destination;
    dma->channel->chain_length++;
    begin_transfer(dma, descriptor.outer_stride);
}

static void write_config(const Dma *dma, EpiemuOrigin writer, uint32_t value)
{
    Channel *channel = dma->channel;
    bool starts = value & (DMA_CONFIG_STARTUP | DMA_CONFIG_ENABLE);
    bool by_own_core = writer.agent == EPIEMU_AGENT_CORE && writer.core == dma->core;
    const Core *core = &dma->mesh->cores[dma->core];
    channel->start_pc = by_own_core ? writer.pc : core->state.context.pc;
    channel->chain_length = 0;
    channel->reg[DMA_CONFIG] = value;
    if (!starts) {
        enter(dma, DMA_STATE_IDLE);
    } else if (dma_state_is_busy(channel->state)) {
        enter(dma, DMA_STATE_ERROR);
        announce(dma, EPIEMU_EVENT_DMA_RESTART);
    } else if (value & DMA_CONFIG_STARTUP) {
        begin_fetch(dma);
    } else {
        begin_transfer(dma, channel->reg[DMA_STRIDE]);
    }

    /* With a control mode, a core never guesses. */
    if (starts && by_own_core && !has_guessed(core) && control_mode(&core->state))
        mesh_announce_unmodelled(dma->mesh, writer, EPIEMU_UNMODELLED_DMA_CONTROL_MODE);
    if ((value & DMA_CONFIG_STARTUP) && (value & DMA_CONFIG_THROTTLE))
        mesh_announce_unmodelled(dma->mesh, dma_origin(dma), EPIEMU_UNMODELLED_DMA_THROTTLE);
}

void dma_write_register(Mesh *mesh, EpiemuOrigin writer, Location at, uint32_t value)
{
    Dma dma = dma_at(mesh, at.core, dma_channel_at(at.offset));
    DmaRegister reg = dma_register_at(at.offset);
    if (moment_rank(mesh->agenda.now) != RANK_CORES + dma.core || writer.agent != EPIEMU_AGENT_CORE)
        mesh_settle(mesh, at.core);
    batches_end(&dma);
    dma.channel->located = 0;
    if (reg == DMA_CONFIG)
        write_config(&dma, writer, value);
    else if (reg == DMA_STATUS)
        set_status(&dma, (value & 0xffff0000) | (dma.channel->reg[reg] & 0xffff));
    else
        dma.channel->reg[reg] = value;
}

/* ---- Acting ---- */

static bool pauses(const Dma *dma)
{
    const CoreState *state = &dma->mesh->cores[dma->core].state; /* a halted core is not ahead */
    if (!state->halted || !(state->config & CONFIG_PAUSE_WHEN_HALTED))
        return false;
    change_state(dma, dma->channel->state);
    dma->channel->is_paused = true;
    show_state(dma, DMA_STATE_PAUSED);
    return true;
}

/* Works out where the next items are, as far as they follow from the first. False if that fails. */
NEVER_INLINE bool locate_items(const Dma *dma)
{
    Channel *channel = dma->channel;
    const uint32_t *reg = channel->reg;
    unsigned items = max_u64(1, dma_inner_count(reg[DMA_COUNT]));
    channel->item_size = dma_item_size(reg[DMA_CONFIG]);
    for (DmaSide side = DMA_FROM; side <= DMA_TO; side++) {
        int32_t stride = channel->strides[side] = dma_inner_stride(channel, side);
        Location first = channel->sides[side] = dma_locate(dma, side, 0);
        if (first.memory == MEMORY_NONE) {
            fail_with(dma, side == DMA_FROM ? EPIEMU_FAULT_DMA_READ : EPIEMU_FAULT_DMA_WRITE,
                      reg[DMA_SOURCE + side]);
            return false;
        }
        if ((first.memory != MEMORY_SRAM && first.memory != MEMORY_DRAM) ||
            (stride & (channel->item_size - 1)) ||
            !are_apart(first, dma_locate(dma, side, items - 1), (int64_t)stride * (items - 1)))
            items = 1;
    }
    channel->located = items;
    return true;
}

static bool find_item(const Dma *dma)
{
    return dma->channel->located || locate_items(dma);
}

static void go_on(const Dma *dma)
{
    const Channel *channel = dma->channel;
    if (channel->reg[DMA_COUNT]) {
        if (find_item(dma))
            dma_move(dma);
    } else if (channel->undelivered && (channel->reg[DMA_CONFIG] & DMA_CONFIG_MESSAGE)) {
        enter(dma, DMA_STATE_DRAINING);
    } else {
        finish(dma);
    }
}

void dma_act(Mesh *mesh)
{
    unsigned index = mesh->agenda.channel = moment_rank(mesh->agenda.channels.keys[1]);
    Dma dma = dma_at(mesh, index / DMA_CHANNELS, index % DMA_CHANNELS);
    if (batches_end(&dma) || pauses(&dma))
        return;
    if (dma.channel->state == DMA_STATE_FETCHING)
        fetch_descriptor(&dma);
    else
        go_on(&dma);
}

void dma_cross_elink(Mesh *mesh, unsigned core, unsigned number)
{
    Dma dma = dma_at(mesh, core, number);
    if (!pauses(&dma) && find_item(&dma))
        dma_move_through_elink(&dma);
}

void dma_all_delivered(Mesh *mesh, unsigned core, unsigned number)
{
    Dma dma = dma_at(mesh, core, number);
    if (dma.channel->state == DMA_STATE_DRAINING && !dma.channel->is_paused)
        act_after(&dma, 1);
}

void dma_write_slave_data(Mesh *mesh, Location at, uint64_t value)
{
    Dma dma = dma_at(mesh, at.core, dma_channel_at(at.offset));
    Channel *channel = dma.channel;
    memcpy(&channel->reg[DMA_AUTO0], &value, sizeof value);
    if (channel->state != DMA_STATE_SLAVE)
        return;
    channel->item_size = dma_item_size(channel->reg[DMA_CONFIG]);
    channel->sides[DMA_FROM] = (Location){MEMORY_SRAM, at.core, 0};
    channel->sides[DMA_TO] = dma_locate(&dma, DMA_TO, 0);
    channel->located = 1;
    if (channel->sides[DMA_TO].memory == MEMORY_NONE) {
        fail_with(&dma, EPIEMU_FAULT_DMA_WRITE, channel->reg[DMA_DESTINATION]);
    } else if (!dma_move_slave_item(&dma, value)) {
        enter(&dma, DMA_STATE_ERROR);
    } else if (!channel->reg[DMA_COUNT]) {
        enter(&dma, DMA_STATE_ACTIVE);
        act_after(&dma, LEAVING_CYCLES + 3);
    }
}

void dma_resume(Mesh *mesh, unsigned core)
{
    for (unsigned number = 0; number < DMA_CHANNELS; number++) {
        Dma dma = dma_at(mesh, core, number);
        if (dma.channel->is_paused) {
            enter(&dma, dma.channel->state);
            act_after(&dma, 1);
        }
    }
}

void dma_reset(Mesh *mesh, unsigned core)
{
    for (unsigned number = 0; number < DMA_CHANNELS; number++) {
        Dma dma = dma_at(mesh, core, number);
        change_state(&dma, DMA_STATE_IDLE);
        memset(dma.channel->reg, 0, sizeof dma.channel->reg);
    }
}

static bool works_by_itself(const Channel *channel)
{
    return dma_state_is_busy(channel->state) && channel->state != DMA_STATE_SLAVE;
}

bool dma_is_active(const Channel *channel)
{
    return works_by_itself(channel) && !channel->is_paused;
}

bool dma_is_circling(const Channel *channel)
{
    return channel->chain_length > EPIEMU_SRAM_SIZE / 8;
}

EpiemuDmaStats dma_stats(const Mesh *mesh, const Channel *channel)
{
    EpiemuDmaStats stats = channel->stats;
    if (works_by_itself(channel))
        stats.busy_cycles += mesh_now(mesh) - channel->started_at;
    return stats;
}
