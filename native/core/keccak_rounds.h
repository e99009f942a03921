/* Keccak-p (FIPS 202, section 3.3) in place, over any lane type.
 *
 * The includer defines PQB_ROUNDS_FN, PQB_WORD, PQB_SCALAR_WORD (one element of PQB_WORD), PQB_BITS
 * and PQB_EACH_ROUND (a pragma, or nothing), which are undefined again here, and the
 * operations of logic.h.
 */

/* x mod 5, for x below 10. A Cortex-M0 would call a library to divide. */
#define COLUMN(x) ((x) < 5 ? (x) : (x) - 5)

PQB_ROUNDS_FN(PQB_WORD a[25], unsigned rounds)
{
    /* The lanes in the order that pi visits them, from lane 1 (Algorithms 2 and 3). */
    static const uint8_t orbit[24] = {10, 7,  11, 17, 18, 3, 5,  16, 8,  21, 24, 4,
                                      15, 23, 19, 13, 12, 2, 20, 14, 22, 9,  6,  1};
    /* Algorithm 7: a permutation with fewer rounds takes the last ones of the 12 + 2l. */
    const unsigned end = PQB_BITS == 64 ? 24 : 22;
    PQB_EACH_ROUND
    for (unsigned round = end - rounds; round < end; round++) {
        /* theta: Algorithm 1. Lane (x, y) is a[x + 5y]. */
        PQB_WORD c[5];
        PQB_UNROLL(5)
        for (unsigned x = 0; x < 5; x++) {
            c[x] = PQB_XOR3(PQB_XOR3(a[x], a[x + 5], a[x + 10]), a[x + 15], a[x + 20]);
        }
        PQB_UNROLL(5)
        for (unsigned x = 0; x < 5; x++) {
            PQB_WORD left = c[COLUMN(x + 4)], right = PQB_ROTL(c[COLUMN(x + 1)], 1);
            PQB_UNROLL(5)
            for (unsigned y = 0; y < 25; y += 5) {
                a[x + y] = PQB_XOR3(a[x + y], left, right);
            }
        }
        /* rho and pi in one walk, so that no second state is needed. Lane 0 stays as it is. */
        PQB_WORD moving = a[1];
        PQB_UNROLL(24)
        for (unsigned t = 0; t < 24; t++) {
            PQB_WORD next = a[orbit[t]];
            a[orbit[t]] = PQB_ROTL(moving, (t + 1) * (t + 2) / 2 % PQB_BITS);
            moving = next;
        }
        /* chi: Algorithm 4 */
        PQB_UNROLL(5)
        for (unsigned y = 0; y < 25; y += 5) {
            PQB_UNROLL(5)
            for (unsigned x = 0; x < 5; x++) {
                c[x] = a[x + y];
            }
            PQB_UNROLL(5)
            for (unsigned x = 0; x < 5; x++) {
                a[x + y] = PQB_CHI(c[x], c[COLUMN(x + 1)], c[COLUMN(x + 2)]);
            }
        }
        /* iota: Algorithm 6 */
        a[0] ^= (PQB_SCALAR_WORD)pqb_keccak_rc[round];
    }
}

#undef COLUMN
#undef PQB_EACH_ROUND
#undef PQB_ROUNDS_FN
#undef PQB_WORD
#undef PQB_SCALAR_WORD
#undef PQB_BITS
