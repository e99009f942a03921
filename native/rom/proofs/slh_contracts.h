/* The contracts of F and H in SLH-DSA, and of one layer of the hypertree. */

void CONTRACT(pqb_slh_f_or_h)(pqb_ctx *ctx, uint8_t *out, const uint8_t *first,
                              const uint8_t *second, const pqb_place *at, unsigned type,
                              uint32_t chain_or_height, uint32_t hash_or_index)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && spans(out, VALUE_BYTES));
    REQUIRES(spans(first, VALUE_BYTES) && (second == NULL || spans(second, VALUE_BYTES)));
    CALL(pqb_slh_f_or_h(ctx, out, first, second, at, type, chain_or_height, hash_or_index));
    CHANGES_BYTES(out, VALUE_BYTES);
    HASH_SCRATCH(CHANGE, ctx);
}

bool CONTRACT(xmss_pk_from_sig)(pqb_ctx *ctx, uint8_t *node, const pqb_place *at,
                                pqb_source *sig_xmss)
{
    size_t layer_bytes = pqb_slh_xmss_bytes(&pqb_rom_params);
    pqb_source start = *sig_xmss;
    REQUIRES(POINTS_TO_OBJECT(ctx) && IS_UNCLAIMED(ctx) & can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && at->height == pqb_slh_hp(&pqb_rom_params));
    REQUIRES(at->lg_w == MOST_LG_W && spans(node, VALUE_BYTES));
    REQUIRES(source_spans(ctx, start, layer_bytes));
    bool admitted = RESULT(xmss_pk_from_sig(ctx, node, at, sig_xmss), nondet_bool());
    CHANGES_BYTES(node, VALUE_BYTES);
    CHANGES(*sig_xmss);
    CHANGES(ctx->message);
    MESSAGE_SCRATCH(CHANGE, ctx);
    RUN_SCRATCH(CHANGE, ctx);
    ENSURES(EQUALS(*sig_xmss, start + (admitted ? layer_bytes : 0)));
    return admitted;
}
