/* FORS, the few-time signature of SLH-DSA: FIPS 205, section 8. slh_components.h has the contract.
 *
 * With 1 <= a <= 30 and k <= 255, md has at most 957 bytes. */
#ifndef PQB_SLH_FORS_H
#define PQB_SLH_FORS_H

#include "slh_dsa.h"

/* Each of the k trees gives a private value and a path of a nodes. */
static inline size_t pqb_fors_signature_bytes(const pqb_params *params)
{
    return (size_t)params->n * params->k * (params->a + 1u);
}

/* Algorithm 20: md is k indices of a bits. */
static inline size_t pqb_fors_md_bytes(const pqb_params *params)
{
    return (params->k * params->a + 7u) / 8;
}

#define PQB_FORS_MD_ROOM ((PQB_ROM_K * PQB_ROM_A + 7) / 8)

/* Algorithm 17, fors_pkFromSig. T_k takes each root as it is made, so `pk` can hold the node. */
static inline void pqb_fors_pk_from_sig(pqb_ctx *ctx, uint8_t *pk, const pqb_place *at,
                                        const uint8_t *md, pqb_source sig_fors)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_slh_tweak roots;
    if (PQB_CHAIN_BATCH > 1 && pqb_port_fors(ctx, pk, at, md, sig_fors)) {
        return;
    }
    pqb_slh_t_init(ctx, &roots, at, PQB_FORS_ROOTS, params->k);
    for (unsigned i = 0; i < params->k; i++, sig_fors += params->n * (params->a + 1)) {
        uint32_t tree_index = pqb_slh_tree_index(ctx, md, i);
        pqb_slh_fors_leaf(ctx, pk, pqb_view(ctx, sig_fors, params->n), at, tree_index);
        pqb_port_climb(ctx, pk, at, tree_index, sig_fors + params->n);
        pqb_slh_tweak_update(ctx, &roots, pk);
    }
    pqb_slh_t_final(ctx, pk);
}

/* FORS adds nothing to the message, and has no condition that a signature could fail. */
static inline bool pqb_fors_recover(pqb_ctx *ctx, uint8_t *pk, pqb_place *at,
                                    uint8_t *md, pqb_source sig_fors)
{
    pqb_slh_h_msg_final(ctx, md, at, pqb_slh_randomizer(ctx));
    pqb_fors_pk_from_sig(ctx, pk, at, md, sig_fors);
    return true;
}

/* The rest is the signer's. */

static inline bool pqb_fors_valid(const pqb_params *params)
{
    return 1 <= params->a && params->a <= 30 && params->k >= 1;
}

static inline size_t pqb_fors_counter_bytes(void)
{
    return 0;
}

static inline bool pqb_fors_admits(const pqb_params *params, const uint8_t *md)
{
    (void)params;
    (void)md;
    return true;
}

/* Algorithm 16. The port runs fors_skGen and fors_node (Algorithms 14 and 15), and the roots fall
 * out of building the trees, so Algorithm 17 is not run again. */
static inline bool pqb_fors_sign(pqb_ctx *ctx, uint8_t *sig_fors, uint8_t *pk, const pqb_place *at,
                                 const uint8_t *md)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n;
    pqb_slh_tweak roots;

    pqb_slh_t_init(ctx, &roots, at, PQB_FORS_ROOTS, params->k);
    for (unsigned i = 0; i < params->k; i++, sig_fors += n * (params->a + 1u)) {
        uint32_t leaf = pqb_slh_tree_index(ctx, md, i);
        pqb_port_secret(ctx, sig_fors, at, leaf);
        pqb_port_subtree(ctx, pk, sig_fors + n, at, params->a, leaf >> params->a, leaf);
        pqb_slh_tweak_update(ctx, &roots, pk);
    }
    pqb_slh_t_final(ctx, pk);
    return true;
}

#endif
