/* Reading and writing any memory of the board from outside its core, as of now. A core that has run
 * ahead is left alone, unless it has used those bytes. */
#ifndef EPIEMU_MESH_MEMORY_H
#define EPIEMU_MESH_MEMORY_H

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

/* Notes for EpiemuCoreStatus that one core's store or DMA has reached another. */
static inline void memory_note_writer(Mesh *mesh, unsigned writer, unsigned target, uint64_t cycle)
{
    uint64_t *last_write = &mesh->nodes[target].last_write;
    if (writer != target)
        *last_write = max_u64(*last_write, moment_of(cycle, writer));
}

#endif
