/* The links between routers: what they have carried, and how DMA streams share them.
 * (Epiphany Architecture Reference, section 5.)
 *
 * A packet goes east or west first. Packets are counted by sender and target, which takes the same
 * time however far they go; a link's figures are summed when someone asks.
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

static inline size_t route_pairs(const Mesh *mesh)
{
    return (size_t)mesh->core_count * mesh->core_count;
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

/* Books time that packets have queued for, to the first link on their way. */
static inline void route_add_wait(Node *from, const Node *to, EpiemuNetwork network, Tick wait)
{
    if (wait && from != to)
        from->waited[network][route_direction(from->place, to->place)] += wait;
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
