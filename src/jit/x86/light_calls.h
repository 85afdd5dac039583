/* Functions that translated code can call with no more than their arguments saved. */
#ifndef EPIEMU_JIT_X86_LIGHT_CALLS_H
#define EPIEMU_JIT_X86_LIGHT_CALLS_H

#include "core/core.h"

/* See guess_again(). They leave alone the vector registers, which is what costs most to save. */
typedef uint8_t *Guesser(Core *core, const Step *step, uint32_t address, uint64_t cycle);
Guesser guess_store_again, guess_load_again;

#endif
