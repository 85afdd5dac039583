/* The chip-wide wires: WAND, SYNC and MBKPT. They reach every core, unless the edge bits of
 * MESHCONFIG cut the chip into groups. Their delay is a guess: a cycle for each hop. */
#ifndef EPIEMU_MESH_SIGNALS_H
#define EPIEMU_MESH_SIGNALS_H

#include "mesh/mesh.h"

/* A core has set its WAND flag. */
void signals_wand(Mesh *mesh, unsigned index);

void signals_sync(Mesh *mesh, unsigned index);
void signals_send_mbkpt(Mesh *mesh, unsigned index);
void signals_receive_mbkpt(Mesh *mesh, unsigned index);

/* A write that CTRLMODE sends off the edge of the chip, where the eLink's registers are. */
void signals_write_chip_register(Mesh *mesh, EpiemuOrigin origin, uint32_t offset);

void signals_halt(Mesh *mesh, unsigned index);
void signals_announce_halt(Mesh *mesh, const Core *core);

#endif
