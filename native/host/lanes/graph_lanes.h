/* The trees of BGS-CC, one to a lane. core/slh_bgs.h has the addresses.
 *
 * All the trees of a layer have one shape, and each leaf commits to the same root in all of them. */

INLINE slh_address graph_address(const lanes *l, unsigned type, v32 tree, uint32_t position)
{
    return (slh_address){type, PQB_FORS, splat(l->at->leaf), tree, splat(position)};
}

/* Takes `count` steps from `position`. The PRF is one step from SK.seed, under its own type. */
INLINE void graph_steps_of(lanes *l, shape s, v32 *value, unsigned type, v32 tree, uint32_t position,
                           unsigned count)
{
    if (s.scheme != PQB_SLH_DSA)
        return;
    v32 words[SHORT_WORDS], held[VALUE_WORDS];
    copy_words(held, value, s.n);
    for (; count--; position++)
        slh_tweak(l, s, held, words, held, 1, s.id, graph_address(l, type, tree, position));
    copy_words(value, held, s.n);
}

INLINE void graph_node_of(lanes *l, shape s, v32 *out, const v32 *left, const v32 *right, v32 tree,
                          uint32_t position)
{
    if (s.scheme == PQB_SLH_DSA)
        slh_h(l, s, out, left, right, graph_address(l, PQB_GRAPH_NODE, tree, position));
}

OUTLINE void graph_steps(lanes *l, v32 *value, unsigned type, v32 tree, uint32_t position,
                         unsigned count)
{
    SPECIALISE(graph_steps_of, l, value, type, tree, position, count);
}

OUTLINE void graph_node(lanes *l, v32 *out, const v32 *left, const v32 *right, v32 tree,
                        uint32_t position)
{
    SPECIALISE(graph_node_of, l, out, left, right, tree, position);
}

/* Walks the whole of a guard, whose place in the word is l, or of an edge. If that chain is in the
 * signature, the value goes there on the way. */
INLINE void graph_chain(lanes *l, v32 *value, const pqb_graph_layer *layer, v32 tree, uint32_t node,
                        unsigned place)
{
    unsigned height = l->params->graph.l, length = l->params->graph.c[place], done = 0;
    unsigned type = place == height ? PQB_GRAPH_GUARD : PQB_GRAPH_EDGE;
    uint32_t position = pqb_bgs_position(layer->number, node, 0), lane = layer->tree - (tree[0] & 0xffff);
    uint32_t opened = place == height ? layer->leaf : (layer->leaf >> (height - 1 - place)) ^ 1;

    if (layer->signature && node == opened && lane < l->active) {
        done = length - layer->word[place];
        graph_steps(l, value, type, tree, position, done);
        store_lane(layer->signature + (height - place) * l->shape.n, l->shape.n, value, lane);
    }
    if (done < length)
        graph_steps(l, value, type, tree, position + done, length - done);
}

/* Treehash, in which a node goes along its edge before it waits for its sibling. */
OUTLINE void graph_trees(pqb_ctx *ctx, uint8_t roots[][PQB_MAX_N], const pqb_place *at,
                         const pqb_graph_layer *layer, uint32_t first, unsigned count)
{
    unsigned height = PQB_PARAMS(ctx)->graph.l, n = PQB_PARAMS(ctx)->n;
    v32 waiting[PQB_MAX_GRAPH_HEIGHT][VALUE_WORDS], value[VALUE_WORDS] = {{0}}, below[VALUE_WORDS];
    v32 tree = lane_numbers() + (layer->bucket << 16 | first);
    lanes l;

    open_lanes(&l, ctx, at, count);
    for (uint32_t leaf = 0; leaf >> height == 0; leaf++) {
        uint32_t node = UINT32_C(1) << height | leaf, position = pqb_bgs_position(layer->number, node, 0);
        copy_words(value, l.secret, n);
        graph_steps(&l, value, PQB_GRAPH_PRF, tree, position, 1);
        graph_chain(&l, value, layer, tree, node, height);
        for (unsigned word = 0; word < n / 4; word++)
            below[word] = splat(pqb_load32(layer->roots_below[leaf] + 4 * word));
        graph_node(&l, value, value, below, tree, position);
        for (unsigned place = height; place--; node >>= 1) {
            graph_chain(&l, value, layer, tree, node, place);
            if (!(node & 1)) {
                copy_words(waiting[place], value, n);
                break;
            }
            graph_node(&l, value, waiting[place], value, tree, pqb_bgs_position(layer->number, node >> 1, 0));
        }
    }
    pqb_report_progress(ctx, l.compressions);
    for (unsigned lane = 0; lane < count; lane++)
        store_lane(roots[lane], n, value, lane);
}
