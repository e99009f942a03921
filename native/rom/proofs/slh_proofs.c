/* The proofs of slh_contracts.h. */

/* A tweak lives on the stack of the function that uses it, so its mask cannot be declared. It is the
 * last member, and CBMC would miss only an overflow into the padding. This rules that out. */
static void check_mask(size_t values)
{
    pqb_slh_tweak tweak;
    __CPROVER_assert(!pqb_rom_params.robust || sizeof tweak.mask >= values * VALUE_BYTES,
                     "the mask covers every value");
}

void step_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    uint8_t *first = any_bytes(VALUE_BYTES), *second = any_bytes(VALUE_BYTES);
    uint8_t *out = any_output(first, second, VALUE_BYTES);
    unsigned type = nondet_unsigned();
    make_arbitrary(&ctx);
    check_mask(2);
    check_mask(PQB_ROM_CHAINS);
    check_mask(PQB_ROM_K);
    if (nondet_bool()) {
        pqb_slh_f_or_h_checked(&ctx, out, first, NULL, &at, type, nondet_uint32(), nondet_uint32());
        DONE();
    } else {
        pqb_slh_f_or_h_checked(&ctx, out, first, second, &at, type, nondet_uint32(), nondet_uint32());
        DONE();
    }
}

void layer_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    pqb_source signature = any_source(pqb_slh_xmss_bytes(&pqb_rom_params));
    make_arbitrary(&ctx);
    bool admitted = xmss_pk_from_sig_checked(&ctx, any_bytes(VALUE_BYTES), &at, &signature);
    DONE();
    REACHABLE(admitted);
}
