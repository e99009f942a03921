/* The proofs of run_contracts.h. */

void chain_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    uint8_t values[1][PQB_MAX_N];
    uint16_t digit;
    make_arbitrary(&ctx);
#if PQB_ENGINE_CHAINS || PQB_ENGINE_PATHS
    if (nondet_bool()) {
        pqb_engine_seed_checked(&ctx);
        DONE();
        return;
    }
#endif
    pqb_port_chains_checked(&ctx, values, &at, nondet_unsigned(), nondet_unsigned(), &digit);
    DONE();
    REACHABLE(digit == 0 && at.lg_w == MOST_LG_W);
}

void path_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    make_arbitrary(&ctx);
    /* A shorter path ends where the longest one does. */
    pqb_source path = any_unaligned_source(MOST_HEIGHT * VALUE_BYTES);
    path += (MOST_HEIGHT - at.height) * VALUE_BYTES;
    pqb_port_climb_checked(&ctx, any_value(VALUE_BYTES), &at, nondet_uint32(), path);
    DONE();
    REACHABLE(at.height == MOST_HEIGHT);
}

#if PQB_ROM_FAST_RUNS
void reorder_proof(void)
{
    uint32_t out[PQB_VALUE_WORDS], in[PQB_VALUE_WORDS];
    pqb_reorder_value_checked(out, in, nondet_unsigned());
    REACHABLE(true);
}

#if PQB_ROM_CHAIN_HEAD_BYTES
void sha256_chain_proof(void)
{
    pqb_chain_run run;
    unsigned steps = nondet_unsigned();
    pqb_sha256_chain_checked(NULL, &run, steps);
    REACHABLE(steps == MOST_STEPS);
}
#endif

/* The result may take the place of any of the values. */
void fast_step_proof(void)
{
    pqb_ctx ctx;
    run_head head;
    uint32_t one[PQB_VALUE_WORDS], two[2 * PQB_VALUE_WORDS], out[PQB_VALUE_WORDS];
    make_arbitrary(&ctx);
    if (nondet_bool()) {
        tweaked_hash_checked(&ctx, nondet_bool() ? out : one, &head, one, false);
        DONE();
    } else {
        uint32_t *child = nondet_bool() ? two : two + PQB_VALUE_WORDS;
        tweaked_hash_checked(&ctx, nondet_bool() ? out : child, &head, two, true);
        DONE();
    }
}
#endif
