#include "pqboot_rom.h"

#include "engine.h"
#include "verify.h"
#if PQB_ROM_SELF_TEST
#include "self_test.h"
#endif

/* These are the functions that the header's macros call. */
#undef pqb_rom_init
#undef pqb_rom_final

/* A symbol that takes no memory. Its name tells `pqboot rom --elf` what a binary was made from. */
#ifdef __ELF__
__asm__(".globl " PQB_ROM_MARK "\n.set " PQB_ROM_MARK ", 0");
#endif

#if PQB_ROM_PERIPHERAL
#define HASH_FAILED(ctx) ((ctx)->port.driver_failed)
#else
#define HASH_FAILED(ctx) false
#endif
#if PQB_ROM_SERIAL
#define DRIVER_FAILED(ctx) (HASH_FAILED(ctx) || (ctx)->port.read_failed)
#else
#define DRIVER_FAILED(ctx) HASH_FAILED(ctx)
#endif

/* What a pass must find equal: the scheme's values, and the key's hash if that is in fuses. */
#define EQUAL_BYTES \
    ((uint32_t)PQB_COMPARED_BYTES + (PQB_ROM_KEY_SLOTS ? (uint32_t)PQB_ROM_KEY_HASH_BYTES : 0u))

/* The head of M': FIPS 205, Algorithms 24 and 25, and FIPS 204, Algorithms 3 and 5. */
static void absorb_frame(pqb_ctx *ctx, const pqb_rom_claim *claim)
{
    static const uint8_t oid_stem[] = {0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02};
    uint8_t arc = PQB_ROM_PREHASH ? PQB_ROM_PREHASH : claim->prehash;
    uint8_t head[2] = {arc != 0, (uint8_t)claim->context_bytes};
    pqb_verify_update(ctx, head, sizeof head);
    pqb_verify_update(ctx, claim->context, claim->context_bytes);
    if (arc != 0u) {
        pqb_verify_update(ctx, oid_stem, sizeof oid_stem);
        pqb_verify_update(ctx, &arc, 1);
    }
}

static bool lengths_fit(const pqb_rom_claim *claim)
{
    return claim->public_key_bytes == PQB_ROM_PUBLIC_KEY_BYTES &&
           claim->signature_bytes == PQB_ROM_SIGNATURE_BYTES &&
           claim->context_bytes <= (PQB_ROM_FRAMED ? 255 : 0) &&
           ((PQB_ROM_FRAMED && !PQB_ROM_PREHASH) || !claim->prehash);
}

/* Finds the key and the signature, checks any key that is held, and starts the scheme's verifier. */
static bool open_claim(pqb_ctx *ctx, const pqb_rom_claim *claim)
{
#if PQB_ROM_SERIAL
    pqb_source key = PQB_KEY_SOURCE;
    pqb_source signature = PQB_SIGNATURE_SOURCE;
    ctx->port.read_failed = false;
    ctx->port.key_address = claim->public_key;
    ctx->port.signature_address = claim->signature;
#else
    pqb_source key = claim->public_key;
    pqb_source signature = claim->signature;
#endif
#if PQB_HOLDS_KEY
    pqb_read(ctx, ctx->port.key, key, sizeof ctx->port.key);
    if (!pqb_trusts_held_key(ctx)) {
        return false;
    }
    key = PQB_HELD_KEY_SOURCE(ctx);
#endif
    return pqb_verify_init_sized(ctx, key, signature);
}

static bool begin_pass(pqb_ctx *ctx, const pqb_rom_claim *claim)
{
    if (PQB_ROM_HARDENED) {
        ctx->port.equal_bytes = 0;
    }
#if PQB_ROM_SELF_TEST
    ctx->port.testing = claim == &pqb_known_claim;
#endif
#if PQB_ROM_PERIPHERAL
    ctx->port.claimed = PQB_PERIPHERAL_MESSAGE ? &ctx->message : NULL;
    if (!PQB_PERIPHERAL_PREHASH) { /* whose failure must stand */
        ctx->port.driver_failed = false;
    }
#endif
    ctx->port.open = lengths_fit(claim) && open_claim(ctx, claim);
    if (!ctx->port.open) {
        return false;
    }
    if (PQB_ENGINE_CHAINS || PQB_ENGINE_PATHS) {
        pqb_engine_seed(ctx);
    }
    if (PQB_ROM_FRAMED) {
        absorb_frame(ctx, claim);
    }
    return true;
}

/* Yes only if every byte that a pass must compare was counted as equal, and no driver failed. */
static uint32_t second_opinion(const pqb_ctx *ctx)
{
    return (ctx->port.equal_bytes | ((uint32_t)DRIVER_FAILED(ctx) << 31)) ^ EQUAL_BYTES ^
           PQB_ROM_FIRST_YES;
}

static bool refuse(pqb_rom_verdict *verdict)
{
    verdict->first = 0;
    verdict->second = 0;
    return false;
}

static bool end_pass(pqb_rom_verdict *verdict, pqb_ctx *ctx)
{
    bool valid = ctx->port.open && pqb_verify_final(ctx) && !DRIVER_FAILED(ctx);
    ctx->port.open = false;
    if (!valid) {
        return refuse(verdict);
    }
    /* Of two passes, each earns one word. The second word comes from what the pass before
     * earned, so a caller who makes only one pass is refused. */
    verdict->second = PQB_ROM_PASSES == 2 ? ~verdict->first : PQB_ROM_SECOND_YES;
    if (PQB_ROM_HARDENED) {
        verdict->first = second_opinion(ctx);
    }
    return true;
}

/* A boot's first init also drops any record of an image's middle. It knows that it is the first from
 * the verdict, and the update from its own argument, so one skip cannot mislead them both. */
static void withdraw(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier)
{
    verdict->second = 0;
    (void)verifier;
#if PQB_ROM_IMAGE_ONCE
    if (verdict->first != PQB_ROM_FIRST_YES) {
        PQB_ROM_MIDDLE(verifier).end = 0;
    }
#endif
}

#if PQB_ROM_PREHASH != 0

bool pqb_rom_init(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier, const pqb_rom_claim *claim)
{
    withdraw(verdict, verifier);
    verifier->claim = lengths_fit(claim) ? claim : NULL;
    if (verifier->claim != NULL) {
        pqb_prehash_init(&verifier->image);
    }
    return verifier->claim != NULL;
}

void pqb_rom_update(pqb_rom_verifier *verifier, const uint8_t *piece, size_t length)
{
    if (verifier->claim != NULL) {
        pqb_prehash_update(&verifier->image, piece, length);
    }
}

/* Not inlined, so that the digest has left the stack before a hash-based set's peak. */
__attribute__((noinline)) static void absorb_digest(pqb_rom_verifier *verifier)
{
    uint8_t digest[PQB_PREHASH_DIGEST_BYTES];
    pqb_prehash_final(digest, &verifier->image);
    if (begin_pass(&verifier->image.ctx, verifier->claim)) {
        pqb_verify_update(&verifier->image.ctx, digest, sizeof digest);
    }
}

bool pqb_rom_final(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier)
{
    if (!verifier->claim) {
        return refuse(verdict);
    }
    absorb_digest(verifier);
    verifier->claim = NULL;
    return end_pass(verdict, &verifier->image.ctx);
}

#else

bool pqb_rom_init(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier, const pqb_rom_claim *claim)
{
    withdraw(verdict, verifier);
    return begin_pass(verifier, claim);
}

void pqb_rom_update(pqb_rom_verifier *verifier, const uint8_t *piece, size_t length)
{
    if (verifier->port.open) {
        pqb_verify_update(verifier, piece, length);
    }
}

bool pqb_rom_final(pqb_rom_verdict *verdict, pqb_rom_verifier *verifier)
{
    return end_pass(verdict, verifier);
}

#endif
