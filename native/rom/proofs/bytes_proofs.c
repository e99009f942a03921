/* The proofs of bytes_contracts.h. */

void copy_proof(void)
{
    size_t length = any_length();
    pqb_copy_checked(any_input(length), any_input(length), length);
    REACHABLE(length == LONGEST_INPUT);
}

void zero_proof(void)
{
    size_t length = any_length();
    pqb_zero_checked(any_input(length), length);
    REACHABLE(length == LONGEST_INPUT);
}

#if PQB_ROM_FAST_RUNS
void copy_inline_proof(void)
{
    size_t length = any_length();
    is_coarse = true;
    pqb_copy_inline_checked(any_input(length), any_input(length), length);
    DONE();
}
#endif

void bytes_proof(void)
{
    size_t length = any_length();
    pqb_ctx ctx;
    WATCH(ctx);
    switch (nondet_unsigned()) {
    case 0:
        pqb_aligned_checked(any_input(length));
        REACHABLE(true);
        break;
    case 1:
        pqb_quotient_checked(nondet_unsigned(), nondet_unsigned());
        REACHABLE(true);
        break;
    case 2:
        pqb_load32_checked(any_bytes(4));
        pqb_load_checked(any_input(length), length);
        REACHABLE(true);
        break;
    default:
        pqb_port_match_checked(&ctx, any_bytes(length), any_bytes(length), length);
        DONE();
        break;
    }
}

#ifdef WITH_MULTIPLY
void multiply_proof(void)
{
    __mulsi3(nondet_uint32(), nondet_uint32());
    __muldi3(nondet_uint64(), nondet_uint64());
    REACHABLE(true);
}
#endif
