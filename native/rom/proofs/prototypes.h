/* schemes.h declares its functions through typedefs. CBMC 6.6 takes such a function for a variable,
 * and crashes once it has applied a loop's invariant. A plain declaration beforehand prevents that. */
#ifndef PQB_PROTOTYPES_H
#define PQB_PROTOTYPES_H

#include "context.h"

#define DECLARE_SCHEME(scheme)                                  \
    size_t scheme##_public_key_bytes(const pqb_params *params); \
    size_t scheme##_signature_bytes(const pqb_params *params);  \
    bool scheme##_verify_init(pqb_ctx *ctx);                    \
    bool scheme##_verify_final(pqb_ctx *ctx)

#define DECLARE_RUNS(scheme)                                                                  \
    void scheme##_step(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,     \
                       unsigned step);                                                        \
    void scheme##_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right, \
                       const pqb_place *at, unsigned height, uint32_t index);                 \
    size_t scheme##_run_address(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at,     \
                                bool path, uint32_t index, unsigned step)

DECLARE_SCHEME(pqb_lms);
DECLARE_SCHEME(pqb_xmss);
DECLARE_SCHEME(pqb_slh);
DECLARE_SCHEME(pqb_ml_dsa);
DECLARE_RUNS(pqb_lms);
DECLARE_RUNS(pqb_xmss);
DECLARE_RUNS(pqb_slh);

#endif
