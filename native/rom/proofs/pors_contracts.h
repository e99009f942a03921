/* The contracts of PORS+FP. They hold for any leaves, even ones that repeat or are out of order. */

void CONTRACT(pqb_port_node)(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                             const pqb_place *at, unsigned height, uint32_t index)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed) && POINTS_TO_OBJECT(at));
    REQUIRES(spans(out, VALUE_BYTES) && spans(left, VALUE_BYTES) && spans(right, VALUE_BYTES));
    CALL(pqb_port_node(ctx, out, left, right, at, height, index));
    CHANGES_BYTES(out, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
}

void CONTRACT(pqb_pors_select)(uint32_t *leaves, const pqb_params *params, uint8_t *md)
{
    REQUIRES(EQUALS(params, &pqb_rom_params));
    REQUIRES(spans(leaves, 4 * PQB_ROM_K) && spans(md, pqb_pors_md_bytes(params)));
    CALL(pqb_pors_select(leaves, params, md));
    CHANGES_BYTES(leaves, 4 * PQB_ROM_K);
    CHANGES_BYTES(md, pqb_pors_md_bytes(params));
}

bool CONTRACT(pqb_pors_root)(pqb_ctx *ctx, uint8_t *node, const pqb_place *at,
                             const uint32_t *leaves, pqb_source sig)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed) && POINTS_TO_OBJECT(at));
    REQUIRES(spans(node, VALUE_BYTES) && spans(leaves, 4 * PQB_ROM_K));
    REQUIRES(source_spans(ctx, sig, (PQB_ROM_K + pqb_rom_params.auth_nodes) * VALUE_BYTES));
    bool admitted = RESULT(pqb_pors_root(ctx, node, at, leaves, sig), nondet_bool());
    CHANGES_BYTES(node, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
    return admitted;
}
