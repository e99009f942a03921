/* What lets C++ include these headers. The sources themselves are C11. */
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

#endif
