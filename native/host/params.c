/* The limits that keep every buffer and shift of the core in range. */
#include "host.h"
#include "lms.h"
#include "ml_dsa.h"
#include "slh_components.h"
#include "xmss.h"

static bool within(unsigned value, unsigned least, unsigned most)
{
    return least <= value && value <= most;
}

static bool layers_valid(const pqb_params *p)
{
    return within(p->d, 1, PQB_MAX_LAYERS) && p->h % p->d == 0 && within(p->h / p->d, 1, 30);
}

static bool lms_levels_valid(const pqb_params *p)
{
    if (!within(p->d, 1, p->hss ? PQB_MAX_LEVELS : 1))
        return false;
    for (unsigned level = 0; level < p->d; level++)
        if (!within(p->level[level].h, 1, 30) || !within(p->level[level].lg_w, 1, 8))
            return false;
    return true;
}

bool pqb_params_valid(const pqb_params *p)
{
    bool usual_n = p->n == 16 || p->n == 24 || p->n == 32;
    if (p->hash >= PQB_HASH_COUNT || p->hss > 1)
        return false;
    if ((p->few_time || p->one_time) &&
        (p->scheme != PQB_SLH_DSA || p->version != PQB_ROUND_3_1 || p->robust))
        return false;
    if ((p->len || p->wide_chains) && p->one_time != PQB_ONE_TIME_WOTS_C)
        return false;
    switch (PQB_SCHEME_OF(p)) {
    case PQB_SLH_DSA:
        return usual_n && (p->hash == PQB_SHA256 || p->hash == PQB_SHAKE256) && layers_valid(p) &&
               p->h - p->h / p->d <= 64 && p->version <= PQB_ROUND_3_0 && pqb_few_time_valid(p) &&
               pqb_one_time_valid(p) && pqb_slh_digest_bytes(p) <= PQB_MAX_DIGEST &&
               pqb_one_time_chains(p) * p->n <= PQB_MAX_MASK;
    case PQB_LMS: return usual_n && lms_levels_valid(p);
    case PQB_XMSS:
        return (usual_n || (p->n == 64 && p->robust && p->hash != PQB_SHA256)) && layers_valid(p) &&
               within(p->lg_w, 1, 8) && p->h <= 64;
    case PQB_ML_DSA: return p->k == 4 || p->k == 6 || p->k == 8;
    }
    return false;
}

size_t pqb_seed_bytes(const pqb_params *params)
{
    switch (PQB_SCHEME_OF(params)) {
    case PQB_SLH_DSA:
    case PQB_XMSS: return 3u * params->n;
    case PQB_LMS: return params->n + (size_t)PQB_LMS_ID_BYTES;
    case PQB_ML_DSA: break; /* is only verified */
    }
    return 0;
}

pqb_status pqb_sizes(size_t *public_key_bytes, size_t *signature_bytes, size_t *seed_bytes,
                     const pqb_params *params)
{
    if (!pqb_params_valid(params))
        return PQB_BAD_PARAMS;
    *public_key_bytes = pqb_public_key_bytes(params);
    *signature_bytes = pqb_signature_bytes(params);
    *seed_bytes = pqb_seed_bytes(params);
    return PQB_OK;
}

pqb_status pqb_make_well_formed(uint8_t *public_key, size_t public_key_bytes, uint8_t *signature,
                                size_t signature_bytes, const pqb_params *params)
{
    if (!pqb_params_valid(params))
        return PQB_BAD_PARAMS;
    if (public_key_bytes != pqb_public_key_bytes(params) ||
        signature_bytes != pqb_signature_bytes(params))
        return PQB_BAD_ARGUMENT;
    switch (PQB_SCHEME_OF(params)) {
    case PQB_SLH_DSA: /* has no typed field; a compact set's conditions need a signer */
        if (pqb_slh_index_bytes(params))
            pqb_store32(signature, (uint32_t)pqb_low_bits(pqb_load32(signature), params->h));
        break;
    case PQB_LMS: {
        const uint8_t *arbitrary = signature + 8;
        pqb_lms_signer.public_key(public_key, params, arbitrary, arbitrary);
        pqb_lms_write_types(signature, params);
        for (unsigned level = 0; level < params->d; level++) {
            uint8_t *q = signature + pqb_lms_level_offset(params, level);
            pqb_store32(q, (uint32_t)pqb_low_bits(pqb_load32(q), params->level[level].h));
        }
        break;
    }
    case PQB_XMSS: {
        size_t index_bytes = pqb_xmss_index_bytes(params);
        pqb_store(signature, pqb_low_bits(pqb_load(signature, index_bytes), params->h), index_bytes);
        if (params->oid)
            pqb_store32(public_key, params->oid);
        break;
    }
    case PQB_ML_DSA: {
        /* With the ends of each byte set to 0 and 1, no stored z is near either end of its range. */
        size_t hints = pqb_ml_dsa_hint_offset(params);
        for (size_t i = pqb_ml_dsa(params)->commitment_bytes; i < hints; i++)
            signature[i] = (signature[i] & 0x7e) | 0x01;
        pqb_zero(signature + hints, signature_bytes - hints);
        break;
    }
    }
    return PQB_OK;
}
