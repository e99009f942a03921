/* SHA-256 in the SHA extensions, with streams interleaved to hide the latency of a round.
 * The other hashes, and the building of messages, are those of AVX2. */
#include "host.h"

#ifdef __x86_64__
#include <immintrin.h>

#define PATH pqb_sha_ni
#define LG_LANES 3
#define TARGET __attribute__((target("avx2,sha")))
#define SHUFFLE_BYTES(x, order) _mm256_shuffle_epi8((__m256i)(x), (__m256i)(order))

#include "logic.h"

#include "kernels.h"

/* The instructions keep the state as (F, E, B, A) and (H, G, D, C), lowest word first. */
typedef struct {
    __m128i abef, cdgh, w[4];
} stream;

/* These instructions have no VEX form, and stall on some cores while the upper halves of the
 * registers are in use. So they run in functions of their own, built without AVX. */
#define SSE __attribute__((target("sse4.1,sha")))

static inline __attribute__((always_inline)) SSE void rounds(stream *streams, unsigned count)
{
    stream s[2];
    PQB_UNROLL(2)
    for (unsigned j = 0; j < count; j++)
        s[j] = streams[j];
    PQB_UNROLL(16)
    for (unsigned t = 0; t < 16; t++) {
        __m128i k = _mm_loadu_si128((const __m128i *)(pqb_sha256_k + 4 * t));
        PQB_UNROLL(2)
        for (unsigned j = 0; j < count; j++) {
            __m128i *w = s[j].w;
            if (t >= 4) {
                __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(w[t % 4], w[(t + 1) % 4]),
                                            _mm_alignr_epi8(w[(t + 3) % 4], w[(t + 2) % 4], 4));
                w[t % 4] = _mm_sha256msg2_epu32(sum, w[(t + 3) % 4]);
            }
            __m128i wk = _mm_add_epi32(w[t % 4], k);
            s[j].cdgh = _mm_sha256rnds2_epu32(s[j].cdgh, s[j].abef, wk);
            s[j].abef = _mm_sha256rnds2_epu32(s[j].abef, s[j].cdgh, _mm_shuffle_epi32(wk, 0x0e));
        }
    }
    PQB_UNROLL(2)
    for (unsigned j = 0; j < count; j++) {
        streams[j].abef = _mm_add_epi32(streams[j].abef, s[j].abef);
        streams[j].cdgh = _mm_add_epi32(streams[j].cdgh, s[j].cdgh);
    }
}

static __attribute__((noinline)) SSE void rounds_of_all_lanes(stream streams[LANES])
{
    for (unsigned lane = 0; lane < LANES; lane += 2)
        rounds(streams + lane, 2);
}

SSE void pqb_sha_ni_blocks(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    const __m128i reverse = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    __m128i dcba = _mm_shuffle_epi32(_mm_loadu_si128((const __m128i *)state), 0xb1);
    __m128i hgfe = _mm_shuffle_epi32(_mm_loadu_si128((const __m128i *)state + 1), 0xb1);
    stream s = {.abef = _mm_unpacklo_epi64(hgfe, dcba), .cdgh = _mm_unpackhi_epi64(hgfe, dcba)};
    for (; count--; blocks += 64) {
        PQB_UNROLL(4)
        for (unsigned i = 0; i < 4; i++)
            s.w[i] = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)blocks + i), reverse);
        rounds(&s, 1);
    }
    _mm_storeu_si128((__m128i *)state, _mm_shuffle_epi32(_mm_unpackhi_epi64(s.abef, s.cdgh), 0xb1));
    _mm_storeu_si128((__m128i *)state + 1,
                     _mm_shuffle_epi32(_mm_unpacklo_epi64(s.abef, s.cdgh), 0xb1));
}

/* Transposes the 4 x 4 words in each half of four vectors. */
INLINE void transpose(__m256i x[4])
{
    __m256i a = _mm256_unpacklo_epi32(x[0], x[1]), b = _mm256_unpackhi_epi32(x[0], x[1]);
    __m256i c = _mm256_unpacklo_epi32(x[2], x[3]), d = _mm256_unpackhi_epi32(x[2], x[3]);
    x[0] = _mm256_unpacklo_epi64(a, c), x[1] = _mm256_unpackhi_epi64(a, c);
    x[2] = _mm256_unpacklo_epi64(b, d), x[3] = _mm256_unpackhi_epi64(b, d);
}

/* Four words of every lane become member `field` of its stream, and back. */
INLINE void deal(stream *streams, unsigned field, v32 a, v32 b, v32 c, v32 d)
{
    __m256i x[4] = {(__m256i)a, (__m256i)b, (__m256i)c, (__m256i)d};
    transpose(x);
    PQB_UNROLL(4)
    for (unsigned i = 0; i < 4; i++)
        _mm256_storeu2_m128i((__m128i *)&streams[i + 4] + field, (__m128i *)&streams[i] + field, x[i]);
}

INLINE void collect(v32 *a, v32 *b, v32 *c, v32 *d, const stream *streams, unsigned field)
{
    __m256i x[4];
    PQB_UNROLL(4)
    for (unsigned i = 0; i < 4; i++)
        x[i] = _mm256_loadu2_m128i((const __m128i *)&streams[i + 4] + field,
                                   (const __m128i *)&streams[i] + field);
    transpose(x);
    *a = (v32)x[0], *b = (v32)x[1], *c = (v32)x[2], *d = (v32)x[3];
}

OUTLINE void sha256_lanes(v32 out[8], const v32 state[8], const v32 block[16])
{
    stream streams[LANES];
    deal(streams, 0, state[5], state[4], state[1], state[0]);
    deal(streams, 1, state[7], state[6], state[3], state[2]);
    PQB_UNROLL(4)
    for (unsigned i = 0; i < 4; i++)
        deal(streams, 2 + i, block[4 * i], block[4 * i + 1], block[4 * i + 2], block[4 * i + 3]);
    _mm256_zeroupper();
    rounds_of_all_lanes(streams);
    collect(out + 5, out + 4, out + 1, out + 0, streams, 0);
    collect(out + 7, out + 6, out + 3, out + 2, streams, 1);
}

/* The instructions are quicker on a whole block than vectors are on what changes in a chain. */
#define SKIPS_ROUNDS 0
#define CHAIN_SETS 1
#include "path.h"
#endif
