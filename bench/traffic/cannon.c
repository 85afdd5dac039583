/* Cannon's product: 16 x 16 blocks move west and north by DMA between barriers. */
#include "team.h"
#define B 16
float a[2][B][B] SECTION(".data_bank1") ALIGN(8), b[2][B][B] SECTION(".data_bank2") ALIGN(8),
    c[B][B];
int main(void)
{
    join();
    uint32_t s = me + 9, sum = 0;
    for (int i = 0; i < B; i++)
        for (int j = 0; j < B; j++)
            a[0][i][j] = next(&s) & 3, b[0][i][j] = next(&s) & 1;
    unsigned west = (me & 12) | ((me + 3) & 3), north = (me + 12) & 15;
    for (int t = 0; t < ROUNDS; t++) {
        int p = t & 1;
        e_dma_copy(ON(west, &a[!p][0][0]), a[p], sizeof a[0]);
        e_dma_copy(ON(north, &b[!p][0][0]), b[p], sizeof b[0]);
        for (int i = 0; i < B; i++)
            for (int j = 0; j < B; j += 4) {
                float w = 0, x = 0, y = 0, z = 0;
                for (int k = 0; k < B; k++) {
                    float v = a[p][i][k];
                    float *r = &b[p][k][j];
                    w += v * r[0];
                    x += v * r[1];
                    y += v * r[2];
                    z += v * r[3];
                }
                c[i][j] += w;
                c[i][j + 1] += x;
                c[i][j + 2] += y;
                c[i][j + 3] += z;
            }
        meet();
    }
    for (int i = 0; i < B; i++)
        for (int j = 0; j < B; j++)
            sum += (uint32_t)c[i][j];
    return finish(sum);
}
