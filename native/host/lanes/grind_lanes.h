/* The tries of compact SPHINCS+, with a counter in each lane. The conditions are those of
 * core/slh_wots_c.h, slh_fors_c.h and slh_pors.h, and each gives a lane that meets it all ones. */

enum { DIGEST_WORDS = PQB_MAX_DIGEST / 4 + 16 }; /* MGF1 writes whole digests */

INLINE v32 wots_c_try(lanes *l, const v32 *value, v32 counter)
{
    const pqb_params *params = l->params;
    unsigned n = params->n, len = pqb_wots_c_len(params), full_steps = 0;
    slh_address address = {PQB_WOTS_DIGEST, PQB_MESSAGE, splat(l->at->leaf), counter, splat(0)};
    v32 words[SHORT_WORDS], d[VALUE_WORDS] = {{0}}, sum = {0};
    message m = slh_open(l, l->shape, words, params->hash, address);

    put_words(&m, value, n);
    digest(l, d, n, m, params->hash, PQB_MESSAGE);
    for (unsigned i = 0; i < n / 4; i++)
        d[i] = swap_bytes(d[i]);
    for (unsigned chain = 0, bit = 0; chain < len; chain++) {
        unsigned width = pqb_chain_bits(params, l->at, chain), top = (1u << width) - 1;
        v32 digit = d[bit / 32] >> bit % 32;
        if (bit % 32 + width > 32)
            digit |= d[bit / 32 + 1] << (32 - bit % 32);
        sum += digit & top;
        bit += width, full_steps += top;
    }
    v32 zeros = d[n / 4 - 1] >> 8 >> (24 - params->wots_zero_bits);
    return (v32)(sum == full_steps - params->steps) & (v32)(zeros == 0);
}

/* The unfinished block of H_msg, with zeros for the counter, and then its padding. */
typedef struct {
    v32 words[64];
    size_t blocks;
} sha2_tail;

INLINE void prepare_tail(sha2_tail *tail, const pqb_hash *open)
{
    size_t block = pqb_block_bytes(open->id), end = open->at + (size_t)PQB_SLH_COUNTER_BYTES;
    uint8_t bytes[256] = {0};
    tail->blocks = (end + block / 8) / block + 1;
    pqb_copy(bytes, open->state.bytes + block / 2, open->at);
    bytes[end] = 0x80;
    pqb_store64(bytes + tail->blocks * block - 8, 8 * (open->length + PQB_SLH_COUNTER_BYTES));
    for (size_t i = 0; i < 64; i++)
        tail->words[i] = splat(pqb_load32(bytes + 4 * i));
}

/* Counts the call that takes the counter. */
INLINE void count_try(lanes *l, const pqb_hash *open, size_t blocks, size_t out_bytes)
{
    size_t in_bytes = open->at + (size_t)PQB_SLH_COUNTER_BYTES;
    count_calls(l, 1, open->id, PQB_MESSAGE, blocks, in_bytes, out_bytes, open->length > open->at);
}

/* FIPS 205, section 11.2: MGF1 of R || PK.seed || the hash of the message. */
INLINE void sha2_h_msg(lanes *l, v32 *md, size_t m, const pqb_grinding *what, sha2_tail *tail,
                       v32 counter)
{
    const pqb_hash *open = what->open;
    size_t n = l->shape.n, inner_bytes = pqb_block_bytes(open->id) / 2;
    v32 *patched = tail->words + open->at / 4, kept[2] = {patched[0], patched[1]};
    v32 inner[16], seed[SHORT_WORDS];

    patched[0] |= counter >> 8 * (open->at % 4);
    patched[1] |= counter << 8 << (24 - 8 * (open->at % 4));
    if (open->id == PQB_SHA256) {
        for (unsigned i = 0; i < 8; i++)
            inner[i] = splat(open->state.w32[i]);
        for (size_t i = 0; i < tail->blocks; i++)
            sha256_lanes(inner, inner, tail->words + 16 * i);
    } else {
        sha512_blocks(inner, 64, open->state.w64, tail->words, tail->blocks);
    }
    patched[0] = kept[0], patched[1] = kept[1];
    count_try(l, open, tail->blocks, inner_bytes);

    message head = {seed, 0, COLD};
    for (size_t i = 0; i < n; i += 4)
        put(&head, splat(pqb_load32(what->randomizer + i)), 4);
    put_words(&head, l->seed, n);
    put_words(&head, inner, inner_bytes);
    for (uint32_t block = 0; block * inner_bytes < m; block++) {
        message whole = head;
        put(&whole, splat(block), 4);
        digest(l, md + block * inner_bytes / 4, inner_bytes, whole, open->id, PQB_MESSAGE);
    }
}

INLINE void permute_both(v64 state[2][25], size_t *blocks)
{
    keccak_lanes(state[0]), keccak_lanes(state[1]);
    ++*blocks;
}

/* FIPS 205, section 11.1. The state has absorbed all but the counter, which may end a block. */
INLINE void shake_h_msg(lanes *l, v32 *md, size_t m, const pqb_hash *open, v32 counter)
{
    enum { RATE = 136 };
    size_t at = open->at, blocks = 0;
    v64 state[2][25];

    PQB_UNROLL(25)
    for (unsigned i = 0; i < 25; i++)
        state[0][i] = state[1][i] = (v64){0} + open->state.w64[i];
    for (unsigned i = 0; i <= PQB_SLH_COUNTER_BYTES; i++) {
        v32 byte = i < PQB_SLH_COUNTER_BYTES ? counter >> (24 - 8 * i) & 0xff : splat(0x1f);
        for (unsigned half = 0; half < 2; half++)
            state[half][at / 8] ^= widen(splat(0), byte, half) << 8 * (at % 8);
        if (i < PQB_SLH_COUNTER_BYTES && ++at == RATE)
            permute_both(state, &blocks), at = 0;
    }
    for (unsigned half = 0; half < 2; half++)
        state[half][RATE / 8 - 1] ^= UINT64_C(1) << 63;
    for (size_t done = 0; done < m; done += 8) {
        if (done % RATE == 0)
            permute_both(state, &blocks);
        squeeze_word(md + done / 4, state[0][done % RATE / 8], state[1][done % RATE / 8]);
    }
    count_try(l, open, blocks, m);
}

INLINE v32 fors_c_meets(const pqb_params *params, const v32 *md)
{
    unsigned bytes = (unsigned)pqb_fors_c_zero_bytes(params);
    v32 leading = bytes ? md[0] >> (32 - 8 * bytes) : splat(0);
    return (v32)((leading & ((UINT32_C(1) << params->zero_bits) - 1)) == 0);
}

INLINE v32 pick(v32 mask, v32 if_set, v32 otherwise)
{
    return otherwise ^ (mask & (if_set ^ otherwise));
}

/* For numbers below 2^31. A float's exponent says it, once rounding cannot carry into that. */
INLINE v32 bit_length(v32 x)
{
    typedef int32_t signed_lanes __attribute__((vector_size(4 * LANES)));
    typedef float float_lanes __attribute__((vector_size(4 * LANES)));
    return ((v32)__builtin_convertvector((signed_lanes)(x & ~(x >> 1)), float_lanes) >> 23) - 126;
}

/* Counts the inner nodes on the leaves' paths. The first leaf has one in each row above it, and each
 * other leaf those below where it meets the one before. Each has two children, which are an inner
 * node, a leaf or a node of the signature. */
INLINE v32 pors_meets(const pqb_params *params, const v32 *md)
{
    unsigned k = params->k, depth = pqb_pors_depth(params), count = (unsigned)pqb_pors_md_bytes(params) / 2;
    uint32_t t = (uint32_t)k << params->a, bottom = t - ((UINT32_C(1) << depth) - t);
    v32 words[PQB_MAX_LEAVES * 2 + 2], places[PQB_MAX_LEAVES], inner = {0}, before = {0};

    for (unsigned j = 0; j < count; j++)
        words[j] = md[j / 2] >> (j % 2 ? 0 : 16) & 0xffff;
    for (unsigned i = 0; i < k; i++) {
        v32 place = {0};
        for (unsigned j = count; j--;) {
            v32 low = words[j] * ((t - i) & 0xffff) + (place & 0xffff);
            place = words[j] * ((t - i) >> 16) + (place >> 16) + (low >> 16);
            words[j] = low & 0xffff;
        }
        for (unsigned j = 0; j < i; j++) {
            v32 stays = (v32)(places[j] <= place), other = places[j];
            places[j] = pick(stays, other, place);
            place = pick(stays, place + 1, other);
        }
        places[i] = place;
    }
    for (unsigned i = 0; i < k; i++) {
        /* A leaf in the row above the bottom stands where its left child would. */
        v32 raised = (v32)(places[i] >= bottom), column = places[i] + (raised & (places[i] - bottom));
        inner += (i ? bit_length(column ^ before) - 1 : splat(depth)) - (raised & 1);
        before = column;
    }
    return (v32)(inner + 1 - k <= params->auth_nodes);
}

/* A few-time signature needs no test of its own here: the core's is then run on each lane in turn. */
INLINE v32 few_time_meets(const pqb_params *params, const v32 *md)
{
    v32 met = {0};
    if (PQB_FEW_TIME(params) == PQB_FEW_TIME_FORS_C || PQB_FEW_TIME(params) == PQB_FEW_TIME_BGS)
        return fors_c_meets(params, md);
    if (PQB_FEW_TIME(params) == PQB_FEW_TIME_PORS)
        return pors_meets(params, md);
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint8_t bytes[4 * DIGEST_WORDS];
        for (size_t i = 0; i < pqb_few_time_md_bytes(params); i += 4)
            pqb_store32(bytes + i, md[i / 4][lane]);
        met[lane] = pqb_few_time_admits(params, bytes) ? UINT32_MAX : 0;
    }
    return met;
}

OUTLINE uint32_t grind(pqb_ctx *ctx, const pqb_grinding *what, uint32_t first, uint32_t count)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t m = pqb_slh_digest_bytes(params);
    v32 value[VALUE_WORDS] = {{0}}, md[DIGEST_WORDS];
    uint32_t found = 0;
    sha2_tail tail;
    lanes l;

    open_lanes(&l, ctx, what->at, 0);
    if (what->value)
        for (unsigned i = 0; i < params->n / 4u; i++)
            value[i] = splat(pqb_load32(what->value + 4 * i));
    else if (params->hash == PQB_SHA256)
        prepare_tail(&tail, what->open);
    for (uint32_t done = 0; done < count && !found; done += LANES) {
        v32 counter = lane_numbers() + first + done, met;
        l.active = count - done < LANES ? count - done : LANES;
        if (what->value) {
            met = wots_c_try(&l, value, counter);
        } else {
            if (params->hash == PQB_SHA256)
                sha2_h_msg(&l, md, m, what, &tail, counter);
            else
                shake_h_msg(&l, md, m, what->open, counter);
            met = few_time_meets(params, md);
        }
        for (unsigned lane = l.active; lane--;)
            found = met[lane] ? counter[lane] : found;
    }
    pqb_report_progress(ctx, l.compressions);
    return found;
}
