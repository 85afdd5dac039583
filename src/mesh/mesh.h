/* The chip around the cores: the three meshes, DMA, the eLink, and the devices behind it.
 *
 * Nothing is simulated cycle by cycle. Each transaction is handled once, in time order: it reserves
 * the port that it is bound for, and that gives the cycle at which its sender goes on. */
#ifndef EPIEMU_MESH_MESH_H
#define EPIEMU_MESH_MESH_H

#include "core/ahead.h"
#include "mesh/agenda.h"
#include "mesh/meter.h"

#include <stdlib.h>

enum {
    HOP_TICKS = 3 * TICKS_PER_CYCLE / 2,
    STORE_INTERVAL = 2,    /* an erratum makes remote stores slower than local ones */
    READ_PORT_TICKS = 557, /* a core answers a read request every 8.7 cycles, as measured */
    DRAM_PAGE = 4096,
};

/* A router. The column east of the chip stands for the eLink. */
typedef struct Place {
    uint8_t row, col;
} Place;

/* What a DMA channel that moves items within the chip takes of the mesh. See route.h. */
typedef struct Stream {
    uint16_t owner, from, to; /* cores */
    Tick pace;                /* between items on an empty mesh; 0 for no stream */
} Stream;

typedef struct Channel {
    uint32_t reg[DMA_REGISTERS];
    DmaState state; /* STATUS shows it, unless it is paused */
    bool is_paused;
    uint16_t row_length;
    uint32_t outer_stride;
    uint32_t start_pc;
    uint32_t undelivered; /* items asked for from beyond the eLink */
    uint32_t moved;       /* items of this descriptor */
    uint64_t chain_length;
    uint64_t started_at;
    Tick due;       /* its next item, or since when that waits for the eLink */
    Tick bank_wait; /* what each item loses to the core's own use of the bank */
    Stream stream;

    /* What the registers come to. It holds for so many items, each a stride further. */
    uint32_t located;
    Location sides[2]; /* by DmaSide */
    int32_t strides[2];
    uint8_t item_size;

    EpiemuDmaStats stats;
} Channel;

/* The two ways through the eLink, which take turns on its wires. */
typedef enum Way {
    WAY_WRITE,
    WAY_READ,
    WAYS
} Way;

/* What the streams ask of a link or port. FULL_LOAD is all that it can carry. */
typedef struct Load {
    uint32_t share;
    uint32_t streams;
} Load;

/* The packets that one node has sent to another. A read's answer is not counted again. */
typedef struct Traffic {
    uint64_t writes, reads;
} Traffic;

typedef struct Node {
    Place place;
    Traffic *sent; /* by target: its part of Mesh.traffic */

    /* As a sender. */
    uint64_t held_until; /* when the core's next transaction goes on, if it has had to wait; or 0 */
    uint64_t next_store; /* the first cycle in which it may issue another remote store */
    uint64_t stores_land_by; /* of those within the chip */
    Write leaving;           /* its store that waits for the eLink */
    uint64_t leaving_since;
    uint8_t waiting[WAYS]; /* for the eLink: a bit for each EpiemuAgent */
    uint8_t turns[WAYS];   /* the router's memory of whom it has let through */

    /* As a target. */
    Tick write_port_free_at, read_port_free_at;
    uint64_t last_write; /* its cycle and then its writer, as a Moment; 0 for none */

    Channel channels[DMA_CHANNELS];
    Load link_loads[2][EPIEMU_DIRECTION_COUNT]; /* of the cMesh and the rMesh */
    Load port_loads[2];

    /* For statistics. */
    Traffic to_elink;
    uint64_t elink_answers; /* that have come to it */
    Tick elink_time;        /* that its writes have taken */
    Tick elink_wait;
    Tick waited[2][EPIEMU_DIRECTION_COUNT]; /* in the cMesh and the rMesh, by those that left it */
} Node;

/* One way through the eLink, and who waits for it. */
typedef struct Gate {
    Tick free_at;
    uint64_t rows;            /* a bit for each in which a node waits */
    uint64_t cols[MESH_SIDE]; /* by row: the same for its nodes */
    uint8_t last_row;
    uint64_t due; /* when it lets the next one through, or NEVER */
} Gate;

/* The plain part of the mesh's state. */
typedef struct MeshState {
    Gate gates[WAYS];
    uint32_t burst_next;         /* the DRAM offset that would continue the burst */
    Tick row_free_at[MESH_SIDE]; /* when the eLink takes another DMA read from a row */
    uint64_t last_answer;        /* when the eLink's last read comes back */
    unsigned streams, overloads; /* the latter counts links and ports */
    uint32_t monitors;           /* cores with a timer on mesh events */
    uint64_t random;
} MeshState;

/* The data of a DMA read, on its way back through the eLink. */
typedef struct Answer {
    uint64_t cycle;
    Write write;
} Answer;

/* How the mesh tells the board what observers want to know. */
typedef struct Listener {
    void *context;
    uint32_t events;
    bool watches_dram, watches_dram_reads;
    const uint8_t *dram_copy; /* a read that disagrees with it is watched; may be NULL */
    void (*event)(void *context, const EpiemuEvent *event);
    void (*access)(void *context, const EpiemuAccess *access);
    void (*fault)(void *context, EpiemuFault fault);
    void (*stray)(void *context, EpiemuFault fault); /* one that the core survives */
} Listener;

typedef struct LinkTiming {
    Tick dma_item, packet, burst, read_interval;
    Tick crowding;         /* that each other read under way adds to a core's */
    uint64_t read_latency; /* in cycles */
} LinkTiming;

typedef struct Mesh {
    AddressMap map;
    LinkTiming timing;
    bool jitters, is_weakly_ordered;
    unsigned core_count;
    Core *cores;
    uint8_t *dram;
    uint8_t *dram_written; /* a flag a page, for snapshots to clear */
    Listener listener;
    struct Batches *batches; /* NULL if DMA must move item by item */

    /* From here on, what a snapshot holds. */
    Agenda agenda;
    Node *nodes;
    Traffic *traffic;
    QUEUE(Answer) answers;
    Meter meter;
    MeshState state;
} Mesh;

static inline unsigned hops_between(Place from, Place to)
{
    return (unsigned)(abs(from.row - to.row) + abs(from.col - to.col));
}

/* ---- mesh.c ---- */

/* `mesh` is zeroed but for its cores and DRAM. */
void mesh_init(Mesh *mesh, const EpiemuConfig *config);
void mesh_free(Mesh *mesh);

/* Empties the mesh, and resets every core. */
void mesh_reset(Mesh *mesh);

/* `to` has been initialised for the same layout, and all cores of both are settled. */
void mesh_copy_state(Mesh *to, const Mesh *from);

static inline uint64_t mesh_now(const Mesh *mesh)
{
    return moment_cycle(mesh->agenda.now);
}

/* The present, as the functions of ahead.h take it. */
static inline uint64_t mesh_present(const Mesh *mesh, const Core *core)
{
    return moment_limit(mesh->agenda.now, core->index);
}

/* A core as it stands now, to look at. */
Core *mesh_settle(Mesh *mesh, unsigned index);

/* A core as it stands now, to change. Call mesh_release() afterwards. */
Core *mesh_seize(Mesh *mesh, unsigned index);

/* A node has room for one store of its core to wait for the eLink. */
static inline bool holds_store(const Node *node)
{
    return node->waiting[WAY_WRITE] & 1U << EPIEMU_AGENT_CORE;
}

/* When the mesh handles a core's next transaction. */
static inline uint64_t mesh_due(const Node *node, Core *core)
{
    const Transaction *next = outbox_next(&core->outbox);
    if (node->held_until)
        return node->held_until;
    if (next->errand == ERRAND_STORE_OFF_CHIP && holds_store(node))
        return NEVER;
    return next->cycle + core->outbox.lag + next->lead;
}

/* Puts a core on the agenda for whatever it does next. */
static inline void mesh_release(Mesh *mesh, Core *core)
{
    uint64_t cycle = outbox_is_empty(&core->outbox) ? core_next_activity(core)
                                                    : mesh_due(&mesh->nodes[core->index], core);
    tournament_set(&mesh->agenda.cores, core->index, moment_of(cycle, RANK_CORES + core->index));
}

void mesh_raise(Mesh *mesh, unsigned index, EpiemuInterrupt interrupt);

static inline bool mesh_wants(const Mesh *mesh, EpiemuEventKind kind)
{
    return mesh->listener.events & EPIEMU_EVENT_BIT(kind);
}

static inline bool mesh_wants_traffic(const Mesh *mesh)
{
    return mesh_wants(mesh, EPIEMU_EVENT_MESH_READ) || mesh_wants(mesh, EPIEMU_EVENT_MESH_WRITE);
}

static inline void mesh_announce(Mesh *mesh, EpiemuEvent event)
{
    if (mesh_wants(mesh, event.kind))
        mesh->listener.event(mesh->listener.context, &event);
}

static inline void mesh_announce_unmodelled(Mesh *mesh, EpiemuOrigin origin,
                                            EpiemuUnmodelled feature)
{
    mesh_announce(
        mesh, (EpiemuEvent){.kind = EPIEMU_EVENT_UNMODELLED, .origin = origin, .value = feature});
}

uint32_t mesh_global_address(const Mesh *mesh, Location at);

#endif
