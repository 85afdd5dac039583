/* The boards that we know, and what makes a description valid. */
#include "board/descriptions.h"

#include "core/address_map.h"
#include "util/error.h"
#include "util/numbers.h"

#include <string.h>

typedef struct Description {
    const char *name;
    EpiemuTiming timing;
} Description;

static const EpiemuLayout parallella_layout = {
    .first_row = 32,
    .first_col = 8,
    .rows = 4,
    .cols = 4,
    .dram_base = 0x8e000000,
    .dram_size = 0x02000000,
};

/* docs/timing.md says which measurement each figure is fitted to. */
static const Description descriptions[] = {
    {"parallella",
     {.dma_item = 2,
      .link_packet = 16,
      .link_burst = 8.5,
      .dram_read_interval = 27,
      .dram_read_latency = 517}},
    {"parallella-2016",
     {.dma_item = 3.04,
      .link_packet = 16,
      .link_burst = 8.5,
      .dram_read_interval = 27,
      .dram_read_latency = 517}},
    {"parallella-2015",
     {.dma_item = 3.04,
      .link_packet = 32,
      .link_burst = 17.9,
      .dram_read_interval = 48,
      .dram_read_latency = 498}},
};

EpiemuConfig epiemu_default_config(void)
{
    return (EpiemuConfig){
        .layout = parallella_layout,
        .timing = descriptions[0].timing,
        .engine = epiemu_has_jit() ? EPIEMU_ENGINE_JIT : EPIEMU_ENGINE_INTERP,
        .threads = 1,
    };
}

bool epiemu_config_use_board(EpiemuConfig *config, const char *name, EpiemuError *error)
{
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        if (strcmp(name, descriptions[i].name) == 0) {
            config->layout = parallella_layout;
            config->timing = descriptions[i].timing;
            return true;
        }
    }
    return fail(error,
                "there is no board '%s'; choose parallella, parallella-2016 or parallella-2015",
                name);
}

static bool covers(const EpiemuLayout *layout, uint32_t address, uint32_t size)
{
    return address < (uint64_t)layout->dram_base + layout->dram_size &&
           layout->dram_base < (uint64_t)address + size;
}

static bool check_chip(const EpiemuLayout *layout, EpiemuError *error)
{
    if (!layout->rows || !layout->cols || layout->first_row >= MESH_SIDE ||
        layout->first_col >= MESH_SIDE || layout->rows > MESH_SIDE - layout->first_row ||
        layout->cols > MESH_SIDE - layout->first_col)
        return fail(error, "a chip of %ux%u cores at (%u,%u) does not fit the 64x64 mesh",
                    layout->rows, layout->cols, layout->first_row, layout->first_col);
    if (layout->rows * layout->cols > EPIEMU_MAX_CORES)
        return fail(error, "a chip of %ux%u cores is over the limit of %u cores", layout->rows,
                    layout->cols, EPIEMU_MAX_CORES);
    if (layout->first_row == 0 && layout->first_col == 0)
        return fail(error, "no core can be at (0,0): its addresses are every core's local ones");
    return true;
}

static bool check_dram(const EpiemuLayout *layout, EpiemuError *error)
{
    enum {
        ALIGNMENT = 4096,
        CORE_SPAN = 1 << CORE_ID_SHIFT
    };
    uint32_t base = layout->dram_base;
    if (!layout->dram_size || layout->dram_size > EPIEMU_MAX_DRAM_SIZE ||
        (base | layout->dram_size) % ALIGNMENT != 0 || layout->dram_size - 1 > UINT32_MAX - base)
        return fail(error,
                    "DRAM of 0x%x bytes at 0x%08x: it must be whole 4 KB pages, at most 1 GB, and "
                    "end within 32 bits",
                    layout->dram_size, base);
    bool extends_sram = base == EPIEMU_SRAM_SIZE && layout->dram_size <= REGISTERS_BASE - base;
    if (covers(layout, 0, CORE_SPAN) && !extends_sram)
        return fail(error, "DRAM at 0x%08x overlaps the cores' local addresses", base);
    for (unsigned i = 0; i < layout->rows * layout->cols; i++)
        if (covers(layout, core_id_of(layout, i) << CORE_ID_SHIFT, CORE_SPAN))
            return fail(error, "DRAM at 0x%08x-0x%08x overlaps core 0x%03x", base,
                        base + layout->dram_size - 1, core_id_of(layout, i));
    if (covers(layout, EPIEMU_FML_ENABLE, METER_SIZE))
        return fail(error, "DRAM at 0x%08x overlaps the FML meter at 0x%08x", base,
                    EPIEMU_FML_ENABLE);
    return true;
}

static bool check_timing(const EpiemuTiming *timing, EpiemuError *error)
{
    const double longest = 100000;
    const double figures[] = {timing->dma_item, timing->link_packet, timing->link_burst,
                              timing->dram_read_interval, timing->dram_read_latency};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!(figures[i] >= 1 && figures[i] <= longest))
            return fail(error, "every timing of a board must be from 1 to %g cycles", longest);
    if (timing->dram_read_interval < timing->link_packet ||
        timing->dram_read_latency < timing->dram_read_interval)
        return fail(error, "DRAM's read interval must cover a packet, and its latency an interval");
    return true;
}

bool check_config(const EpiemuConfig *config, EpiemuError *error)
{
    return check_chip(&config->layout, error) && check_dram(&config->layout, error) &&
           check_timing(&config->timing, error);
}
