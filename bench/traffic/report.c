/* Every core formats lines with snprintf(), which runs from DRAM. */
#include "team.h"

int main(void)
{
    join();
    uint32_t seed = me + 1;
    uint32_t sum = 0;
    char line[64];
    for (int i = 0; i < ROUNDS; i++) {
        int length = snprintf(line, sizeof line, "core %u, line %d: %08x", me, i, next(&seed));
        sum = sum * 7 + line[length - 1] + length;
    }
    return finish(sum);
}
