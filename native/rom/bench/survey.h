/* The port functions of specimen.c hand over to these while a signature is surveyed. */
#ifndef PQB_SURVEY_H
#define PQB_SURVEY_H

#include "bench.h"
#include "verify.h"

/* Where in a signature the value of this chain lies. */
size_t pqb_chain_offset(const pqb_params *params, const pqb_place *at, unsigned chain);

/* One step of a chain, in any scheme. */
void pqb_step(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned number);

void pqb_survey_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                      unsigned from);
void pqb_survey_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                      const uint8_t *path);

#endif
