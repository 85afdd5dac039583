/* However a program is run, every register, byte and count must come out as on the interpreter in
 * strict time order. EPIEMU_SEEDS=FIRST,COUNT tries other seeds than the quick few. */
#include "compare.h"
#include "random_program.h"
#include "support.h"

#include "util/numbers.h"

#include <epiemu/observe.h>
#include <epiemu/stats.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct Trial {
    uint64_t seed, random;
    unsigned cores, features;
    uint64_t cycles;
    EpiemuBoard *reference, *subject;
} Trial;

static uint64_t below(Trial *trial, uint64_t bound)
{
    return next_random(&trial->random) % bound;
}

static EpiemuBoard *loaded_board(const Trial *trial, EpiemuConfig config)
{
    config.layout.rows = (trial->cores + 3) / 4;
    config.weak_order = trial->seed % 5 == 0;
    config.seed = trial->seed % 4 == 0 ? trial->seed : 0;
    EpiemuBoard *board = epiemu_board_new(&config, NULL);
    assert_non_null(board);
    hurry(board, (int)(trial->seed % 7));
    for (unsigned core = 0; core < trial->cores; core++) /* some cores share a program */
        load_random_program(board, core, trial->cores,
                            trial->seed * 16 + core % (trial->seed % 5 + 1), trial->features);
    return board;
}

static void begin(Trial *trial, unsigned cores, unsigned threads)
{
    trial->random = trial->seed;
    trial->cores = cores;
    trial->features = (unsigned)below(trial, WITH_ANY + 1);
    if (below(trial, 2))
        trial->features &= ~(unsigned)(WITH_DRAM_CODE | WITH_DRAM_DATA);
    if (cores > 1 && below(trial, 4))
        trial->features |= WITH_NEIGHBOURS;
    trial->cycles = (trial->features & WITH_DRAM_CODE) ? 3000000 / cores : 200000 / cores + 10000;

    EpiemuConfig config = epiemu_default_config();
    config.threads = threads;
    trial->subject = loaded_board(trial, config);
    config.threads = 1;
    config.engine = EPIEMU_ENGINE_INTERP;
    config.sync = EPIEMU_SYNC_EXACT;
    trial->reference = loaded_board(trial, config);
}

/* A random program may fault; the other cores then go on. */
static void run_until(EpiemuBoard *board, uint64_t cycle)
{
    while (epiemu_advance(board, cycle) != EPIEMU_STOP_LIMIT)
        continue;
}

static void assert_agreement(const Trial *trial)
{
    const char *difference = first_difference(trial->reference, trial->subject, RANDOM_DRAM_SIZE);
    if (difference)
        fail_msg("seed %llu, features 0x%x, cycle %llu: %s", (unsigned long long)trial->seed,
                 trial->features, (unsigned long long)epiemu_now(trial->reference), difference);
}

static void finish(Trial *trial)
{
    run_until(trial->reference, trial->cycles);
    run_until(trial->subject, trial->cycles);
    assert_agreement(trial);
}

/* Translated code changes the host's mode, and must change it back. */
static bool host_rounds_to_nearest(void)
{
    volatile float three = 3;
    return 1 / three == 0x1.555556p-2F && -1 / three == -0x1.555556p-2F;
}

static void for_each_seed(unsigned quick_count, void (*attempt)(Trial *))
{
    const char *wanted = getenv("EPIEMU_SEEDS");
    char *comma = NULL;
    uint64_t first = wanted ? strtoull(wanted, &comma, 0) : 1;
    uint64_t count = wanted && *comma ? strtoull(comma + 1, NULL, 0) : quick_count;
    uint64_t instructions = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        Trial trial = {.seed = seed};
        attempt(&trial);
        assert_true(host_rounds_to_nearest());
        instructions += epiemu_core_stats(trial.reference, 0).instructions;
        epiemu_board_free(trial.reference);
        epiemu_board_free(trial.subject);
    }
    assert_true(instructions > 100 * count); /* the programs did not all die young */
}

static void one_core(Trial *trial)
{
    begin(trial, 1, 1);
    for (uint64_t cycle = 0; cycle < trial->cycles; cycle += below(trial, trial->cycles / 4)) {
        run_until(trial->reference, cycle);
        run_until(trial->subject, cycle);
        assert_agreement(trial);
    }
    finish(trial);
}

static void many_cores(Trial *trial)
{
    begin(trial, 2 + trial->seed % 15, 1 + trial->seed % 3);
    finish(trial);
}

static void detour(Trial *trial)
{
    EpiemuSnapshot *snapshot = epiemu_snapshot_take(trial->subject);
    run_until(trial->subject, epiemu_now(trial->subject) + below(trial, 3000));
    epiemu_write(trial->subject, 0, RANDOM_DRAM_BASE + 0x8000, "spoilt", 6);
    assert_true(epiemu_snapshot_restore(trial->subject, snapshot, NULL));
    epiemu_snapshot_free(snapshot);
}

static void in_pieces(Trial *trial)
{
    begin(trial, 16, 1);
    EpiemuBoard *board = trial->subject;
    for (uint64_t cycle = 0; cycle < trial->cycles;
         cycle += below(trial, 2) ? below(trial, 5) : below(trial, 4000)) {
        run_until(board, cycle);
        if (!below(trial, 4))
            detour(trial);
        if (!below(trial, 4) && epiemu_has_jit())
            assert_true(epiemu_set_engine(board, (EpiemuEngine)below(trial, 2), NULL));
        hurry(board, 2);
        epiemu_core_polls(board, (unsigned)below(trial, 16), &(EpiemuPoll){0});
    }
    finish(trial);
}

static void stop_sometimes(void *context, EpiemuBoard *board)
{
    if (!below(context, 50))
        epiemu_request_stop(board);
}

static void on_instruction(void *context, EpiemuBoard *board, unsigned core, uint32_t pc)
{
    assert_int_equal(epiemu_register(board, core, EPIEMU_REG_PC), pc);
    stop_sometimes(context, board);
}

static void on_access(void *context, EpiemuBoard *board, const EpiemuAccess *access)
{
    epiemu_core_stats(board, (access->address >> 3) % epiemu_core_count(board));
    stop_sometimes(context, board);
}

static void on_event(void *context, EpiemuBoard *board, const EpiemuEvent *event)
{
    epiemu_core_status(board, event->origin.core);
    stop_sometimes(context, board);
}

static void observed(Trial *trial)
{
    begin(trial, 1 + trial->seed % 6, 1);
    EpiemuBoard *board = trial->subject;
    EpiemuObserver observer = {.context = trial,
                               .on_instruction = on_instruction,
                               .on_access = on_access,
                               .on_event = on_event,
                               .events = (uint32_t)next_random(&trial->random)};
    epiemu_add_observer(board, &observer);
    for (unsigned i = 0; i < 8; i++) {
        unsigned core = (unsigned)below(trial, trial->cores);
        uint32_t memory = below(trial, 4) ? epiemu_core_id(board, core) << 20 : RANDOM_DRAM_BASE;
        run_until(board, trial->cycles / 8 * i);
        epiemu_hook_address(board, RANDOM_LOOP + 2 * below(trial, 200), true);
        epiemu_hook_core(board, core, !below(trial, 4));
        epiemu_watch(board, memory + 0x3800 + below(trial, 64), 1 + below(trial, 64),
                     1 + below(trial, 3), true);
    }
    finish(trial);
}

static void profiled(Trial *trial)
{
    begin(trial, 1 + trial->seed % 6, 1 + trial->seed % 2);
    epiemu_profile_start(trial->reference, NULL);
    epiemu_profile_start(trial->subject, NULL);
    finish(trial);

    size_t counts[2];
    EpiemuSite *expected = epiemu_profile_sites(trial->reference, 0, &counts[0]);
    EpiemuSite *sites = epiemu_profile_sites(trial->subject, 0, &counts[1]);
    uint64_t unexplained = 0;
    for (unsigned core = 0; core < trial->cores; core++)
        unexplained += epiemu_core_stats(trial->subject, core).cycles;
    assert_int_equal(counts[0], counts[1]);
    for (size_t i = 0; i < counts[0]; i++) {
        if (sites[i].pc != expected[i].pc || sites[i].executions != expected[i].executions ||
            sites[i].jumps != expected[i].jumps || sites[i].cycles != expected[i].cycles)
            fail_msg("seed %llu: the profiles differ at 0x%x", (unsigned long long)trial->seed,
                     expected[i].pc);
        assert_memory_equal(sites[i].stalls, expected[i].stalls, sizeof sites[i].stalls);
        unexplained -= sites[i].cycles;
    }
    assert_int_equal(unexplained, 0);
    free(expected);
    free(sites);
}

#define PROPERTY(name, attempt, quick_count)                                                       \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        for_each_seed(quick_count, attempt);                                                       \
    }

PROPERTY(engines_agree_on_one_core, one_core, 300)
PROPERTY(running_ahead_changes_nothing, many_cores, 80)
PROPERTY(cuts_snapshots_and_engine_changes_change_nothing, in_pieces, 12)
PROPERTY(observers_change_nothing, observed, 40)
PROPERTY(profiles_agree_and_add_up, profiled, 60)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(engines_agree_on_one_core),
        cmocka_unit_test(running_ahead_changes_nothing),
        cmocka_unit_test(cuts_snapshots_and_engine_changes_change_nothing),
        cmocka_unit_test(observers_change_nothing),
        cmocka_unit_test(profiles_agree_and_add_up),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
