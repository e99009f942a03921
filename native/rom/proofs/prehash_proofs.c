/* The proofs of prehash_contracts.h. */

static void declare_buffers(pqb_prehash *hash)
{
    is_coarse = true;
#if !PQB_PREHASH_ON_ENGINE && !PQB_PREHASH_OF_THE_SET
    DECLARE_MEMBER(hash->own.state);
    DECLARE_MEMBER(hash->own.pending);
#elif PQB_ROM_PERIPHERAL
    DECLARE_MEMBER(hash->ctx.port.waiting);
#elif PQB_ROM_ONE_STATE
    DECLARE_MEMBER(hash->ctx.port.deferred);
#endif
}

void prehash_init_proof(void)
{
    pqb_prehash hash;
    pqb_prehash_init_checked(&hash);
    REACHABLE(true);
}

void prehash_final_proof(void)
{
    pqb_prehash hash;
    declare_buffers(&hash);
    output_start = any_value(PQB_PREHASH_DIGEST_BYTES);
    pqb_prehash_final_checked(output_start, &hash);
    REACHABLE(true);
}

void prehash_update_proof(void)
{
    pqb_prehash hash;
    size_t length = any_length();
#if PQB_PREHASH_ON_ENGINE || PQB_PREHASH_OF_THE_SET
    WATCH(hash.ctx); /* Beside a pre-hash's own state, the union holds nothing that is relied on. */
#endif
    declare_buffers(&hash);
    pqb_prehash_update_checked(&hash, any_input(length), length);
    DONE();
    REACHABLE(length == LONGEST_INPUT);
}
