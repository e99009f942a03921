/* BGS-CC: Ren and Yu, ePrint 2026/2502, which is an unreviewed preprint. It bounds only the chance
 * that earlier signatures cover a digest. The bytes are our own, and docs/compact.md has the
 * graph. The contract is in slh_components.h.
 *
 * A key has 2^b buckets of r layers of trees. Each leaf has a chain of its own, its guard, and each
 * edge of a tree is a chain too. In each layer the digest selects a leaf, and a word that says how
 * many steps the verifier has left on the guard and on each sibling's edge. The steps add up to e.
 *
 *   SIG = counter || from the last layer, (the guard || l siblings) || b + u outer siblings
 *   md  = the bytes of the zeros, as in FORS+C || a fraction */
#ifndef PQB_SLH_BGS_H
#define PQB_SLH_BGS_H

#include "slh_fors_c.h"

/* What a digest selects. Layer i + 1 uses the tree that has the number of layer i's leaf. */
typedef struct pqb_bgs_choices {
    /* Row j has e + 1 entries. Entry s is the number of ways in which the positions after j add up
     * to s. One that no word can reach may wrap round, and is never used. The table is an array of
     * its own, so that a proof sees its bounds. */
    uint32_t *ways;
    uint32_t start; /* the bucket, and in its low u bits the tree of layer 0 */
    struct {
        uint32_t leaf, rank; /* of its word */
    } layers[PQB_MAX_GRAPH_LAYERS];
} pqb_bgs_choices;

static inline size_t pqb_bgs_signature_bytes(const pqb_params *params)
{
    const pqb_graph *graph = &params->graph;
    size_t values = graph->b + graph->u + (size_t)graph->r * (graph->l + 1u);
    return PQB_SLH_COUNTER_BYTES + params->n * values;
}

/* With 32 bits to spare, no outcome is more than 1 + 2^-32 times as likely as it should be. */
#define PQB_BGS_FRACTION_BYTES(l, r, b, u, rank_bits) \
    (((b) + (u) + (r) * ((l) + (rank_bits)) + 32u + 15u) / 16u * 2u)

static inline size_t pqb_bgs_fraction_bytes(const pqb_params *params)
{
    const pqb_graph *graph = &params->graph;
    return PQB_BGS_FRACTION_BYTES(graph->l, graph->r, graph->b, graph->u, graph->rank_bits);
}

static inline size_t pqb_bgs_md_bytes(const pqb_params *params)
{
    return pqb_fors_c_zero_bytes(params) + pqb_bgs_fraction_bytes(params);
}

#define PQB_BGS_MD_ROOM \
    (4u + PQB_BGS_FRACTION_BYTES(PQB_ROM_L, PQB_ROM_R, PQB_ROM_B, PQB_ROM_U, PQB_ROM_RANK_BITS))

static inline void pqb_bgs_count_ways(uint32_t *ways, const pqb_params *params)
{
    const pqb_graph *graph = &params->graph;
    size_t width = graph->e + 1u;
    pqb_zero(ways + graph->l * width, sizeof *ways * width);
    ways[graph->l * width] = 1;
    for (unsigned j = graph->l; j != 0u; j--) {
        uint32_t window = 0; /* the sum of the last c_j + 1 entries of row j */
        for (size_t sum = 0; sum < width; sum++) {
            window += ways[j * width + sum];
            if (sum > graph->c[j]) {
                window -= ways[j * width + sum - graph->c[j] - 1u];
            }
            ways[(j - 1u) * width + sum] = window;
        }
    }
}

/* Spoils md. */
static inline void pqb_bgs_choose(pqb_bgs_choices *choices, const pqb_params *params, uint8_t *md)
{
    const pqb_graph *graph = &params->graph;
    uint8_t *fraction = md + pqb_fors_c_zero_bytes(params);
    size_t length = pqb_bgs_fraction_bytes(params);
    choices->start = pqb_slh_draw(fraction, length, UINT32_C(1) << (graph->b + graph->u));
    for (unsigned i = 0; i < graph->r; i++) {
        choices->layers[i].leaf = pqb_slh_draw(fraction, length, UINT32_C(1) << graph->l);
        choices->layers[i].rank = pqb_slh_draw(fraction, length, graph->words);
    }
    pqb_bgs_count_ways(choices->ways, params);
}

/* Writes the l + 1 positions of a layer's word. The words are ranked as in a dictionary. */
static inline void pqb_bgs_word(uint16_t *word, const pqb_params *params,
                                const pqb_bgs_choices *choices, unsigned layer)
{
    const pqb_graph *graph = &params->graph;
    uint32_t rank = choices->layers[layer].rank;
    size_t left = graph->e;
    for (unsigned j = 0; j <= graph->l; j++) {
        const uint32_t *ways = choices->ways + j * (graph->e + 1u);
        uint16_t steps = 0;
        for (; left != 0u && rank >= ways[left]; left--, steps++) {
            rank -= ways[left];
        }
        word[j] = steps;
    }
}

/* The number of the tree that a layer uses, within its bucket. */
static inline uint32_t pqb_bgs_tree(const pqb_params *params, const pqb_bgs_choices *choices,
                                    unsigned layer)
{
    const pqb_graph *graph = &params->graph;
    uint32_t first = choices->start & ((UINT32_C(1) << graph->u) - 1u);
    return layer != 0u ? choices->layers[layer - 1u].leaf : first;
}

/* The last word of an address within a tree. Nodes are numbered as in a heap, from the root. */
static inline uint32_t pqb_bgs_position(unsigned layer, uint32_t node, unsigned step)
{
    return ((uint32_t)layer << 24) | (node << 8) | step;
}

/* Hashes the end of a node's edge with that of its sibling's, into `own`. */
static inline void pqb_bgs_join(pqb_ctx *ctx, uint8_t *own, const uint8_t *sibling,
                                const pqb_place *at, uint32_t node, const pqb_graph_address *parent)
{
    bool on_right = (node & 1u) != 0u;
    pqb_port_join(ctx, own, on_right ? sibling : own, on_right ? own : sibling, at, parent);
}

/* `root` goes in as that of the next layer's tree, and comes out as that of this layer's. */
static inline void pqb_bgs_layer(pqb_ctx *ctx, uint8_t *root, const pqb_place *at,
                                 const pqb_bgs_choices *choices, unsigned layer, pqb_source sig)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    const pqb_graph *graph = &params->graph;
    alignas(4) uint8_t value[PQB_MAX_N];
    uint16_t word[PQB_MAX_GRAPH_HEIGHT + 1];
    uint32_t node = (UINT32_C(1) << graph->l) | choices->layers[layer].leaf;
    uint32_t tree = ((choices->start >> graph->u) << 16) | pqb_bgs_tree(params, choices, layer);
    pqb_graph_address address = {PQB_GRAPH_GUARD, tree, 0};

    pqb_bgs_word(word, params, choices, layer);
    pqb_read(ctx, value, sig, params->n);
    address.position = pqb_bgs_position(layer, node, 0);
    pqb_port_walk(ctx, value, at, &address, graph->c[graph->l] - word[graph->l],
                  graph->c[graph->l]);
    address.type = PQB_GRAPH_NODE;
    pqb_port_join(ctx, root, value, root, at, &address);

    for (unsigned j = graph->l; j-- != 0u; node >>= 1) {
        sig += params->n;
        pqb_read(ctx, value, sig, params->n);
        address.type = PQB_GRAPH_EDGE;
        pqb_port_walk(ctx, root, at, &address, 0, graph->c[j]);
        address.position = pqb_bgs_position(layer, node ^ 1u, 0);
        pqb_port_walk(ctx, value, at, &address, graph->c[j] - word[j], graph->c[j]);
        address.type = PQB_GRAPH_NODE;
        address.position = pqb_bgs_position(layer, node >> 1, 0);
        pqb_bgs_join(ctx, root, value, at, node, &address);
    }
}

/* The public key is the root of the outer tree, whose leaves are the roots of layer 0. */
static inline bool pqb_bgs_recover(pqb_ctx *ctx, uint8_t *pk, pqb_place *at, uint8_t *md,
                                   pqb_source sig)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    const pqb_graph *graph = &params->graph;
    uint32_t ways[PQB_MAX_WAYS];
    pqb_bgs_choices choices;
    choices.ways = ways;
    if (!pqb_slh_h_msg_counted(ctx, md, pqb_bgs_md_bytes(params), at, pqb_slh_randomizer(ctx), sig) ||
        !pqb_fors_c_admits(params, md)) {
        return false;
    }
    pqb_bgs_choose(&choices, params, md);
    pqb_zero(pk, params->n);
    sig += PQB_SLH_COUNTER_BYTES;
    for (unsigned layer = graph->r; layer-- != 0u; sig += params->n * (graph->l + 1u)) {
        pqb_bgs_layer(ctx, pk, at, &choices, layer, sig);
    }
    uint32_t node = (UINT32_C(1) << (graph->b + graph->u)) | choices.start;
    for (unsigned above = graph->b + graph->u; above != 0u; above--, node >>= 1) {
        pqb_graph_address parent = {PQB_GRAPH_OUTER, 0, node >> 1};
        pqb_bgs_join(ctx, pk, pqb_view(ctx, sig, params->n), at, node, &parent);
        sig += params->n;
    }
    return true;
}

/* The rest is the signer's. */

/* Whether `words` and `rank_bits` are those of the chains and their sum. The count is made in 64
 * bits and capped at 2^32, so that it cannot wrap round. */
static inline bool pqb_bgs_counts_its_words(const pqb_params *params)
{
    const pqb_graph *graph = &params->graph;
    const uint64_t too_many = UINT64_C(1) << 32;
    uint64_t ways[PQB_LARGEST_WORD_SUM + 1] = {1};
    for (unsigned j = 0; j <= graph->l; j++) {
        for (unsigned sum = graph->e; sum != 0u; sum--) {
            for (unsigned own = 1; own <= graph->c[j] && own <= sum; own++) {
                ways[sum] += ways[sum - own];
            }
            ways[sum] = ways[sum] < too_many ? ways[sum] : too_many;
        }
    }
    uint8_t bits = 0;
    while ((UINT64_C(1) << bits) < graph->words) {
        bits++;
    }
    return graph->words != 0u && ways[graph->e] == graph->words && bits == graph->rank_bits;
}

/* The limits on l, r, b, u and c keep the addresses of any two hashes apart. That on e bounds the
 * table of words, and that on the zero bits keeps the signer's counter from running out. */
static inline bool pqb_bgs_valid(const pqb_params *params)
{
    const pqb_graph *graph = &params->graph;
    bool fits = 1 <= graph->l && graph->l <= PQB_LARGEST_GRAPH_HEIGHT && 2 <= graph->r &&
                graph->r <= 256 && graph->b <= 16 && graph->u <= 16 &&
                graph->b + graph->u <= 31 && graph->e <= PQB_LARGEST_WORD_SUM &&
                params->zero_bits <= 28;
    for (unsigned j = 0; fits && j <= graph->l; j++) {
        fits = graph->c[j] <= 256;
    }
    return fits && pqb_bgs_counts_its_words(params);
}

static inline size_t pqb_bgs_counter_bytes(void)
{
    return PQB_SLH_COUNTER_BYTES;
}

static inline bool pqb_bgs_admits(const pqb_params *params, const uint8_t *md)
{
    return pqb_fors_c_admits(params, md);
}

static inline bool pqb_bgs_sign(pqb_ctx *ctx, uint8_t *sig, uint8_t *pk, const pqb_place *at,
                                const uint8_t *md)
{
    uint8_t spoiled[4u + PQB_BGS_FRACTION_BYTES(15u, PQB_MAX_GRAPH_LAYERS, 15u, 16u, 32u)];
    uint32_t ways[PQB_MAX_WAYS];
    pqb_bgs_choices choices;
    choices.ways = ways;
    pqb_copy(spoiled, md, pqb_bgs_md_bytes(PQB_PARAMS(ctx)));
    pqb_bgs_choose(&choices, PQB_PARAMS(ctx), spoiled);
    return pqb_port_graph(ctx, sig, pk, at, &choices);
}

#endif
