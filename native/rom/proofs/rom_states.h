/* What the caller must give to pqboot_rom.h, and what holds of a verifier between its calls. */
#ifndef PQB_ROM_STATES_H
#define PQB_ROM_STATES_H

/* The lengths may be anything, as long as each pointer has that many bytes. */
static bool claim_is_sound(const pqb_rom_claim *claim)
{
    bool in_memory = !PQB_ROM_SERIAL;
#if PQB_ROM_SELF_TEST
    in_memory = in_memory || claim == &pqb_known_claim;
#endif
    return __CPROVER_r_ok(claim, sizeof *claim) && spans(claim->context, claim->context_bytes) &&
           (!in_memory || (spans((const uint8_t *)claim->public_key, claim->public_key_bytes) &&
                           spans((const uint8_t *)claim->signature, claim->signature_bytes)));
}

static void make_any_claim(pqb_rom_claim *claim)
{
    claim->public_key_bytes = any_length();
    claim->signature_bytes = any_length();
    claim->context_bytes = any_length();
    claim->context = any_input(claim->context_bytes);
#if !PQB_ROM_SERIAL
    claim->public_key = any_input(claim->public_key_bytes);
    claim->signature = any_input(claim->signature_bytes);
#endif
}

#if PQB_ROM_PREHASH

#define UPDATE_SCRATCH(EACH, verifier) PREHASH_SCRATCH(EACH, &(verifier)->image)

static bool verifier_is_sound(pqb_rom_verifier *verifier, bool assumed)
{
    return !PQB_ROM_IN_PASS(verifier) ||
           (claim_is_sound(verifier->claim) && PREHASH_IS_OPEN(&verifier->image));
}

#else

#define UPDATE_SCRATCH(EACH, verifier) IMAGE_SCRATCH(EACH, verifier)

static bool has_inputs_of(pqb_ctx *ctx, const pqb_rom_claim *claim, bool assumed)
{
#if PQB_ROM_SERIAL
    return EQUALS(ctx->port.key_address, claim->public_key) &
           EQUALS(ctx->port.signature_address, claim->signature);
#elif PQB_HOLDS_KEY
    return EQUALS(ctx->public_key, ctx->port.key) & EQUALS(ctx->signature, claim->signature);
#else
    return EQUALS(ctx->public_key, claim->public_key) & EQUALS(ctx->signature, claim->signature);
#endif
}

static bool verifier_is_sound(pqb_rom_verifier *verifier, bool assumed)
{
    return !PQB_ROM_IN_PASS(verifier) || pass_is_open(verifier, assumed);
}

#endif

#endif
