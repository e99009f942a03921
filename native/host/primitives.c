/* The hashes and permutations on their own, for known-answer tests and benchmarks. */
#include "host.h"

pqb_status pqb_digest(uint8_t *out, size_t out_bytes, pqb_job *job, const pqb_message *message)
{
    unsigned id = job->params.hash;
    pqb_ctx ctx;
    pqb_status status = pqb_start(&ctx, job);
    if (status)
        return status;
    if (pqb_is_sha2(id) && out_bytes > pqb_block_bytes(id) / 2)
        return PQB_BAD_ARGUMENT;
    pqb_hash_open(&ctx, &ctx.message, id, PQB_MESSAGE);
    status = pqb_absorb_message(&ctx, &ctx.message, message);
    pqb_hash_final(&ctx, out, out_bytes, &ctx.message);
    return status;
}

pqb_status pqb_permute(uint8_t *state, size_t state_bytes, unsigned hash)
{
    pqb_state aligned = {{0}};
    if (hash >= PQB_HASH_COUNT || pqb_is_sha2(hash) || state_bytes > sizeof aligned)
        return PQB_BAD_ARGUMENT;
    pqb_copy(&aligned, state, state_bytes);
    pqb_sponge_permute(&aligned, hash);
    pqb_copy(state, &aligned, state_bytes);
    return PQB_OK;
}

pqb_status pqb_spin_kernel(pqb_job *job, uint64_t compressions)
{
    pqb_ctx ctx;
    pqb_status status = pqb_start(&ctx, job);
    if (!status)
        ctx.port.path->spin(&ctx, compressions);
    return status;
}
