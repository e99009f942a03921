/* The proofs of engine_contracts.h. The rest of the driver is in the proofs of the hashes and runs. */

static void send_case(bool is_message)
{
    pqb_ctx ctx;
    pqb_hash other;
    size_t length = any_length();
    send_checked(&ctx, any_hash(&ctx, &other, is_message), any_input(length), length);
    DONE();
    REACHABLE(length == LONGEST_INPUT);
}

void engine_input_proof(void)
{
    FOR_EACH_HASH(send_case);
}
