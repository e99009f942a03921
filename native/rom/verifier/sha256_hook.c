/* Every SHA-256 block passes through here. To use hardware that compresses blocks into a given
 * chaining value, replace this body. `blocks` may have any alignment. */
#include "hash.h"
#include "runs.h"

void pqb_port_sha256(pqb_ctx *ctx, uint32_t state[8], const uint8_t *blocks, size_t count)
{
    (void)ctx;
#if PQB_ROM_SHA256_BLOCKS
    if (count != 0u) {
        pqb_sha256_blocks(state, blocks, count);
    }
#else
    PQB_ROLLED
    for (; count--; blocks += 64) {
        pqb_sha256_block(state, blocks);
    }
#endif
}

#if PQB_ROM_FAST_RUNS
/* The blocks of chains and paths come here instead, as the 16 words of FIPS 180-4, section 5.2.1.
 * Replace this body too, and then compile with -DPQB_OWN_SHA256=1, without which the assembly for
 * Thumb-2 walks whole chains by itself. */
void pqb_port_sha256_words(pqb_ctx *ctx, uint32_t state[8], const uint32_t words[16])
{
    (void)ctx;
    pqb_sha256_words(state, words);
}
#endif
