/* The proofs of pors_contracts.h. */

void pors_node_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    uint8_t *left = any_value(VALUE_BYTES), *right = any_value(VALUE_BYTES);
    make_arbitrary(&ctx);
    pqb_port_node_checked(&ctx, any_output(left, right, VALUE_BYTES), left, right, &at,
                          nondet_unsigned(), nondet_uint32());
    DONE();
}

void pors_leaves_proof(void)
{
    uint32_t leaves[PQB_ROM_K];
    pqb_pors_select_checked(leaves, &pqb_rom_params, any_bytes(pqb_pors_md_bytes(&pqb_rom_params)));
    REACHABLE(true);
}

void pors_root_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    uint32_t leaves[PQB_ROM_K];
    pqb_source signature = any_source((PQB_ROM_K + pqb_rom_params.auth_nodes) * VALUE_BYTES);
    make_arbitrary(&ctx);
    is_coarse = true;
    bool admitted = pqb_pors_root_checked(&ctx, any_bytes(VALUE_BYTES), &at, leaves, signature);
    DONE();
    REACHABLE(admitted);
}
