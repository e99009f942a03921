/* The contracts of the compression functions and permutations. None says what is computed. */

#ifdef WITH_SHA256
void CONTRACT(pqb_sha256_start)(uint32_t state[8])
{
    REQUIRES(spans(state, 32));
    CALL(pqb_sha256_start(state));
    CHANGES_BYTES(state, 32);
}

void CONTRACT(pqb_sha256_block)(uint32_t state[8], const uint8_t block[64])
{
    REQUIRES(spans(state, 32) && spans(block, 64));
    CALL(pqb_sha256_block(state, block));
    CHANGES_BYTES(state, 32);
}

#if PQB_ROM_SPEED
void CONTRACT(pqb_sha256_words)(uint32_t state[8], const uint32_t words[16])
{
    REQUIRES(spans(state, 32) && spans(words, 64));
    CALL(pqb_sha256_words(state, words));
    CHANGES_BYTES(state, 32);
}
#endif

#if PQB_ROM_SHA256_BLOCKS
void CONTRACT(pqb_sha256_blocks)(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    REQUIRES(spans(state, 32) && count - 1 < LONGEST_INPUT / 64 && spans(blocks, 64 * count));
    CALL(pqb_sha256_blocks(state, blocks, count));
    CHANGES_BYTES(state, 32);
}
#endif

#ifdef WITH_MIDDLE
uint32_t CONTRACT(compress_and_compare)(running_pointers *at, volatile uint32_t chain[8])
{
    REQUIRES(POINTS_TO_OBJECT(at) && EQUALS(at->k, pqb_sha256_k));
    REQUIRES(spans((void *)at->w, 256) && spans((void *)chain, 32) && spans(at->image, 64));
    running_pointers before = *at;
    uint32_t difference = RESULT(compress_and_compare(at, chain), nondet_uint32());
    CHANGES_BYTES((void *)before.w, 256);
    CHANGES_BYTES((void *)chain, 32);
    ENSURES(EQUALS(at->image, before.image + 64) && at->w == before.w && at->k == before.k);
    return difference;
}
#endif

#if PQB_ROM_IMAGE_ONCE
void CONTRACT(pqb_sha256_middle)(uint32_t state[8], const uint8_t *blocks, size_t count,
                                 pqb_middle *record)
{
    REQUIRES(spans(state, 32) && count - 1 < LONGEST_INPUT / 64 && spans(blocks, 64 * count));
    REQUIRES(POINTS_TO_OBJECT(record));
    CALL(pqb_sha256_middle(state, blocks, count, record));
    CHANGES_BYTES(state, 32);
    CHANGES(*record);
}
#endif

#if PQB_ROM_FAST_RUNS
void CONTRACT(pqb_port_sha256_words)(pqb_ctx *ctx, uint32_t state[8], const uint32_t words[16])
{
    REQUIRES(spans(state, 32) && spans(words, 64));
    CALL(pqb_port_sha256_words(ctx, state, words));
    CHANGES_BYTES(state, 32);
}
#endif

void CONTRACT(pqb_port_sha256)(pqb_ctx *ctx, uint32_t state[8], const uint8_t *blocks, size_t count)
{
    REQUIRES(spans(state, 32) && count <= LONGEST_INPUT / 64 && spans(blocks, 64 * count));
    CALL(pqb_port_sha256(ctx, state, blocks, count));
    CHANGES_BYTES(state, 32);
}
#endif

#ifdef WITH_SHA512
void CONTRACT(pqb_sha512_start)(uint64_t state[8])
{
    REQUIRES(spans(state, 64));
    CALL(pqb_sha512_start(state));
    CHANGES_BYTES(state, 64);
}

void CONTRACT(pqb_sha512_block)(uint64_t state[8], const uint8_t block[128])
{
    REQUIRES(spans(state, 64) && spans(block, 128));
    CALL(pqb_sha512_block(state, block));
    CHANGES_BYTES(state, 64);
}
#endif

#ifdef WITH_KECCAK
void CONTRACT(pqb_keccak1600)(uint64_t state[25])
{
    REQUIRES(spans(state, 200));
    CALL(pqb_keccak1600(state));
    CHANGES_BYTES(state, 200);
}

#if PQB_ROM_SPEED
uint8_t *CONTRACT(pqb_keccak1600_blocks)(uint64_t state[25], uint8_t *out, unsigned lanes,
                                         size_t length)
{
    REQUIRES(EQUALS(lanes, 168 / 8) && spans(state, 200) && length >= 1 && spans(out, length));
    uint8_t *end = RESULT(pqb_keccak1600_blocks(state, out, lanes, length), any_within(out, length));
    CHANGES_BYTES(state, 200);
    CHANGES_BYTES(out, length);
    ENSURES(__CPROVER_same_object(end, out) && OFFSET(end) - OFFSET(out) < length);
    return end;
}
#endif

#if PQB_ROM_FAST_RUNS
void CONTRACT(pqb_shake256_block)(uint64_t state[25], unsigned lanes_in, unsigned lanes_out)
{
    REQUIRES(spans(state, 200) && lanes_in >= 1 && lanes_in <= 16 && lanes_out >= 1);
    CALL(pqb_shake256_block(state, lanes_in, lanes_out));
    CHANGES_BYTES(state, 200);
}
#endif
#endif

#ifdef WITH_KECCAK800
void CONTRACT(pqb_keccak800)(uint32_t state[25], unsigned rounds)
{
    REQUIRES(spans(state, 100) && (rounds == 12 || rounds == 22));
    CALL(pqb_keccak800(state, rounds));
    CHANGES_BYTES(state, 100);
}
#endif

#ifdef WITH_GIMLI
void CONTRACT(pqb_gimli)(uint32_t state[12])
{
    REQUIRES(spans(state, 48));
    CALL(pqb_gimli(state));
    CHANGES_BYTES(state, 48);
}
#endif

/* The speed build also touches the word after the last byte. */
void CONTRACT(pqb_sponge_xor)(pqb_state *state, size_t at, const uint8_t *in, size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(state) && length >= 1 && spans(in, length));
    REQUIRES(at < sizeof state->bytes && length + 4 <= sizeof state->bytes - at);
    CALL(pqb_sponge_xor(state, at, in, length));
    CHANGES(*state);
}
