/* A growing ring of items, first in and first out. All zero is empty; free(queue.items) releases
 * it. */
#ifndef EPIEMU_UTIL_QUEUE_H
#define EPIEMU_UTIL_QUEUE_H

#include "util/alloc.h"

#define QUEUE(Item)                                                                                \
    struct {                                                                                       \
        __typeof__(Item) *items;                                                                   \
        size_t first, end, capacity; /* the first two only count up; the last is a power of two */ \
    }

#define QUEUE_COUNT(queue) ((queue).end - (queue).first)

/* `position` is from `first` up to `end`. */
#define QUEUE_AT(queue, position) ((queue).items[(position) & ((queue).capacity - 1)])
#define QUEUE_FIRST(queue) QUEUE_AT(queue, (queue).first)
#define QUEUE_TAKE(queue) QUEUE_AT(queue, (queue).first++)

/* Adds an uninitialised item at the end, and gives its address. */
#define QUEUE_ADD(queue)                                                                           \
    (QUEUE_COUNT(queue) == (queue).capacity                                                        \
         ? (void)((queue).items =                                                                  \
                      double_ring((queue).items, &(queue).capacity, sizeof((queue).items[0])))     \
         : (void)0,                                                                                \
     &QUEUE_AT(queue, (queue).end++))

#define QUEUE_COPY(to, from)                                                                       \
    do {                                                                                           \
        (to).first = (to).end = 0;                                                                 \
        for (size_t at_ = (from).first; at_ != (from).end; at_++)                                  \
            *QUEUE_ADD(to) = QUEUE_AT(from, at_);                                                  \
    } while (0)

/* Every position keeps its item. */
void *double_ring(void *items, size_t *capacity, size_t item_size) __attribute__((returns_nonnull));

#endif
