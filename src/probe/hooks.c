#include "probe/hooks.h"

#include "core/address_map.h"

#include <stdlib.h>

void add_hook(EpiemuBoard *board, Hooks *hooks, uint32_t pc)
{
    *ARRAY_ADD(*hooks) = pc;
    epiemu_hook_address(board, pc, true);
}

void drop_hooks(EpiemuBoard *board, Hooks *hooks)
{
    for (size_t i = 0; i < hooks->count; i++)
        epiemu_hook_address(board, hooks->items[i], false);
    free(hooks->items);
    *hooks = (Hooks){0};
}

bool is_watchable(const EpiemuBoard *board, EpiemuRange range)
{
    Memory memory = locate_in(&epiemu_board_config(board)->layout, 0, range.address).memory;
    return range.size > 0 && (memory == MEMORY_SRAM || memory == MEMORY_DRAM) &&
           epiemu_is_mapped(board, range.address, range.size);
}

void set_watch(EpiemuBoard *board, Watch *watch, EpiemuRange range, unsigned kinds)
{
    drop_watch(board, watch);
    if (is_watchable(board, range)) {
        *watch = (Watch){range, kinds};
        epiemu_watch(board, range.address, range.size, kinds, true);
    }
}

void drop_watch(EpiemuBoard *board, Watch *watch)
{
    if (watch->range.size)
        epiemu_watch(board, watch->range.address, watch->range.size, watch->kinds, false);
    *watch = (Watch){0};
}
