#include "mesh/route.h"

enum {
    READ_LINK_TICKS = 8 * TICKS_PER_CYCLE, /* the read mesh takes a request every eight clocks */
    QUEUED_WRITES = 4,                     /* of a stream, in a router; a guess */
    FULL_LOAD = 1 << 16,
    LONGEST_ROUTE = 2 * MESH_SIDE,
};

static Tick link_time(EpiemuNetwork network)
{
    return network == EPIEMU_RMESH ? READ_LINK_TICKS : TICKS_PER_CYCLE;
}

/* ---- Statistics ---- */

static uint64_t packets_between(const Mesh *mesh, EpiemuNetwork network, unsigned from, unsigned to)
{
    const Node *nodes = mesh->nodes;
    return network == EPIEMU_RMESH ? nodes[from].sent[to].reads
                                   : nodes[from].sent[to].writes + nodes[to].sent[from].reads;
}

/* Whether a straight way from `start` to `end` takes the link that leaves `here`. */
static bool takes_link(unsigned start, unsigned here, unsigned end, bool rises)
{
    return rises ? start <= here && here < end : start >= here && here > end;
}

static uint64_t packets_on_chip(const Mesh *mesh, Place at, EpiemuNetwork network,
                                EpiemuDirection direction)
{
    const EpiemuLayout *layout = &mesh->map.layout;
    bool rises = direction == EPIEMU_EAST || direction == EPIEMU_SOUTH;
    bool is_along_row = direction == EPIEMU_EAST || direction == EPIEMU_WEST;
    uint64_t packets = 0;
    for (unsigned other = 0; other < mesh->core_count; other++) {
        Place place = mesh->nodes[other].place;
        for (unsigned col = 0; is_along_row && col < layout->cols; col++)
            if (takes_link(col, at.col, place.col, rises))
                packets +=
                    packets_between(mesh, network, node_at(mesh, (Place){at.row, col}), other);
        for (unsigned row = 0; !is_along_row && row < layout->rows; row++)
            if (takes_link(place.row, at.row, row, rises))
                packets +=
                    packets_between(mesh, network, other, node_at(mesh, (Place){row, at.col}));
    }
    return packets;
}

EpiemuLinkStats route_link_stats(const Mesh *mesh, unsigned node, EpiemuNetwork network,
                                 EpiemuDirection direction)
{
    const Node *here = &mesh->nodes[node];
    uint64_t packets = 0;
    Tick elink_time = 0;
    Tick waited = 0;
    for (const Node *west = here - here->place.col; west <= here; west++) {
        if (network == EPIEMU_XMESH && direction == EPIEMU_EAST) {
            packets += west->to_elink.writes;
            elink_time += west->elink_time;
            waited += here->place.col + 1U == mesh->map.layout.cols ? west->elink_wait : 0;
        }
        packets += network == EPIEMU_RMESH && direction == EPIEMU_EAST ? west->to_elink.reads : 0;
        if (network == EPIEMU_CMESH && direction == EPIEMU_WEST && west != here)
            packets += west->elink_answers;
    }
    if (network == EPIEMU_XMESH) /* it moves at the eLink's pace */
        return (EpiemuLinkStats){packets, cycle_of(elink_time), cycle_of(waited)};
    packets += packets_on_chip(mesh, here->place, network, direction);
    return (EpiemuLinkStats){packets, cycle_of(packets * link_time(network)),
                             cycle_of(here->waited[network][direction])};
}

/* ---- Streams ---- */

/* The links and ports that packets use, and the time that each takes for one. */
typedef struct Resources {
    unsigned count;
    Load *loads[2 * LONGEST_ROUTE];
    Tick times[2 * LONGEST_ROUTE];
} Resources;

static void add_route(Resources *used, const Mesh *mesh, EpiemuNetwork network, unsigned from,
                      unsigned to)
{
    Place end = mesh->nodes[to].place;
    for (Place at = mesh->nodes[from].place; hops_between(at, end);) {
        EpiemuDirection direction = route_direction(at, end);
        used->loads[used->count] = &mesh->nodes[node_at(mesh, at)].link_loads[network][direction];
        used->times[used->count++] = link_time(network);
        at = route_next(at, direction);
    }
    used->loads[used->count] = &mesh->nodes[to].port_loads[network];
    used->times[used->count++] = network == EPIEMU_RMESH ? READ_PORT_TICKS : TICKS_PER_CYCLE;
}

static void find_resources(Resources *used, const Mesh *mesh, const Stream *stream)
{
    used->count = 0;
    add_route(used, mesh, EPIEMU_CMESH, stream->from, stream->to);
    if (stream->from != stream->owner)
        add_route(used, mesh, EPIEMU_RMESH, stream->owner, stream->from);
}

static void change_loads(Mesh *mesh, const Stream *stream, int sign)
{
    Resources used;
    find_resources(&used, mesh, stream);
    for (unsigned i = 0; i < used.count; i++) {
        Load *load = used.loads[i];
        mesh->state.overloads -= load->share > FULL_LOAD;
        load->share += sign * (int)(used.times[i] * FULL_LOAD / stream->pace);
        load->streams += sign;
        mesh->state.overloads += load->share > FULL_LOAD;
    }
    mesh->state.streams += sign;
}

void route_add_stream(Mesh *mesh, const Stream *stream)
{
    change_loads(mesh, stream, 1);
}

void route_remove_stream(Mesh *mesh, const Stream *stream)
{
    change_loads(mesh, stream, -1);
}

Tick route_stream_period(Mesh *mesh, const Stream *stream)
{
    if (!mesh->state.overloads)
        return stream->pace;
    Resources used;
    find_resources(&used, mesh, stream);
    uint64_t heaviest = FULL_LOAD;
    for (unsigned i = 0; i < used.count; i++)
        heaviest = max_u64(heaviest, used.loads[i]->share);
    return stream->pace * heaviest / FULL_LOAD;
}

/* A packet queues behind what each stream has in the router where most of them meet. */
Tick route_delay(const Mesh *mesh, EpiemuNetwork network, unsigned from, unsigned to)
{
    Resources used;
    used.count = 0;
    add_route(&used, mesh, network, from, to);
    Tick longest = 0;
    for (unsigned i = 0; i < used.count; i++)
        longest = max_u64(longest, used.loads[i]->streams * used.times[i]);
    return network == EPIEMU_CMESH ? longest * QUEUED_WRITES : longest;
}
