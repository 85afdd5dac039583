/* The window of DRAM that the chip shares with the host. */
#include "mesh/device.h"
#include "mesh/memory.h"

static uint64_t peek_dram(Mesh *mesh, uint32_t offset, unsigned size)
{
    return read_item(mesh->dram, offset, size);
}

static uint64_t read_dram(Mesh *mesh, EpiemuOrigin origin, uint32_t offset, unsigned size)
{
    uint64_t value = peek_dram(mesh, offset, size);
    if (mesh->listener.watches_dram)
        memory_report(mesh, origin, (Location){MEMORY_DRAM, 0, offset}, size, value, false);
    return value;
}

static void write_dram(Mesh *mesh, const Write *write)
{
    write_item(mesh->dram + write->at.offset, write->size, write->data);
    mesh->dram_written[write->at.offset / DRAM_PAGE] = true;
    if (mesh->listener.watches_dram)
        memory_report(mesh, origin_of(write), write->at, write->size, write->data, true);
}

const Device dram_device = {
    .peek = peek_dram, .read = read_dram, .write = write_dram, .is_metered = true};
