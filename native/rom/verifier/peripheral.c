/* The engine functions of context.h, on a peripheral that holds one hash at a time.
 *
 * A hash is not started until it must be. Its input waits in RAM, so most hashes take one update,
 * and that of a one-time key can stay open while its chains use the peripheral. Only an input that
 * outgrows its room is streamed, and no other hash runs during those. */
#include "peripheral.h"

#include "engine.h"
#include "hash.h"

/* The words of a pqb_hash's state, and the values of its `at`. */
enum { DIGEST_BYTES, WAITING_BYTES };
enum { STARTED = 0xfe, NOT_STARTED = 0xff };

static void start(pqb_ctx *ctx, unsigned digest_bytes)
{
    if (!ctx->port.driver_failed && !pqb_peripheral_start(8 * digest_bytes)) {
        ctx->port.driver_failed = true;
    }
}

static void send(pqb_ctx *ctx, const uint8_t *in, size_t length)
{
    if (length && !ctx->port.driver_failed && !pqb_peripheral_update(in, length)) {
        ctx->port.driver_failed = true;
    }
}

static void finish(pqb_ctx *ctx, uint8_t *digest)
{
    if (ctx->port.driver_failed || !pqb_peripheral_finish(digest)) {
        ctx->port.driver_failed = true;
        pqb_zero(digest, PQB_PERIPHERAL_DIGEST_BYTES);
    }
}

static unsigned digest_bytes_of(unsigned id)
{
    return id == PQB_SHA256 ? 32 : 64;
}

/* At most two hashes are open: ctx->message, and one other. */
static bool is_long(const pqb_ctx *ctx, const pqb_hash *hash)
{
    return !PQB_PERIPHERAL_SHORT_BYTES || hash == &ctx->message;
}

static uint8_t *waiting_input(pqb_ctx *ctx, const pqb_hash *hash)
{
    return ctx->port.waiting + (is_long(ctx, hash) ? PQB_PERIPHERAL_SHORT_BYTES : 0);
}

/* Each is a whole number of blocks. */
static size_t room_for(const pqb_ctx *ctx, const pqb_hash *hash, size_t block)
{
    if (hash->at == STARTED) {
        return block;
    }
    if (!is_long(ctx, hash)) {
        return PQB_PERIPHERAL_SHORT_BYTES;
    }
    return hash->part == PQB_MESSAGE ? PQB_PERIPHERAL_MESSAGE_BYTES : PQB_PERIPHERAL_LONG_BYTES;
}

static void send_waiting(pqb_ctx *ctx, pqb_hash *hash, size_t length)
{
    if (hash->at != STARTED) {
        start(ctx, hash->state.w32[DIGEST_BYTES]);
    }
    hash->at = STARTED;
    send(ctx, waiting_input(ctx, hash), length);
}

void pqb_engine_init(pqb_ctx *ctx, pqb_hash *hash)
{
    (void)ctx;
    hash->state.w32[DIGEST_BYTES] = digest_bytes_of(hash->id);
    hash->state.w32[WAITING_BYTES] = 0;
    hash->at = NOT_STARTED;
}

#if PQB_ROM_PREHASH != 0
void pqb_engine_prehash(pqb_ctx *ctx, pqb_hash *hash, unsigned arc)
{
    (void)arc;
    ctx->port.driver_failed = false; /* this is the first hash of a pass */
    pqb_engine_init(ctx, hash);
    hash->state.w32[DIGEST_BYTES] = PQB_PREHASH_DIGEST_BYTES;
    hash->part = PQB_MESSAGE;
}
#endif

/* The peripheral's hashes are cold, so the core calls neither of these. */
void pqb_engine_save(pqb_ctx *ctx, pqb_hash *hash)
{
    (void)hash;
    ctx->port.driver_failed = true;
}

void pqb_engine_resume(pqb_ctx *ctx, pqb_hash *hash)
{
    pqb_engine_init(ctx, hash);
    ctx->port.driver_failed = true;
}

/* Whole blocks go to the driver from where they lie, and only the rest is copied. So each byte is
 * read once, and the driver never has to keep a part of a block. */
void pqb_engine_update(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    size_t block = hash->state.w32[DIGEST_BYTES] == 32 ? 64 : 128;
    size_t waiting = hash->state.w32[WAITING_BYTES];
    uint8_t *input = waiting_input(ctx, hash);
    if (length > room_for(ctx, hash, block) - waiting) {
        size_t head = -waiting & (block - 1), whole = (length - head) & ~(block - 1);
        pqb_copy(input + waiting, in, head);
        send_waiting(ctx, hash, waiting + head);
        send(ctx, in + head, whole);
        in += head + whole;
        length -= head + whole;
        waiting = 0;
    }
    pqb_copy(input + waiting, in, length);
    hash->state.w32[WAITING_BYTES] = (uint32_t)(waiting + length);
}

void pqb_engine_final(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash)
{
    alignas(4) uint8_t digest[PQB_PERIPHERAL_DIGEST_BYTES];
    /* After a warm reset the stack holds the digest of the last image. A driver that reports
     * success without writing must not pass that off as this one's. */
    if (is_long(ctx, hash)) {
        pqb_zero(digest, sizeof digest);
    }
    send_waiting(ctx, hash, hash->state.w32[WAITING_BYTES]);
    finish(ctx, digest);
    pqb_copy(out, digest, length);
#if PQB_PERIPHERAL_MESSAGE
    ctx->port.claimed = NULL;
#endif
}

#if PQB_ROM_FAST_RUNS
void pqb_engine_whole_hash(pqb_ctx *ctx, uint32_t *out, unsigned id, const uint32_t *in,
                           size_t length)
{
    alignas(4) uint8_t digest[PQB_PERIPHERAL_DIGEST_BYTES];
    start(ctx, digest_bytes_of(id));
    send(ctx, (const uint8_t *)in, length);
    finish(ctx, digest);
    pqb_copy(out, digest, PQB_MAX_N);
}
#endif
