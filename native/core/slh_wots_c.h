/* WOTS+C: Huelsing, Kudinov, Ronen and Yogev, "SPHINCS+C", ePrint 2022/778. The contract is in
 * slh_components.h, and the digits and chains are in wots.h.
 *
 * The key signs D, a hash of the value and a counter. The signer takes the first counter whose D
 * leaves the verifier exactly `steps` steps. With the sum of the digits fixed, a forger who advances
 * one chain must turn another back, so no checksum is needed.
 *
 *   SIG_XMSS = len chain values || AUTH || counter */
#ifndef PQB_SLH_WOTS_C_H
#define PQB_SLH_WOTS_C_H

#include "slh_wots.h"

static inline size_t pqb_wots_c_signature_bytes(const pqb_params *params)
{
    return (size_t)params->n * pqb_wots_c_len(params);
}

static inline size_t pqb_wots_c_counter_bytes(void)
{
    return PQB_SLH_COUNTER_BYTES;
}

/* Writes D to `digest`, which may be `value`. False unless it meets the set's condition. */
static inline bool pqb_wots_c_encode(pqb_ctx *ctx, uint8_t *digest, const uint8_t *value,
                                     const pqb_place *at, uint32_t counter)
{
    const uint32_t padding = 0;
    pqb_slh_f_or_h(ctx, digest, value, NULL, at, PQB_WOTS_DIGEST, counter, padding);
    pqb_port_ground(ctx, digest, PQB_PARAMS(ctx)->n, false);
    return pqb_wots_c_admits(ctx, digest);
}

static inline bool pqb_wots_c_pk_from_sig(pqb_ctx *ctx, uint8_t *node, pqb_source *auth,
                                          const pqb_place *at, pqb_source sig)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_source path = sig + pqb_wots_c_signature_bytes(params);
    uint32_t counter = pqb_read32(ctx, path + (size_t)params->n * pqb_slh_hp(params));
    pqb_wots wots;
    if (!counter || !pqb_wots_c_encode(ctx, node, node, at, counter)) {
        return false;
    }
    pqb_wots_c_init(ctx, &wots, at, node, sig);
    pqb_wots_compress(ctx, node, at, &wots);
    *auth = path;
    return true;
}

/* The rest is the signer's. */

static inline unsigned pqb_wots_c_chains(const pqb_params *params)
{
    return pqb_wots_c_len(params);
}

/* The digits and the zero bits must fit the digest, and a digit must fit 16 bits. */
static inline bool pqb_wots_c_valid(const pqb_params *params)
{
    unsigned wide = params->wide_chains, most_lg_w = params->len == 0u ? 8u : wide != 0u ? 15u : 16u;
    if (params->lg_w == 0u || params->lg_w > most_lg_w || (wide != 0u && wide >= params->len)) {
        return false;
    }
    unsigned len = pqb_wots_c_len(params), steps = (1u << params->lg_w) - 1u;
    unsigned bits = len * params->lg_w + wide + params->wots_zero_bits;
    return params->wots_zero_bits <= 24u && bits <= 8u * params->n &&
           params->steps <= len * steps + wide * (steps + 1u);
}

static inline bool pqb_wots_c_digits(pqb_ctx *ctx, uint16_t *out, const uint8_t *value,
                                     const pqb_place *at, uint32_t counter)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    uint8_t digest[PQB_MAX_N];
    if (!pqb_wots_c_encode(ctx, digest, value, at, counter)) {
        return false;
    }
    PQB_TRACE(ctx, at->layer, digest);
    for (unsigned i = 0; i < pqb_wots_c_chains(params); i++) {
        out[i] = (uint16_t)pqb_wots_c_digit(params, digest, i);
    }
    return true;
}

#endif
