#include "mesh/agenda.h"

#include <stdlib.h>
#include <string.h>

static size_t size_of_keys(const Tournament *tree)
{
    return 2 * (size_t)tree->leaves * sizeof *tree->keys;
}

static Tournament empty_tournament(unsigned leaves)
{
    Tournament tree = {.leaves = 1 << LEVELS_AT_ONCE};
    while (tree.leaves < leaves)
        tree.leaves <<= LEVELS_AT_ONCE;
    tree.keys = memset(allocate(1, size_of_keys(&tree)), 0xff, size_of_keys(&tree));
    return tree;
}

void agenda_init(Agenda *agenda, unsigned cores, unsigned channels)
{
    *agenda = (Agenda){.next_event = NO_MOMENT,
                       .next_elink = NO_MOMENT,
                       .next_dma = NO_MOMENT,
                       .channels = empty_tournament(channels),
                       .cores = empty_tournament(cores)};
}

void agenda_free(Agenda *agenda)
{
    free(agenda->events.items);
    free(agenda->channels.keys);
    free(agenda->cores.keys);
}

void agenda_copy(Agenda *to, const Agenda *from)
{
    to->now = from->now;
    to->channel = from->channel;
    to->next_event = from->next_event;
    to->next_elink = from->next_elink;
    to->next_dma = from->next_dma;
    QUEUE_COPY(to->events, from->events);
    memcpy(to->channels.keys, from->channels.keys, size_of_keys(&from->channels));
    memcpy(to->cores.keys, from->cores.keys, size_of_keys(&from->cores));
}
