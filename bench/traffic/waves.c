/* Every core calls sinf() and expf(), which run from DRAM. */
#include "team.h"

#include <math.h>

int main(void)
{
    join();
    uint32_t sum = 0;
    for (int i = 0; i < ROUNDS; i++) {
        float x = (float)(i + 37 * (int)me) * 0.003F;
        sum += bits(sinf(x) * expf(-x));
    }
    return finish(sum);
}
