/* SHA-512 in the speed build, in portable C: FIPS 180-4.
 *
 * On a 32-bit processor the working variables alone take 16 registers. So the whole schedule is
 * made first, in `volatile` words that a compiler does not try to keep in registers too. The rounds
 * then go eight at a time, after which each variable is back in its own place. */
#include "hash.h"
#include "logic.h"

#define PQB_BITS 64

/* Section 4.1.3. As macros, these shift by constants even where nothing is inlined. */
#define ROTR(x, r) PQB_ROTL(x, 64 - (r))
#define BIG_SIGMA(x, r, s, t) (ROTR(x, r) ^ ROTR(x, s) ^ ROTR(x, t))
#define SMALL_SIGMA(x, r, s, shift) (ROTR(x, r) ^ ROTR(x, s) ^ (x) >> (shift))

/* Section 6.4.2, for one block, whose words are big-endian (section 3.1). */
void pqb_sha512_block(uint64_t state[8], const uint8_t block[128])
{
    /* Step 1 */
    volatile uint64_t w[80];
    _Pragma("GCC unroll 2")
    for (unsigned t = 0; t < 16; t++) {
        w[t] = (uint64_t)pqb_load32(block + 8 * t) << 32 | pqb_load32(block + 8 * t + 4);
    }
    _Pragma("GCC unroll 2")
    for (volatile uint64_t *next = w + 16; next != w + 80; next++) {
        uint64_t x = next[-15], y = next[-2];
        *next = next[-16] + SMALL_SIGMA(x, 1, 8, 7) + next[-7] + SMALL_SIGMA(y, 19, 61, 6);
    }
    /* Steps 2 and 3 */
    uint64_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint64_t e = state[4], f = state[5], g = state[6], h = state[7];
    _Pragma("GCC unroll 8")
    for (unsigned t = 0; t < 80; t++) {
        uint64_t t1 = h + w[t] + pqb_sha512_k[t] + PQB_CH(e, f, g) + BIG_SIGMA(e, 14, 18, 41);
        uint64_t t2 = PQB_MAJ(a, b, c) + BIG_SIGMA(a, 28, 34, 39);
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    /* Step 4 */
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    state[5] += f;
    state[6] += g;
    state[7] += h;
}
