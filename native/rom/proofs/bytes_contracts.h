/* The contracts of the functions that move and compare bytes. */

void CONTRACT(pqb_copy)(void *out, const void *in, size_t length)
{
    REQUIRES(spans(out, length) && spans(in, length) && apart(out, in, length));
    CALL((pqb_copy)(out, in, length));
    CHANGES_BYTES(out, length);
}

#if PQB_ROM_FAST_RUNS
void CONTRACT(pqb_copy_inline)(void *out, const void *in, size_t length)
{
    REQUIRES(spans(out, length) && spans(in, length) && apart(out, in, length));
    CALL(pqb_copy_inline(out, in, length));
    CHANGES_BYTES(out, length);
}
#endif

void CONTRACT(pqb_zero)(void *out, size_t length)
{
    REQUIRES(spans(out, length));
    CALL(pqb_zero(out, length));
    CHANGES_BYTES(out, length);
}

/* Every object of CBMC's starts on a word. */
bool CONTRACT(pqb_aligned)(const void *pointer)
{
    bool aligned = RESULT(pqb_aligned(pointer), false);
    ENSURES(EQUALS(aligned, OFFSET(pointer) % 4 == 0));
    return aligned;
}

unsigned CONTRACT(pqb_quotient)(unsigned dividend, unsigned divisor)
{
    REQUIRES(dividend < 1024 && divisor >= 1 && divisor < 256);
    unsigned quotient = RESULT(pqb_quotient(dividend, divisor), 0);
    ENSURES(EQUALS(quotient, dividend / divisor));
    return quotient;
}

uint32_t CONTRACT(pqb_load32)(const uint8_t *in)
{
    REQUIRES(spans(in, 4));
    return RESULT(pqb_load32(in), nondet_uint32());
}

uint64_t CONTRACT(pqb_load)(const uint8_t *in, size_t length)
{
    REQUIRES(length <= 8 && spans(in, length));
    return RESULT(pqb_load(in, length), nondet_uint64());
}

bool CONTRACT(pqb_port_match)(pqb_ctx *ctx, const uint8_t *computed, const uint8_t *expected,
                              size_t length)
{
    REQUIRES(POINTS_TO_OBJECT(ctx));
    REQUIRES(length <= 64 && spans(computed, length) && spans(expected, length));
    bool equal = RESULT(pqb_port_match(ctx, computed, expected, length), nondet_bool());
    CHANGES(ctx->port.equal_bytes);
    return equal;
}
