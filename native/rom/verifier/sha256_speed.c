/* SHA-256 in the speed build: FIPS 180-4.
 *
 * Sixteen rounds are unrolled, after which each working variable is back in its own register and
 * each word of the schedule in its own place. Those eight variables leave few registers over, so
 * the schedule and the constants are `volatile`: else a compiler loads them early, and spills. */
#include "logic.h"
#include "sha256_constants.h"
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

/* PQB_MAJ saves an operation by carrying a value between rounds, for which Arm has no register. */
PQB_INLINE uint32_t majority(uint32_t x, uint32_t y, uint32_t z)
{
    return (x & y) | (z & (x | y));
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
    uint32_t a = t1 + majority(v->a, v->b, v->c) + big_sigma(v->a, 2, 13, 22);
    v->d = v->c;
    v->c = v->b;
    v->b = v->a;
    v->a = a;
}

/* Section 6.2.2. Not inlined, so that a build has one copy. */
__attribute__((noinline)) void pqb_sha256_words(uint32_t state[8], const uint32_t words[16])
{
    working_variables v = {state[0], state[1], state[2], state[3],
                           state[4], state[5], state[6], state[7]};
    const volatile uint32_t *block = words, *k = pqb_sha256_k;
    volatile uint32_t w[16];

    PQB_EACH_WORD
    for (unsigned t = 0; t < 16; t++) {
        uint32_t word = block[t], constant = k[t];
        w[t] = word;
        one_round(&v, word, constant);
    }
    _Pragma("GCC unroll 1")
    for (k += 16; k != pqb_sha256_k + 64; k += 16) {
        PQB_EACH_WORD
        for (unsigned t = 0; t < 16; t++) {
            /* Step 1. W[t] takes the place of W[t - 16]. Loads in a row overlap on a Cortex-M4. */
            uint32_t x = w[(t - 15) % 16], word = w[t], z = w[(t - 7) % 16], y = w[(t - 2) % 16];
            word = word + z + small_sigma(x, 7, 18, 3) + small_sigma(y, 17, 19, 10);
            w[t] = word;
            one_round(&v, word, k[t]);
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
