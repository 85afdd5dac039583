/* A first attempt at an image filter: every pixel is read from and written to DRAM. */
#include "team.h"
#define N 512
unsigned char in[N][N] SECTION("shared_dram"), out[N][N] SECTION("shared_dram");
int main(void)
{
    join();
    uint32_t s = me + 1, sum = 0;
    for (int y = me * 32; y < me * 32 + 32; y++)
        for (int x = 0; x < N; x++)
            in[y][x] = next(&s);
    e_wait(E_CTIMER_0, 20000);
    meet();
    for (int pass = 0; pass < ROUNDS; pass++)
        for (int y = 1 + me; y < N - 1; y += 16)
            for (int x = 1; x < N - 1; x++) {
                uint32_t v =
                    (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1] + (in[y][x] << 2)) >>
                    3;
                ((volatile unsigned char *)out[y])[x] = v;
                sum += v + pass;
            }
    return finish(sum);
}
