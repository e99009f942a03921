/* The check of the key against the hashes in the fuses. A key's hash is the first
 * PQB_ROM_KEY_HASH_BYTES that the set's own hash function gives for its bytes. In ML-DSA that is the
 * start of tr (FIPS 204, Algorithm 8, line 6), which the verifier computes anyway. */
#include "fuses.h"

#include "hash.h"

_Static_assert(PQB_ROM_KEY_SLOTS <= 32, "each slot has a bit in one word");

static bool slot_holds(unsigned slot, const uint8_t *hash)
{
    uint32_t difference = 0;
    for (unsigned index = 0; index < (PQB_ROM_KEY_HASH_BYTES / 4u); index++) {
        const uint8_t *bytes = &hash[4u * index];
        uint32_t word = bytes[0] | ((uint32_t)bytes[1] << 8) | ((uint32_t)bytes[2] << 16) |
                        ((uint32_t)bytes[3] << 24);
        difference |= word ^ pqb_fuses_word(slot, index);
    }
    return difference == 0u;
}

/* Hash hardware that has no clock, or is held in reset, gives one byte over and over. That would
 * match a blank slot, and an attacker would then bring a key whose root is the same. */
static bool is_stuck(const uint8_t *hash)
{
    uint8_t difference = 0;
    for (unsigned i = 1; i < PQB_ROM_KEY_HASH_BYTES; i++) {
        difference |= hash[i] ^ hash[0];
    }
    return difference == 0u;
}

static bool is_trusted(const uint8_t *hash)
{
    uint32_t holders = 0;
    for (unsigned slot = 0; slot < PQB_ROM_KEY_SLOTS; slot++) {
        if (slot_holds(slot, hash)) {
            holders |= UINT32_C(1) << slot;
        }
    }
    return (holders != 0u) && ((holders & pqb_fuses_revoked()) == 0u) && !is_stuck(hash);
}

/* A hardened verifier asks twice: once for the result, and once for the second opinion, without
 * which it grants no verdict. The self-test's key goes unchecked, and adds nothing to that. */
bool pqb_trusts_key(pqb_ctx *ctx, const uint8_t hash[PQB_ROM_KEY_HASH_BYTES])
{
    if (PQB_IS_TESTING(ctx)) {
        return true;
    }
    if (PQB_ROM_HARDENED && is_trusted(hash)) {
        ctx->port.equal_bytes += PQB_ROM_KEY_HASH_BYTES;
    }
    return is_trusted(hash);
}

#if PQB_HOLDS_KEY
/* This is not ctx->message, which a peripheral may have claimed for the image. */
bool pqb_trusts_held_key(pqb_ctx *ctx)
{
    alignas(4) uint8_t digest[PQB_ROM_KEY_HASH_BYTES];
    pqb_hash hash;
    pqb_hash_open(ctx, &hash, PQB_ROM_CHAIN_HASH, PQB_KEY);
    pqb_hash_update(ctx, &hash, ctx->port.key, sizeof ctx->port.key);
    pqb_hash_final(ctx, digest, sizeof digest, &hash);
    return pqb_trusts_key(ctx, digest);
}
#endif
