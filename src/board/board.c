/* Making boards, and the host's access to their memory. */
#include "board/board.h"

#include "board/descriptions.h"
#include "mesh/memory.h"
#include "util/error.h"
#include "util/numbers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    LONGEST_START_DELAY = 2000
}; /* cycles: about what a host takes between two starts */

/* One mapping for all that is large, so that only the pages in use cost anything. */
static bool map_memory(EpiemuBoard *board, EpiemuError *error)
{
    const EpiemuConfig *config = &board->config;
    Mesh *mesh = &board->mesh;
    size_t own_dram = config->dram ? 0 : config->layout.dram_size;
    size_t cores = (size_t)config->layout.rows * config->layout.cols * sizeof(Core);
    board->mapping_size = own_dram + cores + config->layout.dram_size / DRAM_PAGE;
    uint8_t *mapping = mmap(NULL, board->mapping_size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return fail(error, "cannot map %zu MB for the board: %s", board->mapping_size >> 20,
                    strerror(errno));
    board->mapping = mapping;
    mesh->dram = config->dram ? config->dram : mapping;
    mesh->cores = (Core *)(mapping + own_dram);
    mesh->dram_written = mapping + own_dram + cores;
    return true;
}

EpiemuBoard *epiemu_board_new(const EpiemuConfig *config, EpiemuError *error)
{
    EpiemuBoard *board = allocate(1, sizeof *board);
    Mesh *mesh = &board->mesh;
    board->config = config ? *config : epiemu_default_config();
    if (!check_config(&board->config, error) || !map_memory(board, error)) {
        free(board);
        return NULL;
    }
    mesh_init(mesh, &board->config);
    lanes_init(&board->lanes, mesh, board->config.threads);
    board->records = allocate(mesh->core_count, sizeof(CoreRecord));
    board->next_hang_check = board_next_hang_check(0);
    board->sram_pages.count = (size_t)mesh->core_count * EPIEMU_SRAM_SIZE / PAGE_BYTES;
    board->dram_pages.count = mesh->map.layout.dram_size / PAGE_BYTES;
    board_listen(board);
    epiemu_set_trap_handler(board, NULL, NULL);
    if (!epiemu_set_engine(board, board->config.engine, error)) {
        epiemu_board_free(board);
        return NULL;
    }
    return board;
}

void epiemu_board_free(EpiemuBoard *board)
{
    if (!board)
        return;
    lanes_free(&board->lanes);
    mesh_free(&board->mesh);
    page_table_free(&board->sram_pages);
    page_table_free(&board->dram_pages);
    munmap(board->mapping, board->mapping_size);
    free(board->observers.items);
    free(board->watches.items);
    free(board->records);
    free(board);
}

const EpiemuConfig *epiemu_board_config(const EpiemuBoard *board)
{
    return &board->config;
}

bool epiemu_set_engine(EpiemuBoard *board, EpiemuEngine engine, EpiemuError *error)
{
    bool wants_jit = engine == EPIEMU_ENGINE_JIT;
    if (wants_jit && !epiemu_has_jit())
        return fail(error, "the JIT needs an x86-64 host with AVX2, FMA and BMI2; use the "
                           "interpreter");
    board->config.engine = engine;
    lanes_use_jit(&board->lanes, wants_jit);
    return true;
}

void epiemu_reset(EpiemuBoard *board)
{
    mesh_reset(&board->mesh);
    memset(board->records, 0, board->mesh.core_count * sizeof(CoreRecord));
    board_tell_input(board, (EpiemuInput){.kind = EPIEMU_INPUT_RESET});
}

unsigned epiemu_core_count(const EpiemuBoard *board)
{
    return board->mesh.core_count;
}

unsigned epiemu_core_id(const EpiemuBoard *board, unsigned core)
{
    return core_id_of(&board->config.layout, core);
}

bool epiemu_core_at(const EpiemuBoard *board, uint32_t address, unsigned *core)
{
    Location at = locate_in(&board->config.layout, 0, address & ~(uint32_t)OFFSET_MASK);
    if (is_local(address) || at.memory != MEMORY_SRAM)
        return false;
    *core = at.core;
    return true;
}

static bool holds_words_only(Location at)
{
    return at.memory != MEMORY_SRAM && at.memory != MEMORY_DRAM;
}

/* If the range runs from SRAM into DRAM that extends it, the size of its first part. Else 0. */
static uint32_t part_before_dram(const EpiemuBoard *board, uint32_t address, size_t size)
{
    bool crosses = board->config.layout.dram_base == EPIEMU_SRAM_SIZE &&
                   address < EPIEMU_SRAM_SIZE && size > EPIEMU_SRAM_SIZE - address;
    return crosses ? EPIEMU_SRAM_SIZE - address : 0;
}

bool epiemu_is_mapped(const EpiemuBoard *board, uint32_t address, size_t size)
{
    uint32_t part = part_before_dram(board, address, size);
    address += part;
    size -= part;
    Location first = locate_in(&board->config.layout, 0, address);
    if (first.memory == MEMORY_NONE || size > (uint64_t)UINT32_MAX - address + 1 ||
        (holds_words_only(first) && (address | size) % 4 != 0))
        return false;
    return size == 0 ||
           are_apart(first, locate_in(&board->config.layout, 0, address + (uint32_t)size - 1),
                     (int64_t)size - 1);
}

bool epiemu_read(EpiemuBoard *board, unsigned core, uint32_t address, void *data, size_t size)
{
    uint32_t part = part_before_dram(board, address, size);
    if (part)
        return epiemu_read(board, core, address + part, (uint8_t *)data + part, size - part) &&
               epiemu_read(board, core, address, data, part);
    if (core >= board->mesh.core_count || !epiemu_is_mapped(board, address, size))
        return false;
    Location at = locate_in(&board->config.layout, core, address);
    if (size && !holds_words_only(at)) {
        memcpy(data, memory_view(&board->mesh, at, size), size);
        return true;
    }
    for (size_t done = 0; done < size; done += 4, at.offset += 4)
        write_item((uint8_t *)data + done, 4, memory_peek(&board->mesh, at, 4));
    return true;
}

static void write_words(Mesh *mesh, unsigned core, Location at, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size; done += 4, at.offset += 4) {
        Write write = {.at = at, .core = core, .agent = EPIEMU_AGENT_HOST, .size = 4};
        memcpy(&write.data, data + done, 4);
        memory_write(mesh, &write);
    }
}

bool epiemu_write(EpiemuBoard *board, unsigned core, uint32_t address, const void *data,
                  size_t size)
{
    uint32_t part = part_before_dram(board, address, size);
    if (part)
        return epiemu_write(board, core, address + part, (const uint8_t *)data + part,
                            size - part) &&
               epiemu_write(board, core, address, data, part);
    if (core >= board->mesh.core_count || !epiemu_is_mapped(board, address, size))
        return false;
    Location at = locate_in(&board->config.layout, core, address);
    if (size && !holds_words_only(at))
        memory_load(&board->mesh, core, at, data, size);
    else
        write_words(&board->mesh, core, at, data, size);
    board_tell_input(board, (EpiemuInput){EPIEMU_INPUT_WRITE, core,
                                          mesh_global_address(&board->mesh, at), data, size});
    return true;
}

uint32_t epiemu_register(EpiemuBoard *board, unsigned core, uint32_t reg)
{
    uint32_t value = 0;
    epiemu_read(board, core, reg, &value, sizeof value);
    return value;
}

void epiemu_set_register(EpiemuBoard *board, unsigned core, uint32_t reg, uint32_t value)
{
    epiemu_write(board, core, reg, &value, sizeof value);
}

void epiemu_start_core(EpiemuBoard *board, unsigned core)
{
    Mesh *mesh = &board->mesh;
    if (mesh->jitters) {
        uint64_t delay = 1 + next_random(&mesh->state.random) % LONGEST_START_DELAY;
        agenda_post_to_core(&mesh->agenda, mesh_now(mesh) + delay, EVENT_INTERRUPT, core,
                            EPIEMU_IRQ_SYNC);
    } else {
        mesh_raise(mesh, core, EPIEMU_IRQ_SYNC);
    }
    board_tell_input(board, (EpiemuInput){.kind = EPIEMU_INPUT_START, .core = core});
}
