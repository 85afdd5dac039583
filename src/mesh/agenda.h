/* The virtual clock, and who acts next.
 *
 * Within a cycle come first the events in the order in which they were posted, then the eLink, then
 * the DMA channels and last the cores, each by index. */
#ifndef EPIEMU_MESH_AGENDA_H
#define EPIEMU_MESH_AGENDA_H

#include "core/address_map.h"
#include "util/inline.h"
#include "util/numbers.h"
#include "util/queue.h"

#include <epiemu/observe.h>

/* The time of links and ports. A hop takes a cycle and a half, and measured rates are finer. */
typedef uint64_t Tick;
enum {
    TICKS_PER_CYCLE = 64
};

static inline Tick ticks_of(uint64_t cycles)
{
    return cycles * TICKS_PER_CYCLE;
}

/* The first cycle that sees what happened at `tick`. */
static inline uint64_t cycle_of(Tick tick)
{
    return (tick + TICKS_PER_CYCLE - 1) / TICKS_PER_CYCLE;
}

/* A cycle and a rank within it, which orders everything that happens. */
typedef uint64_t Moment;
enum {
    RANK_EVENTS,
    RANK_ELINK,
    RANK_DMA,
    RANK_CORES, /* plus the core's index */
    RANK_BITS = 11
};

#define LAST_CYCLE (UINT64_MAX >> RANK_BITS)
_Static_assert(LAST_CYCLE == EPIEMU_LAST_CYCLE, "the public limit is this one");
#define NO_MOMENT UINT64_MAX

static inline Moment moment_of(uint64_t cycle, unsigned rank)
{
    return cycle > LAST_CYCLE ? NO_MOMENT : cycle << RANK_BITS | rank;
}

static inline uint64_t moment_cycle(Moment moment)
{
    return moment >> RANK_BITS;
}

static inline unsigned moment_rank(Moment moment)
{
    return moment & ((1U << RANK_BITS) - 1);
}

/* The instructions of `core` that start before this cycle are those that precede the moment. */
static inline uint64_t moment_limit(Moment moment, unsigned core)
{
    return moment_cycle(moment) + (RANK_CORES + core < moment_rank(moment));
}

/* An item on its way to a memory. */
typedef struct Write {
    uint64_t data;
    Location at;
    uint32_t pc;
    uint16_t core;
    uint8_t agent : 2;   /* an EpiemuAgent */
    bool is_message : 1; /* it sets the message interrupt where it lands */
    uint8_t size;
} Write;

static inline EpiemuOrigin origin_of(const Write *write)
{
    return (EpiemuOrigin){(EpiemuAgent)write->agent, write->core, write->pc};
}

typedef enum __attribute__((packed)) EventKind {
    EVENT_LANDING,   /* of a write */
    EVENT_INTERRUPT, /* a chip-wide signal, or a delayed start, reaches a core */
    EVENT_MBKPT,
    EVENT_REST, /* an IDLE is over; it keeps the clock from stopping short of that */
    EVENT_TRAP,
} EventKind;

typedef struct Event {
    Moment moment;
    EventKind kind;
    uint8_t number; /* of the interrupt or trap */
    uint16_t core;
    Write write;
} Event;

enum {
    LEVELS_AT_ONCE = 2
};

/* Finds the least of many keys, one for each leaf. Its height is a multiple of LEVELS_AT_ONCE. */
typedef struct Tournament {
    uint64_t *keys; /* keys[1] is the least */
    unsigned leaves;
} Tournament;

ALWAYS_INLINE void tournament_replace(Tournament *tree, unsigned leaf, uint64_t key)
{
    uint64_t *keys = tree->keys;
    size_t at = (size_t)tree->leaves + leaf;
    do {
#pragma GCC unroll 2
        for (unsigned level = 0; level < LEVELS_AT_ONCE; level++, at /= 2) {
            keys[at] = key;
            key = min_u64(keys[at ^ 1], key);
        }
    } while (at > 1);
    keys[1] = key;
}

static inline void tournament_set(Tournament *tree, unsigned leaf, uint64_t key)
{
    if (tree->keys[tree->leaves + leaf] != key)
        tournament_replace(tree, leaf, key);
}

typedef struct Agenda {
    Moment now;
    unsigned channel; /* the one that has acted last, if `now` has RANK_DMA */
    Moment next_event, next_elink, next_dma;
    QUEUE(Event) events;
    Tournament channels; /* a key is a moment whose rank is the channel's index */
    Tournament cores;
} Agenda;

void agenda_init(Agenda *agenda, unsigned cores, unsigned channels);
void agenda_free(Agenda *agenda);
void agenda_copy(Agenda *to, const Agenda *from);

/* Returns the event for the caller to fill in. Most are due after all the others, so this beats a
 * heap. */
static inline Event *agenda_post(Agenda *agenda, uint64_t cycle, EventKind kind)
{
    Moment moment = moment_of(cycle, RANK_EVENTS);
    size_t at = agenda->events.end;
    (void)QUEUE_ADD(agenda->events);
    for (; at != agenda->events.first && QUEUE_AT(agenda->events, at - 1).moment > moment; at--)
        QUEUE_AT(agenda->events, at) = QUEUE_AT(agenda->events, at - 1);
    agenda->next_event = min_u64(agenda->next_event, moment);
    Event *event = &QUEUE_AT(agenda->events, at);
    event->moment = moment;
    event->kind = kind;
    return event;
}

static inline void agenda_post_to_core(Agenda *agenda, uint64_t cycle, EventKind kind,
                                       unsigned core, unsigned number)
{
    Event *event = agenda_post(agenda, cycle, kind);
    event->core = core;
    event->number = number;
}

static inline void agenda_drop_event(Agenda *agenda)
{
    agenda->events.first++;
    agenda->next_event =
        QUEUE_COUNT(agenda->events) ? QUEUE_FIRST(agenda->events).moment : NO_MOMENT;
}

static inline void agenda_set_channel(Agenda *agenda, unsigned channel, uint64_t cycle)
{
    tournament_set(&agenda->channels, channel, moment_of(cycle, channel));
    uint64_t first = agenda->channels.keys[1];
    agenda->next_dma = first == NO_MOMENT ? NO_MOMENT : first - moment_rank(first) + RANK_DMA;
}

/* When anything but a core acts next. */
static inline Moment agenda_next_of_mesh(const Agenda *agenda)
{
    return min_u64(min_u64(agenda->next_event, agenda->next_elink), agenda->next_dma);
}

/* When anything but this core acts next. */
static inline Moment agenda_next_of_others(const Agenda *agenda, unsigned core)
{
    Moment earliest = agenda_next_of_mesh(agenda);
    for (size_t at = (size_t)agenda->cores.leaves + core; at > 1; at /= 2)
        earliest = min_u64(earliest, agenda->cores.keys[at ^ 1]);
    return earliest;
}

#endif
