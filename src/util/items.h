/* Items of 1, 2, 4 or 8 bytes, as the chip moves them. A memcpy() of unknown size is a call. */
#ifndef EPIEMU_UTIL_ITEMS_H
#define EPIEMU_UTIL_ITEMS_H

#include "util/inline.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

#define EVERY_BYTE (UINT64_MAX / 0xff)

static inline uint64_t item_mask(unsigned size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

ALWAYS_INLINE void copy_item(void *to, const void *from, unsigned size)
{
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else if (size == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, 2);
}

/* The item is aligned, and `memory` has the whole doubleword around it. */
static inline uint64_t read_item(const uint8_t *memory, uint32_t offset, unsigned size)
{
    uint64_t doubleword;
    memcpy(&doubleword, memory + (offset & ~7U), sizeof doubleword);
    return doubleword >> offset % 8 * 8 & item_mask(size);
}

ALWAYS_INLINE void write_item(uint8_t *to, unsigned size, uint64_t value)
{
    copy_item(to, &value, size);
}

#endif
