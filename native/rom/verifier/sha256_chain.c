/* The chain of sha256_chain.h, in portable C. Each block goes through sha256_hook.c. */
#include "sha256_chain.h"

#include "runs.h"
#include "words.h"

void pqb_sha256_chain(pqb_ctx *ctx, pqb_chain_run *run, unsigned steps)
{
    uint32_t block[16], state[8];
    (void)pqb_append(block, 0, run->head, 20, PQB_FIRST_HIGHEST);
    (void)pqb_fill(block, 20, sizeof block);
    block[15] = PQB_CHAIN_BITS;
    (void)pqb_append(state, 0, run->value, PQB_MAX_N, PQB_FIRST_HIGHEST);

    PQB_ROLLED
    for (uint32_t word = run->head[5]; steps != 0u; steps--, word += 1u << PQB_CHAIN_SHIFT) {
        block[5] = word;
        (void)pqb_append(block, PQB_ROM_CHAIN_HEAD_BYTES, state, PQB_MAX_N, PQB_FIRST_HIGHEST);
        block[5 + PQB_VALUE_WORDS] |= 0x80u << (PQB_CHAIN_SHIFT - 8);
        (void)pqb_append(state, 0, run->state, sizeof state, PQB_FIRST_HIGHEST);
        pqb_port_sha256_words(ctx, state, block);
    }
    (void)pqb_append(run->value, 0, state, PQB_MAX_N, PQB_FIRST_HIGHEST);
}
