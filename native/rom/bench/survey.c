/* Taking a valid signature apart, so that invalid inputs can be fitted to it. */
#include "survey.h"

#include "../verifier/sha2_variants.h"
#include "lms.h"
#include "slh_components.h"
#include "xmss.h"

_Static_assert(PQB_SURVEY_VALUE_BYTES == PQB_MAX_N, "a survey holds values of any set");

size_t pqb_chain_offset(const pqb_params *p, const pqb_place *at, unsigned chain)
{
    size_t first = 0; /* where the chains would start without the randomizer's n bytes */
    switch (PQB_SCHEME_OF(p)) {
    case PQB_SLH_DSA:
        first = pqb_few_time_signature_bytes(p) + at->layer * pqb_slh_xmss_bytes(p);
        break;
    case PQB_LMS: first = pqb_lms_level_offset(p, p->d - 1u - at->layer) + 8; break;
    case PQB_XMSS:
        first = pqb_xmss_index_bytes(p) +
                at->layer * p->n * (size_t)(pqb_wots_len(p->n, at->lg_w) + at->height);
        break;
    case PQB_ML_DSA: break; /* has no chains */
    }
    return first + (1 + chain) * p->n;
}

void pqb_step(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned number)
{
    switch (PQB_SCHEME_OF(ctx->port.params)) {
    case PQB_SLH_DSA: pqb_slh_step(ctx, value, at, chain, number); break;
    case PQB_LMS: pqb_lms_step(ctx, value, at, chain, number); break;
    case PQB_XMSS: pqb_xmss_step(ctx, value, at, chain, number); break;
    case PQB_ML_DSA: break;
    }
}

void pqb_survey_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                      unsigned from)
{
    const pqb_survey *survey = ctx->port.survey;
    size_t n = ctx->port.params->n;
    unsigned steps = pqb_chain_steps(ctx->port.params, at, chain) - from;
    pqb_seen_chain seen = {.offset = (uint32_t)pqb_chain_offset(ctx->port.params, at, chain),
                           .number = chain,
                           .lg_w = pqb_chain_bits(ctx->port.params, at, chain),
                           .steps = steps < 255 ? steps : 255};
    memcpy(seen.signed_value, ctx->port.signed_value, n);
    memcpy(seen.values, value, n);
    for (unsigned taken = 1; taken <= steps; taken++) {
        pqb_step(ctx, value, at, chain, from + taken - 1);
        memcpy(seen.values + (taken < 255 ? taken : 255) * n, value, n);
    }
    survey->chain(&seen);
}

void pqb_survey_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                      const uint8_t *path)
{
    const pqb_survey *survey = ctx->port.survey;
    pqb_seen_path seen = {.offset = (uint32_t)(path - ctx->signature),
                          .height = at->height,
                          .index = index,
                          .leaf = at->leaf,
                          .tree = at->tree,
                          .few_time = at->fors};
    memcpy(seen.start, node, ctx->port.params->n);
    pqb_climb(ctx, node, at, index, path);
    memcpy(seen.root, node, ctx->port.params->n);
    survey->path(&seen);
}

int pqb_bench_survey(const pqb_survey *survey, const pqb_params *params, const uint8_t *public_key,
                     const uint8_t *signature, const uint8_t *message, size_t message_bytes)
{
    pqb_ctx ctx = {.port = {.params = params, .survey = survey}};
    if (!pqb_verify_init_sized(&ctx, public_key, signature))
        return 0;
    survey->message(ctx.message.id, ctx.message.state.bytes, ctx.message.length);
    pqb_verify_update(&ctx, message, message_bytes);
    return pqb_verify_final(&ctx);
}

void pqb_bench_fors_node(uint8_t *node, const pqb_params *params, const uint8_t *public_key,
                         const pqb_seen_path *path, uint32_t index, unsigned height,
                         const uint8_t *opening)
{
    pqb_ctx ctx = {.port.params = params};
    pqb_place at = {.tree = path->tree, .leaf = path->leaf, .height = (uint8_t)height, .fors = true};
    pqb_slh_set_seed(&ctx, public_key);
    pqb_slh_fors_leaf(&ctx, node, opening, &at, index);
    pqb_climb(&ctx, node, &at, index, opening + params->n);
}

void pqb_bench_prehash_start(uint8_t *state, unsigned id, unsigned arc)
{
    pqb_hash hash;
    pqb_hash_open(NULL, &hash, id, PQB_MESSAGE);
    pqb_sha2_variant_start(&hash.state, arc);
    memcpy(state, &hash.state, sizeof hash.state);
}
