/* What lies at a global address: row [31:26], column [25:20], offset [19:0]. */
#ifndef EPIEMU_CORE_ADDRESS_MAP_H
#define EPIEMU_CORE_ADDRESS_MAP_H

#include <epiemu/board.h>

#include <stdlib.h>

enum {
    CORE_ID_SHIFT = 20,
    OFFSET_MASK = (1 << CORE_ID_SHIFT) - 1,
    MESH_SIDE = 64,
    REGISTERS_BASE = EPIEMU_REG_R0,
    REGISTERS_SIZE = 0x1000,
    METER_SIZE = 12,
    FPGA_REGISTERS_ID = 0x810,
};

typedef enum __attribute__((packed)) Memory {
    MEMORY_NONE,
    MEMORY_SRAM,
    MEMORY_REGISTERS,
    MEMORY_DRAM, /* from here on, the devices behind the eLink */
    MEMORY_METER,
    MEMORY_REMAPPED, /* what the FPGA passes on to DRAM */
    MEMORY_COUNT
} Memory;

typedef struct Location {
    Memory memory;
    uint16_t core;   /* for SRAM and registers */
    uint32_t offset; /* a local address, or from a device's start; the whole address otherwise */
} Location;

typedef struct AddressMap {
    EpiemuLayout layout;
    bool remaps; /* the FPGA does, as Linux sets it up */
} AddressMap;

static inline bool is_local(uint32_t address)
{
    return address <= OFFSET_MASK;
}

static inline bool is_off_chip(Location location)
{
    return location.memory >= MEMORY_DRAM;
}

static inline unsigned bank_of(uint32_t offset)
{
    return offset / EPIEMU_BANK_SIZE;
}

static inline uint32_t core_id_of(const EpiemuLayout *layout, unsigned core)
{
    return (layout->first_row + core / layout->cols) * MESH_SIDE + layout->first_col +
           core % layout->cols;
}

/* Packets go along their row first, so all that are bound for a column further east reach the
 * FPGA. It keeps those for its own registers, and may remap the others. */
static inline Location locate_beyond_chip(const AddressMap *map, uint32_t address)
{
    uint32_t id = address >> CORE_ID_SHIFT;
    if (address - EPIEMU_FML_ENABLE < METER_SIZE)
        return (Location){MEMORY_METER, 0, address - EPIEMU_FML_ENABLE};
    bool is_east = id % MESH_SIDE >= map->layout.first_col + map->layout.cols;
    bool is_remapped = map->remaps && is_east && id != FPGA_REGISTERS_ID;
    return (Location){is_remapped ? MEMORY_REMAPPED : MEMORY_NONE, 0, address};
}

/* Local addresses belong to the core `viewer`. */
static inline Location locate(const AddressMap *map, unsigned viewer, uint32_t address)
{
    const EpiemuLayout *layout = &map->layout;
    if (address - layout->dram_base < layout->dram_size)
        return (Location){MEMORY_DRAM, 0, address - layout->dram_base};
    unsigned core = viewer;
    if (!is_local(address)) {
        unsigned row = (address >> CORE_ID_SHIFT) / MESH_SIDE - layout->first_row;
        unsigned col = (address >> CORE_ID_SHIFT) % MESH_SIDE - layout->first_col;
        if (row >= layout->rows || col >= layout->cols)
            return locate_beyond_chip(map, address);
        core = row * layout->cols + col;
    }
    uint32_t offset = address & OFFSET_MASK;
    if (offset < EPIEMU_SRAM_SIZE)
        return (Location){MEMORY_SRAM, core, offset};
    if (offset - REGISTERS_BASE < REGISTERS_SIZE)
        return (Location){MEMORY_REGISTERS, core, offset};
    return (Location){MEMORY_NONE, 0, address};
}

/* The same as the host or a linker sees it, with DRAM at its own address only. */
static inline Location locate_in(const EpiemuLayout *layout, unsigned viewer, uint32_t address)
{
    return locate(&(AddressMap){.layout = *layout}, viewer, address);
}

static inline unsigned hops_between_ids(uint32_t from, uint32_t to)
{
    return (unsigned)(abs((int)(from / MESH_SIDE) - (int)(to / MESH_SIDE)) +
                      abs((int)(from % MESH_SIDE) - (int)(to % MESH_SIDE)));
}

/* Whether two locations are in one memory, `distance` bytes apart. */
static inline bool are_apart(Location first, Location second, int64_t distance)
{
    return first.memory == second.memory && first.core == second.core &&
           (int64_t)second.offset - first.offset == distance;
}

#endif
