/* What each scheme supplies to verify.c, where verify.h describes it. A build links one or all. */
#ifndef PQB_SCHEMES_H
#define PQB_SCHEMES_H

#include "hash.h"

/* A typecode, count or counter of the key or the signature. */
#define pqb_read32(ctx, from) pqb_load32(pqb_view((ctx), (from), 4))

/* Every scheme: the exact lengths, and the two halves of its verifier. The first half checks the
 * typed fields and opens ctx->message; the second runs once that has absorbed the message. */
typedef size_t pqb_size_fn(const pqb_params *params);
typedef bool pqb_phase_fn(pqb_ctx *ctx);
/* Hash-based schemes: one step of a chain, in place, and what pqb_node and pqb_run_address do. */
typedef void pqb_step_fn(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                         unsigned step);
typedef void pqb_node_fn(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                         const pqb_place *at, unsigned height, uint32_t index);
typedef size_t pqb_run_fn(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at, bool path,
                          uint32_t index, unsigned step);

pqb_size_fn pqb_slh_public_key_bytes, pqb_slh_signature_bytes;
pqb_phase_fn pqb_slh_verify_init, pqb_slh_verify_final;
pqb_step_fn pqb_slh_step;
pqb_node_fn pqb_slh_node;
pqb_run_fn pqb_slh_run_address;
void pqb_slh_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                  unsigned from, unsigned end);
void pqb_slh_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                  const pqb_place *at, const pqb_graph_address *parent);

pqb_size_fn pqb_lms_public_key_bytes, pqb_lms_signature_bytes;
pqb_phase_fn pqb_lms_verify_init, pqb_lms_verify_final;
pqb_step_fn pqb_lms_step;
pqb_node_fn pqb_lms_node;
pqb_run_fn pqb_lms_run_address;

pqb_size_fn pqb_xmss_public_key_bytes, pqb_xmss_signature_bytes;
pqb_phase_fn pqb_xmss_verify_init, pqb_xmss_verify_final;
pqb_step_fn pqb_xmss_step;
pqb_node_fn pqb_xmss_node;
pqb_run_fn pqb_xmss_run_address;

pqb_size_fn pqb_ml_dsa_public_key_bytes, pqb_ml_dsa_signature_bytes;
pqb_phase_fn pqb_ml_dsa_verify_init, pqb_ml_dsa_verify_final;

#endif
