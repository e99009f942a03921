/* Verifying and hashing messages that may be far larger than memory. */
#include "file.h"
#include "host.h"
#include "ml_dsa.h"

enum { PIECE_BYTES = 1 << 16 };

static size_t next_piece(uint64_t left)
{
    return left < PIECE_BYTES ? (size_t)left : PIECE_BYTES;
}

static void absorb_piece(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *piece, size_t length)
{
    pqb_hash_update(ctx, hash, piece, length);
    pqb_report_progress(ctx, length / pqb_block_bytes(hash->id));
}

pqb_status pqb_absorb_message(pqb_ctx *ctx, pqb_hash *hash, const pqb_message *message)
{
    for (size_t at = 0; at < message->length && !pqb_cancelled(ctx); at += PIECE_BYTES)
        absorb_piece(ctx, hash, message->bytes + at, next_piece(message->length - at));
    for (uint64_t at = 0; at < message->file_bytes && !pqb_cancelled(ctx);) {
        uint8_t piece[PIECE_BYTES];
        size_t got = pqb_read_at(piece, next_piece(message->file_bytes - at), message->fd, at);
        if (!got)
            return PQB_READ_FAILED;
        absorb_piece(ctx, hash, piece, got);
        at += got;
    }
    if (message->tail_bytes)
        absorb_piece(ctx, hash, message->tail, message->tail_bytes);
    return pqb_cancelled(ctx) ? PQB_CANCELLED : PQB_OK;
}

pqb_status pqb_verify(pqb_job *job, const uint8_t *public_key, size_t public_key_bytes,
                      const uint8_t *signature, size_t signature_bytes, const pqb_message *message,
                      int is_mu)
{
    pqb_ctx ctx;
    pqb_status status = pqb_start(&ctx, job);
    if (status)
        return status;
    if (is_mu && (job->params.scheme != PQB_ML_DSA || message->length != PQB_MU_BYTES))
        return PQB_BAD_ARGUMENT;
    if (job->params.scheme == PQB_ML_DSA && signature_bytes == pqb_signature_bytes(&job->params) &&
        !pqb_ml_dsa_response_is_short(&ctx, signature))
        return PQB_INVALID;
    if (!pqb_verify_init(&ctx, public_key, public_key_bytes, signature, signature_bytes))
        return PQB_INVALID;
    if (is_mu)
        return pqb_ml_dsa_verify_mu(&ctx, message->bytes) ? PQB_OK : PQB_INVALID;
    if ((status = pqb_absorb_message(&ctx, &ctx.message, message)))
        return status;
    return pqb_verify_final(&ctx) ? PQB_OK : PQB_INVALID;
}
