/* Messages of one length, one to a lane, and their hashes. count_calls counts all lane work. */

/* The layout of a hash input: what decides its offsets. Hot loops are compiled once for each
 * common shape, where these fold to constants, and once more for any other. */
typedef struct {
    enum pqb_scheme scheme;
    unsigned id, n;
    bool robust, restores;
    bool is_common;
} shape;

/* A thread's view of its lanes. Only the first `active` hold real work, and only they count. */
typedef struct {
    pqb_ctx *ctx;
    const pqb_params *params;
    const pqb_place *at;
    shape shape;
    unsigned active;
    uint64_t compressions; /* not yet reported as progress */
    v32 seed[PQB_MAX_N / 4], secret[PQB_MAX_N / 4];
    v32 initial[8], resumed[PQB_MIDSTATES][8]; /* SHA-256 states */
} lanes;

/* Room for the longest input, or that of a key's chain ends, and then a block of padding. */
enum { VALUE_WORDS = PQB_MAX_N / 4, SHORT_WORDS = 4 * VALUE_WORDS + 48 };
enum { LONG_WORDS = PQB_MAX_MASK / 4 + SHORT_WORDS };

typedef struct {
    v32 *words;
    size_t length; /* bytes; the rest of the word that holds the last one is zero */
    int midstate;  /* the entry of ctx->seeded to go on from, or COLD */
} message;

enum { COLD = -1 };

INLINE void load_lane(v32 *words, unsigned lane, const uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length / 4; i++)
        words[i][lane] = pqb_load32(bytes + 4 * i);
}

INLINE void store_lane(uint8_t *bytes, size_t length, const v32 *words, unsigned lane)
{
    for (size_t i = 0; i < length / 4; i++)
        pqb_store32(bytes + 4 * i, words[i][lane]);
}

INLINE void copy_words(v32 *out, const v32 *words, size_t bytes)
{
    for (size_t i = 0; i < bytes / 4; i++)
        out[i] = words[i];
}

/* Appends the low one to four bytes of each lane. */
INLINE void put(message *m, v32 value, unsigned bytes)
{
    v32 *word = m->words + m->length / 4;
    unsigned used = m->length % 4;
    value <<= 32 - 8 * bytes;
    word[0] = used ? word[0] | value >> 8 * used : value;
    if (used + bytes > 4)
        word[1] = value << (32 - 8 * used);
    m->length += bytes;
}

INLINE void put_words(message *m, const v32 *words, size_t bytes)
{
    v32 *out = m->words + m->length / 4;
    unsigned shift = m->length % 4 * 8;
    for (size_t i = 0; i < bytes / 4; i++) {
        out[i] = shift ? out[i] | words[i] >> shift : words[i];
        if (shift)
            out[i + 1] = words[i] << (32 - shift);
    }
    m->length += bytes;
}

/* toByte(value, bytes), for a whole number of words. */
INLINE void put_padded(message *m, uint32_t value, size_t bytes)
{
    for (; bytes; bytes -= 4)
        put(m, splat(bytes == 4 ? value : 0), 4);
}

/* Appends `first` and then zeros, up to `total` bytes. */
INLINE void pad(message m, uint8_t first, size_t total)
{
    put(&m, splat(first), 1);
    for (size_t i = (m.length + 3) / 4; i < total / 4; i++)
        m.words[i] = splat(0);
}

/* Returns the number of blocks. */
INLINE size_t pad_sha256(message m)
{
    size_t blocks = (m.length + 8) / 64 + 1;
    pad(m, 0x80, 64 * blocks - 4);
    m.words[16 * blocks - 1] = splat(8 * (uint32_t)(m.length + (m.midstate == COLD ? 0 : 64)));
    return blocks;
}

/* The state before the message's first block. */
INLINE const v32 *sha256_origin(const lanes *l, message m)
{
    return m.midstate == COLD ? l->initial : l->resumed[m.midstate];
}

INLINE size_t digest_sha256(lanes *l, v32 *out, size_t out_bytes, message m)
{
    size_t blocks = pad_sha256(m);
    const v32 *from = sha256_origin(l, m);
    v32 state[8];
    for (size_t i = 0; i < blocks; i++, from = state)
        sha256_lanes(state, from, m.words + 16 * i);
    copy_words(out, state, out_bytes);
    return blocks;
}

/* Compresses whole blocks from a state that all lanes share. */
OUTLINE void sha512_blocks(v32 *out, size_t out_bytes, const uint64_t from[8], const v32 *words,
                           size_t blocks)
{
    v64 state[2][8];
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned i = 0; i < 8; i++)
            state[half][i] = (v64){0} + from[i];
        for (size_t i = 0; i < blocks; i++)
            sha512_lanes(state[half], words + 32 * i, half);
    }
    for (size_t i = 0; i < out_bytes / 8; i++) {
        out[2 * i] = high_words(state[0][i], state[1][i]);
        out[2 * i + 1] = low_words(state[0][i], state[1][i]);
    }
}

OUTLINE size_t digest_sha512(lanes *l, v32 *out, size_t out_bytes, message m)
{
    size_t blocks = (m.length + 16) / 128 + 1;
    uint64_t initial[8];
    if (m.midstate == COLD)
        pqb_sha512_start(initial);
    pad(m, 0x80, 128 * blocks - 4);
    m.words[32 * blocks - 1] = splat(8 * (uint32_t)(m.length + (m.midstate == COLD ? 0 : 128)));
    sha512_blocks(out, out_bytes, m.midstate == COLD ? initial : l->ctx->seeded[m.midstate].state.w64,
                  m.words, blocks);
    return blocks;
}

INLINE void squeeze_word(v32 out[2], v64 even, v64 odd)
{
    out[0] = swap_bytes(low_words(even, odd));
    out[1] = swap_bytes(high_words(even, odd));
}

OUTLINE size_t digest_shake(v32 *out, size_t out_bytes, message m, size_t rate)
{
    size_t blocks = m.length / rate + 1, filled = m.length / 8 + 1, width = rate / 8;
    v64 state[2][25];
    PQB_UNROLL(25)
    for (unsigned i = 0; i < 25; i++)
        state[0][i] = state[1][i] = (v64){0};
    pad(m, 0x1f, 8 * filled);
    for (size_t i = 0, at = 0; i < filled; i++) {
        v32 low = swap_bytes(m.words[2 * i]), high = swap_bytes(m.words[2 * i + 1]);
        state[0][at] ^= widen(high, low, 0);
        state[1][at] ^= widen(high, low, 1);
        if (++at == width && i + 1 < filled)
            keccak_lanes(state[0]), keccak_lanes(state[1]), at = 0;
    }
    state[0][width - 1] ^= UINT64_C(1) << 63;
    state[1][width - 1] ^= UINT64_C(1) << 63;
    for (size_t i = 0, at = width; i < out_bytes / 8; i++, at++) {
        if (at == width)
            keccak_lanes(state[0]), keccak_lanes(state[1]), at = 0, blocks += i > 0;
        squeeze_word(out + 2 * i, state[0][at], state[1][at]);
    }
    return blocks;
}

/* SHAKE256 of less than a block, whose length is a constant: the state is written but once. */
INLINE void digest_short_shake(v32 *out, size_t out_bytes, message m)
{
    size_t filled = m.length / 8 + 1;
    v64 state[2][25];
    pad(m, 0x1f, 8 * filled);
    PQB_UNROLL(25)
    for (size_t i = 0; i < 25; i++) {
        v32 low = i < filled ? swap_bytes(m.words[2 * i]) : splat(0);
        v32 high = i < filled ? swap_bytes(m.words[2 * i + 1]) : splat(0);
        high ^= i == 16 ? 0x80000000 : 0;
        state[0][i] = widen(high, low, 0);
        state[1][i] = widen(high, low, 1);
    }
    keccak_lanes(state[0]), keccak_lanes(state[1]);
    for (size_t i = 0; i < out_bytes / 8; i++)
        squeeze_word(out + 2 * i, state[0][i], state[1][i]);
}

/* Any other hash runs lane by lane in the core, which does its own counting. */
OUTLINE void digest_in_core(lanes *l, v32 *out, size_t out_bytes, message m, unsigned id,
                            unsigned part)
{
    uint8_t bytes[4 * LONG_WORDS];
    for (unsigned lane = 0; lane < l->active; lane++) {
        pqb_hash hash;
        if (m.midstate == COLD)
            pqb_hash_open(l->ctx, &hash, id, part);
        else
            pqb_hash_resume(l->ctx, &hash, &l->ctx->seeded[m.midstate], part);
        store_lane(bytes, m.length + 3, m.words, lane);
        pqb_hash_update(l->ctx, &hash, bytes, m.length);
        pqb_hash_final(l->ctx, bytes, out_bytes, &hash);
        load_lane(out, lane, bytes, out_bytes);
        l->compressions += m.length / pqb_block_bytes(id) + 1;
    }
}

/* Counts `each` calls of one shape in every active lane. */
INLINE void count_calls(lanes *l, unsigned each, unsigned id, unsigned part, size_t blocks,
                        size_t in_bytes, size_t out_bytes, bool restored)
{
    pqb_count *count = &l->ctx->port.counts[part][id];
    uint64_t calls = (uint64_t)l->active * each;
    count->calls += calls;
    count->compressions += calls * blocks;
    count->bytes_in += calls * in_bytes;
    count->bytes_out += calls * out_bytes;
    count->restores += restored ? calls : 0;
    l->compressions += calls * blocks;
}

/* Padding is written past the end of the message. `out_bytes` is a multiple of eight. */
INLINE void digest(lanes *l, v32 *out, size_t out_bytes, message m, unsigned id, unsigned part)
{
    size_t blocks;
    if (id == PQB_SHA256) {
        blocks = digest_sha256(l, out, out_bytes, m);
    } else if (id == PQB_SHA512) {
        blocks = digest_sha512(l, out, out_bytes, m);
    } else if (__builtin_constant_p(m.length + out_bytes) && id == PQB_SHAKE256 && m.length < 136) {
        digest_short_shake(out, out_bytes, m);
        blocks = 1;
    } else if (id == PQB_SHAKE128 || id == PQB_SHAKE256) {
        blocks = digest_shake(out, out_bytes, m, id == PQB_SHAKE128 ? 168 : 136);
    } else {
        digest_in_core(l, out, out_bytes, m, id, part);
        return;
    }
    count_calls(l, 1, id, part, blocks, m.length, out_bytes, m.midstate != COLD);
}
