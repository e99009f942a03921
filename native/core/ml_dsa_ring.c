/* The loops in which ML-DSA's arithmetic spends its time. */
#include "ml_dsa_ring.h"

/* The factor 2^32 in each zeta cancels that of ring_mul. Each layer adds less than q. */
void pqb_ring_ntt(int32_t w[256])
{
    const int32_t q = ring_q(), *next_zeta = pqb_ring_zetas + 1;
    PQB_ROLLED
    for (unsigned len = 128; len; len /= 2) {
        for (int32_t *low = w, *high; low != w + 256; low = high) {
            const int32_t zeta = *next_zeta++;
            int32_t *const middle = low + len;
            high = middle;
            PQB_ROLLED
            do {
                int32_t x = *low, t = ring_mul(*high, zeta, q);
                *low++ = x + t;
                *high++ = x - t;
            } while (low != middle);
        }
    }
}

/* The standard negates zeta, where this swaps the terms of the difference. A layer at most doubles
 * the bound, and 256 q < 2^31. The last constant is 2^64 / 256 mod q. */
void pqb_ring_inverse_ntt(int32_t w[256])
{
    const int32_t q = ring_q(), *last_zeta = pqb_ring_zetas + 256;
    PQB_ROLLED
    for (unsigned len = 1; len < 256; len *= 2) {
        for (int32_t *low = w, *high; low != w + 256; low = high) {
            const int32_t zeta = *--last_zeta;
            int32_t *const middle = low + len;
            high = middle;
            PQB_ROLLED
            do {
                int32_t x = *low, y = *high;
                *low++ = x + y;
                *high++ = ring_mul(y - x, zeta, q);
            } while (low != middle);
        }
    }
    PQB_ROLLED
    for (unsigned j = 0; j < 256; j++) {
        int32_t x = ring_mul(w[j], 41978, q);
        w[j] = x < 0 ? x + q : x;
    }
}

/* RejNTTPoly, Algorithm 30, with CoeffFromThreeBytes, Algorithm 14. */
unsigned pqb_ring_add_sampled(uint8_t sum[RING_PACKED_BYTES], const int32_t w[256], unsigned done,
                              const uint8_t *bytes, size_t length)
{
    const int32_t q = ring_q(), *next = w + done;
    sum += RING_COEFFICIENT_BYTES * done;
    PQB_ROLLED
    for (const uint8_t *end = bytes + length; bytes != end; bytes += 3) {
        int32_t a = bytes[0] | (bytes[1] << 8) | ((bytes[2] & 0x7f) << 16);
        if (a < q) {
            uint32_t product = (uint32_t)ring_mul(*next++, a, q);
            ring_pack(sum, (int32_t)((uint32_t)ring_unpack(sum) + product), q);
            sum += RING_COEFFICIENT_BYTES;
            if (next == w + 256) {
                break;
            }
        }
    }
    return (unsigned)(next - w);
}
