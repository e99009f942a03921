/* The bounds of ML-DSA's coefficients. */
#ifndef PQB_RING_STATES_H
#define PQB_RING_STATES_H

/* A unit is 2^23, which is just above q. As in the verifier, >> keeps the sign. */
#define IS_WITHIN(x, units) (((x) >> 23) >= -(int32_t)(units) && ((x) >> 23) < (int32_t)(units))
#define HAS_BITS(x, bits) (((x) >> (bits)) == 0)

/* A bound on a whole polynomial is stated for the coefficient at this place. The place is arbitrary,
 * and nothing is assumed of it, so what is proved there is proved at all 256. */
static uint8_t any_place;

__attribute__((constructor)) static void choose_place(void)
{
    any_place = nondet_uint8();
}

/* By the same token, a loop's invariant holds at every place when its body begins. The body may so
 * assume it at the places that it reads. This step of the induction is not CBMC's own, so the
 * condition must be the invariant's very own, with another place for any_place. */
#define ALSO(condition) __CPROVER_assume(condition);

#endif
