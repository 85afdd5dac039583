#include "mesh/elink.h"

#include "mesh/dma.h"
#include "mesh/elink_read.h"
#include "mesh/memory.h"
#include "mesh/monitor.h"

enum {
    QUEUED_PACKETS = 3, /* whole ones; a burst's items take less room */
    RESTART_CYCLES = 7, /* until a core that was held up sends again */
    PASSING_READ_TURNS =
        4,              /* that a router gives in a row to those behind it, if there are several */
    OWN_READ_TURNS = 3, /* and then to its own node */
};

/* ---- Waiting ---- */

/* When the queue has room for another write. */
static uint64_t room_at(const Mesh *mesh)
{
    Tick queue = QUEUED_PACKETS * mesh->timing.packet;
    return cycle_of(max_u64(mesh->state.gates[WAY_WRITE].free_at, queue) - queue);
}

static bool has_room_at(const Mesh *mesh, uint64_t cycle)
{
    return mesh->state.gates[WAY_WRITE].free_at <=
           ticks_of(cycle) + QUEUED_PACKETS * mesh->timing.packet;
}

static unsigned next_row(const Gate *gate)
{
    uint64_t later = gate->rows & (~UINT64_C(1) << gate->last_row);
    return (unsigned)__builtin_ctzll(later ? later : gate->rows);
}

static void update_agenda(Mesh *mesh)
{
    const Gate *gates = mesh->state.gates;
    uint64_t due = min_u64(gates[WAY_WRITE].due, gates[WAY_READ].due);
    if (QUEUE_COUNT(mesh->answers))
        due = min_u64(due, QUEUE_FIRST(mesh->answers).cycle);
    mesh->agenda.next_elink = moment_of(due, RANK_ELINK);
}

ALWAYS_INLINE uint64_t opens_at(const Mesh *mesh, Way way)
{
    const MeshState *state = &mesh->state;
    const Gate *gate = &state->gates[way];
    if (way == WAY_WRITE)
        return room_at(mesh);
    return max_u64(gate->free_at, state->row_free_at[next_row(gate)]) / TICKS_PER_CYCLE;
}

ALWAYS_INLINE void plan_gate(Mesh *mesh, Way way, uint64_t earliest)
{
    Gate *gate = &mesh->state.gates[way];
    gate->due = gate->rows ? max_u64(earliest, opens_at(mesh, way)) : NEVER;
}

ALWAYS_INLINE void mark_waiting(Mesh *mesh, Way way, Node *node, EpiemuAgent agent, bool waits)
{
    Gate *gate = &mesh->state.gates[way];
    uint64_t *cols = &gate->cols[node->place.row];
    node->waiting[way] = (node->waiting[way] & ~(1U << agent)) | (unsigned)waits << agent;
    *cols = (*cols & ~(UINT64_C(1) << node->place.col)) | (uint64_t)(node->waiting[way] != 0)
                                                              << node->place.col;
    gate->rows = (gate->rows & ~(UINT64_C(1) << node->place.row)) | (uint64_t)(*cols != 0)
                                                                        << node->place.row;
}

static void set_waiting(Mesh *mesh, Way way, EpiemuOrigin origin, bool waits, uint64_t delay)
{
    const Gate *gate = &mesh->state.gates[way];
    bool was_open = gate->rows;
    mark_waiting(mesh, way, &mesh->nodes[origin.core], origin.agent, waits);
    if (was_open != (gate->rows != 0)) {
        plan_gate(mesh, way, mesh_now(mesh) + delay);
        update_agenda(mesh);
    }
}

void elink_set_waiting(Mesh *mesh, Way way, EpiemuOrigin origin, bool waits)
{
    set_waiting(mesh, way, origin, waits, 1);
}

void elink_reset(Mesh *mesh)
{
    MeshState *state = &mesh->state;
    for (Way way = 0; way < WAYS; way++) {
        state->gates[way] = (Gate){.due = NEVER, .last_row = MESH_SIDE - 1};
        for (unsigned i = 0; i < mesh->core_count; i++)
            mesh->nodes[i].waiting[way] = mesh->nodes[i].turns[way] = 0;
    }
    memset(state->row_free_at, 0, sizeof state->row_free_at);
    state->burst_next = NO_BURST;
    state->last_answer = 0;
    mesh->answers.first = mesh->answers.end;
    update_agenda(mesh);
}

/* The rows take turns. In a row, each router shares its link between its own node and those behind
 * it, so the eastern column gets most. */
ALWAYS_INLINE unsigned choose_node(Mesh *mesh, Way way)
{
    Gate *gate = &mesh->state.gates[way];
    gate->last_row = next_row(gate);
    uint64_t behind = gate->cols[gate->last_row];
    for (;;) {
        unsigned col = 63 - __builtin_clzll(behind);
        unsigned index = gate->last_row * mesh->map.layout.cols + col;
        behind ^= UINT64_C(1) << col;
        if (!behind)
            return index;
        bool has_several = behind & (behind - 1);
        unsigned own = way == WAY_READ ? OWN_READ_TURNS : 1;
        unsigned passing = way == WAY_READ && has_several ? PASSING_READ_TURNS : 1;
        uint8_t *turns = &mesh->nodes[index].turns[way];
        if (++*turns > passing) {
            *turns = *turns < passing + own ? *turns : 0;
            return index;
        }
    }
}

/* ---- Writes ---- */

/* A doubleword that follows on from the last, with no gap, needs no header. */
ALWAYS_INLINE void time_write(Mesh *mesh, unsigned sender, Location at, unsigned size,
                              unsigned fillers, uint64_t cycle, uint64_t since)
{
    MeshState *state = &mesh->state;
    Tick *free_at = &state->gates[WAY_WRITE].free_at;
    Node *node = &mesh->nodes[sender];
    bool is_doubleword = size == 8 && at.memory == MEMORY_DRAM;
    bool continues = is_doubleword && ticks_of(cycle) <= *free_at && at.offset == state->burst_next;
    Tick duration = (1 + fillers) * (continues ? mesh->timing.burst : mesh->timing.packet);
    *free_at = max_u64(*free_at, ticks_of(cycle)) + duration;
    state->burst_next = is_doubleword ? at.offset + 8 : NO_BURST;

    node->to_elink.writes += 1 + fillers;
    node->elink_time += duration;
    node->elink_wait += ticks_of(cycle - since);
    uint64_t last_cycle = cycle_of(*free_at) - 1;
    if (at.memory == MEMORY_DRAM || device_of(at.memory)->is_metered)
        meter_request(&mesh->meter, &mesh->meter.writes, cycle, last_cycle, last_cycle - since,
                      size);
}

void elink_write(Mesh *mesh, const Write *write, unsigned fillers, uint64_t since)
{
    time_write(mesh, write->core, write->at, write->size, fillers, mesh_now(mesh), since);
    device_of(write->at.memory)->write(mesh, write);
}

void elink_store(Mesh *mesh, unsigned core, uint64_t delay)
{
    Node *node = &mesh->nodes[core];
    const Write *write = &node->leaving;
    if (!delay && !mesh->state.gates[WAY_WRITE].rows && has_room_at(mesh, mesh_now(mesh))) {
        elink_write(mesh, write, 0, mesh_now(mesh));
        return;
    }
    node->leaving_since = mesh_now(mesh);
    set_waiting(mesh, WAY_WRITE, origin_of(write), true, max_u64(1, delay));
}

static void take_store(Mesh *mesh, unsigned index)
{
    Node *node = &mesh->nodes[index];
    mark_waiting(mesh, WAY_WRITE, node, EPIEMU_AGENT_CORE, false);
    Core *core = &mesh->cores[index];
    if (!outbox_is_empty(&core->outbox)) {
        const Transaction *next = outbox_next(&core->outbox);
        bool is_held_up = next->errand == ERRAND_STORE_OFF_CHIP &&
                          next->cycle + core->outbox.lag < mesh_now(mesh);
        if (is_held_up || node->held_until == NEVER)
            node->held_until = mesh_now(mesh) + RESTART_CYCLES;
        mesh_release(mesh, core);
    }
    elink_write(mesh, &node->leaving, 0, node->leaving_since);
}

/* ---- Reads ---- */

void elink_monitor_answer(Mesh *mesh, unsigned core)
{
    if (mesh->state.monitors)
        monitor_write(mesh, (Place){mesh->nodes[core].place.row, mesh->map.layout.cols}, core, 0);
}

Write *elink_read_for_dma(Mesh *mesh, unsigned core, Memory source, unsigned size, unsigned fillers,
                          uint64_t since)
{
    Node *node = &mesh->nodes[core];
    uint64_t now = mesh_now(mesh);
    Tick *row_free_at = &mesh->state.row_free_at[node->place.row];
    Tick start = send_request(mesh, max_u64(ticks_of(now), *row_free_at));
    uint64_t back = time_answer(mesh, source, size, start, now, since);
    *row_free_at = start + (1 + fillers) * mesh->timing.read_interval;
    if (fillers)
        send_request(mesh, ticks_of(now));
    node->to_elink.reads += 1 + fillers;
    Answer *answer = QUEUE_ADD(mesh->answers);
    answer->cycle = back + MESH_LOAD_CYCLES;
    return &answer->write;
}

/* What goes from one device to another does not enter the chip. */
NEVER_INLINE void deliver_with_care(Mesh *mesh, Write write)
{
    if (is_off_chip(write.at)) {
        elink_write(mesh, &write, 0, mesh_now(mesh));
        return;
    }
    elink_monitor_answer(mesh, write.at.core);
    memory_write(mesh, &write);
}

static void deliver_answer(Mesh *mesh)
{
    const Write *write = &QUEUE_TAKE(mesh->answers).write;
    unsigned core = write->core;
    unsigned number = write->agent - EPIEMU_AGENT_DMA0;
    if (!is_off_chip(write->at)) {
        mesh->nodes[write->at.core].elink_answers++;
        memory_note_writer(mesh, core, write->at.core, mesh_now(mesh));
    }
    if (mesh->state.monitors || !memory_write_plainly(mesh, write, mesh_now(mesh)))
        deliver_with_care(mesh, *write);
    if (!--mesh->nodes[core].channels[number].undelivered)
        dma_all_delivered(mesh, core, number);
}

/* ---- Acting ---- */

/* In a node the core comes first, and then channel 0. A channel's read does not pass its store. */
ALWAYS_INLINE void open_gate(Mesh *mesh, Way way)
{
    if (opens_at(mesh, way) <= mesh_now(mesh)) { /* or else the other way has taken the wires */
        unsigned index = choose_node(mesh, way);
        const Node *node = &mesh->nodes[index];
        if (holds_store(node))
            take_store(mesh, index);
        else
            dma_cross_elink(mesh, index, __builtin_ctz(node->waiting[way]) - EPIEMU_AGENT_DMA0);
        if (way == WAY_READ && !mesh->state.gates[WAY_WRITE].rows)
            plan_gate(mesh, WAY_WRITE, NEVER);
    }
    plan_gate(mesh, way, mesh_now(mesh) + 1);
}

void elink_act(Mesh *mesh, const Moment *pause)
{
    Agenda *agenda = &mesh->agenda;
    const Gate *gates = mesh->state.gates;
    for (;;) {
        uint64_t now = mesh_now(mesh);
        if (QUEUE_COUNT(mesh->answers) && QUEUE_FIRST(mesh->answers).cycle <= now)
            deliver_answer(mesh);
        else if (gates[WAY_WRITE].due <= now)
            open_gate(mesh, WAY_WRITE);
        else
            open_gate(mesh, WAY_READ);
        update_agenda(mesh);
        if (agenda->next_elink >= min_u64(min_u64(*pause, agenda->next_event),
                                          min_u64(agenda->next_dma, agenda->cores.keys[1])))
            return;
        agenda->now = agenda->next_elink;
    }
}

uint64_t elink_quiet_at(const Mesh *mesh)
{
    return cycle_of(mesh->state.gates[WAY_WRITE].free_at);
}

/* ---- A core alone ---- */

static bool is_idle(const Mesh *mesh, uint64_t cycle)
{
    const MeshState *state = &mesh->state;
    return state->last_answer < cycle && mesh->meter.strobe_until <= cycle &&
           max_u64(state->gates[WAY_WRITE].free_at, state->gates[WAY_READ].free_at) <=
               ticks_of(cycle);
}

static uint64_t read_alone(void *context, Core *core, uint32_t offset, unsigned size,
                           uint64_t cycle)
{
    (void)offset;
    Mesh *mesh = context;
    uint64_t done = elink_read(mesh, &mesh->nodes[core->index], MEMORY_DRAM, size, cycle);
    core->alone.ready_price = is_idle(mesh, done) ? core->alone.latency : UNAFFORDABLE;
    return done;
}

static uint64_t write_alone(void *context, Core *core, uint32_t offset, unsigned size,
                            uint64_t cycle)
{
    Mesh *mesh = context;
    Node *node = &mesh->nodes[core->index];
    if (!has_room_at(mesh, cycle))
        return 0;
    time_write(mesh, core->index, (Location){MEMORY_DRAM, 0, offset}, size, 0, cycle, cycle);
    core->alone.ready_price = UNAFFORDABLE;
    uint64_t done = max_u64(cycle, node->next_store);
    node->next_store = done + STORE_INTERVAL;
    mesh->dram_written[offset / DRAM_PAGE] = true;
    return done;
}

void elink_begin_alone(Mesh *mesh, Core *core)
{
    const Listener *listener = &mesh->listener;
    if (mesh->agenda.next_elink != NO_MOMENT || mesh->state.monitors ||
        listener->watches_dram_reads || mesh_wants(mesh, EPIEMU_EVENT_MESH_READ))
        return;
    bool writes_plainly =
        !listener->watches_dram && !mesh->jitters && !mesh_wants(mesh, EPIEMU_EVENT_MESH_WRITE);
    int64_t latency =
        (int64_t)(mesh->timing.read_latency + cycles_on_chip(mesh, &mesh->nodes[core->index]));
    core->alone = (Alone){
        .latency = latency,
        .ready_price = is_idle(mesh, core->state.cycle) ? latency : UNAFFORDABLE,
        .copy = listener->dram_copy,
        .loads = (intptr_t)(listener->dram_copy ? listener->dram_copy : mesh->dram) -
                 (intptr_t)core->sram,
        .read = read_alone,
        .write = writes_plainly ? write_alone : NULL,
        .mesh = mesh,
    };
}

void elink_end_alone(Mesh *mesh, Core *core)
{
    const Alone *alone = &core->alone;
    uint64_t reads = lone_loads(alone) + alone->fetch_count;
    uint64_t bytes = 8 * alone->fetch_count;
    for (unsigned i = 0; i < COUNT_OF(alone->load_counts); i++)
        bytes += alone->load_counts[i] << i;
    if (reads) {
        meter_add_lone_reads(&mesh->meter, reads, bytes, mesh->timing.read_latency);
        count_reads(&mesh->nodes[core->index], reads);
    }
    core->alone = (Alone){.ready_price = UNAFFORDABLE};
}
