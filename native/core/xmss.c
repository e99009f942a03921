/* The verifier of RFC 8391. XMSS is XMSS^MT with d = 1, but for the width of its index. */
#include "xmss.h"

static const uint8_t xmss_parts[] = {
    [PQB_XMSS_OTS] = PQB_CHAINS, [PQB_XMSS_L_TREE] = PQB_KEY, [PQB_XMSS_HASH_TREE] = PQB_TREE};

/* Section 4.1.7: OID || root || SEED. A set that has no OID leaves it out. */
size_t pqb_xmss_public_key_bytes(const pqb_params *params)
{
    return (params->oid ? 4u : 0u) + 2u * params->n;
}

/* Sections 4.1.8 and 4.2.3: idx_sig || r || d times (sig_ots || auth) */
size_t pqb_xmss_signature_bytes(const pqb_params *params)
{
    size_t values = 1 + params->d * pqb_wots_len(params->n, params->lg_w) + params->h;
    return pqb_xmss_index_bytes(params) + params->n * values;
}

/* Algorithm 17: each layer takes the next h / d bits of idx_sig as idx_leaf, and those above them
 * as idx_tree. The top layer's shift is by h, which may be 64. */
void pqb_xmss_place(const pqb_ctx *ctx, pqb_place *at, unsigned layer, uint64_t index)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    at->height = (uint8_t)pqb_quotient(params->h, params->d);
    at->leaf = (uint32_t)pqb_low_bits(pqb_high_bits(index, layer * at->height), at->height);
    at->tree = pqb_high_bits(index, (layer + 1) * at->height);
    at->layer = (uint8_t)layer;
    at->lg_w = params->lg_w;
    at->fors = false;
}

void pqb_xmss_begin(pqb_ctx *ctx, pqb_hash *hash, unsigned part, unsigned domain,
                    const uint8_t *key)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_hash_open(ctx, hash, params->hash, part);
    pqb_hash_integer(ctx, hash, domain, pqb_xmss_prefix_bytes(params));
    pqb_hash_update(ctx, hash, key, params->n);
}

/* Every key and bitmask is PRF(SEED, ADRS), whose prefix toByte(3) || SEED never changes. */
void pqb_xmss_set_seed(pqb_ctx *ctx, const uint8_t *seed)
{
    ctx->seed = seed;
    if (PQB_PARAMS(ctx)->robust && pqb_xmss_restores(ctx)) {
        pqb_xmss_begin(ctx, &ctx->seeded[0], PQB_MESSAGE, PQB_XMSS_PRF, seed);
        pqb_hash_save(ctx, &ctx->seeded[0]);
    }
}

/* Section 2.5, with keyAndMask = 0. After the type come:
 *   OTS         OTS address, chain address, hash address
 *   L-tree      L-tree address, tree height, tree index
 *   hash tree   padding, tree height, tree index */
static void xmss_address(uint8_t out[32], const pqb_place *at, unsigned type,
                         uint32_t chain_or_height, uint32_t hash_or_index)
{
    pqb_store32(out, at->layer);
    pqb_store64(out + 4, at->tree);
    pqb_store32(out + 12, type);
    pqb_store32(out + 16, type == PQB_XMSS_HASH_TREE ? 0 : at->leaf);
    pqb_store32(out + 20, chain_or_height);
    pqb_store32(out + 24, hash_or_index);
    pqb_store32(out + 28, 0);
}

static void xmss_simple_begin(pqb_ctx *ctx, pqb_hash *hash, unsigned part, const uint8_t *address)
{
    pqb_hash_open(ctx, hash, PQB_PARAMS(ctx)->hash, part);
    pqb_hash_update(ctx, hash, ctx->seed, PQB_PARAMS(ctx)->n);
    pqb_hash_update(ctx, hash, address, 32);
}

/* The chain step of Algorithm 2 on one value, or RAND_HASH (Algorithm 7) on two.
 * XMSS simple hashes SEED || ADRS || values instead. */
static void xmss_hash(pqb_ctx *ctx, uint8_t *out, const uint8_t *first, const uint8_t *second,
                      const pqb_place *at, unsigned type, uint32_t chain_or_height,
                      uint32_t hash_or_index)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    unsigned part = xmss_parts[type], values = second ? 2 : 1;
    size_t n = params->n;
    alignas(4) uint8_t address[32], keyed[3][PQB_MAX_N];
    pqb_hash hash;

    xmss_address(address, at, type, chain_or_height, hash_or_index);
    if (params->robust != 0u) {
        /* j is keyAndMask: 0 gives KEY, and 1 and 2 give the bitmasks BM_0 and BM_1. */
        for (unsigned j = 0; j <= values; j++) {
            address[31] = (uint8_t)j;
            if (pqb_xmss_restores(ctx)) {
                pqb_hash_resume(ctx, &hash, &ctx->seeded[0], part);
            } else {
                pqb_xmss_begin(ctx, &hash, part, PQB_XMSS_PRF, ctx->seed);
            }
            pqb_hash_update(ctx, &hash, address, sizeof address);
            pqb_hash_final(ctx, keyed[j], n, &hash);
            for (size_t i = 0; j && i < n; i++) {
                keyed[j][i] ^= (j == 1 ? first : second)[i];
            }
        }
        first = keyed[1];
        second = keyed[2];
        pqb_xmss_begin(ctx, &hash, part, values == 2 ? PQB_XMSS_RAND_HASH : PQB_XMSS_F, keyed[0]);
    } else {
        xmss_simple_begin(ctx, &hash, part, address);
    }
    pqb_hash_update(ctx, &hash, first, n);
    if (values == 2) {
        pqb_hash_update(ctx, &hash, second, n);
    }
    pqb_hash_final(ctx, out, n, &hash);
}

void pqb_xmss_step(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned step)
{
    xmss_hash(ctx, value, value, NULL, at, PQB_XMSS_OTS, chain, step);
}

/* An XMSS address holds the height of the children. */
void pqb_xmss_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index)
{
    xmss_hash(ctx, out, left, right, at, PQB_XMSS_HASH_TREE, height - 1, index);
}

size_t pqb_xmss_run_address(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at, bool path,
                            uint32_t index, unsigned step)
{
    (void)ctx;
    xmss_address(out, at, path ? PQB_XMSS_HASH_TREE : PQB_XMSS_OTS, path ? 0 : index,
                 path ? index : step);
    return 32;
}

/* ltree, Algorithm 8, with one waiting node per height in place of all len. The last chain has no
 * later neighbour, so it rises past empty heights and gathers all that still wait. `leaf` is
 * written last, so it may be the value that the digits are read from. */
static void xmss_ltree(pqb_ctx *ctx, uint8_t *leaf, pqb_wots *wots)
{
    size_t n = PQB_PARAMS(ctx)->n;
    uint8_t waiting[PQB_L_TREE_HEIGHT][PQB_MAX_N];
    for (unsigned chain = 0; chain < wots->digits.len; chain++) {
        uint8_t *node = pqb_wots_end(ctx, wots, chain);
        bool last = chain + 1 == wots->digits.len;
        unsigned height = 0;
        for (unsigned index = chain; last ? index : index & 1; index >>= 1, height++) {
            if ((index & 1) != 0u) {
                xmss_hash(ctx, node, waiting[height], node, wots->at, PQB_XMSS_L_TREE, height,
                          index >> 1);
            }
        }
        pqb_copy(last ? leaf : waiting[height], node, n);
    }
}

/* XMSS simple has no L-tree: one hash takes all the ends, as T_len does in SLH-DSA. */
static void xmss_simple_leaf(pqb_ctx *ctx, uint8_t *leaf, pqb_wots *wots)
{
    size_t n = PQB_PARAMS(ctx)->n;
    alignas(4) uint8_t address[32];
    xmss_address(address, wots->at, PQB_XMSS_L_TREE, 0, 0);
    xmss_simple_begin(ctx, &ctx->message, PQB_KEY, address);
    for (unsigned chain = 0; chain < wots->digits.len; chain++) {
        pqb_hash_update(ctx, &ctx->message, pqb_wots_end(ctx, wots, chain), n);
    }
    pqb_hash_final(ctx, leaf, n, &ctx->message);
}

/* Algorithms 14 and 17: M' = H_msg(r || root || toByte(idx_sig, n), M). */
void pqb_xmss_h_msg_init(pqb_ctx *ctx, const uint8_t *randomizer, const uint8_t *root,
                         uint64_t index)
{
    pqb_xmss_begin(ctx, &ctx->message, PQB_MESSAGE, PQB_XMSS_H_MSG, randomizer);
    pqb_hash_update(ctx, &ctx->message, root, PQB_PARAMS(ctx)->n);
    pqb_hash_integer(ctx, &ctx->message, index, PQB_PARAMS(ctx)->n);
}

/* ctx->held is root || SEED || idx_sig. */
_Static_assert(PQB_HELD_BYTES >= 2 * PQB_MAX_N + 8, "the key and the index must fit");

static const uint8_t *xmss_root(const pqb_ctx *ctx)
{
    return ctx->held;
}

static uint64_t xmss_index(const pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    return pqb_load(ctx->held + 2 * params->n, pqb_xmss_index_bytes(params));
}

/* The OID must be that of the caller's set, and idx_sig below 2^h: its field can hold more. */
bool pqb_xmss_verify_init(pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t index_bytes = pqb_xmss_index_bytes(params);
    pqb_read(ctx, ctx->held, ctx->public_key + (params->oid ? 4 : 0), 2u * params->n);
    pqb_read(ctx, ctx->held + 2 * params->n, ctx->signature, index_bytes);
    uint64_t index = xmss_index(ctx);
    if ((params->oid && pqb_read32(ctx, ctx->public_key) != params->oid) ||
        pqb_high_bits(index, params->h)) {
        return false;
    }
    pqb_xmss_set_seed(ctx, xmss_root(ctx) + params->n);
    const uint8_t *r = pqb_view(ctx, ctx->signature + index_bytes, params->n);
    pqb_xmss_h_msg_init(ctx, r, xmss_root(ctx), index);
    return true;
}

/* Algorithm 13, XMSS_rootFromSig: `node` goes in as the signed value, and comes out as the root.
 * Returns where the next layer's signature starts. */
static pqb_source xmss_root_from_sig(pqb_ctx *ctx, uint8_t *node, pqb_wots *wots,
                                     const pqb_place *at, pqb_source sig_ots)
{
    size_t n = PQB_PARAMS(ctx)->n;
    pqb_wots_init(ctx, wots, at, node, sig_ots);
    if (PQB_PARAMS(ctx)->robust != 0u) {
        xmss_ltree(ctx, node, wots);
    } else {
        xmss_simple_leaf(ctx, node, wots);
    }
    pqb_source auth = sig_ots + wots->digits.len * n;
    pqb_port_climb(ctx, node, at, at->leaf, auth);
    return auth + at->height * n;
}

/* XMSS_verify and XMSSMT_verify: Algorithms 14 and 17. */
bool pqb_xmss_verify_final(pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n, index_bytes = pqb_xmss_index_bytes(params);
    pqb_source signature = ctx->signature + index_bytes + n;
    alignas(4) uint8_t node[PQB_MAX_N];

    pqb_hash_final(ctx, node, n, &ctx->message);
    for (unsigned layer = 0; layer < params->d; layer++) {
        pqb_place at;
        pqb_wots wots;
        pqb_xmss_place(ctx, &at, layer, xmss_index(ctx));
        signature = xmss_root_from_sig(ctx, node, &wots, &at, signature);
    }
    return pqb_port_match(ctx, node, xmss_root(ctx), n);
}
