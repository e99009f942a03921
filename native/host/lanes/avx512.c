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

#define sha256_lanes sha256_vectors
#define SKIPS_ROUNDS 1
/* The working words of two sets of lanes need 16 registers, so this pays only with 32. */
#define CHAIN_SETS 2
#include "path.h"
#endif
