#include "board/board.h"

#include "mesh/route.h"
#include "util/error.h"

#include <stdlib.h>

enum {
    SRAM_PAGES = EPIEMU_SRAM_SIZE / PAGE_BYTES
};

_Static_assert((int)PAGE_BYTES == (int)DRAM_PAGE, "the mesh flags the pages that snapshots copy");

typedef struct SavedCore {
    CoreState state;
    bool has_sent;
    Transaction sent;
} SavedCore;

struct EpiemuSnapshot {
    EpiemuLayout layout;
    Mesh mesh; /* only its state */
    SavedCore *cores;
    CoreRecord *records;
    EpiemuFault fault;
    uint64_t next_hang_check;
    PageList sram, dram;
    size_t size;
};

static uint8_t *sram_page(const EpiemuBoard *board, size_t index)
{
    return board->mesh.cores[index / SRAM_PAGES].sram + index % SRAM_PAGES * PAGE_BYTES;
}

/* The pages of DRAM that may have changed since the last snapshot; NULL if any may have. */
static const uint8_t *suspect_pages(const EpiemuBoard *board)
{
    return board->config.dram ? NULL : board->mesh.dram_written;
}

static void save_memory(EpiemuBoard *board, EpiemuSnapshot *snapshot)
{
    const uint8_t *suspect = suspect_pages(board);
    for (size_t i = 0; i < board->sram_pages.count; i++)
        snapshot->size += page_table_update(&board->sram_pages, i, sram_page(board, i));
    for (size_t i = 0; i < board->dram_pages.count; i++)
        if (!suspect || suspect[i])
            snapshot->size +=
                page_table_update(&board->dram_pages, i, board->mesh.dram + i * PAGE_BYTES);
    memset(board->mesh.dram_written, false, board->dram_pages.count);
    snapshot->sram = page_table_list(&board->sram_pages);
    snapshot->dram = page_table_list(&board->dram_pages);
    snapshot->size += (snapshot->sram.capacity + snapshot->dram.capacity) * sizeof(PageEntry);
}

EpiemuSnapshot *epiemu_snapshot_take(EpiemuBoard *board)
{
    const Mesh *mesh = &board->mesh;
    EpiemuSnapshot *snapshot = allocate(1, sizeof *snapshot);
    board_settle_all(board);
    snapshot->layout = board->config.layout;
    snapshot->fault = board->fault;
    snapshot->next_hang_check = board->next_hang_check;
    mesh_init(&snapshot->mesh, &board->config);
    mesh_copy_state(&snapshot->mesh, mesh);
    snapshot->cores = allocate(mesh->core_count, sizeof(SavedCore));
    snapshot->records = allocate(mesh->core_count, sizeof(CoreRecord));
    for (unsigned i = 0; i < mesh->core_count; i++) {
        const Core *core = &mesh->cores[i];
        snapshot->cores[i] =
            (SavedCore){core->state, !outbox_is_empty(&core->outbox), core->outbox.items[0]};
        snapshot->records[i] = board->records[i];
    }
    snapshot->size = sizeof *snapshot + route_pairs(mesh) * sizeof(Traffic) +
                     mesh->core_count * (sizeof(SavedCore) + sizeof(CoreRecord) + sizeof(Node));
    save_memory(board, snapshot);
    return snapshot;
}

static void restore_sram_page(void *context, size_t index, const uint8_t *bytes)
{
    EpiemuBoard *board = context;
    if (memcmp(sram_page(board, index), bytes, PAGE_BYTES) != 0)
        core_put_bytes(&board->mesh.cores[index / SRAM_PAGES], index % SRAM_PAGES * PAGE_BYTES,
                       bytes, PAGE_BYTES);
}

static void restore_dram_page(void *context, size_t index, const uint8_t *bytes)
{
    uint8_t *page = ((EpiemuBoard *)context)->mesh.dram + index * PAGE_BYTES;
    if (memcmp(page, bytes, PAGE_BYTES) != 0)
        memcpy(page, bytes, PAGE_BYTES);
}

bool epiemu_snapshot_restore(EpiemuBoard *board, const EpiemuSnapshot *snapshot, EpiemuError *error)
{
    Mesh *mesh = &board->mesh;
    if (memcmp(&snapshot->layout, &board->config.layout, sizeof snapshot->layout) != 0)
        return fail(error, "the snapshot is of a board with another layout");
    board_settle_all(board);
    page_table_restore(&board->sram_pages, &snapshot->sram, NULL, restore_sram_page, board);
    page_table_restore(&board->dram_pages, &snapshot->dram, suspect_pages(board), restore_dram_page,
                       board);
    memset(mesh->dram_written, false, board->dram_pages.count);
    mesh_copy_state(mesh, &snapshot->mesh);
    board->fault = snapshot->fault;
    board->next_hang_check = snapshot->next_hang_check;
    for (unsigned i = 0; i < mesh->core_count; i++) {
        Core *core = &mesh->cores[i];
        const SavedCore *saved = &snapshot->cores[i];
        bool changes_protection = core->state.memprotect != saved->state.memprotect;
        core->state = saved->state;
        core->cursor = core->last_fetch = NULL;
        outbox_clear(&core->outbox);
        if (saved->has_sent)
            *outbox_add(core) = saved->sent;
        if (changes_protection)
            core_apply_protection(core);
        board->records[i] = snapshot->records[i];
    }
    return true;
}

void epiemu_snapshot_free(EpiemuSnapshot *snapshot)
{
    if (!snapshot)
        return;
    mesh_free(&snapshot->mesh);
    page_list_free(&snapshot->sram);
    page_list_free(&snapshot->dram);
    free(snapshot->cores);
    free(snapshot->records);
    free(snapshot);
}

size_t epiemu_snapshot_size(const EpiemuSnapshot *snapshot)
{
    return snapshot->size;
}
