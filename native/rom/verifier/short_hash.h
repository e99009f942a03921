/* A whole hash in one step, for the speed build: its input lies in words and has a constant length,
 * and its output is one hash value. This does what hash.c would, without the buffering. */
#ifndef PQB_SHORT_HASH_H
#define PQB_SHORT_HASH_H

#include "engine_bus.h"
#include "runs.h"
#include "keccak_speed.h"

/* A macro, so that even a compiler that does not optimize drops a hash that the build lacks. */
#define pqb_is_software_sha256(id) PQB_AMONG(id, (1u << PQB_SHA256) & ~PQB_ENGINE_HASHES)

/* The order in which hash `id` takes and gives words. A chain never leaves it between steps. */
PQB_INLINE enum pqb_order pqb_order_of(unsigned id)
{
    return pqb_is_software_sha256(id) ? PQB_FIRST_HIGHEST : PQB_FIRST_LOWEST;
}

/* FIPS 180-4, sections 5.1.1 and 6.2.2. A value is at most a digest. */
PQB_INLINE void pqb_short_sha256(pqb_ctx *ctx, uint32_t *out, const pqb_hash *saved, uint32_t *in,
                                 size_t length)
{
    size_t blocks = (length + 8) / 64 + 1;
    uint32_t state[8];
    in[length / 4] = (length % 4 ? in[length / 4] : 0) | (0x80000000u >> (8 * (length % 4)));
    (void)pqb_fill(in, length + 1, 64 * blocks - 4);
    in[16 * blocks - 1] = 8 * (uint32_t)(length + (saved ? saved->length : 0));
    if (saved != NULL) {
        (void)pqb_append(state, 0, saved->state.w32, sizeof state, PQB_FIRST_HIGHEST);
    } else {
        pqb_sha256_start(state);
    }
    for (size_t i = 0; i < blocks; i++) {
        pqb_port_sha256_words(ctx, state, in + 16 * i);
    }
    PQB_EACH_WORD
    for (size_t i = 0; i < PQB_VALUE_WORDS; i++) {
        out[i] = state[i % 8];
    }
}

/* Hashes `length` bytes from the state `saved`, or from the start if that is NULL. `in` must have
 * room for SHA-256's padding, and is spoiled. */
PQB_INLINE void pqb_short_hash(pqb_ctx *ctx, uint32_t *out, unsigned id, const pqb_hash *saved,
                               uint32_t *in, size_t length)
{
    if (PQB_ROM_PERIPHERAL && PQB_AMONG(id, PQB_ENGINE_HASHES)) {
        pqb_engine_whole_hash(ctx, out, id, in, length);
    } else if (PQB_AMONG(id, PQB_ENGINE_HASHES)) {
        pqb_engine_short_hash(out, id, saved, in, length);
    } else if (pqb_is_software_sha256(id)) {
        pqb_short_sha256(ctx, out, saved, in, length);
    } else if (!saved && pqb_is_short_shake256(id, length)) {
        pqb_short_shake256(out, in, length);
    } else {
        pqb_hash hash;
        if (saved != NULL) {
            pqb_hash_resume(ctx, &hash, saved, PQB_CHAINS);
        } else {
            pqb_hash_open(ctx, &hash, id, PQB_CHAINS);
        }
        pqb_hash_update(ctx, &hash, (const uint8_t *)in, length);
        pqb_hash_final(ctx, (uint8_t *)out, PQB_MAX_N, &hash);
    }
}

#endif
