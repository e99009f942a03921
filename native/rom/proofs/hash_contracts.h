/* The contracts of hash.h. They are the same in software, on an engine and on a peripheral, but for
 * the states of hash_states.h. */

void CONTRACT(pqb_hash_open)(pqb_ctx *ctx, pqb_hash *hash, unsigned id, unsigned part)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(hash) && CLAIMS_ONLY_MESSAGE(ctx));
    REQUIRES(IS_AMONG(id, PQB_HASHES) && (!IS_CLAIMED(ctx, hash) || id == MESSAGE_HASH));
    CALL(pqb_hash_open(ctx, hash, id, part));
    CHANGES(*hash);
    if (hash == &ctx->message) {
        MESSAGE_SCRATCH(CHANGE, ctx);
    }
    ENSURES(EQUALS(hash->id, id) & EQUALS(hash->squeezing, false) && IS_ABSORBING(ctx, hash));
}

/* A peripheral keeps no midstate, so the core neither saves nor resumes any of its hashes. */
void CONTRACT(pqb_hash_save)(pqb_ctx *ctx, pqb_hash *hash)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(hash) && CLAIMS_ONLY_MESSAGE(ctx));
    REQUIRES(hash != &ctx->message && IS_ABSORBING(ctx, hash) && HAS_MIDSTATES(hash->id));
    CALL(pqb_hash_save(ctx, hash));
    CHANGES(hash->state);
    ENSURES(IS_ABSORBING(ctx, hash));
#if PQB_ROM_RESTORES
    /* The driver indexes the state, both here and when it restores it, and CBMC misses that bound. */
    ENSURES(!IS_AMONG(hash->id, PQB_ENGINE_HASHES & ~PQB_ACCELERATED_HASHES) ||
            4 * pqb_state_words(hash->id) <= sizeof hash->state);
#endif
}

void CONTRACT(pqb_hash_resume)(pqb_ctx *ctx, pqb_hash *hash, const pqb_hash *saved, unsigned part)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(hash) && POINTS_TO_OBJECT(saved));
    REQUIRES(CLAIMS_ONLY_MESSAGE(ctx) && !IS_CLAIMED(ctx, hash) && apart(hash, saved, sizeof *hash));
    REQUIRES(saved != &ctx->message && IS_ABSORBING(ctx, saved) && HAS_MIDSTATES(saved->id));
    CALL(pqb_hash_resume(ctx, hash, saved, part));
    CHANGES(*hash);
    if (hash == &ctx->message) {
        MESSAGE_SCRATCH(CHANGE, ctx);
    }
    ENSURES(EQUALS(hash->id, saved->id) & EQUALS(hash->squeezing, false) && IS_ABSORBING(ctx, hash));
}

void CONTRACT(pqb_hash_update)(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(hash) && CLAIMS_ONLY_MESSAGE(ctx));
    REQUIRES(IS_ABSORBING(ctx, hash) && spans(in, length));
    CALL(pqb_hash_update(ctx, hash, in, length));
    INPUT_SCRATCH(CHANGE, ctx, hash);
    if (hash == &ctx->message) {
        MESSAGE_SCRATCH(CHANGE, ctx);
    }
    ENSURES(IS_ABSORBING(ctx, hash));
}

void CONTRACT(pqb_hash_final)(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(hash) && CLAIMS_ONLY_MESSAGE(ctx));
    REQUIRES(IS_ABSORBING(ctx, hash) || IS_SQUEEZING(ctx, hash));
    REQUIRES(length >= 1 && spans(out, length));
    REQUIRES(!IS_SHA2_HASH(hash->id) || length <= BLOCK_BYTES(hash->id) / 2);
    CALL(pqb_hash_final(ctx, out, length, hash));
    CHANGES_BYTES(out, length);
    CHANGES(hash->squeezing);
    INPUT_SCRATCH(CHANGE, ctx, hash);
    if (hash == &ctx->message) {
        MESSAGE_SCRATCH(CHANGE, ctx);
        CLAIM_SCRATCH(CHANGE, ctx);
        ENSURES(IS_UNCLAIMED(ctx));
    }
    ENSURES(EQUALS(hash->squeezing, true) && (IS_SHA2_HASH(hash->id) || IS_SQUEEZING(ctx, hash)));
}
