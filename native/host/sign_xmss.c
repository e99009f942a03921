/* RFC 8391, Algorithms 10, 12, 15 and 16. */
#include "host.h"
#include "xmss.h"

typedef struct {
    const uint8_t *root;
    uint64_t index;
} digest_key;

static void open_top(pqb_ctx *ctx, pqb_place *top, const uint8_t *seed)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    ctx->port.secret = seed;
    pqb_xmss_set_seed(ctx, seed + 2 * params->n);
    if (pqb_xmss_restores(ctx))
        pqb_xmss_begin(ctx, &ctx->seeded[1], PQB_MESSAGE, PQB_XMSS_PRF_KEYGEN, seed);
    pqb_xmss_place(ctx, top, params->d - 1u, 0);
}

static void write_public_key(uint8_t *out, const pqb_params *params, const uint8_t *seed,
                             const uint8_t *root)
{
    if (params->oid) {
        pqb_store32(out, params->oid);
        out += 4;
    }
    pqb_copy(out, root, params->n);
    pqb_copy(out + params->n, seed + 2 * params->n, params->n);
}

static void start_digest(pqb_ctx *ctx, const uint8_t *randomizer, const void *argument)
{
    const digest_key *key = argument;
    pqb_xmss_h_msg_init(ctx, randomizer, key->root, key->index);
}

/* treeSig, Algorithm 11: the key of `layer` signs `node`. Where there is no cache, `node` then
 * becomes its tree's root. */
static void tree_sig(pqb_ctx *ctx, uint8_t *signature, uint8_t *node, unsigned layer,
                       uint64_t index, const pqb_cache *cache)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n, chains = pqb_wots_len(params->n, params->lg_w);
    pqb_place at;

    pqb_xmss_place(ctx, &at, layer, index);
    signature += pqb_xmss_index_bytes(params) + n + layer * n * (chains + at.height);
    pqb_wots_sign(ctx, signature, &at, node);
    pqb_authenticate(ctx, signature + n * chains, node, &at, cache);
}

/* Writes the index and r, and gives the digest that the bottom layer signs. */
static pqb_status begin(pqb_ctx *ctx, uint8_t *signature, uint8_t *digest, const pqb_secret *secret,
                        const pqb_message *message, const pqb_sign_options *options)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n, index_bytes = pqb_xmss_index_bytes(params);
    digest_key key = {secret->cache.nodes, options->index};
    uint8_t *randomizer = signature + index_bytes;
    pqb_place top;

    if (pqb_high_bits(key.index, params->h))
        return PQB_BAD_ARGUMENT;
    open_top(ctx, &top, secret->seed);
    pqb_store(signature, key.index, index_bytes);
    pqb_xmss_begin(ctx, &ctx->message, PQB_MESSAGE, PQB_XMSS_PRF, secret->seed + n);
    pqb_hash_integer(ctx, &ctx->message, key.index, 32);
    pqb_hash_final(ctx, randomizer, n, &ctx->message);
    return pqb_rapid_digest(ctx, digest, randomizer, params->lg_w, message, options, start_digest,
                            &key);
}

static pqb_status sign(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                       const pqb_message *message, const pqb_sign_options *options)
{
    unsigned top = PQB_PARAMS(ctx)->d - 1u;
    uint8_t node[PQB_MAX_N];
    pqb_status status = begin(ctx, signature, node, secret, message, options);
    for (unsigned layer = 0; layer <= top && !status; layer++)
        tree_sig(ctx, signature, node, layer, options->index,
                   layer == top ? &secret->cache : NULL);
    return status;
}

static pqb_status open_tree(pqb_ctx *ctx, uint8_t *signature, const pqb_cache *tree,
                            const pqb_secret *secret, const pqb_cache *above, unsigned level,
                            uint64_t index)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    unsigned layer = params->d - 1u - level;
    pqb_harvest harvest = {NULL, 0, tree};
    uint8_t root[PQB_MAX_N];
    pqb_place at;

    if (pqb_high_bits(index, params->h))
        return PQB_BAD_ARGUMENT;
    open_top(ctx, &at, secret->seed);
    pqb_xmss_place(ctx, &at, layer, index);
    pqb_tree(ctx, root, &at, at.height, 0, &harvest);
    tree_sig(ctx, signature, root, layer + 1, index, above);
    return PQB_OK;
}

static pqb_status sign_bottom(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                              const pqb_cache *bottom, const pqb_message *message,
                              const pqb_sign_options *options)
{
    uint8_t digest[PQB_MAX_N];
    pqb_status status = begin(ctx, signature, digest, secret, message, options);
    if (!status)
        tree_sig(ctx, signature, digest, 0, options->index, bottom);
    return status;
}

const pqb_signer pqb_xmss_signer = {open_top, write_public_key, sign, open_tree, sign_bottom};
