#include "mesh/dma_move.h"

#include "core/rehearsal.h"
#include "mesh/dma_batch.h"
#include "mesh/elink.h"
#include "mesh/memory.h"
#include "mesh/monitor.h"
#include "mesh/transfer.h"

enum {
    BANK_LOOK_ITEMS = 256, /* the middle one of each so many stands for them all */
    MOST_UNSENT = 128,     /* packets of a slave */
};

static bool is_own_sram(const Dma *dma, Location at)
{
    return at.memory == MEMORY_SRAM && at.core == dma->core;
}

/* Fills in all but the data, for the next item. */
ALWAYS_INLINE void describe_write(Write *write, const Dma *dma)
{
    const Channel *channel = dma->channel;
    const uint32_t *reg = channel->reg;
    bool is_message = channel->located == 1 && (reg[DMA_CONFIG] & DMA_CONFIG_MESSAGE) &&
                      dma_items_left(reg[DMA_COUNT], channel->row_length) <= 1 &&
                      !is_own_sram(dma, channel->sides[DMA_TO]);
    write->at = channel->sides[DMA_TO];
    write->pc = channel->start_pc;
    write->core = dma->core;
    write->agent = EPIEMU_AGENT_DMA0 + dma->number;
    write->is_message = is_message;
    write->size = channel->item_size;
}

ALWAYS_INLINE uint64_t read_source(const Dma *dma)
{
    const Channel *channel = dma->channel;
    uint64_t value = 0;
    if (memory_read_plainly(dma->mesh, &channel->sides[DMA_FROM], channel->item_size, &value))
        return value;
    return memory_read(dma->mesh, dma_origin(dma), channel->sides[DMA_FROM], channel->item_size);
}

NEVER_INLINE void tell_of_row(const Dma *dma)
{
    const Channel *channel = dma->channel;
    bool writes = is_own_sram(dma, channel->sides[DMA_FROM]);
    uint32_t address = mesh_global_address(dma->mesh, channel->sides[writes ? DMA_TO : DMA_FROM]);
    mesh_announce(dma->mesh,
                  (EpiemuEvent){writes ? EPIEMU_EVENT_MESH_WRITE : EPIEMU_EVENT_MESH_READ,
                                dma_origin(dma), address, channel->item_size, channel->row_length,
                                0});
}

/* Observers are told of a whole row at its first item. */
ALWAYS_INLINE void announce_row(const Dma *dma)
{
    if (dma_inner_count(dma->channel->reg[DMA_COUNT]) == dma->channel->row_length &&
        mesh_wants_traffic(dma->mesh))
        tell_of_row(dma);
}

/* ---- Streams ---- */

/* Where a link is overloaded, any stream that comes or goes may change the others' periods. */
static void change_stream(const Dma *dma, Stream stream)
{
    Mesh *mesh = dma->mesh;
    Stream *own = &dma->channel->stream;
    bool was_overloaded = mesh->state.overloads;
    if (own->pace)
        route_remove_stream(mesh, own);
    *own = stream;
    if (own->pace)
        route_add_stream(mesh, own);
    if (was_overloaded || mesh->state.overloads)
        batches_recall_changed(mesh);
}

static void leave_elink(const Dma *dma)
{
    for (Way way = 0; way < WAYS; way++)
        if (dma->mesh->nodes[dma->core].waiting[way] >> dma_origin(dma).agent & 1)
            elink_set_waiting(dma->mesh, way, dma_origin(dma), false);
}

void dma_leave_mesh(const Dma *dma)
{
    leave_elink(dma);
    if (dma->channel->stream.pace)
        change_stream(dma, (Stream){0});
}

/* A stream's first item follows the core's earlier stores, and may have to be asked for. Returns
 * whether that puts it off. */
static bool begin_stream(const Dma *dma, Location from, Location to)
{
    Mesh *mesh = dma->mesh;
    Channel *channel = dma->channel;
    const Node *node = &mesh->nodes[dma->core];
    bool asks = from.core != dma->core;
    Tick pace = max_u64(mesh->timing.dma_item, asks ? READ_PORT_TICKS : 0);
    change_stream(dma, (Stream){dma->core, from.core, to.core, pace});
    if (asks && !channel->moved) {
        Place source = mesh->nodes[from.core].place;
        unsigned hops =
            hops_between(node->place, source) + hops_between(source, mesh->nodes[to.core].place);
        channel->due += hops * (Tick)HOP_TICKS;
    }
    channel->due = max_u64(channel->due, ticks_of(node->stores_land_by));
    dma_schedule(dma, cycle_of(channel->due));
    return cycle_of(channel->due) > mesh_now(mesh);
}

/* ---- Banks ---- */

static BankUse bank_use(Mesh *mesh, Location at)
{
    Core *core = &mesh->cores[at.core];
    unsigned bank = bank_of(at.offset);
    if (at.memory != MEMORY_SRAM ||
        (core->course == COURSE_PARKED && !(core->pass.banks >> bank & 1) &&
         core_future(core, mesh_present(mesh, core)).is_empty))
        return (BankUse){0, 0};
    return rehearse_bank_use(mesh_settle(mesh, at.core), bank);
}

/* DMA ranks last at a bank, and waits for a cycle in which its core leaves the bank alone. */
static Tick wait_for_bank(Mesh *mesh, Location source)
{
    enum {
        LEAST_FREE = EVERY_CYCLE / 16
    };
    BankUse use = bank_use(mesh, source);
    Tick taken = min_u64(use.data + use.fetch, EVERY_CYCLE - LEAST_FREE);
    return TICKS_PER_CYCLE * taken / (EVERY_CYCLE - taken);
}

/* The mesh outranks a core at its own banks, and stalls it for its share of the items. */
static void compete_for_bank(Mesh *mesh, Location at, uint64_t items)
{
    enum {
        DENSE = 3 * EVERY_CYCLE / 4 /* below this, prefetch hides a lost fetch */
    };
    BankUse use = bank_use(mesh, at);
    uint64_t stall =
        items * (use.data + (use.data + use.fetch > DENSE ? use.fetch : 0)) / EVERY_CYCLE;
    if (!stall)
        return;
    Core *core = mesh_seize(mesh, at.core);
    core_spend(core, COUNT_STALLS + EPIEMU_STALL_BANK_CONFLICT, stall, core->state.context.pc);
    timers_update(core);
    mesh_release(mesh, core);
}

static unsigned items_to_bank_look(const Channel *channel)
{
    return (BANK_LOOK_ITEMS / 2 - channel->moved) % BANK_LOOK_ITEMS;
}

static void look_at_banks(const Dma *dma, Location from, Location to)
{
    Channel *channel = dma->channel;
    uint64_t left = dma_items_left(channel->reg[DMA_COUNT], channel->row_length);
    uint64_t items = min_u64(BANK_LOOK_ITEMS, BANK_LOOK_ITEMS / 2 + left);
    if (is_own_sram(dma, from))
        channel->bank_wait = wait_for_bank(dma->mesh, from);
    else
        compete_for_bank(dma->mesh, from, items);
    compete_for_bank(dma->mesh, to, items);
}

/* ---- Moving ---- */

static void move_on_chip(const Dma *dma)
{
    Mesh *mesh = dma->mesh;
    Channel *channel = dma->channel;
    const Stream *stream = &channel->stream;
    Location from = channel->sides[DMA_FROM];
    Location to = channel->sides[DMA_TO];
    if ((!stream->pace || stream->from != from.core || stream->to != to.core) &&
        begin_stream(dma, from, to))
        return;
    announce_row(dma);
    if (!items_to_bank_look(channel))
        look_at_banks(dma, from, to);
    Tick period = route_stream_period(mesh, stream) + channel->bank_wait;
    unsigned items = items_to_bank_look(channel) ? items_to_bank_look(channel) : BANK_LOOK_ITEMS;
    if (batches_begin(dma, items, period))
        return;

    Write write = {.data = read_source(dma)};
    describe_write(&write, dma);
    dma_step_stream(dma, 1, period);
    if (mesh->state.monitors)
        monitor_write(mesh, mesh->nodes[from.core].place, to.core,
                      cycle_of(period - channel->bank_wait - stream->pace));
    memory_note_writer(mesh, dma->core, to.core, mesh_now(mesh));
    if (!memory_write_plainly(mesh, &write, mesh_now(mesh)))
        memory_write(mesh, &write);
}

/* WAYS if the next item stays within the chip. */
static Way way_of(const Channel *channel)
{
    return is_off_chip(channel->sides[DMA_FROM]) ? WAY_READ
           : is_off_chip(channel->sides[DMA_TO]) ? WAY_WRITE
                                                 : WAYS;
}

void dma_move(const Dma *dma)
{
    if (way_of(dma->channel) == WAYS) {
        move_on_chip(dma);
        return;
    }
    dma_leave_mesh(dma);
    dma_schedule(dma, NEVER);
    elink_set_waiting(dma->mesh, way_of(dma->channel), dma_origin(dma), true);
}

ALWAYS_INLINE void cross_elink(const Dma *dma, Way way, uint64_t since)
{
    Channel *channel = dma->channel;
    unsigned fillers = dma_slots_for(channel, 1) - 1;
    announce_row(dma);
    uint64_t value = read_source(dma);
    Write leaving = {0};
    Write *write = way == WAY_WRITE
                       ? &leaving
                       : elink_read_for_dma(dma->mesh, dma->core, channel->sides[DMA_FROM].memory,
                                            channel->item_size, fillers, since);
    write->data = value;
    describe_write(write, dma);
    dma_step_registers(channel, 1);
    if (way == WAY_WRITE)
        elink_write(dma->mesh, write, fillers, since);
    else
        channel->undelivered++;
}

void dma_move_through_elink(const Dma *dma)
{
    Channel *channel = dma->channel;
    uint64_t now = mesh_now(dma->mesh);
    uint64_t since = min_u64(cycle_of(channel->due), now);
    Way way = way_of(channel);
    channel->due = ticks_of(now + 1);
    if (way != WAYS && (dma->mesh->nodes[dma->core].waiting[way] >> dma_origin(dma).agent & 1)) {
        cross_elink(dma, way, since);
        if (channel->reg[DMA_COUNT])
            return;
    }
    leave_elink(dma); /* it is done, or a stride has taken it elsewhere */
    dma_schedule(dma, now + 1);
}

bool dma_move_slave_item(const Dma *dma, uint64_t value)
{
    Mesh *mesh = dma->mesh;
    uint64_t now = mesh_now(mesh);
    Write write = {.data = value & item_mask(dma->channel->item_size)};
    describe_write(&write, dma);
    if (is_off_chip(write.at) &&
        ticks_of(elink_quiet_at(mesh)) > ticks_of(now) + MOST_UNSENT * mesh->timing.packet)
        return false;
    announce_row(dma);
    dma_step_registers(dma->channel, 1);
    if (is_off_chip(write.at))
        elink_write(mesh, &write, 0, now);
    else
        transfer_write(mesh, &write, ticks_of(now + 1 + LEAVING_CYCLES));
    return true;
}
