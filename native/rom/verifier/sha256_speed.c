/* SHA-256 in the speed build, in portable C: FIPS 180-4.
 *
 * Eight rounds are unrolled, after which each working variable is back in its own register, and
 * sixteen steps of the schedule, after which each word is back in its own place. That is about 2 KiB
 * on RV32, so that a cache of 4 KiB holds it together with its callers. The schedule and the
 * constants are `volatile`: else a compiler loads them early, and spills. */
#include "hash.h"
#include "logic.h"
#include "words.h"

#define PQB_BITS 32

PQB_INLINE uint32_t rotr(uint32_t x, unsigned r)
{
    return PQB_ROTL(x, 32 - r);
}

/* Section 4.1.2. The rotations are nested, since Arm rotates one operand of each operation free. */
PQB_INLINE uint32_t big_sigma(uint32_t x, unsigned r, unsigned s, unsigned t)
{
    return rotr(x ^ rotr(x ^ rotr(x, t - s), s - r), r);
}

PQB_INLINE uint32_t small_sigma(uint32_t x, unsigned r, unsigned s, unsigned shift)
{
    return rotr(x ^ rotr(x, s - r), r) ^ x >> shift;
}

typedef struct {
    uint32_t a, b, c, d, e, f, g, h;
} working_variables;

/* Section 6.2.2, step 3. */
PQB_INLINE void one_round(working_variables *v, uint32_t w, uint32_t k)
{
    uint32_t t1 = v->h + w + k + PQB_CH(v->e, v->f, v->g) + big_sigma(v->e, 6, 11, 25);
    v->h = v->g;
    v->g = v->f;
    v->f = v->e;
    v->e = v->d + t1;
    uint32_t a = t1 + PQB_MAJ(v->a, v->b, v->c) + big_sigma(v->a, 2, 13, 22);
    v->d = v->c;
    v->c = v->b;
    v->b = v->a;
    v->a = a;
}

/* Step 1, for the next 16 words. W[t] takes the place of W[t - 16]. Those of its terms that the last
 * two steps had are kept, and not loaded again. */
PQB_INLINE void advance_schedule(volatile uint32_t out[16], const volatile uint32_t in[16])
{
    uint32_t oldest = in[0], two_back = in[14], one_back = in[15];
    PQB_EACH_WORD
    for (unsigned t = 0; t < 16; t++) {
        uint32_t x = (t < 15) ? in[t + 1] : out[0], z = (t < 7) ? in[t + 9] : out[t - 7];
        uint32_t word = oldest + z + small_sigma(x, 7, 18, 3) + small_sigma(two_back, 17, 19, 10);
        out[t] = word;
        oldest = x;
        two_back = one_back;
        one_back = word;
    }
}

/* Section 6.2.2. Not inlined, so that a build has one copy. */
__attribute__((noinline)) void pqb_sha256_words(uint32_t state[8], const uint32_t words[16])
{
    working_variables v = {state[0], state[1], state[2], state[3],
                           state[4], state[5], state[6], state[7]};
    const volatile uint32_t *k = pqb_sha256_k, *sixteen = words;
    volatile uint32_t w[16];

    PQB_ROLLED
    for (const volatile uint32_t *word = words; k != &pqb_sha256_k[64]; word += 8, k += 8) {
        if (word == &sixteen[16]) {
            advance_schedule(w, sixteen);
            sixteen = w;
            word = w;
        }
        PQB_EACH_WORD
        for (unsigned t = 0; t < 8; t++) {
            one_round(&v, word[t], k[t]);
        }
    }
    state[0] += v.a;
    state[1] += v.b;
    state[2] += v.c;
    state[3] += v.d;
    state[4] += v.e;
    state[5] += v.f;
    state[6] += v.g;
    state[7] += v.h;
}

/* Words are big-endian (section 3.1). */
void pqb_sha256_block(uint32_t state[8], const uint8_t block[64])
{
    uint32_t words[16];
    PQB_EACH_WORD
    for (unsigned t = 0; t < 16; t++) {
        words[t] = pqb_load32(block + 4 * t);
    }
    pqb_sha256_words(state, words);
}

#if PQB_ROM_SHA256_BLOCKS
void pqb_sha256_blocks(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    PQB_ROLLED
    for (; count--; blocks += 64) {
        pqb_sha256_block(state, blocks);
    }
}
#endif
