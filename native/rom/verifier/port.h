/* The core in a ROM: constant parameters, no counters, and buffers for one set.
 *
 * context.h says what a port supplies. pqboot_config.h has the set's constants, and includes its
 * scheme's NAME_room.h. Beside the core's own sizes, that gives:
 *   PQB_COMPARED_BYTES                 how many bytes a pass must find equal
 *   PQB_LONG_INPUT_BYTES(cold_block)   the longest input that is made while other hashes run
 *   PQB_SHORT_INPUT_BYTES(cold_block)  the longest input of one of those other hashes
 * `cold_block` is the size of a constant first block of SHA-2 that is hashed each time, or 0. */
#ifndef PQB_PORT_H
#define PQB_PORT_H

#include "language.h"

#define PQB_LARGER(first, second) (((first) > (second)) ? (first) : (second))

#include "engine_room.h"
#include "pqboot_config.h"
#if PQB_ROM_IMAGE_ONCE
#include "image_once.h"
#endif

PQB_BEGIN_C

PQB_STATIC_ASSERT(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the core reads words as bytes");

#define PQB_STATE_BYTES PQB_STATE_ROOM(PQB_HASHES & ~PQB_ENGINE_HASHES, PQB_SAVED_HASHES)

/* ML-DSA hashes its key as it reads it. Any other key is small, and is copied to be hashed. */
#define PQB_HOLDS_KEY (PQB_ROM_KEY_SLOTS && !PQB_ROM_LARGE_VERIFIER)

typedef struct {
#if PQB_ROM_IMAGE_ONCE && (PQB_ROM_PREHASH == 0)
    pqb_middle middle;
#endif
    volatile uint32_t equal_bytes; /* a second opinion on every comparison of this pass */
    bool open;                     /* between an init that succeeded and its final */
#if PQB_ROM_FAST_RUNS
    uint32_t address[8]; /* of the key in hand: see runs.c */
#endif
#if PQB_ROM_ONE_STATE /* see engine.c */
    uint32_t deferred_prefix_bytes, deferred_bytes;
    uint8_t deferred[PQB_DEFERRED_BYTES];
#endif
#if PQB_ROM_PERIPHERAL /* see peripheral.c */
    volatile bool driver_failed; /* at any time in this pass */
    const void *claimed;         /* ctx->message, for as long as it is the image's hash */
    alignas(4) uint8_t waiting[PQB_PERIPHERAL_SHORT_BYTES + PQB_PERIPHERAL_LONG_BYTES];
#endif
#if PQB_ROM_SELF_TEST
    bool testing; /* whether this pass is the self-test's */
#endif
#if PQB_ROM_SERIAL /* see serial.c */
    volatile bool read_failed; /* at any time in this pass */
    uintptr_t key_address, signature_address;
    alignas(4) uint8_t window[PQB_LARGER(PQB_MAX_N, 4)];
#endif
#if PQB_HOLDS_KEY /* see fuses.c */
    alignas(4) uint8_t key[PQB_ROM_PUBLIC_KEY_BYTES];
#endif
} pqb_port;

#if PQB_ROM_SELF_TEST
#define PQB_IS_TESTING(ctx) ((ctx)->port.testing)
#else
#define PQB_IS_TESTING(ctx) false
#endif

#if PQB_ROM_KEY_SLOTS != 0
struct pqb_ctx;
bool pqb_trusts_key(struct pqb_ctx *ctx, const uint8_t hash[PQB_ROM_KEY_HASH_BYTES]);
bool pqb_trusts_held_key(struct pqb_ctx *ctx);
#define PQB_TRUSTS_KEY(ctx, tr) pqb_trusts_key((ctx), (tr))
#else
#define PQB_TRUSTS_KEY(ctx, tr) true
#endif

#if PQB_PERIPHERAL_MESSAGE
#define PQB_ENGINE_CLAIMS(ctx, hash) ((ctx)->port.claimed == (hash))
#endif

#define PQB_PARAMS(ctx) ((void)(ctx), &pqb_rom_params)
#define PQB_SCHEME(params) PQB_ROM_SCHEME
#define PQB_COUNT(ctx, hash, field, amount) ((void)(ctx))
#define PQB_TRACE(ctx, layer, value) ((void)(ctx))
#define PQB_AMPLE_RAM PQB_ROM_SPEED
#define PQB_CHAIN_BATCH 1
#define PQB_UNROLL(count)

/* The first Thumb, as on Cortex-M0+ and M23, multiplies only to 32 bits. */
#ifndef PQB_LONG_MULTIPLY
#if defined(__thumb__) && !defined(__thumb2__)
#define PQB_LONG_MULTIPLY 0
#else
#define PQB_LONG_MULTIPLY 1
#endif
#endif

void pqb_copy(void *out, const void *in, size_t length);
void pqb_zero(void *out, size_t length);

/* In the speed build, one block of SHA-256 that is already in words: see sha256_hook.c. */
void pqb_sha256_words(uint32_t state[8], const uint32_t words[16]);

/* With PQB_ROM_SHA256_BLOCKS, any number of blocks but none. */
void pqb_sha256_blocks(uint32_t state[8], const uint8_t *blocks, size_t count);

/* A word that may lie among bytes. */
typedef uint32_t __attribute__((may_alias)) pqb_word;

#if PQB_ROM_FAST_RUNS
/* Most copies are of one hash value, and a call would cost more than its few words. */
static inline void pqb_copy_inline(void *out, const void *in, size_t length)
{
    if (!__builtin_constant_p(length) || length != PQB_MAX_N ||
        ((uintptr_t)out | (uintptr_t)in) % 4) {
        pqb_copy(out, in, length);
        return;
    }
    _Pragma("GCC unroll 16")
    for (size_t i = 0; i < PQB_MAX_N / 4; i++) {
        ((pqb_word *)out)[i] = ((const pqb_word *)in)[i];
    }
}
#define pqb_copy(out, in, length) pqb_copy_inline(out, in, length)
#endif

PQB_END_C

#endif
