/* The encoding and the chains of FIPS 205, Algorithm 8; RFC 8391, Algorithm 6; and RFC 8554,
 * Algorithm 4b. What becomes of the chains' ends is each scheme's own. */
#include "wots.h"

/* base_2b (FIPS 205, Algorithm 4) from bit `first`. A digit of up to 8 bits lies in two bytes. */
static unsigned message_digit(const uint8_t *digest, unsigned n, unsigned first, unsigned lg_w)
{
    unsigned at = first / 8;
    unsigned pair = ((unsigned)digest[at] << 8) | (at + 1 < n ? digest[at + 1] : 0u);
    return (pair >> (16 - lg_w - first % 8)) & ((1u << lg_w) - 1);
}

/* The standards shift the checksum to the top of its bytes and read from there, which gives these
 * same digits. None has an lg_w that fails to divide 8n. There, the last digit ends in zero bits.
 * `n` and `lg_w` repeat those of `digits`, so that a ROM's constants reach here. */
static inline unsigned digit(const pqb_digits *digits, unsigned n, unsigned lg_w, unsigned chain)
{
    if (chain < digits->len1) {
        return message_digit(digits->digest, n, chain * lg_w, lg_w);
    }
    return (digits->checksum >> ((digits->len - 1 - chain) * lg_w)) & ((1u << lg_w) - 1);
}

/* The checksum falls whenever a digit rises, so a forger who advances one chain must turn another
 * back (RFC 8554, section 4.4). */
static inline void digits_init(pqb_digits *digits, const uint8_t *digest, unsigned n, unsigned lg_w)
{
    unsigned len1 = pqb_wots_len1(n, lg_w), checksum = 0;
    for (unsigned i = 0; i < len1; i++) {
        checksum += (1u << lg_w) - 1 - message_digit(digest, n, i * lg_w, lg_w);
    }
    digits->digest = digest;
    digits->checksum = checksum;
    digits->len1 = (uint16_t)len1;
    digits->len = (uint16_t)pqb_wots_len(n, lg_w);
    digits->n = (uint8_t)n;
    digits->lg_w = (uint8_t)lg_w;
}

void pqb_digits_init(pqb_digits *digits, const uint8_t *digest, unsigned n, unsigned lg_w)
{
    digits_init(digits, digest, n, lg_w);
}

unsigned pqb_digit(const pqb_digits *digits, unsigned chain)
{
    return digit(digits, digits->n, digits->lg_w, chain);
}

/* at->lg_w, which is a constant of the set unless that has several levels of LMS. */
static unsigned lg_w_of(const pqb_ctx *ctx, const pqb_place *at)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    if (PQB_SCHEME_OF(params) != PQB_LMS) {
        return params->lg_w;
    }
    return params->d == 1 ? params->level[0].lg_w : at->lg_w;
}

void pqb_wots_init(pqb_ctx *ctx, pqb_wots *wots, const pqb_place *at, const uint8_t *digest,
                   pqb_source signature)
{
    PQB_TRACE(ctx, at->layer, digest);
    digits_init(&wots->digits, digest, PQB_PARAMS(ctx)->n, lg_w_of(ctx, at));
    wots->at = at;
    wots->signature = signature;
}

/* The zero bits are the top ones of the digest, which come last. */
bool pqb_wots_c_admits(const pqb_ctx *ctx, const uint8_t *digest)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    unsigned steps = (unsigned)params->wide_chains << params->lg_w, zeros = params->wots_zero_bits;
    for (unsigned i = 0; i < pqb_wots_c_len(params); i++) {
        steps += (1u << params->lg_w) - 1 - pqb_wots_c_digit(params, digest, i);
    }
    return steps == params->steps &&
           (zeros == 0u || pqb_bits_from(digest, 8u * params->n - zeros, zeros) == 0u);
}

void pqb_wots_c_init(pqb_ctx *ctx, pqb_wots *wots, const pqb_place *at, const uint8_t *digest,
                     pqb_source signature)
{
    PQB_TRACE(ctx, at->layer, digest);
    wots->digits.digest = digest;
    wots->digits.len = (uint16_t)pqb_wots_c_len(PQB_PARAMS(ctx));
    wots->at = at;
    wots->signature = signature;
}

/* A batch is one chain in a ROM, and on the host all of them, to fill its vector lanes. */
uint8_t *pqb_wots_end(pqb_ctx *ctx, pqb_wots *wots, unsigned chain)
{
    if (chain % PQB_CHAIN_BATCH == 0) {
        unsigned n = PQB_PARAMS(ctx)->n, lg_w = lg_w_of(ctx, wots->at);
        uint16_t digits[PQB_CHAIN_BATCH];
        unsigned count = 0;
        do {
            const pqb_params *params = PQB_PARAMS(ctx);
            digits[count] = (uint16_t)(params->one_time == PQB_ONE_TIME_WOTS_C
                                           ? pqb_wots_c_digit(params, wots->digits.digest, chain + count)
                                           : digit(&wots->digits, n, lg_w, chain + count));
            pqb_read(ctx, wots->ends[count], wots->signature + (chain + count) * n, n);
        } while (++count < PQB_CHAIN_BATCH && chain + count < wots->digits.len);
        pqb_port_chains(ctx, wots->ends, wots->at, chain, count, digits);
    }
    return wots->ends[chain % PQB_CHAIN_BATCH];
}
