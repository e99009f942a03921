/* What stands in for the few-time key in a stateful set: the signer counts its one-time keys, and
 * the bottom one signs the digest itself. The idea is that of SHRINCS and leanSig, and the bytes are
 * our own. The contract is in slh_components.h.
 *
 *   SIG = index || R || the hypertree's signature        md = H_msg of index || M, to n bytes
 *
 * The index is in H_msg so that a forger cannot aim one hash at the digests of all signatures. */
#ifndef PQB_SLH_INDEX_H
#define PQB_SLH_INDEX_H

#include "slh_dsa.h"

static inline size_t pqb_index_signature_bytes(const pqb_params *params)
{
    return pqb_slh_index_bytes(params);
}

static inline size_t pqb_index_md_bytes(const pqb_params *params)
{
    return params->n;
}

#define PQB_INDEX_MD_ROOM PQB_MAX_N

/* Sets `at` as pqb_slh_h_msg_final does for a digest that selects this one-time key. */
static inline void pqb_index_place(pqb_place *at, const pqb_params *params, uint32_t index)
{
    unsigned hp = pqb_slh_hp(params);
    at->tree = index >> hp;
    at->leaf = index & ((UINT32_C(1) << hp) - 1u);
    at->layer = 0;
    at->lg_w = params->lg_w;
    at->fors = true;
}

/* pqb_slh_verify_init has read the index, and found it below 2^h. */
static inline bool pqb_index_recover(pqb_ctx *ctx, uint8_t *pk, pqb_place *at, uint8_t *md,
                                     pqb_source sig)
{
    (void)sig;
    pqb_slh_h_msg_final(ctx, md, at, pqb_slh_randomizer(ctx));
    pqb_index_place(at, PQB_PARAMS(ctx), pqb_load32(pqb_slh_held_index(ctx)));
    pqb_copy(pk, md, PQB_PARAMS(ctx)->n);
    return true;
}

/* The rest is the signer's. */

static inline bool pqb_index_valid(const pqb_params *params)
{
    return params->h <= 32;
}

static inline size_t pqb_index_counter_bytes(void)
{
    return 0;
}

static inline bool pqb_index_admits(const pqb_params *params, const uint8_t *md)
{
    (void)params;
    (void)md;
    return true;
}

/* A stateful set has a signer of its own, which must be told the index. */
static inline bool pqb_index_sign(pqb_ctx *ctx, uint8_t *sig, uint8_t *pk, const pqb_place *at,
                                  const uint8_t *md)
{
    (void)ctx;
    (void)sig;
    (void)pk;
    (void)at;
    (void)md;
    return false;
}

#endif
