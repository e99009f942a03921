/* Walks along SHA-256 chains, doing once what all the steps of a chain have in common.
 *
 * Set j of the lanes is on chain `chain` + j, and has its value in values[j]. It is quick only if the
 * shape is a constant. Of a step's number, only the bytes that share a word with the value change.
 */
#include "sha256_resume.h"

/* Of the shapes that path.h compiles on their own, this file takes all that use SHA-256. */
INLINE bool has_fixed_rounds(shape s)
{
    return SKIPS_ROUNDS && s.is_common && s.id == PQB_SHA256;
}

/* The padded block of a step of LMS or SLH-DSA. */
INLINE message step_block(const lanes *l, shape s, v32 *words, const v32 *value, v32 leaf, v32 chain,
                          v32 step)
{
    message m = s.scheme == PQB_LMS ? lms_step_input(l, s, words, value, leaf, chain, step)
                                    : slh_step_input(l, s, words, value, leaf, chain, step);
    pad_sha256(m);
    return m;
}

/* In LMS and SLH-DSA a step is one block, which ends with the step's number and the value. */
INLINE void walk_single_blocks(lanes *l, shape s, v32 values[][VALUE_WORDS], v32 leaf, v32 chain,
                               v32 step, unsigned count, unsigned sets)
{
    sha256_head heads[CHAIN_SETS];
    v32 words[CHAIN_SETS][SHORT_WORDS], state[CHAIN_SETS][8];
    const v32 *blocks[CHAIN_SETS];
    message m = step_block(l, s, words[0], values[0], leaf, chain, step);
    unsigned bytes = (unsigned)m.length;
    uint32_t fixed = word_span(0, (bytes - s.n - 1) / 4) | word_span((bytes + 3) / 4, 16);

    EACH_SET(j) {
        blocks[j] = step_block(l, s, words[j], values[j], leaf, chain + j, step).words;
        sha256_prepare(&heads[j], sha256_origin(l, m), blocks[j], fixed);
        copy_words(state[j], values[j], s.n);
    }
    for (unsigned done = 0; done < count; done++, step += 1) {
        EACH_SET(j)
            step_block(l, s, words[j], state[j], leaf, chain + j, step);
        sha256_resume(state, heads, blocks, fixed, sets);
    }
    EACH_SET(j)
        copy_words(values[j], state[j], s.n);
    count_calls(l, sets * count, PQB_SHA256, PQB_CHAINS, 1, bytes, s.n, m.midstate != COLD);
}

INLINE message xmss_prf_block(const lanes *l, shape s, v32 *words, v32 leaf, v32 chain, v32 step,
                              unsigned key_and_mask)
{
    message m = xmss_prf_input(l, s, words, xmss_step_address(leaf, chain, step), key_and_mask);
    pad_sha256(m);
    return m;
}

/* The two padded blocks of F. */
INLINE message xmss_f_blocks(shape s, v32 *words, const v32 *key, const v32 *value, const v32 *mask)
{
    message m = xmss_open(s, words, PQB_XMSS_F, key);
    for (unsigned i = 0; i < s.n / 4; i++)
        put(&m, value[i] ^ mask[i], 4);
    pad_sha256(m);
    return m;
}

/* RFC 8391, Algorithm 2, at n = 32 and with the PRF's midstate. */
INLINE void walk_xmss(lanes *l, shape s, v32 values[][VALUE_WORDS], v32 leaf, v32 chain, v32 step,
                      unsigned count, unsigned sets)
{
    /* Words 6 and 7 of an address are the step and keyAndMask. The first block of F is its domain
     * and then the key, and the second is the masked value and then padding. */
    const uint32_t in_prf = word_span(0, 6) | word_span(8, 16);
    const uint32_t in_first = word_span(0, 8), in_second = word_span(8, 16);
    sha256_head prf_heads[CHAIN_SETS], first_heads[CHAIN_SETS], second_heads[CHAIN_SETS];
    v32 words[CHAIN_SETS][SHORT_WORDS], derived[2][CHAIN_SETS][8], state[CHAIN_SETS][8];
    const v32 *firsts[CHAIN_SETS], *seconds[CHAIN_SETS];
    message prf = {0}, f = {0};

    EACH_SET(j) {
        firsts[j] = words[j], seconds[j] = words[j] + 16;
        prf = xmss_prf_block(l, s, words[j], leaf, chain + j, step, 0);
        sha256_prepare(&prf_heads[j], sha256_origin(l, prf), firsts[j], in_prf);
        /* The key and the mask are in no fixed word, so anything can stand for them here. */
        f = xmss_f_blocks(s, words[j], values[j], values[j], values[j]);
        if (j == 0)
            sha256_prepare(&first_heads[j], sha256_origin(l, f), firsts[j], in_first);
        else
            first_heads[j] = first_heads[0];
    }
    for (unsigned done = 0; done < count; done++, step += 1) {
        ROLLED
        for (unsigned key_and_mask = 0; key_and_mask < 2; key_and_mask++) {
            EACH_SET(j)
                xmss_prf_block(l, s, words[j], leaf, chain + j, step, key_and_mask);
            sha256_resume(derived[key_and_mask], prf_heads, firsts, in_prf, sets);
        }
        EACH_SET(j)
            xmss_f_blocks(s, words[j], derived[0][j], values[j], derived[1][j]);
        sha256_resume(state, first_heads, firsts, in_first, sets);
        /* No round of the second block is fixed, and the terms from its padding are constants. */
        EACH_SET(j)
            sha256_prepare(&second_heads[j], state[j], seconds[j], in_second);
        sha256_resume(state, second_heads, seconds, in_second, sets);
        EACH_SET(j)
            copy_words(values[j], state[j], s.n);
    }
    count_calls(l, 2 * sets * count, PQB_SHA256, PQB_CHAINS, 1, prf.length, s.n, true);
    count_calls(l, sets * count, PQB_SHA256, PQB_CHAINS, 2, f.length, s.n, false);
}

/* Under the sanitizers no constant folds, and a copy for each shape would take many minutes to compile. */
#ifdef PQB_SANITIZED
#define FOR_EACH_SHAPE OUTLINE
#else
#define FOR_EACH_SHAPE INLINE
#endif

FOR_EACH_SHAPE void walk_sha256(lanes *l, shape s, v32 values[][VALUE_WORDS], v32 leaf, v32 chain,
                                v32 step, unsigned count, unsigned sets)
{
    switch (s.scheme) {
    case PQB_SLH_DSA:
    case PQB_LMS: walk_single_blocks(l, s, values, leaf, chain, step, count, sets); break;
    case PQB_XMSS: walk_xmss(l, s, values, leaf, chain, step, count, sets); break;
    case PQB_ML_DSA: __builtin_unreachable();
    }
}
