/* Key generation, and the steps of signing that the schemes share. */
#include "host.h"

static const pqb_signer *find_signer(const pqb_params *params)
{
    switch (PQB_SCHEME_OF(params)) {
    case PQB_SLH_DSA:
        return params->few_time == PQB_FEW_TIME_INDEX ? &pqb_indexed_signer : &pqb_slh_signer;
    case PQB_LMS: return &pqb_lms_signer;
    case PQB_XMSS: return &pqb_xmss_signer;
    case PQB_ML_DSA: break; /* is only verified */
    }
    return NULL;
}

static bool cache_fits(const pqb_params *params, const pqb_cache *cache, unsigned level)
{
    unsigned height = params->scheme == PQB_LMS ? params->level[level].h : params->h / params->d;
    return cache->depth <= height &&
           cache->length == ((UINT64_C(2) << cache->depth) - 1) * params->n;
}

static pqb_status check_secret(pqb_ctx *ctx, pqb_job *job, const pqb_secret *secret)
{
    const pqb_params *params = &job->params;
    pqb_status status = pqb_start(ctx, job);
    if (status || !find_signer(params))
        return status ? status : PQB_BAD_PARAMS;
    bool fits = !job->imposed && secret->seed_bytes == pqb_seed_bytes(params) &&
                cache_fits(params, &secret->cache, 0);
    return fits ? PQB_OK : PQB_BAD_ARGUMENT;
}

PQB_OWN_FRAME static pqb_status grow(pqb_secret *secret, pqb_job *job, unsigned split,
                                     uint32_t which)
{
    pqb_harvest harvest = {NULL, 0, &secret->cache};
    uint8_t root[PQB_MAX_N];
    pqb_place top;
    pqb_ctx ctx;
    pqb_status status = check_secret(&ctx, job, secret);
    if (status || split > secret->cache.depth || which >> split)
        return status ? status : PQB_BAD_ARGUMENT;
    find_signer(&job->params)->open(&ctx, &top, secret->seed);
    pqb_tree(&ctx, root, &top, top.height - split, which, &harvest);
    return pqb_cancelled(&ctx) ? PQB_CANCELLED : PQB_OK;
}

PQB_OWN_FRAME static pqb_status join(uint8_t *public_key, size_t public_key_bytes,
                                     pqb_secret *secret, pqb_job *job, unsigned split)
{
    const pqb_cache *cache = &secret->cache;
    const pqb_signer *signer = find_signer(&job->params);
    pqb_ctx ctx;
    pqb_status status = check_secret(&ctx, job, secret);
    if (status || split > cache->depth || public_key_bytes != pqb_public_key_bytes(&job->params))
        return status ? status : PQB_BAD_ARGUMENT;
    if (split) {
        pqb_place top;
        signer->open(&ctx, &top, secret->seed);
        for (unsigned height = top.height - split + 1; height <= top.height; height++)
            for (uint32_t i = 0; i < UINT32_C(1) << (top.height - height); i++)
                pqb_node(&ctx, pqb_cached(&ctx, cache, &top, height, i),
                         pqb_cached(&ctx, cache, &top, height - 1, 2 * i),
                         pqb_cached(&ctx, cache, &top, height - 1, 2 * i + 1), &top, height, i);
    }
    signer->public_key(public_key, &job->params, secret->seed, cache->nodes);
    return PQB_OK;
}

/* A one-time key may by now have signed a half-built root, which must never leave. */
static pqb_status release(uint8_t *signature, const pqb_ctx *ctx, pqb_status status)
{
    if (!status && pqb_cancelled(ctx))
        status = PQB_CANCELLED;
    if (status)
        pqb_zero(signature, pqb_signature_bytes(PQB_PARAMS(ctx)));
    return status;
}

/* Without `bottom`, every level signs. */
PQB_OWN_FRAME static pqb_status sign(uint8_t *signature, size_t signature_bytes, pqb_job *job,
                                     const pqb_secret *secret, const pqb_cache *bottom,
                                     const pqb_message *message, const pqb_sign_options *options)
{
    const pqb_signer *signer = find_signer(&job->params);
    pqb_ctx ctx;
    pqb_status status = check_secret(&ctx, job, secret);
    if (status || signature_bytes != pqb_signature_bytes(&job->params))
        return status ? status : PQB_BAD_ARGUMENT;
    if (!bottom)
        return release(signature, &ctx, signer->sign(&ctx, signature, secret, message, options));
    if (!signer->sign_bottom || !cache_fits(&job->params, bottom, job->params.d - 1u))
        return PQB_BAD_ARGUMENT;
    status = signer->sign_bottom(&ctx, signature, secret, bottom, message, options);
    return release(signature, &ctx, status);
}

PQB_OWN_FRAME static pqb_status open_tree(uint8_t *signature, size_t signature_bytes,
                                          const pqb_cache *tree, pqb_job *job,
                                          const pqb_secret *secret, const pqb_cache *above,
                                          unsigned level, uint64_t index)
{
    const pqb_params *params = &job->params;
    const pqb_signer *signer = find_signer(params);
    pqb_ctx ctx;
    pqb_status status = check_secret(&ctx, job, secret);
    if (status || signature_bytes != pqb_signature_bytes(params))
        return status ? status : PQB_BAD_ARGUMENT;
    if (!signer->open_tree || !level || level >= params->d || !cache_fits(params, tree, level) ||
        !cache_fits(params, above, level - 1))
        return PQB_BAD_ARGUMENT;
    status = signer->open_tree(&ctx, signature, tree, secret, above, level, index);
    return release(signature, &ctx, status);
}

PQB_OWN_FRAME static pqb_status recheck(uint8_t *copy, size_t signature_bytes, pqb_job *job,
                                        const pqb_secret *secret, const pqb_message *message)
{
    pqb_ctx ctx;
    pqb_status status = check_secret(&ctx, job, secret);
    if (status || find_signer(&job->params) != &pqb_slh_signer ||
        signature_bytes != pqb_signature_bytes(&job->params))
        return status ? status : PQB_BAD_ARGUMENT;
    status = pqb_slh_recheck(&ctx, copy, secret, message);
    pqb_zero(copy, signature_bytes);
    return pqb_cancelled(&ctx) ? PQB_CANCELLED : status;
}

static pqb_status wiped(pqb_status status)
{
    pqb_wipe_stack();
    return status;
}

pqb_status pqb_grow(pqb_secret *secret, pqb_job *job, unsigned split, uint32_t which)
{
    return wiped(grow(secret, job, split, which));
}

pqb_status pqb_join(uint8_t *public_key, size_t public_key_bytes, pqb_secret *secret, pqb_job *job,
                    unsigned split)
{
    return wiped(join(public_key, public_key_bytes, secret, job, split));
}

pqb_status pqb_sign(uint8_t *signature, size_t signature_bytes, pqb_job *job,
                    const pqb_secret *secret, const pqb_message *message,
                    const pqb_sign_options *options)
{
    return wiped(sign(signature, signature_bytes, job, secret, NULL, message, options));
}

pqb_status pqb_recheck(uint8_t *copy, size_t signature_bytes, pqb_job *job, const pqb_secret *secret,
                       const pqb_message *message)
{
    return wiped(recheck(copy, signature_bytes, job, secret, message));
}

pqb_status pqb_open_tree(uint8_t *signature, size_t signature_bytes, const pqb_cache *tree,
                         pqb_job *job, const pqb_secret *secret, const pqb_cache *above,
                         unsigned level, uint64_t index)
{
    return wiped(open_tree(signature, signature_bytes, tree, job, secret, above, level, index));
}

pqb_status pqb_sign_bottom(uint8_t *signature, size_t signature_bytes, pqb_job *job,
                           const pqb_secret *secret, const pqb_cache *bottom,
                           const pqb_message *message, const pqb_sign_options *options)
{
    if (!bottom)
        return PQB_BAD_ARGUMENT;
    return wiped(sign(signature, signature_bytes, job, secret, bottom, message, options));
}

void pqb_authenticate(pqb_ctx *ctx, uint8_t *path, uint8_t *root, const pqb_place *at,
                      const pqb_cache *cache)
{
    size_t n = PQB_PARAMS(ctx)->n;
    unsigned height = at->height - (cache ? cache->depth : 0);
    pqb_harvest harvest = {path, at->leaf, NULL};
    pqb_tree(ctx, root, at, height, at->leaf >> height, &harvest);
    for (; height < at->height; height++)
        pqb_copy(path + height * n, pqb_cached(ctx, cache, at, height, (at->leaf >> height) ^ 1), n);
}
