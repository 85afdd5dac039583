/* Heat on a grid: each core stores its edges in its four neighbours, and all meet at a barrier. */
#include "team.h"

#define N 16

float grids[2][N + 2][N + 2] SECTION(".data_bank1");

int main(void)
{
    join();
    unsigned row = me / SIDE;
    unsigned col = me % SIDE;
    float(*north)[N + 2][N + 2] = ON((row + SIDE - 1) % SIDE * SIDE + col, &grids[0]);
    float(*south)[N + 2][N + 2] = ON((row + 1) % SIDE * SIDE + col, &grids[0]);
    float(*west)[N + 2][N + 2] = ON(row * SIDE + (col + SIDE - 1) % SIDE, &grids[0]);
    float(*east)[N + 2][N + 2] = ON(row * SIDE + (col + 1) % SIDE, &grids[0]);
    uint32_t seed = me + 3;
    for (int y = 1; y <= N; y++)
        for (int x = 1; x <= N; x++)
            grids[0][y][x] = (float)(int)(1 + (next(&seed) & 255));

    for (int round = 0; round < ROUNDS; round++) {
        int now = round & 1;
        float(*old)[N + 2] = grids[now];
        for (int i = 1; i <= N; i++) {
            north[now][N + 1][i] = old[1][i];
            south[now][0][i] = old[N][i];
            west[now][i][N + 1] = old[i][1];
            east[now][i][0] = old[i][N];
        }
        meet();
        for (int y = 1; y <= N; y++)
            for (int x = 1; x <= N; x++)
                grids[!now][y][x] =
                    0.25F * (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]);
    }
    return finish(bits(grids[0][N / 2][N / 2]));
}
