/* The contracts of BGS-CC. They hold for any choices, even ones that no digest gives. */

#define WAYS_BYTES (4 * (PQB_ROM_L + 1) * (PQB_ROM_E + 1))

void CONTRACT(pqb_port_walk)(pqb_ctx *ctx, uint8_t *value, const pqb_place *at,
                             const pqb_graph_address *chain, unsigned from, unsigned end)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed) && POINTS_TO_OBJECT(at));
    REQUIRES(spans(value, VALUE_BYTES) && POINTS_TO_OBJECT(chain) && end <= MOST_GRAPH_STEPS);
    CALL(pqb_port_walk(ctx, value, at, chain, from, end));
    CHANGES_BYTES(value, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
}

void CONTRACT(pqb_port_join)(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                             const pqb_place *at, const pqb_graph_address *parent)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && POINTS_TO_OBJECT(parent));
    REQUIRES(spans(out, VALUE_BYTES) && spans(left, VALUE_BYTES) && spans(right, VALUE_BYTES));
    CALL(pqb_port_join(ctx, out, left, right, at, parent));
    CHANGES_BYTES(out, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
}

void CONTRACT(pqb_bgs_choose)(pqb_bgs_choices *choices, const pqb_params *params, uint8_t *md)
{
    REQUIRES(EQUALS(params, &pqb_rom_params));
    REQUIRES(POINTS_TO_OBJECT(choices) && spans(md, pqb_bgs_md_bytes(params)));
    REQUIRES(spans(choices->ways, WAYS_BYTES));
    CALL(pqb_bgs_choose(choices, params, md));
    CHANGES(choices->start);
    CHANGE_ARRAY(choices->layers);
    CHANGES_BYTES(choices->ways, WAYS_BYTES);
    CHANGES_BYTES(md, pqb_bgs_md_bytes(params));
}

void CONTRACT(pqb_bgs_layer)(pqb_ctx *ctx, uint8_t *root, const pqb_place *at,
                             const pqb_bgs_choices *choices, unsigned layer, pqb_source sig)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed) && POINTS_TO_OBJECT(at));
    REQUIRES(spans(root, VALUE_BYTES) && POINTS_TO_OBJECT(choices) && layer < PQB_ROM_R);
    REQUIRES(spans(choices->ways, WAYS_BYTES));
    REQUIRES(source_spans(ctx, sig, (PQB_ROM_L + 1) * VALUE_BYTES));
    CALL(pqb_bgs_layer(ctx, root, at, choices, layer, sig));
    CHANGES_BYTES(root, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
}
