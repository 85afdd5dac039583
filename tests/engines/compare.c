#include "compare.h"

#include "board/board.h"

#include <stdio.h>
#include <stdlib.h>

static char difference[200];

static bool differ(const void *a, const void *b, size_t size, const char *what, unsigned core)
{
    for (size_t at = 0; at < size && memcmp(a, b, size) != 0; at += sizeof(uint32_t)) {
        uint32_t words[2];
        memcpy(&words[0], (const uint8_t *)a + at, sizeof words[0]);
        memcpy(&words[1], (const uint8_t *)b + at, sizeof words[1]);
        if (words[0] != words[1]) {
            snprintf(difference, sizeof difference, "%s of core %u at byte 0x%zx: 0x%x, not 0x%x",
                     what, core, at, words[1], words[0]);
            return true;
        }
    }
    return false;
}

static bool memories_differ(EpiemuBoard *a, EpiemuBoard *b, unsigned core, uint32_t address,
                            size_t size, const char *what)
{
    uint8_t *bytes = allocate(2, size);
    bool differs =
        !epiemu_read(a, core, address, bytes, size) ||
        !epiemu_read(b, core, address, bytes + size, size) ||
        (memcmp(bytes, bytes + size, size) != 0 && differ(bytes, bytes + size, size, what, core));
    free(bytes);
    return differs;
}

static bool cores_differ(EpiemuBoard *a, EpiemuBoard *b, unsigned core)
{
    EpiemuCoreStats stats[] = {epiemu_core_stats(a, core), epiemu_core_stats(b, core)};
    unsigned writers[] = {epiemu_core_status(a, core).last_writer,
                          epiemu_core_status(b, core).last_writer};
    if (differ(&writers[0], &writers[1], sizeof writers[0], "the last writer", core) ||
        memories_differ(a, b, core, EPIEMU_REG_R0, 0x710, "registers") ||
        memories_differ(a, b, core, 0, EPIEMU_SRAM_SIZE, "SRAM") ||
        differ(&stats[0], &stats[1], sizeof stats[0], "statistics", core))
        return true;
    for (unsigned network = 0; network < EPIEMU_NETWORK_COUNT; network++) {
        for (unsigned direction = 0; direction < EPIEMU_DIRECTION_COUNT; direction++) {
            EpiemuLinkStats links[] = {epiemu_link_stats(a, core, network, direction),
                                       epiemu_link_stats(b, core, network, direction)};
            if (differ(&links[0], &links[1], sizeof links[0], "a link", core))
                return true;
        }
    }
    return false;
}

const char *first_difference(EpiemuBoard *a, EpiemuBoard *b, uint32_t dram_size)
{
    EpiemuFmlStats meters[] = {epiemu_fml_stats(a), epiemu_fml_stats(b)};
    for (unsigned core = 0; core < epiemu_core_count(a); core++)
        if (cores_differ(a, b, core))
            return difference;
    bool differs = differ(&meters[0], &meters[1], sizeof meters[0], "the clock and meter", 0) ||
                   memories_differ(a, b, 0, a->config.layout.dram_base, dram_size, "DRAM");
    return differs ? difference : NULL;
}

void hurry(EpiemuBoard *board, int warm_up)
{
    board->lanes.least_shared = 100;
    for (unsigned i = 0; i < board->lanes.count; i++)
        if (board->lanes.items[i]->code.translator)
            board->lanes.items[i]->code.translator->warm_up = warm_up;
}
