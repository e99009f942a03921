/* Winternitz signatures, which LMS, XMSS and SLH-DSA encode alike (FIPS 205, section 5). */
#ifndef PQB_WOTS_H
#define PQB_WOTS_H

#include "hash.h"

/* The base-w digits of an n-byte value, then those of its checksum. They are worked out on demand.
 * At the extreme n = 64 and lg_w = 1 there are 522, and no checksum reaches 2^15. */
typedef struct {
    const uint8_t *digest;
    uint32_t checksum;
    uint16_t len1, len;
    uint8_t n, lg_w;
} pqb_digits;

/* Hands out the chain ends of a signature one by one, so a ROM never holds them all. */
typedef struct {
    pqb_digits digits;
    const pqb_place *at;
    pqb_source signature;
    alignas(4) uint8_t ends[PQB_CHAIN_BATCH][PQB_MAX_N];
} pqb_wots;

/* Equation 5.2 */
static inline unsigned pqb_wots_len1(unsigned n, unsigned lg_w)
{
    return pqb_quotient(8 * n + lg_w - 1, lg_w);
}

/* Equations 5.3 and 5.4: len2 is the number of digits in the largest checksum, len1 (w - 1). */
static inline unsigned pqb_wots_len(unsigned n, unsigned lg_w)
{
    unsigned len = pqb_wots_len1(n, lg_w);
    for (unsigned largest = len * ((1u << lg_w) - 1); largest; largest >>= lg_w) {
        len++;
    }
    return len;
}

/* WOTS+C has no checksum. Unless the set says otherwise, it has all the digits that are whole. */
PQB_FOLDED unsigned pqb_wots_c_len(const pqb_params *params)
{
    return params->len != 0u ? params->len : pqb_quotient(8u * params->n, params->lg_w);
}

/* WOTS+C reads the digest as one little-endian integer, and cuts the digits from its low end. */
PQB_FOLDED unsigned pqb_wots_c_digit(const pqb_params *params, const uint8_t *digest,
                                        unsigned chain)
{
    bool is_wide = chain < params->wide_chains;
    size_t first = (size_t)chain * params->lg_w + (is_wide ? chain : params->wide_chains);
    return pqb_bits_from(digest, first, params->lg_w + (is_wide ? 1u : 0u));
}

/* Whether these n bytes leave the verifier the set's steps, and have its zero bits. */
bool pqb_wots_c_admits(const pqb_ctx *ctx, const uint8_t *digest);

/* `digest` must outlive the digits. */
void pqb_digits_init(pqb_digits *digits, const uint8_t *digest, unsigned n, unsigned lg_w);
unsigned pqb_digit(const pqb_digits *digits, unsigned chain);

void pqb_wots_init(pqb_ctx *ctx, pqb_wots *wots, const pqb_place *at, const uint8_t *digest,
                   pqb_source signature);

void pqb_wots_c_init(pqb_ctx *ctx, pqb_wots *wots, const pqb_place *at, const uint8_t *digest,
                     pqb_source signature);

/* Call with chain = 0, 1, 2 and so on, below len. The caller may overwrite the n bytes that it
 * gets, which last until the next call. */
uint8_t *pqb_wots_end(pqb_ctx *ctx, pqb_wots *wots, unsigned chain);

#endif
