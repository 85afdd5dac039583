/* x86-64 as a host. */
#include "jit/x86/emitter.h"

#include <xmmintrin.h>

/* The emitter keeps RAX, RCX, RBX and R15, and XMM0 to XMM2 and XMM15. */
static const uint8_t homes[] = {RDX, RSI, RDI, RBP, R8, R9, R10, R11, R12, R13, R14};
const HostRegisters host_registers = {homes, sizeof homes, 3, 14};

bool epiemu_has_jit(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

/* The start of a region's code. */
typedef uint32_t RegionFunction(Core *core, Frame *frame, const uint8_t *entry);

uint32_t host_call(Core *core, const JitEntry *entry, Frame *frame)
{
    const Region *region = entry->region;
    RegionFunction *function;
    memcpy(&function, &region->code.start, sizeof function);
    if (!region->homes.uses_float)
        return function(core, frame, entry->code);
    unsigned callers_mxcsr = _mm_getcsr();
    _mm_setcsr(entry->tracking.truncates ? MXCSR_TRUNCATE : MXCSR_NEAREST);
    uint32_t exit = function(core, frame, entry->code);
    _mm_setcsr(callers_mxcsr);
    return exit;
}
