/* A core's 32 KB: its guards, and the slow path of its writes. */
#include "core/code_cache.h"
#include "core/history.h"

unsigned core_guards(const Core *core, uint32_t offset, size_t size)
{
    uint8_t guards = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++)
        guards |= core->guards[offset + i];
    return guards;
}

void core_set_guard(Core *core, uint32_t offset, size_t size, unsigned guard, bool on)
{
    uint8_t *guards = core->guards + offset;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++)
        guards[i] = (guards[i] & ~guard) | (on ? guard : 0);
}

void core_apply_protection(Core *core)
{
    for (uint32_t offset = 0; offset < EPIEMU_SRAM_SIZE; offset += PROTECTION_PAGE) {
        bool protect = core->state.memprotect >> (offset / PROTECTION_PAGE) & 1;
        if (protect != !!(core->guards[offset] & GUARD_PROTECTED))
            core_set_guard(core, offset, PROTECTION_PAGE, GUARD_PROTECTED, protect);
    }
}

void core_put_bytes(Core *core, uint32_t offset, const void *data, size_t size)
{
    code_before_write(core, offset, data, size);
    memcpy(core->sram + offset, data, size);
}

void core_store(Core *core, uint32_t offset, const void *data, size_t size)
{
    enum {
        MEMSTATUS_FAULT = 1 << 2
    };
    if (core->guards[offset] & GUARD_PROTECTED) {
        core->state.memstatus |= MEMSTATUS_FAULT;
        core_raise(core, EPIEMU_IRQ_MEMORY_FAULT);
        return;
    }
    history_save_pages(core, offset, size);
    core_put_bytes(core, offset, data, size);
}
