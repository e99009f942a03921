/* What the two portable forms of Keccak-f[1600] in a ROM share. */
#ifndef PQB_KECCAK_LANES_H
#define PQB_KECCAK_LANES_H

#include "logic.h"
#include "words.h"

/* FIPS 202, Table 2, modulo 64. Lane (x, y) is at x + 5y. Only the compiler reads this. */
static const uint8_t pqb_rho[25] = {
    0,  1,  62, 28, 27,
    36, 44, 6,  55, 20,
    3,  10, 43, 25, 39,
    41, 45, 15, 21, 8,
    18, 2,  61, 56, 14,
};

/* The plane that pi sends lane (x, y) to: Algorithm 3. */
PQB_INLINE unsigned pqb_plane_after_pi(unsigned x, unsigned y)
{
    return (2 * x + 3 * y) % 5;
}

/* `bits` must be a constant once this is inlined: a small processor shifts 64 bits by a call. */
PQB_INLINE uint64_t pqb_rotate_lane(uint64_t lane, unsigned bits)
{
    return (lane << bits) | (lane >> ((64 - bits) % 64));
}

/* Section 3.2.5. Only bits 2^j - 1 can be set, so bits 31 and 63 are kept in bits 2 and 4. */
PQB_INLINE uint64_t pqb_round_constant(unsigned round)
{
    static const uint16_t packed[24] = {
        0x0001, 0x8082, 0x809a, 0x8014, 0x808b, 0x0005, 0x8095, 0x8019,
        0x008a, 0x0088, 0x800d, 0x000e, 0x808f, 0x009b, 0x8099, 0x8013,
        0x8012, 0x0090, 0x800a, 0x001e, 0x8095, 0x8090, 0x0005, 0x801c,
    };
    uint32_t bits = packed[round];
    return ((uint64_t)((bits >> 4) << 31) << 32) | ((bits >> 2) << 31) | (bits & ~UINT32_C(0x14));
}

#endif
