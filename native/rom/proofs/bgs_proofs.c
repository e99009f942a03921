/* The proofs of bgs_contracts.h. */

void bgs_hashes_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    pqb_graph_address address;
    uint8_t *left = any_value(VALUE_BYTES), *right = any_value(VALUE_BYTES);
    make_arbitrary(&ctx);
    if (nondet_bool()) {
        pqb_port_walk_checked(&ctx, any_bytes(VALUE_BYTES), &at, &address, nondet_unsigned(),
                              nondet_unsigned());
        DONE();
    } else {
        pqb_port_join_checked(&ctx, any_output(left, right, VALUE_BYTES), left, right, &at, &address);
        DONE();
    }
}

void bgs_choices_proof(void)
{
    pqb_bgs_choices choices;
    choices.ways = (uint32_t *)any_bytes(WAYS_BYTES);
    pqb_bgs_choose_checked(&choices, &pqb_rom_params, any_bytes(pqb_bgs_md_bytes(&pqb_rom_params)));
    REACHABLE(true);
}

void bgs_layer_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    pqb_bgs_choices choices;
    pqb_source signature = any_source((PQB_ROM_L + 1) * VALUE_BYTES);
    choices.ways = (uint32_t *)any_bytes(WAYS_BYTES);
    make_arbitrary(&ctx);
    pqb_bgs_layer_checked(&ctx, any_bytes(VALUE_BYTES), &at, &choices, nondet_unsigned(), signature);
    DONE();
}
