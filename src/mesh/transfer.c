#include "mesh/transfer.h"

#include "mesh/elink.h"
#include "mesh/memory.h"
#include "mesh/monitor.h"
#include "mesh/route.h"
#include "mesh/signals.h"

enum {
    LONGEST_JITTER = 4 * TICKS_PER_CYCLE,
};

static EpiemuOrigin origin_for(const Core *core, const Transaction *transaction)
{
    return (EpiemuOrigin){EPIEMU_AGENT_CORE, core->index, transaction->pc};
}

static void announce(Mesh *mesh, EpiemuEventKind kind, const Core *core,
                     const Transaction *transaction)
{
    if (mesh_wants(mesh, kind))
        mesh_announce(mesh, (EpiemuEvent){kind, origin_for(core, transaction),
                                          mesh_global_address(mesh, transaction->at),
                                          transaction->size, 1, 0});
}

static Write write_for(const Core *core, const Transaction *store)
{
    return (Write){.data = store->data,
                   .at = store->at,
                   .pc = store->pc,
                   .core = core->index,
                   .agent = EPIEMU_AGENT_CORE,
                   .is_message = store->control_mode == CONTROL_MESSAGE,
                   .size = store->size};
}

static Tick jitter(Mesh *mesh)
{
    return mesh->jitters ? next_random(&mesh->state.random) % LONGEST_JITTER : 0;
}

/* ---- Stores ---- */

ALWAYS_INLINE Tick send_write(Mesh *mesh, const Write *write, Tick time)
{
    Node *sender = &mesh->nodes[write->core];
    Node *target = &mesh->nodes[write->at.core];
    Tick arrival = time + hops_between(sender->place, target->place) * (Tick)HOP_TICKS;
    Tick landing = arrival + jitter(mesh);
    if (mesh->state.streams)
        landing += route_delay(mesh, EPIEMU_CMESH, write->core, write->at.core);
    Tick queued = max_u64(target->write_port_free_at, landing) - landing;
    landing += queued;
    target->write_port_free_at = landing + TICKS_PER_CYCLE;
    sender->stores_land_by = max_u64(sender->stores_land_by, cycle_of(landing));
    agenda_post(&mesh->agenda, cycle_of(landing), EVENT_LANDING)->write = *write;

    route_count(mesh, EPIEMU_CMESH, write->core, write->at.core, 1);
    if (landing > arrival)
        route_add_wait(mesh, EPIEMU_CMESH, write->core, write->at.core, landing - arrival);
    if (mesh->state.monitors)
        monitor_write(mesh, sender->place, write->at.core, cycle_of(landing - arrival));
    return queued;
}

Tick transfer_write(Mesh *mesh, const Write *write, Tick time)
{
    return send_write(mesh, write, time);
}

/* It spreads from the sender, and meets no other traffic in this model. */
static void multicast(Mesh *mesh, const Core *core, const Transaction *store, uint64_t cycle)
{
    Node *sender = &mesh->nodes[core->index];
    uint32_t address = store->at.offset;
    Write write = write_for(core, store);
    for (unsigned i = 0; i < mesh->core_count; i++) {
        write.at = locate(&mesh->map, i, address & OFFSET_MASK);
        if (i == core->index || write.at.memory == MEMORY_NONE ||
            mesh->cores[i].state.multicast != address >> CORE_ID_SHIFT)
            continue;
        unsigned hops = hops_between(sender->place, mesh->nodes[i].place);
        uint64_t landing = cycle + LEAVING_CYCLES + cycle_of(hops * (Tick)HOP_TICKS);
        sender->stores_land_by = max_u64(sender->stores_land_by, landing);
        agenda_post(&mesh->agenda, landing, EVENT_LANDING)->write = write;
    }
    if (sender->place.row != 0)
        announce(mesh, EPIEMU_EVENT_MULTICAST_SENDER, core, store);
}

/* Returns whether the mode has taken the store away from its usual route. */
static bool follow_control_mode(Mesh *mesh, const Core *core, const Transaction *store,
                                uint64_t cycle)
{
    unsigned mode = store->control_mode;
    if (mode == CONTROL_MULTICAST) {
        multicast(mesh, core, store, cycle);
        return true;
    }
    if (mode % 4 == 1 && !is_off_chip(store->at)) {
        signals_write_chip_register(mesh, origin_for(core, store), store->at.offset);
        return true;
    }
    if (mode != CONTROL_MESSAGE && mode % 4 != 1)
        mesh_announce_unmodelled(mesh, origin_for(core, store), EPIEMU_UNMODELLED_CONTROL_MODE);
    return false;
}

/* Returns the cycle at which the core goes on. The routers on its way hold a packet each. */
static uint64_t store_on_chip(Mesh *mesh, const Write *write, uint64_t cycle)
{
    Tick queued = send_write(mesh, write, ticks_of(cycle + LEAVING_CYCLES));
    if (!queued)
        return cycle;
    unsigned room =
        1 + hops_between(mesh->nodes[write->core].place, mesh->nodes[write->at.core].place);
    return cycle + max_u64(cycle_of(queued), room) - room;
}

static void issue_store(Mesh *mesh, Core *core, const Transaction *store)
{
    Node *node = &mesh->nodes[core->index];
    Write write = write_for(core, store);
    bool is_own = !is_off_chip(store->at) && store->at.core == core->index;
    if (is_own && store->at.memory == MEMORY_REGISTERS && !store->control_mode) {
        memory_write(mesh, &write);
        core_answer(core, mesh_now(mesh), store->data);
        return;
    }
    if (is_off_chip(store->at) && elink_holds_store(node)) {
        node->held_until = NEVER; /* until the eLink takes the last one */
        return;
    }
    uint64_t cycle = max_u64(mesh_now(mesh), node->next_store);
    node->held_until = 0;
    if (store->control_mode && follow_control_mode(mesh, core, store, cycle))
        ;
    else if (is_off_chip(store->at))
        elink_store(mesh, &write, cycle_of(jitter(mesh)));
    else if (is_own && store->at.memory == MEMORY_SRAM && !mesh->is_weakly_ordered)
        memory_write(mesh, &write); /* the next instruction may load it by its local address */
    else
        cycle = store_on_chip(mesh, &write, cycle);
    node->next_store = cycle + STORE_INTERVAL;
    announce(mesh, EPIEMU_EVENT_MESH_WRITE, core, store);
    core_answer(core, cycle, store->data);
}

/* ---- Reads ---- */

static bool overlaps(const Write *store, const Transaction *load)
{
    Location a = store->at;
    Location b = load->at;
    return a.memory == b.memory && a.core == b.core && a.offset < b.offset + load->size &&
           b.offset < a.offset + store->size;
}

static bool changes_memory(Mesh *mesh, const Write *write)
{
    return memory_peek(mesh, write->at, write->size) != write->data;
}

/* The last of the core's own stores to these bytes that is still on its way within the chip. */
static const Event *find_store_to(const Mesh *mesh, const Core *core, const Transaction *read)
{
    for (size_t at = mesh->agenda.events.end; at != mesh->agenda.events.first; at--) {
        const Event *event = &QUEUE_AT(mesh->agenda.events, at - 1);
        if (event->kind == EVENT_LANDING && event->write.core == core->index &&
            event->write.agent == EPIEMU_AGENT_CORE && overlaps(&event->write, read))
            return event;
    }
    return NULL;
}

/* A read has caught up with the core's own store, which lands at `landing`. Whether it waits. */
static bool waits_for_store(Mesh *mesh, const Core *core, const Transaction *read, Write store,
                            uint64_t landing)
{
    if (!mesh->is_weakly_ordered)
        mesh->nodes[core->index].held_until = landing;
    if (read->access != ACCESS_FETCH && mesh_wants(mesh, EPIEMU_EVENT_READ_OVERTOOK) &&
        changes_memory(mesh, &store))
        announce(mesh, EPIEMU_EVENT_READ_OVERTOOK, core, read);
    return !mesh->is_weakly_ordered;
}

/* Observers are told of the data, unless it is code. */
ALWAYS_INLINE uint64_t sample(Mesh *mesh, const Core *core, const Transaction *read)
{
    announce(mesh, EPIEMU_EVENT_MESH_READ, core, read);
    if (read->access == ACCESS_FETCH)
        return read->at.memory == MEMORY_DRAM ? read_item(mesh->dram, read->at.offset, 8)
                                              : memory_peek(mesh, read->at, read->size);
    uint64_t value = memory_read(mesh, origin_for(core, read), read->at, read->size);
    if (read->access == ACCESS_TESTSET && value == 0) {
        Write write = write_for(core, read);
        memory_write(mesh, &write);
    }
    return value;
}

static void read_off_chip(Mesh *mesh, Core *core, const Transaction *read)
{
    Node *node = &mesh->nodes[core->index];
    if (elink_holds_store(node) && overlaps(&node->leaving, read) &&
        waits_for_store(mesh, core, read, node->leaving, NEVER))
        return;
    node->held_until = 0;
    uint64_t done = elink_read(mesh, core->index, read->at.memory, read->size, mesh_now(mesh));
    core_answer(core, done, sample(mesh, core, read));
}

/* Takes a place in the queue for the target's read port. Whether that has to wait. */
static bool queues_for_port(Mesh *mesh, const Core *core, unsigned target, unsigned hops)
{
    Tick *free_at = &mesh->nodes[target].read_port_free_at;
    Tick arrival = ticks_of(mesh_now(mesh)) - hops * (Tick)HOP_TICKS % TICKS_PER_CYCLE;
    Tick start = arrival;
    if (mesh->state.streams)
        start += route_delay(mesh, EPIEMU_RMESH, core->index, target);
    start = max_u64(start, *free_at);
    *free_at = start + READ_PORT_TICKS;
    route_count(mesh, EPIEMU_RMESH, core->index, target, 1);
    if (cycle_of(start) == mesh_now(mesh))
        return false;
    route_add_wait(mesh, EPIEMU_RMESH, core->index, target, start - arrival);
    mesh->nodes[core->index].held_until = cycle_of(start);
    return true;
}

static void read_on_chip(Mesh *mesh, Core *core, const Transaction *read)
{
    Node *node = &mesh->nodes[core->index];
    unsigned target = read->at.core;
    unsigned hops = hops_between(node->place, mesh->nodes[target].place);
    if (!node->held_until && queues_for_port(mesh, core, target, hops))
        return;
    const Event *store =
        node->stores_land_by > mesh_now(mesh) ? find_store_to(mesh, core, read) : NULL;
    if (store && waits_for_store(mesh, core, read, store->write, moment_cycle(store->moment)))
        return;

    uint64_t way_back = MESH_LOAD_CYCLES - LEAVING_CYCLES + hops * HOP_TICKS / TICKS_PER_CYCLE;
    route_count(mesh, EPIEMU_CMESH, target, core->index, 1);
    if (mesh->state.monitors)
        monitor_write(mesh, mesh->nodes[target].place, core->index, 0);
    uint64_t value = sample(mesh, core, read);
    node->held_until = 0;
    core_answer(core, mesh_now(mesh) + way_back - read->overlap, value);
}

void transfer_next(Mesh *mesh, Core *core)
{
    Transaction next = *outbox_next(&core->outbox); /* settling the core may move it */
    if (next.access == ACCESS_STORE)
        issue_store(mesh, core, &next);
    else if (is_off_chip(next.at))
        read_off_chip(mesh, core, &next);
    else
        read_on_chip(mesh, core, &next);
}

/* ---- What is under way ---- */

bool transfer_has_landed(const Mesh *mesh, unsigned core)
{
    const Node *node = &mesh->nodes[core];
    return node->stores_land_by < mesh_now(mesh) && !elink_holds_store(node);
}

static bool is_in_vain(Mesh *mesh, Write write)
{
    return write.agent == EPIEMU_AGENT_CORE && !write.is_message &&
           (write.at.memory == MEMORY_SRAM || write.at.memory == MEMORY_DRAM) &&
           !changes_memory(mesh, &write);
}

static bool next_is_in_vain(Mesh *mesh, Core *core)
{
    if (outbox_is_empty(&core->outbox))
        return true;
    Transaction next = *outbox_next(&core->outbox);
    if (next.access == ACCESS_STORE)
        return !next.control_mode && is_in_vain(mesh, write_for(core, &next));
    return next.access != ACCESS_TESTSET || memory_peek(mesh, next.at, next.size) != 0;
}

bool transfer_all_in_vain(Mesh *mesh)
{
    for (size_t at = mesh->agenda.events.first; at != mesh->agenda.events.end; at++) {
        const Event *event = &QUEUE_AT(mesh->agenda.events, at);
        if (event->kind == EVENT_LANDING && !is_in_vain(mesh, event->write))
            return false;
    }
    for (unsigned i = 0; i < mesh->core_count; i++) {
        const Node *node = &mesh->nodes[i];
        if ((elink_holds_store(node) && !is_in_vain(mesh, node->leaving)) ||
            !next_is_in_vain(mesh, &mesh->cores[i]))
            return false;
    }
    return !QUEUE_COUNT(mesh->answers);
}
