/* Vector types, and the core's round templates over them.
 *
 * A path's file defines LG_LANES and TARGET (its function attribute), the operations of logic.h,
 * and SHUFFLE_BYTES if it has that. It includes this file, defines sha256_lanes, and the
 * SKIPS_ROUNDS and CHAIN_SETS of sha256_chains.h, and includes path.h.
 */
#include "host.h"

#define LANES (1 << LG_LANES)
#define INLINE static inline __attribute__((always_inline)) TARGET
#define OUTLINE static __attribute__((noinline, unused)) TARGET
#ifdef __clang__
#define ROLLED PQB_PRAGMA(nounroll)
#else
#define ROLLED PQB_UNROLL(1)
#endif

/* Each lane of a v32 holds four bytes of its own message, as a big-endian number.
 * A v64 is as wide, so 64-bit hashes run as two halves. */
typedef uint32_t v32 __attribute__((vector_size(4 * LANES)));
typedef uint64_t v64 __attribute__((vector_size(4 * LANES)));

#define PQB_ROUNDS_FN INLINE void sha256_rounds
#define PQB_WORD v32
#define PQB_BITS 32
#define PQB_K pqb_sha256_k
#include "sha2_rounds.h"

#define PQB_ROUNDS_FN INLINE void sha512_rounds
#define PQB_WORD v64
#define PQB_BITS 64
#define PQB_K pqb_sha512_k
#include "sha2_rounds.h"

#define PQB_ROUNDS_FN INLINE void keccak_rounds
#define PQB_WORD v64
#define PQB_SCALAR_WORD uint64_t
#define PQB_BITS 64
#if LG_LANES == 4 /* with the state in 32 registers, unrolling spares the moves of pi */
#define PQB_EACH_ROUND PQB_UNROLL(24)
#else
#define PQB_EACH_ROUND
#endif
#include "keccak_rounds.h"

INLINE v32 splat(uint32_t value)
{
    return (v32){0} + value;
}

INLINE v32 lane_numbers(void)
{
    v32 numbers = {0};
    for (unsigned lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

INLINE v32 swap_bytes(v32 x)
{
#ifdef SHUFFLE_BYTES
    return (v32)SHUFFLE_BYTES(x, (lane_numbers() & 3) * 0x04040404 + 0x00010203);
#else
    return ((x << 8 | x >> 24) & 0x00ff00ff) | ((x >> 8 | x << 24) & 0xff00ff00);
#endif
}

/* The even lanes (half 0) or the odd ones (half 1) of two words, as 64-bit words. */
INLINE v64 widen(v32 high, v32 low, unsigned half)
{
    const uint64_t low_half = 0xffffffff;
    return half ? ((v64)high & ~low_half) | (v64)low >> 32 : (v64)high << 32 | ((v64)low & low_half);
}

INLINE v32 high_words(v64 even, v64 odd)
{
    return (v32)widen((v32)odd, (v32)even, 1);
}

INLINE v32 low_words(v64 even, v64 odd)
{
    return (v32)widen((v32)odd, (v32)even, 0);
}

/* The copies let the compiler keep the working words in registers. */
OUTLINE void sha256_vectors(v32 out[8], const v32 state[8], const v32 block[16])
{
    v32 s[8], w[16];
    PQB_UNROLL(16)
    for (unsigned i = 0; i < 16; i++)
        s[i % 8] = state[i % 8], w[i] = block[i];
    sha256_rounds(s, w);
    PQB_UNROLL(8)
    for (unsigned i = 0; i < 8; i++)
        out[i] = s[i];
}

OUTLINE void sha512_lanes(v64 state[8], const v32 block[32], unsigned half)
{
    v64 w[16];
    PQB_UNROLL(16)
    for (unsigned i = 0; i < 16; i++)
        w[i] = widen(block[2 * i], block[2 * i + 1], half);
    sha512_rounds(state, w);
}

OUTLINE void keccak_lanes(v64 state[25])
{
    v64 a[25];
    PQB_UNROLL(25)
    for (unsigned i = 0; i < 25; i++)
        a[i] = state[i];
    keccak_rounds(a, 24);
    PQB_UNROLL(25)
    for (unsigned i = 0; i < 25; i++)
        state[i] = a[i];
}
