/* Every core sorts numbers with qsort() and parses them with strtoul(), from DRAM, and posts each
 * round's result to core 0. */
#include "team.h"

#include <stdlib.h>

#define COUNT 24

volatile uint32_t results[CORES];

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

int main(void)
{
    join();
    uint32_t seed = me + 8;
    uint32_t sum = 0;
    char words[COUNT][8] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++)
            for (int digit = 0; digit < 6; digit++)
                words[i][digit] = (char)('0' + (next(&seed) & 7));
        qsort(words, COUNT, sizeof words[0], compare);
        for (int i = 0; i < COUNT; i += 4)
            sum = sum * 5 + strtoul(words[i], NULL, 8);
        *ON(0, &results[me]) = sum;
    }
    return finish(sum);
}
