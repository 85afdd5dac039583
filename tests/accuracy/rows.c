/* The measurements, in core cycles. docs/timing.md names their sources. */
#include "table.h"
#include "trial.h"

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const char new_board[] = "parallella";
static const char board_of_2016[] = "parallella-2016";
static const char old_board[] = "parallella-2015";

enum {
    INNER_CORE = 5, /* its figures are the median of the sixteen */
    LAST_CORE = 15,
};

typedef struct Point {
    unsigned count;
    double cycles;
    Role role;
} Point;

static void copy_8_kb(Table *table, const char *label, const char *routine, bool is_dma)
{
    const struct {
        const char *name;
        uint32_t to, from;
        double by_words, by_dma;
    } routes[] = {
        {"to the neighbour", on_core(1, BANK1), BANK1, 9299, 2404},
        {"from the neighbour", BANK2, on_core(1, BANK2), 40531, 9749},
        {"to DRAM", DRAM, BANK1, 32782, 9504},
        {"from DRAM", BANK2, DRAM, 1119132, 30336},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        Job job = {routine, routes[i].to, routes[i].from, is_dma ? 1024 : 512};
        add_row(table, MEMORY_SPEED, is_dma ? routes[i].by_dma : routes[i].by_words,
                time_alone(new_board, 0, job), "%s %s", label, routes[i].name);
    }
}

static void memory_speed(Table *table)
{
    table->heading = "`parallella`: 8 KB, cycles";
    copy_8_kb(table, "Word copy", "word_copy", false);
    copy_8_kb(table, "`e_dma_copy`", "library_dma", true);
}

static void series(Table *table, const char *name, Job job, const Point *points)
{
    for (; (job.count = points->count); points++)
        add_row(table, points->role, points->cycles, time_alone(old_board, INNER_CORE, job),
                "%s, n = %u", name, job.count);
}

/* The published figures include an old library's set-up, which slopes leave out. */
static void slopes(Table *table, const char *name, double (*time_of)(unsigned count),
                   const Point *first)
{
    double base = time_of(first->count);
    for (const Point *point = first + 1; point->count; point++) {
        double items = point->count - first->count;
        add_row(table, point->role, (point->cycles - first->cycles) / items,
                (time_of(point->count) - base) / items, "%s, slope from n = %u to %u", name,
                first->count, point->count);
    }
}

static double dma_to_dram(unsigned count)
{
    return time_alone(old_board, INNER_CORE, (Job){"bare_dma", DRAM, BANK1, count});
}

static double dma_from_dram(unsigned count)
{
    return time_alone(old_board, INNER_CORE, (Job){"bare_dma", BANK1, DRAM, count});
}

/* Core 0 sends to the far corner, which replies. */
static Trial dma_with_reply(unsigned count)
{
    return (Trial){
        .board = board_of_2016,
        .jobs = {[0] = {"dma_with_reply", on_core(LAST_CORE, BANK2), BANK2, count},
                 [LAST_CORE] = {"reply_to_dma", on_core(0, 0)}},
    };
}

static double dma_across_chip(unsigned count)
{
    Trial trial = dma_with_reply(count);
    run_trial(&trial);
    return trial.cycles[0];
}

static void one_core(Table *table)
{
    table->heading = "`parallella-2015`: one core, n doublewords, cycles";
    series(table, "Stores to DRAM, rising", (Job){"rising_copy", DRAM, BANK1, 0},
           (Point[]){{1, 63, PACED},
                     {16, 303, PACED},
                     {64, 1071, PREDICTED},
                     {128, 2274, PREDICTED},
                     {256, 4525, FITTED},
                     {0}});
    series(table, "Stores to DRAM, falling", (Job){"falling_copy", DRAM, BANK1, 0},
           (Point[]){{1, 68, PACED},
                     {8, 187, PACED},
                     {16, 434, FITTED},
                     {64, 1970, PREDICTED},
                     {256, 8114, FITTED},
                     {0}});
    series(table, "Loads from DRAM", (Job){"rising_copy", BANK1, DRAM, 0},
           (Point[]){{1, 589, PREDICTED}, {16, 8629, PREDICTED}, {256, 137197, FITTED}, {0}});
    slopes(table, "DMA to DRAM", dma_to_dram,
           (Point[]){{16, 612, FITTED}, {64, 1543, PREDICTED}, {256, 5172, FITTED}, {0}});
    slopes(table, "DMA from DRAM", dma_from_dram,
           (Point[]){{1, 922, FITTED},
                     {16, 1636, PREDICTED},
                     {64, 4130, PREDICTED},
                     {256, 13922, FITTED},
                     {0}});
    table->heading = "`parallella-2016`: one core, n doublewords, cycles";
    slopes(table, "DMA across the chip", dma_across_chip,
           (Point[]){{1, 443, FITTED},
                     {64, 657, PREDICTED},
                     {256, 1199, PREDICTED},
                     {512, 2066, PREDICTED},
                     {1024, 3794, PREDICTED},
                     {1536, 5414, FITTED},
                     {0}});
}

/* Each core has a buffer of its own in DRAM. A row is the mean of a column of cores. */
static void by_column(Table *table, Role role, const char *name, Job job, const double board[4])
{
    Trial trial = {.board = old_board};
    for (unsigned core = 0; core < CORES; core++) {
        trial.jobs[core] = job;
        *(job.to == DRAM ? &trial.jobs[core].to : &trial.jobs[core].from) += core * 0x1000;
    }
    run_trial(&trial);
    for (unsigned col = 0; col < 4; col++) {
        const double *top = &trial.cycles[col];
        add_row(table, role, board[col], (top[0] + top[4] + top[8] + top[12]) / 4,
                "%s, n = %u, column %u", name, job.count, col);
    }
}

static void all_cores(Table *table)
{
    table->heading = "`parallella-2015`: 16 cores at once, cycles";
    by_column(table, PREDICTED, "DMA to DRAM", (Job){"bare_dma", DRAM, BANK1, 256},
              (double[]){137500, 137300, 103400, 69000});
    by_column(table, CONSULTED, "DMA to DRAM", (Job){"bare_dma", DRAM, BANK1, 64},
              (double[]){33874, 33955, 26018, 17358});
    by_column(table, HELD_OUT, "Stores to DRAM", (Job){"rising_copy", DRAM, BANK1, 16},
              (double[]){7221, 7254, 5735, 3863});
    by_column(table, HELD_OUT, "Stores to DRAM", (Job){"rising_copy", DRAM, BANK1, 64},
              (double[]){31733, 31793, 24226, 16180});
    by_column(table, HELD_OUT, "Stores to DRAM", (Job){"rising_copy", DRAM, BANK1, 256},
              (double[]){130065, 130095, 97920, 65295});
    by_column(table, CONSULTED, "Loads from DRAM", (Job){"rising_copy", BANK1, DRAM, 256},
              (double[]){148827, 148898, 149021, 149030});
    by_column(table, CONSULTED, "DMA from DRAM", (Job){"bare_dma", BANK1, DRAM, 256},
              (double[]){139837, 111789, 116813, 82069});
}

/* Core 0 sends 4 KB to the far corner, east and then south, while cores on its way send as much.
 * Times are beyond that of an 8-byte transfer, which leaves the old library's set-up out. */
static void crossing_transfers(Table *table)
{
    const struct {
        const char *name;
        unsigned targets[4]; /* of cores 1 to 3, or 0 */
        double cycles;
    } cases[] = {
        {"1 to 11", {[1] = 11}, 2075},
        {"1 to 11, 2 to 7", {[1] = 11, [2] = 7}, 2192},
        {"1 to 11, 3 to 11", {[1] = 11, [3] = 11}, 2168},
        {"2 to 7, 3 to 11", {[2] = 7, [3] = 11}, 2125},
        {"1 to 11, 2 to 7, 3 to 11", {[1] = 11, [2] = 7, [3] = 11}, 2647},
    };
    table->heading = "`parallella-2016`: 4 KB from core 0 to 15, cycles";
    double shortest = dma_across_chip(1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trial trial = dma_with_reply(512);
        for (unsigned core = 1; core < 4; core++)
            if (cases[i].targets[core])
                trial.jobs[core] =
                    (Job){"bare_dma", on_core(cases[i].targets[core], BANK2), BANK2, 512};
        run_trial(&trial);
        add_row(table, HELD_OUT, cases[i].cycles - 443, trial.cycles[0] - shortest,
                "Beside DMA from %s", cases[i].name);
    }
}

static void core_and_mesh(Table *table)
{
    enum {
        PASSES = 1000,
        LOADS = 25
    };
    table->heading = "Either board: cycles";
    double branching = time_alone(new_board, 0, (Job){"branching_loop", BANK1, BANK2, PASSES});
    double hardware = time_alone(new_board, 0, (Job){"hardware_loop", BANK1, BANK2, PASSES});
    add_row(table, PREDICTED, 5, (branching - hardware) / PASSES,
            "What a hardware loop saves a pass");

    const unsigned cores[] = {0, 1, 3, LAST_CORE};
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        unsigned hops = cores[i] / 4 + cores[i] % 4;
        Job with = {"unoptimised_loads", BANK1, on_core(cores[i], BANK2), true};
        Job without = {with.routine, with.to, with.from, false};
        add_row(table, PREDICTED, 18 + 3 * hops,
                (time_alone(new_board, 0, with) - time_alone(new_board, 0, without)) / LOADS,
                "Remote load in unoptimised code, %u hops", hops);
    }
}

static void compiled_loops(Table *table)
{
    const struct {
        const char *name, *routine;
        unsigned old_size;
        double cycles;
    } loops[] = {
        {"p_sum", "vector_sum", 40, 8},        {"p_sumsq", "vector_sum_of_squares", 44, 8},
        {"p_abs", "vector_abs", 40, 10},       {"p_dot", "vector_dot", 50, 10},
        {"p_itof", "vector_to_float", 30, 14}, {"p_add", "vector_add", 42, 15},
        {"p_mul", "vector_multiply", 42, 15},
    };
    table->heading = "GCC 4.8 on a board, GCC 12 here: cycles an element";
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        double many = time_alone(new_board, 0, (Job){loops[i].routine, BANK1, BANK2, 512});
        double half = time_alone(new_board, 0, (Job){loops[i].routine, BANK1, BANK2, 256});
        add_row(table, REPORTED, loops[i].cycles, (many - half) / 256,
                "`%s`, %u bytes there and %u here", loops[i].name, loops[i].old_size,
                routine_size(loops[i].routine));
    }
}

void measure_rows(Table *table)
{
    memory_speed(table);
    one_core(table);
    all_cores(table);
    crossing_transfers(table);
    core_and_mesh(table);
    compiled_loops(table);
}
