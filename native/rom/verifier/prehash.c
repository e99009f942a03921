/* SHA-2 of FIPS 180-4, or SHA-3 or SHAKE of FIPS 202, as pqboot_config.h says. */
#include "prehash.h"

#include "engine.h"
#include "sha2_variants.h"

enum { BLOCK = PQB_PREHASH_BLOCK_BYTES };

#define IS(id) (PQB_PREHASH_HASH == (id))
#define IS_SHA2 (IS(PQB_SHA256) || IS(PQB_SHA512))

/* A sponge takes its block from `pending`, where it is aligned. */
static void compress(pqb_prehash *hash, const uint8_t *blocks, size_t count)
{
    if (IS(PQB_SHA256)) {
        pqb_port_sha256(&hash->ctx, hash->own.state.w32, blocks, count);
    } else if (IS(PQB_SHA512)) {
        for (; count--; blocks += BLOCK) {
            pqb_sha512_block(hash->own.state.w64, blocks);
        }
    } else {
        for (size_t i = 0; i < BLOCK / 4; i++) {
            hash->own.state.w32[i] ^= hash->own.pending.w32[i];
        }
        pqb_keccak1600(hash->own.state.w64);
    }
}

static void own_init(pqb_prehash *hash)
{
    pqb_zero(&hash->own, sizeof hash->own);
    if (PQB_ROM_PREHASH == PQB_ARC_SHA256) {
        pqb_sha256_start(hash->own.state.w32);
    } else if (PQB_ROM_PREHASH == PQB_ARC_SHA512) {
        pqb_sha512_start(hash->own.state.w64);
    } else {
        pqb_sha2_variant_start(&hash->own.state, PQB_ROM_PREHASH);
    }
}

/* On return `at` is below a block, so there is always room for the padding's first byte. */
static void own_update(pqb_prehash *hash, const uint8_t *in, size_t length)
{
    hash->own.length += length;
    for (size_t take; length; in += take, length -= take) {
        take = BLOCK - hash->own.at;
        if (IS_SHA2 && take == BLOCK && length >= BLOCK) {
            take = length - length % BLOCK;
            compress(hash, in, take / BLOCK);
            continue;
        }
        take = take < length ? take : length;
        pqb_copy(hash->own.pending.bytes + hash->own.at, in, take);
        if ((hash->own.at += take) == BLOCK) {
            compress(hash, hash->own.pending.bytes, 1);
            hash->own.at = 0;
        }
    }
}

/* The padding of FIPS 180-4, section 5.1, or of FIPS 202, appendix B.2. No digest is longer than a
 * block, and SHA-2's is its state with the bytes of each word reversed. */
static void own_final(uint8_t *digest, pqb_prehash *hash)
{
    uint8_t *pending = hash->own.pending.bytes;
    size_t at = hash->own.at;
    pending[at++] = IS_SHA2 ? 0x80 : PQB_ROM_PREHASH < PQB_ARC_SHAKE128 ? 0x06 : 0x1f;
    pqb_zero(pending + at, BLOCK - at);
    if (IS_SHA2 && at > BLOCK - BLOCK / 8) {
        compress(hash, pending, 1);
        pqb_zero(pending, BLOCK);
    }
    if (IS_SHA2) {
        pqb_store64(pending + BLOCK - 8, hash->own.length * 8);
    } else {
        pending[BLOCK - 1] |= 0x80;
    }
    compress(hash, pending, 1);
    for (size_t i = 0; i < PQB_PREHASH_DIGEST_BYTES; i++) {
        digest[i] = hash->own.state.bytes[IS_SHA2 ? i ^ (BLOCK / 16 - 1) : i];
    }
}

void pqb_prehash_init(pqb_prehash *hash)
{
    if (PQB_PREHASH_ON_ENGINE) {
        if (!PQB_ROM_PERIPHERAL) {
            pqb_zero(&hash->ctx, sizeof hash->ctx);
        }
        hash->ctx.message.id = PQB_PREHASH_HASH;
        pqb_engine_prehash(&hash->ctx, &hash->ctx.message, PQB_ROM_PREHASH);
    } else if (PQB_PREHASH_OF_THE_SET) {
        pqb_hash_open(&hash->ctx, &hash->ctx.message, PQB_PREHASH_HASH, PQB_MESSAGE);
    } else {
        own_init(hash);
    }
}

void pqb_prehash_update(pqb_prehash *hash, const uint8_t *in, size_t length)
{
    if (PQB_PREHASH_ON_ENGINE) {
        pqb_engine_update(&hash->ctx, &hash->ctx.message, in, length);
    } else if (PQB_PREHASH_OF_THE_SET) {
        pqb_hash_update(&hash->ctx, &hash->ctx.message, in, length);
    } else {
        own_update(hash, in, length);
    }
}

void pqb_prehash_final(uint8_t digest[PQB_PREHASH_DIGEST_BYTES], pqb_prehash *hash)
{
    if (PQB_PREHASH_ON_ENGINE) {
        pqb_engine_final(&hash->ctx, digest, PQB_PREHASH_DIGEST_BYTES, &hash->ctx.message);
    } else if (PQB_PREHASH_OF_THE_SET) {
        pqb_hash_final(&hash->ctx, digest, PQB_PREHASH_DIGEST_BYTES, &hash->ctx.message);
    } else {
        own_final(digest, hash);
    }
}
