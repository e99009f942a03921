/* Keccak-f[1600] (FIPS 202) for the speed build, in portable C. A round reads each lane twice and
 * writes it once. Lanes are not interleaved: without a rotate instruction, that saves nothing. */
#include "keccak_speed.h"

#include "keccak_lanes.h"

/* A lane is worked on in parts that each fill a register. Given 64 bits at once, GCC spills so much
 * on a 32-bit processor that a round and its callers no longer fit a cache of 4 KiB. */
#if UINTPTR_MAX > UINT32_MAX
typedef uint64_t lane_part;
#else
typedef pqb_word lane_part;
#endif

enum { PARTS = 8 / sizeof(lane_part), PART_BITS = 8 * sizeof(lane_part) };

/* Makes a compiler finish a value here. It would rather do all the loads first, and spill them. */
PQB_INLINE lane_part settled(lane_part value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

/* Part `p` of a lane, once that is rotated left. */
PQB_INLINE lane_part rotated(const lane_part lane[PARTS], unsigned p, unsigned bits)
{
    unsigned from = p + bits / PART_BITS, shift = bits % PART_BITS;
    lane_part upper = lane[from % PARTS], lower = lane[(from + 1) % PARTS];
    return shift ? (upper << shift) | (lower >> (PART_BITS - shift)) : upper;
}

/* Algorithm 1, steps 1 and 2. */
PQB_INLINE void theta_effects(lane_part d[5][PARTS], volatile lane_part a[25][PARTS])
{
    lane_part c[5][PARTS];
    PQB_EACH_WORD
    for (unsigned i = 0; i < 5 * PARTS; i++) {
        unsigned x = i / PARTS, p = i % PARTS;
        c[x][p] = settled(a[x][p] ^ a[x + 5][p] ^ a[x + 10][p] ^ a[x + 15][p] ^ a[x + 20][p]);
    }
    PQB_EACH_WORD
    for (unsigned i = 0; i < 5 * PARTS; i++) {
        unsigned x = i / PARTS, p = i % PARTS;
        d[x][p] = c[(x + 4) % 5][p] ^ rotated(c[(x + 1) % 5], p, 1);
    }
}

/* Without `volatile`, a compiler keeps a second state on the stack. */
PQB_INLINE void keccak_round(volatile lane_part a[25][PARTS], unsigned round)
{
    lane_part d[5][PARTS], b[5][PARTS], early[25][PARTS], lane[PARTS];
    theta_effects(d, a);
    PQB_EACH_WORD
    for (unsigned y = 0; y < 5; y++) {
        PQB_EACH_WORD
        for (unsigned x = 0; x < 5; x++) {
            unsigned column = (x + 3 * y) % 5, from = column + 5 * x;
            PQB_EACH_WORD
            for (unsigned p = 0; p < PARTS; p++) {
                lane[p] = (x < y ? early[from][p] : a[from][p]) ^ d[column][p];
            }
            PQB_EACH_WORD
            for (unsigned p = 0; p < PARTS; p++) {
                b[x][p] = settled(rotated(lane, p, pqb_rho[from]));
            }
        }
        /* A lane that a later plane needs is read before it is overwritten: six at most wait. */
        PQB_EACH_WORD
        for (unsigned i = 0; i < 5 * PARTS; i++) {
            unsigned x = i / PARTS, p = i % PARTS;
            uint64_t constant = (x == 0u && y == 0u) ? pqb_round_constant(round) : 0u;
            lane_part iota = (lane_part)(constant >> (PART_BITS * p));
            if (pqb_plane_after_pi(x, y) > y) {
                early[x + 5 * y][p] = a[x + 5 * y][p];
            }
            a[x + 5 * y][p] = PQB_CHI(b[x][p], b[(x + 1) % 5][p], b[(x + 2) % 5][p]) ^ iota;
        }
    }
}

void pqb_keccak1600(uint64_t state[25])
{
    for (unsigned round = 0; round < 24; round++) {
        keccak_round((void *)state, round);
    }
}

uint8_t *pqb_keccak1600_blocks(uint64_t state[25], uint8_t *out, unsigned lanes, size_t length)
{
    pqb_keccak1600(state);
    for (size_t rate = 8u * lanes; length > rate; length -= rate) {
        pqb_copy(out, state, rate);
        out += rate;
        pqb_keccak1600(state);
    }
    return out;
}

void pqb_shake256_block(uint64_t state[25], unsigned lanes_in, unsigned lanes_out)
{
    (void)lanes_out;
    pqb_zero(state + lanes_in, 8 * (25 - lanes_in));
    state[16] = UINT64_C(1) << 63;
    pqb_keccak1600(state);
}
