/* A core's registers by local address: the one path for MOVTS, MOVFS, the mesh and the host. */
#ifndef EPIEMU_CORE_REGISTERS_H
#define EPIEMU_CORE_REGISTERS_H

#include "core/core.h"

/* Where in a Core the register is, if it is a common one that is always up to date there; or 0. */
uint16_t core_field_of(uint32_t address);

uint32_t core_read_register(Core *core, uint32_t address);

/* The same for an aligned access of any size. */
uint64_t core_read_registers(Core *core, uint32_t address, unsigned size);

/* The effects within the core. The mesh writes the DMA registers, and sees to the rest. */
void core_write_register(Core *core, uint32_t address, uint32_t value);

/* Whether an access to the register tells or changes what the timers have counted. */
bool core_access_sees_timers(const Core *core, uint32_t address, bool is_write, uint32_t value);

/* Whether anything outside the core depends on this write. */
bool core_write_is_shared(const Core *core, uint32_t address, uint32_t value);

#endif
