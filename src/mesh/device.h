/* What lies behind the eLink. Each device has a file, a Memory in address_map.h, and a row here.
 * The eLink gives all of them the same timing. */
#ifndef EPIEMU_MESH_DEVICE_H
#define EPIEMU_MESH_DEVICE_H

#include "mesh/mesh.h"

/* All accesses are single aligned items. */
typedef struct Device {
    uint64_t (*peek)(Mesh *mesh, uint32_t offset, unsigned size); /* changes nothing */
    uint64_t (*read)(Mesh *mesh, EpiemuOrigin origin, uint32_t offset, unsigned size);
    void (*write)(Mesh *mesh, const Write *write);
    void (*reset)(Mesh *mesh); /* may be NULL */
    bool is_metered;           /* its traffic passes the FML meter */
} Device;

extern const Device dram_device, meter_device, remap_device;

static inline const Device *device_of(Memory memory)
{
    static const Device *const devices[MEMORY_COUNT] = {
        [MEMORY_DRAM] = &dram_device,
        [MEMORY_METER] = &meter_device,
        [MEMORY_REMAPPED] = &remap_device,
    };
    return devices[memory];
}

#endif
