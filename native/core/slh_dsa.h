/* SLH-DSA (FIPS 205), and SPHINCS+ 3.0 and 3.1 where they differ from it. */
#ifndef PQB_SLH_DSA_H
#define PQB_SLH_DSA_H

#include "schemes.h"
#include "slh_adrs.h"

/* F, H or T, taking its input one value at a time. */
typedef struct {
    pqb_hash *hash;
    size_t masked;              /* bytes of the mask used so far */
    uint8_t mask[PQB_MAX_MASK]; /* SPHINCS+ robust only: n bytes for each input */
} pqb_slh_tweak;

/* h', the height of each tree in the hypertree. */
static inline unsigned pqb_slh_hp(const pqb_params *params)
{
    return pqb_quotient(params->h, params->d);
}

/* Section 11.2.2: the hash of H, T, H_msg and PRF_msg. F and PRF use params->hash. */
static inline unsigned pqb_slh_wide_hash(const pqb_params *params)
{
    bool sha512 = params->hash == PQB_SHA256 && params->n > 16 && params->version != PQB_ROUND_3_0;
    return sha512 ? PQB_SHA512 : params->hash;
}

/* A verifier's ctx->held is PK.seed || PK.root and then, for SHA-2, R, which MGF1 takes again. With
 * any other hash, R is not kept. */
static inline const uint8_t *pqb_slh_randomizer(const pqb_ctx *ctx)
{
    return pqb_is_sha2(PQB_PARAMS(ctx)->hash) ? ctx->held + 2 * PQB_PARAMS(ctx)->n : NULL;
}

/* The signature of a stateful set begins with its index, which a verifier holds after those. */
PQB_FOLDED size_t pqb_slh_index_bytes(const pqb_params *params)
{
    return params->few_time == PQB_FEW_TIME_INDEX ? 4u : 0u;
}

static inline uint8_t *pqb_slh_held_index(pqb_ctx *ctx)
{
    return ctx->held + (pqb_is_sha2(PQB_PARAMS(ctx)->hash) ? 3 : 2) * PQB_PARAMS(ctx)->n;
}

/* Comes before any other hash. The n bytes are not copied. */
void pqb_slh_set_seed(pqb_ctx *ctx, const uint8_t *pk_seed);

/* H_msg. The final step also says which FORS key the digest selects. */
void pqb_slh_h_msg_init(pqb_ctx *ctx, const uint8_t *randomizer, const uint8_t *root);
void pqb_slh_h_msg_final(pqb_ctx *ctx, uint8_t *digest, pqb_place *at,
                         const uint8_t *randomizer);

enum { PQB_SLH_COUNTER_BYTES = 4 };

/* Compact SPHINCS+: ends H_msg with a signature's counter. False if that is 0, since they start at 1.
 * The hash is ended even then, so that a peripheral which has begun it is released. */
static inline bool pqb_slh_h_msg_counted(pqb_ctx *ctx, uint8_t *md, size_t md_bytes,
                                         pqb_place *at, const uint8_t *randomizer,
                                         pqb_source counter)
{
    uint8_t held[PQB_SLH_COUNTER_BYTES];
    pqb_read(ctx, held, counter, sizeof held);
    pqb_hash_update(ctx, &ctx->message, held, sizeof held);
    pqb_slh_h_msg_final(ctx, md, at, randomizer);
    pqb_port_ground(ctx, md, md_bytes, true);
    return pqb_load32(held) != 0;
}

/* Multiplies md, as a big-endian fraction below 1, by `range`. Returns the whole part, and leaves the
 * rest in md. No product passes 32 bits, which is all that a Cortex-M0 gives. */
static inline uint32_t pqb_slh_draw(uint8_t *md, size_t md_bytes, uint32_t range)
{
    uint32_t carry = 0;
    for (uint8_t *word = md + md_bytes; word != md;) {
        word -= 2;
        uint32_t factor = ((uint32_t)word[0] << 8) | word[1];
        uint32_t low = factor * (range & 0xffff) + (carry & 0xffff);
        carry = factor * (range >> 16) + (carry >> 16) + (low >> 16);
        word[0] = (uint8_t)(low >> 8);
        word[1] = (uint8_t)low;
    }
    return carry;
}

/* The leaf that md selects in few-time tree i, counted across all the trees. */
uint32_t pqb_slh_tree_index(const pqb_ctx *ctx, const uint8_t *md, unsigned i);

/* Moves from the few-time key to layer 0, or from a layer to the one above. Algorithms 12 and 13:
 * the low h' bits of idx_tree say which leaf of the next layer signs it. */
static inline void pqb_slh_ascend(pqb_place *at, const pqb_params *params)
{
    at->height = (uint8_t)pqb_slh_hp(params);
    if (!at->fors) {
        at->leaf = (uint32_t)pqb_low_bits(at->tree, at->height);
        at->tree = pqb_high_bits(at->tree, at->height);
        at->layer++;
    }
    at->fors = false;
}

/* The next n-byte input of T. */
void pqb_slh_tweak_update(pqb_ctx *ctx, pqb_slh_tweak *tweak, const uint8_t *value);

/* These two take an address as its type and last two words, which slh_adrs.h lists. The first
 * begins a hash of `values` inputs. The second is F or, where `second` is not NULL, H; its `out`
 * may be either input. */
void pqb_slh_tweak_init(pqb_ctx *ctx, pqb_slh_tweak *tweak, pqb_hash *hash, const pqb_place *at,
                        unsigned type, uint32_t chain_or_height, uint32_t hash_or_index,
                        unsigned values);
void pqb_slh_f_or_h(pqb_ctx *ctx, uint8_t *out, const uint8_t *first, const uint8_t *second,
                    const pqb_place *at, unsigned type, uint32_t chain_or_height,
                    uint32_t hash_or_index);

/* T_l of section 4.1, for a type whose last two words are padding: WOTS_PK or FORS_ROOTS.
 * It runs in ctx->message, so F and H may be called between its inputs, and another T may not. */
static inline void pqb_slh_t_init(pqb_ctx *ctx, pqb_slh_tweak *t, const pqb_place *at,
                                  unsigned type, unsigned l)
{
    const uint32_t padding = 0;
    pqb_slh_tweak_init(ctx, t, &ctx->message, at, type, padding, padding, l);
}

static inline void pqb_slh_t_final(pqb_ctx *ctx, uint8_t *out)
{
    pqb_hash_final(ctx, out, PQB_PARAMS(ctx)->n, &ctx->message);
}

/* Algorithms 15 and 17: the leaf of a few-time tree is F of its private value. */
static inline void pqb_slh_fors_leaf(pqb_ctx *ctx, uint8_t *leaf, const uint8_t *sk,
                                     const pqb_place *at, uint32_t tree_index)
{
    const uint32_t tree_height = 0;
    pqb_slh_f_or_h(ctx, leaf, sk, NULL, at, PQB_FORS_TREE, tree_height, tree_index);
}

#endif
