/* Valid signatures without a signer, for sets whose keys would take hours to make.
 *
 * The verifier runs on random bytes, and where it compares, the expected value is overwritten with
 * the computed one. That is all that LMS needs. In the other schemes the compared value feeds back
 * into the computation, which must first be made not to depend on it:
 *   XMSS     the top one-time key really signs, so that any digest leads to the same root;
 *   SLH-DSA  the same, for a few leaves, and a randomizer is sought that selects one of them;
 *   ML-DSA   t1 is zero, so that the challenge drops out.
 * No secret key belongs to a specimen. It is fit for testing a verifier and for nothing else. */
#include <stdlib.h>

#include "ml_dsa.h"
#include "slh_components.h"
#include "survey.h"

typedef struct {
    pqb_ctx ctx; /* first, so that the port functions can find the rest */
    uint8_t *public_key, *signature;
    const uint8_t *message;
    size_t message_bytes;
    unsigned flaw;
    bool advance; /* the next chain that can be */
} specimen;

static uint8_t *chain_value(const specimen *s, const pqb_place *at, unsigned chain)
{
    return s->signature + pqb_chain_offset(s->ctx.port.params, at, chain);
}

/* The address of a step differs from chain to chain, so one arbitrary start serves them all. */
static void walk_from_start(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                            unsigned steps)
{
    memcpy(value, ctx->seed, ctx->port.params->n);
    value[0] ^= (uint8_t)chain;
    for (unsigned number = 0; number < steps; number++)
        pqb_step(ctx, value, at, chain, number);
}

void pqb_port_chains(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at,
                     unsigned first, unsigned count, const uint16_t *digits)
{
    if (ctx->port.survey)
        return pqb_survey_chain(ctx, values[0], at, first, digits[0]);
    specimen *s = (specimen *)ctx;
    const pqb_params *params = ctx->port.params;
    uint8_t *signed_value = chain_value(s, at, first);
    (void)count;
    if (params->scheme != PQB_LMS && at->layer == params->d - 1)
        walk_from_start(ctx, signed_value, at, first, digits[0]);
    memcpy(values[0], signed_value, params->n);
    pqb_chain(ctx, values[0], at, first, digits[0]);
    if (s->advance && digits[0] < (1u << at->lg_w) - 1) {
        pqb_step(ctx, signed_value, at, first, digits[0]);
        s->advance = false;
    }
}

void pqb_port_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                    const uint8_t *path)
{
    if (ctx->port.survey)
        return pqb_survey_climb(ctx, node, at, index, path);
    pqb_climb(ctx, node, at, index, path);
}

/* Compact SPHINCS+ has no specimens: nothing is quicker than its signer. It is only surveyed. */
void pqb_port_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index)
{
    const pqb_survey *survey = ctx->port.survey;
    survey->node(out);
    pqb_node(ctx, out, left, right, at, height, index);
}

void pqb_port_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                   unsigned from, unsigned end)
{
    const pqb_survey *survey = ctx->port.survey;
    uint8_t start[PQB_MAX_N];
    unsigned second = from < end ? from + 1 : end;
    memcpy(start, value, ctx->port.params->n);
    pqb_slh_walk(ctx, value, at, chain, from, second);
    survey->walk(start, value);
    pqb_slh_walk(ctx, value, at, chain, second, end);
}

void pqb_port_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, const pqb_graph_address *parent)
{
    pqb_slh_join(ctx, out, left, right, at, parent);
}

void pqb_port_ground(pqb_ctx *ctx, uint8_t *digest, size_t length, bool of_message)
{
    (void)ctx, (void)digest, (void)length, (void)of_message;
}

bool pqb_port_match(pqb_ctx *ctx, const uint8_t *computed, const uint8_t *expected, size_t length)
{
    if (ctx->port.survey)
        return !memcmp(computed, expected, length);
    specimen *s = (specimen *)ctx;
    const pqb_params *params = ctx->port.params;
    uint8_t *own = (uint8_t *)expected; /* it lies in the specimen's key or signature */
    if (params->scheme == PQB_SLH_DSA || params->scheme == PQB_XMSS) /* or is the root's copy */
        own = s->public_key + pqb_public_key_bytes(params) -
              (params->scheme == PQB_XMSS ? 2 : 1) * length;
    if (params->scheme == PQB_ML_DSA) /* or the commitment's */
        own = s->signature;
    memcpy(own, computed, length);
    if (params->scheme == PQB_ML_DSA ||
        (uintptr_t)own - (uintptr_t)s->public_key < pqb_public_key_bytes(params)) {
        own[0] ^= s->flaw == PQB_FIRST_BYTE;
        own[length - 1] ^= s->flaw == PQB_LAST_BYTE;
    }
    return true;
}

/* Gives w1 as it is for t1 = 0, and begins mu with the tr of the key as it is (FIPS 204, Algorithm 8). */
static bool ml_dsa_init_without_t1(specimen *s)
{
    pqb_ctx *ctx = &s->ctx;
    uint8_t tr[64], key[32 + 320 * 8] = {0};
    memcpy(key, s->public_key, 32);
    if (!pqb_verify_init_sized(ctx, key, s->signature))
        return false;
    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE256, PQB_KEY);
    pqb_hash_update(ctx, &ctx->message, s->public_key, pqb_public_key_bytes(ctx->port.params));
    pqb_hash_final(ctx, tr, sizeof tr, &ctx->message);
    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE256, PQB_MESSAGE);
    pqb_hash_update(ctx, &ctx->message, tr, sizeof tr);
    return true;
}

static bool absorb(specimen *s)
{
    bool open = s->flaw == PQB_NO_CHALLENGE
                    ? ml_dsa_init_without_t1(s)
                    : pqb_verify_init_sized(&s->ctx, s->public_key, s->signature);
    /* ML-DSA's init does all of its work before it refuses a long response. */
    if (!open && s->flaw != PQB_LONG_RESPONSE && s->flaw != PQB_AS_EDITED)
        return false;
    pqb_verify_update(&s->ctx, s->message, s->message_bytes);
    return true;
}

/* FIPS 205, Algorithm 6 */
static void wots_pk_gen(pqb_ctx *ctx, uint8_t *leaf, const pqb_place *at)
{
    unsigned len = pqb_wots_len(ctx->port.params->n, at->lg_w);
    pqb_slh_tweak ends;
    pqb_slh_t_init(ctx, &ends, at, PQB_WOTS_PK, len);
    for (unsigned chain = 0; chain < len; chain++) {
        walk_from_start(ctx, leaf, at, chain, (1u << at->lg_w) - 1);
        pqb_slh_tweak_update(ctx, &ends, leaf);
    }
    pqb_slh_t_final(ctx, leaf);
}

/* Counts the randomizer up until the digest selects a top leaf below `leaves`, and gives it. */
static uint32_t slh_seek(specimen *s, uint32_t leaves)
{
    const pqb_params *params = s->ctx.port.params;
    uint8_t digest[PQB_MAX_DIGEST];
    pqb_place at;
    do {
        pqb_store(s->signature, pqb_load(s->signature, 8) + 1, 8);
        pqb_slh_h_msg_init(&s->ctx, s->signature, s->public_key + params->n);
        pqb_verify_update(&s->ctx, s->message, s->message_bytes);
        pqb_slh_h_msg_final(&s->ctx, digest, &at, s->signature);
        for (unsigned layer = 0; layer < params->d; layer++)
            pqb_slh_ascend(&at, params);
    } while (at.leaf >= leaves);
    return at.leaf;
}

/* The top tree's first leaves are real, and the rest of their path is whatever lay there. */
static bool slh_prepare(specimen *s, unsigned lg_leaves)
{
    pqb_ctx *ctx = &s->ctx;
    const pqb_params *params = ctx->port.params;
    pqb_place top = {.layer = params->d - 1, .height = params->h / params->d, .lg_w = params->lg_w};
    uint8_t *path = chain_value(s, &top, pqb_wots_len(params->n, params->lg_w));
    uint32_t leaves = UINT32_C(1) << lg_leaves;
    uint8_t(*nodes)[PQB_MAX_N] = calloc(2 * (size_t)leaves, sizeof *nodes); /* the root is 1 */
    if (!nodes)
        return false;

    pqb_slh_set_seed(ctx, s->public_key);
    for (top.leaf = 0; top.leaf < leaves; top.leaf++)
        wots_pk_gen(ctx, nodes[leaves + top.leaf], &top);
    for (unsigned height = 1; height <= lg_leaves; height++)
        for (uint32_t row = leaves >> height, r = row; r < 2 * row; r++)
            pqb_node(ctx, nodes[r], nodes[2 * r], nodes[2 * r + 1], &top, height, r - row);
    for (unsigned height = lg_leaves; height < top.height; height++)
        pqb_node(ctx, nodes[1], nodes[1], path + height * params->n, &top, height + 1, 0);
    pqb_port_match(ctx, nodes[1], s->public_key + params->n, params->n);

    for (uint32_t r = leaves + slh_seek(s, leaves); r > 1; r /= 2, path += params->n)
        memcpy(path, nodes[r ^ 1], params->n);
    free(nodes);
    return true;
}

/* Sets the first coefficient of z, which is stored as gamma1 - z in 18 or 20 bits. */
static void ml_dsa_store_response(specimen *s, unsigned stored)
{
    const pqb_ml_dsa_set *set = pqb_ml_dsa(s->ctx.port.params);
    uint8_t *z = s->signature + set->commitment_bytes;
    z[0] = (uint8_t)stored;
    z[1] = 0;
    z[2] &= (uint8_t)(0xff << (set->lg_gamma1 + 1 - 16));
}

/* Two hints in each row, and the largest response that is allowed, or the least that is not. */
static void ml_dsa_prepare(specimen *s)
{
    const pqb_params *params = s->ctx.port.params;
    const pqb_ml_dsa_set *set = pqb_ml_dsa(params);
    uint8_t *hints = s->signature + pqb_ml_dsa_hint_offset(params);
    memset(s->public_key + 32, 0, pqb_public_key_bytes(params) - 32);
    for (unsigned row = 0; row < params->k; row++) {
        hints[2 * row] = (uint8_t)row;
        hints[2 * row + 1] = (uint8_t)(255 - row);
        hints[set->omega + row] = (uint8_t)(2 * row + 2);
    }
    ml_dsa_store_response(s, set->beta + (s->flaw != PQB_LONG_RESPONSE));
}

/* Makes the compared value independent of what is compared, as the head of this file says. */
static bool prepare(specimen *s, unsigned lg_leaves)
{
    switch (PQB_SCHEME_OF(s->ctx.port.params)) {
    case PQB_SLH_DSA: return slh_prepare(s, lg_leaves);
    case PQB_LMS: return true;
    case PQB_XMSS: return absorb(s) && pqb_verify_final(&s->ctx); /* for the root */
    case PQB_ML_DSA: ml_dsa_prepare(s); return true;
    }
    return false;
}

int pqb_bench_specimen(uint8_t *public_key, uint8_t *signature, const pqb_params *params,
                       const uint8_t *message, size_t message_bytes, unsigned lg_leaves,
                       unsigned flaw)
{
    specimen s = {{.port.params = params}, public_key, signature, message, message_bytes, flaw, false};
    bool edited = flaw == PQB_AS_EDITED || flaw == PQB_NO_CHALLENGE;
    if ((!edited && !prepare(&s, lg_leaves)) || !absorb(&s))
        return 0;
    s.advance = flaw == PQB_CHAIN_AHEAD;
    return pqb_verify_final(&s.ctx);
}
