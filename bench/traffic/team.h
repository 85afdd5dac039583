/* What the 16-core programs share: their place, a barrier, and one checksum printed by core 0. */
#include <e_lib.h>
#include <stdio.h>
#include <string.h>
#ifndef ROUNDS
#define ROUNDS 1
#endif
#ifndef SIDE
#define SIDE 4
#endif
#define CORES (SIDE * SIDE)
static volatile e_barrier_t bar[CORES];
static volatile e_barrier_t *bar_targets[CORES];
static volatile uint32_t sums[CORES];
static unsigned me;
#define ON(n, p) ((__typeof__(p))e_get_global_address((n) / SIDE, (n) % SIDE, (void *)(p)))
static void meet(void)
{
    e_barrier(bar, bar_targets);
    __asm__ volatile("" ::: "memory");
}
static void join(void)
{
    me = e_group_config.core_row * SIDE + e_group_config.core_col;
    e_barrier_init(bar, bar_targets);
    e_wait(E_CTIMER_0, 20000);
    meet();
}
static int finish(uint32_t sum)
{
    *ON(0, &sums[me]) = sum;
    meet();
    if (me)
        return 0;
    for (int i = 1; i < CORES; i++)
        sum = sum * 31 + sums[i];
    printf("%08x\n", sum);
    return 0;
}
static inline uint32_t next(uint32_t *s)
{
    *s ^= *s << 13;
    *s ^= *s >> 17;
    return *s ^= *s << 5;
}
static inline uint32_t bits(float f)
{
    uint32_t u;
    memcpy(&u, &f, 4);
    return u;
}
