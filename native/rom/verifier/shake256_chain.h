/* A whole chain of SLH-DSA with SHAKE256, for the speed build in Thumb-2. */
#ifndef PQB_SHAKE256_CHAIN_H
#define PQB_SHAKE256_CHAIN_H

#include "context.h"

/* The input of a step (FIPS 205, section 11.1), in the order of memory. n is whole lanes. */
typedef struct {
    uint32_t seed[PQB_MAX_N / 4];
    uint32_t address[8]; /* whose last byte, the step's number, is zero */
    uint32_t value[PQB_MAX_N / 4];
} pqb_shake_run;

/* Takes run->value through the steps from `from` to `end` - 1, which are at least one and below 256.
 * It may spoil the rest of `run`. */
void pqb_shake256_chain(pqb_shake_run *run, unsigned from, unsigned end);

#endif
