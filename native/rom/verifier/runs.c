/* Chains and paths in the speed build. The core builds an address for every hash, and feeds it in
 * by the byte. Here the core builds one for a whole key or path, the fields that change are patched,
 * and values stay in words from one hash to the next. pqb_chain and pqb_climb are the reference. */
#include "runs.h"

#include "sha256_chain.h"
#include "short_hash.h"
#include "verify.h"
#if PQB_ROM_SHAKE_CHAINS
#include "shake256_chain.h"
#endif
#if PQB_ROM_R != 0
#include "slh_adrs.h"
#endif

enum {
    N = PQB_MAX_N,
    LMS = PQB_ROM_SCHEME == PQB_LMS,
    XMSS = PQB_ROM_SCHEME == PQB_XMSS,
    /* The longest input is a node's. Before its two children come an address and, in SLH-DSA, a
     * seed that may be padded to a block; or in XMSS, a domain prefix and a key. */
    HEAD_BYTES = LMS                ? 22
                 : XMSS             ? N + (N > 32 ? N : 32)
                 : PQB_ROM_ANY_COLD ? 128 + 22
                                    : N + 32,
    INPUT_WORDS = ((HEAD_BYTES + 2 * N + 8) / 64 + 1) * 16
};

/* What all the hashes of a run share. */
typedef struct {
    uint32_t address[8], seed[PQB_VALUE_WORDS];
} run_head;

/* FIPS 205, section 11.2.2: H may be SHA-512 where F is SHA-256. */
PQB_INLINE unsigned hash_of(bool path)
{
    return path ? PQB_ROM_PATH_HASH : PQB_ROM_CHAIN_HASH;
}

/* As pqb_run_address gives it. */
PQB_INLINE size_t address_bytes(bool path)
{
    return LMS ? 23u - path : !XMSS && pqb_is_sha2(pqb_rom_params.hash) ? 22 : 32;
}

/* In SLH-DSA and XMSS, where the word for the chain or height starts. That for the step or index
 * follows it (FIPS 205, Figures 2 and 18; RFC 8391, section 2.5). */
PQB_INLINE size_t position_at(void)
{
    return XMSS ? 20 : address_bytes(false) - 8;
}

PQB_INLINE void build_address(pqb_ctx *ctx, uint32_t out[8], const pqb_place *at, bool path)
{
    (void)pqb_fill(out, 0, 32);
    (void)pqb_run_address(ctx, (uint8_t *)out, at, path, 0, 0);
    PQB_EACH_WORD
    for (size_t i = 0; i < 8; i++) {
        out[i] = pqb_reorder(out[i], pqb_order_of(hash_of(path)));
    }
}

/* RFC 8391, section 5.1: toByte(domain) || key. SP 800-208 shortens the first at n = 24. */
PQB_INLINE size_t xmss_prefix(uint32_t *in, unsigned domain, const uint32_t *key)
{
    enum pqb_order order = pqb_order_of(hash_of(false));
    size_t length = pqb_fill(in, 0, N == 24 ? 4 : N);
    pqb_patch(in, length - 1, domain, 1, order);
    return pqb_append(in, length, key, N, order);
}

/* PRF(SEED, ADRS), with the given keyAndMask. */
PQB_INLINE void xmss_prf(pqb_ctx *ctx, uint32_t *out, uint32_t *in, const run_head *head,
                         unsigned key_and_mask)
{
    unsigned id = hash_of(false);
    bool restores = pqb_hash_restores(ctx, id, (N == 24 ? 4 : N) + N);
    size_t length = restores ? 0 : xmss_prefix(in, 3, head->seed);
    length = pqb_append(in, length, head->address, 32, pqb_order_of(id));
    pqb_patch(in, length - 1, key_and_mask, 1, pqb_order_of(id));
    pqb_short_hash(ctx, out, id, restores ? &ctx->seeded[0] : NULL, in, length);
}

/* RFC 8391, Algorithms 2 and 7, whose domains are 0 for one value and 1 for two. */
PQB_INLINE void xmss_masked_hash(pqb_ctx *ctx, uint32_t *out, const run_head *head,
                                 const uint32_t *values, unsigned count)
{
    unsigned id = hash_of(false);
    uint32_t in[INPUT_WORDS], keyed[3][PQB_VALUE_WORDS];
    for (unsigned j = 0; j <= count; j++) {
        xmss_prf(ctx, keyed[j], in, head, j);
    }
    size_t length = xmss_prefix(in, count - 1, keyed[0]);
    PQB_EACH_WORD
    for (size_t i = 0; i < count * PQB_VALUE_WORDS; i++) {
        in[length / 4 + i] = values[i] ^ keyed[1 + i / PQB_VALUE_WORDS][i % PQB_VALUE_WORDS];
    }
    pqb_short_hash(ctx, out, id, NULL, in, length + count * N);
}

/* A step of one value or, on a path, a node of two. `out` may be among them. But for the masks of
 * XMSS, every scheme hashes seed || address || values. In LMS the seed is part of the address, and
 * in SLH-DSA with SHA-2 it fills a block (FIPS 205, section 11.2). */
PQB_INLINE void tweaked_hash(pqb_ctx *ctx, uint32_t *out, const run_head *head,
                             const uint32_t *values, bool path)
{
    if (XMSS && pqb_rom_params.robust) {
        xmss_masked_hash(ctx, out, head, values, 1u + path);
        return;
    }
    unsigned id = hash_of(path);
    enum pqb_order order = pqb_order_of(id);
    bool padded = !LMS && !XMSS && pqb_is_sha2(id);
    bool restores = padded && pqb_hash_restores(ctx, id, pqb_block_bytes(id));
    uint32_t in[INPUT_WORDS];
    size_t length = LMS || restores ? 0 : pqb_append(in, 0, head->seed, N, order);
    if (padded && !restores) {
        length = pqb_fill(in, length, pqb_block_bytes(id));
    }
    length = pqb_append(in, length, head->address, address_bytes(path), order);
    length = pqb_append(in, length, values, (1u + path) * N, order);
    const pqb_hash *seeded = &ctx->seeded[id == PQB_SHA512 ? PQB_MIDSTATES - 1 : 0];
    pqb_short_hash(ctx, out, id, restores ? seeded : NULL, in, length);
}

/* A chain whose steps are each one block of SHA-256 in software. */
PQB_INLINE void one_block_chain(pqb_ctx *ctx, uint32_t *value, const uint32_t *address,
                                unsigned from, unsigned end)
{
    pqb_chain_run run;
    if (from >= end) {
        return;
    }
    if (LMS) {
        pqb_sha256_start(run.state);
    } else {
        (void)pqb_append(run.state, 0, ctx->seeded[0].state.w32, sizeof run.state, PQB_FIRST_HIGHEST);
    }
    (void)pqb_append(run.head, 0, address, sizeof run.head, PQB_FIRST_HIGHEST);
    (void)pqb_append(run.value, 0, value, N, PQB_FIRST_HIGHEST);
    pqb_sha256_chain(ctx, &run, end - from);
    (void)pqb_append(value, 0, run.value, N, PQB_FIRST_HIGHEST);
}

#if PQB_ROM_SHAKE_CHAINS
/* A chain whose steps are each one block of SHAKE256 in software, and whose fields are whole lanes. */
PQB_INLINE void whole_lane_chain(const pqb_ctx *ctx, uint32_t *value, const uint32_t *address,
                                 unsigned from, unsigned end)
{
    pqb_shake_run run;
    if (from >= end) {
        return;
    }
    pqb_load_value(run.seed, ctx->seed, PQB_FIRST_LOWEST);
    (void)pqb_append(run.address, 0, address, sizeof run.address, PQB_FIRST_LOWEST);
    (void)pqb_append(run.value, 0, value, N, PQB_FIRST_LOWEST);
    pqb_shake256_chain(&run, from, end);
    (void)pqb_append(value, 0, run.value, N, PQB_FIRST_LOWEST);
}
#endif

void pqb_fast_first_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned from)
{
    build_address(ctx, ctx->port.address, at, false);
    pqb_fast_chain(ctx, value, at, 0, from);
}

/* A graph's address has part of its node's number where a long chain has its step's first byte. */
#if PQB_ROM_LONG_CHAINS && PQB_ROM_R != 0
#error "BGS-CC cannot be used with chains of more than 256 steps"
#endif

/* A step's number takes one byte in LMS: RFC 8554, Algorithm 4b. The other schemes give it a word,
 * of which the last byte changes, or the last two in a set with long chains. */
PQB_INLINE void set_step(run_head *head, unsigned step)
{
    size_t bytes = PQB_ROM_LONG_CHAINS ? 2 : 1, end = LMS ? 23 : position_at() + 8;
    pqb_patch(head->address, end - bytes, step, bytes, pqb_order_of(hash_of(false)));
}

/* The steps from `from` to `end` - 1, which no engine takes over. */
PQB_INLINE void take_steps(pqb_ctx *ctx, uint32_t *words, run_head *head, unsigned from, unsigned end)
{
    if (PQB_ROM_CHAIN_HEAD_BYTES != 0 && !PQB_OWN_SHA256) {
        set_step(head, from);
        one_block_chain(ctx, words, head->address, from, end);
        return;
    }
#if PQB_ROM_SHAKE_CHAINS
    whole_lane_chain(ctx, words, head->address, from, end);
#else
    if (!LMS) {
        pqb_load_value(head->seed, ctx->seed, pqb_order_of(hash_of(false)));
    }
    for (unsigned step = from; step < end; step++) {
        set_step(head, step);
        tweaked_hash(ctx, words, head, words, false);
    }
#endif
}

/* A chain's number takes two bytes in LMS, and the last two of a word in the other schemes. */
__attribute__((noinline)) void pqb_fast_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at,
                                              unsigned chain, unsigned from)
{
    enum pqb_order order = pqb_order_of(hash_of(false));
    uint32_t words[PQB_VALUE_WORDS];
    run_head head;

    (void)pqb_append(head.address, 0, ctx->port.address, address_bytes(false), order);
    pqb_patch(head.address, LMS ? 20 : position_at() + 2, chain, 2, order);
    pqb_reorder_value(words, (const void *)value, order);
    if (PQB_ENGINE_CHAINS) {
        uint32_t in[8 + PQB_VALUE_WORDS];
        set_step(&head, from);
        size_t length = pqb_append(in, 0, head.address, address_bytes(false), order);
        pqb_engine_short_chain(words, pqb_chain_bits(&pqb_rom_params, at, chain), in,
                               pqb_append(in, length, words, N, order));
    } else {
        take_steps(ctx, words, &head, from, pqb_chain_steps(&pqb_rom_params, at, chain));
    }
    pqb_reorder_value((void *)value, words, order);
}

/* LMS numbers its nodes from the root (RFC 8554, section 5.3). An address of SLH-DSA holds the
 * height of the parent, and one of XMSS that of the children. */
void pqb_fast_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                    pqb_source path)
{
    enum pqb_order order = pqb_order_of(hash_of(true));
    uint32_t children[2 * PQB_VALUE_WORDS], *own = children + index % 2 * PQB_VALUE_WORDS;
    run_head head;

    build_address(ctx, head.address, at, true);
    if (LMS) {
        index += UINT32_C(1) << at->height;
    } else {
        pqb_load_value(head.seed, ctx->seed, order);
    }
    pqb_load_value(own, node, order);
    for (unsigned height = 1; height <= at->height; height++, path += N) {
        pqb_load_value(children + ~index % 2 * PQB_VALUE_WORDS, pqb_view(ctx, path, N), order);
        index >>= 1;
        if (!LMS) {
            pqb_patch(head.address, position_at() + 3, height - XMSS, 1, order);
        }
        pqb_patch(head.address, LMS ? 16 : position_at() + 4, index, 4, order);
        own = children + index % 2 * PQB_VALUE_WORDS;
        tweaked_hash(ctx, own, &head, children, true);
    }
    pqb_store_value(node, own, order);
}

/* H, under an address that `head` already has. */
PQB_INLINE void join_values(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                            run_head *head)
{
    enum pqb_order order = pqb_order_of(hash_of(true));
    uint32_t children[2 * PQB_VALUE_WORDS];
    pqb_load_value(head->seed, ctx->seed, order);
    pqb_load_value(children, left, order);
    pqb_load_value(children + PQB_VALUE_WORDS, right, order);
    tweaked_hash(ctx, children, head, children, true);
    pqb_store_value(out, children, order);
}

void pqb_fast_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index)
{
    enum pqb_order order = pqb_order_of(hash_of(true));
    run_head head;

    if (height == 1) {
        build_address(ctx, ctx->port.address, at, true);
    }
    (void)pqb_append(head.address, 0, ctx->port.address, address_bytes(true), order);
    pqb_patch(head.address, position_at() + 3, height, 1, order);
    pqb_patch(head.address, position_at() + 4, index, 4, order);
    join_values(ctx, out, left, right, &head);
}

#if PQB_ROM_R != 0
/* The address that the last guard built, with these words, in the order of F or of H. */
PQB_INLINE void graph_head(const pqb_ctx *ctx, run_head *head, const pqb_graph_address *words,
                           bool path)
{
    enum pqb_order order = pqb_order_of(hash_of(path));
    PQB_EACH_WORD
    for (size_t i = 0; i < 8; i++) {
        uint32_t in_memory = pqb_reorder(ctx->port.address[i], pqb_order_of(hash_of(false)));
        head->address[i] = pqb_reorder(in_memory, order);
    }
    pqb_patch(head->address, position_at() - 5, words->type, 1, order);
    pqb_patch(head->address, position_at(), words->tree, 4, order);
    pqb_patch(head->address, position_at() + 4, words->position, 4, order);
}

void pqb_fast_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                   unsigned from, unsigned end)
{
    enum pqb_order order = pqb_order_of(hash_of(false));
    uint32_t words[PQB_VALUE_WORDS];
    run_head head;

    if (chain->type == PQB_GRAPH_GUARD) {
        build_address(ctx, ctx->port.address, at, false);
    }
    if (from < end) {
        graph_head(ctx, &head, chain, false);
        pqb_reorder_value(words, (const void *)value, order);
        take_steps(ctx, words, &head, from, end);
        pqb_reorder_value((void *)value, words, order);
    }
}

void pqb_fast_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_graph_address *parent)
{
    run_head head;
    graph_head(ctx, &head, parent, true);
    join_values(ctx, out, left, right, &head);
}
#endif
