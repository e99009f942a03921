/* The verifier of RFC 8554. Its w is lg_w here, and its p is len. */
#include "lms.h"

/* Section 6.1: HSS puts u32str(L) before the key of the top tree. */
size_t pqb_lms_public_key_bytes(const pqb_params *params)
{
    return 4u * params->hss + pqb_lms_key_bytes(params);
}

/* Section 6.2: the signature of the message comes last. */
size_t pqb_lms_signature_bytes(const pqb_params *params)
{
    unsigned bottom = params->d - 1u;
    return pqb_lms_level_offset(params, bottom) + pqb_lms_level_bytes(params, bottom);
}

void pqb_lms_place(pqb_place *at, const pqb_params *params, unsigned level, uint32_t q)
{
    at->tree = 0;
    at->leaf = q;
    at->layer = (uint8_t)(params->d - 1 - level);
    at->height = params->level[level].h;
    at->lg_w = params->level[level].lg_w;
    at->fors = false;
}

void pqb_lms_begin(pqb_ctx *ctx, pqb_hash *hash, unsigned part, uint32_t number, unsigned domain)
{
    uint8_t tweak[6];
    pqb_store32(tweak, number);
    pqb_store(tweak + 4, domain, 2);
    pqb_hash_open(ctx, hash, PQB_PARAMS(ctx)->hash, part);
    pqb_hash_update(ctx, hash, ctx->seed, PQB_LMS_ID_BYTES);
    pqb_hash_update(ctx, hash, tweak, sizeof tweak);
}

/* Algorithm 4b, step 3: Q = H(I || u32str(q) || u16str(D_MESG) || C || message). */
void pqb_lms_digest_init(pqb_ctx *ctx, uint32_t q, const uint8_t *randomizer)
{
    pqb_lms_begin(ctx, &ctx->message, PQB_MESSAGE, q, PQB_D_MESG);
    pqb_hash_update(ctx, &ctx->message, randomizer, PQB_PARAMS(ctx)->n);
}

/* Algorithm 4b, step 3: tmp = H(I || u32str(q) || u16str(i) || u8str(j) || tmp), for j < 255. */
void pqb_lms_step(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned step)
{
    pqb_hash hash;
    uint8_t j = (uint8_t)step;
    pqb_lms_begin(ctx, &hash, PQB_CHAINS, at->leaf, chain);
    pqb_hash_update(ctx, &hash, &j, 1);
    pqb_hash_update(ctx, &hash, value, PQB_PARAMS(ctx)->n);
    pqb_hash_final(ctx, value, PQB_PARAMS(ctx)->n, &hash);
}

/* Section 5.3 numbers nodes from the root, which is 1. With h <= 30, each number fits its word. */
void pqb_lms_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                  const pqb_place *at, unsigned height, uint32_t index)
{
    size_t n = PQB_PARAMS(ctx)->n;
    pqb_hash hash;
    pqb_lms_begin(ctx, &hash, PQB_TREE, (UINT32_C(1) << (at->height - height)) + index, PQB_D_INTR);
    pqb_hash_update(ctx, &hash, left, n);
    pqb_hash_update(ctx, &hash, right, n);
    pqb_hash_final(ctx, out, n, &hash);
}

/* The head of a chain's hash or, for a path, of a node's with the leaf's own number in it. */
size_t pqb_lms_run_address(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at, bool path,
                           uint32_t index, unsigned step)
{
    pqb_copy(out, ctx->seed, PQB_LMS_ID_BYTES);
    pqb_store32(out + 16, path ? (UINT32_C(1) << at->height) + index : at->leaf);
    pqb_store(out + 20, path ? PQB_D_INTR : index, 2);
    out[22] = (uint8_t)step;
    return path ? 22 : 23;
}

static pqb_source lms_signature(const pqb_ctx *ctx, unsigned level)
{
    return ctx->signature + pqb_lms_level_offset(PQB_PARAMS(ctx), level);
}

/* Only the top key is trusted. Each other one is part of the signature, and the level above signs
 * it. */
static pqb_source lms_key(const pqb_ctx *ctx, unsigned level)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    return level ? lms_signature(ctx, level) - pqb_lms_key_bytes(params)
                 : ctx->public_key + 4 * params->hss;
}

/* ctx->held is I || u32str(q), of the level in hand. */
_Static_assert(PQB_HELD_BYTES >= PQB_LMS_ID_BYTES + 4, "I and q must fit");

static uint32_t lms_q(const pqb_ctx *ctx)
{
    return pqb_load32(ctx->held + PQB_LMS_ID_BYTES);
}

/* I follows the key's two typecodes, and C follows q and the signature's ots_type. False unless
 * q < 2^h: Algorithm 6a, step 2i. */
static bool lms_open_level(pqb_ctx *ctx, unsigned level)
{
    pqb_source signature = lms_signature(ctx, level);
    pqb_read(ctx, ctx->held, lms_key(ctx, level) + 8, PQB_LMS_ID_BYTES);
    pqb_read(ctx, ctx->held + PQB_LMS_ID_BYTES, signature, 4);
    ctx->seed = ctx->held;
    uint32_t q = lms_q(ctx);
    pqb_lms_digest_init(ctx, q, pqb_view(ctx, signature + 8, PQB_PARAMS(ctx)->n));
    return !(q >> PQB_PARAMS(ctx)->level[level].h);
}

/* Section 6.3's count of levels, then the typecodes in step 2 of Algorithms 6, 6a and 4b for each.
 * The RFC takes the parameters from them. Here each must be the one that the caller asked for, so
 * that the input chooses no length. */
bool pqb_lms_verify_init(pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    if (params->hss && (pqb_read32(ctx, ctx->public_key) != params->d ||
                        pqb_read32(ctx, ctx->signature) != params->d - 1u)) {
        return false;
    }
    for (unsigned level = 0; level < params->d; level++) {
        const pqb_lms_level *want = &params->level[level];
        pqb_source key = lms_key(ctx, level), signature = lms_signature(ctx, level);
        if (pqb_read32(ctx, key) != want->lms_type || pqb_read32(ctx, key + 4) != want->ots_type ||
            pqb_read32(ctx, signature + 4) != want->ots_type ||
            pqb_read32(ctx, signature + pqb_lms_type_offset(params, level)) != want->lms_type) {
            return false;
        }
    }
    return lms_open_level(ctx, params->d - 1u);
}

/* Algorithm 4b, steps 3 and 4: `node` goes in as Q, and comes out as the candidate key Kc. */
static void lmots_key_candidate(pqb_ctx *ctx, uint8_t *node, pqb_wots *wots, const pqb_place *at,
                                pqb_source y)
{
    size_t n = PQB_PARAMS(ctx)->n;
    pqb_wots_init(ctx, wots, at, node, y);
    pqb_lms_begin(ctx, &ctx->message, PQB_KEY, at->leaf, PQB_D_PBLC);
    for (unsigned i = 0; i < wots->digits.len; i++) {
        pqb_hash_update(ctx, &ctx->message, pqb_wots_end(ctx, wots, i), n);
    }
    pqb_hash_final(ctx, node, n, &ctx->message);
}

/* Algorithm 6, once the level's message is absorbed: steps 3 and 4 of Algorithm 6a give the
 * candidate root Tc in `node`, which must equal T[1]. In a key, that follows I. */
static bool lms_verify(pqb_ctx *ctx, uint8_t *node, unsigned level)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_source signature = lms_signature(ctx, level);
    size_t n = params->n;
    pqb_hash *hash = &ctx->message;
    pqb_place at;
    pqb_wots wots;

    pqb_lms_place(&at, params, level, lms_q(ctx));
    pqb_hash_final(ctx, node, n, hash);
    lmots_key_candidate(ctx, node, &wots, &at, signature + 8 + n);

    pqb_lms_begin(ctx, hash, PQB_TREE, (UINT32_C(1) << at.height) + at.leaf, PQB_D_LEAF);
    pqb_hash_update(ctx, hash, node, n);
    pqb_hash_final(ctx, node, n, hash);
    pqb_port_climb(ctx, node, &at, at.leaf, signature + pqb_lms_type_offset(params, level) + 4);
    pqb_source root = lms_key(ctx, level) + 8 + PQB_LMS_ID_BYTES;
    return pqb_port_match(ctx, node, pqb_view(ctx, root, n), n);
}

/* The level above signs this level's key. That is put together from the typecodes, I and root that
 * were used, since a second reading could give a key that was signed in place of one that was not. */
static bool hss_ascend(pqb_ctx *ctx, unsigned level, const uint8_t *root)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    uint8_t head[8 + PQB_LMS_ID_BYTES];
    pqb_store32(head, params->level[level].lms_type);
    pqb_store32(head + 4, params->level[level].ots_type);
    pqb_copy(head + 8, ctx->held, PQB_LMS_ID_BYTES);
    if (!lms_open_level(ctx, level - 1)) {
        return false;
    }
    pqb_hash_update(ctx, &ctx->message, head, sizeof head);
    pqb_hash_update(ctx, &ctx->message, root, params->n);
    return true;
}

/* Section 6.3, from the bottom up, since the message arrives first. A wrong root does not end the
 * loop, and all must be right. */
bool pqb_lms_verify_final(pqb_ctx *ctx)
{
    uint8_t root[PQB_MAX_N];
    bool valid = true;
    for (unsigned level = PQB_PARAMS(ctx)->d - 1u;; level--) {
        valid &= lms_verify(ctx, root, level);
        if (!level) {
            return valid;
        }
        if (!hss_ascend(ctx, level, root)) {
            return false;
        }
    }
}
