/* Eight lanes in AVX2. */
#include "host.h"

#ifdef __x86_64__
#include <immintrin.h>

#define PATH pqb_avx2
#define LG_LANES 3
#define TARGET __attribute__((target("avx2")))
#define SHUFFLE_BYTES(x, order) _mm256_shuffle_epi8((__m256i)(x), (__m256i)(order))

#include "logic.h"

#include "kernels.h"

#define sha256_lanes sha256_vectors
#define SKIPS_ROUNDS 1
#define CHAIN_SETS 1
#include "path.h"
#endif
