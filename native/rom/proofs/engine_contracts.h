/* The contract of the function in engine.c that sends input of any length. */

void CONTRACT(send)(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(hash) && hash->at < 4 && spans(in, length));
    CALL(send(ctx, hash, in, length));
    CHANGES(hash->state.w32[0]);
    CHANGES(hash->at);
    ENSURES(hash->at < 4);
}
