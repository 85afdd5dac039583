#include "mesh/mesh.h"

#include "mesh/device.h"
#include "mesh/dma.h"
#include "mesh/dma_batch.h"
#include "mesh/elink.h"
#include "mesh/route.h"

#include <math.h>

enum {
    READS_A_PACKET = 10, /* so many others under way hold a read of DRAM up for a packet's time */
};

static Tick ticks_of_fraction(double cycles)
{
    return (Tick)lround(cycles * TICKS_PER_CYCLE);
}

static void share_out_traffic(Mesh *mesh)
{
    for (size_t i = 0; i < mesh->core_count; i++)
        mesh->nodes[i].sent = mesh->traffic + i * mesh->core_count;
}

void mesh_init(Mesh *mesh, const EpiemuConfig *config)
{
    const EpiemuTiming *timing = &config->timing;
    mesh->map = (AddressMap){config->layout, config->survives_stray_accesses};
    mesh->timing = (LinkTiming){
        .dma_item = ticks_of_fraction(timing->dma_item),
        .packet = ticks_of_fraction(timing->link_packet),
        .burst = ticks_of_fraction(timing->link_burst),
        .read_interval = ticks_of_fraction(timing->dram_read_interval),
        .crowding = ticks_of_fraction(timing->link_packet) / READS_A_PACKET,
        .read_latency = (uint64_t)lround(timing->dram_read_latency),
    };
    mesh->jitters = config->seed != 0;
    mesh->is_weakly_ordered = config->weak_order;
    mesh->state.random = config->seed;
    mesh->core_count = config->layout.rows * config->layout.cols;
    mesh->nodes = allocate(mesh->core_count, sizeof(Node));
    mesh->traffic = allocate(route_pairs(mesh), sizeof *mesh->traffic);
    for (unsigned i = 0; i < mesh->core_count; i++)
        mesh->nodes[i].place = (Place){i / config->layout.cols, i % config->layout.cols};
    share_out_traffic(mesh);
    agenda_init(&mesh->agenda, mesh->core_count, mesh->core_count * DMA_CHANNELS);
    elink_reset(mesh);
    if (mesh->cores && config->sync != EPIEMU_SYNC_EXACT)
        mesh->batches = batches_new(mesh->core_count);
}

void mesh_free(Mesh *mesh)
{
    batches_free(mesh->batches, mesh->core_count);
    agenda_free(&mesh->agenda);
    meter_free(&mesh->meter);
    free(mesh->nodes);
    free(mesh->traffic);
    free(mesh->answers.items);
}

void mesh_reset(Mesh *mesh)
{
    for (unsigned i = 0; i < mesh->core_count; i++) {
        Core *core = mesh_seize(mesh, i);
        Node *node = &mesh->nodes[i];
        dma_reset(mesh, i);
        core_reset(core);
        for (unsigned channel = 0; channel < DMA_CHANNELS; channel++)
            node->channels[channel].undelivered = 0;
        node->held_until = node->stores_land_by = node->last_write = 0;
        node->write_port_free_at = node->read_port_free_at = 0;
        mesh_release(mesh, core);
    }
    mesh->state.monitors = 0;
    mesh->agenda.events.first = mesh->agenda.events.end;
    mesh->agenda.next_event = NO_MOMENT;
    elink_reset(mesh);
    for (unsigned memory = MEMORY_DRAM; memory < MEMORY_COUNT; memory++)
        if (device_of(memory)->reset)
            device_of(memory)->reset(mesh);
}

void mesh_copy_state(Mesh *to, const Mesh *from)
{
    to->state = from->state;
    agenda_copy(&to->agenda, &from->agenda);
    meter_copy(&to->meter, &from->meter);
    memcpy(to->nodes, from->nodes, from->core_count * sizeof(Node));
    share_out_traffic(to);
    memcpy(to->traffic, from->traffic, route_pairs(from) * sizeof *from->traffic);
    QUEUE_COPY(to->answers, from->answers);
}

/* Whether the core's next transaction has left it by now. */
static bool has_sent_next(const Mesh *mesh, Core *core)
{
    Outbox *outbox = &core->outbox;
    return !outbox_is_empty(outbox) && moment_of(outbox_next(outbox)->cycle + outbox->lag,
                                                 RANK_CORES + core->index) <= mesh->agenda.now;
}

Core *mesh_settle(Mesh *mesh, unsigned index)
{
    Core *core = &mesh->cores[index];
    batches_recall(mesh, index);
    core_settle(core, mesh_present(mesh, core), has_sent_next(mesh, core));
    mesh_release(mesh, core);
    return core;
}

Core *mesh_seize(Mesh *mesh, unsigned index)
{
    Core *core = mesh_settle(mesh, index);
    core_forget(core);
    return core;
}

void mesh_raise(Mesh *mesh, unsigned index, EpiemuInterrupt interrupt)
{
    Core *core = mesh_seize(mesh, index);
    core_raise(core, interrupt);
    mesh_release(mesh, core);
}

uint32_t mesh_global_address(const Mesh *mesh, Location at)
{
    switch (at.memory) {
    case MEMORY_SRAM:
    case MEMORY_REGISTERS: return mesh->cores[at.core].id << CORE_ID_SHIFT | at.offset;
    case MEMORY_DRAM: return mesh->map.layout.dram_base + at.offset;
    case MEMORY_METER: return EPIEMU_FML_ENABLE + at.offset;
    default: return at.offset;
    }
}
