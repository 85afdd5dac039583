/* The FML meter as the host sees it, and the figures made from it. guests/meter.c has the cores'
 * view. */
#include "channel.h"
#include "mesh/meter.h"

#include <epiemu/stats.h>

#include <math.h>

enum {
    LATENCY = 517,
    PACKET = 16,
    READ_INTERVAL = 27,
};

static void the_host_reads_the_meter_and_is_not_counted(void **state)
{
    EpiemuBoard *board = *state;
    write_word(board, EPIEMU_FML_ENABLE, 1);
    write_word(board, DRAM, read_word(board, DRAM + 4));
    write_word(board, EPIEMU_FML_ACK, 99);
    epiemu_advance(board, 1000);
    assert_int_equal(read_word(board, EPIEMU_FML_ENABLE), 1);
    assert_int_equal(read_word(board, EPIEMU_FML_STROBE), 0);
    assert_int_equal(read_word(board, EPIEMU_FML_ACK), 0);

    EpiemuFmlStats stats = epiemu_fml_stats(board);
    EpiemuFmlFigures figures = epiemu_fml_figures(&stats);
    assert_true(figures.net_bandwidth == 0 && figures.occupancy == 0);
    assert_true(isnan(figures.access_time) && isnan(figures.mean_latency));
}

/* Whether the registers are enabled makes no difference to the totals. */
static void expect_counts(Descriptor descriptor, uint64_t strobe)
{
    for (uint32_t enabled = 0; enabled < 2; enabled++) {
        EpiemuBoard *board = epiemu_board_new(NULL, NULL);
        write_word(board, EPIEMU_FML_ENABLE, enabled);
        start_channel(board, 3, 0, descriptor);
        run_out(board);
        EpiemuFmlStats stats = epiemu_fml_stats(board);
        assert_int_equal(stats.strobe, strobe);
        assert_int_equal(stats.ack, descriptor.inner_count);
        assert_int_equal(stats.payload_bytes,
                         descriptor.inner_count << (descriptor.config >> SIZE_SHIFT & 3));
        assert_int_equal(read_word(board, EPIEMU_FML_STROBE), enabled * strobe);
        assert_int_equal(read_word(board, EPIEMU_FML_ACK), enabled * stats.ack);
        epiemu_board_free(board);
    }
}

/* 101 items have 6 fillers among them. */
static void dma_counts_match_a_hand_calculation(void **state)
{
    (void)state;
    Descriptor bytes = {ENABLE | MASTER, {1, 1}, 101, 1, {0, 0}, {0x2000, DRAM}};
    expect_counts(bytes, 107 * PACKET);
    expect_counts(doubleword_copy(DRAM, 0x2000, 101), PACKET + 106 * 17 / 2);
    expect_counts(doubleword_copy(0x2000, DRAM, 101), 106 * READ_INTERVAL + LATENCY + 1);
}

static uint64_t cycles_of_two_transfers(uint32_t enabled)
{
    EpiemuBoard *board = epiemu_board_new(NULL, NULL);
    write_word(board, EPIEMU_FML_ENABLE, enabled);
    start_channel(board, 0, 0, doubleword_copy(DRAM, 0x2000, 32));
    start_channel(board, 1, 0, doubleword_copy(DRAM + 0x1000, 0x2000, 32));
    run_out(board);
    uint64_t cycles = epiemu_core_stats(board, 0).dma[0].busy_cycles +
                      epiemu_core_stats(board, 1).dma[0].busy_cycles;
    epiemu_board_free(board);
    return cycles;
}

static void the_meter_changes_no_timing(void **state)
{
    (void)state;
    assert_true(cycles_of_two_transfers(false) > 64 * PACKET / 2);
    assert_int_equal(cycles_of_two_transfers(true), cycles_of_two_transfers(false));
}

static void remapped_dma_reaches_dram_and_counts(void **state)
{
    (void)state;
    EpiemuConfig config = epiemu_default_config();
    config.survives_stray_accesses = true;
    EpiemuBoard *board = epiemu_board_new(&config, NULL);
    write_word(board, on_core(0, 0x2000), 0x2222);
    start_channel(board, 0, 0, doubleword_copy(0x01000008, 0x2000, 1));
    assert_int_equal(epiemu_advance(board, 1000), EPIEMU_STOP_FAULT);
    assert_int_equal(epiemu_last_fault(board).kind, EPIEMU_FAULT_DMA_WRITE);
    assert_int_equal(epiemu_advance(board, 1000), EPIEMU_STOP_LIMIT);
    assert_int_equal(read_word(board, 0x8f000008), 0x2222);
    assert_int_equal(epiemu_core_stats(board, 0).dma[0].transfers, 1);
    assert_int_equal(epiemu_fml_stats(board).ack, 1);
    epiemu_board_free(board);
}

static void the_figures_follow_the_meter_s_equations(void **state)
{
    (void)state;
    EpiemuFmlStats stats = {.cycles = 6000, .strobe = 1500, .ack = 100, .latency_cycles = 2500};
    EpiemuFmlFigures figures = epiemu_fml_figures(&stats);
    assert_true(figures.net_bandwidth == 640e6); /* 6,400 bits in 10 us */
    assert_true(figures.access_time == 14);
    assert_true(figures.occupancy == 0.25);
    assert_true(figures.mean_latency == 25);
}

static EpiemuFmlFigures figures_of_loads(unsigned cores)
{
    Rig rig = rig_new("meter", EPIEMU_ENGINE_JIT, EPIEMU_SYNC_AUTO);
    rig_load(&rig, "load_repeatedly", cores, 1);
    rig_run(&rig, 100000);
    EpiemuFmlStats stats = epiemu_fml_stats(rig.board);
    rig_free(&rig);
    return epiemu_fml_figures(&stats);
}

static EpiemuFmlFigures figures_of_dma(uint32_t to, uint32_t from, unsigned cores)
{
    EpiemuBoard *board = epiemu_board_new(NULL, NULL);
    for (unsigned core = 0; core < cores; core++)
        start_channel(board, core, 0, doubleword_copy(to, from, 500));
    run_out(board);
    EpiemuFmlStats stats = epiemu_fml_stats(board);
    epiemu_board_free(board);
    return epiemu_fml_figures(&stats);
}

/* The access time falls instead, because requests that overlap share their strobe. */
static void contention_raises_the_mean_latency(void **state)
{
    (void)state;
    assert_true(figures_of_loads(1).mean_latency == LATENCY);
    assert_true(figures_of_loads(1).access_time == LATENCY);
    assert_true(figures_of_loads(16).mean_latency > LATENCY);
    assert_true(figures_of_loads(16).access_time < LATENCY / 8.0);
    assert_true(figures_of_dma(DRAM, 0x2000, 16).mean_latency >
                3 * figures_of_dma(DRAM, 0x2000, 1).mean_latency);
    assert_true(figures_of_dma(0x2000, DRAM, 16).mean_latency >
                1.2 * figures_of_dma(0x2000, DRAM, 1).mean_latency);
}

static void the_registers_wrap_and_the_totals_do_not(void **state)
{
    (void)state;
    const uint64_t loads = 8400000;
    Rig rig = rig_new("meter", EPIEMU_ENGINE_JIT, EPIEMU_SYNC_AUTO);
    rig_load(&rig, "load_repeatedly", 1, loads);
    write_word(rig.board, EPIEMU_FML_ENABLE, 1);
    rig_run(&rig, 600 * loads);
    assert_int_equal(epiemu_fml_stats(rig.board).strobe, loads * (LATENCY + 1));
    assert_int_equal(read_word(rig.board, EPIEMU_FML_STROBE), loads * (LATENCY + 1) - (1ULL << 32));
    assert_int_equal(read_word(rig.board, EPIEMU_FML_ACK), loads);
    rig_free(&rig);
}

/* No test can wait for 2^32 requests, so this one feeds the meter itself. */
static void the_acknowledge_register_wraps_too(void **state)
{
    (void)state;
    const uint32_t ack_register = EPIEMU_FML_ACK - EPIEMU_FML_ENABLE;
    Meter meter = {0};
    meter_add_lone_reads(&meter, 7, 0, LATENCY);
    meter_write(&meter, 0, 0, 1);
    meter_add_lone_reads(&meter, UINT32_MAX, 0, LATENCY);
    assert_int_equal(meter_read(&meter, 0, ack_register), UINT32_MAX);
    meter_add_lone_reads(&meter, 3, 0, LATENCY);
    meter_write(&meter, 0, 0, 0);
    assert_int_equal(meter_read(&meter, 0, ack_register), 2);
    assert_int_equal(meter.total.ack, (1ULL << 32) + 9);
}

static void a_frozen_meter_stops_in_the_middle_of_a_request(void **state)
{
    EpiemuBoard *board = *state;
    start_channel(board, 0, 0, doubleword_copy(0x2000, DRAM, 1));
    epiemu_advance(board, 100);
    write_word(board, EPIEMU_FML_ENABLE, 1);
    epiemu_advance(board, 300);
    write_word(board, EPIEMU_FML_ENABLE, 0);
    run_out(board);
    assert_int_equal(read_word(board, EPIEMU_FML_STROBE), 200);
    assert_int_equal(read_word(board, EPIEMU_FML_ACK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOARD_TEST(the_host_reads_the_meter_and_is_not_counted),
        cmocka_unit_test(dma_counts_match_a_hand_calculation),
        cmocka_unit_test(the_meter_changes_no_timing),
        cmocka_unit_test(remapped_dma_reaches_dram_and_counts),
        cmocka_unit_test(the_figures_follow_the_meter_s_equations),
        cmocka_unit_test(contention_raises_the_mean_latency),
        cmocka_unit_test(the_registers_wrap_and_the_totals_do_not),
        cmocka_unit_test(the_acknowledge_register_wraps_too),
        BOARD_TEST(a_frozen_meter_stops_in_the_middle_of_a_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
