/* The proofs of scheme_contracts.h. */

void scheme_init_proof(void)
{
    pqb_ctx ctx;
    make_arbitrary(&ctx);
    bool opened =
        pqb_verify_init_sized_checked(&ctx, any_source(KEY_BYTES), any_source(SIGNATURE_BYTES));
    DONE();
    REACHABLE(opened);
}

void scheme_final_proof(void)
{
    pqb_ctx ctx;
    make_arbitrary(&ctx);
    bool valid = pqb_verify_final_checked(&ctx);
    DONE();
    REACHABLE(valid);
}
