/* A table that is spread over all cores, and that each of them reads at random. */
#include "team.h"

#define ENTRIES 1024

uint32_t table[ENTRIES] SECTION(".data_bank1");

int main(void)
{
    join();
    uint32_t seed = me + 11;
    uint32_t sum = 0;
    for (int i = 0; i < ENTRIES; i++)
        table[i] = next(&seed);
    meet();
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t key = next(&seed);
        sum += *ON((key >> 16) % CORES, &table[key % ENTRIES]);
    }
    return finish(sum);
}
