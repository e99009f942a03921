/* The signing half of core/wots.h. */
#include "host.h"
#include "slh_wots.h"

/* `values` holds private keys, which the entry points of sign.c wipe with the stack. */
void pqb_wots_reveal(pqb_ctx *ctx, uint8_t *signature, const pqb_place *at, const uint16_t *digits,
                     unsigned count)
{
    size_t n = PQB_PARAMS(ctx)->n;
    uint8_t values[PQB_CHAIN_BATCH][PQB_MAX_N];
    ctx->port.path->secrets(ctx, values, at, 0, count);
    ctx->port.path->chains(ctx, values, at, count, digits, false);
    for (unsigned i = 0; i < count; i++)
        pqb_copy(signature + i * n, values[i], n);
}

/* FIPS 205, Algorithm 7; RFC 8391, Algorithm 5; and the chains of RFC 8554, Algorithm 3. */
void pqb_wots_sign(pqb_ctx *ctx, uint8_t *signature, const pqb_place *at, const uint8_t *value)
{
    uint16_t digits[PQB_CHAIN_BATCH];
    pqb_wots_digits(ctx, digits, value, at, 0);
    pqb_wots_reveal(ctx, signature, at, digits, pqb_wots_len(PQB_PARAMS(ctx)->n, at->lg_w));
}
