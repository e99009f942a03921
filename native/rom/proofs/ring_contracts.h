/* The contracts of ML-DSA's arithmetic. They bound each value, which rules out overflow, and say
 * nothing of what it is modulo q. */

int32_t CONTRACT(ring_reduce)(int32_t x, int32_t q)
{
    REQUIRES(EQUALS(q, RING_Q));
    int32_t reduced = RESULT(ring_reduce(x, q), ANY_THAT_FITS(24));
    ENSURES(FITS(reduced, 24));
    return reduced;
}

void CONTRACT(ring_pack)(uint8_t *out, int32_t x, int32_t q)
{
    REQUIRES(EQUALS(q, RING_Q) && spans(out, RING_COEFFICIENT_BYTES));
    CALL(ring_pack(out, x, q));
    CHANGES_AROUND(out, RING_COEFFICIENT_BYTES);
}

/* Nothing is known of what a row holds, so a whole word of it may have any value. */
int32_t CONTRACT(ring_unpack)(const uint8_t *in)
{
    REQUIRES(spans(in, RING_COEFFICIENT_BYTES));
    int32_t x = RESULT(ring_unpack(in), nondet_int32());
    ENSURES(PQB_AMPLE_RAM || FITS(x, 24));
    return x;
}

int32_t CONTRACT(ring_mul)(int32_t x, int32_t y, int32_t q)
{
    REQUIRES(EQUALS(q, RING_Q));
    int32_t product = RESULT(ring_mul(x, y, q), FITS(y, 24) ? ANY_THAT_FITS(24) : nondet_int32());
    ENSURES(!FITS(y, 24) || FITS(product, 24));
    return product;
}

/* pqb_zero again, for the one caller here that relies on the zeros. */
void CONTRACT(zero_polynomial)(void *out, size_t length)
{
    REQUIRES(EQUALS(length, 1024) && spans(out, length) && OFFSET(out) == 0);
    CALL(pqb_zero(out, length));
    CHANGES_BYTES(out, length);
    ENSURES(((int32_t *)out)[any_place] == 0);
}

void CONTRACT(pqb_ring_ntt)(int32_t w[256])
{
    REQUIRES(spans(w, 1024) && FITS(w[any_place], 24));
    CALL(pqb_ring_ntt(w));
    CHANGES_BYTES(w, 1024);
}

void CONTRACT(pqb_ring_inverse_ntt)(int32_t w[256])
{
    REQUIRES(spans(w, 1024) && FITS(w[any_place], 24));
    CALL(pqb_ring_inverse_ntt(w));
    CHANGES_BYTES(w, 1024);
    ENSURES(FITS(w[any_place], 24));
}

unsigned CONTRACT(pqb_ring_add_sampled)(uint8_t sum[RING_PACKED_BYTES], const int32_t w[256],
                                        unsigned done, const uint8_t *bytes, size_t length)
{
    REQUIRES(spans(sum, RING_PACKED_BYTES) && spans(w, 1024) && done < 256);
    REQUIRES(EQUALS(length, SQUEEZED_BYTES) && spans(bytes, length));
    unsigned now_done = RESULT(pqb_ring_add_sampled(sum, w, done, bytes, length), nondet_unsigned());
    CHANGES_BYTES(sum, RING_PACKED_BYTES);
    return now_done;
}
