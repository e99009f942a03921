/* The signer of stateful WOTS+C. core/slh_index.h has the bytes. */
#include "host.h"
#include "slh_components.h"

/* The one-time key of `layer` that `index` lies under. */
static pqb_place place_of(const pqb_params *params, unsigned layer, uint32_t index)
{
    pqb_place at;
    pqb_index_place(&at, params, index);
    do
        pqb_slh_ascend(&at, params);
    while (at.layer < layer);
    return at;
}

/* The key of `layer` signs `node`. Where there is no cache, `node` then becomes its tree's root. */
static pqb_status sign_layer(pqb_ctx *ctx, uint8_t *signature, uint8_t *node, unsigned layer,
                             uint64_t index, const pqb_cache *cache)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_place at = place_of(params, layer, (uint32_t)index);
    signature += pqb_slh_index_bytes(params) + params->n + layer * pqb_slh_xmss_bytes(params);
    return pqb_slh_xmss_sign(ctx, signature, node, &at, cache);
}

/* Writes the index and R, and gives the value that the bottom layer signs. Whoever chooses the
 * message must not be able to foresee R, or a collision in H_msg would be a forgery. */
static pqb_status begin(pqb_ctx *ctx, uint8_t *signature, uint8_t *value, const pqb_secret *secret,
                        const pqb_message *message, const pqb_sign_options *options)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n, index_bytes = pqb_slh_index_bytes(params);
    const uint8_t *opt_rand = options->opt_rand_bytes ? options->opt_rand : secret->seed + 2 * n;
    uint8_t *randomizer = signature + index_bytes;
    pqb_status status = PQB_OK;
    pqb_place at;

    if (pqb_high_bits(options->index, params->h) || options->trials != 1 || options->counter ||
        ((options->opt_rand_bytes || options->is_randomizer) && options->opt_rand_bytes != n))
        return PQB_BAD_ARGUMENT;
    pqb_slh_open_top(ctx, &at, secret->seed);
    pqb_store32(signature, (uint32_t)options->index);
    if (options->is_randomizer)
        pqb_copy(randomizer, opt_rand, n);
    else if ((status = pqb_slh_prf_msg(ctx, randomizer, secret->seed + n, opt_rand, signature, message)))
        return status;
    pqb_slh_h_msg_init(ctx, randomizer, secret->cache.nodes);
    pqb_hash_update(ctx, &ctx->message, signature, index_bytes);
    if (!(status = pqb_absorb_message(ctx, &ctx->message, message)))
        pqb_slh_h_msg_final(ctx, value, &at, randomizer);
    return status;
}

static pqb_status sign(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                       const pqb_message *message, const pqb_sign_options *options)
{
    unsigned top = PQB_PARAMS(ctx)->d - 1u;
    uint8_t node[PQB_MAX_N];
    pqb_status status = begin(ctx, signature, node, secret, message, options);
    for (unsigned layer = 0; layer <= top && !status; layer++)
        status = sign_layer(ctx, signature, node, layer, options->index,
                            layer == top ? &secret->cache : NULL);
    return status;
}

static pqb_status open_tree(pqb_ctx *ctx, uint8_t *signature, const pqb_cache *tree,
                            const pqb_secret *secret, const pqb_cache *above, unsigned level,
                            uint64_t index)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    unsigned layer = params->d - 1u - level;
    uint8_t root[PQB_MAX_N];
    pqb_place at;

    if (pqb_high_bits(index, params->h))
        return PQB_BAD_ARGUMENT;
    pqb_slh_open_top(ctx, &at, secret->seed);
    at = place_of(params, layer, (uint32_t)index);
    pqb_tree(ctx, root, &at, at.height, 0, &(pqb_harvest){NULL, 0, tree});
    return sign_layer(ctx, signature, root, layer + 1, index, above);
}

static pqb_status sign_bottom(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                              const pqb_cache *bottom, const pqb_message *message,
                              const pqb_sign_options *options)
{
    uint8_t value[PQB_MAX_N];
    pqb_status status = begin(ctx, signature, value, secret, message, options);
    return status ? status : sign_layer(ctx, signature, value, 0, options->index, bottom);
}

const pqb_signer pqb_indexed_signer = {pqb_slh_open_top, pqb_slh_write_public_key, sign, open_tree,
                                       sign_bottom};
