/* The links between routers: what they have carried, and how DMA streams share them.
 * (Epiphany Architecture Reference, section 5.)
 *
 * A packet goes east or west first, so its route has two straight *legs*. Counting packets by leg
 * takes the same time however far they go; a link's figures are summed when someone asks.
 *
 * Single loads and stores are too sparse to fill a link. Streams can: each adds its load to the
 * links and ports on its way, and all on an overloaded one slow down in proportion. */
#ifndef EPIEMU_MESH_ROUTE_H
#define EPIEMU_MESH_ROUTE_H

#include "mesh/mesh.h"

static inline unsigned node_at(const Mesh *mesh, Place place)
{
    return place.row * mesh->map.layout.cols + place.col;
}

/* A node has a leg along its row to each column, the eLink's included, and then one along its
 * column from each row. */
static inline size_t route_leg_count(const Mesh *mesh)
{
    return (size_t)mesh->core_count * mesh->legs_a_node;
}

static inline Leg *leg_to_col(const Node *from, EpiemuNetwork network, unsigned col)
{
    return &from->legs[col].on[network];
}

static inline Leg *leg_from_row(const Mesh *mesh, const Node *to, EpiemuNetwork network,
                                unsigned row)
{
    return &to->legs[mesh->map.layout.cols + 1 + row].on[network];
}

/* Counts packets from one core to another. The time that they have queued for is put down to the
 * first link on their way. */
ALWAYS_INLINE void route_count(const Mesh *mesh, EpiemuNetwork network, const Node *from,
                               const Node *to, uint64_t packets, Tick waited)
{
    Leg *along_row = leg_to_col(from, network, to->place.col);
    Leg *along_col = leg_from_row(mesh, to, network, from->place.row);
    along_row->packets += packets;
    along_col->packets += packets;
    if (waited)
        (from->place.col == to->place.col ? along_col : along_row)->waited += waited;
}

static inline Leg *leg_to_elink(const Mesh *mesh, const Node *from, EpiemuNetwork network)
{
    return leg_to_col(from, network, mesh->map.layout.cols);
}

static inline const Node *eastern_node(const Mesh *mesh, const Node *node)
{
    return node + (mesh->map.layout.cols - 1 - node->place.col);
}

static inline Leg *leg_from_elink(const Mesh *mesh, const Node *to)
{
    return leg_to_col(eastern_node(mesh, to), EPIEMU_CMESH, to->place.col);
}

/* The way out of the router `at` for a packet to another one. */
static inline EpiemuDirection route_direction(Place at, Place to)
{
    if (at.col != to.col)
        return at.col < to.col ? EPIEMU_EAST : EPIEMU_WEST;
    return at.row < to.row ? EPIEMU_SOUTH : EPIEMU_NORTH;
}

static inline Place route_next(Place at, EpiemuDirection direction)
{
    return (Place){at.row + (direction == EPIEMU_SOUTH) - (direction == EPIEMU_NORTH),
                   at.col + (direction == EPIEMU_EAST) - (direction == EPIEMU_WEST)};
}

EpiemuLinkStats route_link_stats(const Mesh *mesh, unsigned node, EpiemuNetwork network,
                                 EpiemuDirection direction);

/* ---- Streams ---- */

void route_add_stream(Mesh *mesh, const Stream *stream);
void route_remove_stream(Mesh *mesh, const Stream *stream);

/* The time between a stream's items, beside the streams that there are now. */
Tick route_stream_period(Mesh *mesh, const Stream *stream);

/* How long the streams on its way hold up a single packet. */
Tick route_delay(const Mesh *mesh, EpiemuNetwork network, unsigned from, unsigned to);

#endif
