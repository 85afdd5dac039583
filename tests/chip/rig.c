#include "rig.h"

#include "compare.h"

#include <stdio.h>

EpiemuImage *open_guest(const char *name)
{
    char path[4096];
    EpiemuError error;
    snprintf(path, sizeof path, "%s/%s.elf", CHIP_GUESTS, name);
    EpiemuImage *image = epiemu_image_open(path, &error);
    if (!image)
        fail_msg("%s", error.message);
    return image;
}

EpiemuConfig rig_config(EpiemuEngine engine, EpiemuSync sync)
{
    EpiemuConfig config = epiemu_default_config();
    config.engine = epiemu_has_jit() ? engine : EPIEMU_ENGINE_INTERP;
    config.sync = sync;
    return config;
}

Rig rig_with(const char *guest, const EpiemuConfig *config)
{
    EpiemuBoard *board = epiemu_board_new(config, NULL);
    assert_non_null(board);
    hurry(board, 0);
    return (Rig){board, epiemu_runtime_new(board, NULL, NULL), open_guest(guest), 0};
}

Rig rig_new(const char *guest, EpiemuEngine engine, EpiemuSync sync)
{
    EpiemuConfig config = rig_config(engine, sync);
    return rig_with(guest, &config);
}

void rig_free(Rig *rig)
{
    epiemu_runtime_free(rig->runtime);
    epiemu_board_free(rig->board);
    epiemu_image_free(rig->image);
}

static uint32_t address_of(const Rig *rig, const char *name)
{
    const EpiemuSymbol *symbol = epiemu_image_find_symbol(rig->image, name);
    assert_non_null(symbol);
    return symbol->address;
}

void rig_load(Rig *rig, const char *function, unsigned cores, uint32_t parameter)
{
    EpiemuWorkgroup group = {.rows = cores == 1 ? 1 : 4, .cols = cores == 1 ? 1 : 4};
    assert_true(address_of(rig, "_end") <= 0x4000);
    epiemu_reset(rig->board);
    rig->cores = cores;
    for (unsigned core = 0; core < cores; core++) {
        assert_true(epiemu_load(rig->runtime, core, rig->image, group, NULL, NULL));
        write_word(rig->board, on_core(core, address_of(rig, "selected")),
                   address_of(rig, function));
        write_word(rig->board, on_core(core, address_of(rig, "parameter")), parameter);
    }
}

void rig_run(Rig *rig, uint64_t cycle_limit)
{
    for (unsigned core = 0; core < rig->cores; core++)
        epiemu_start_core(rig->board, core);
    EpiemuStop stop = epiemu_run(rig->board, epiemu_now(rig->board) + cycle_limit);
    for (unsigned core = 0; core < rig->cores; core++) {
        uint32_t failure[4];
        epiemu_read(rig->board, core, address_of(rig, "failure"), failure, sizeof failure);
        if (failure[0])
            fail_msg("core %u, line %u: %u (0x%x) is not from %u (0x%x) to %u", core, failure[0],
                     failure[1], failure[1], failure[2], failure[2], failure[3]);
    }
    assert_int_equal(stop, EPIEMU_STOP_FINISHED);
    for (unsigned core = 0; core < rig->cores; core++)
        assert_int_equal(epiemu_core_status(rig->board, core).state, EPIEMU_CORE_EXITED);
}

uint32_t read_word(EpiemuBoard *board, uint32_t address)
{
    uint32_t value;
    assert_true(epiemu_read(board, 0, address, &value, sizeof value));
    return value;
}

void write_word(EpiemuBoard *board, uint32_t address, uint32_t value)
{
    assert_true(epiemu_write(board, 0, address, &value, sizeof value));
}
