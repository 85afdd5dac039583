/* This file is compiled for the general registers only, and never instrumented. */
#include "jit/x86/light_calls.h"

#include "core/guess.h"

uint8_t *guess_store_again(Core *core, const Step *step, uint32_t address, uint64_t cycle)
{
    return guess_again(core, step, ACCESS_STORE, address, cycle);
}

uint8_t *guess_load_again(Core *core, const Step *step, uint32_t address, uint64_t cycle)
{
    return guess_again(core, step, ACCESS_LOAD, address, cycle);
}
