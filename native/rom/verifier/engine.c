/* The driver of the engine in engine.h. For other hardware, rewrite this file and engine_bus.h.
 *
 * The engine holds each state. In a pqb_hash there are only the `at` bytes that wait for a whole
 * word or, once it is saved, the words of a midstate. */
#include "engine_bus.h"
#include "verify.h"

static volatile uint32_t *channel(const pqb_ctx *ctx, const pqb_hash *hash)
{
    return pqb_channel(hash == &ctx->message ? PQB_LONG_CHANNEL : PQB_SHORT_CHANNEL);
}

static void command(const pqb_ctx *ctx, const pqb_hash *hash, unsigned what, uint32_t argument)
{
    channel(ctx, hash)[PQB_COMMAND] = pqb_command_word(what, hash->id, argument);
}

void pqb_engine_prehash(pqb_ctx *ctx, pqb_hash *hash, unsigned arc)
{
    command(ctx, hash, PQB_PREHASH, arc);
}

void pqb_engine_save(pqb_ctx *ctx, pqb_hash *hash)
{
    if (PQB_AMONG(hash->id, PQB_ACCELERATED_HASHES)) {
        command(ctx, hash, PQB_KEEP, 0);
    } else if (PQB_ROM_RESTORES) {
        for (unsigned i = 0; i < pqb_state_words(hash->id); i++) {
            hash->state.w32[i] = channel(ctx, hash)[PQB_STATE];
        }
    }
}

static void restore(pqb_ctx *ctx, pqb_hash *hash, uint32_t prefix_bytes)
{
    if (PQB_AMONG(hash->id, PQB_ACCELERATED_HASHES)) {
        command(ctx, hash, PQB_RECALL, 0);
    } else if (PQB_ROM_RESTORES) {
        command(ctx, hash, PQB_START, prefix_bytes);
        for (unsigned i = 0; i < pqb_state_words(hash->id); i++) {
            channel(ctx, hash)[PQB_STATE] = hash->state.w32[i];
        }
    }
}

/* The last bytes to come are the highest of state.w32[0], and `at` of them are still unsent. */
static void send_bytes(volatile uint32_t *input, pqb_hash *hash, const uint8_t *in, size_t length)
{
    uint32_t word = hash->state.w32[0];
    unsigned waiting = hash->at;
    while (length-- != 0u) {
        word = (word >> 8) | ((uint32_t)*in++ << 24);
        waiting++;
        if ((waiting % 4u) == 0u) {
            *input = word;
        }
    }
    hash->state.w32[0] = word;
    hash->at = waiting % 4;
}

/* Sends `count` words behind the `waiting` bits at the top of `last`, and returns the new last. */
PQB_INLINE uint32_t send_shifted(volatile uint32_t *input, uint32_t last, unsigned waiting,
                                 const pqb_word *in, size_t count)
{
    PQB_EACH_WORD
    for (size_t i = 0; i < count; i++) {
        uint32_t word = in[i];
        *input = waiting ? (last >> (32 - waiting)) | (word << waiting) : word;
        last = word;
    }
    return last;
}

PQB_INLINE uint32_t send_unrolled(volatile uint32_t *input, uint32_t last, unsigned waiting,
                                  const pqb_word *in, size_t count)
{
    for (const pqb_word *end = in + count / 16 * 16; in != end; in += 16) {
        last = send_shifted(input, last, waiting, in, 16);
    }
    for (count %= 16; count >= 4; count -= 4, in += 4) {
        last = send_shifted(input, last, waiting, in, 4);
    }
    for (; count; count--) {
        last = send_shifted(input, last, waiting, in++, 1);
    }
    return last;
}

/* These two inline their loop twice, so that input which needs no shift pays for none. */
PQB_INLINE void send_words(volatile uint32_t *input, pqb_hash *hash, const void *in, size_t count)
{
    unsigned waiting = 8u * hash->at;
    if (waiting != 0u) {
        hash->state.w32[0] = send_unrolled(input, hash->state.w32[0], waiting, in, count);
    } else {
        (void)send_unrolled(input, 0, 0, in, count);
    }
}

PQB_INLINE void send_value(volatile uint32_t *input, pqb_hash *hash, const void *in)
{
    unsigned waiting = 8u * hash->at;
    if (waiting != 0u) {
        hash->state.w32[0] = send_shifted(input, hash->state.w32[0], waiting, in, PQB_VALUE_WORDS);
    } else {
        (void)send_shifted(input, 0, 0, in, PQB_VALUE_WORDS);
    }
}

/* Not inlined, so that send saves no registers for it. */
__attribute__((noinline)) static void send_any(volatile uint32_t *input, pqb_hash *hash,
                                               const uint8_t *in, size_t length)
{
    if (length >= 4) {
        size_t lead = -(uintptr_t)in % 4, words = (length - lead) / 4;
        if (lead != 0u) {
            send_bytes(input, hash, in, lead);
        }
        send_words(input, hash, in + lead, words);
        in += lead + 4 * words;
        length -= lead + 4 * words;
    }
    send_bytes(input, hash, in, length);
}

static void send(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    volatile uint32_t *input = channel(ctx, hash) + PQB_INPUT_4;
    if (!PQB_ROM_SPEED) {
        send_bytes(input, hash, in, length);
    } else if (length == 4 * PQB_VALUE_WORDS && pqb_aligned(in)) {
        send_value(input, hash, in);
    } else {
        send_any(input, hash, in, length);
    }
}

#if PQB_ROM_ONE_STATE

/* An engine with one state cannot keep ctx->message open while it does other hashes. So that hash
 * is not begun, and its input is held in RAM, until its result is wanted. The buffer has room for
 * every input that is made by hashing. An image or a key may overflow it, and then goes straight to
 * the engine, which has nothing else to do meanwhile. */
enum { DEFERRED = 0xff }; /* in place of `at` */

static bool begin_deferring(pqb_ctx *ctx, pqb_hash *hash)
{
    if (hash != &ctx->message || !PQB_AMONG(hash->id, PQB_ONE_STATE_HASHES)) {
        return false;
    }
    hash->at = DEFERRED;
    ctx->port.deferred_prefix_bytes = (uint32_t)hash->length;
    ctx->port.deferred_bytes = 0;
    return true;
}

static void release(pqb_ctx *ctx, pqb_hash *hash)
{
    if (hash->at != DEFERRED) {
        return;
    }
    hash->at = 0;
    if (ctx->port.deferred_prefix_bytes) {
        restore(ctx, hash, ctx->port.deferred_prefix_bytes);
    } else {
        command(ctx, hash, PQB_START, 0);
    }
    send(ctx, hash, ctx->port.deferred, ctx->port.deferred_bytes);
}

static bool defer(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    if (hash->at != DEFERRED || length > PQB_DEFERRED_BYTES - ctx->port.deferred_bytes) {
        release(ctx, hash);
        return false;
    }
    pqb_copy(ctx->port.deferred + ctx->port.deferred_bytes, in, length);
    ctx->port.deferred_bytes += length;
    return true;
}

#else
#define begin_deferring(ctx, hash) false
#define release(ctx, hash) ((void)0)
#define defer(ctx, hash, in, length) false
#endif

void pqb_engine_init(pqb_ctx *ctx, pqb_hash *hash)
{
    if (!begin_deferring(ctx, hash)) {
        command(ctx, hash, PQB_START, 0);
    }
}

void pqb_engine_resume(pqb_ctx *ctx, pqb_hash *hash)
{
    if (!begin_deferring(ctx, hash)) {
        restore(ctx, hash, (uint32_t)hash->length);
    }
}

void pqb_engine_update(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    if (!defer(ctx, hash, in, length)) {
        send(ctx, hash, in, length);
    }
}

/* The core goes on squeezing only after a whole number of words. */
void pqb_engine_final(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash)
{
    volatile uint32_t *registers = channel(ctx, hash);
    uint32_t word = 0;
    release(ctx, hash);
    if (hash->at != 0u) {
        registers[PQB_INPUT_1 + hash->at - 1] = hash->state.w32[0] >> (32 - 8 * hash->at);
    }
    hash->at = 0;
    if (PQB_ROM_SPEED && pqb_aligned(out)) {
        for (; length >= 4; length -= 4, out += 4) {
            *(pqb_word *)(void *)out = registers[PQB_OUTPUT];
        }
    }
    for (size_t i = 0; i < length; i++, word >>= 8) {
        if (i % 4 == 0) {
            word = registers[PQB_OUTPUT];
        }
        out[i] = (uint8_t)word;
    }
}

static void begin_run(pqb_ctx *ctx, pqb_hash *run, unsigned what, uint32_t argument)
{
    run->id = what == PQB_CLIMB || !PQB_ENGINE_CHAINS ? PQB_ROM_PATH_HASH : PQB_ROM_CHAIN_HASH;
    run->at = 0;
    run->state.w32[0] = 0;
    command(ctx, run, what, argument);
}

void pqb_engine_seed(pqb_ctx *ctx)
{
    pqb_hash run;
    begin_run(ctx, &run, PQB_SEED, PQB_ROM_FORM | (PQB_MAX_N << 8));
    if (PQB_ROM_SCHEME != PQB_LMS) {
        pqb_engine_update(ctx, &run, ctx->seed, PQB_PARAMS(ctx)->n);
    }
}

void pqb_engine_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                      unsigned from)
{
    size_t n = PQB_PARAMS(ctx)->n;
    alignas(4) uint8_t address[32];
    pqb_hash run;
    begin_run(ctx, &run, PQB_CHAIN, pqb_chain_bits(PQB_PARAMS(ctx), at, chain));
    pqb_engine_update(ctx, &run, address, pqb_run_address(ctx, address, at, false, chain, from));
    pqb_engine_update(ctx, &run, value, n);
    pqb_engine_final(ctx, value, n, &run);
}

void pqb_engine_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                      pqb_source path)
{
    size_t n = PQB_PARAMS(ctx)->n;
    alignas(4) uint8_t address[32];
    pqb_hash run;
    begin_run(ctx, &run, PQB_CLIMB, at->height);
    pqb_engine_update(ctx, &run, address, pqb_run_address(ctx, address, at, true, index, 0));
    pqb_engine_update(ctx, &run, node, n);
#if PQB_ROM_SERIAL
    for (unsigned height = 0; height < at->height; height++, path += n) {
        pqb_engine_update(ctx, &run, pqb_view(ctx, path, n), n);
    }
#else
    pqb_engine_update(ctx, &run, path, at->height * n);
#endif
    pqb_engine_final(ctx, node, n, &run);
}
