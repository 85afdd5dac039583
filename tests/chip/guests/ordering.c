/* Litmus tests of the order in which one core's remote accesses take effect. In each, other cores
 * crowd a target, so that any reordering that the mesh allows will happen. */
#include "guest.h"

enum {
    ROUNDS = 200,
    WRITER = 0,
    X = 15, /* far from the writer, and crowded */
    Y = 1,  /* near, and quiet */
};

static volatile uint32_t data, flag, finished;

/* The cores that have no part in a test write to `target` until the writer has finished. */
static void crowd(volatile uint32_t *target)
{
    if (me == WRITER) {
        for (unsigned core = 0; core < CORES; core++)
            *on_core(core, &finished) = true;
    } else if (me != X && me != Y) {
        while (!finished) {
            start_dma(target, BANK2, 256, 0);
            await_dma();
        }
    }
}

static void crowd_x(void)
{
    crowd(on_core(X, BANK2));
}

static void let_the_crowd_gather(void)
{
    if (me == WRITER)
        delay(1000);
}

CHIP_CASE(two_writes_to_one_core_stay_in_order)
{
    let_the_crowd_gather();
    for (uint32_t round = 1; me == WRITER && round <= ROUNDS; round++) {
        *on_core(X, &data) = round;
        *on_core(X, &flag) = round;
    }
    for (uint32_t seen = 0; me == X && seen < ROUNDS;) {
        seen = flag;
        EXPECT_BETWEEN(data, seen, ROUNDS);
    }
    crowd_x();
}

CHIP_CASE(a_flag_does_not_pass_a_finished_dma_to_the_same_core)
{
    let_the_crowd_gather();
    for (uint32_t round = 1; me == WRITER && round <= 20; round++) {
        BANK3[2 * 49] = round;
        start_dma(on_core(X, BANK3), BANK3, 50, 0);
        await_dma();
        *on_core(X, &flag) = round;
    }
    for (uint32_t seen = 0; me == X && seen < 20;) {
        seen = flag;
        EXPECT_BETWEEN(BANK3[2 * 49], seen, 20);
    }
    crowd_x();
}

CHIP_CASE(two_writes_to_dram_stay_in_order)
{
    if (me == WRITER)
        DRAM[0] = DRAM[1] = 0;
    delay(1000);
    barrier();
    for (uint32_t round = 1; me == WRITER && round <= 20; round++) {
        DRAM[0] = round;
        DRAM[1] = round;
    }
    for (uint32_t seen = 0; me == X && seen < 20;) {
        uint64_t both = *(volatile uint64_t *)DRAM;
        seen = both >> 32;
        EXPECT_BETWEEN(both, seen, 20);
    }
    crowd(DRAM + 0x1000);
}

CHIP_CASE(nothing_passes_a_read)
{
    let_the_crowd_gather();
    for (uint32_t round = 1; me == WRITER && round <= ROUNDS; round++) {
        uint32_t before = *on_core(X, &data);
        *on_core(X, &data) = round;
        EXPECT_BETWEEN(before, 0, round - 1);
    }
    crowd_x();
}

static unsigned stale_reads(volatile uint32_t *word, unsigned rounds)
{
    unsigned stale = 0;
    for (uint32_t round = 1; round <= rounds; round++) {
        *word = round;
        stale += *word != round;
    }
    return stale;
}

CHIP_CASE(a_read_waits_for_a_write_to_the_same_core)
{
    let_the_crowd_gather();
    if (me == WRITER)
        EXPECT(stale_reads(on_core(X, &data), ROUNDS), 0);
    crowd_x();
}

CHIP_CASE(a_read_waits_for_a_write_to_dram)
{
    let_the_crowd_gather();
    if (me == WRITER)
        EXPECT(stale_reads(DRAM, 20), 0);
    crowd(DRAM + 0x1000);
}

CASE(a_core_reads_back_a_run_of_stores_to_dram)
{
    for (uint32_t length = 1; length < 12; length++) {
        for (uint32_t i = 0; i < length; i++)
            DRAM[i] = length << 8 | i;
        EXPECT(((volatile uint8_t *)&DRAM[length - 1])[1], length);
    }
}

CASE(a_store_by_global_address_is_there_for_the_next_local_load)
{
    uint32_t seen;
    __asm__ volatile("str %1, [%2]\n ldr %0, [%3]"
                     : "=&r"(seen)
                     : "r"(77), "r"(on_core(me, &data)), "r"(&data));
    EXPECT(seen, 77);
}

CHIP_CASE(in_weak_order_a_read_can_pass_a_write_to_the_same_core)
{
    let_the_crowd_gather();
    if (me == WRITER)
        EXPECT_BETWEEN(stale_reads(on_core(X, &data), ROUNDS), 1, ROUNDS);
    crowd_x();
}

CHIP_CASE(in_weak_order_a_read_can_pass_a_write_to_dram)
{
    let_the_crowd_gather();
    if (me == WRITER)
        EXPECT_BETWEEN(stale_reads(DRAM, 20), 1, 20);
    crowd(DRAM + 0x1000);
}

/* Y learns of the write to X from the writer, and then does not find it there. */
CHIP_CASE(writes_to_two_cores_can_pass_each_other)
{
    let_the_crowd_gather();
    for (uint32_t round = 1; me == WRITER && round <= ROUNDS; round++) {
        *on_core(X, &data) = round;
        *on_core(Y, &flag) = round;
        delay(100);
    }
    unsigned early = 0;
    for (uint32_t seen = 0; me == Y && seen < ROUNDS;) {
        seen = flag;
        early += *on_core(X, &data) < seen;
    }
    EXPECT(early > 0, me == Y);
    crowd_x();
}

/* The read of Y has come back, and the write to X is still on its way. */
CHIP_CASE(in_weak_order_a_read_of_another_core_can_pass_a_write)
{
    let_the_crowd_gather();
    unsigned early = 0;
    for (uint32_t round = 1; me == WRITER && round <= ROUNDS; round++) {
        *on_core(X, &data) = round;
        (void)*on_core(Y, &flag);
        early += *on_core(X, &data) != round;
    }
    EXPECT(early > 0, me == WRITER);
    crowd_x();
}

CHIP_CASE(a_core_reads_its_own_registers_back_in_order)
{
    if (me == X) {
        delay(1000);
        EXPECT(stale_reads(&REGISTER_OF(X, E_REG_LS), ROUNDS), 0);
        *on_core(WRITER, &flag) = true;
    }
    while (me == WRITER && !flag) {
    }
    crowd_x();
}

/* Two cores keep changing both halves; a torn read would find them different. */
CHIP_CASE(a_doubleword_is_atomic)
{
    volatile uint64_t *pair = (volatile uint64_t *)on_core(X, BANK3);
    for (uint64_t value = 0; me < 2 && (uint32_t)value < ROUNDS; value += 0x100000001)
        *pair = me ? ~value : value;
    for (unsigned i = 0; me > 1 && i < 20; i++) {
        uint64_t value = *pair;
        EXPECT(value >> 32, value);
    }
}
