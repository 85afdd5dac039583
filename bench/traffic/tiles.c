/* Tiles of an array come in from DRAM by DMA, are scaled, and go out again. */
#include "team.h"

#define TILE 512
#define TILES 8

uint32_t picture[CORES][TILES][TILE] SECTION("shared_dram") ALIGN(8);
uint32_t tile[TILE] SECTION(".data_bank1") ALIGN(8);

int main(void)
{
    join();
    uint32_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int t = 0; t < TILES; t++) {
            e_dma_copy(tile, picture[me][t], sizeof tile);
            for (int i = 0; i < TILE; i++)
                sum += tile[i] = tile[i] * 3 + i + me;
            e_dma_copy(picture[me][t], tile, sizeof tile);
        }
    }
    return finish(sum);
}
