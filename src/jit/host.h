/* What the JIT needs of the machine that it runs on. A back end is a folder that defines all this,
 * with region_emit() and epiemu_has_jit(). */
#ifndef EPIEMU_JIT_HOST_H
#define EPIEMU_JIT_HOST_H

#include <stddef.h>
#include <stdint.h>

enum {
    NO_HOME = UINT8_MAX,
    NO_VECTOR = 0,
    VECTOR_COUNT = 16,
};

/* The registers in which guest registers may live, by the back end's own numbers. */
typedef struct HostRegisters {
    const uint8_t *integer;
    size_t integer_count;
    uint8_t first_vector, last_vector; /* above NO_VECTOR, and below VECTOR_COUNT */
} HostRegisters;

extern const HostRegisters host_registers;

/* Executable pages. */
typedef struct Code {
    uint8_t *start;
    size_t size;
} Code;

void host_free_code(Code code);

struct Core;
struct Frame;
struct JitEntry;

/* Runs translated code, and returns the index of the Exit by which it left. */
uint32_t host_call(struct Core *core, const struct JitEntry *entry, struct Frame *frame);

#endif
