/* FIPS 205, Algorithms 18 and 19. */
#include "host.h"
#include "slh_components.h"

static void open_top(pqb_ctx *ctx, pqb_place *top, const uint8_t *seed)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    ctx->port.secret = seed;
    pqb_slh_set_seed(ctx, seed + 2 * params->n);
    *top = (pqb_place){.layer = params->d - 1, .height = params->h / params->d, .lg_w = params->lg_w};
}

static void write_public_key(uint8_t *out, const pqb_params *params, const uint8_t *seed,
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

/* PRF_msg: SHAKE256 in section 11.1, and HMAC in section 11.2. */
static pqb_status prf_msg(pqb_ctx *ctx, uint8_t *randomizer, const uint8_t *sk_prf,
                          const uint8_t *opt_rand, const pqb_message *message)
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

/* Writes the chain values and any counter of one layer. False if no counter was found. */
static bool one_time_sign(pqb_ctx *ctx, uint8_t *sig_xmss, const pqb_place *at, const uint8_t *value)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t counter_bytes = pqb_one_time_counter_bytes(params);
    uint8_t digits[PQB_CHAIN_BATCH];
    uint64_t counter = pqb_skip_failures(ctx, &(pqb_grinding){.at = at, .value = value}, UINT32_MAX);

    for (;; counter++) {
        if (counter > UINT32_MAX || pqb_cancelled(ctx))
            return false;
        if (pqb_one_time_digits(ctx, digits, value, at, (uint32_t)counter))
            break;
    }
    pqb_wots_reveal(ctx, sig_xmss, at, digits, pqb_one_time_chains(params));
    if (counter_bytes) {
        pqb_store32(sig_xmss + pqb_slh_xmss_bytes(params) - counter_bytes, (uint32_t)counter);
        ctx->port.job->layer_tries += counter;
    }
    return true;
}

/* Algorithm 12, with xmss_sign (Algorithm 10) as the loop's body. Each root falls out of building
 * its path, and the top tree's upper nodes come from `top`. */
static pqb_status ht_sign(pqb_ctx *ctx, uint8_t *sig_ht, uint8_t *node, pqb_place *at,
                          const pqb_cache *top)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    for (unsigned j = 0; j < params->d; j++, sig_ht += pqb_slh_xmss_bytes(params)) {
        pqb_slh_ascend(at, params);
        if (!one_time_sign(ctx, sig_ht, at, node))
            return pqb_cancelled(ctx) ? PQB_CANCELLED : PQB_BAD_PARAMS;
        pqb_authenticate(ctx, sig_ht + pqb_one_time_signature_bytes(params), node, at,
                         j + 1 == params->d ? top : NULL);
    }
    return PQB_OK;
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
    open_top(ctx, &at, secret->seed);
    for (const uint8_t *opt_rand = options->opt_rand; status == PQB_INVALID; opt_rand = signature)
        if (!(status = prf_msg(ctx, signature, secret->seed + n, opt_rand, message)))
            status = pqb_slh_digest(ctx, md, &at, signature, secret->cache.nodes, message, last);
    if (status)
        return status;
    if (!pqb_few_time_sign(ctx, signature + n + pqb_few_time_counter_bytes(params), node, &at, md))
        return pqb_cancelled(ctx) ? PQB_CANCELLED : PQB_BAD_PARAMS;
    return ht_sign(ctx, signature + n + pqb_few_time_signature_bytes(params), node, &at,
                   &secret->cache);
}

const pqb_signer pqb_slh_signer = {open_top, write_public_key, sign, NULL, NULL};
