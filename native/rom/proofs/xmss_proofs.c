/* The proofs of xmss_contracts.h. */

void step_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    uint8_t *first = any_bytes(VALUE_BYTES), *second = any_bytes(VALUE_BYTES);
    uint8_t *out = any_output(first, second, VALUE_BYTES);
    unsigned type = nondet_unsigned();
    make_arbitrary(&ctx);
    if (nondet_bool()) {
        xmss_hash_checked(&ctx, out, first, NULL, &at, type, nondet_uint32(), nondet_uint32());
        DONE();
    } else {
        xmss_hash_checked(&ctx, out, first, second, &at, type, nondet_uint32(), nondet_uint32());
        DONE();
    }
}

void layer_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    pqb_wots wots;
    make_arbitrary(&ctx);
    DECLARE_MEMBER(wots.ends);
    xmss_root_from_sig_checked(&ctx, any_bytes(VALUE_BYTES), &wots, &at,
                               any_source((PQB_ROM_CHAINS + MOST_HEIGHT) * VALUE_BYTES));
    DONE();
}
