/* The ML-DSA verifier: FIPS 204. */
#ifndef PQB_ML_DSA_H
#define PQB_ML_DSA_H

#include "schemes.h"

enum { PQB_MU_BYTES = 64 };

/* A column of Table 1. Its k is in pqb_params, and q and d = 13 are the same for all. */
typedef struct {
    uint8_t l, tau, omega, beta;
    uint8_t commitment_bytes; /* lambda / 4 */
    uint8_t lg_gamma1;
    uint8_t high_values; /* (q - 1) / (2 gamma2) */
    int32_t gamma2;
} pqb_ml_dsa_set;

/* Table 1, for k = 4, 6 and 8 */
static inline const pqb_ml_dsa_set *pqb_ml_dsa(const pqb_params *params)
{
    static const pqb_ml_dsa_set sets[] = {
        {4, 39, 80, 78, 32, 17, 44, 95232},
        {5, 49, 55, 196, 48, 19, 16, 261888},
        {7, 60, 75, 120, 64, 19, 16, 261888},
    };
    return &sets[params->k / 2 - 2];
}

/* Algorithm 26: the commitment hash, z, and then the hints from this offset. */
static inline size_t pqb_ml_dsa_hint_offset(const pqb_params *params)
{
    const pqb_ml_dsa_set *set = pqb_ml_dsa(params);
    return set->commitment_bytes + 32u * set->l * (set->lg_gamma1 + 1u);
}

/* The init learns that z is too long only after its hashing. Where a signature cannot change, this
 * can refuse it first. The signature must have the set's length. */
bool pqb_ml_dsa_response_is_short(pqb_ctx *ctx, pqb_source signature);

/* In place of the final step, for a caller that computed mu elsewhere. The init must still have
 * passed, since it computes w1, and checks the hints and the norm of z. */
bool pqb_ml_dsa_verify_mu(pqb_ctx *ctx, const uint8_t mu[PQB_MU_BYTES]);

#endif
