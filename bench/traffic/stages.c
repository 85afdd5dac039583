/* A 16-stage pipeline: blocks are stored into the next core, with a flag each way. */
#include "team.h"
volatile uint32_t inbox[2][64], filled, freed;
int main(void)
{
    join();
    uint32_t s = 1, sum = 0;
    volatile uint32_t(*out)[64] = ON((me + 1) & 15, &inbox[0]);
    volatile uint32_t *tell = ON((me + 1) & 15, &filled), *ack = ON((me + 15) & 15, &freed);
    for (uint32_t n = 0; n < ROUNDS; n++) {
        if (me)
            while (filled <= n)
                continue;
        if (me < 15)
            while (n >= freed + 2)
                continue;
        for (int i = 0; i < 64; i++) {
            uint32_t v = me ? inbox[n & 1][i] : next(&s);
            for (int k = 0; k < 6; k++)
                v = (v << 5 | v >> 27) + (v ^ me);
            if (me < 15)
                out[n & 1][i] = v;
            else
                sum += v;
        }
        if (me < 15)
            *tell = n + 1;
        if (me)
            *ack = n + 1;
    }
    return finish(sum);
}
