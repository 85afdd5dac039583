/* Reading and writing any memory of the board from outside its core, as of now. A core that has run
 * ahead is left alone, unless it has used those bytes. */
#ifndef EPIEMU_MESH_MEMORY_H
#define EPIEMU_MESH_MEMORY_H

#include "core/history.h"
#include "mesh/mesh.h"

/* ---- One aligned item ---- */

/* It changes nothing, and nobody is told. */
uint64_t memory_peek(Mesh *mesh, Location at, unsigned size);

uint64_t memory_read(Mesh *mesh, EpiemuOrigin origin, Location at, unsigned size);
void memory_write(Mesh *mesh, const Write *write);

/* Tells observers of an access that has been made, if they watch it. */
void memory_report(Mesh *mesh, EpiemuOrigin origin, Location at, uint32_t size, uint64_t value,
                   bool is_write);

/* ---- A range of SRAM or DRAM ---- */

const uint8_t *memory_view(Mesh *mesh, Location at, uint32_t size);

/* The host's write. It is a loader too, so MEMPROTECT does not stop it. */
void memory_load(Mesh *mesh, unsigned viewer, Location at, const void *data, uint32_t size);

/* Notes for EpiemuCoreStatus that one core's store or DMA is for another. */
ALWAYS_INLINE void memory_note_writer(Mesh *mesh, unsigned writer, unsigned target, uint64_t cycle)
{
    uint64_t *last_write = &mesh->nodes[target].last_write;
    if (writer != target)
        *last_write = max_u64(*last_write, cycle << RANK_BITS | writer);
}

/* ---- The usual cases, in which no core or observer has to be told ---- */

/* These two do nothing, and return false, if it takes memory_read() or memory_write(). */

ALWAYS_INLINE bool memory_read_plainly(Mesh *mesh, const Location *at, unsigned size,
                                       uint64_t *value)
{
    if (at->memory != MEMORY_SRAM) {
        if (at->memory != MEMORY_DRAM || mesh->listener.watches_dram)
            return false;
        *value = read_item(mesh->dram, at->offset, size);
        return true;
    }
    Core *core = &mesh->cores[at->core];
    if ((core->dma_batches || core->watches_loads) &&
        (core_item_guards(core, at->offset, size) & (GUARD_DMA_TARGET | GUARD_WATCH_READS)))
        return false;
    *value = read_item(core->sram, at->offset, size);
    return !core_polls_range(core, at->offset, size, false) &&
           core_leaves_item(core, mesh_present(mesh, core), at->offset, size, false);
}

/* For a write that comes before all instructions of `cycle`. */
ALWAYS_INLINE bool memory_write_plainly(Mesh *mesh, const Write *write, uint64_t cycle)
{
    if (write->at.memory != MEMORY_SRAM || write->is_message)
        return false;
    Core *core = &mesh->cores[write->at.core];
    uint32_t offset = write->at.offset;
    unsigned size = write->size;
    if (read_item(core->guards, offset & ~7U, 8) || !core->code_is_guarded ||
        history_is_long(&core->history) || core_polls_range(core, offset, size, true) ||
        !core_leaves_item(core, cycle, offset, size, true))
        return false;
    uint64_t data = write->data;
    history_add_item(core, cycle, offset, size, data);
    write_item(core->sram + offset, size, data);
    return true;
}

#endif
