/* Arithmetic in Z_q[X]/(X^256 + 1), for ML-DSA. Coefficients are signed, and are reduced only
 * where a bound calls for it. As in gcc and clang, >> must keep a sign and a cast must wrap. */
#ifndef PQB_ML_DSA_RING_H
#define PQB_ML_DSA_RING_H

#include "context.h"

#define RING_Q INT32_C(8380417)           /* 2^23 - 2^13 + 1 */
#define RING_Q_INVERSE UINT32_C(58728449) /* mod 2^32 */

/* A port that has the RAM keeps a sum in whole words, and reduces it only when it is complete. */
enum { RING_COEFFICIENT_BYTES = PQB_AMPLE_RAM ? 4 : 3 };
enum { RING_PACKED_BYTES = RING_COEFFICIENT_BYTES * 256 };

extern const int32_t pqb_ring_zetas[256];

/* Goes before a loop that gains from being unrolled, where there is room. Four packed values fill whole
 * bytes, so their shifts become constants. */
#if PQB_AMPLE_RAM
#define RING_BY_FOURS _Pragma("GCC unroll 4")
#else
#define RING_BY_FOURS PQB_ROLLED
#endif

/* q, as a value that the compiler does not know. Given the constant, clang widens it to 64 bits,
 * and takes three instructions for a high word in place of one. */
static inline int32_t ring_q(void)
{
    volatile int32_t q = RING_Q;
    return q;
}

/* floor(x y / 2^32). Without an instruction for that, a compiler would call its library, so the
 * product is made from halves of 16 bits. No partial sum leaves 32 bits. */
static inline int32_t ring_high_word(int32_t x, int32_t y)
{
    if (PQB_LONG_MULTIPLY) {
        return (int32_t)((int64_t)x * y >> 32);
    }
    int32_t x0 = x & 0xffff, x1 = x >> 16, y0 = y & 0xffff, y1 = y >> 16;
    int32_t middle = x1 * y0 + (int32_t)((uint32_t)x0 * (uint32_t)y0 >> 16);
    return x1 * y1 + (middle >> 16) + ((x0 * y1 + (middle & 0xffff)) >> 16);
}

/* x y 2^-32 mod q, by Montgomery reduction (appendix A): the low words of the two products are
 * equal. For any x, and |y| < q, the result lies in (-q, q). */
static inline int32_t ring_mul(int32_t x, int32_t y, int32_t q)
{
    int32_t multiple = (int32_t)((uint32_t)x * ((uint32_t)y * RING_Q_INVERSE));
    return ring_high_word(x, y) - ring_high_word(multiple, q);
}

/* x mod q. For |x| < 9q, since q is so near to 2^23, that is less than 2^22 + 9 2^13 from zero. It is
 * unsigned within, so that no x overflows. */
static inline int32_t ring_reduce(int32_t x, int32_t q)
{
    int32_t multiple = (int32_t)((uint32_t)x + (1u << 22)) >> 23;
    return (int32_t)((uint32_t)x - (uint32_t)multiple * (uint32_t)q);
}

typedef int32_t __attribute__((may_alias)) ring_word;

/* Keeps x mod q in RING_COEFFICIENT_BYTES. Four of them must start on a word. */
static inline void ring_pack(uint8_t *out, int32_t x, int32_t q)
{
    if (PQB_AMPLE_RAM) {
        *(ring_word *)(void *)out = x;
    } else {
        x = ring_reduce(x, q);
        out[0] = (uint8_t)x;
        out[1] = (uint8_t)(x >> 8);
        out[2] = (uint8_t)(x >> 16);
    }
}

/* As it was kept. A row is the sum of at most eight products, and so stays within 8q. */
static inline int32_t ring_unpack(const uint8_t *in)
{
    if (PQB_AMPLE_RAM) {
        return *(const ring_word *)(const void *)in;
    }
    return (in[0] | (in[1] << 8)) + (int8_t)in[2] * 65536;
}

/* The same, within (-q, q). */
static inline int32_t ring_unpack_reduced(const uint8_t *in, int32_t q)
{
    return PQB_AMPLE_RAM ? ring_reduce(ring_unpack(in), q) : ring_unpack(in);
}

/* NTT, Algorithm 41. Coefficients in (-q, q) come out in (-9q, 9q). */
void pqb_ring_ntt(int32_t w[256]);

/* NTT^-1, Algorithm 42, times 2^32 to undo one ring_mul. Those in (-q, q) come out in [0, q). */
void pqb_ring_inverse_ntt(int32_t w[256]);

/* Adds to the packed `sum` the products of w with the coefficients that rejection sampling finds
 * in `bytes`, from coefficient `done` < 256 on. Returns how many are then done. `bytes` starts on
 * a word, and `length` is a multiple of 12, and not 0. */
unsigned pqb_ring_add_sampled(uint8_t sum[RING_PACKED_BYTES], const int32_t w[256], unsigned done,
                              const uint8_t *bytes, size_t length);

#endif
