/* What the sources ask of a compiler. They are C11, and C++ can include their headers. */
#ifndef PQB_LANGUAGE_H
#define PQB_LANGUAGE_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PQB_BEGIN_C extern "C" {
#define PQB_END_C }
#define PQB_STATIC_ASSERT static_assert
#else
#define PQB_BEGIN_C
#define PQB_END_C
#define PQB_STATIC_ASSERT _Static_assert
#endif

/* Goes before a small function of the parameters. If it were called, a ROM would have to hold them. */
#define PQB_FOLDED static inline __attribute__((always_inline))

/* Goes before a loop that a compiler would unroll to no gain, or until it ran out of registers. */
#define PQB_ROLLED _Pragma("GCC unroll 1")

#endif
