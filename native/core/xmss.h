/* XMSS and XMSS^MT (RFC 8391, SP 800-208), and XMSS simple after Campos et al. */
#ifndef PQB_XMSS_H
#define PQB_XMSS_H

#include "schemes.h"
#include "wots.h"

enum { PQB_XMSS_OTS, PQB_XMSS_L_TREE, PQB_XMSS_HASH_TREE }; /* section 2.5 */

/* Section 5.1: the domain prefixes. */
enum { PQB_XMSS_F, PQB_XMSS_RAND_HASH, PQB_XMSS_H_MSG, PQB_XMSS_PRF, PQB_XMSS_PRF_KEYGEN };

/* The most chains are 522 (n = 64, lg_w = 1), and so an L-tree has at most ten levels. */
enum { PQB_L_TREE_HEIGHT = 10 };

/* SP 800-208, section 5.2, shortens the domain prefix at n = 24. */
static inline size_t pqb_xmss_prefix_bytes(const pqb_params *params)
{
    return params->n == 24 ? 4 : params->n;
}

/* idx_sig: 4 bytes in XMSS (section 4.1.8), and ceil(h / 8) in XMSS^MT (section 4.2.3). */
static inline size_t pqb_xmss_index_bytes(const pqb_params *params)
{
    return params->d == 1 ? 4 : (params->h + 7u) / 8;
}

/* Whether a domain prefix and key fill whole blocks, whose state is then reused. */
static inline bool pqb_xmss_restores(const pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    return pqb_hash_restores(ctx, params->hash, pqb_xmss_prefix_bytes(params) + params->n);
}

/* Comes before any chain or node. The n bytes are not copied. */
void pqb_xmss_set_seed(pqb_ctx *ctx, const uint8_t *seed);

/* The place at `layer` of the signature numbered `index`. */
void pqb_xmss_place(const pqb_ctx *ctx, pqb_place *at, unsigned layer, uint64_t index);

/* Starts the hash of toByte(domain) || key. */
void pqb_xmss_begin(pqb_ctx *ctx, pqb_hash *hash, unsigned part, unsigned domain,
                    const uint8_t *key);
void pqb_xmss_h_msg_init(pqb_ctx *ctx, const uint8_t *randomizer, const uint8_t *root,
                         uint64_t index);

#endif
