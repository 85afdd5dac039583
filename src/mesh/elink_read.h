/* The timing of reads through the eLink. A read needs no place in the queue, so all of it is known
 * as soon as it leaves. */
#ifndef EPIEMU_MESH_ELINK_READ_H
#define EPIEMU_MESH_ELINK_READ_H

#include "mesh/device.h"
#include "mesh/route.h"

enum {
    NO_BURST = 1, /* for MeshState.burst_next */
};

/* Read requests take turns with writes on the wires, so one passes the writes that are queued.
 * Returns when the request goes out. */
ALWAYS_INLINE Tick send_request(Mesh *mesh, Tick earliest)
{
    MeshState *state = &mesh->state;
    Gate *writes = &state->gates[WAY_WRITE];
    Tick start = max_u64(earliest, state->gates[WAY_READ].free_at);
    if (writes->free_at > earliest) {
        start += min_u64(writes->free_at - earliest, mesh->timing.packet);
        writes->free_at += mesh->timing.packet;
    }
    state->gates[WAY_READ].free_at = start + mesh->timing.packet;
    state->burst_next = NO_BURST;
    return start;
}

/* Returns when the answer to a request that goes out at `start` is back at the chip. It is taken at
 * `cycle`, and has waited since `since`. */
ALWAYS_INLINE uint64_t time_answer(Mesh *mesh, Memory memory, unsigned size, Tick start,
                                   uint64_t cycle, uint64_t since)
{
    uint64_t answer = max_u64(cycle_of(start) + mesh->timing.read_latency, mesh->state.last_answer);
    mesh->state.last_answer = answer;
    if (memory == MEMORY_DRAM || device_of(memory)->is_metered)
        meter_request(&mesh->meter, &mesh->meter.reads, cycle, answer, answer - since, size);
    return answer;
}

/* What a core's read takes beyond the eLink's own time. */
static inline uint64_t cycles_on_chip(const Mesh *mesh, const Node *node)
{
    return MESH_LOAD_CYCLES +
           (uint64_t)(mesh->map.layout.cols - node->place.col) * (2 * HOP_TICKS / TICKS_PER_CYCLE);
}

ALWAYS_INLINE void count_reads(Node *node, uint64_t reads)
{
    node->to_elink.reads += reads;
    node->elink_answers += reads;
}

/* Times a core's read that leaves at `cycle`, and returns when the core goes on. */
ALWAYS_INLINE uint64_t elink_read(Mesh *mesh, Node *node, Memory memory, unsigned size,
                                  uint64_t cycle)
{
    Tick crowding = meter_pending(&mesh->meter.reads, cycle) * mesh->timing.crowding;
    Tick start = send_request(mesh, ticks_of(cycle));
    count_reads(node, 1);
    return time_answer(mesh, memory, size, start + crowding, cycle, cycle) +
           cycles_on_chip(mesh, node);
}

#endif
