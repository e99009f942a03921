/* WOTS+, the one-time signature of SLH-DSA: FIPS 205, section 5. slh_components.h has the contract.
 * The digits and chains, which LMS and XMSS share, are in wots.h. */
#ifndef PQB_SLH_WOTS_H
#define PQB_SLH_WOTS_H

#include "slh_dsa.h"
#include "wots.h"

/* One value from each of the len chains. */
static inline size_t pqb_wots_signature_bytes(const pqb_params *params)
{
    return (size_t)params->n * pqb_wots_len(params->n, params->lg_w);
}

static inline size_t pqb_wots_counter_bytes(void)
{
    return 0;
}

/* T_len of the chains' ends. The digits are read from `node` until the last chain is done, and only
 * then is it overwritten. */
static inline void pqb_wots_compress(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, pqb_wots *wots)
{
    pqb_slh_tweak ends;
    pqb_slh_t_init(ctx, &ends, at, PQB_WOTS_PK, wots->digits.len);
    for (unsigned i = 0; i < wots->digits.len; i++) {
        pqb_slh_tweak_update(ctx, &ends, pqb_wots_end(ctx, wots, i));
    }
    pqb_slh_t_final(ctx, node);
}

/* Algorithm 8, wots_pkFromSig. Any len values lead to some key, so none is refused. */
static inline bool pqb_wots_pk_from_sig(pqb_ctx *ctx, uint8_t *node, pqb_source *auth,
                                        const pqb_place *at, pqb_source sig)
{
    pqb_wots wots;
    pqb_wots_init(ctx, &wots, at, node, sig);
    pqb_wots_compress(ctx, node, at, &wots);
    *auth = sig + wots.digits.len * (size_t)PQB_PARAMS(ctx)->n;
    return true;
}

/* The rest is the signer's. */

static inline bool pqb_wots_valid(const pqb_params *params)
{
    return 1 <= params->lg_w && params->lg_w <= 8;
}

static inline unsigned pqb_wots_chains(const pqb_params *params)
{
    return pqb_wots_len(params->n, params->lg_w);
}

/* Algorithm 7, lines 1 to 7. Every value has digits, so the counter is not used. */
static inline bool pqb_wots_digits(pqb_ctx *ctx, uint16_t *out, const uint8_t *value,
                                   const pqb_place *at, uint32_t counter)
{
    pqb_digits digits;
    (void)counter;
    PQB_TRACE(ctx, at->layer, value);
    pqb_digits_init(&digits, value, PQB_PARAMS(ctx)->n, at->lg_w);
    for (unsigned i = 0; i < digits.len; i++) {
        out[i] = (uint16_t)pqb_digit(&digits, i);
    }
    return true;
}

#endif
