/* Observers, hooks and watches. */
#include "board/board.h"

#include "util/numbers.h"

static void tell_event(void *context, const EpiemuEvent *event)
{
    EpiemuBoard *board = context;
    for (size_t i = 0; i < board->observers.count; i++) {
        const EpiemuObserver *observer = board->observers.items[i].observer;
        if (observer->on_event && (observer->events & EPIEMU_EVENT_BIT(event->kind)))
            observer->on_event(observer->context, board, event);
    }
}

static bool overlaps(const Watch *watch, uint32_t address, uint32_t size)
{
    return address - watch->address < watch->size || watch->address - address < size;
}

static bool is_watched(const EpiemuBoard *board, const EpiemuAccess *access)
{
    Location at = locate(&board->mesh.map, 0, access->address);
    if (at.memory == MEMORY_SRAM) {
        const Core *core = &board->mesh.cores[at.core];
        unsigned guards = access->origin.agent == EPIEMU_AGENT_HOST
                              ? core_guards(core, at.offset, access->size)
                              : core_item_guards(core, at.offset, access->size);
        return guards & (access->is_write ? GUARD_WATCH_WRITES : GUARD_WATCH_READS);
    }

    const uint8_t *copy = board->mesh.listener.dram_copy;
    if (copy && !access->is_write && memcmp(copy + at.offset, &access->value, access->size) != 0)
        return true;
    unsigned kind = access->is_write ? EPIEMU_WATCH_WRITES : EPIEMU_WATCH_READS;
    for (size_t i = 0; i < board->watches.count; i++) {
        const Watch *watch = &board->watches.items[i];
        if ((watch->kinds & kind) && overlaps(watch, access->address, access->size))
            return true;
    }
    return false;
}

static void tell_access(void *context, const EpiemuAccess *access)
{
    EpiemuBoard *board = context;
    if (!is_watched(board, access))
        return;
    for (size_t i = 0; i < board->observers.count; i++) {
        const EpiemuObserver *observer = board->observers.items[i].observer;
        if (observer->on_access)
            observer->on_access(observer->context, board, access);
    }
}

void board_tell_input(EpiemuBoard *board, EpiemuInput input)
{
    for (size_t i = 0; i < board->observers.count; i++) {
        const EpiemuObserver *observer = board->observers.items[i].observer;
        if (observer->on_input)
            observer->on_input(observer->context, board, &input);
    }
}

void epiemu_set_alarm(EpiemuBoard *board, const EpiemuObserver *observer, uint64_t cycle)
{
    board->next_alarm = NO_MOMENT;
    for (size_t i = 0; i < board->observers.count; i++) {
        Attachment *attachment = &board->observers.items[i];
        if (attachment->observer == observer)
            attachment->alarm = cycle;
        board->next_alarm = min_u64(board->next_alarm, moment_of(attachment->alarm, 0));
    }
    board->pause = min_u64(board->pause, board->next_alarm);
}

void board_ring_alarms(EpiemuBoard *board)
{
    for (size_t i = 0; i < board->observers.count; i++) {
        const EpiemuObserver *observer = board->observers.items[i].observer;
        if (board->observers.items[i].alarm > epiemu_now(board))
            continue;
        epiemu_set_alarm(board, observer, NEVER);
        if (observer->on_alarm)
            observer->on_alarm(observer->context, board);
    }
}

void board_listen(EpiemuBoard *board)
{
    board->next_alarm = NO_MOMENT;
    board->mesh.listener = (Listener){.context = board,
                                      .event = tell_event,
                                      .access = tell_access,
                                      .fault = board_fault,
                                      .stray = board_stray};
}

static void collect_wanted_events(EpiemuBoard *board)
{
    const uint32_t interrupt_events =
        EPIEMU_EVENT_BIT(EPIEMU_EVENT_INTERRUPT) | EPIEMU_EVENT_BIT(EPIEMU_EVENT_RETURN);
    Mesh *mesh = &board->mesh;
    board_settle_all(board);
    mesh->listener.events = 0;
    for (size_t i = 0; i < board->observers.count; i++)
        mesh->listener.events |= board->observers.items[i].observer->events;
    for (unsigned i = 0; i < mesh->core_count; i++)
        mesh->cores[i].announces = mesh->listener.events & interrupt_events;
}

void epiemu_add_observer(EpiemuBoard *board, const EpiemuObserver *observer)
{
    *ARRAY_ADD(board->observers) = (Attachment){observer, NEVER};
    collect_wanted_events(board);
}

void epiemu_remove_observer(EpiemuBoard *board, const EpiemuObserver *observer)
{
    size_t kept = 0;
    epiemu_set_alarm(board, observer, NEVER);
    for (size_t i = 0; i < board->observers.count; i++)
        if (board->observers.items[i].observer != observer)
            board->observers.items[kept++] = board->observers.items[i];
    board->observers.count = kept;
    collect_wanted_events(board);
}

void epiemu_hook_address(EpiemuBoard *board, uint32_t pc, bool hooked)
{
    board_settle_all(board);
    lanes_hook(&board->lanes, pc, hooked);
}

void epiemu_hook_core(EpiemuBoard *board, unsigned core, bool hooked)
{
    Core *seized = mesh_seize(&board->mesh, core);
    if (hooked)
        seized->hooks++;
    else if (seized->hooks)
        seized->hooks--;
    mesh_release(&board->mesh, seized);
}

static void guard_range(Core *core, const Watch *watch, unsigned kinds, bool on)
{
    uint32_t base = core->id << CORE_ID_SHIFT;
    uint64_t end = (uint64_t)watch->address + watch->size;
    uint32_t first = watch->address > base ? watch->address - base : 0;
    uint32_t last = end - base < EPIEMU_SRAM_SIZE ? (uint32_t)(end - base) : EPIEMU_SRAM_SIZE;
    unsigned guards = ((kinds & EPIEMU_WATCH_WRITES) ? GUARD_WATCH_WRITES : 0) |
                      ((kinds & EPIEMU_WATCH_READS) ? GUARD_WATCH_READS : 0);
    core_set_guard(core, first, last - first, guards, on);
}

/* Redoes a core's guards where a watch was added or removed. */
static void guard_watches(EpiemuBoard *board, unsigned index, const Watch *changed)
{
    Core *core = mesh_seize(&board->mesh, index);
    guard_range(core, changed, changed->kinds, false);
    for (size_t i = 0; i < board->watches.count; i++) {
        const Watch *watch = &board->watches.items[i];
        if (overlaps(watch, changed->address, changed->size) &&
            overlaps(watch, core->id << CORE_ID_SHIFT, EPIEMU_SRAM_SIZE))
            guard_range(core, watch, watch->kinds, true);
    }
    /* It stays on: watches that come and go would otherwise need all code translated twice. */
    if ((changed->kinds & EPIEMU_WATCH_READS) && !core->watches_loads) {
        core->watches_loads = true;
        core->cursor = NULL;
    }
    mesh_release(&board->mesh, core);
}

static void remove_watch(EpiemuBoard *board, const Watch *watch)
{
    for (size_t i = board->watches.count; i-- > 0;) {
        if (memcmp(&board->watches.items[i], watch, sizeof *watch) == 0) {
            board->watches.items[i] = board->watches.items[--board->watches.count];
            return;
        }
    }
}

static void sum_up_watches(EpiemuBoard *board)
{
    Mesh *mesh = &board->mesh;
    Listener *listener = &mesh->listener;
    listener->watches_dram = listener->dram_copy != NULL;
    listener->watches_dram_reads = false;
    for (size_t i = 0; i < board->watches.count; i++) {
        const Watch *each = &board->watches.items[i];
        if (overlaps(each, mesh->map.layout.dram_base, mesh->map.layout.dram_size)) {
            listener->watches_dram = true;
            listener->watches_dram_reads |= (each->kinds & EPIEMU_WATCH_READS) != 0;
        }
    }
}

void epiemu_watch(EpiemuBoard *board, uint32_t address, uint32_t size, unsigned kinds, bool watched)
{
    Mesh *mesh = &board->mesh;
    Watch watch = {address, size, kinds};
    if (!size || size - 1 > UINT32_MAX - address)
        return;
    if (watched)
        *ARRAY_ADD(board->watches) = watch;
    else
        remove_watch(board, &watch);

    for (unsigned i = 0; i < mesh->core_count; i++)
        if (overlaps(&watch, mesh->cores[i].id << CORE_ID_SHIFT, EPIEMU_SRAM_SIZE))
            guard_watches(board, i, &watch);
    sum_up_watches(board);
}

void epiemu_watch_dram_against(EpiemuBoard *board, const void *copy)
{
    board->mesh.listener.dram_copy = copy;
    sum_up_watches(board);
}
