/* PORS+FP: Abri and Katz, "Shorter hash-based signatures using forced pruning", ePrint 2025/2069.
 * The paper fixes no bytes, so these are our own. The contract is in slh_components.h.
 *
 * One tree has t = k 2^a <= 2^31 leaves, and is filled from the left. Its root is node 1, and the
 * children of node r are 2r and 2r + 1, so nodes k to 2k - 1 are the roots of k whole trees of
 * height a. An address holds a node's number and its height, which is a + 1 for all above those.
 *
 * The digest selects k different leaves, whose paths share their upper nodes. The signer appends a
 * counter to the message, and takes the first that needs at most auth_nodes nodes in all.
 *
 *   SIG = counter || for each leaf from the left, (its private value || its nodes) || zeros
 *
 * A leaf's nodes are the siblings, from the bottom, that no leaf gives, up to where its path meets
 * that of the next leaf. */
#ifndef PQB_SLH_PORS_H
#define PQB_SLH_PORS_H

#include "slh_dsa.h"

/* A left child waits for its sibling: one for each leaf but the last, and one at most in a row. */
enum { PQB_PORS_MOST_WAITING = PQB_MAX_LEAVES < 31 ? PQB_MAX_LEAVES : 31 };

static inline size_t pqb_pors_signature_bytes(const pqb_params *params)
{
    return PQB_SLH_COUNTER_BYTES + (size_t)params->n * (params->k + params->auth_nodes);
}

/* Of the deepest leaves: the least number with 2^depth >= t. */
static inline unsigned pqb_pors_depth(const pqb_params *params)
{
    unsigned above = 0;
    while ((1u << above) < params->k) {
        above++;
    }
    return params->a + above;
}

/* With 32 bits to spare, no choice of leaves is more than 1 + 2^-32 times as likely as it should be.
 * It is a whole number of 16-bit words. */
static inline size_t pqb_pors_md_bytes(const pqb_params *params)
{
    return (params->k * pqb_pors_depth(params) + 32 + 15) / 16 * 2;
}

#define PQB_PORS_ROM_DEPTH \
    (PQB_ROM_A + (PQB_ROM_K > 1) + (PQB_ROM_K > 2) + (PQB_ROM_K > 4) + (PQB_ROM_K > 8) + \
     (PQB_ROM_K > 16) + (PQB_ROM_K > 32))
#define PQB_PORS_MD_ROOM ((PQB_ROM_K * PQB_PORS_ROM_DEPTH + 32 + 15) / 16 * 2)

/* Gives the leaves' numbers, from the left, and spoils md. Each draw is among the leaves that are
 * not yet taken, so none is ever repeated or refused. */
static inline void pqb_pors_select(uint32_t *leaves, const pqb_params *params, uint8_t *md)
{
    uint32_t t = (uint32_t)params->k << params->a, leftmost = UINT32_C(1) << pqb_pors_depth(params);
    for (unsigned i = 0; i < params->k; i++) {
        uint32_t place = pqb_slh_draw(md, pqb_pors_md_bytes(params), t - i);
        unsigned rank = 0;
        for (; rank < i && leaves[rank] <= place; rank++) {
            place++;
        }
        for (unsigned later = i; later > rank; later--) {
            leaves[later] = leaves[later - 1];
        }
        leaves[rank] = place;
    }
    /* The bottom row ends at node 2t - 1. The leaves to its right begin at node t, a row above. */
    for (unsigned i = 0; i < params->k; i++) {
        leaves[i] += leaves[i] < t - (leftmost - t) ? leftmost : leftmost - t;
    }
}

/* Where the path of leaf i ends: the lowest node that is above the next leaf too, or for the last
 * leaf 0, which is above the root. */
static inline uint32_t pqb_pors_meeting(const pqb_params *params, const uint32_t *leaves, unsigned i)
{
    if (i + 1 == params->k) {
        return 0;
    }
    uint32_t left = leaves[i], right = leaves[i + 1];
    while (left != right) {
        if (left > right) {
            left >>= 1;
        } else {
            right >>= 1;
        }
    }
    return left;
}

/* The public key is the root. False if the leaves need too many nodes, or if the padding is not
 * zero. `sig` is past the counter. */
static inline bool pqb_pors_root(pqb_ctx *ctx, uint8_t *node, const pqb_place *at,
                                 const uint32_t *leaves, pqb_source sig)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    alignas(4) uint8_t waiting[PQB_PORS_MOST_WAITING][PQB_MAX_N];
    uint32_t numbers[PQB_PORS_MOST_WAITING];
    size_t n = params->n, spare = params->auth_nodes, count = 0;
    uint8_t padding = 0;

    for (unsigned i = 0; i < params->k; i++) {
        uint32_t r = leaves[i], meeting = pqb_pors_meeting(params, leaves, i);
        pqb_slh_fors_leaf(ctx, node, pqb_view(ctx, sig, n), at, r);
        sig += n;
        for (unsigned height = 1; (r >> 1) != meeting; r >>= 1, height += height <= params->a) {
            const uint8_t *sibling;
            if (count && numbers[count - 1] == (r ^ 1)) {
                sibling = waiting[--count];
            } else if (spare != 0u) {
                sibling = pqb_view(ctx, sig, n);
                spare--;
                sig += n;
            } else {
                return false;
            }
            pqb_port_node(ctx, node, r & 1 ? sibling : node, r & 1 ? node : sibling, at, height,
                          r >> 1);
        }
        if (meeting != 0u) {
            numbers[count] = r;
            pqb_copy(waiting[count++], node, n);
        }
    }
    for (size_t left = spare * n, take; left; left -= take, sig += take) {
        take = left < PQB_MOST_VIEWED ? left : PQB_MOST_VIEWED;
        const uint8_t *unused = pqb_view(ctx, sig, take);
        for (size_t i = 0; i < take; i++) {
            padding |= unused[i];
        }
    }
    return !padding;
}

static inline bool pqb_pors_recover(pqb_ctx *ctx, uint8_t *pk, pqb_place *at,
                                    uint8_t *md, pqb_source sig)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    uint32_t leaves[PQB_MAX_LEAVES];
    size_t md_bytes = pqb_pors_md_bytes(params);
    if (!pqb_slh_h_msg_counted(ctx, md, md_bytes, at, pqb_slh_randomizer(ctx), sig)) {
        return false;
    }
    pqb_pors_select(leaves, params, md);
    return pqb_pors_root(ctx, pk, at, leaves, sig + PQB_SLH_COUNTER_BYTES);
}

/* The rest is the signer's. */

static inline bool pqb_pors_valid(const pqb_params *params)
{
    return 1 <= params->a && params->a <= 30 && params->k <= PQB_MAX_LEAVES &&
           params->k <= UINT32_C(1) << (31 - params->a) && 1 <= params->auth_nodes &&
           params->auth_nodes <= params->k * params->a;
}

static inline size_t pqb_pors_counter_bytes(void)
{
    return PQB_SLH_COUNTER_BYTES;
}

typedef struct {
    uint32_t leaves[PQB_MAX_LEAVES];
    uint32_t values[PQB_MAX_LEAVES * 32]; /* in the signature's order: a leaf has at most 31 nodes */
    unsigned count;
} pqb_pors_opening;

/* Whether `node` is r, or lies on r's path to the root. */
static inline bool pqb_pors_is_above(uint32_t node, uint32_t r)
{
    while (r > node) {
        r >>= 1;
    }
    return r == node;
}

/* Lists the leaves that md selects, and the nodes that the signature holds for them. */
static inline void pqb_pors_open(pqb_pors_opening *opening, const pqb_params *params,
                                 const uint8_t *md)
{
    uint8_t spoiled[PQB_MAX_LEAVES * 4 + 6]; /* md has under 32 bits a leaf, and 47 more at most */
    pqb_copy(spoiled, md, pqb_pors_md_bytes(params));
    pqb_pors_select(opening->leaves, params, spoiled);
    opening->count = 0;
    for (unsigned i = 0; i < params->k; i++) {
        uint32_t meeting = pqb_pors_meeting(params, opening->leaves, i);
        opening->values[opening->count++] = opening->leaves[i];
        for (uint32_t r = opening->leaves[i]; (r >> 1) != meeting; r >>= 1) {
            bool is_given = false;
            for (unsigned j = 0; j < params->k; j++) {
                is_given |= pqb_pors_is_above(r ^ 1, opening->leaves[j]);
            }
            if (!is_given) {
                opening->values[opening->count++] = r ^ 1;
            }
        }
    }
}

static inline bool pqb_pors_admits(const pqb_params *params, const uint8_t *md)
{
    pqb_pors_opening opening;
    pqb_pors_open(&opening, params, md);
    return opening.count <= params->k + (unsigned)params->auth_nodes;
}

/* Node r, from the secret seed. One in the top tree is joined from the whole trees beneath it. */
static inline void pqb_pors_make_node(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t r)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    uint8_t top[2 * PQB_MAX_LEAVES][PQB_MAX_N];
    if (r >= params->k) {
        unsigned height = 0;
        while ((r << height) < ((uint32_t)params->k << params->a)) {
            height++;
        }
        pqb_port_subtree(ctx, node, NULL, at, height, r, 0);
        return;
    }
    for (uint32_t i = 2u * params->k - 1; i >= r; i--) {
        if (!pqb_pors_is_above(r, i)) {
            continue;
        }
        if (i >= params->k) {
            pqb_port_subtree(ctx, top[i], NULL, at, params->a, i, 0);
        } else {
            pqb_port_node(ctx, top[i], top[2 * i], top[2 * i + 1], at, params->a + 1u, i);
        }
    }
    pqb_copy(node, top[r], params->n);
}

/* The leaves and the nodes cover the tree between them, so with the verifier's walk to the root,
 * every node is made exactly once. A signer's pqb_source is a pointer. */
static inline bool pqb_pors_sign(pqb_ctx *ctx, uint8_t *sig, uint8_t *pk, const pqb_place *at,
                                 const uint8_t *md)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n;
    pqb_pors_opening opening;

    pqb_pors_open(&opening, params, md);
    pqb_zero(sig, n * (params->k + params->auth_nodes));
    for (unsigned i = 0, leaf = 0; i < opening.count; i++) {
        if (leaf < params->k && opening.values[i] == opening.leaves[leaf]) {
            pqb_port_secret(ctx, sig + i * n, at, opening.leaves[leaf++]);
        } else {
            pqb_pors_make_node(ctx, sig + i * n, at, opening.values[i]);
        }
    }
    return pqb_pors_root(ctx, pk, at, opening.leaves, (pqb_source)sig);
}

#endif
