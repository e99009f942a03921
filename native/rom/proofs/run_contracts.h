/* The contracts of the chains and paths, which every hash-based scheme walks through the port. */

void CONTRACT(pqb_port_chains)(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at,
                               unsigned first, unsigned count, const uint16_t *digits)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && at->lg_w <= MOST_LG_W);
    REQUIRES(count == 1 && spans(values, VALUE_BYTES) && spans(digits, sizeof *digits));
    CALL(pqb_port_chains(ctx, values, at, first, count, digits));
    CHANGES_BYTES(values, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
}

void CONTRACT(pqb_port_climb)(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                              pqb_source path)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    REQUIRES(POINTS_TO_OBJECT(at) && at->height >= 1 && at->height <= MOST_HEIGHT);
    REQUIRES(spans(node, VALUE_BYTES) && source_spans(ctx, path, at->height * VALUE_BYTES));
    CALL(pqb_port_climb(ctx, node, at, index, path));
    CHANGES_BYTES(node, VALUE_BYTES);
    RUN_SCRATCH(CHANGE, ctx);
}

#if PQB_ENGINE_CHAINS || PQB_ENGINE_PATHS
void CONTRACT(pqb_engine_seed)(pqb_ctx *ctx)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed));
    CALL(pqb_engine_seed(ctx));
}
#endif

#if PQB_ROM_FAST_RUNS
void CONTRACT(pqb_reorder_value)(pqb_word *out, const pqb_word *in, enum pqb_order order)
{
    REQUIRES(spans(out, VALUE_BYTES) && spans(in, VALUE_BYTES));
    CALL(pqb_reorder_value(out, in, order));
    CHANGES_BYTES(out, VALUE_BYTES);
}

#if PQB_ROM_CHAIN_HEAD_BYTES
void CONTRACT(pqb_sha256_chain)(pqb_ctx *ctx, pqb_chain_run *run, unsigned steps)
{
    REQUIRES(POINTS_TO_OBJECT(run) && steps >= 1 && steps <= MOST_STEPS);
    CALL(pqb_sha256_chain(ctx, run, steps));
    CHANGES(*run);
}
#endif

#if PQB_ROM_SHAKE_CHAINS
void CONTRACT(pqb_shake256_chain)(pqb_shake_run *run, unsigned from, unsigned end)
{
    REQUIRES(POINTS_TO_OBJECT(run) && from < end && end < 256);
    CALL(pqb_shake256_chain(run, from, end));
    CHANGES(*run);
}
#endif

/* A step or a node in the speed build. build_address fills 32 bytes of the head. */
void CONTRACT(tweaked_hash)(pqb_ctx *ctx, uint32_t *out, const run_head *head,
                            const uint32_t *values, bool path)
{
    REQUIRES(POINTS_TO_OBJECT(ctx) && can_hash(ctx, assumed) && POINTS_TO_OBJECT(head));
    REQUIRES(sizeof head->address >= 32 && sizeof head->seed >= VALUE_BYTES);
    REQUIRES(spans(out, VALUE_BYTES) && spans(values, (path ? 2 : 1) * VALUE_BYTES));
    CALL(tweaked_hash(ctx, out, head, values, path));
    CHANGES_BYTES(out, VALUE_BYTES);
    HASH_SCRATCH(CHANGE, ctx);
}
#endif
