/* Dispatch by switch, never by pointer: with constant parameters the other schemes drop out. */
#include "verify.h"

#include "schemes.h"

size_t pqb_public_key_bytes(const pqb_params *params)
{
    switch (PQB_SCHEME_OF(params)) {
    case PQB_SLH_DSA: return pqb_slh_public_key_bytes(params);
    case PQB_LMS: return pqb_lms_public_key_bytes(params);
    case PQB_XMSS: return pqb_xmss_public_key_bytes(params);
    case PQB_ML_DSA: return pqb_ml_dsa_public_key_bytes(params);
    }
    return 0;
}

size_t pqb_signature_bytes(const pqb_params *params)
{
    switch (PQB_SCHEME_OF(params)) {
    case PQB_SLH_DSA: return pqb_slh_signature_bytes(params);
    case PQB_LMS: return pqb_lms_signature_bytes(params);
    case PQB_XMSS: return pqb_xmss_signature_bytes(params);
    case PQB_ML_DSA: return pqb_ml_dsa_signature_bytes(params);
    }
    return 0;
}

/* The lengths are exact (FIPS 205, Algorithm 20; FIPS 204, section 3.6.2; RFC 8554, Algorithm 6a).
 * Offsets then come from the parameters, and but for ML-DSA's hints never from the input. */
bool pqb_verify_init(pqb_ctx *ctx, pqb_source public_key, size_t public_key_bytes,
                     pqb_source signature, size_t signature_bytes)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    return public_key_bytes == pqb_public_key_bytes(params) &&
           signature_bytes == pqb_signature_bytes(params) &&
           pqb_verify_init_sized(ctx, public_key, signature);
}

bool pqb_verify_init_sized(pqb_ctx *ctx, pqb_source public_key, pqb_source signature)
{
    ctx->public_key = public_key;
    ctx->signature = signature;
    switch (PQB_SCHEME_OF(PQB_PARAMS(ctx))) {
    case PQB_SLH_DSA: return pqb_slh_verify_init(ctx);
    case PQB_LMS: return pqb_lms_verify_init(ctx);
    case PQB_XMSS: return pqb_xmss_verify_init(ctx);
    case PQB_ML_DSA: return pqb_ml_dsa_verify_init(ctx);
    }
    return false;
}

void pqb_verify_update(pqb_ctx *ctx, const uint8_t *message, size_t length)
{
    pqb_hash_update(ctx, &ctx->message, message, length);
}

bool pqb_verify_final(pqb_ctx *ctx)
{
    switch (PQB_SCHEME_OF(PQB_PARAMS(ctx))) {
    case PQB_SLH_DSA: return pqb_slh_verify_final(ctx);
    case PQB_LMS: return pqb_lms_verify_final(ctx);
    case PQB_XMSS: return pqb_xmss_verify_final(ctx);
    case PQB_ML_DSA: return pqb_ml_dsa_verify_final(ctx);
    }
    return false;
}

/* chain: FIPS 205, Algorithm 5; RFC 8391, Algorithm 2; and the inner loop of RFC 8554, Algorithm
 * 4b. A verifier always runs to the end, which is w - 1 steps from the start. */
void pqb_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned from)
{
    for (unsigned step = from; step < pqb_chain_steps(PQB_PARAMS(ctx), at, chain); step++) {
        switch (PQB_SCHEME_OF(PQB_PARAMS(ctx))) {
        case PQB_SLH_DSA: pqb_slh_step(ctx, value, at, chain, step); break;
        case PQB_LMS: pqb_lms_step(ctx, value, at, chain, step); break;
        case PQB_XMSS: pqb_xmss_step(ctx, value, at, chain, step); break;
        case PQB_ML_DSA: break; /* has no chains */
        }
    }
}

void pqb_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
              const pqb_place *at, unsigned height, uint32_t index)
{
    switch (PQB_SCHEME_OF(PQB_PARAMS(ctx))) {
    case PQB_SLH_DSA: pqb_slh_node(ctx, out, left, right, at, height, index); break;
    case PQB_LMS: pqb_lms_node(ctx, out, left, right, at, height, index); break;
    case PQB_XMSS: pqb_xmss_node(ctx, out, left, right, at, height, index); break;
    case PQB_ML_DSA: break; /* has no trees */
    }
}

size_t pqb_run_address(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at, bool path,
                       uint32_t index, unsigned step)
{
    switch (PQB_SCHEME_OF(PQB_PARAMS(ctx))) {
    case PQB_SLH_DSA: return pqb_slh_run_address(ctx, out, at, path, index, step);
    case PQB_LMS: return pqb_lms_run_address(ctx, out, at, path, index, step);
    case PQB_XMSS: return pqb_xmss_run_address(ctx, out, at, path, index, step);
    case PQB_ML_DSA: break; /* has no runs */
    }
    return 0;
}

/* The loop that FIPS 205 has in Algorithms 11 and 17, RFC 8391 in Algorithm 13, and RFC 8554 in
 * Algorithm 6a. It reads at->height nodes. Bits of `index` above those number the FORS tree. */
void pqb_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index, pqb_source path)
{
    for (unsigned height = 1; height <= at->height; height++, path += PQB_PARAMS(ctx)->n) {
        const uint8_t *sibling = pqb_view(ctx, path, PQB_PARAMS(ctx)->n);
        bool on_right = index & 1;
        index >>= 1;
        pqb_node(ctx, node, on_right ? sibling : node, on_right ? node : sibling, at, height, index);
    }
}
