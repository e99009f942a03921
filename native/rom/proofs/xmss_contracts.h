/* The contracts of a step or a node in XMSS, and of one layer. */

void CONTRACT(xmss_hash)(pqb_ctx *ctx, uint8_t *out, const uint8_t *first, const uint8_t *second,
                         const pqb_place *at, unsigned type, uint32_t chain_or_height,
                         uint32_t hash_or_index)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && type <= PQB_XMSS_HASH_TREE && spans(out, VALUE_BYTES));
    REQUIRES(spans(first, VALUE_BYTES) && (second == NULL || spans(second, VALUE_BYTES)));
    CALL(xmss_hash(ctx, out, first, second, at, type, chain_or_height, hash_or_index));
    CHANGES_BYTES(out, VALUE_BYTES);
    HASH_SCRATCH(CHANGE, ctx);
}

pqb_source CONTRACT(xmss_root_from_sig)(pqb_ctx *ctx, uint8_t *node, pqb_wots *wots,
                                        const pqb_place *at, pqb_source sig_ots)
{
    size_t layer_bytes = (PQB_ROM_CHAINS + MOST_HEIGHT) * VALUE_BYTES;
    REQUIRES(POINTS_TO_OBJECT(ctx) && IS_UNCLAIMED(ctx) & can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && at->height == MOST_HEIGHT && at->lg_w == MOST_LG_W);
    REQUIRES(POINTS_TO_OBJECT(wots) && spans(node, VALUE_BYTES));
    REQUIRES(source_spans(ctx, sig_ots, layer_bytes));
    pqb_source next = RESULT(xmss_root_from_sig(ctx, node, wots, at, sig_ots), sig_ots);
    CHANGES_BYTES(node, VALUE_BYTES);
    CHANGES(*wots);
    CHANGES(ctx->message);
    MESSAGE_SCRATCH(CHANGE, ctx);
    RUN_SCRATCH(CHANGE, ctx);
    ENSURES(EQUALS(next, sig_ots + layer_bytes));
    return next;
}
