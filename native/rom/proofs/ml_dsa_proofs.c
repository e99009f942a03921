/* The proofs of ml_dsa_contracts.h. */

static void make_any_work(pqb_ctx *ctx, ml_dsa_work *work)
{
    make_arbitrary(ctx);
    DECLARE_MEMBER(work->poly);
    DECLARE_MEMBER(work->block);
    DECLARE_MEMBER(work->seed);
    WATCH(*work);
}

void hints_proof(void)
{
    if (nondet_bool()) {
        bool well_formed = hints_well_formed_checked(any_bytes(HINT_BYTES), SET->omega, PQB_ROM_K);
        REACHABLE(well_formed);
    } else {
        use_hint_checked(nondet_int32(), nondet_bool(), SET);
        REACHABLE(true);
    }
}

void unpacking_proof(void)
{
    int32_t out[PIECE];
    unsigned z_bits = SET->lg_gamma1 + 1u;
    if (nondet_bool()) {
        unpack_piece_checked(out, any_bytes(PIECE * 10 / 8 + 1), 10);
        REACHABLE(true);
    } else {
        unpack_piece_checked(out, any_bytes(PIECE * z_bits / 8 + 1), z_bits);
        REACHABLE(true);
    }
}

void challenge_proof(void)
{
    pqb_ctx ctx;
    ml_dsa_work work;
    make_any_work(&ctx, &work);
    sample_in_ball_checked(&ctx, &work, nondet_int32());
    DONE();
}

void key_proof(void)
{
    pqb_ctx ctx;
    ml_dsa_work work;
    make_any_work(&ctx, &work);
    read_key_checked(&ctx, any_bytes(64), &work);
    DONE();
}

void response_proof(void)
{
    pqb_ctx ctx;
    ml_dsa_work work;
    make_any_work(&ctx, &work);
    bool is_short = read_response_checked(&ctx, &work, nondet_unsigned());
    DONE();
    REACHABLE(is_short);
}

void product_proof(void)
{
    pqb_ctx ctx;
    ml_dsa_work work;
    make_any_work(&ctx, &work);
    /* The column and the row are put there by index, and CBMC misses that bound. */
    __CPROVER_assert(sizeof work.seed >= 34, "the seed has room for its column and row");
    is_coarse = true;
    add_product_checked(&ctx, &work, nondet_unsigned(), nondet_unsigned());
    DONE();
}

void commitment_proof(void)
{
    pqb_ctx ctx;
    int32_t w[256];
    make_arbitrary(&ctx);
    encode_w1_checked(&ctx, w, any_bytes(HINT_BYTES));
    DONE();
}
