/* The contracts of the two halves of any scheme's verifier. */

bool CONTRACT(pqb_verify_init_sized)(pqb_ctx *ctx, pqb_source public_key, pqb_source signature)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && CLAIMS_ONLY_MESSAGE(ctx));
    REQUIRES(source_spans(ctx, public_key, KEY_BYTES));
    REQUIRES(source_spans(ctx, signature, SIGNATURE_BYTES));
    bool opened = RESULT(pqb_verify_init_sized(ctx, public_key, signature), nondet_bool());
    CHANGES(ctx->public_key);
    CHANGES(ctx->signature);
    CHANGES(ctx->seed);
    CHANGES(ctx->message);
    CHANGES(ctx->port.equal_bytes);
    CHANGE_ARRAY(ctx->held);
    CHANGE_ARRAY(ctx->seeded);
    MESSAGE_SCRATCH(CHANGE, ctx);
    RUN_SCRATCH(CHANGE, ctx);
    ENSURES(EQUALS(ctx->public_key, public_key) & EQUALS(ctx->signature, signature));
    ENSURES(!opened || pass_is_open(ctx, assumed));
    return opened;
}

bool CONTRACT(pqb_verify_final)(pqb_ctx *ctx)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && pass_is_open(ctx, assumed));
    bool valid = RESULT(pqb_verify_final(ctx), nondet_bool());
    CHANGES(ctx->message);
    CHANGES(ctx->port.equal_bytes);
    CHANGE_ARRAY(ctx->held);
    CLAIM_SCRATCH(CHANGE, ctx);
    MESSAGE_SCRATCH(CHANGE, ctx);
    RUN_SCRATCH(CHANGE, ctx);
    return valid;
}
