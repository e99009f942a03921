/* The contracts of serial.c and fuses.c. */

#if PQB_ROM_SERIAL
void CONTRACT(pqb_read)(pqb_ctx *ctx, uint8_t *out, pqb_source from, size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && length >= 1 && length <= 160);
    REQUIRES(spans(out, length) && source_spans(ctx, from, length));
#if PQB_HOLDS_KEY
    REQUIRES(from < PQB_HELD_KEY_SOURCE(ctx) ||
             apart(out, &ctx->port.key[from - PQB_HELD_KEY_SOURCE(ctx)], length));
#endif
    CALL(pqb_read(ctx, out, from, length));
    CHANGES_BYTES(out, length);
    CHANGES(ctx->port.read_failed);
}
#endif

#if PQB_ROM_KEY_SLOTS
bool CONTRACT(pqb_trusts_key)(pqb_ctx *ctx, const uint8_t hash[PQB_ROM_KEY_HASH_BYTES])
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && spans(hash, PQB_ROM_KEY_HASH_BYTES));
    bool trusted = RESULT(pqb_trusts_key(ctx, hash), nondet_bool());
    CHANGES(ctx->port.equal_bytes);
    return trusted;
}
#endif
