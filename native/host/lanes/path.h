/* Chains and trees in lanes, for whichever instruction set included this file.
 * ML-DSA never comes here: it has no signer, and its verifier walks no chain. */
#include "lms.h"
#include "slh_components.h"
#include "xmss.h"
#include "message.h"

OUTLINE const v32 *chain_end(lanes *l, v32 batch[][VALUE_WORDS], v32 leaf, unsigned chain,
                             unsigned len);

#include "lms_lanes.h"
#include "slh_dsa_lanes.h"
#include "xmss_lanes.h"

#include "sha256_chains.h"

OUTLINE void open_lanes(lanes *l, pqb_ctx *ctx, const pqb_place *at, unsigned active)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t n = params->n, seed_bytes = params->scheme == PQB_LMS ? PQB_LMS_ID_BYTES : n;
    uint32_t initial[8];

    l->ctx = ctx;
    l->params = params;
    l->at = at;
    l->active = active;
    l->compressions = 0;
    l->shape = (shape){params->scheme, params->hash, params->n, params->robust, false, false};
    if (params->scheme == PQB_XMSS)
        l->shape.restores = pqb_xmss_restores(ctx);
    else if (params->scheme == PQB_SLH_DSA && params->hash == PQB_SHA256)
        l->shape.restores = pqb_hash_restores(ctx, PQB_SHA256, 64);
    for (size_t i = 0; i < n / 4; i++) {
        l->seed[i] = splat(i < seed_bytes / 4 ? pqb_load32(ctx->seed + 4 * i) : 0);
        l->secret[i] = splat(ctx->port.secret ? pqb_load32(ctx->port.secret + 4 * i) : 0);
    }
    pqb_sha256_start(initial);
    for (unsigned i = 0; i < 8; i++) {
        l->initial[i] = splat(initial[i]);
        for (unsigned slot = 0; slot < PQB_MIDSTATES; slot++)
            l->resumed[slot][i] = splat(ctx->seeded[slot].state.w32[i]);
    }
}

#include "grind_lanes.h"

/* Runs `body(l, shape, ...)` with constant offsets where the shape is one of the busiest. */
#define TRY_SHAPE(body, l, scheme_, id_, n_, robust_, restores_, ...)                 \
    if ((l)->shape.scheme == scheme_ && (l)->shape.id == id_ && (l)->shape.n == n_ && \
        (l)->shape.robust == robust_ && (l)->shape.restores == restores_)             \
        body(l, (shape){scheme_, id_, n_, robust_, restores_, true}, __VA_ARGS__);    \
    else
#define SPECIALISE(body, l, ...)                                                 \
    TRY_SHAPE(body, l, PQB_SLH_DSA, PQB_SHA256, 16, false, true, __VA_ARGS__)    \
    TRY_SHAPE(body, l, PQB_SLH_DSA, PQB_SHA256, 24, false, true, __VA_ARGS__)    \
    TRY_SHAPE(body, l, PQB_SLH_DSA, PQB_SHA256, 32, false, true, __VA_ARGS__)    \
    TRY_SHAPE(body, l, PQB_SLH_DSA, PQB_SHAKE256, 16, false, false, __VA_ARGS__) \
    TRY_SHAPE(body, l, PQB_SLH_DSA, PQB_SHAKE256, 24, false, false, __VA_ARGS__) \
    TRY_SHAPE(body, l, PQB_SLH_DSA, PQB_SHAKE256, 32, false, false, __VA_ARGS__) \
    TRY_SHAPE(body, l, PQB_LMS, PQB_SHA256, 24, false, false, __VA_ARGS__)       \
    TRY_SHAPE(body, l, PQB_LMS, PQB_SHA256, 32, false, false, __VA_ARGS__)       \
    TRY_SHAPE(body, l, PQB_XMSS, PQB_SHA256, 32, true, true, __VA_ARGS__)        \
    body(l, (l)->shape, __VA_ARGS__)

INLINE void secret_of(lanes *l, shape s, v32 *out, v32 leaf, v32 number)
{
    switch (s.scheme) {
    case PQB_SLH_DSA: slh_secret(l, s, out, leaf, number); break;
    case PQB_LMS: lms_step(l, s, out, l->secret, leaf, number, splat(LMS_SECRET_STEP)); break;
    case PQB_XMSS: xmss_secret(l, s, out, leaf, number); break;
    case PQB_ML_DSA: __builtin_unreachable();
    }
}

INLINE void walk(lanes *l, shape s, v32 *value, v32 leaf, v32 chain, v32 step, unsigned count)
{
    v32 held[VALUE_WORDS]; /* aliases nothing, so that the rest of the input is seen not to change */
    copy_words(held, value, s.n);
    for (; count--; step += 1)
        switch (s.scheme) {
        case PQB_SLH_DSA: slh_step(l, s, held, leaf, chain, step); break;
        case PQB_LMS: lms_step(l, s, held, held, leaf, chain, step); break;
        case PQB_XMSS: xmss_step(l, s, held, leaf, chain, step); break;
        case PQB_ML_DSA: __builtin_unreachable();
        }
    copy_words(value, held, s.n);
}

/* Takes `count` steps on each of `sets` neighbouring chains. */
INLINE void steps_of(lanes *l, shape s, v32 values[][VALUE_WORDS], v32 leaf, v32 chain, v32 step,
                     unsigned count, unsigned sets)
{
    if (has_fixed_rounds(s))
        walk_sha256(l, s, values, leaf, chain, step, count, sets);
    else
        for (unsigned j = 0; j < sets; j++)
            walk(l, s, values[j], leaf, chain + j, step, count);
}

INLINE void node_of(lanes *l, shape s, v32 *out, const v32 *left, unsigned height, v32 index)
{
    switch (s.scheme) {
    case PQB_SLH_DSA: slh_node(l, s, out, left, out, height, index); break;
    case PQB_LMS: lms_node(l, s, out, left, out, height, index); break;
    case PQB_XMSS: xmss_node(l, s, out, left, out, height, index); break;
    case PQB_ML_DSA: __builtin_unreachable();
    }
}

INLINE void fors_leaf_of(lanes *l, shape s, v32 *out, v32 index)
{
    if (s.scheme == PQB_SLH_DSA)
        slh_fors_leaf(l, s, out, index);
}

OUTLINE void secret(lanes *l, v32 *out, v32 leaf, v32 number)
{
    SPECIALISE(secret_of, l, out, leaf, number);
}

OUTLINE void steps(lanes *l, v32 value[1][VALUE_WORDS], v32 leaf, v32 chain, v32 step, unsigned count)
{
    SPECIALISE(steps_of, l, value, leaf, chain, step, count, 1);
}

OUTLINE void steps_of_batch(lanes *l, v32 batch[CHAIN_SETS][VALUE_WORDS], v32 leaf, v32 chain,
                            v32 step, unsigned count)
{
    SPECIALISE(steps_of, l, batch, leaf, chain, step, count, CHAIN_SETS);
}

/* The right child comes in `out`. */
OUTLINE void node(lanes *l, v32 *out, const v32 *left, unsigned height, v32 index)
{
    SPECIALISE(node_of, l, out, left, height, index);
}

OUTLINE void fors_leaf(lanes *l, v32 *out, v32 index)
{
    SPECIALISE(fors_leaf_of, l, out, index);
}

/* Returns the end of one of a key's `len` chains. They must be asked for in order, since CHAIN_SETS
 * of them are walked together, and then wait in `batch`. */
OUTLINE const v32 *chain_end(lanes *l, v32 batch[][VALUE_WORDS], v32 leaf, unsigned chain,
                             unsigned len)
{
    if (chain % CHAIN_SETS)
        return batch[chain % CHAIN_SETS];
    unsigned sets = len - chain < CHAIN_SETS ? 1 : CHAIN_SETS;
    unsigned first = 0, count = pqb_chain_steps(l->params, l->at, chain + sets - 1);
    unsigned shortest = count;
    if (l->shape.scheme == PQB_LMS) {
        /* The secret is one more step, and so shares the fixed rounds of the others. */
        first = LMS_SECRET_STEP, count++;
        for (unsigned j = 0; j < sets; j++)
            copy_words(batch[j], l->secret, l->shape.n);
    } else {
        for (unsigned j = 0; j < sets; j++)
            secret(l, batch[j], leaf, splat(chain + j));
    }
    if (sets == 1)
        steps(l, batch, leaf, splat(chain), splat(first), count);
    else
        steps_of_batch(l, batch, leaf, splat(chain), splat(first), count);
    for (unsigned j = 0; j + 1 < sets; j++)
        if ((count = pqb_chain_steps(l->params, l->at, chain + j) - shortest))
            steps(l, batch + j, leaf, splat(chain + j), splat(shortest), count);
    return batch[0];
}

OUTLINE void wots_leaf(lanes *l, v32 *out, v32 index)
{
    switch (l->shape.scheme) {
    case PQB_SLH_DSA: slh_leaf(l, l->shape, out, index); break;
    case PQB_LMS: lms_leaf(l, l->shape, out, index); break;
    case PQB_XMSS: xmss_leaf(l, l->shape, out, index); break;
    case PQB_ML_DSA: __builtin_unreachable();
    }
}

/* Lane j holds node first + (j << spacing) of the row at `height`. */
INLINE void gather_lanes(const lanes *l, const pqb_harvest *harvest, const v32 *nodes,
                         unsigned height, uint32_t first, unsigned spacing)
{
    uint32_t offset = ((harvest->leaf >> height) ^ 1) - first;
    bool on_path = harvest->path && !pqb_low_bits(offset, spacing);
    if (on_path || pqb_cached(l->ctx, harvest->cache, l->at, height, 0))
        for (uint32_t lane = 0; lane < l->active; lane++) {
            uint8_t bytes[PQB_MAX_N];
            store_lane(bytes, l->shape.n, nodes, lane);
            pqb_gather(l->ctx, harvest, l->at, height, first + (lane << spacing), bytes);
        }
}

/* Treehash with a whole sub-tree in each lane, so that nothing moves between lanes. */
OUTLINE void subtrees(pqb_ctx *ctx, uint8_t roots[][PQB_MAX_N], const pqb_place *at,
                      unsigned height, uint32_t first, unsigned count, const pqb_harvest *harvest)
{
    v32 waiting[31][VALUE_WORDS], value[VALUE_WORDS] = {{0}};
    v32 base = (lane_numbers() + first) << height;
    lanes l;

    open_lanes(&l, ctx, at, count);
    for (uint32_t i = 0; i >> height == 0 && !pqb_cancelled(ctx); i++) {
        unsigned z = 0;
        if (at->fors)
            fors_leaf(&l, value, base + i);
        else
            wots_leaf(&l, value, base + i);
        for (;; z++) {
            gather_lanes(&l, harvest, value, z, ((first << height) + i) >> z, height - z);
            if (!(i >> z & 1))
                break;
            node(&l, value, waiting[z], z + 1, (base + i) >> (z + 1));
        }
        for (unsigned word = 0; word < l.shape.n / 4; word++)
            waiting[z][word] = value[word];
        if (l.compressions >> 16)
            pqb_report_progress(ctx, l.compressions), l.compressions = 0;
    }
    pqb_report_progress(ctx, l.compressions);
    for (unsigned lane = 0; lane < count; lane++)
        store_lane(roots[lane], l.shape.n, value, lane);
}

OUTLINE void secrets(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at, uint32_t first,
                     unsigned count)
{
    lanes l;
    open_lanes(&l, ctx, at, LANES);
    for (unsigned done = 0; done < count; done += LANES) {
        v32 value[VALUE_WORDS] = {{0}};
        l.active = count - done < LANES ? count - done : LANES;
        secret(&l, value, splat(at->leaf), lane_numbers() + first + done);
        for (unsigned lane = 0; lane < l.active; lane++)
            store_lane(values[done + lane], l.shape.n, value, lane);
    }
}

/* A counting sort of the chains that have any steps, with about the most first. Returns how many
 * those are. No chain has 2^bits steps. */
static unsigned sort_by_steps(uint16_t *order, const uint16_t *steps, unsigned count, unsigned bits)
{
    unsigned coarseness = bits > 8 ? bits - 8 : 0, last = (1u << (bits - coarseness)) - 1;
    uint16_t starts[257];
    pqb_zero(starts, (last + 2) * sizeof *starts);
    for (unsigned i = 0; i < count; i++)
        if (steps[i])
            starts[last - (steps[i] >> coarseness) + 1]++;
    for (unsigned rank = 0; rank <= last; rank++)
        starts[rank + 1] += starts[rank];
    for (unsigned i = 0; i < count; i++)
        if (steps[i])
            order[starts[last - (steps[i] >> coarseness)]++] = (uint16_t)i;
    return starts[last + 1];
}

/* A lane whose chain is done takes the longest that is left, so nearly all are busy to the end. */
OUTLINE void chains(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at, unsigned count,
                    const uint16_t *digits, bool finish)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    unsigned last = pqb_chain_steps(params, at, 0), n = params->n, left[LANES] = {0};
    uint16_t order[PQB_CHAIN_BATCH], to_take[PQB_CHAIN_BATCH], *next = order;
    for (unsigned i = 0; i < count; i++)
        to_take[i] = finish ? (uint16_t)(pqb_chain_steps(params, at, i) - digits[i]) : digits[i];
    const uint16_t *end = order + sort_by_steps(order, to_take, count, pqb_chain_bits(params, at, 0));
    v32 value[VALUE_WORDS] = {{0}}, chain = {0}, step = {0};
    lanes l;

    open_lanes(&l, ctx, at, 0);
    for (unsigned done = 0;; step += done) {
        unsigned soonest = last, busy = LANES;
        /* Downward, so that an idle lane can take over the last busy one: those must come first. */
        for (unsigned lane = LANES; lane--;) {
            if (left[lane] && !(left[lane] -= done))
                store_lane(values[chain[lane]], n, value, lane);
            if (!left[lane] && next != end) {
                unsigned own = chain[lane] = *next++;
                load_lane(value, lane, values[own], n);
                step[lane] = finish ? digits[own] : 0;
                left[lane] = to_take[own];
            } else if (!left[lane] && --busy != lane) {
                for (unsigned word = 0; word < n / 4; word++)
                    value[word][lane] = value[word][busy];
                chain[lane] = chain[busy], step[lane] = step[busy];
                left[lane] = left[busy], left[busy] = 0;
            }
            soonest = left[lane] && left[lane] < soonest ? left[lane] : soonest;
        }
        if (!(l.active = busy))
            return;
        steps(&l, &value, splat(at->leaf), chain, step, done = soonest);
    }
}

/* FIPS 205, Algorithm 17, up to T_k. */
OUTLINE void fors_roots(pqb_ctx *ctx, uint8_t roots[][PQB_MAX_N], const pqb_place *at, unsigned count,
                        const uint32_t *leaves, const uint8_t *sig_fors)
{
    size_t n = PQB_PARAMS(ctx)->n, tree_bytes = n * (at->height + 1u);
    v32 words[SHORT_WORDS], value[VALUE_WORDS] = {{0}}, other[VALUE_WORDS] = {{0}}, index = {0};
    lanes l;

    open_lanes(&l, ctx, at, count);
    for (unsigned lane = 0; lane < count; lane++) {
        index[lane] = leaves[lane];
        load_lane(value, lane, sig_fors + lane * tree_bytes, n);
    }
    slh_address leaf = {PQB_FORS_TREE, PQB_FORS, splat(at->leaf), splat(0), index};
    slh_tweak(&l, l.shape, value, words, value, 1, l.shape.id, leaf);
    for (unsigned height = 1; height <= at->height; height++, index >>= 1) {
        v32 on_left = (index & 1) - 1;
        for (unsigned lane = 0; lane < count; lane++)
            load_lane(other, lane, sig_fors + lane * tree_bytes + height * n, n);
        for (unsigned word = 0; word < n / 4; word++) {
            v32 swapped = on_left & (value[word] ^ other[word]);
            value[word] ^= swapped, other[word] ^= swapped;
        }
        node(&l, value, other, height, index >> 1);
    }
    for (unsigned lane = 0; lane < count; lane++)
        store_lane(roots[lane], n, value, lane);
}

#include "graph_lanes.h"

/* The bare compression function, each call waiting on the last. */
OUTLINE void spin(pqb_ctx *ctx, uint64_t compressions)
{
    unsigned id = PQB_PARAMS(ctx)->hash;
    v32 block[32] = {{0}};
    v64 wide[2][25] = {{{0}}};
    for (uint64_t done = 0; done < compressions; done += LANES)
        if (id == PQB_SHA256)
            sha256_lanes(block, block + 16, block);
        else if (id == PQB_SHA512)
            sha512_lanes(wide[0], block, 0), sha512_lanes(wide[1], block, 1);
        else
            keccak_lanes(wide[0]), keccak_lanes(wide[1]);
    __asm__ volatile("" : : "r"(block), "r"(wide) : "memory");
}

const pqb_path PATH = {LG_LANES, subtrees, secrets, chains, fors_roots, graph_trees, grind, spin};
