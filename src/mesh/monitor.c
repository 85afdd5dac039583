#include "mesh/monitor.h"

#include "core/timers.h"
#include "mesh/route.h"

/* A router's inputs. */
typedef enum Port {
    PORT_NORTH = EPIEMU_NORTH,
    PORT_EAST = EPIEMU_EAST,
    PORT_SOUTH = EPIEMU_SOUTH,
    PORT_WEST = EPIEMU_WEST,
    PORT_CORE,
} Port;

enum {
    N = 1 << PORT_NORTH,
    E = 1 << PORT_EAST,
    S = 1 << PORT_SOUTH,
    W = 1 << PORT_WEST,
    CORE = 1 << PORT_CORE,
    FIRST_ACCESS_EVENT = 0xa,
};

/* The ports that each event code of MESHCONFIG covers: waits, then accesses. */
static const uint8_t event_ports[16] = {
    0, 0, N | E | S | W | CORE, CORE, S, N, W, E, S | E, N | W, S, N, W, E, CORE, 0,
};

static void count_at(Mesh *mesh, unsigned node, Port port, uint64_t wait_cycles)
{
    /* A core changes these registers only in its turn, so it need not be settled to read them. */
    const CoreState *state = &mesh->cores[node].state;
    if (!counts_mesh_events(state->config))
        return;
    for (unsigned monitor = 0; monitor < 2; monitor++) {
        unsigned event = state->meshconfig >> (monitor ? 4 : 8) & 15;
        uint64_t events = event >= FIRST_ACCESS_EVENT ? 1 : wait_cycles;
        if (!events || !(event_ports[event] >> port & 1))
            continue;
        Core *core = mesh_seize(mesh, node);
        core->state.counts[COUNT_MESH0 + monitor] += events;
        timers_update(core);
        mesh_release(mesh, core);
    }
}

void monitor_write(Mesh *mesh, Place from, unsigned to, uint64_t wait_cycles)
{
    Place end = mesh->nodes[to].place;
    Port port = PORT_CORE;
    for (Place at = from; hops_between(at, end);) {
        EpiemuDirection direction = route_direction(at, end);
        if (at.col < mesh->map.layout.cols)
            count_at(mesh, node_at(mesh, at), port, 0);
        at = route_next(at, direction);
        port = (Port)((direction + 2) % EPIEMU_DIRECTION_COUNT);
    }
    count_at(mesh, to, port, wait_cycles);
}
