/* FIPS 205, Algorithms 18 and 19. */
#include "host.h"
#include "slh_components.h"

void pqb_slh_open_top(pqb_ctx *ctx, pqb_place *top, const uint8_t *seed)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    ctx->port.secret = seed;
    pqb_slh_set_seed(ctx, seed + 2 * params->n);
    *top = (pqb_place){.layer = params->d - 1, .height = params->h / params->d, .lg_w = params->lg_w};
}

void pqb_slh_write_public_key(uint8_t *out, const pqb_params *params, const uint8_t *seed,
                              const uint8_t *root)
{
    pqb_copy(out, seed + 2 * params->n, params->n);
    pqb_copy(out + params->n, root, params->n);
}

/* RFC 2104. SK.prf is shorter than a block, so it is padded and never hashed. */
static void hmac_key(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *key, uint8_t pad)
{
    unsigned id = pqb_slh_wide_hash(PQB_PARAMS(ctx));
    uint8_t block[128];
    for (size_t i = 0; i < pqb_block_bytes(id); i++)
        block[i] = pad ^ (i < PQB_PARAMS(ctx)->n ? key[i] : 0);
    pqb_hash_open(ctx, hash, id, PQB_MESSAGE);
    pqb_hash_update(ctx, hash, block, pqb_block_bytes(id));
}

/* PRF_msg: SHAKE256 in section 11.1, and HMAC in section 11.2. A stateful set puts its `index` before
 * the message, and any other gives NULL. */
pqb_status pqb_slh_prf_msg(pqb_ctx *ctx, uint8_t *randomizer, const uint8_t *sk_prf,
                           const uint8_t *opt_rand, const uint8_t *index, const pqb_message *message)
{
    size_t n = PQB_PARAMS(ctx)->n;
    bool sha2 = PQB_PARAMS(ctx)->hash == PQB_SHA256;
    pqb_hash hash;

    if (sha2) {
        hmac_key(ctx, &hash, sk_prf, 0x36);
    } else {
        pqb_hash_open(ctx, &hash, PQB_SHAKE256, PQB_MESSAGE);
        pqb_hash_update(ctx, &hash, sk_prf, n);
    }
    pqb_hash_update(ctx, &hash, opt_rand, n);
    if (index)
        pqb_hash_update(ctx, &hash, index, pqb_slh_index_bytes(PQB_PARAMS(ctx)));
    pqb_status status = pqb_absorb_message(ctx, &hash, message);
    if (sha2) {
        uint8_t inner[64];
        size_t inner_bytes = pqb_block_bytes(hash.id) / 2;
        pqb_hash_final(ctx, inner, inner_bytes, &hash);
        hmac_key(ctx, &hash, sk_prf, 0x5c);
        pqb_hash_update(ctx, &hash, inner, inner_bytes);
    }
    pqb_hash_final(ctx, randomizer, n, &hash);
    return status;
}

/* Finds the digits that a one-time key signs for `value`, and their counter. It must be the lowest
 * that works, or two signatures could reveal two sets of digits. False if there is none. */
static bool find_digits(pqb_ctx *ctx, uint16_t *digits, uint32_t *found, const pqb_place *at,
                        const uint8_t *value)
{
    uint64_t counter = pqb_skip_failures(ctx, &(pqb_grinding){.at = at, .value = value}, UINT32_MAX);
    for (;; counter++) {
        if (counter > UINT32_MAX || pqb_cancelled(ctx))
            return false;
        if (pqb_one_time_digits(ctx, digits, value, at, (uint32_t)counter))
            break;
    }
    if (pqb_one_time_counter_bytes(PQB_PARAMS(ctx)))
        ctx->port.job->layer_tries += counter;
    *found = (uint32_t)counter;
    return true;
}

/* Algorithm 10, and then any counter. Where there is no cache, `node` comes out as the tree's root,
 * which falls out of building the path. */
pqb_status pqb_slh_xmss_sign(pqb_ctx *ctx, uint8_t *sig_xmss, uint8_t *node, const pqb_place *at,
                             const pqb_cache *cache)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t counter_bytes = pqb_one_time_counter_bytes(params);
    uint16_t digits[PQB_CHAIN_BATCH];
    uint32_t counter;

    pqb_copy(ctx->port.job->given[at->layer], node, params->n);
    if (!find_digits(ctx, digits, &counter, at, node))
        return pqb_cancelled(ctx) ? PQB_CANCELLED : PQB_BAD_PARAMS;
    pqb_wots_reveal(ctx, sig_xmss, at, digits, pqb_one_time_chains(params));
    if (counter_bytes)
        pqb_store32(sig_xmss + pqb_slh_xmss_bytes(params) - counter_bytes, counter);
    pqb_authenticate(ctx, sig_xmss + pqb_one_time_signature_bytes(params), node, at, cache);
    return PQB_OK;
}

/* Algorithm 12. The top tree's upper nodes come from `top`. */
static pqb_status ht_sign(pqb_ctx *ctx, uint8_t *sig_ht, uint8_t *node, pqb_place *at,
                          const pqb_cache *top)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_status status = PQB_OK;
    for (unsigned j = 0; j < params->d && !status; j++, sig_ht += pqb_slh_xmss_bytes(params)) {
        pqb_slh_ascend(at, params);
        status = pqb_slh_xmss_sign(ctx, sig_ht, node, at, j + 1 == params->d ? top : NULL);
    }
    return status;
}

/* Algorithm 19, slh_sign_internal. The message is read twice: for R, and then for the digest.
 * If the message's counter runs out, R is the opt_rand of a new one, so no message is unsignable. */
static pqb_status sign(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                       const pqb_message *message, const pqb_sign_options *options)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    uint32_t last = options->last_counter ? options->last_counter : UINT32_MAX;
    size_t n = params->n;
    uint8_t md[PQB_MAX_DIGEST], node[PQB_MAX_N];
    pqb_status status = PQB_INVALID;
    pqb_place at;

    if (options->opt_rand_bytes != n)
        return PQB_BAD_ARGUMENT;
    pqb_slh_open_top(ctx, &at, secret->seed);
    if (options->is_randomizer) {
        pqb_copy(signature, options->opt_rand, n);
        status = pqb_slh_digest(ctx, md, &at, signature, secret->cache.nodes, message, last);
    }
    for (const uint8_t *opt_rand = options->opt_rand; status == PQB_INVALID; opt_rand = signature)
        if (!(status = pqb_slh_prf_msg(ctx, signature, secret->seed + n, opt_rand, NULL, message)))
            status = pqb_slh_digest(ctx, md, &at, signature, secret->cache.nodes, message, last);
    if (status)
        return status;
    pqb_copy(ctx->port.job->digest, md, pqb_slh_digest_bytes(params));
    if (!pqb_few_time_sign(ctx, signature + n + pqb_few_time_counter_bytes(params), node, &at, md))
        return pqb_cancelled(ctx) ? PQB_CANCELLED : PQB_BAD_PARAMS;
    return ht_sign(ctx, signature + n + pqb_few_time_signature_bytes(params), node, &at,
                   &secret->cache);
}

/* The message's counter is taken from the signature, since any that works is as good as the lowest.
 * The top tree is left out, since no key signs its root. */
pqb_status pqb_slh_recheck(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                           const pqb_message *message)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t counter_bytes = pqb_few_time_counter_bytes(params);
    uint8_t md[PQB_MAX_DIGEST], node[PQB_MAX_N];
    uint16_t digits[PQB_CHAIN_BATCH];
    uint8_t *sig_few_time = signature + params->n;
    uint32_t counter;
    pqb_place at;

    pqb_slh_open_top(ctx, &at, secret->seed);
    pqb_slh_h_msg_init(ctx, signature, secret->cache.nodes);
    pqb_status status = pqb_absorb_message(ctx, &ctx->message, message);
    if (status)
        return status;
    if (counter_bytes) {
        pqb_slh_h_msg_counted(ctx, md, pqb_few_time_md_bytes(params), &at, signature, sig_few_time);
        ctx->port.job->message_tries = 1;
    } else {
        pqb_slh_h_msg_final(ctx, md, &at, signature);
    }
    if (!pqb_few_time_admits(params, md) ||
        !pqb_few_time_sign(ctx, sig_few_time + counter_bytes, node, &at, md))
        return PQB_INVALID;
    for (unsigned j = 0; j < params->d; j++) {
        pqb_slh_ascend(&at, params);
        if (!find_digits(ctx, digits, &counter, &at, node))
            return PQB_INVALID;
        if (j + 1 < params->d)
            pqb_tree(ctx, node, &at, at.height, 0, &(pqb_harvest){NULL, 0, NULL});
    }
    return PQB_OK;
}

const pqb_signer pqb_slh_signer = {pqb_slh_open_top, pqb_slh_write_public_key, sign, NULL, NULL};
