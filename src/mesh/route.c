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

static Leg sum_of_legs(const Mesh *mesh, unsigned node, EpiemuNetwork network,
                       EpiemuDirection direction)
{
    const EpiemuLayout *layout = &mesh->map.layout;
    Place place = mesh->nodes[node].place;
    bool is_along_row = direction == EPIEMU_EAST || direction == EPIEMU_WEST;
    bool rises = direction == EPIEMU_EAST || direction == EPIEMU_SOUTH;
    unsigned here = is_along_row ? place.col : place.row;
    unsigned starts = is_along_row ? layout->cols : layout->rows;
    unsigned ends = starts + is_along_row;
    Leg sum = {0, 0};
    for (unsigned start = 0; start < starts; start++) {
        for (unsigned end = 0; end < ends; end++) {
            if (rises ? start > here || end <= here : start < here || end >= here)
                continue;
            const Node *owner = &mesh->nodes[node_at(mesh, is_along_row ? (Place){place.row, start}
                                                                        : (Place){end, place.col})];
            const Leg *leg = is_along_row ? leg_to_col(owner, network, end)
                                          : leg_from_row(mesh, owner, network, start);
            sum.packets += leg->packets;
            sum.waited += start == here ? leg->waited : 0;
        }
    }
    return sum;
}

EpiemuLinkStats route_link_stats(const Mesh *mesh, unsigned node, EpiemuNetwork network,
                                 EpiemuDirection direction)
{
    Leg sum = sum_of_legs(mesh, node, network, direction);
    Tick busy = sum.packets * link_time(network);
    if (network == EPIEMU_XMESH && direction == EPIEMU_EAST) { /* it moves at the eLink's pace */
        busy = 0;
        for (unsigned sender = node - mesh->nodes[node].place.col; sender <= node; sender++)
            busy += mesh->nodes[sender].elink_time;
    }
    return (EpiemuLinkStats){sum.packets, cycle_of(busy), cycle_of(sum.waited)};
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
