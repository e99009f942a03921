/* Buffering and padding: FIPS 180-4, section 5.1, and FIPS 202, Algorithm 8. */
#include "hash.h"

#include "sponge_input.h"

/* A port may claim one hash for its engine, and leave the others of that function in software. */
#ifndef PQB_ENGINE_CLAIMS
#define PQB_ENGINE_CLAIMS(ctx, hash) false
#endif

#define ON_ENGINE(ctx, hash, id) (PQB_AMONG(id, PQB_ENGINE_HASHES) || PQB_ENGINE_CLAIMS(ctx, hash))
#define IN_SOFTWARE(id, which) PQB_AMONG(id, (1u << (which)) & ~PQB_ENGINE_HASHES)

/* A sponge pads with `first` after the message, and `last` at byte `last_at` of its state. For
 * SHAKE, 0x1f is the suffix 1111 (FIPS 202, section 6.2) and the first bit of pad10*1 (Algorithm
 * 9). Keccak-p[800] has no suffix, and Gimli-Hash marks the end of its capacity. */
static const struct {
    uint8_t first, last, last_at;
} paddings[PQB_HASH_COUNT] = {
    [PQB_SHAKE128] = {0x1f, 0x80, 167},
    [PQB_SHAKE256] = {0x1f, 0x80, 135},
    [PQB_KECCAK800] = {0x01, 0x80, 67},
    [PQB_KECCAK800_12] = {0x01, 0x80, 67},
    [PQB_KECCAK800_R512] = {0x01, 0x80, 63},
    [PQB_KECCAK800_12_R512] = {0x01, 0x80, 63},
    [PQB_GIMLI] = {0x01, 0x01, 47},
};
PQB_KNOWS_HASHES_TO(PQB_GIMLI);

/* Keccak-f[800] has 12 + 2l = 22 rounds (FIPS 202, section 3.4). */
void pqb_sponge_permute(pqb_state *state, unsigned id)
{
    PQB_KNOWS_HASHES_TO(PQB_GIMLI);
    (void)state;
    (void)id; /* a build may have no sponge */
    if (IN_SOFTWARE(id, PQB_SHAKE128) || IN_SOFTWARE(id, PQB_SHAKE256)) {
        pqb_keccak1600(state->w64);
    } else if (IN_SOFTWARE(id, PQB_KECCAK800) || IN_SOFTWARE(id, PQB_KECCAK800_R512)) {
        pqb_keccak800(state->w32, 22);
    } else if (IN_SOFTWARE(id, PQB_KECCAK800_12) || IN_SOFTWARE(id, PQB_KECCAK800_12_R512)) {
        pqb_keccak800(state->w32, 12);
    } else if (IN_SOFTWARE(id, PQB_GIMLI)) {
        pqb_gimli(state->w32);
    }
}

static void sha2_compress(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *blocks, size_t count)
{
    PQB_COUNT(ctx, hash, compressions, count);
    if (IN_SOFTWARE(hash->id, PQB_SHA256)) {
        pqb_port_sha256(ctx, hash->state.w32, blocks, count);
    } else if (IN_SOFTWARE(hash->id, PQB_SHA512)) {
        for (; count--; blocks += 128) {
            pqb_sha512_block(hash->state.w64, blocks);
        }
    }
}

/* FIPS 180-4, section 5.2. Whole blocks are compressed where they lie, and only the rest is copied.
 * On return hash->at is below a block, so there is always room for the padding's first byte. */
static void sha2_absorb(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    size_t block = pqb_is(hash->id, PQB_SHA256) ? 64 : 128;
    uint8_t *pending = hash->state.bytes + block / 2;
    while (length != 0u) {
        /* After a skip, `hash` may point at any bytes. Without the mask, the copy would then have no
         * bound, and could put a part of the image over a return address. */
        size_t at = hash->at & (block - 1), take = block - at;
        if (at == 0u && length >= block) {
            take = length & ~(block - 1);
            sha2_compress(ctx, hash, in, block == 64 ? take / 64 : take / 128);
        } else {
            take = take < length ? take : length;
            pqb_copy(pending + at, in, take);
            hash->at = (uint8_t)((at + take) & (block - 1));
            if (!hash->at) {
                sha2_compress(ctx, hash, pending, 1);
            }
        }
        in += take;
        length -= take;
    }
}

/* FIPS 180-4, sections 5.1.1 and 5.1.2. The length field is an eighth of a block. Only its low 64
 * bits are written, so an input must be shorter than 2^61 bytes. */
static void sha2_finish(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash)
{
    size_t block = pqb_is(hash->id, PQB_SHA256) ? 64 : 128, at = hash->at;
    uint8_t *pending = hash->state.bytes + block / 2;
    pending[at] = 0x80;
    at++;
    pqb_zero(pending + at, block - at);
    if (at > block - block / 8) {
        sha2_compress(ctx, hash, pending, 1);
        pqb_zero(pending, block);
    }
    pqb_store64(pending + block - 8, hash->length * 8);
    sha2_compress(ctx, hash, pending, 1);
    /* The digest is the state with the bytes of each word reversed. */
    PQB_ROLLED
    for (size_t i = 0; i < length; i++) {
        out[i] = hash->state.bytes[i ^ (block / 16 - 1)];
    }
}

static void sponge_turn(pqb_ctx *ctx, pqb_hash *hash)
{
    PQB_COUNT(ctx, hash, compressions, 1);
    pqb_sponge_permute(&hash->state, hash->id);
    hash->at = 0;
}

/* FIPS 202, Algorithm 8, step 6. A full block is permuted at once, so padding always has a byte. */
static void sponge_absorb(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    while (length != 0u) {
        size_t rate = pqb_block_bytes(hash->id);
        size_t room = hash->at < rate ? rate - hash->at : 0u; /* bounded, as in sha2_absorb */
        size_t take = room < length ? room : length;
        pqb_sponge_xor(&hash->state, hash->at, in, take);
        hash->at += (uint8_t)take;
        if (take == room) {
            sponge_turn(ctx, hash);
        }
        in += take;
        length -= take;
    }
}

/* Steps 7 to 10. A further block is made only when a byte of it is wanted. */
static void sponge_squeeze(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash)
{
    if (!hash->squeezing) {
        hash->state.bytes[hash->at] ^= paddings[hash->id].first;
        hash->state.bytes[paddings[hash->id].last_at] ^= paddings[hash->id].last;
        hash->at = (uint8_t)pqb_block_bytes(hash->id);
    }
    while (length != 0u) {
        if (hash->at == pqb_block_bytes(hash->id)) {
            size_t given = pqb_sponge_next(&hash->state, hash->id, out, length);
            PQB_COUNT(ctx, hash, compressions, 1);
            hash->at = 0;
            out += given;
            length -= given;
        }
        size_t left = pqb_block_bytes(hash->id) - hash->at, take = left < length ? left : length;
        pqb_copy(out, hash->state.bytes + hash->at, take);
        hash->at += (uint8_t)take;
        out += take;
        length -= take;
    }
}

/* A sponge starts from zero, and SHA-2 from the values of FIPS 180-4, section 5.3. */
void pqb_hash_open(pqb_ctx *ctx, pqb_hash *hash, unsigned id, unsigned part)
{
    pqb_zero(hash, sizeof *hash);
    hash->id = (uint8_t)id;
    hash->part = (uint8_t)part;
    if (ON_ENGINE(ctx, hash, id)) {
        pqb_engine_init(ctx, hash);
    } else if (IN_SOFTWARE(id, PQB_SHA256)) {
        pqb_sha256_start(hash->state.w32);
    } else if (IN_SOFTWARE(id, PQB_SHA512)) {
        pqb_sha512_start(hash->state.w64);
    }
}

void pqb_hash_resume(pqb_ctx *ctx, pqb_hash *hash, const pqb_hash *saved, unsigned part)
{
    pqb_copy(hash, saved, sizeof *hash);
    hash->part = (uint8_t)part;
    PQB_COUNT(ctx, hash, restores, 1);
    if (PQB_AMONG(hash->id, PQB_ENGINE_HASHES)) {
        pqb_engine_resume(ctx, hash);
    }
}

void pqb_hash_update(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    PQB_COUNT(ctx, hash, bytes_in, length);
    hash->length += length;
    if (ON_ENGINE(ctx, hash, hash->id)) {
        pqb_engine_update(ctx, hash, in, length);
    } else if (pqb_is_sha2(hash->id)) {
        sha2_absorb(ctx, hash, in, length);
    } else {
        sponge_absorb(ctx, hash, in, length);
    }
}

void pqb_hash_final(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash)
{
    PQB_COUNT(ctx, hash, calls, !hash->squeezing);
    PQB_COUNT(ctx, hash, bytes_out, length);
    if (ON_ENGINE(ctx, hash, hash->id)) {
        pqb_engine_final(ctx, out, length, hash);
    } else if (pqb_is_sha2(hash->id)) {
        sha2_finish(ctx, out, length, hash);
    } else {
        sponge_squeeze(ctx, out, length, hash);
    }
    hash->squeezing = true;
}

void pqb_hash_integer(pqb_ctx *ctx, pqb_hash *hash, uint64_t value, size_t length)
{
    uint8_t bytes[128];
    pqb_store(bytes, value, length);
    pqb_hash_update(ctx, hash, bytes, length);
}
