/* The proofs of hash_contracts.h. */

/* A driver treats ctx->message unlike any other hash, so it is proved with both. */
static pqb_hash *any_hash(pqb_ctx *ctx, pqb_hash *other, bool is_message)
{
    pqb_hash *hash = is_message ? &ctx->message : other;
    choose_claimed(ctx);
    WATCH(*ctx);
    WATCH(*other);
#if PQB_ROM_PERIPHERAL
    DECLARE_MEMBER(ctx->port.waiting);
#elif PQB_ROM_ONE_STATE
    DECLARE_MEMBER(ctx->port.deferred);
#endif
    return hash;
}

#define FOR_EACH_HASH(prove) (nondet_bool() ? prove(true) : prove(false))

/* With the real copies, since what they write matters here. */
static void open_case(bool is_message)
{
    pqb_ctx ctx;
    pqb_hash other, saved;
    pqb_hash *hash = any_hash(&ctx, &other, is_message);
    DECLARE_MEMBER(*hash);
    switch (nondet_unsigned()) {
    case 0:
        pqb_hash_open_checked(&ctx, hash, nondet_unsigned(), nondet_unsigned());
        DONE();
        break;
#ifdef WITH_MIDSTATES
    case 1:
        pqb_hash_save_checked(&ctx, &other);
        DONE();
        break;
    case 2:
        pqb_hash_resume_checked(&ctx, hash, &saved, nondet_unsigned());
        DONE();
        break;
#endif
    }
}

static void update_case(bool is_message)
{
    pqb_ctx ctx;
    pqb_hash other;
    pqb_hash *hash = any_hash(&ctx, &other, is_message);
    size_t length = any_length();
    DECLARE_MEMBER(hash->state);
    is_coarse = true;
    pqb_hash_update_checked(&ctx, hash, any_input(length), length);
    DONE();
    REACHABLE(length == LONGEST_INPUT);
}

static void final_case(bool is_message)
{
    pqb_ctx ctx;
    pqb_hash other;
    pqb_hash *hash = any_hash(&ctx, &other, is_message);
    size_t length = any_length();
    DECLARE_MEMBER(hash->state);
    is_coarse = true;
    output_start = any_unaligned_bytes(length);
    pqb_hash_final_checked(&ctx, output_start, length, hash);
    DONE();
}

void hash_open_proof(void)
{
    FOR_EACH_HASH(open_case);
}

void hash_update_proof(void)
{
    FOR_EACH_HASH(update_case);
}

void hash_final_proof(void)
{
    FOR_EACH_HASH(final_case);
}
