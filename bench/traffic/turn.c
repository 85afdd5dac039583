/* An FFT's corner turn: every core sends a block to every other by DMA. */
#include "team.h"
uint32_t mine[16][64] SECTION(".data_bank1") ALIGN(8), got[16][64] SECTION(".data_bank2") ALIGN(8);
int main(void)
{
    join();
    uint32_t s = me + 7, sum = 0;
    for (int k = 0; k < 16; k++)
        for (int i = 0; i < 64; i++)
            mine[k][i] = next(&s);
    for (int t = 0; t < ROUNDS; t++) {
        for (unsigned k = 0; k < 16; k++) {
            unsigned to = (me + k) & 15;
            e_dma_copy(ON(to, &got[me][0]), mine[to], sizeof mine[0]);
        }
        meet();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 64; i++)
                sum += mine[k][i] = got[k][i] + (got[k][63 - i] >> 1);
        meet();
    }
    return finish(sum);
}
