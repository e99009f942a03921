/* FORS+C: Huelsing, Kudinov, Ronen and Yogev, "SPHINCS+C", ePrint 2022/778. The contract is in
 * slh_components.h.
 *
 * The signer appends a counter to the message, and takes the first that gives the digest zero_bits
 * leading zeros. They stand for one more tree, which is always opened at leaf 0 and so is left out.
 *
 *   SIG = counter || SIG_FORS        md = the bytes of the zeros || the k indices */
#ifndef PQB_SLH_FORS_C_H
#define PQB_SLH_FORS_C_H

#include "slh_fors.h"

static inline size_t pqb_fors_c_signature_bytes(const pqb_params *params)
{
    return PQB_SLH_COUNTER_BYTES + pqb_fors_signature_bytes(params);
}

/* At most four, since zero_bits <= 28. */
static inline size_t pqb_fors_c_zero_bytes(const pqb_params *params)
{
    return (params->zero_bits + 7u) / 8;
}

static inline size_t pqb_fors_c_md_bytes(const pqb_params *params)
{
    return pqb_fors_c_zero_bytes(params) + pqb_fors_md_bytes(params);
}

#define PQB_FORS_C_MD_ROOM (4 + PQB_FORS_MD_ROOM)

/* The zeros are the low bits of those bytes, read as one big-endian integer. */
static inline bool pqb_fors_c_admits(const pqb_params *params, const uint8_t *md)
{
    return !pqb_low_bits(pqb_load(md, pqb_fors_c_zero_bytes(params)), params->zero_bits);
}

static inline bool pqb_fors_c_recover(pqb_ctx *ctx, uint8_t *pk, pqb_place *at,
                                      uint8_t *md, pqb_source sig)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    if (!pqb_slh_h_msg_counted(ctx, md, pqb_fors_c_md_bytes(params), at, pqb_slh_randomizer(ctx), sig) ||
        !pqb_fors_c_admits(params, md)) {
        return false;
    }
    pqb_fors_pk_from_sig(ctx, pk, at, md + pqb_fors_c_zero_bytes(params),
                         sig + PQB_SLH_COUNTER_BYTES);
    return true;
}

/* The rest is the signer's. */

static inline bool pqb_fors_c_valid(const pqb_params *params)
{
    return pqb_fors_valid(params) && params->zero_bits <= 28;
}

static inline size_t pqb_fors_c_counter_bytes(void)
{
    return PQB_SLH_COUNTER_BYTES;
}

static inline bool pqb_fors_c_sign(pqb_ctx *ctx, uint8_t *sig, uint8_t *pk, const pqb_place *at,
                                   const uint8_t *md)
{
    return pqb_fors_sign(ctx, sig, pk, at, md + pqb_fors_c_zero_bytes(PQB_PARAMS(ctx)));
}

#endif
