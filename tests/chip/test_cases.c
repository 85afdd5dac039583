/* Runs every CASE and CHIP_CASE of the guests on both engines and in both kinds of scheduling. Each
 * run must meet the guest's own expectations, and all must end alike to the cycle. */
#include "compare.h"
#include "rig.h"
#include "util/numbers.h"

enum {
    CYCLE_LIMIT = 5000000,
    MOST_CASES = 32, /* of one guest */
};

typedef struct Case {
    const char *guest, *function;
    unsigned cores;
} Case;

/* The second run finds the code translated. */
static Rig run_twice(const Case *test, EpiemuEngine engine, EpiemuSync sync)
{
    EpiemuConfig config = rig_config(engine, sync);
    config.weak_order = strstr(test->function, "_in_weak_order_") != NULL;
    Rig rig = rig_with(test->guest, &config);
    for (unsigned run = 0; run < 2; run++) {
        rig_load(&rig, test->function, test->cores, 0);
        rig_run(&rig, CYCLE_LIMIT);
    }
    return rig;
}

static void run_case(void **state)
{
    Rig reference = run_twice(*state, EPIEMU_ENGINE_INTERP, EPIEMU_SYNC_EXACT);
    for (EpiemuEngine engine = EPIEMU_ENGINE_JIT; engine <= EPIEMU_ENGINE_INTERP; engine++) {
        Rig rig = run_twice(*state, engine, EPIEMU_SYNC_AUTO);
        const char *difference = first_difference(reference.board, rig.board, 4);
        if (difference)
            fail_msg("engine %u differs in %s", engine, difference);
        rig_free(&rig);
    }
    rig_free(&reference);
}

static int run_guest(const char *guest)
{
    EpiemuImage *image = open_guest(guest);
    Case cases[MOST_CASES];
    struct CMUnitTest tests[MOST_CASES];
    size_t symbol_count, count = 0;
    const EpiemuSymbol *symbols = epiemu_image_symbols(image, &symbol_count);
    for (size_t i = 0; i < symbol_count; i++) {
        const char *name = symbols[i].name;
        bool uses_chip = strstr(name, "chip_case_") == name;
        if (!uses_chip && strstr(name, "case_") != name)
            continue;
        assert_true(count < MOST_CASES);
        cases[count] = (Case){guest, name, uses_chip ? 16 : 1};
        tests[count] = (struct CMUnitTest){name, run_case, NULL, NULL, &cases[count]};
        count++;
    }
    assert_true(count > 0);
    int failures = _cmocka_run_group_tests(guest, tests, count, NULL, NULL);
    epiemu_image_free(image);
    return failures;
}

int main(void)
{
    const char *guests[] = {"instructions", "pipeline", "interrupts", "mesh",
                            "ordering",     "meter",    "programs"};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(guests); i++)
        failures += run_guest(guests[i]);
    return failures > 0;
}
