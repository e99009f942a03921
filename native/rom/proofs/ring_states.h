/* The bounds of ML-DSA's coefficients. */
#ifndef PQB_RING_STATES_H
#define PQB_RING_STATES_H

/* These bits hold x with its sign, or without one. As in the verifier, >> keeps the sign. */
#define FITS(x, bits) ((x) == (int32_t)((uint32_t)(x) << (32 - (bits))) >> (32 - (bits)))
#define HAS_BITS(x, bits) (((x) >> (bits)) == 0)
#define ANY_THAT_FITS(bits) (nondet_int32() >> (32 - (bits)))

/* Asserts a bound on two coefficients, and then forgets all else about them. That is more general
 * than to keep them, and leaves CBMC with one small problem for each butterfly. */
#include "unchecked.h"
static void keep_only_widths(int32_t *low, int32_t *high, unsigned bits)
{
    int32_t x = *low, y = *high;
    __CPROVER_assert(FITS(x, bits) & FITS(y, bits), "the layer's bound holds");
    *low = ANY_THAT_FITS(bits);
    *high = ANY_THAT_FITS(bits);
}
#pragma CPROVER check pop

/* A bound on a whole polynomial is stated for the coefficient at this place. The place is arbitrary,
 * and nothing is assumed of it, so what is proved there is proved at all 256. */
static uint8_t any_place;

__attribute__((constructor)) static void choose_place(void)
{
    any_place = nondet_uint8();
}

/* By the same token, a loop's invariant holds at every place when its body begins. The body may so
 * assume it at a place that it reads. CBMC does not check this step, so HOLDS must be the very macro
 * that the invariant has. At any_place itself nothing is added, since that is what is being proved. */
#define ALSO(HOLDS, place) __CPROVER_assume((place) == any_place || HOLDS(place));

#endif
