#include "mesh/transfer.h"

#include "mesh/elink.h"
#include "mesh/elink_read.h"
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

NEVER_INLINE void tell(Mesh *mesh, EpiemuEventKind kind, const Core *core,
                       const Transaction *transaction)
{
    mesh_announce(mesh, (EpiemuEvent){kind, origin_for(core, transaction),
                                      mesh_global_address(mesh, transaction->at), transaction->size,
                                      1, 0});
}

ALWAYS_INLINE void announce(Mesh *mesh, EpiemuEventKind kind, const Core *core,
                            const Transaction *transaction)
{
    if (mesh_wants(mesh, kind))
        tell(mesh, kind, core, transaction);
}

/* Field by field, since a copy of a struct that has just been built stalls the host. */
ALWAYS_INLINE void describe_write(Write *write, const Core *core, const Transaction *store)
{
    write->data = store->data;
    memcpy(&write->at, &store->at, sizeof write->at);
    write->pc = store->pc;
    write->core = core->index;
    write->agent = EPIEMU_AGENT_CORE;
    write->is_message = store->control_mode == CONTROL_MESSAGE;
    write->size = store->size;
}

static Write write_for(const Core *core, const Transaction *store)
{
    Write write = {0};
    describe_write(&write, core, store);
    return write;
}

static Tick jitter(Mesh *mesh)
{
    return mesh->jitters ? next_random(&mesh->state.random) % LONGEST_JITTER : 0;
}

/* ---- Stores ---- */

/* A write's way through the chip. */
typedef struct Journey {
    Tick arrival; /* on an empty mesh */
    Tick queued;  /* for the target's port, which takes one a cycle */
} Journey;

/* Takes the port, and returns the landing's write for the caller to fill in. */
ALWAYS_INLINE Write *post_write(Mesh *mesh, unsigned from, unsigned to, Journey *journey,
                                bool is_plain)
{
    Node *sender = &mesh->nodes[from];
    Node *target = &mesh->nodes[to];
    Tick at_port = journey->arrival + (is_plain ? 0 : jitter(mesh));
    if (mesh->state.streams)
        at_port += route_delay(mesh, EPIEMU_CMESH, from, to);
    Tick landing = max_u64(target->write_port_free_at, at_port);
    target->write_port_free_at = landing + TICKS_PER_CYCLE;
    sender->stores_land_by = max_u64(sender->stores_land_by, cycle_of(landing));
    sender->sent[to].writes++;
    route_add_wait(sender, target, EPIEMU_CMESH, landing - journey->arrival);
    memory_note_writer(mesh, from, to, mesh_now(mesh));
    if (!is_plain && mesh->state.monitors)
        monitor_write(mesh, sender->place, to, cycle_of(landing - journey->arrival));
    journey->queued = landing - at_port;
    return &agenda_post(&mesh->agenda, cycle_of(landing), EVENT_LANDING)->write;
}

void transfer_write(Mesh *mesh, const Write *write, Tick time)
{
    unsigned hops = hops_between(mesh->nodes[write->core].place, mesh->nodes[write->at.core].place);
    Journey journey = {time + hops * (Tick)HOP_TICKS};
    *post_write(mesh, write->core, write->at.core, &journey, false) = *write;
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
        memory_note_writer(mesh, core->index, i, mesh_now(mesh));
        agenda_post(&mesh->agenda, landing, EVENT_LANDING)->write = write;
    }
    if (sender->place.row != 0)
        announce(mesh, EPIEMU_EVENT_MULTICAST_SENDER, core, store);
}

/* Returns whether the mode has taken the store away from its usual route. */
NEVER_INLINE bool follow_control_mode(Mesh *mesh, const Core *core, const Transaction *store,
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
ALWAYS_INLINE uint64_t store_on_chip(Mesh *mesh, const Core *core, const Transaction *store,
                                     uint64_t cycle, bool is_plain)
{
    Journey journey = {ticks_of(cycle + LEAVING_CYCLES) + store->hops * (Tick)HOP_TICKS};
    describe_write(post_write(mesh, core->index, store->at.core, &journey, is_plain), core, store);
    unsigned room = 1U + store->hops;
    return journey.queued > ticks_of(room) ? cycle + cycle_of(journey.queued) - room : cycle;
}

NEVER_INLINE void write_at_once(Mesh *mesh, const Core *core, const Transaction *store)
{
    Write write;
    describe_write(&write, core, store);
    if (!is_off_chip(write.at))
        memory_note_writer(mesh, core->index, write.at.core, mesh_now(mesh));
    memory_write(mesh, &write);
}

NEVER_INLINE void store_off_chip(Mesh *mesh, const Core *core, const Transaction *store)
{
    describe_write(&mesh->nodes[core->index].leaving, core, store);
    elink_store(mesh, core->index, cycle_of(jitter(mesh)));
}

NEVER_INLINE void issue_store(Mesh *mesh, Core *core, const Transaction *store)
{
    Node *node = &mesh->nodes[core->index];
    bool is_own = !is_off_chip(store->at) && store->at.core == core->index;
    if (is_own && store->at.memory == MEMORY_REGISTERS && !store->control_mode) {
        write_at_once(mesh, core, store);
        core_answer(core, mesh_now(mesh), store->data);
        return;
    }
    uint64_t cycle = max_u64(mesh_now(mesh), node->next_store);
    node->held_until = 0;
    if (store->control_mode && follow_control_mode(mesh, core, store, cycle))
        ;
    else if (is_off_chip(store->at))
        store_off_chip(mesh, core, store);
    else if (is_own && store->at.memory == MEMORY_SRAM && !mesh->is_weakly_ordered)
        write_at_once(mesh, core, store); /* the next instruction may load it by local address */
    else
        cycle = store_on_chip(mesh, core, store, cycle, false);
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
NEVER_INLINE const Event *find_store_to(const Mesh *mesh, const Core *core, const Transaction *read)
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
NEVER_INLINE bool waits_for_store(Mesh *mesh, const Core *core, const Transaction *read,
                                  const Write *store, uint64_t landing)
{
    if (!mesh->is_weakly_ordered)
        mesh->nodes[core->index].held_until = landing;
    if (read->access != ACCESS_FETCH && mesh_wants(mesh, EPIEMU_EVENT_READ_OVERTOOK) &&
        changes_memory(mesh, store))
        announce(mesh, EPIEMU_EVENT_READ_OVERTOOK, core, read);
    return !mesh->is_weakly_ordered;
}

NEVER_INLINE uint64_t read_with_care(Mesh *mesh, const Core *core, const Transaction *read)
{
    if (read->access == ACCESS_FETCH) /* observers are told of data, not of code */
        return memory_peek(mesh, read->at, read->size);
    return memory_read(mesh, origin_for(core, read), read->at, read->size);
}

ALWAYS_INLINE uint64_t sample(Mesh *mesh, const Core *core, const Transaction *read, bool is_plain)
{
    if (!is_plain)
        announce(mesh, EPIEMU_EVENT_MESH_READ, core, read);
    uint64_t value = 0;
    if (!memory_read_plainly(mesh, &read->at, read->size, &value))
        value = read_with_care(mesh, core, read);
    if (read->access == ACCESS_TESTSET && value == 0)
        write_at_once(mesh, core, read);
    return value;
}

ALWAYS_INLINE void read_off_chip(Mesh *mesh, Core *core, const Transaction *read, bool is_plain)
{
    Node *node = &mesh->nodes[core->index];
    if (holds_store(node) && overlaps(&node->leaving, read) &&
        waits_for_store(mesh, core, read, &node->leaving, NEVER))
        return;
    node->held_until = 0;
    uint64_t done = elink_read(mesh, node, is_plain ? MEMORY_DRAM : read->at.memory, read->size,
                               mesh_now(mesh));
    if (!is_plain)
        elink_monitor_answer(mesh, core->index);
    core_answer(core, done, sample(mesh, core, read, is_plain));
}

/* Takes a place in the queue for the target's read port. Whether that has to wait. */
ALWAYS_INLINE bool queues_for_port(Mesh *mesh, const Core *core, const Transaction *read)
{
    Node *reader = &mesh->nodes[core->index];
    Node *target = &mesh->nodes[read->at.core];
    Tick now = ticks_of(mesh_now(mesh));
    Tick arrival = now - read->hops * (Tick)HOP_TICKS % TICKS_PER_CYCLE;
    Tick start = arrival;
    if (mesh->state.streams)
        start += route_delay(mesh, EPIEMU_RMESH, core->index, read->at.core);
    start = max_u64(start, target->read_port_free_at);
    target->read_port_free_at = start + READ_PORT_TICKS;
    reader->sent[read->at.core].reads++;
    if (start <= now)
        return false;
    route_add_wait(reader, target, EPIEMU_RMESH, start - arrival);
    reader->held_until = cycle_of(start);
    return true;
}

ALWAYS_INLINE void read_on_chip(Mesh *mesh, Core *core, const Transaction *read, bool is_plain)
{
    Node *node = &mesh->nodes[core->index];
    if (!node->held_until && queues_for_port(mesh, core, read))
        return;
    const Event *store =
        node->stores_land_by > mesh_now(mesh) ? find_store_to(mesh, core, read) : NULL;
    if (store && waits_for_store(mesh, core, read, &store->write, moment_cycle(store->moment)))
        return;

    uint64_t done = mesh_now(mesh) + MESH_LOAD_CYCLES - LEAVING_CYCLES - read->overlap +
                    read->hops * HOP_TICKS / TICKS_PER_CYCLE;
    if (!is_plain && mesh->state.monitors)
        monitor_write(mesh, mesh->nodes[read->at.core].place, core->index, 0);
    uint64_t value = sample(mesh, core, read, is_plain);
    node->held_until = 0;
    core_answer(core, done, value);
}

void transfer_next(Mesh *mesh, Core *core)
{
    const Transaction *next = outbox_next(&core->outbox);
    if (next->access == ACCESS_STORE)
        issue_store(mesh, core, next);
    else if (is_off_chip(next->at))
        read_off_chip(mesh, core, next, false);
    else
        read_on_chip(mesh, core, next, false);
}

/* ---- Many in a row ---- */

ALWAYS_INLINE void store_to_core(Mesh *mesh, Core *core, Node *node, Transaction *store)
{
    uint64_t cycle = max_u64(mesh_now(mesh), node->next_store);
    cycle = store_on_chip(mesh, core, store, cycle, true);
    node->next_store = cycle + STORE_INTERVAL;
    core_answer_plainly(core, store, cycle, store->data);
}

/* With nothing of the core's own in its way. */
ALWAYS_INLINE void fetch_from_dram(Mesh *mesh, Core *core, Node *node, Transaction *fetch)
{
    uint64_t done = elink_read(mesh, node, MEMORY_DRAM, 8, mesh_now(mesh));
    uint64_t line;
    memcpy(&line, mesh->dram + fetch->at.offset, sizeof line);
    core_answer_plainly(core, fetch, done, line);
}

/* False if it is not a plain one. */
ALWAYS_INLINE bool land_next(Mesh *mesh)
{
    Agenda *agenda = &mesh->agenda;
    const Event *event = &QUEUE_FIRST(agenda->events);
    if (event->kind != EVENT_LANDING ||
        !memory_write_plainly(mesh, &event->write, moment_cycle(event->moment)))
        return false;
    agenda->now = event->moment;
    agenda_drop_event(agenda);
    return true;
}

/* A bit for each Errand that needs more than the plain way, as things are. */
static unsigned observed_errands(const Mesh *mesh)
{
    const unsigned stores = 1 << ERRAND_STORE_TO_CORE;
    if (mesh->jitters || mesh->state.monitors)
        return ~0U;
    return (mesh_wants(mesh, EPIEMU_EVENT_MESH_WRITE) ? stores : 0) |
           (mesh_wants(mesh, EPIEMU_EVENT_MESH_READ) ? ~stores : 0);
}

ALWAYS_INLINE void run_errand(Mesh *mesh, Core *core, Node *node, unsigned observed)
{
    Transaction *next = outbox_next(&core->outbox);
    Errand errand = observed >> next->errand & 1 ? ERRAND_OTHER : next->errand;
    __builtin_prefetch(next + 3);
    if (errand == ERRAND_STORE_TO_CORE)
        store_to_core(mesh, core, node, next);
    else if (errand == ERRAND_FETCH_DRAM && !holds_store(node) && !node->held_until)
        fetch_from_dram(mesh, core, node, next);
    else if (errand == ERRAND_READ_CORE)
        read_on_chip(mesh, core, next, true);
    else if (errand == ERRAND_READ_DRAM)
        read_off_chip(mesh, core, next, true);
    else
        transfer_next(mesh, core);
}

bool transfer_many(Mesh *mesh, const Moment *pause, Core **emptied)
{
    Agenda *agenda = &mesh->agenda;
    unsigned observed = observed_errands(mesh);
    if (agenda->next_event < agenda->now)
        return false;
    for (bool has_acted = false;; has_acted = true) {
        Moment turn = agenda->cores.keys[1];
        Moment end = min_u64(min_u64(*pause, agenda->next_elink), agenda->next_dma);
        if (agenda->next_event < turn) {
            if (agenda->next_event >= end || !land_next(mesh))
                return has_acted;
            continue;
        }
        if (turn >= end)
            return has_acted;
        size_t index = moment_rank(turn) - RANK_CORES;
        Core *core = &mesh->cores[index];
        Node *node = &mesh->nodes[index];
        if (outbox_is_empty(&core->outbox))
            return has_acted;
        agenda->now = turn;
        run_errand(mesh, core, node, observed);
        if (outbox_is_empty(&core->outbox)) {
            *emptied = core;
            return true;
        }
        tournament_replace(&agenda->cores, index,
                           moment_of(mesh_due(node, core), RANK_CORES + index));
    }
}

/* ---- What is under way ---- */

bool transfer_has_landed(const Mesh *mesh, unsigned core)
{
    const Node *node = &mesh->nodes[core];
    return node->stores_land_by < mesh_now(mesh) && !holds_store(node);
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
        if ((holds_store(node) && !is_in_vain(mesh, node->leaving)) ||
            !next_is_in_vain(mesh, &mesh->cores[i]))
            return false;
    }
    return !QUEUE_COUNT(mesh->answers);
}
