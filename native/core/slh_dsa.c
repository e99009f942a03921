/* The hash functions of SLH-DSA (FIPS 205, section 11), and then its verifier. The one-time and
 * few-time signatures are behind slh_components.h. */
#include "slh_dsa.h"

#include "slh_components.h"

/* Section 9.1: PK.seed || PK.root */
size_t pqb_slh_public_key_bytes(const pqb_params *params)
{
    return 2u * params->n;
}

/* Section 9.2: R || SIG_FORS || SIG_HT */
size_t pqb_slh_signature_bytes(const pqb_params *params)
{
    return params->n + pqb_few_time_signature_bytes(params) +
           params->d * pqb_slh_xmss_bytes(params);
}

static pqb_hash *slh_midstate(pqb_ctx *ctx, unsigned id)
{
    return &ctx->seeded[pqb_is(id, PQB_SHA512) ? PQB_MIDSTATES - 1 : 0];
}

/* Section 11.2 pads PK.seed to a whole SHA-2 block; section 11.1 does not pad it. */
static void slh_absorb_seed(pqb_ctx *ctx, pqb_hash *hash, unsigned id, unsigned part)
{
    size_t n = PQB_PARAMS(ctx)->n;
    pqb_hash_open(ctx, hash, id, part);
    pqb_hash_update(ctx, hash, ctx->seed, n);
    if (pqb_is_sha2(id)) {
        uint8_t zeros[128];
        pqb_zero(zeros, pqb_block_bytes(id) - n);
        pqb_hash_update(ctx, hash, zeros, pqb_block_bytes(id) - n);
    }
}

/* That block is the same in every call, so it is compressed once where the hardware allows. */
static bool slh_restores(const pqb_ctx *ctx, unsigned id)
{
    return pqb_is_sha2(id) && pqb_hash_restores(ctx, id, pqb_block_bytes(id));
}

static void slh_save_midstate(pqb_ctx *ctx, unsigned id)
{
    if (slh_restores(ctx, id)) {
        slh_absorb_seed(ctx, slh_midstate(ctx, id), id, PQB_MESSAGE);
        pqb_hash_save(ctx, slh_midstate(ctx, id));
    }
}

void pqb_slh_set_seed(pqb_ctx *ctx, const uint8_t *pk_seed)
{
    unsigned narrow = PQB_PARAMS(ctx)->hash, wide = pqb_slh_wide_hash(PQB_PARAMS(ctx));
    ctx->seed = pk_seed;
    slh_save_midstate(ctx, narrow);
    if (wide != narrow) {
        slh_save_midstate(ctx, wide);
    }
}

/* MGF1 of RFC 8017, appendix B.2.1, on the seed head || tail. `id` is SHA-256 or SHA-512. */
static void slh_mgf1(pqb_ctx *ctx, uint8_t *out, size_t length, unsigned id, unsigned part,
                     const uint8_t *head, size_t head_bytes, const uint8_t *tail, size_t tail_bytes)
{
    size_t digest_bytes = pqb_block_bytes(id) / 2;
    for (uint32_t counter = 0; length; counter++) {
        size_t take = length < digest_bytes ? length : digest_bytes;
        uint8_t block[64];
        pqb_hash hash;
        pqb_store32(block, counter);
        pqb_hash_open(ctx, &hash, id, part);
        pqb_hash_update(ctx, &hash, head, head_bytes);
        pqb_hash_update(ctx, &hash, tail, tail_bytes);
        pqb_hash_update(ctx, &hash, block, 4);
        pqb_hash_final(ctx, block, digest_bytes, &hash);
        pqb_copy(out, block, take);
        out += take;
        length -= take;
    }
}

/* Figure 2, or for SHA-2 the compressed form of Figure 18. Returns the length, 32 or 22. A tree
 * address has at most 64 bits, since h - h' <= 64. */
static size_t slh_address(uint8_t out[32], bool compressed, const pqb_place *at, unsigned type,
                          uint32_t chain_or_height, uint32_t hash_or_index)
{
    size_t field = compressed ? 1 : 4, tree = compressed ? 8 : 12;
    uint8_t *words = out + 2 * field + tree;
    pqb_store(out, at->layer, field);
    pqb_store(out + field, 0, tree - 8);
    pqb_store64(out + field + tree - 8, at->tree);
    pqb_store(out + field + tree, type, field);
    set_key_pair_address(words, type == PQB_HYPERTREE ? 0 : at->leaf);
    set_chain_address_or_tree_height(words, chain_or_height);
    set_hash_address_or_tree_index(words, hash_or_index);
    return 2 * field + tree + 12;
}

/* Sections 11.1 and 11.2: F, H and T all hash PK.seed || ADRS || their input. SPHINCS+ robust first
 * derives a mask for that input from the same two values. */
void pqb_slh_tweak_init(pqb_ctx *ctx, pqb_slh_tweak *tweak, pqb_hash *hash, const pqb_place *at,
                        unsigned type, uint32_t chain_or_height, uint32_t hash_or_index,
                        unsigned values)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    /* By role and not by length: with k = 1, T_k takes one value and is still the wide hash. */
    bool is_digest = PQB_ONE_TIME(params) != PQB_ONE_TIME_WOTS && type == PQB_WOTS_DIGEST;
    bool in_graph = PQB_FEW_TIME(params) == PQB_FEW_TIME_BGS &&
                    (type == PQB_GRAPH_GUARD || type == PQB_GRAPH_EDGE);
    bool is_f = type == PQB_WOTS_HASH || (type == PQB_FORS_TREE && chain_or_height == 0) ||
                is_digest || in_graph;
    unsigned id = is_f ? params->hash : pqb_slh_wide_hash(params);
    unsigned part = at->fors                ? PQB_FORS
                    : is_digest             ? PQB_MESSAGE
                    : type == PQB_WOTS_HASH ? PQB_CHAINS
                    : type == PQB_WOTS_PK   ? PQB_KEY
                                            : PQB_TREE;
    size_t n = params->n;
    alignas(4) uint8_t address[32];
    size_t address_bytes =
        slh_address(address, pqb_is_sha2(id), at, type, chain_or_height, hash_or_index);

    if (params->robust && pqb_is_sha2(id)) {
        slh_mgf1(ctx, tweak->mask, values * n, id, part, ctx->seed, n, address, address_bytes);
    } else if (params->robust != 0u) {
        slh_absorb_seed(ctx, hash, id, part);
        pqb_hash_update(ctx, hash, address, address_bytes);
        pqb_hash_final(ctx, tweak->mask, values * n, hash);
    }
    if (slh_restores(ctx, id)) {
        pqb_hash_resume(ctx, hash, slh_midstate(ctx, id), part);
    } else {
        slh_absorb_seed(ctx, hash, id, part);
    }
    pqb_hash_update(ctx, hash, address, address_bytes);
    tweak->hash = hash;
    tweak->masked = 0;
}

void pqb_slh_tweak_update(pqb_ctx *ctx, pqb_slh_tweak *tweak, const uint8_t *value)
{
    size_t n = PQB_PARAMS(ctx)->n;
    if (PQB_PARAMS(ctx)->robust != 0u) {
        uint8_t *mask = tweak->mask + tweak->masked;
        for (size_t i = 0; i < n; i++) {
            mask[i] ^= value[i];
        }
        tweak->masked += n;
        value = mask;
    }
    pqb_hash_update(ctx, tweak->hash, value, n);
}

/* The body of chain, Algorithm 5: `chain` is the chain address, and `step` the hash address. */
void pqb_slh_step(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned step)
{
    pqb_slh_f_or_h(ctx, value, value, NULL, at, PQB_WOTS_HASH, chain, step);
}

void pqb_slh_f_or_h(pqb_ctx *ctx, uint8_t *out, const uint8_t *first, const uint8_t *second,
                    const pqb_place *at, unsigned type, uint32_t chain_or_height,
                    uint32_t hash_or_index)
{
    pqb_hash hash;
    pqb_slh_tweak tweak;
    pqb_slh_tweak_init(ctx, &tweak, &hash, at, type, chain_or_height, hash_or_index,
                       second ? 2 : 1);
    pqb_slh_tweak_update(ctx, &tweak, first);
    if (second != NULL) {
        pqb_slh_tweak_update(ctx, &tweak, second);
    }
    pqb_hash_final(ctx, out, PQB_PARAMS(ctx)->n, &hash);
}

/* H, in Algorithms 11 and 17. The address holds the height and index of the parent. */
void pqb_slh_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                  const pqb_place *at, unsigned height, uint32_t index)
{
    unsigned type = at->fors ? PQB_FORS_TREE : PQB_HYPERTREE;
    pqb_slh_f_or_h(ctx, out, left, right, at, type, height, index);
}

void pqb_slh_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                  unsigned from, unsigned end)
{
    for (unsigned step = from; step < end; step++) {
        pqb_slh_f_or_h(ctx, value, value, NULL, at, chain->type, chain->tree, chain->position | step);
    }
}

void pqb_slh_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                  const pqb_place *at, const pqb_graph_address *parent)
{
    pqb_slh_f_or_h(ctx, out, left, right, at, parent->type, parent->tree, parent->position);
}

size_t pqb_slh_run_address(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at, bool path,
                           uint32_t index, unsigned step)
{
    unsigned type = !path ? PQB_WOTS_HASH : at->fors ? PQB_FORS_TREE : PQB_HYPERTREE;
    return slh_address(out, pqb_is_sha2(PQB_PARAMS(ctx)->hash), at, type, path ? 0 : index,
                       path ? index : step);
}

/* R || PK.seed || PK.root comes before the message, so the message can stream. */
void pqb_slh_h_msg_init(pqb_ctx *ctx, const uint8_t *randomizer, const uint8_t *root)
{
    size_t n = PQB_PARAMS(ctx)->n;
    pqb_hash_open(ctx, &ctx->message, pqb_slh_wide_hash(PQB_PARAMS(ctx)), PQB_MESSAGE);
    pqb_hash_update(ctx, &ctx->message, randomizer, n);
    pqb_hash_update(ctx, &ctx->message, ctx->seed, n);
    pqb_hash_update(ctx, &ctx->message, root, n);
}

/* Algorithm 20, lines 8 to 13: the digest is md || idx_tree || idx_leaf, of which the indices take
 * at most 8 and 4 bytes. SHA-2 stretches it by MGF1, whose seed lacks R || PK.seed in SPHINCS+
 * 3.0. */
void pqb_slh_h_msg_final(pqb_ctx *ctx, uint8_t *digest, pqb_place *at,
                         const uint8_t *randomizer)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    unsigned id = pqb_slh_wide_hash(params), hp = pqb_slh_hp(params), tree_bits = params->h - hp;
    size_t n = params->n, md_bytes = pqb_few_time_md_bytes(params), m = pqb_slh_digest_bytes(params);
    size_t tree_bytes = (tree_bits + 7) / 8, leaf_bytes = (hp + 7) / 8;

    if (pqb_is_sha2(id)) {
        uint8_t head[2 * PQB_MAX_N], inner[64];
        size_t inner_bytes = pqb_block_bytes(id) / 2;
        pqb_hash_final(ctx, inner, inner_bytes, &ctx->message);
        (pqb_copy)(head, randomizer, n); /* once in a pass, and so not worth its inline form */
        (pqb_copy)(head + n, ctx->seed, n);
        slh_mgf1(ctx, digest, m, id, PQB_MESSAGE, head, params->version == PQB_ROUND_3_0 ? 0 : 2 * n,
                 inner, inner_bytes);
    } else {
        pqb_hash_final(ctx, digest, m, &ctx->message);
    }
    if (pqb_slh_index_bytes(params) != 0u) {
        return;
    }
    at->tree = pqb_low_bits(pqb_load(digest + md_bytes, tree_bytes), tree_bits);
    at->leaf = (uint32_t)pqb_low_bits(pqb_load(digest + md_bytes + tree_bytes, leaf_bytes), hp);
    at->layer = 0;
    at->height = params->a;
    at->lg_w = params->lg_w;
    at->fors = true;
}

/* i 2^a + indices[i], of Algorithms 16 and 17. SPHINCS+ reads md from the low bit of each byte,
 * and FIPS 205 from the high bit. A tree index is one word, so it wraps where k 2^a > 2^32. */
uint32_t pqb_slh_tree_index(const pqb_ctx *ctx, const uint8_t *md, unsigned i)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    uint32_t leaf = params->version == PQB_FIPS_205 ? pqb_base_2b(md, PQB_MAX_DIGEST, i, params->a)
                                                    : pqb_unpack_bits(md, i, params->a);
    return ((uint32_t)i << params->a) | leaf;
}

_Static_assert(PQB_HELD_BYTES >= ((PQB_HASHES & (1u << PQB_SHA256)) ? 3 : 2) * PQB_MAX_N,
               "the key, and for SHA-2 also R, must fit");

/* Algorithm 20, up to the message. No field is typed, so any bytes of the right length will do, but
 * for an index past the last. */
bool pqb_slh_verify_init(pqb_ctx *ctx)
{
    size_t n = PQB_PARAMS(ctx)->n, index_bytes = pqb_slh_index_bytes(PQB_PARAMS(ctx));
    bool keeps_r = pqb_is_sha2(PQB_PARAMS(ctx)->hash);
    pqb_read(ctx, ctx->held, ctx->public_key, 2 * n);
    if (index_bytes != 0u) {
        pqb_read(ctx, pqb_slh_held_index(ctx), ctx->signature, index_bytes);
        if (pqb_high_bits(pqb_load32(pqb_slh_held_index(ctx)), PQB_PARAMS(ctx)->h) != 0u) {
            return false;
        }
    }
    if (keeps_r) {
        pqb_read(ctx, ctx->held + 2 * n, ctx->signature + index_bytes, n);
    }
    pqb_slh_set_seed(ctx, ctx->held);
    const uint8_t *r = keeps_r ? pqb_slh_randomizer(ctx) : pqb_view(ctx, ctx->signature + index_bytes, n);
    pqb_slh_h_msg_init(ctx, r, ctx->held + n);
    if (index_bytes != 0u) {
        pqb_hash_update(ctx, &ctx->message, pqb_slh_held_index(ctx), index_bytes);
    }
    return true;
}

/* Algorithm 11, xmss_pkFromSig: `node` goes in as the signed value, and comes out as the root.
 * `sig_xmss` moves on to the next layer's. */
static bool xmss_pk_from_sig(pqb_ctx *ctx, uint8_t *node, const pqb_place *at,
                             pqb_source *sig_xmss)
{
    pqb_source auth;
    if (!pqb_one_time_pk_from_sig(ctx, node, &auth, at, *sig_xmss)) {
        return false;
    }
    pqb_port_climb(ctx, node, at, at->leaf, auth);
    *sig_xmss = auth + (size_t)PQB_PARAMS(ctx)->n * pqb_slh_hp(PQB_PARAMS(ctx)) +
                pqb_one_time_counter_bytes(PQB_PARAMS(ctx));
    return true;
}

/* Algorithm 13, ht_verify. `node` and `at` come in as the few-time key and its place. */
static bool ht_verify(pqb_ctx *ctx, uint8_t *node, pqb_place *at, pqb_source sig_ht)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    for (unsigned j = 0; j < params->d; j++) {
        pqb_slh_ascend(at, params);
        if (!xmss_pk_from_sig(ctx, node, at, &sig_ht)) {
            return false;
        }
    }
    return pqb_port_match(ctx, node, ctx->held + params->n, params->n);
}

/* The rest of Algorithm 20, slh_verify_internal. */
bool pqb_slh_verify_final(pqb_ctx *ctx)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    pqb_source sig_few_time = ctx->signature + params->n;
    alignas(4) uint8_t md[PQB_MAX_DIGEST], node[PQB_MAX_N];
    pqb_place at;

    return pqb_few_time_pk_from_sig(ctx, node, &at, md, sig_few_time) &&
           ht_verify(ctx, node, &at, sig_few_time + pqb_few_time_signature_bytes(params));
}
