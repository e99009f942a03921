/* The proofs of option_contracts.h. */

#if PQB_ROM_SERIAL
void serial_proof(void)
{
    pqb_ctx ctx;
    size_t length = any_length();
    choose_flash(&ctx);
#if PQB_HOLDS_KEY
    DECLARE_MEMBER(ctx.port.key);
#endif
    WATCH(ctx);
    is_coarse = true;
    claimed_key = ctx.port.key_address;
    claimed_signature = ctx.port.signature_address;
    pqb_read_checked(&ctx, any_unaligned_bytes(length), nondet_size(), length);
    DONE();
    REACHABLE(!PQB_IS_TESTING(&ctx));
    REACHABLE(PQB_IS_TESTING(&ctx) == PQB_ROM_SELF_TEST);
}
#endif

#if PQB_ROM_KEY_SLOTS
void fuses_proof(void)
{
    pqb_ctx ctx;
    WATCH(ctx);
    bool trusted = pqb_trusts_key_checked(&ctx, any_bytes(PQB_ROM_KEY_HASH_BYTES));
    DONE();
    REACHABLE(trusted && !PQB_IS_TESTING(&ctx));
}
#endif
