/* A table that is spread over all cores, and that each of them reads at random. */
#include "team.h"

#define ENTRIES 1024

u32 table[ENTRIES] SECTION(".data_bank1");

int main(void)
{
    join();
    u32 seed = me + 11;
    u32 sum = 0;
    for (int i = 0; i < ENTRIES; i++)
        table[i] = next(&seed);
    meet();
    for (int i = 0; i < ROUNDS; i++) {
        u32 key = next(&seed);
        sum += *ON((key >> 16) % CORES, &table[key % ENTRIES]);
    }
    return finish(sum);
}
