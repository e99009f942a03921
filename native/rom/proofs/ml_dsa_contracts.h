/* The contracts of the steps of ML-DSA's init. */

bool CONTRACT(hints_well_formed)(const uint8_t *hints, unsigned omega, unsigned k)
{
    REQUIRES(EQUALS(omega, SET->omega) & EQUALS(k, PQB_ROM_K) && spans(hints, HINT_BYTES));
    bool well_formed = RESULT(hints_well_formed(hints, omega, k), nondet_bool());
    ENSURES(!well_formed || rows_end_within_hints(hints));
    return well_formed;
}

void CONTRACT(unpack_piece)(int32_t out[PIECE], const uint8_t *in, unsigned bits)
{
    REQUIRES(bits == 10 || bits == SET->lg_gamma1 + 1u);
    REQUIRES(spans(out, 4 * PIECE) && spans(in, PIECE * bits / 8 + 1));
    CALL(unpack_piece(out, in, bits));
    CHANGES_BYTES(out, 4 * PIECE);
    ENSURES(HAS_BITS(out[any_place % PIECE], bits));
}

void CONTRACT(sample_in_ball)(pqb_ctx *ctx, ml_dsa_work *work, int32_t scale)
{
    REQUIRES(EQUALS(scale, -(1 << 13)) && POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(work));
    CALL(sample_in_ball(ctx, work, scale));
    CHANGE_ARRAY(work->poly);
    CHANGE_ARRAY(work->block);
    CHANGES(ctx->message);
    ENSURES(FITS(work->poly[any_place], 24));
}

void CONTRACT(read_key)(pqb_ctx *ctx, uint8_t tr[64], ml_dsa_work *work)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(work) && spans(tr, 64));
    REQUIRES(source_spans(ctx, ctx->public_key, KEY_BYTES));
    CALL(read_key(ctx, tr, work));
    CHANGES_BYTES(tr, 64);
    CHANGES(*work);
    CHANGES(ctx->message);
    CHANGE_ARRAY(ctx->held);
    READ_SCRATCH(CHANGE, ctx);
}

bool CONTRACT(read_response)(pqb_ctx *ctx, ml_dsa_work *work, unsigned column)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(work) && column < SET->l);
    REQUIRES(source_spans(ctx, ctx->signature, SIGNATURE_BYTES));
    bool is_short = RESULT(read_response(ctx, work, column), nondet_bool());
    CHANGE_ARRAY(work->poly);
    CHANGE_ARRAY(work->block);
    READ_SCRATCH(CHANGE, ctx);
    ENSURES(FITS(work->poly[any_place], 24));
    return is_short;
}

void CONTRACT(add_product)(pqb_ctx *ctx, ml_dsa_work *work, unsigned row, unsigned column)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && POINTS_TO_OBJECT(work) && row < PQB_ROM_K);
    CALL(add_product(ctx, work, row, column));
    CHANGE_ARRAY(work->block);
    CHANGE_ARRAY(work->seed);
    CHANGES(ctx->message);
    CHANGE_ARRAY(ctx->held);
}

uint32_t CONTRACT(use_hint)(int32_t r, bool hint, const pqb_ml_dsa_set *set)
{
    REQUIRES(EQUALS(set, SET) && FITS(r, 24));
    return RESULT(use_hint(r, hint, set), nondet_uint32());
}

void CONTRACT(encode_w1)(pqb_ctx *ctx, int32_t w[256], const uint8_t *hints)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && spans(w, 1024));
    REQUIRES(spans(hints, HINT_BYTES) && rows_end_within_hints(hints));
    CALL(encode_w1(ctx, w, hints));
    CHANGES_BYTES(w, 1024);
    CHANGE_ARRAY(ctx->held);
}
