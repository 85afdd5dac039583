/* Each check has a buggy program, which it must report once and at the right line, and a corrected
 * one, which it must leave alone. */
#include "marks.h"

#include "util/numbers.h"

#include <epiemu/epiemu.h>

#include <stdio.h>

typedef struct Bug {
    const char *name, *check;
    const char *words; /* that the report must have */
    bool is_always_on;
} Bug;

static const Bug scenarios[] = {
    {"unaligned", "unaligned", "4-byte access to 0x", true},
    {"dma-restart", "dma-restart", "channel 0", true},
    {"dma-empty", "dma-empty", "count of 0", true},
    {"hardware-loop", "hardware-loop", "rules: interrupts are enabled\n", true},
    {"testset", "testset", "(sink)", true},
    {"multicast", "multicast", "core 1,0", true},
    {"stack-recursion", "stack-overflow", "8 bytes past its limit, into section .bss", false},
    {"stack-past-data", "stack-overflow", "8 bytes past its limit", false},
    {"stack-frame", "stack-overflow", "use_large_frame", false},
    {"stack-array", "stack-overflow", "use_array", false},
    {"dma-source", "dma-buffer", "is still sending", false},
    {"dma-destination", "dma-buffer", "is still filling", false},
    {"dma-in-flight", "dma-buffer", "not delivered", false},
    {"dma-tile", "dma-buffer", "buffer+924", false},
    {"dma-refill", "dma-buffer", "DMA write of", false},
    {"dma-receiver", "dma-buffer", "[dma-buffer] core 0,1", false},
    {"stale-read", "stale-read", "(sink on core 0,1)", true},
    {"stale-dram-read", "stale-read", "(far_word", true},
    {"unmodelled", "unmodelled", "ignores the throttle bits", true},
};

static void assert_names_line(const char *report, const char *source, const char *mark)
{
    char place[64];
    snprintf(place, sizeof place, "%s:%u)", source, line_of(source, mark));
    assert_contains(report, place);
}

static void assert_reported(Outcome outcome, const Bug *bug, const char *source)
{
    char text[64];
    snprintf(text, sizeof text, "epiemu: error: [%s] core ", bug->check);
    assert_contains(outcome.err, text);
    assert_contains(outcome.err, ", cycle ");
    assert_contains(outcome.err, bug->words);
    snprintf(text, sizeof text, "BUG %s ", bug->name);
    assert_names_line(outcome.err, source, text);
    assert_contains(outcome.err, "--check found 1 problem\n");
    assert_int_equal(outcome.status, 126);
}

static void assert_clean(Outcome outcome)
{
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
}

static Outcome run_scenario(const char *options, const char *name, const char *variant)
{
    return shell("epiemu run -r 2 -c 2 --max-cycles 10000000 %s '%s' -- %s %s", options,
                 GUEST_DIR "bugs.elf", name, variant);
}

static void finds_the_bug_and_not_the_correction(void **state)
{
    const Bug *bug = *state;
    assert_reported(run_scenario("--check", bug->name, "buggy"), bug, "bugs.c");
    assert_reported(run_scenario("--check --engine interp --sync exact", bug->name, "buggy"), bug,
                    "bugs.c");
    assert_clean(run_scenario("--check", bug->name, "fixed"));

    char options[64];
    snprintf(options, sizeof options, "--check --ignore-check %s", bug->check);
    assert_string_equal(run_scenario(options, bug->name, "buggy").err, "");

    Outcome unchecked = run_scenario("", bug->name, "buggy");
    assert_int_equal(count_of(unchecked.err, "epiemu: warning: ["), bug->is_always_on);
    if (bug->is_always_on) {
        if (!strstr(unchecked.err, "call_on_stack")) /* a backtrace ends where stacks change */
            assert_names_line(unchecked.err, "bugs.c", "/* CALL");
        assert_int_equal(unchecked.status, 0);
    }
}

static void a_stack_among_the_variables_is_no_overflow(void **state)
{
    (void)state;
    assert_clean(run_scenario("--check", "stack-switch", "fixed"));
}

static void ignoring_one_check_leaves_the_others(void **state)
{
    (void)state;
    assert_contains(run_scenario("--ignore-check testset", "unaligned", "buggy").err,
                    "[unaligned]");
    Outcome unknown = run_scenario("--ignore-check aligned", "unaligned", "buggy");
    assert_int_equal(unknown.status, 125);
    assert_contains(unknown.err, "no check 'aligned'; there are unaligned, dma-restart");
}

static Outcome run_image(const char *options, const char *name)
{
    return shell("epiemu run --max-cycles 10000000 %s '%s%s.elf'", options, GUEST_DIR, name);
}

static void finds_cores_that_share_libc(void **state)
{
    (void)state;
    const Bug bug = {"shared-libc", "shared-libc", "in rand", true};
    assert_reported(run_image("--check -r 4 -c 4", "random_buggy"), &bug, "random.c");
    assert_contains(run_image("-c 2", "random_buggy").err, "warning: [shared-libc]");
    assert_clean(run_image("--check", "random_buggy"));
    assert_clean(run_image("--check -r 4 -c 4", "random_fixed"));
}

static void finds_the_heap_on_shared_dram(void **state)
{
    (void)state;
    const Bug bug = {"dram-overlap", "dram-overlap", "the variables in shared_dram", false};
    assert_reported(run_image("--check", "heap_buggy"), &bug, "heap.c");
    assert_int_equal(run_image("", "heap_buggy").status, 1);
    assert_clean(run_image("--check", "heap_fixed"));
}

static void finds_the_heap_or_a_variable_on_the_shm_table(void **state)
{
    (void)state;
    const Bug bug = {"dram-overlap", "dram-overlap", "the table of e_shm_alloc()", false};
    assert_reported(run_image("--check", "shm_buggy"), &bug, "heap.c");
    assert_reported(run_image("--check", "shm_variable"), &bug, "shm_variable.c");
    assert_clean(run_image("--check", "shm_fixed"));
}

static void finds_a_write_lost_to_start_up(void **state)
{
    (void)state;
    const Bug bug = {"lost-write", "lost-write", "(job on core 0,1)", false};
    assert_reported(run_image("--check -c 2", "early_write_buggy"), &bug, "early_write.c");
    assert_int_equal(run_image("-c 2", "early_write_buggy").status, 1);
    assert_clean(run_image("--check -c 2", "early_write_fixed"));
}

static void finds_the_hosts_write_lost_to_start_up(void **state)
{
    (void)state;
    EpiemuImage *image = epiemu_image_open(GUEST_DIR "early_write_buggy.elf", NULL);
    EpiemuKit *kit = epiemu_kit_new(image, NULL, NULL);
    EpiemuError error;
    assert_true(epiemu_kit_write(kit, 0, "job", &(int){42}, sizeof(int), NULL));
    assert_false(epiemu_kit_run_to(kit, 0, "main", &error));
    assert_contains(error.message, "the host's write to 0x");
    assert_contains(error.message, "(job");
    epiemu_kit_free(kit);
    epiemu_image_free(image);
}

static void seeds_repeat_and_find_a_race(void **state)
{
    (void)state;
    unsigned winners = 0;
    for (int seed = 1; seed <= 8; seed++) {
        char options[32];
        snprintf(options, sizeof options, "-r 4 -c 4 --seed %d", seed);
        int winner = run_image(options, "race").status;
        assert_in_range(winner, 0, 15);
        assert_int_equal(run_image(options, "race").status, winner);
        winners |= 1U << winner;
    }
    assert_in_range(__builtin_popcount(winners), 3, 8);
}

static void weak_order_reports_what_the_default_puts_right(void **state)
{
    (void)state;
    assert_clean(run_scenario("--check", "heap-read", "buggy"));
    assert_clean(run_scenario("--check", "stale-stack-read", "buggy"));

    Outcome heap = run_scenario("--weak-order", "heap-read", "buggy");
    assert_contains(heap.err, "overtook this core's own write, and gave the old value");
    assert_int_equal(heap.status, 1);
    assert_contains(run_scenario("--weak-order", "stale-stack-read", "buggy").err,
                    "a stack in DRAM");
}

static void seeds_let_a_read_overtake_on_a_quiet_mesh(void **state)
{
    (void)state;
    static const char *const names[] = {"quiet-read", "quiet-dram-read"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsigned reports = 0;
        for (int seed = 1; seed <= 8; seed++) {
            char options[32];
            snprintf(options, sizeof options, "--check --seed %d", seed);
            reports += count_of(run_scenario(options, names[i], "buggy").err, "[stale-read]");
            assert_clean(run_scenario(options, names[i], "fixed"));
        }
        assert_in_range(reports, 1, 8);
    }
}

int main(void)
{
    struct CMUnitTest scenario_tests[COUNT_OF(scenarios)];
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        scenario_tests[i] = (struct CMUnitTest){.name = scenarios[i].name,
                                                .test_func = finds_the_bug_and_not_the_correction,
                                                .initial_state = (void *)&scenarios[i]};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_among_the_variables_is_no_overflow),
        cmocka_unit_test(ignoring_one_check_leaves_the_others),
        cmocka_unit_test(finds_cores_that_share_libc),
        cmocka_unit_test(finds_the_heap_on_shared_dram),
        cmocka_unit_test(finds_the_heap_or_a_variable_on_the_shm_table),
        cmocka_unit_test(finds_a_write_lost_to_start_up),
        cmocka_unit_test(finds_the_hosts_write_lost_to_start_up),
        cmocka_unit_test(seeds_repeat_and_find_a_race),
        cmocka_unit_test(weak_order_reports_what_the_default_puts_right),
        cmocka_unit_test(seeds_let_a_read_overtake_on_a_quiet_mesh),
    };
    return cmocka_run_group_tests(scenario_tests, NULL, NULL) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
