/* The steps of SHA-256 (FIPS 180-4) on working variables that a compiler keeps in registers. */
#ifndef PQB_SHA256_ROUND_H
#define PQB_SHA256_ROUND_H

#include "hash.h"
#include "logic.h"
#include "words.h"

#define PQB_BITS 32

PQB_INLINE uint32_t rotr(uint32_t x, unsigned r)
{
    return PQB_ROTL(x, 32 - r);
}

/* Section 4.1.2. The rotations are nested, since Arm rotates one operand of each operation free. */
PQB_INLINE uint32_t big_sigma(uint32_t x, unsigned r, unsigned s, unsigned t)
{
    return rotr(x ^ rotr(x ^ rotr(x, t - s), s - r), r);
}

PQB_INLINE uint32_t small_sigma(uint32_t x, unsigned r, unsigned s, unsigned shift)
{
    return rotr(x ^ rotr(x, s - r), r) ^ x >> shift;
}

/* What the words that are 15 back and 2 back add to a word of the schedule: section 6.2.2, step 1. */
PQB_INLINE uint32_t sigma_terms(uint32_t fifteen_back, uint32_t two_back)
{
    return small_sigma(fifteen_back, 7, 18, 3) + small_sigma(two_back, 17, 19, 10);
}

typedef struct {
    uint32_t a, b, c, d, e, f, g, h;
} working_variables;

/* Step 3. */
PQB_INLINE void one_round(working_variables *v, uint32_t w, uint32_t k)
{
    uint32_t t1 = v->h + w + k + PQB_CH(v->e, v->f, v->g) + big_sigma(v->e, 6, 11, 25);
    v->h = v->g;
    v->g = v->f;
    v->f = v->e;
    v->e = v->d + t1;
    uint32_t a = t1 + PQB_MAJ(v->a, v->b, v->c) + big_sigma(v->a, 2, 13, 22);
    v->d = v->c;
    v->c = v->b;
    v->b = v->a;
    v->a = a;
}

/* Step 4. A macro, since only some callers' chaining values are volatile. */
#define add_working_variables(state, v) \
    do {                                \
        (state)[0] += (v)->a;           \
        (state)[1] += (v)->b;           \
        (state)[2] += (v)->c;           \
        (state)[3] += (v)->d;           \
        (state)[4] += (v)->e;           \
        (state)[5] += (v)->f;           \
        (state)[6] += (v)->g;           \
        (state)[7] += (v)->h;           \
    } while (false)

#undef PQB_BITS

#endif
