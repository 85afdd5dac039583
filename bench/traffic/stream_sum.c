/* Each core sums its part of an array in DRAM, fetching one block by DMA while it adds the last. */
#include "team.h"

#define BLOCK 256
#define BLOCKS 32

uint32_t samples[CORES][BLOCKS][BLOCK] SECTION("shared_dram") ALIGN(8);
uint32_t blocks[2][BLOCK] SECTION(".data_bank2") ALIGN(8);
e_dma_desc_t descriptor;

static void fetch(unsigned block)
{
    e_dma_set_desc(E_DMA_0, E_DMA_ENABLE | E_DMA_MASTER | E_DMA_DWORD | E_DMA_MSGMODE, NULL, 8, 8,
                   BLOCK / 2, 1, 8, 8, samples[me][block % BLOCKS], blocks[block % 2], &descriptor);
    e_dma_start(&descriptor, E_DMA_0);
}

int main(void)
{
    join();
    uint32_t seed = me + 4;
    uint32_t sum = 0;
    for (int block = 0; block < BLOCKS; block++)
        samples[me][block][block] = next(&seed);
    e_wait(E_CTIMER_0, 20000);
    fetch(0);
    for (unsigned block = 0; block < ROUNDS * BLOCKS; block++) {
        e_dma_wait(E_DMA_0);
        fetch(block + 1);
        for (int i = 0; i < BLOCK; i++)
            sum = (sum << 1 | sum >> 31) + ((volatile uint32_t *)blocks[block % 2])[i];
    }
    e_dma_wait(E_DMA_0);
    return finish(sum);
}
