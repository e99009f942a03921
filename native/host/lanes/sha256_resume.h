/* SHA-256 (FIPS 180-4, section 6.2.2) of blocks that differ in only some of their words.
 *
 * Bit t of `fixed` says that word t is the same in every block. The rounds before the first word
 * that changes, and the terms of the schedule that no such word reaches, are worked out once.
 * Where `fixed` and `sets` are constants, every test of them folds away.
 *
 * A round waits on the one before it, so `sets` independent sets of lanes take turns.
 */

#define EACH_SET(j) PQB_UNROLL(2) for (unsigned j = 0; j < CHAIN_SETS; j++) if (j < sets)

/* What the blocks have in common. */
typedef struct {
    v32 from[8];    /* the state before a block */
    v32 working[8]; /* a to h, after the fixed rounds */
    v32 terms[16];  /* the sums of the fixed terms of W[16] to W[31] */
} sha256_head;

/* Returns the mask of words `first` to `end` - 1. */
INLINE uint32_t word_span(unsigned first, unsigned end)
{
    return (1u << end) - (1u << first);
}

/* Keeps a sum in the order that is written. A compiler would reorder it, and make it wait longer. */
INLINE v32 settled(v32 sum)
{
#ifdef __x86_64__
    __asm__("" : "+v"(sum));
#endif
    return sum;
}

INLINE v32 rotr(v32 x, unsigned bits)
{
    return x >> bits | x << (32 - bits);
}

/* The operations of a path take their type from this. */
#define PQB_WORD v32

/* Section 4.1.2 */
INLINE v32 sigma0(v32 x)
{
    return PQB_XOR3(rotr(x, 7), rotr(x, 18), x >> 3);
}

INLINE v32 sigma1(v32 x)
{
    return PQB_XOR3(rotr(x, 17), rotr(x, 19), x >> 10);
}

/* Step 3. Each sum takes last the term that is ready last. */
INLINE void sha256_round(v32 working[8], v32 word, uint32_t k)
{
    v32 a = working[0], b = working[1], c = working[2], d = working[3];
    v32 e = working[4], f = working[5], g = working[6], h = working[7];
    v32 early = settled(settled(h + (word + k)) + PQB_CH(e, f, g));
    v32 t1 = settled(early + PQB_XOR3(rotr(e, 6), rotr(e, 11), rotr(e, 25)));
    v32 t2 = settled(PQB_MAJ(a, b, c) + PQB_XOR3(rotr(a, 2), rotr(a, 13), rotr(a, 22)));
    working[0] = settled(t1 + t2), working[1] = a, working[2] = b, working[3] = c;
    working[4] = settled(d + t1), working[5] = e, working[6] = f, working[7] = g;
}

#undef PQB_WORD

/* Step 1. Adds to `sum` those terms of W[t + 16] that come from the words in `mask`. */
INLINE v32 add_terms(v32 sum, const v32 *w, unsigned t, uint32_t mask)
{
    if (mask >> t & 1)
        sum += w[t];
    if (mask >> (t + 1) & 1)
        sum += sigma0(w[t + 1]);
    if (mask >> (t + 9) & 1)
        sum += w[t + 9];
    if (mask >> (t + 14) & 1)
        sum += sigma1(w[t + 14]);
    return sum;
}

/* Returns `fixed` with those of W[16] to W[31] whose four terms are all fixed. */
INLINE uint32_t with_schedule(uint32_t fixed)
{
    const uint32_t sources = 1u << 0 | 1u << 1 | 1u << 9 | 1u << 14;
    PQB_UNROLL(16)
    for (unsigned t = 0; t < 16; t++)
        if ((fixed >> t & sources) == sources)
            fixed |= 1u << (t + 16);
    return fixed;
}

INLINE bool is_fixed_round(uint32_t fixed, unsigned t)
{
    return (word_span(0, t + 1) & ~fixed) == 0;
}

/* Only the fixed words of `block` matter. */
INLINE void sha256_prepare(sha256_head *head, const v32 from[8], const v32 block[16], uint32_t fixed)
{
    uint32_t known = with_schedule(fixed);
    v32 w[32], working[8];
    PQB_UNROLL(16)
    for (unsigned t = 0; t < 16; t++)
        w[t] = block[t];
    PQB_UNROLL(8)
    for (unsigned i = 0; i < 8; i++)
        head->from[i] = working[i] = from[i];
    PQB_UNROLL(16)
    for (unsigned t = 0; t < 16; t++) {
        if (is_fixed_round(fixed, t))
            sha256_round(working, w[t], pqb_sha256_k[t]);
        head->terms[t] = w[t + 16] = add_terms(splat(0), w, t, known);
    }
    PQB_UNROLL(8)
    for (unsigned i = 0; i < 8; i++)
        head->working[i] = working[i];
}

/* One set's block after round 15. */
typedef struct {
    v32 working[8];
    v32 w[64]; /* of which W[16] to W[31] are ready */
} sha256_midway;

/* Rounds 16 to 63, which are the same for any block. They are rolled so that two sets fit in the
 * processor's cache of decoded instructions. After eight rounds, a to h are back in place. */
INLINE void late_rounds(sha256_midway midway[], unsigned sets)
{
    v32 working[CHAIN_SETS][8];
    EACH_SET(j) {
        PQB_UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            working[j][i] = midway[j].working[i];
    }
    ROLLED
    for (unsigned first = 16; first < 48; first += 8) {
        PQB_UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            EACH_SET(j) {
                v32 *w = midway[j].w + first + i;
                sha256_round(working[j], w[0], (pqb_sha256_k + first)[i]);
                w[16] = settled(w[0] + sigma0(w[1]) + w[9]) + sigma1(w[14]);
            }
    }
    ROLLED
    for (unsigned first = 48; first < 64; first += 8) {
        PQB_UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            EACH_SET(j)
                sha256_round(working[j], (midway[j].w + first)[i], (pqb_sha256_k + first)[i]);
    }
    EACH_SET(j) {
        PQB_UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            midway[j].working[i] = working[j][i];
    }
}

OUTLINE void late_rounds_of_one(sha256_midway midway[])
{
    late_rounds(midway, 1);
}

OUTLINE void late_rounds_of_all(sha256_midway midway[])
{
    late_rounds(midway, CHAIN_SETS);
}

/* Compresses a block for each set, of which there are one or CHAIN_SETS. */
INLINE void sha256_resume(v32 out[][8], const sha256_head heads[], const v32 *const blocks[],
                          uint32_t fixed, unsigned sets)
{
    uint32_t changing = ~with_schedule(fixed);
    sha256_midway midway[CHAIN_SETS];
    v32 working[CHAIN_SETS][8], w[CHAIN_SETS][32];
    EACH_SET(j) {
        PQB_UNROLL(16)
        for (unsigned t = 0; t < 16; t++)
            working[j][t % 8] = heads[j].working[t % 8], w[j][t] = blocks[j][t];
    }
    PQB_UNROLL(16)
    for (unsigned t = 0; t < 16; t++)
        EACH_SET(j) {
            if (!is_fixed_round(fixed, t))
                sha256_round(working[j], w[j][t], pqb_sha256_k[t]);
            midway[j].w[t + 16] = w[j][t + 16] = add_terms(heads[j].terms[t], w[j], t, changing);
        }
    EACH_SET(j) {
        PQB_UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            midway[j].working[i] = working[j][i];
    }
    if (sets == 1)
        late_rounds_of_one(midway);
    else
        late_rounds_of_all(midway);
    /* Step 4 */
    EACH_SET(j) {
        PQB_UNROLL(8)
        for (unsigned i = 0; i < 8; i++)
            out[j][i] = heads[j].from[i] + midway[j].working[i];
    }
}
