/* What holds of a context between one call and the next, and how a proof gets an arbitrary one. A
 * function that takes `assumed` has equations, which EQUALS in proof.h explains. */
#ifndef PQB_PASS_STATES_H
#define PQB_PASS_STATES_H

#define KEY_BYTES ((size_t)PQB_ROM_PUBLIC_KEY_BYTES)
#define SIGNATURE_BYTES ((size_t)PQB_ROM_SIGNATURE_BYTES)
#define VALUE_BYTES ((size_t)PQB_MAX_N)

#if PQB_ROM_SERIAL

static bool lies_in(size_t from, size_t length, size_t start, size_t bytes)
{
    return from >= start && length <= bytes && from - start <= bytes - length;
}

/* The self-test's addresses are pointers. Any others mean something to the driver alone. */
static bool flash_is_set(const pqb_ctx *ctx)
{
    return !PQB_IS_TESTING(ctx) ||
           (__CPROVER_r_ok((const uint8_t *)ctx->port.key_address, KEY_BYTES) &&
            __CPROVER_r_ok((const uint8_t *)ctx->port.signature_address, SIGNATURE_BYTES));
}

static void choose_flash(pqb_ctx *ctx)
{
    if (PQB_IS_TESTING(ctx)) {
        ctx->port.key_address = (uintptr_t)any_bytes(KEY_BYTES);
        ctx->port.signature_address = (uintptr_t)any_bytes(SIGNATURE_BYTES);
    }
}

static bool source_spans(const pqb_ctx *ctx, pqb_source from, size_t length)
{
    return flash_is_set(ctx) &&
           (lies_in(from, length, PQB_KEY_SOURCE, KEY_BYTES) ||
            lies_in(from, length, PQB_SIGNATURE_SOURCE, SIGNATURE_BYTES) ||
            (PQB_HOLDS_KEY && lies_in(from, length, PQB_HELD_KEY_SOURCE(ctx), KEY_BYTES)));
}

#define any_source(length) nondet_size()
#define any_unaligned_source(length) nondet_size()

#else

static bool source_spans(const pqb_ctx *ctx, pqb_source from, size_t length)
{
    return spans(from, length);
}

/* Only the copies, the hashes and the speed build's runs look at where a source starts. */
#define any_source(length) any_bytes(length)
#define any_unaligned_source(length) any_value(length)

#endif

/* ML-DSA's ctx->held has several KiB, and a byte at an arbitrary place in it is slow to follow. So
 * only the other members are watched. No proof relies on what it holds, since only stubs read it. */
#define RETURN_BYTE_OF(member)                                           \
    if (at - offsetof(pqb_ctx, member) < sizeof ctx->member) {           \
        __typeof__(((pqb_ctx *)NULL)->member) copy = ctx->member;        \
        return ((const uint8_t *)&copy)[at - offsetof(pqb_ctx, member)]; \
    }

static uint8_t byte_of_context(const void *context, size_t at)
{
#ifdef WITH_ML_DSA
    const pqb_ctx *ctx = context;
    RETURN_BYTE_OF(port)
    RETURN_BYTE_OF(public_key)
    RETURN_BYTE_OF(signature)
    RETURN_BYTE_OF(seed)
    RETURN_BYTE_OF(message)
    RETURN_BYTE_OF(seeded[0])
    return 0;
#else
    return ((const uint8_t *)context)[at];
#endif
}

/* These are the two values that CLAIMS_ONLY_MESSAGE allows. */
static void choose_claimed(pqb_ctx *ctx)
{
#if PQB_ROM_PERIPHERAL && PQB_PERIPHERAL_MESSAGE
    ctx->port.claimed = nondet_bool() ? &ctx->message : NULL;
#endif
}

/* Makes every member arbitrary, but for the pointers to inputs, which get objects of exactly the
 * right size. The members that hold a scheme's bytes are declared, and all the rest are watched. */
static void make_arbitrary(pqb_ctx *ctx)
{
    ctx->public_key = any_source(KEY_BYTES);
    ctx->signature = any_source(SIGNATURE_BYTES);
    choose_claimed(ctx);
    DECLARE_MEMBER(ctx->held);
#if PQB_ROM_SERIAL
    DECLARE_MEMBER(ctx->port.window);
    choose_flash(ctx);
#endif
#if PQB_ROM_FAST_RUNS
    DECLARE_MEMBER(ctx->port.address);
#endif
#if PQB_HOLDS_KEY
    DECLARE_MEMBER(ctx->port.key);
#endif
    WATCH(*ctx);
}

static bool has_midstate(pqb_ctx *ctx, pqb_hash *saved, unsigned id, bool assumed)
{
    return EQUALS(saved->id, id) & EQUALS(saved->squeezing, false) && IS_ABSORBING(ctx, saved);
}

/* ctx->seed, and any midstates, are ready for the scheme's hashes. */
static bool has_seed(pqb_ctx *ctx, bool assumed)
{
#if defined(WITH_LMS)
    return EQUALS(ctx->seed, ctx->held);
#elif defined(WITH_XMSS)
    bool restores = pqb_rom_params.robust && pqb_xmss_restores(ctx);
    return EQUALS(ctx->seed, ctx->held + VALUE_BYTES) &
           (!restores || has_midstate(ctx, &ctx->seeded[0], PQB_ROM_CHAIN_HASH, assumed));
#elif defined(WITH_SLH_DSA)
    unsigned narrow = PQB_ROM_CHAIN_HASH, wide = PQB_ROM_PATH_HASH;
    pqb_hash *first = slh_midstate(ctx, narrow), *second = slh_midstate(ctx, wide);
    return EQUALS(ctx->seed, ctx->held) &
           (!slh_restores(ctx, narrow) || has_midstate(ctx, first, narrow, assumed)) &
           (!slh_restores(ctx, wide) || has_midstate(ctx, second, wide, assumed));
#else
    return true;
#endif
}

static bool can_hash(pqb_ctx *ctx, bool assumed)
{
    return has_seed(ctx, assumed) && CLAIMS_ONLY_MESSAGE(ctx);
}

#define MESSAGE_HASH (PQB_ROM_SCHEME == PQB_ML_DSA ? PQB_SHAKE256 : PQB_ROM_PATH_HASH)

/* The invariant of a pass. An init that succeeds gives it, each update keeps it, and a final needs
 * nothing else. */
static bool pass_is_open(pqb_ctx *ctx, bool assumed)
{
    return EQUALS(ctx->message.id, MESSAGE_HASH) & EQUALS(ctx->message.squeezing, false) &
               can_hash(ctx, assumed) &&
           IS_ABSORBING(ctx, &ctx->message) && source_spans(ctx, ctx->public_key, KEY_BYTES) &&
           source_spans(ctx, ctx->signature, SIGNATURE_BYTES);
}

/* A peripheral that claims the hash of the image lets go of ctx->message once that hash ends. */
#if PQB_ROM_PERIPHERAL && PQB_PERIPHERAL_MESSAGE
#define CLAIM_SCRATCH(EACH, ctx) EACH((ctx)->port.claimed)
#define IS_UNCLAIMED(ctx) EQUALS((ctx)->port.claimed, NULL)
#else
#define CLAIM_SCRATCH(EACH, ctx)
#define IS_UNCLAIMED(ctx) true
#endif

#endif
