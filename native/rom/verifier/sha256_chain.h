/* A whole chain of LMS or SLH-DSA with SHA-256, in the speed build.
 *
 * A step is one block: an address of PQB_ROM_CHAIN_HEAD_BYTES, which ends in the step's number, then
 * the value, and the padding. The first five words of it are the same all along a chain. */
#ifndef PQB_SHA256_CHAIN_H
#define PQB_SHA256_CHAIN_H

#ifdef __ASSEMBLER__
#include "pqboot_config.h"
#else
#include "context.h"
#endif

/* SLH-DSA's block follows one that holds PK.seed: FIPS 205, section 11.2. */
#define PQB_CHAIN_BITS (8 * (PQB_ROM_CHAIN_PREFIX_BYTES + PQB_ROM_CHAIN_HEAD_BYTES + PQB_MAX_N))
/* How much of word 5 the value takes. The step's number lies just above that. */
#define PQB_CHAIN_SHIFT (8 * (24 - PQB_ROM_CHAIN_HEAD_BYTES))

/* Set this to 1 where sha256_hook.c leads to hardware, so that every block of a chain goes there. */
#ifndef PQB_OWN_SHA256
#define PQB_OWN_SHA256 0
#endif

#ifndef __ASSEMBLER__
/* All in SHA-256's words. */
typedef struct {
    uint32_t state[8];
    uint32_t head[6]; /* for the first step, and zero after its last byte */
    uint32_t value[PQB_MAX_N / 4];
} pqb_chain_run;

/* Takes run->value at least one step on, and may spoil the rest of `run`. */
void pqb_sha256_chain(pqb_ctx *ctx, pqb_chain_run *run, unsigned steps);
#endif

#endif
