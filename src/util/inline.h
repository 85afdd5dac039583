#ifndef EPIEMU_UTIL_INLINE_H
#define EPIEMU_UTIL_INLINE_H

/* For hot functions whose arguments are constants, or structs that should stay in registers. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* For the rare cases of a hot function, which would otherwise cost it registers. */
#define NEVER_INLINE static __attribute__((noinline))

#endif
