/* The engine's pre-hashes. Those that no scheme uses are made of the core's hashes: SHA-3 is
 * SHAKE128 with the end of each block left zero, and another padding. */
#include "../verifier/sha2_variants.h"
#include "machine.h"

enum { SHAKE128_RATE = 168 };

void pqb_model_prehash_start(pqb_ctx *ctx, pqb_engine_channel *channel, unsigned id, unsigned arc)
{
    static const uint8_t sha3_rates[] = {144, 136, 104, 72}; /* FIPS 202, Table 3 */
    bool sha3 = id == PQB_SHAKE128 && arc - PQB_ARC_SHA3_224 < sizeof sha3_rates;
    pqb_hash_open(ctx, &channel->hash, id, PQB_MESSAGE);
    pqb_sha2_variant_start(&channel->hash.state, arc);
    channel->sha3_rate = sha3 ? sha3_rates[arc - PQB_ARC_SHA3_224] : 0;
}

void pqb_model_sha3_update(pqb_ctx *ctx, pqb_engine_channel *channel, const uint8_t *in,
                           size_t length)
{
    while (length--) {
        pqb_hash_update(ctx, &channel->hash, in++, 1);
        if (channel->hash.at == channel->sha3_rate)
            pqb_hash_integer(ctx, &channel->hash, 0, SHAKE128_RATE - channel->sha3_rate);
    }
}

/* FIPS 202, appendix B.2: SHA-3's padding, and SHAKE128's, which pqb_hash_final then cancels. */
void pqb_model_sha3_pad(pqb_engine_channel *channel)
{
    uint8_t *state = channel->hash.state.bytes;
    state[channel->hash.at] ^= 0x06 ^ 0x1f;
    state[channel->sha3_rate - 1] ^= 0x80;
    state[SHAKE128_RATE - 1] ^= 0x80;
}
