/* The FPGA's address remapping, as Linux sets it up: DRAM gets the low bits of any other address
 * that reaches the FPGA. Programs that do this by mistake work on a board, so it is reported as a
 * fault that the core survives. */
#include "mesh/device.h"

static uint32_t dram_offset(const Mesh *mesh, uint32_t address)
{
    return address % mesh->map.layout.dram_size;
}

static void report(Mesh *mesh, EpiemuOrigin origin, uint32_t address, bool is_write)
{
    EpiemuFaultKind by_core = is_write ? EPIEMU_FAULT_STORE : EPIEMU_FAULT_LOAD;
    EpiemuFaultKind by_dma = is_write ? EPIEMU_FAULT_DMA_WRITE : EPIEMU_FAULT_DMA_READ;
    mesh->listener.stray(mesh->listener.context,
                         (EpiemuFault){origin.agent == EPIEMU_AGENT_CORE ? by_core : by_dma,
                                       origin.core, origin.pc, address, mesh_now(mesh)});
}

static uint64_t peek_remapped(Mesh *mesh, uint32_t address, unsigned size)
{
    return dram_device.peek(mesh, dram_offset(mesh, address), size);
}

static uint64_t read_remapped(Mesh *mesh, EpiemuOrigin origin, uint32_t address, unsigned size)
{
    report(mesh, origin, address, false);
    return dram_device.read(mesh, origin, dram_offset(mesh, address), size);
}

static void write_remapped(Mesh *mesh, const Write *write)
{
    Write remapped = *write;
    remapped.at = (Location){MEMORY_DRAM, 0, dram_offset(mesh, write->at.offset)};
    report(mesh, origin_of(write), write->at.offset, true);
    dram_device.write(mesh, &remapped);
}

const Device remap_device = {
    .peek = peek_remapped, .read = read_remapped, .write = write_remapped, .is_metered = true};
