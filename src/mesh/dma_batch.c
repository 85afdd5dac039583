#include "mesh/dma_batch.h"

#include "core/history.h"
#include "mesh/memory.h"

enum {
    SHORTEST_BATCH = 4,
    WIDEST_STRIDE = 256, /* the gaps between items are guarded too */
    ITEMS_BETWEEN_TRIES = 8,
};

/* A range of SRAM, in whole doublewords. */
typedef struct Range {
    uint32_t offset, size;
} Range;

typedef struct Batch {
    unsigned items; /* 0 if the channel has none */
    unsigned patience;
    Tick period;
    Location first[2]; /* by DmaSide */
    Range ranges[2];
} Batch;

/* A side of a batch: the channel's index, twice, plus the DmaSide. */
typedef ARRAY(uint16_t) Claims;

struct Batches {
    Batch *by_channel;
    Claims *claims; /* by core */
};

Batches *batches_new(unsigned cores)
{
    Batches *batches = allocate(1, sizeof *batches);
    batches->by_channel = allocate((size_t)cores * DMA_CHANNELS, sizeof(Batch));
    batches->claims = allocate(cores, sizeof(Claims));
    return batches;
}

void batches_free(Batches *batches, unsigned cores)
{
    if (!batches)
        return;
    for (unsigned i = 0; i < cores; i++)
        free(batches->claims[i].items);
    free(batches->claims);
    free(batches->by_channel);
    free(batches);
}

static Dma dma_of_index(Mesh *mesh, unsigned index)
{
    return dma_at(mesh, index / DMA_CHANNELS, index % DMA_CHANNELS);
}

/* ---- Guards ---- */

static unsigned guard_of(DmaSide side)
{
    return side == DMA_FROM ? GUARD_DMA_SOURCE : GUARD_DMA_TARGET;
}

static bool overlap(Range a, Range b)
{
    return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

static void claim(const Dma *dma, const Batch *batch, DmaSide side)
{
    Core *core = &dma->mesh->cores[batch->first[side].core];
    *ARRAY_ADD(dma->mesh->batches->claims[core->index]) = dma_index(dma) * 2 + side;
    core->dma_batches++;
    core_set_guard(core, batch->ranges[side].offset, batch->ranges[side].size, guard_of(side),
                   true);
}

/* Several batches may read the same bytes. */
static void give_up_claim(const Dma *dma, const Batch *batch, DmaSide side)
{
    Batches *batches = dma->mesh->batches;
    Core *core = &dma->mesh->cores[batch->first[side].core];
    Claims *claims = &batches->claims[core->index];
    Range range = batch->ranges[side];
    size_t at = 0;
    while (claims->items[at] != dma_index(dma) * 2 + side)
        at++;
    claims->items[at] = claims->items[--claims->count];
    core->dma_batches--;
    core_set_guard(core, range.offset, range.size, guard_of(side), false);
    for (size_t i = 0; i < claims->count; i++) {
        Range other = batches->by_channel[claims->items[i] / 2].ranges[side];
        if (claims->items[i] % 2 == side && overlap(range, other))
            core_set_guard(core, other.offset, other.size, guard_of(side), true);
    }
}

/* ---- Beginning ---- */

/* Whether nothing else is going on at one side of the batch. Sets its range. */
static bool is_clear(const Dma *dma, Batch *batch, DmaSide side)
{
    Location first = dma->channel->sides[side];
    uint32_t last = first.offset + (batch->items - 1) * (uint32_t)dma->channel->strides[side];
    uint32_t start = min_u64(first.offset, last) & ~7U;
    Range range = {start, (max_u64(first.offset, last) | 7) + 1 - start};
    batch->ranges[side] = range;

    Core *core = &dma->mesh->cores[first.core];
    bool writes = side == DMA_TO;
    unsigned obstacles = writes ? GUARD_DMA | GUARD_CODE | GUARD_PROTECTED | GUARD_WATCH_WRITES
                                : GUARD_DMA_TARGET | GUARD_WATCH_READS;
    return !core_polls_range(core, range.offset, range.size, writes) &&
           !(core_guards(core, range.offset, range.size) & obstacles) &&
           core_leaves_range(core, mesh_present(dma->mesh, core), range.offset, range.size, writes);
}

static bool fits(const Dma *dma, Batch *batch)
{
    return is_clear(dma, batch, DMA_FROM) && is_clear(dma, batch, DMA_TO) &&
           !(batch->first[DMA_FROM].core == batch->first[DMA_TO].core &&
             overlap(batch->ranges[DMA_FROM], batch->ranges[DMA_TO]));
}

/* Makes sure that all which the core has done ahead of time is known. */
static void prepare_core(Mesh *mesh, Core *core)
{
    Future future = core_future(core, mesh_present(mesh, core));
    core_note_contact(core);
    if ((!future.is_empty && !future.is_known) ||
        (!core->code_is_guarded && (!future.is_empty || core->course >= COURSE_PARKED)) ||
        history_is_long(&core->history))
        mesh_release(mesh, mesh_seize(mesh, core->index));
}

static bool suits_batch(const Channel *channel, DmaSide side)
{
    return channel->sides[side].memory == MEMORY_SRAM &&
           abs(channel->strides[side]) <= WIDEST_STRIDE;
}

static bool is_watched(const Mesh *mesh, Location at, unsigned guard)
{
    return mesh->cores[at.core].guards[at.offset] & guard;
}

bool batches_begin(const Dma *dma, unsigned items, Tick period)
{
    Mesh *mesh = dma->mesh;
    const Channel *channel = dma->channel;
    Location from = channel->sides[DMA_FROM];
    Location to = channel->sides[DMA_TO];
    if (!mesh->batches)
        return false;
    Batch *current = &mesh->batches->by_channel[dma_index(dma)];
    if (current->patience && --current->patience)
        return false;
    if (mesh->state.monitors || channel->located < SHORTEST_BATCH ||
        !suits_batch(channel, DMA_FROM) || !suits_batch(channel, DMA_TO))
        return false;

    /* A message's last item raises an interrupt. */
    unsigned in_row = channel->located -
                      ((channel->reg[DMA_CONFIG] & DMA_CONFIG_MESSAGE) && to.core != dma->core);
    Batch batch = {.items = min_u64(items, in_row), .period = period, .first = {from, to}};
    if (batch.items < SHORTEST_BATCH)
        return false;
    if (is_watched(mesh, from, GUARD_WATCH_READS) || is_watched(mesh, to, GUARD_WATCH_WRITES)) {
        current->patience = ITEMS_BETWEEN_TRIES;
        return false;
    }
    prepare_core(mesh, &mesh->cores[from.core]);
    prepare_core(mesh, &mesh->cores[to.core]);
    while (!fits(dma, &batch)) {
        batch.items /= 2;
        if (batch.items < SHORTEST_BATCH) {
            current->patience = ITEMS_BETWEEN_TRIES;
            return false;
        }
    }
    *current = batch;
    claim(dma, current, DMA_FROM);
    claim(dma, current, DMA_TO);
    dma_schedule(dma, cycle_of(channel->due + dma_slots_for(channel, batch.items - 1) * period));
    return true;
}

/* ---- Ending ---- */

static uint64_t cycle_of_item(const Channel *channel, const Batch *batch, unsigned item)
{
    return cycle_of(channel->due + dma_slots_for(channel, item) * batch->period);
}

/* The first item is always among them. */
static unsigned items_due(const Dma *dma, const Batch *batch)
{
    const Agenda *agenda = &dma->mesh->agenda;
    unsigned rank = moment_rank(agenda->now);
    bool has_acted = rank > RANK_DMA || (rank == RANK_DMA && dma_index(dma) <= agenda->channel);
    uint64_t end = moment_cycle(agenda->now) + has_acted;
    unsigned low = 1;
    unsigned high = batch->items;
    if (cycle_of_item(dma->channel, batch, high - 1) < end)
        return high;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (cycle_of_item(dma->channel, batch, middle) < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void copy_items_of(const Dma *dma, const Batch *batch, unsigned items)
{
    Core *cores = dma->mesh->cores;
    Core *target = &cores[batch->first[DMA_TO].core];
    const uint8_t *from = cores[batch->first[DMA_FROM].core].sram + batch->first[DMA_FROM].offset;
    uint32_t offset = batch->first[DMA_TO].offset;
    ptrdiff_t size = dma->channel->item_size;
    ptrdiff_t from_stride = dma->channel->strides[DMA_FROM];
    ptrdiff_t to_stride = dma->channel->strides[DMA_TO];
    Range range = batch->ranges[DMA_TO];
    if (target->history.is_valid)
        history_save_pages(target, range.offset, range.size);
    if (from_stride == size && to_stride == size) {
        range = (Range){offset, items * size};
        memcpy(target->sram + offset, from, range.size);
    } else {
        for (ptrdiff_t i = 0; i < items; i++)
            copy_item(target->sram + offset + i * to_stride, from + i * from_stride, size);
    }
    history_add_range(target, mesh_present(dma->mesh, target), range.offset, range.size);
}

bool batches_end(const Dma *dma)
{
    Mesh *mesh = dma->mesh;
    Batch *batch = mesh->batches ? &mesh->batches->by_channel[dma_index(dma)] : NULL;
    if (!batch || !batch->items)
        return false;
    unsigned items = items_due(dma, batch);
    copy_items_of(dma, batch, items);
    memory_note_writer(mesh, dma->core, batch->first[DMA_TO].core,
                       cycle_of_item(dma->channel, batch, items - 1));
    give_up_claim(dma, batch, DMA_FROM);
    give_up_claim(dma, batch, DMA_TO);
    batch->items = 0;
    dma_step_stream(dma, items, batch->period);
    return true;
}

void batches_recall(Mesh *mesh, unsigned core)
{
    if (!mesh->batches || !mesh->state.streams)
        return;
    const Claims *claims = &mesh->batches->claims[core];
    while (claims->count) {
        Dma dma = dma_of_index(mesh, claims->items[0] / 2);
        batches_end(&dma);
    }
    for (unsigned number = 0; number < DMA_CHANNELS; number++) {
        Dma dma = dma_at(mesh, core, number);
        batches_end(&dma);
    }
}

void batches_recall_all(Mesh *mesh)
{
    for (unsigned i = 0; i < mesh->core_count; i++)
        batches_recall(mesh, i);
}

void batches_recall_changed(Mesh *mesh)
{
    for (unsigned i = 0; mesh->batches && i < mesh->core_count * DMA_CHANNELS; i++) {
        const Batch *batch = &mesh->batches->by_channel[i];
        Dma dma = dma_of_index(mesh, i);
        if (batch->items &&
            route_stream_period(mesh, &dma.channel->stream) + dma.channel->bank_wait !=
                batch->period)
            batches_end(&dma);
    }
}
