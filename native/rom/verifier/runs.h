/* Chains and paths in the speed build, where PQB_ROM_FAST_RUNS is 1. */
#ifndef PQB_RUNS_H
#define PQB_RUNS_H

#include "context.h"

/* As pqb_chain, for a `value` that starts on a word, as those of pqb_wots do. Chain 0 of a one-time
 * key goes to the first, which builds the address that the others patch. */
void pqb_fast_first_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned from);
void pqb_fast_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                    unsigned from);

/* As pqb_climb. */
void pqb_fast_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                    pqb_source path);

/* As pqb_node, for PORS+FP, whose paths fork and so are no runs. Each node of height 1 builds the
 * address that those after it patch. */
void pqb_fast_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index);

/* As pqb_slh_walk and pqb_slh_join. Each guard builds the address that the calls after it patch. */
void pqb_fast_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                   unsigned from, unsigned end);
void pqb_fast_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_graph_address *parent);

/* What they ask of sha256_hook.c. */
void pqb_port_sha256_words(pqb_ctx *ctx, uint32_t state[8], const uint32_t words[16]);

#endif
