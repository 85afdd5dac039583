/* Heat spreads over a plate of 64 x 64 cells whose northern edge is kept hot. Each core has a
 * square of it. In every step it stores its edges in its neighbours, and all meet at a barrier.
 * Run it with: epiemu run -r 4 -c 4 heat.elf */
#include <e_lib.h>
#include <stdio.h>

enum {
    SIDE = 4,   /* cores */
    CELLS = 16, /* along a core's square */
    STEPS = 1000,
    COLD = 20,
    HOT = 100,
};

/* With a border for the neighbours' edges. */
typedef float Square[CELLS + 2][CELLS + 2];

static Square squares[2] SECTION(".data_bank1");
static volatile float means[SIDE][SIDE];
static volatile e_barrier_t barriers[SIDE * SIDE];
static volatile e_barrier_t *barrier_targets[SIDE * SIDE];

static void meet(void)
{
    e_barrier(barriers, barrier_targets);
    __asm__ volatile("" : : : "memory");
}

/* NULL beyond the plate. */
static Square *on_core(unsigned row, unsigned col, Square *square)
{
    return row < SIDE && col < SIDE ? e_get_global_address(row, col, square) : NULL;
}

static void send_edges(unsigned row, unsigned col, Square *own)
{
    Square *north = on_core(row - 1, col, own);
    Square *south = on_core(row + 1, col, own);
    Square *west = on_core(row, col - 1, own);
    Square *east = on_core(row, col + 1, own);
    for (int i = 1; i <= CELLS; i++) {
        if (north)
            (*north)[CELLS + 1][i] = (*own)[1][i];
        else
            (*own)[0][i] = HOT;
        if (south)
            (*south)[0][i] = (*own)[CELLS][i];
        if (west)
            (*west)[i][CELLS + 1] = (*own)[i][1];
        if (east)
            (*east)[i][0] = (*own)[i][CELLS];
    }
}

static void spread(Square old, Square next)
{
    for (int y = 1; y <= CELLS; y++)
        for (int x = 1; x <= CELLS; x++)
            next[y][x] = 0.25F * (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1]);
}

static float mean_of(Square square)
{
    float sum = 0;
    for (int y = 1; y <= CELLS; y++)
        for (int x = 1; x <= CELLS; x++)
            sum += square[y][x];
    return sum / (CELLS * CELLS);
}

int main(void)
{
    unsigned row = e_group_config.core_row;
    unsigned col = e_group_config.core_col;
    if (e_group_config.group_rows != SIDE || e_group_config.group_cols != SIDE) {
        puts("heat needs 4 x 4 cores: run it with -r 4 -c 4");
        return 1;
    }
    e_barrier_init(barriers, barrier_targets);
    for (int y = 0; y < CELLS + 2; y++)
        for (int x = 0; x < CELLS + 2; x++)
            squares[0][y][x] = squares[1][y][x] = COLD;
    meet();
    for (int step = 0; step < STEPS; step++) {
        send_edges(row, col, &squares[step % 2]);
        meet();
        spread(squares[step % 2], squares[!(step % 2)]);
    }
    *(volatile float *)e_get_global_address(0, 0, (void *)&means[row][col]) =
        mean_of(squares[STEPS % 2]);
    meet();
    if (row == 0 && col == 0) {
        printf("The mean temperature on each core, after %d steps:\n", STEPS);
        for (int y = 0; y < SIDE; y++)
            printf("%5.1f %5.1f %5.1f %5.1f\n", means[y][0], means[y][1], means[y][2], means[y][3]);
    }
    return 0;
}
