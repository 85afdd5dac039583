#include "mesh/signals.h"

#include "core/timers.h"

enum {
    EDGE_WEST = 1 << 12,
    EDGE_EAST = 1 << 13,
    EDGE_NORTH = 1 << 14,
    EDGE_SOUTH = 1 << 15,
    SIGNAL_CYCLES = 3,
    CHIP_SYNC = 0xf031c,
    CHIP_HALT = 0xf0320,
};

typedef struct Group {
    unsigned count;
    uint16_t members[EPIEMU_MAX_CORES];
    bool is_member[EPIEMU_MAX_CORES];
} Group;

static void join(Group *group, unsigned index)
{
    if (!group->is_member[index])
        group->members[group->count++] = index;
    group->is_member[index] = true;
}

/* The cores that a signal from `sender` reaches. A core changes MESHCONFIG and its WAND flag only
 * in its turn, so none needs settling. */
static void find_group(const Mesh *mesh, unsigned sender, Group *group)
{
    unsigned cols = mesh->map.layout.cols;
    memset(group->is_member, false, mesh->core_count);
    group->is_member[sender] = true;
    group->members[0] = sender;
    group->count = 1;
    for (unsigned i = 0; i < group->count; i++) {
        unsigned index = group->members[i];
        uint32_t edges = mesh->cores[index].state.meshconfig;
        Place place = mesh->nodes[index].place;
        if (!(edges & EDGE_WEST) && place.col > 0)
            join(group, index - 1);
        if (!(edges & EDGE_EAST) && place.col + 1U < cols)
            join(group, index + 1);
        if (!(edges & EDGE_NORTH) && place.row > 0)
            join(group, index - cols);
        if (!(edges & EDGE_SOUTH) && place.row + 1U < mesh->map.layout.rows)
            join(group, index + cols);
    }
}

/* The signal leaves once the sender's instruction is done, stalls included. Programs count on the
 * IDLE that follows a WAND to come before the interrupt. */
static void broadcast(Mesh *mesh, const Group *group, EventKind kind, EpiemuInterrupt interrupt)
{
    Place from = mesh->nodes[group->members[0]].place;
    uint64_t start = max_u64(mesh_now(mesh), mesh->cores[group->members[0]].state.cycle);
    for (unsigned i = 0; i < group->count; i++) {
        unsigned index = group->members[i];
        uint64_t delay = SIGNAL_CYCLES + hops_between(from, mesh->nodes[index].place);
        agenda_post_to_core(&mesh->agenda, start + delay, kind, index, interrupt);
    }
}

void signals_wand(Mesh *mesh, unsigned index)
{
    Group group;
    find_group(mesh, index, &group);
    for (unsigned i = 0; i < group.count; i++)
        if (!(mesh->cores[group.members[i]].state.status & STATUS_WAND))
            return;
    broadcast(mesh, &group, EVENT_INTERRUPT, EPIEMU_IRQ_WAND);
}

void signals_sync(Mesh *mesh, unsigned index)
{
    Group group;
    find_group(mesh, index, &group);
    broadcast(mesh, &group, EVENT_INTERRUPT, EPIEMU_IRQ_SYNC);
}

void signals_send_mbkpt(Mesh *mesh, unsigned index)
{
    Group group;
    find_group(mesh, index, &group);
    broadcast(mesh, &group, EVENT_MBKPT, 0);
    mesh->cores[index].state.saw_mbkpt = true;
    signals_halt(mesh, index);
}

void signals_receive_mbkpt(Mesh *mesh, unsigned index)
{
    Core *core = mesh_settle(mesh, index);
    if (core->state.config & CONFIG_ACCEPT_MBKPT) {
        core->state.saw_mbkpt = true;
        signals_halt(mesh, index);
    }
}

void signals_write_chip_register(Mesh *mesh, EpiemuOrigin origin, uint32_t offset)
{
    if (offset != CHIP_SYNC && offset != CHIP_HALT)
        mesh_announce_unmodelled(mesh, origin, EPIEMU_UNMODELLED_CHIP_REGISTER);
    for (unsigned i = 0; i < mesh->core_count; i++) {
        if (offset == CHIP_SYNC)
            mesh_raise(mesh, i, EPIEMU_IRQ_SYNC);
        else if (offset == CHIP_HALT)
            signals_halt(mesh, i);
    }
}

void signals_halt(Mesh *mesh, unsigned index)
{
    Core *core = mesh_seize(mesh, index);
    bool was_halted = core->state.halted;
    timers_update(core);
    core->state.halted = true;
    mesh_release(mesh, core);
    if (!was_halted)
        signals_announce_halt(mesh, core);
}

void signals_announce_halt(Mesh *mesh, const Core *core)
{
    mesh_announce(
        mesh, (EpiemuEvent){.kind = EPIEMU_EVENT_HALT,
                            .origin = {EPIEMU_AGENT_CORE, core->index, core->state.context.pc}});
}
