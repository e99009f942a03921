/* ML-DSA's arithmetic against the plain formulas of FIPS 204, at bounds that no signature is likely
 * to reach. test_ml_dsa.py builds it with a sanitizer, which catches any overflow. */
#include <assert.h>

#include "ml_dsa.c"

static int32_t mod_q(int64_t x)
{
    return (int32_t)((x % RING_Q + RING_Q) % RING_Q);
}

/* Algorithms 36 and 40 */
static void check_use_hint(const pqb_ml_dsa_set *set)
{
    int32_t m = set->high_values, gamma2 = (RING_Q - 1) / (2 * m);
    for (int32_t r = 0; r < RING_Q; r++) {
        int32_t r0 = r % (2 * gamma2) - (r % (2 * gamma2) > gamma2 ? 2 * gamma2 : 0);
        int32_t r1 = (r - r0) / (2 * gamma2);
        if (r - r0 == RING_Q - 1)
            r1 = 0, r0--;
        assert(use_hint(r, false, set) == (uint32_t)r1);
        assert(use_hint(r, true, set) == (uint32_t)((r1 + (r0 > 0 ? 1 : m - 1)) % m));
    }
}

static void check_high_words(void)
{
    const int32_t edges[] = {0, 1, -1, 0x7fff, 0x8000, 0xffff, 0x10000, -0x10000, -0x10001, RING_Q,
                             -RING_Q, 0x7fff0000, INT32_MAX, INT32_MIN, INT32_MIN + 0xffff};
    for (const int32_t *x = edges; x != edges + sizeof edges / 4; x++)
        for (const int32_t *y = edges; y != edges + sizeof edges / 4; y++)
            assert(ring_high_word(*x, *y) == (int64_t)*x * *y >> 32);
}

static void check_packing(void)
{
    alignas(4) uint8_t packed[RING_COEFFICIENT_BYTES];
    for (int32_t x = 1 - 9 * RING_Q; x < 9 * RING_Q; x += 127) {
        ring_pack(packed, x, RING_Q);
        int32_t kept = ring_unpack_reduced(packed, RING_Q);
        assert(mod_q(kept) == mod_q(x) && -RING_Q < kept && kept < RING_Q);
    }
}

/* The largest coefficients, with signs that make one layer's differences as large as can be. */
static void check_transforms(unsigned signs)
{
    int32_t w[256], start[256];
    for (unsigned i = 0; i < 256; i++)
        w[i] = start[i] = i & signs ? 1 - RING_Q : RING_Q - 1;
    pqb_ring_inverse_ntt(w);
    for (unsigned i = 0; i < 256; i++)
        assert(0 <= w[i] && w[i] < RING_Q);
    pqb_ring_ntt(w);
    for (unsigned i = 0; i < 256; i++)
        assert(mod_q(w[i]) == mod_q(start[i] * (INT64_C(1) << 32)));
}

int main(void)
{
    check_use_hint(pqb_ml_dsa(&pqb_rom_params));
    check_high_words();
    check_packing();
    for (unsigned signs = 0; signs < 256; signs++)
        check_transforms(signs);
}
