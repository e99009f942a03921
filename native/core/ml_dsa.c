/* Algorithm 8, reordered so that each byte of the key and signature is read once.
 *
 * w1 does not depend on the message, so the init computes all of it. The k rows of w'_Approx grow
 * side by side in ctx->held, in the NTT domain, while t1 and z go by one polynomial at a time and A
 * is expanded as it is used. So each polynomial is transformed only once. At 24 bits a coefficient,
 * that takes about as much RAM as a copy of z alone would with its w1. The packing is from Bos, Renes
 * and Sprenkels, "Dilithium for Memory Constrained Devices".
 * No hash is open while another runs, so ctx->message serves them all. */
#include "ml_dsa.h"

#include "ml_dsa_ring.h"

enum { SHAKE128_BLOCK = 168, SHAKE256_BLOCK = 136, MOST_HINT_BYTES = 84 };
/* No polynomial of A takes fewer than five blocks, and hardly any takes more. */
enum { SQUEEZED_BYTES = (PQB_AMPLE_RAM ? 5 : 1) * SHAKE128_BLOCK };
enum { PIECE = 64 }; /* coefficients of t1 or z that are read at a time: at most 160 bytes */

typedef struct {
    int32_t poly[256];
    alignas(4) uint8_t block[SQUEEZED_BYTES]; /* a piece of the input, or of a hash's output */
    alignas(4) uint8_t seed[34];              /* rho, column and row */
} ml_dsa_work;

/* pkEncode, Algorithm 22: rho, then k polynomials of t1 at 10 bits a coefficient. */
size_t pqb_ml_dsa_public_key_bytes(const pqb_params *params)
{
    return 32 + 320u * params->k;
}

/* sigEncode, Algorithm 26: the hints are omega positions, then where each of the k rows ends. */
size_t pqb_ml_dsa_signature_bytes(const pqb_params *params)
{
    return pqb_ml_dsa_hint_offset(params) + pqb_ml_dsa(params)->omega + params->k;
}

/* ctx->held has the commitment hash and then these rows. In the end, w1 takes their place. */
static uint8_t *held_row(pqb_ctx *ctx, unsigned row)
{
    return ctx->held + pqb_ml_dsa(PQB_PARAMS(ctx))->commitment_bytes + RING_PACKED_BYTES * row;
}

/* The checks of HintBitUnpack, Algorithm 21. Each signature has one encoding: rising positions, and
 * zeros after them. No row ends past omega, which is what keeps encode_w1 within the hints. */
static bool hints_well_formed(const uint8_t *hints, unsigned omega, unsigned k)
{
    unsigned at = 0;
    for (unsigned row = 0; row < k; row++) {
        unsigned first = at, end = hints[omega + row];
        if (end < first || end > omega) {
            return false;
        }
        for (; at < end; at++) {
            if (at > first && hints[at - 1] >= hints[at]) {
                return false;
            }
        }
    }
    for (; at < omega; at++) {
        if (hints[at] != 0u) {
            return false;
        }
    }
    return true;
}

/* SimpleBitUnpack, Algorithm 18, for one piece of 10, 18 or 20 bits. Each value lies within three
 * bytes, and the last may be read with a byte that follows the piece. */
static inline void unpack_piece(int32_t out[PIECE], const uint8_t *in, unsigned bits)
{
    RING_BY_FOURS
    for (unsigned i = 0; i < PIECE; i++) {
        const uint8_t *at = in + i * bits / 8;
        uint32_t window = at[0] | ((uint32_t)at[1] << 8) | ((uint32_t)at[2] << 16);
        out[i] = (int32_t)((window >> (i * bits % 8)) & ((UINT32_C(1) << bits) - 1));
    }
}

/* poly = scale c, by SampleInBall, Algorithm 29. The first 8 bytes are the signs. Like add_product,
 * it reads whole blocks, as the driver of an engine would. */
static void sample_in_ball(pqb_ctx *ctx, ml_dsa_work *work, int32_t scale)
{
    const pqb_ml_dsa_set *set = pqb_ml_dsa(PQB_PARAMS(ctx));
    uint8_t *signs = work->block, *places = work->block + 8;
    int32_t *c = work->poly;
    unsigned first = 256u - set->tau, i = first;

    pqb_zero(c, sizeof work->poly);
    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE256, PQB_MESSAGE);
    pqb_hash_update(ctx, &ctx->message, ctx->held, set->commitment_bytes);
    pqb_hash_final(ctx, signs, 8, &ctx->message);
    for (unsigned length = SHAKE256_BLOCK - 8; i < 256; length = SHAKE256_BLOCK) {
        pqb_hash_final(ctx, places, length, &ctx->message);
        for (unsigned at = 0; at < length && i < 256; at++) {
            if (places[at] <= i) {
                c[i] = c[places[at]];
                c[places[at]] = pqb_unpack_bits(signs, i++ - first, 1) ? -scale : scale;
            }
        }
    }
}

/* Starts each row as -c t1 2^13 (Algorithm 8, line 9), and takes tr = H(pk, 64) of the same bytes
 * (line 6). NTT(-c 2^13) waits in the last row, whose product is the last to need it. */
static void read_key(pqb_ctx *ctx, uint8_t tr[64], ml_dsa_work *work)
{
    const size_t piece_bytes = PIECE * 10 / 8;
    pqb_source t1 = ctx->public_key + 32;
    unsigned k = PQB_PARAMS(ctx)->k;
    uint8_t *c = held_row(ctx, k - 1);
    int32_t q = ring_q();

    sample_in_ball(ctx, work, -(1 << 13));
    pqb_ring_ntt(work->poly);
    PQB_ROLLED
    for (unsigned i = 0; i < 256; i++) {
        int32_t x = PQB_AMPLE_RAM ? ring_reduce(work->poly[i], q) : work->poly[i];
        ring_pack(c + RING_COEFFICIENT_BYTES * i, x, q);
    }

    pqb_read(ctx, work->seed, ctx->public_key, 32);
    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE256, PQB_KEY);
    pqb_hash_update(ctx, &ctx->message, work->seed, 32);
    for (unsigned row = 0; row < k; row++) {
        uint8_t *sum = held_row(ctx, row);
        PQB_ROLLED
        for (unsigned i = 0; i < 256; i += PIECE, t1 += piece_bytes) {
            pqb_read(ctx, work->block, t1, piece_bytes);
            pqb_hash_update(ctx, &ctx->message, work->block, piece_bytes);
            unpack_piece(work->poly + i, work->block, 10);
        }
        pqb_ring_ntt(work->poly);
        PQB_ROLLED
        for (unsigned i = 0; i < 256; i++) {
            size_t at = RING_COEFFICIENT_BYTES * i;
            ring_pack(sum + at, ring_mul(work->poly[i], ring_unpack(c + at), q), q);
        }
    }
    pqb_hash_final(ctx, tr, 64, &ctx->message);
}

/* poly = z[column], which BitUnpack (Algorithm 19) stores as gamma1 - z. Returns whether
 * |z| < gamma1 - beta (Algorithm 8, line 13). */
static bool read_response(pqb_ctx *ctx, ml_dsa_work *work, unsigned column)
{
    const pqb_ml_dsa_set *set = pqb_ml_dsa(PQB_PARAMS(ctx));
    unsigned bits = set->lg_gamma1 + 1u, piece_bytes = PIECE * bits / 8;
    pqb_source z = ctx->signature + set->commitment_bytes + 32 * bits * column;
    int32_t gamma1 = INT32_C(1) << set->lg_gamma1, bound = gamma1 - set->beta;
    bool is_short = true;

    PQB_ROLLED
    for (unsigned i = 0; i < 256; i += PIECE, z += piece_bytes) {
        pqb_read(ctx, work->block, z, piece_bytes);
        unpack_piece(work->poly + i, work->block, bits);
    }
    RING_BY_FOURS
    for (unsigned i = 0; i < 256; i++) {
        work->poly[i] = gamma1 - work->poly[i];
        is_short &= -bound < work->poly[i] && work->poly[i] < bound;
    }
    return is_short;
}

/* Adds A[row][column] poly to the row. ExpandA (Algorithm 32) seeds RejNTTPoly (Algorithm 30) with
 * rho || column || row. A block holds a whole number of candidates. */
static void add_product(pqb_ctx *ctx, ml_dsa_work *work, unsigned row, unsigned column)
{
    uint8_t *sum = held_row(ctx, row);

    work->seed[32] = (uint8_t)column;
    work->seed[33] = (uint8_t)row;
    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE128, PQB_MATRIX);
    pqb_hash_update(ctx, &ctx->message, work->seed, sizeof work->seed);
    for (unsigned done = 0; done < 256;) {
        pqb_hash_final(ctx, work->block, SQUEEZED_BYTES, &ctx->message);
        done = pqb_ring_add_sampled(sum, work->poly, done, work->block, SQUEEZED_BYTES);
    }
}

/* UseHint, Algorithm 40, for r in [0, q). Decompose (Algorithm 36) divides by 2 gamma2, which is
 * (q - 1) / m. Dividing by 2^23 / m leaves a remainder less than gamma2 too large, so one step puts
 * it in (-gamma2, gamma2]. Where `high` comes to m, `low` is not positive, as in the standard. */
static uint32_t use_hint(int32_t r, bool hint, const pqb_ml_dsa_set *set)
{
    int32_t m = set->high_values, high = (r * m) >> 23, low = r - high * 2 * set->gamma2;
    if (low > set->gamma2) {
        high++;
        low -= 2 * set->gamma2;
    }
    if (hint) {
        high += low > 0 ? 1 : -1;
    }
    return (uint32_t)(high < 0 ? high + m : high >= m ? high - m : high);
}

/* Values below 44 take 6 bits and those below 16 take 4, so a row is 192 or 128 whole bytes. */
static unsigned w1_bits(const pqb_ml_dsa_set *set)
{
    return set->high_values > 16 ? 6 : 4;
}

/* Algorithm 8, line 10, and w1Encode, Algorithm 28. It overwrites only rows that it has taken. */
static void encode_w1(pqb_ctx *ctx, int32_t w[256], const uint8_t *hints)
{
    const pqb_ml_dsa_set *set = pqb_ml_dsa(PQB_PARAMS(ctx));
    const int32_t q = PQB_AMPLE_RAM ? ring_q() : RING_Q;
    uint8_t *out = held_row(ctx, 0);
    unsigned next = 0, have = 0;
    uint32_t pending = 0;

    for (unsigned row = 0; row < PQB_PARAMS(ctx)->k; row++) {
        const uint8_t *sum = held_row(ctx, row);
        unsigned end = hints[set->omega + row];
        RING_BY_FOURS
        for (unsigned i = 0; i < 256; i++) {
            w[i] = ring_unpack_reduced(sum + RING_COEFFICIENT_BYTES * i, q);
        }
        pqb_ring_inverse_ntt(w);
        PQB_ROLLED
        for (unsigned i = 0; i < 256; i++) {
            bool hint = next < end && hints[next] == i;
            next += hint;
            pending |= use_hint(w[i], hint, set) << have;
            have += w1_bits(set);
            if (have >= 8) {
                *out++ = (uint8_t)pending;
                have -= 8;
                pending >>= 8;
            }
        }
    }
}

bool pqb_ml_dsa_response_is_short(pqb_ctx *ctx, pqb_source signature)
{
    ml_dsa_work work;
    ctx->signature = signature;
    for (unsigned column = 0; column < pqb_ml_dsa(PQB_PARAMS(ctx))->l; column++) {
        if (!read_response(ctx, &work, column)) {
            return false;
        }
    }
    return true;
}

/* All of Algorithm 8 that needs no message, and the start of mu = H(tr || M', 64). */
bool pqb_ml_dsa_verify_init(pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    const pqb_ml_dsa_set *set = pqb_ml_dsa(params);
    alignas(4) uint8_t hints[MOST_HINT_BYTES], tr[64];
    ml_dsa_work work;
    bool is_short = true;

    pqb_read(ctx, hints, ctx->signature + pqb_ml_dsa_hint_offset(params), set->omega + params->k);
    if (!hints_well_formed(hints, set->omega, params->k)) {
        return false;
    }
    pqb_read(ctx, ctx->held, ctx->signature, set->commitment_bytes);
    read_key(ctx, tr, &work);
    if (!PQB_TRUSTS_KEY(ctx, tr)) {
        return false;
    }
    for (unsigned column = 0; column < set->l; column++) {
        is_short &= read_response(ctx, &work, column);
        pqb_ring_ntt(work.poly);
        for (unsigned row = 0; row < params->k; row++) {
            add_product(ctx, &work, row, column);
        }
    }
    encode_w1(ctx, work.poly, hints);
    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE256, PQB_MESSAGE);
    pqb_hash_update(ctx, &ctx->message, tr, sizeof tr);
    return is_short;
}

/* Algorithm 8, lines 12 and 13: H(mu || w1Encode(w1'), lambda / 4) must be the commitment hash. */
bool pqb_ml_dsa_verify_mu(pqb_ctx *ctx, const uint8_t mu[PQB_MU_BYTES])
{
    const pqb_ml_dsa_set *set = pqb_ml_dsa(PQB_PARAMS(ctx));
    alignas(4) uint8_t computed[64];

    pqb_hash_open(ctx, &ctx->message, PQB_SHAKE256, PQB_MESSAGE);
    pqb_hash_update(ctx, &ctx->message, mu, PQB_MU_BYTES);
    pqb_hash_update(ctx, &ctx->message, held_row(ctx, 0), 32 * w1_bits(set) * PQB_PARAMS(ctx)->k);
    pqb_hash_final(ctx, computed, set->commitment_bytes, &ctx->message);
    return pqb_port_match(ctx, computed, ctx->held, set->commitment_bytes);
}

bool pqb_ml_dsa_verify_final(pqb_ctx *ctx)
{
    alignas(4) uint8_t mu[PQB_MU_BYTES];
    pqb_hash_final(ctx, mu, sizeof mu, &ctx->message);
    return pqb_ml_dsa_verify_mu(ctx, mu);
}
