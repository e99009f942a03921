/* Sixteen lanes in AVX-512, where any function of three bits is one instruction. */
#include "host.h"

#ifdef __x86_64__
#include <immintrin.h>

#define PATH pqb_avx512
#define LG_LANES 4
#define TARGET __attribute__((target("avx512f,avx512bw")))

#define SHUFFLE_BYTES(x, order) _mm512_shuffle_epi8((__m512i)(x), (__m512i)(order))
#define TERNARY(x, y, z, table) \
    ((PQB_WORD)_mm512_ternarylogic_epi32((__m512i)(x), (__m512i)(y), (__m512i)(z), table))
#define PQB_ROTL(x, r) ((x) << (r) | (x) >> (PQB_BITS - (r)))
#define PQB_XOR3(x, y, z) TERNARY(x, y, z, 0x96)
#define PQB_CH(x, y, z) TERNARY(x, y, z, 0xca)
#define PQB_MAJ(x, y, z) TERNARY(x, y, z, 0xe8)
#define PQB_CHI(x, y, z) TERNARY(x, y, z, 0xd2)

#include "kernels.h"

/* Inlined in a chain's loop, the rounds on its fixed address are hoisted and the padding folds.
 * That pays only with 32 registers. */
#define sha256_lanes sha256_vectors
#define sha256_in_chain sha256_inline
#include "path.h"
#endif
