/* Odd-even merge sort: neighbours read each other's keys by DMA, and each keeps one half. */
#include "team.h"

#define KEYS 128

uint32_t keys[KEYS] ALIGN(8), theirs[KEYS] ALIGN(8), merged[KEYS];

static void keep_half(int keeps_low)
{
    int step = keeps_low ? 1 : -1;
    int a = keeps_low ? 0 : KEYS - 1;
    int b = a;
    for (int at = a, left = KEYS; left > 0; left--, at += step) {
        if ((keys[a] < theirs[b]) == keeps_low) {
            merged[at] = keys[a];
            a += step;
        } else {
            merged[at] = theirs[b];
            b += step;
        }
    }
    for (int i = 0; i < KEYS; i++)
        ((volatile uint32_t *)keys)[i] = merged[i];
}

int main(void)
{
    join();
    uint32_t seed = me + 2;
    uint32_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < KEYS; i++)
            keys[i] = (i ? keys[i - 1] : 0) + next(&seed) % 1024;
        for (unsigned phase = 0; phase < CORES; phase++) {
            unsigned partner = (me + phase) % 2 ? me - 1 : me + 1;
            meet();
            if (partner < CORES)
                e_dma_copy(theirs, ON(partner, &keys[0]), sizeof keys);
            meet();
            if (partner < CORES)
                keep_half(partner > me);
        }
        sum += keys[KEYS / 2];
    }
    return finish(sum);
}
