/* Keccak-f[1600] (FIPS 202) for the size build. Only the walk of rho and pi is unrolled: with its
 * offsets in a table, most of a round goes on shifts by a variable.
 *
 * The state is `volatile` where a compiler would otherwise keep a second one on the stack. */
#include "hash.h"
#include "keccak_lanes.h"

/* Algorithm 1, steps 1 and 2. */
PQB_INLINE void theta_effects(uint64_t d[5], const uint64_t a[25])
{
    uint64_t c[5];
    for (uint64_t *parity = c; parity != c + 5; parity++, a++) {
        *parity = a[0] ^ a[5] ^ a[10] ^ a[15] ^ a[20];
    }
    PQB_EACH_WORD
    for (unsigned x = 0; x < 5; x++) {
        d[x] = c[(x + 4) % 5] ^ pqb_rotate_lane(c[(x + 1) % 5], 1);
    }
}

/* On Cortex-M4, two stores of a word are quicker than one of a pair. */
PQB_INLINE void store_lane(volatile uint64_t *to, uint64_t lane)
{
    volatile pqb_word *words = (volatile void *)to;
    words[0] = (uint32_t)lane;
    words[1] = (uint32_t)(lane >> 32);
}

/* Step 3 with Algorithms 2 and 3, in one walk that needs no second state. */
PQB_INLINE void theta_rho_pi(volatile uint64_t a[25], const uint64_t d[5])
{
    store_lane(a, a[0] ^ d[0]);
    uint64_t moving = a[1];
    PQB_EACH_WORD
    for (unsigned t = 0, x = 1, y = 0; t < 24; t++) {
        uint64_t lane = pqb_rotate_lane(moving ^ d[x], pqb_rho[x + 5 * y]);
        unsigned plane = pqb_plane_after_pi(x, y);
        x = y;
        y = plane;
        if (t < 23) {
            moving = a[x + 5 * y];
        }
        store_lane(&a[x + 5 * y], lane);
    }
}

/* Algorithm 4, on every other word of a plane. */
PQB_INLINE void chi_half(volatile pqb_word *words)
{
    uint32_t b[5];
    PQB_EACH_WORD
    for (unsigned x = 0; x < 5; x++) {
        b[x] = words[2 * x];
    }
    PQB_EACH_WORD
    for (unsigned x = 0; x < 5; x++) {
        words[2 * x] = PQB_CHI(b[x], b[(x + 1) % 5], b[(x + 2) % 5]);
    }
}

void pqb_keccak1600(uint64_t state[25])
{
    for (unsigned round = 0; round < 24; round++) {
        uint64_t d[5];
        theta_effects(d, state);
        theta_rho_pi(state, d);
        for (pqb_word *plane = (void *)state, *end = plane + 50; plane != end; plane += 10) {
            chi_half(plane);
            chi_half(plane + 1);
        }
        state[0] ^= pqb_round_constant(round);
    }
}
