#include "random_program.h"

#include "util/numbers.h"

#include <string.h>

enum {
    /* Registers that random instructions leave alone. */
    POINTER = 7,
    LINK = 14,
    HANDLER_VALUE = 59,
    SCRATCH = 60,
    COUNTER = 56, /* one for each level of nesting */
    SAVED_STATUS = 61,
    HANDLER_SCRATCH = 62,
    KEPT_STATUS = 63,

    HANDLER = 0x40,
    FUNCTIONS = 0x100,
    FUNCTION_COUNT = 8,
    FUNCTION_SIZE = 0x80,
    MAIN = 0x600,
    CODE_END = 0x3000,
    DATA = 0x3400, /* the end of one bank and the start of the next */
    DATA_SIZE = 0x1800,
    FLAG = 0x5000,
    BUFFERS = 0x6000,
    DRAM_CODE = 0x10000,

    EOR = 0,
    ADD = 1,
    LSL = 2,
    SUB = 3,
    AND = 5,
    NOT_EQUAL = 1,
    ALWAYS = 14,
    CALL = 15,
    WORD = 2,
};

typedef struct Writer {
    uint8_t image[EPIEMU_SRAM_SIZE];
    uint32_t at;
    uint32_t base; /* where the image's code runs */
    uint64_t random;
    unsigned features, core, cores;
    unsigned registers; /* how many are in use: few make for dependencies, many for spills */
    bool wide_only;
} Writer;

static uint32_t below(Writer *w, uint32_t bound)
{
    return next_random(&w->random) % bound;
}

static unsigned any_register(Writer *w)
{
    unsigned reg = below(w, w->registers);
    return reg == POINTER || reg == LINK ? 0 : reg;
}

/* ---- Encodings ---- */

static void put16(Writer *w, uint32_t bits)
{
    memcpy(w->image + w->at, &bits, 2);
    w->at += 2;
}

static void put32(Writer *w, uint32_t bits)
{
    put16(w, bits);
    put16(w, bits >> 16);
}

static uint32_t fields(unsigned rd, unsigned rn, unsigned rm)
{
    return (rd & 7) << 13 | (rn & 7) << 10 | (rm & 7) << 7 | (rd >> 3) << 29 | (rn >> 3) << 26 |
           (rm >> 3) << 23;
}

/* `bits` has a 16-bit opcode, and perhaps registers that need the wide form. */
static void put_either(Writer *w, uint32_t bits)
{
    if (bits >> 16 || w->wide_only)
        put32(w, (bits & 15) << 16 | bits | 15);
    else
        put16(w, bits);
}

static void alu(Writer *w, unsigned op, unsigned rd, unsigned rn, unsigned rm)
{
    put_either(w, 0xa | op << 4 | fields(rd, rn, rm));
}

static uint32_t immediate11(uint32_t value)
{
    return (value & 7) << 7 | (value >> 3 & 0xff) << 16;
}

static void add_immediate(Writer *w, unsigned op, unsigned rd, unsigned rn, int value)
{
    put32(w, 0xb | op << 4 | fields(rd, rn, 0) | immediate11((uint32_t)value));
}

static void move_half(Writer *w, unsigned rd, uint32_t half, bool top)
{
    put32(w, 0x2000b | fields(rd, 0, 0) | (half & 0xff) << 5 | (half >> 8 & 0xff) << 20 |
                 (uint32_t)top << 28);
}

static void constant(Writer *w, unsigned rd, uint32_t value)
{
    move_half(w, rd, value, false);
    if (value >> 16)
        move_half(w, rd, value >> 16, true);
}

static void special(Writer *w, bool reads, unsigned rd, uint32_t address)
{
    put32(w, 0x2010f | reads << 4 | fields(rd, address % 0x100 / 4, 0) |
                 (address - EPIEMU_REG_CONFIG) / 0x100 << 20);
}

static void set_special(Writer *w, uint32_t address, uint32_t value)
{
    constant(w, SCRATCH, value);
    special(w, false, SCRATCH, address);
}

static void displaced(Writer *w, bool stores, unsigned size, unsigned rd, unsigned rn, int items,
                      bool post)
{
    put32(w, 0xc | stores << 4 | size << 5 | fields(rd, rn, 0) |
                 immediate11((uint32_t)(items < 0 ? -items : items)) | (items < 0) << 24 |
                 post << 25);
}

static void branch(Writer *w, unsigned condition, uint32_t target)
{
    put32(w, 8 | condition << 4 | (target - w->at) / 2 << 8);
}

static void patch_branch(Writer *w, uint32_t at, unsigned condition)
{
    uint32_t end = w->at;
    w->at = at;
    branch(w, condition, end);
    w->at = end;
}

/* ---- Single instructions ---- */

static uint32_t interesting_word(Writer *w)
{
    static const uint32_t special_floats[] = {0,          0x80000000, 0x7f800000, 0x7fc00001,
                                              0x00000001, 0x00800000, 0x7f7fffff, 0x3f7fffff,
                                              0x4f000000, 0x1e000000, 0xff800001, 0x3f800000};
    uint32_t any = (uint32_t)next_random(&w->random);
    if ((w->features & WITH_FLOAT) && below(w, 2))
        return below(w, 4) ? (any & 0x83ffffff) + 0x3d800000
                           : special_floats[below(w, COUNT_OF(special_floats))];
    return (w->features & WITH_OVERFLOW) ? any : any % 200;
}

static void put_arithmetic(Writer *w)
{
    unsigned rd = any_register(w);
    unsigned rn = below(w, 3) ? any_register(w) : rd;
    unsigned rm = any_register(w);
    unsigned kind = below(w, (w->features & WITH_FLOAT) ? 14 : 9);
    static const uint32_t shifts[] = {0x06, 0x16, 0x0e};
    if (kind < 3)
        alu(w, below(w, 8), rd, rn, rm);
    else if (kind < 5)
        add_immediate(w, below(w, 2) ? ADD : SUB, rd, rn, (int)below(w, 40) - 20);
    else if (kind == 5)
        put_either(w, (below(w, 8) ? shifts[below(w, 3)] | below(w, 32) << 5 : 0x1e) |
                          fields(rd, rn, 0));
    else if (kind == 6)
        put_either(w, 2 | below(w, 15) << 4 | fields(rd, rn, 0));
    else if (kind == 7)
        constant(w, rd, interesting_word(w));
    else if (kind == 8)
        move_half(w, rd, interesting_word(w) >> 16, below(w, 2));
    else
        put_either(w, 7 | below(w, 8) << 4 | fields(rd, rn, rm));
}

/* ---- Memory ---- */

static uint32_t base_of(unsigned core)
{
    return (0x808 + core / 4 * 64 + core % 4) << 20;
}

static uint32_t neighbour(Writer *w)
{
    return base_of(below(w, w->cores));
}

static bool has_traffic(const Writer *w)
{
    return (w->features & WITH_NEIGHBOURS) && (w->features & WITH_TRAFFIC);
}

/* Some short cuts are only for cores with no timer. The first of each row then keeps the others
 * going. */
static bool shares_timers(const Writer *w)
{
    return has_traffic(w) && !(w->features & WITH_TIMERS);
}

static bool has_timers(const Writer *w)
{
    return (w->features & (WITH_TIMERS | WITH_NEIGHBOURS)) && !(shares_timers(w) && w->core % 4);
}

static uint32_t any_data_address(Writer *w)
{
    uint32_t offset = DATA + 0x400 + 8 * below(w, below(w, 2) ? 8 : (DATA_SIZE - 0x800) / 8);
    if ((w->features & WITH_DRAM_DATA) && !below(w, 3))
        return RANDOM_DRAM_BASE + offset;
    bool is_remote = (w->features & WITH_NEIGHBOURS) && !below(w, has_traffic(w) ? 2 : 6);
    return is_remote ? neighbour(w) + offset : offset;
}

static void put_access(Writer *w)
{
    bool stores = below(w, 2);
    unsigned size = below(w, 4);
    unsigned rd = any_register(w);
    if (size == 3 && (rd + 1 == POINTER || rd + 1 == LINK))
        rd = 0;
    if (below(w, 3)) {
        displaced(w, stores, size, rd, POINTER, (int)below(w, 9) - 4, !below(w, 4));
        return;
    }
    constant(w, SCRATCH, 0x38);
    alu(w, AND, SCRATCH, SCRATCH, any_register(w));
    put32(w, (below(w, 3) ? 9 : 0xd) | stores << 4 | size << 5 | fields(rd, POINTER, SCRATCH) |
                 below(w, 2) << 20);
}

static void put_accesses(Writer *w)
{
    constant(w, POINTER, any_data_address(w));
    if (below(w, 2)) { /* so that the translator cannot know where it points */
        constant(w, SCRATCH, 0x18);
        alu(w, AND, SCRATCH, SCRATCH, any_register(w));
        alu(w, EOR, POINTER, POINTER, SCRATCH);
        put_either(w, 2 | below(w, 14) << 4 | fields(POINTER, POINTER, 0));
    }
    for (unsigned i = 1 + below(w, 8); i > 0; i--)
        (below(w, 4) ? put_access : put_arithmetic)(w);
    if (!below(w, 4)) /* the base itself is loaded */
        displaced(w, false, WORD, POINTER, POINTER, 2, below(w, 2));
}

static void store_constant(Writer *w, uint32_t address, uint32_t value)
{
    constant(w, POINTER, address);
    constant(w, SCRATCH, value);
    displaced(w, true, WORD, SCRATCH, POINTER, 0, false);
}

/* Mostly from one item to the next. */
static uint32_t any_strides(Writer *w, unsigned size)
{
    uint32_t strides = 0;
    for (unsigned side = 0; side < 2; side++)
        strides |= (uint32_t)(uint16_t)((below(w, 4) ? 1 : below(w, 4) - 1) << size) << 16 * side;
    return strides;
}

/* Few others use these bytes, so transfers here run for long. */
static uint32_t any_dma_address(Writer *w)
{
    if (!has_traffic(w) || below(w, 2))
        return below(w, 4) ? any_data_address(w) : neighbour(w) + DATA;
    return (below(w, 2) ? neighbour(w) : 0) + BUFFERS + 0x400 * below(w, 4);
}

/* What a wait loop may do beside its test, such as saving and restoring registers. */
static void put_idling(Writer *w)
{
    for (unsigned i = below(w, 3) ? below(w, 2) : 8; i > 0; i--)
        displaced(w, below(w, 2), WORD, any_register(w), POINTER, 8 + (int)i, false);
}

static void put_dma(Writer *w)
{
    unsigned size = below(w, 4);
    bool is_master = below(w, 16);
    const uint32_t descriptor[] = {1 | is_master << 1 | size << 5 | !below(w, 3) << 4 |
                                       below(w, 2) << 10,
                                   any_strides(w, size),
                                   (1 + below(w, 2)) << 16 | (1 + below(w, below(w, 3) ? 60 : 250)),
                                   any_strides(w, size),
                                   any_dma_address(w),
                                   any_dma_address(w)};
    for (unsigned i = 0; i < COUNT_OF(descriptor); i++)
        store_constant(w, RANDOM_DESCRIPTOR + 4 * i, descriptor[i]);
    uint32_t config = EPIEMU_REG_DMA0CONFIG + 0x20 * below(w, 2);
    uint32_t own = below(w, 2) ? base_of(w->core) : 0;
    if (below(w, 2))
        set_special(w, config, RANDOM_DESCRIPTOR << 16 | 8);
    else
        store_constant(w, (below(w, 8) ? own : neighbour(w)) + config, RANDOM_DESCRIPTOR << 16 | 8);
    if (below(w, has_traffic(w) ? 4 : 2) && is_master) {
        constant(w, POINTER, RANDOM_DESCRIPTOR);
        uint32_t wait = w->at;
        if (below(w, 2)) {
            special(w, true, SCRATCH, config + 0x1c);
        } else {
            constant(w, SCRATCH, own + config + 0x1c);
            displaced(w, false, WORD, SCRATCH, SCRATCH, 0, false);
        }
        put_idling(w);
        put_either(w, 0x16 | 28 << 5 | fields(SCRATCH, SCRATCH, 0));
        add_immediate(w, SUB, SCRATCH, SCRATCH, 0);
        branch(w, 6 /* greater: neither idle nor in error */, wait);
    }
}

/* The flag is set by neighbours, and by this core's own timer interrupt. */
static void put_wait_for_flag(Writer *w)
{
    store_constant(w, neighbour(w) + FLAG, 1);
    constant(w, POINTER, FLAG);
    if (below(w, 2)) { /* as a compiler tests once before a loop */
        displaced(w, false, WORD, SCRATCH, POINTER, 0, false);
        add_immediate(w, SUB, SCRATCH, SCRATCH, 0);
    }
    uint32_t wait = w->at;
    displaced(w, false, WORD, SCRATCH, POINTER, 0, false);
    put_idling(w);
    add_immediate(w, SUB, SCRATCH, SCRATCH, 0);
    branch(w, 0, wait);
    store_constant(w, FLAG, 0);
}

/* Waits over the mesh until a neighbour's flag is set, or until it can be taken as a lock. */
static void put_spin(Writer *w)
{
    bool locks = below(w, 2);
    unsigned answer = any_register(w);
    bool is_in_dram = (w->features & WITH_DRAM_DATA) && !locks && !below(w, 4);
    constant(w, POINTER, is_in_dram ? RANDOM_DRAM_BASE + DATA + 0x400 : neighbour(w) + FLAG);
    constant(w, SCRATCH, 0);
    uint32_t spin = w->at;
    if (!below(w, 3))
        put_arithmetic(w);
    if (locks) {
        constant(w, answer, 1);
        put32(w, 0x200049 | fields(answer, POINTER, SCRATCH));
    } else {
        displaced(w, false, below(w, 4), answer, POINTER, 0, false);
    }
    add_immediate(w, SUB, below(w, 2) ? answer : SCRATCH, answer, 0);
    constant(w, SCRATCH, 0);
    branch(w, locks ? NOT_EQUAL : 0, spin);
    displaced(w, true, WORD, SCRATCH, POINTER, 0, false);
}

/* A store with a control mode: a multicast or a message. */
static void put_special_store(Writer *w)
{
    enum {
        GROUP = 0x123
    };
    bool is_multicast = below(w, 2);
    set_special(w, EPIEMU_REG_MULTICAST, GROUP);
    for (unsigned step = 0; step < 2; step++) {
        special(w, true, POINTER, EPIEMU_REG_CONFIG);
        constant(w, SCRATCH, is_multicast ? 3 << 12 : 12 << 12);
        alu(w, EOR, POINTER, POINTER, SCRATCH);
        put16(w, step ? 0x1a2 : 0x392); /* interrupts are off meanwhile */
        special(w, false, POINTER, EPIEMU_REG_CONFIG);
        if (step == 0)
            store_constant(w, (is_multicast ? GROUP << 20 : neighbour(w)) + FLAG, 1);
    }
    put16(w, 0x192);
}

static void put_rare_communication(Writer *w)
{
    switch (below(w, 4)) {
    case 0: put_special_store(w); break;
    case 1: store_constant(w, neighbour(w) + EPIEMU_REG_DMA0AUTO0, interesting_word(w)); break;
    default:
        constant(w, POINTER, neighbour(w) + EPIEMU_REG_DMA0CONFIG + 4 * below(w, 16));
        displaced(w, false, WORD, any_register(w), POINTER, 0, false);
    }
}

static void put_communication(Writer *w)
{
    switch (below(w, has_traffic(w) ? 11 : 6)) {
    case 0:
    case 6:
    case 7:
    case 8: put_dma(w); break;
    case 10: put_rare_communication(w); break;
    case 9:
        constant(w, POINTER, any_dma_address(w) + 8 * below(w, 64));
        put_access(w);
        break;
    case 1: put_wait_for_flag(w); break;
    case 2: put16(w, has_timers(w) ? 0x1b2 : 0x1a2); break; /* IDLE, or else NOP */
    case 3: store_constant(w, neighbour(w) + EPIEMU_REG_ILATST, 1 << EPIEMU_IRQ_USER); break;
    case 4: put_spin(w); break;
    default:
        constant(w, POINTER, neighbour(w) + DATA + 0x400);
        constant(w, SCRATCH, 0);
        put32(w, 0x200049 | fields(any_register(w), POINTER, SCRATCH));
    }
}

/* ---- Control ---- */

static void put_sequence(Writer *w, unsigned depth, unsigned length);

static void put_mode_change(Writer *w)
{
    static const uint32_t modes[] = {0x80000, 0x80000, 1, 1, 1 << 21, 2, 8};
    bool keeps_flags = below(w, 2);
    if (keeps_flags)
        special(w, true, KEPT_STATUS, EPIEMU_REG_STATUS);
    special(w, true, POINTER, EPIEMU_REG_CONFIG);
    constant(w, SCRATCH, modes[below(w, COUNT_OF(modes))]);
    alu(w, EOR, POINTER, POINTER, SCRATCH);
    put16(w, 0x392);
    special(w, false, POINTER, EPIEMU_REG_CONFIG);
    put16(w, 0x192);
    if (keeps_flags)
        special(w, false, KEPT_STATUS, EPIEMU_REG_STATUS);
}

static void put_hardware_loop(Writer *w)
{
    unsigned length = 1 + below(w, 10);
    uint32_t setup = w->at;
    w->at += 36;
    uint32_t start = w->at;
    w->wide_only = true;
    for (unsigned i = 0; i < length; i++)
        put_arithmetic(w);
    w->wide_only = false;
    uint32_t end = w->at;
    const uint32_t writes[][2] = {{EPIEMU_REG_LS, w->base + start},
                                  {EPIEMU_REG_LE, w->base + end - 4},
                                  {EPIEMU_REG_LC, below(w, 12)}};
    w->at = setup;
    for (unsigned i = 0; i < COUNT_OF(writes); i++) {
        move_half(w, SCRATCH, writes[i][1], false);
        move_half(w, SCRATCH, writes[i][1] >> 16, true);
        special(w, false, SCRATCH, writes[i][0]);
    }
    w->at = end;
}

static void put_call(Writer *w)
{
    if (below(w, 2)) {
        branch(w, CALL, FUNCTIONS + FUNCTION_SIZE * below(w, FUNCTION_COUNT));
        return;
    }
    constant(w, SCRATCH, below(w, FUNCTION_COUNT));
    alu(w, AND, SCRATCH, SCRATCH, any_register(w));
    put_either(w, 0x16 | 7 << 5 | fields(SCRATCH, SCRATCH, 0));
    constant(w, POINTER, (below(w, 2) ? w->base : 0) + FUNCTIONS);
    alu(w, ADD, POINTER, POINTER, SCRATCH);
    put_either(w, 0x152 | fields(0, POINTER, 0));
}

static void put_loop(Writer *w, unsigned depth)
{
    constant(w, COUNTER + depth, 1 + below(w, 12));
    uint32_t start = w->at;
    put_sequence(w, depth + 1, 1 + below(w, 5));
    add_immediate(w, SUB, COUNTER + depth, COUNTER + depth, 1);
    branch(w, NOT_EQUAL, start);
}

static void put_skip(Writer *w, unsigned depth)
{
    uint32_t at = w->at;
    w->at += 4;
    put_sequence(w, depth + 1, 1 + below(w, 3));
    patch_branch(w, at, below(w, 15));
}

/* Rewrites the constant of a MOV that follows. */
static void put_self_modification(Writer *w)
{
    constant(w, SCRATCH, 1);
    alu(w, AND, SCRATCH, SCRATCH, any_register(w));
    move_half(w, POINTER, w->base + w->at + 13, false);
    move_half(w, POINTER, w->base >> 16, true);
    displaced(w, true, 0, SCRATCH, POINTER, 0, false);
    put16(w, 3);
}

static void put_register_use(Writer *w)
{
    static const uint32_t readable[] = {EPIEMU_REG_STATUS, EPIEMU_REG_CTIMER0, EPIEMU_REG_CTIMER1,
                                        EPIEMU_REG_LC,     EPIEMU_REG_COREID,  EPIEMU_REG_PC};
    special(w, true, any_register(w), readable[below(w, COUNT_OF(readable))]);
    if (below(w, 2))
        special(w, false, any_register(w), below(w, 4) ? EPIEMU_REG_STATUS : EPIEMU_REG_IRET);
}

static void put_piece(Writer *w, unsigned depth) // NOLINT(misc-no-recursion): at most three deep
{
    unsigned kind = below(w, 40);
    bool may_nest = depth < 3 && w->at < CODE_END - 0x1000;
    if (kind < 6)
        put_accesses(w);
    else if (kind < 11 && may_nest)
        put_skip(w, depth);
    else if (kind < 14 && may_nest)
        put_loop(w, depth);
    else if (kind == 14)
        put_hardware_loop(w);
    else if (kind < 17)
        put_call(w);
    else if (kind == 17)
        put_mode_change(w);
    else if ((kind == 18 && (w->features & WITH_NEIGHBOURS)) || (kind > 34 && has_traffic(w)))
        put_communication(w);
    else if (kind == 19 && (w->features & WITH_SELF_MODIFICATION) && depth == 0)
        put_self_modification(w);
    else if (kind == 20 && !below(w, 3))
        put_register_use(w);
    else
        put_arithmetic(w);
}

static void put_sequence(Writer *w, unsigned depth, unsigned length) // NOLINT(misc-no-recursion)
{
    for (unsigned i = 0; i < length && w->at < CODE_END - 0x400; i++)
        put_piece(w, depth);
}

/* ---- The whole image ---- */

static void put_handler(Writer *w)
{
    special(w, true, SAVED_STATUS, EPIEMU_REG_STATUS);
    for (uint32_t timer = EPIEMU_REG_CTIMER0; timer <= EPIEMU_REG_CTIMER1; timer += 4) {
        unsigned longest = (w->features & WITH_TIMERS) || shares_timers(w) ? 900 : 9000;
        constant(w, HANDLER_SCRATCH, 200 + below(w, longest));
        special(w, false, HANDLER_SCRATCH, timer);
    }
    for (unsigned other = 1; shares_timers(w) && has_timers(w) && other < 4; other++) {
        if (w->core + other >= w->cores)
            break;
        bool interrupts = !below(w, 3);
        constant(w, HANDLER_SCRATCH, base_of(w->core + other) + FLAG);
        displaced(w, true, WORD, HANDLER_SCRATCH, HANDLER_SCRATCH, 0, false);
        constant(w, HANDLER_SCRATCH, base_of(w->core + other) + EPIEMU_REG_ILATST);
        constant(w, HANDLER_VALUE, interrupts << EPIEMU_IRQ_USER);
        if (interrupts)
            displaced(w, true, WORD, HANDLER_VALUE, HANDLER_SCRATCH, 0, false);
    }
    constant(w, HANDLER_SCRATCH, FLAG);
    displaced(w, true, WORD, HANDLER_SCRATCH, HANDLER_SCRATCH, 0, false);
    special(w, false, SAVED_STATUS, EPIEMU_REG_STATUS);
    put16(w, 0x1d2);
}

static void put_start(Writer *w)
{
    static const uint32_t events[] = {1, 2, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14};
    unsigned event_count = COUNT_OF(events) - has_traffic(w); /* the last slows all DMA down */
    if (has_timers(w)) {
        set_special(w, EPIEMU_REG_MESHCONFIG, below(w, 16) << 8);
        set_special(w, EPIEMU_REG_CTIMER0, 500);
        set_special(w, EPIEMU_REG_CTIMER1, 300);
        set_special(w, EPIEMU_REG_CONFIG, 0x10 | events[below(w, event_count)] << 8);
    }
    set_special(w, EPIEMU_REG_IMASK, below(w, 4) ? 1 << EPIEMU_IRQ_EXCEPTION : 0);
    set_special(w, EPIEMU_REG_IRET, w->base + RANDOM_LOOP);
    put16(w, 0x1d2);
}

static void put_image(Writer *w)
{
    branch(w, ALWAYS, MAIN);
    while (w->at < 4 * EPIEMU_IRQ_COUNT)
        branch(w, ALWAYS, HANDLER);
    w->at = HANDLER;
    put_handler(w);
    for (unsigned i = 0; i < FUNCTION_COUNT; i++) {
        w->at = FUNCTIONS + i * FUNCTION_SIZE;
        for (unsigned length = below(w, 12); length > 0; length--)
            put_arithmetic(w);
        put_either(w, 0x142 | fields(0, LINK, 0));
    }
    w->at = MAIN;
    put_start(w);
    w->at = RANDOM_LOOP;
    put_sequence(w, 0, 3 + below(w, 40));
    branch(w, ALWAYS, RANDOM_LOOP);
    for (w->at = DATA; w->at < DATA + DATA_SIZE;)
        put32(w, interesting_word(w));
    for (w->at = BUFFERS; w->at < EPIEMU_SRAM_SIZE;)
        put32(w, interesting_word(w));
}

void load_random_program(EpiemuBoard *board, unsigned core, unsigned cores, uint64_t seed,
                         unsigned features)
{
    Writer w = {.random = seed, .features = features, .core = core, .cores = cores};
    w.registers = below(&w, 2) ? 6 : 4 + below(&w, 50);
    if (features & WITH_DRAM_CODE)
        w.base = RANDOM_DRAM_BASE + DRAM_CODE + core * CODE_END;
    put_image(&w);
    epiemu_write(board, core, 0, w.image, sizeof w.image);
    epiemu_write(board, core, w.base, w.image, CODE_END);
    epiemu_write(board, core, RANDOM_DRAM_BASE + DATA, w.image + DATA, DATA_SIZE);
    for (unsigned reg = 0; reg < COUNTER; reg++)
        epiemu_set_register(board, core, EPIEMU_REG_R0 + 4 * reg, interesting_word(&w));
    epiemu_start_core(board, core);
}
