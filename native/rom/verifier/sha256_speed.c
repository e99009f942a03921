/* SHA-256 in the speed build, in portable C: FIPS 180-4.
 *
 * Eight rounds are unrolled, after which each working variable is back in its own register, and
 * sixteen steps of the schedule, after which each word is back in its own place. That is about 2 KiB
 * on RV32, so that a cache of 4 KiB holds it together with its callers. The schedule and the
 * constants are `volatile`: else a compiler loads them early, and spills. */
#include "sha256_round.h"

/* Section 6.2.2, step 1, for the next 16 words. W[t] takes the place of W[t - 16]. Those of its terms
 * that the last two steps had are kept, and not loaded again. */
PQB_INLINE void advance_schedule(volatile uint32_t out[16], const volatile uint32_t in[16])
{
    uint32_t oldest = in[0], two_back = in[14], one_back = in[15];
    PQB_EACH_WORD
    for (unsigned t = 0; t < 16; t++) {
        uint32_t x = (t < 15) ? in[t + 1] : out[0], z = (t < 7) ? in[t + 9] : out[t - 7];
        uint32_t word = oldest + z + sigma_terms(x, two_back);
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
    add_working_variables(state, &v);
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
