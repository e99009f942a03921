/* The contracts of a step and of a node in LMS. */

void CONTRACT(pqb_lms_step)(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                            unsigned step)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && spans(value, VALUE_BYTES));
    CALL(pqb_lms_step(ctx, value, at, chain, step));
    CHANGES_BYTES(value, VALUE_BYTES);
    HASH_SCRATCH(CHANGE, ctx);
}

void CONTRACT(pqb_lms_node)(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                            const pqb_place *at, unsigned height, uint32_t index)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && height <= at->height && at->height <= MOST_HEIGHT);
    REQUIRES(spans(out, VALUE_BYTES) && spans(left, VALUE_BYTES) && spans(right, VALUE_BYTES));
    CALL(pqb_lms_node(ctx, out, left, right, at, height, index));
    CHANGES_BYTES(out, VALUE_BYTES);
    HASH_SCRATCH(CHANGE, ctx);
}
