/* Each amount is given for SHA-256 (section 4.1.2) and then for SHA-512 (section 4.1.3). */
#define ROTR(x, r32, r64) PQB_ROTL(x, PQB_BITS - ((PQB_BITS == 32) ? (r32) : (r64)))
#define SHR(x, r32, r64) ((x) >> ((PQB_BITS == 32) ? (r32) : (r64)))

PQB_ROUNDS_FN(PQB_WORD state[8], PQB_WORD w[16])
{
    PQB_WORD a = state[0], b = state[1], c = state[2], d = state[3];
    PQB_WORD e = state[4], f = state[5], g = state[6], h = state[7];
    PQB_UNROLL(80)
    for (unsigned t = 0; t < (PQB_BITS == 32 ? 64 : 80); t++) {
        /* Step 1. W[t] looks back 16 words at most, so it takes the place of W[t - 16]. */
        if (t >= 16) {
            PQB_WORD x = w[(t - 15) % 16], y = w[(t - 2) % 16];
            w[t % 16] += PQB_XOR3(ROTR(x, 7, 1), ROTR(x, 18, 8), SHR(x, 3, 7)) + w[(t - 7) % 16] +
                         PQB_XOR3(ROTR(y, 17, 19), ROTR(y, 19, 61), SHR(y, 10, 6));
        }
        /* Step 3 */
        PQB_WORD t1 = h + (w[t % 16] + PQB_K[t]) + PQB_CH(e, f, g) +
                      PQB_XOR3(ROTR(e, 6, 14), ROTR(e, 11, 18), ROTR(e, 25, 41));
        PQB_WORD t2 = PQB_XOR3(ROTR(a, 2, 28), ROTR(a, 13, 34), ROTR(a, 22, 39)) + PQB_MAJ(a, b, c);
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

#undef ROTR
#undef SHR
#undef PQB_ROUNDS_FN
#undef PQB_WORD
#undef PQB_BITS
#undef PQB_K
