/* The key of BGS-CC, and a signature by it. The threads take a bucket each in turn, and build it
 * from its last layer up. Every hash of the graph is made exactly once. */
#include <stdlib.h>

#include "host.h"
#include "slh_bgs.h"

typedef uint8_t value[PQB_MAX_N];

typedef struct {
    const pqb_place *at;
    const pqb_bgs_choices *choices;
    uint8_t *signature;
    value *bucket_roots;
    uint32_t taken, finished; /* buckets */
} building;

/* A root is secret until a signature opens its tree. */
static void discard(value *values, size_t count)
{
    if (values) {
        pqb_zero(values, count * sizeof *values);
        __asm__ volatile("" : : "r"(values) : "memory");
    }
    free(values);
}

/* Hashes a row of the outer tree into nodes[0], and puts any sibling of the signature's path in its
 * place. The row has 2^rows nodes from number `first`, and is `height` above the leaves. */
static void merge_outer(pqb_ctx *ctx, const building *g, value *nodes, uint32_t first, unsigned height,
                        unsigned rows)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    const pqb_graph *graph = &params->graph;
    uint32_t leaf = UINT32_C(1) << (graph->b + graph->u) | g->choices->start;
    uint8_t *siblings = g->signature + (size_t)params->n * graph->r * (graph->l + 1u);

    for (; rows; rows--, height++, first /= 2) {
        uint32_t count = UINT32_C(1) << rows, sibling = ((leaf >> height) ^ 1) - first;
        if (sibling < count)
            pqb_copy(siblings + (size_t)height * params->n, nodes[sibling], params->n);
        for (uint32_t i = 0; i < count / 2; i++)
            pqb_slh_join(ctx, nodes[i], nodes[2 * i], nodes[2 * i + 1], g->at,
                         &(pqb_graph_address){PQB_GRAPH_OUTER, 0, first / 2 + i});
    }
}

/* `roots` and `below` each have room for the roots of any layer. */
static void build_bucket(pqb_ctx *ctx, const building *g, uint32_t bucket, value *roots, value *below)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    const pqb_graph *graph = &params->graph;
    uint32_t lanes = UINT32_C(1) << ctx->port.path->lg_lanes, leaves = UINT32_C(1) << graph->l;

    pqb_zero(below, leaves * sizeof *below);
    for (unsigned i = graph->r; i--;) {
        uint32_t trees = i ? leaves : UINT32_C(1) << graph->u;
        pqb_graph_layer layer = {.bucket = bucket, .number = i, .roots_below = below};
        if (bucket == g->choices->start >> graph->u) {
            layer.signature = g->signature + (size_t)params->n * (graph->r - 1u - i) * (graph->l + 1u);
            layer.tree = pqb_bgs_tree(params, g->choices, i);
            layer.leaf = leaves | g->choices->layers[i].leaf;
            pqb_bgs_word(layer.word, params, g->choices, i);
        }
        for (uint32_t first = 0; first < trees && !pqb_cancelled(ctx); first += lanes)
            ctx->port.path->graph_trees(ctx, roots + first, g->at, &layer, first,
                                        trees < lanes ? trees : lanes);
        value *made = roots;
        roots = below, below = made;
    }
    uint32_t bucket_node = UINT32_C(1) << graph->b | bucket;
    merge_outer(ctx, g, below, bucket_node << graph->u, 0, graph->u);
    pqb_copy(g->bucket_roots[bucket], below[0], params->n);
}

/* A thread that gets no memory leaves its share to the others. */
static void build_buckets(pqb_ctx *ctx, void *shared)
{
    building *g = shared;
    const pqb_graph *graph = &PQB_PARAMS(ctx)->graph;
    size_t room = (size_t)1 << (graph->l > graph->u ? graph->l : graph->u);
    value *roots = calloc(2 * room, sizeof *roots);
    uint32_t bucket;

    while (roots && !pqb_cancelled(ctx) &&
           (bucket = __atomic_fetch_add(&g->taken, 1, __ATOMIC_RELAXED)) >> graph->b == 0) {
        build_bucket(ctx, g, bucket, roots, roots + room);
        __atomic_fetch_add(&g->finished, 1, __ATOMIC_RELAXED);
    }
    discard(roots, 2 * room);
}

bool pqb_port_graph(pqb_ctx *ctx, uint8_t *signature, uint8_t *pk, const pqb_place *at,
                    const pqb_bgs_choices *choices)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    const pqb_graph *graph = &params->graph;
    uint32_t buckets = UINT32_C(1) << graph->b, threads = ctx->port.job->threads;
    building g = {at, choices, signature, calloc(buckets, sizeof(value)), 0, 0};

    if (g.bucket_roots)
        pqb_on_threads(ctx, threads < buckets ? threads : buckets, build_buckets, &g);
    bool is_whole = g.finished == buckets && !pqb_cancelled(ctx);
    if (is_whole) {
        merge_outer(ctx, &g, g.bucket_roots, buckets, graph->u, graph->b);
        pqb_copy(pk, g.bucket_roots[0], params->n);
    }
    discard(g.bucket_roots, buckets);
    return is_whole;
}
