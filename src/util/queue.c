#include "util/queue.h"

#include <stdlib.h>
#include <string.h>

void *double_ring(void *items, size_t *capacity, size_t item_size)
{
    enum {
        FIRST_CAPACITY = 16
    };
    size_t old_size = *capacity * item_size;
    *capacity = items ? 2 * *capacity : FIRST_CAPACITY;
    char *ring = allocate(*capacity, item_size);
    if (items) { /* a position now falls in one half or the other */
        memcpy(ring, items, old_size);
        memcpy(ring + old_size, items, old_size);
    }
    free(items);
    return ring;
}
