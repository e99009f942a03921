/* The proofs of ring_contracts.h. */

void ring_proof(void)
{
    uint8_t packed[RING_COEFFICIENT_BYTES];
    switch (nondet_unsigned()) {
    case 0:
        ring_pack_checked(packed, nondet_int32(), RING_Q);
        REACHABLE(true);
        break;
    case 1:
        ring_unpack_checked(packed);
        REACHABLE(true);
        break;
    case 2:
        ring_reduce_checked(nondet_int32(), RING_Q);
        REACHABLE(true);
        break;
    default:
        ring_mul_checked(nondet_int32(), nondet_int32(), RING_Q);
        REACHABLE(true);
        break;
    }
}

void zero_polynomial_proof(void)
{
    zero_polynomial_checked(any_bytes(1024), 1024);
    REACHABLE(true);
}

/* The contract's bound at an arbitrary place is a bound at all of them. */
static void make_small(int32_t w[256])
{
    for (unsigned j = 0; j < 256; j++) {
        w[j] = ANY_THAT_FITS(24);
    }
}

void ntt_proof(void)
{
    int32_t w[256];
    make_small(w);
    pqb_ring_ntt_checked(w);
    REACHABLE(true);
}

void inverse_ntt_proof(void)
{
    int32_t w[256];
    make_small(w);
    pqb_ring_inverse_ntt_checked(w);
    REACHABLE(true);
}

void sampling_proof(void)
{
    int32_t w[256];
    uint8_t sum[RING_PACKED_BYTES], block[SQUEEZED_BYTES];
    output_start = sum;
    unsigned done = pqb_ring_add_sampled_checked(sum, w, nondet_unsigned(), block, sizeof block);
    REACHABLE(done == 256);
}
