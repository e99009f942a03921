/* What holds of a hash between one call and the next, and what a call may change. */
#ifndef PQB_HASH_STATES_H
#define PQB_HASH_STATES_H

#include "pqboot_rom.h"

/* A loop's invariant may call no function. So what one needs is a macro, even where the verifier
 * has a function for it. A wrong value here would fail the proofs of hash.c. */
#define BLOCK_BYTES(id)                                         \
    ((id) == PQB_SHA512                                  ? 128u \
     : (id) == PQB_SHAKE128                              ? 168u \
     : (id) == PQB_SHAKE256                              ? 136u \
     : (id) == PQB_KECCAK800 || (id) == PQB_KECCAK800_12 ? 68u  \
     : (id) == PQB_GIMLI                                 ? 16u  \
                                                         : 64u)
#define IS_AMONG(id, mask) ((id) < PQB_HASH_COUNT && (((mask) >> (id)) & 1u) != 0)
#define IS_SHA2_HASH(id) ((id) == PQB_SHA256 || (id) == PQB_SHA512)
#define HAS_MIDSTATES(id) (((pqb_rom_params.cold >> (id)) & 1u) == 0)

#if PQB_ROM_PERIPHERAL && PQB_PERIPHERAL_MESSAGE
#define IS_CLAIMED(ctx, hash) ((ctx)->port.claimed == (hash))
#define CLAIMS_ONLY_MESSAGE(ctx) ((ctx)->port.claimed == NULL || IS_CLAIMED(ctx, &(ctx)->message))
#else
#define IS_CLAIMED(ctx, hash) false
#define CLAIMS_ONLY_MESSAGE(ctx) true
#endif

#define HAS_DRIVER(ctx, hash) (IS_AMONG((hash)->id, PQB_ENGINE_HASHES) || IS_CLAIMED(ctx, hash))

/* What a driver keeps in a hash, and in the port. An `at` of 0xfe is STARTED in peripheral.c, and one
 * of 0xff is DEFERRED in engine.c. */
#if PQB_ROM_PERIPHERAL
#define DIGEST_OF(hash) ((hash)->state.w32[0])
#define IS_SHORT(ctx, hash) (PQB_PERIPHERAL_SHORT_BYTES != 0 && (hash) != &(ctx)->message)
#define ROOM_OF(ctx, hash)                                                \
    ((hash)->at == 0xfe            ? (DIGEST_OF(hash) == 32 ? 64u : 128u) \
     : IS_SHORT(ctx, hash)         ? PQB_PERIPHERAL_SHORT_BYTES           \
     : (hash)->part == PQB_MESSAGE ? PQB_PERIPHERAL_MESSAGE_BYTES         \
                                   : PQB_PERIPHERAL_LONG_BYTES)
#define DRIVER_HOLDS(ctx, hash, digest_bytes)                                               \
    (DIGEST_OF(hash) == (digest_bytes) && DIGEST_OF(hash) <= PQB_PERIPHERAL_DIGEST_BYTES && \
     (hash)->state.w32[1] <= ROOM_OF(ctx, hash))
#elif PQB_ROM_ONE_STATE
#define DRIVER_HOLDS(ctx, hash, digest_bytes)                              \
    ((hash)->at < 4 || ((hash)->at == 0xff && (hash) == &(ctx)->message && \
                        (ctx)->port.deferred_bytes <= PQB_DEFERRED_BYTES))
#else
#define DRIVER_HOLDS(ctx, hash, digest_bytes) ((hash)->at < 4)
#endif

/* The hash is open, and has less than `limit` bytes of its block. */
#define IS_OPEN(ctx, hash, limit)                                                  \
    (IS_AMONG((hash)->id, PQB_HASHES) &&                                           \
     (HAS_DRIVER(ctx, hash) ? DRIVER_HOLDS(ctx, hash, BLOCK_BYTES((hash)->id) / 2) \
                            : (hash)->at < (limit)))
#define IS_ABSORBING(ctx, hash) (!(hash)->squeezing && IS_OPEN(ctx, hash, BLOCK_BYTES((hash)->id)))
#define IS_SQUEEZING(ctx, hash)                        \
    ((hash)->squeezing && !IS_SHA2_HASH((hash)->id) && \
     IS_OPEN(ctx, hash, BLOCK_BYTES((hash)->id) + 1))

/* The same for a pre-hash, in a verifier that has one. */
#if PQB_PREHASH_ON_ENGINE
#define PREHASH_IS_OPEN(hash) \
    DRIVER_HOLDS(&(hash)->ctx, &(hash)->ctx.message, PQB_PREHASH_DIGEST_BYTES)
#elif PQB_PREHASH_OF_THE_SET
#define PREHASH_IS_OPEN(hash) \
    ((hash)->ctx.message.id == PQB_PREHASH_HASH && IS_ABSORBING(&(hash)->ctx, &(hash)->ctx.message))
#else
#define PREHASH_IS_OPEN(hash) ((hash)->own.at < PQB_PREHASH_BLOCK_BYTES)
#endif

/* The members of the port that a function may change, with EACH or EACH_ARRAY applied to every
 * one. Any hash may change the first list, and ctx->message the second as well. */
#if PQB_ROM_PERIPHERAL
#define HASH_SCRATCH(EACH, ctx) EACH((ctx)->port.driver_failed) EACH##_ARRAY((ctx)->port.waiting)
#else
#define HASH_SCRATCH(EACH, ctx)
#endif

#if PQB_ROM_ONE_STATE
#define MESSAGE_SCRATCH(EACH, ctx)          \
    EACH((ctx)->port.deferred_prefix_bytes) \
    EACH((ctx)->port.deferred_bytes) EACH##_ARRAY((ctx)->port.deferred)
#else
#define MESSAGE_SCRATCH(EACH, ctx)
#endif

#if PQB_ROM_FAST_RUNS
#define ADDRESS_SCRATCH(EACH, ctx) EACH##_ARRAY((ctx)->port.address)
#else
#define ADDRESS_SCRATCH(EACH, ctx)
#endif

#if PQB_ROM_SERIAL
#define READ_SCRATCH(EACH, ctx) EACH((ctx)->port.read_failed) EACH##_ARRAY((ctx)->port.window)
#else
#define READ_SCRATCH(EACH, ctx)
#endif

#define RUN_SCRATCH(EACH, ctx) \
    HASH_SCRATCH(EACH, ctx) ADDRESS_SCRATCH(EACH, ctx) READ_SCRATCH(EACH, ctx)

/* What more input changes. */
#define INPUT_SCRATCH(EACH, ctx, hash) \
    EACH((hash)->state) EACH((hash)->length) EACH((hash)->at) HASH_SCRATCH(EACH, ctx)
#define IMAGE_SCRATCH(EACH, ctx) INPUT_SCRATCH(EACH, ctx, &(ctx)->message) MESSAGE_SCRATCH(EACH, ctx)

#if PQB_PREHASH_ON_ENGINE || PQB_PREHASH_OF_THE_SET
#define PREHASH_SCRATCH(EACH, hash) IMAGE_SCRATCH(EACH, &(hash)->ctx)
#else
#define PREHASH_SCRATCH(EACH, hash) EACH((hash)->own)
#endif

#endif
