/* The proof of lms_contracts.h. */

void step_proof(void)
{
    pqb_ctx ctx;
    pqb_place at;
    uint8_t *left = any_bytes(VALUE_BYTES), *right = any_bytes(VALUE_BYTES);
    make_arbitrary(&ctx);
    if (nondet_bool()) {
        pqb_lms_step_checked(&ctx, left, &at, nondet_unsigned(), nondet_unsigned());
        DONE();
    } else {
        pqb_lms_node_checked(&ctx, any_output(left, right, VALUE_BYTES), left, right, &at,
                             nondet_unsigned(), nondet_uint32());
        DONE();
    }
}
