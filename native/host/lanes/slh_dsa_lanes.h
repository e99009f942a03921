/* The hashes of SLH-DSA's trees, in lanes: FIPS 205, section 11. */

/* The type and the three words after it, as core/slh_adrs.h lists them. */
typedef struct {
    unsigned type, part;
    v32 key_pair, chain_or_height, hash_or_index;
} slh_address;

INLINE void slh_put_address(const lanes *l, shape s, message *m, slh_address address)
{
    bool compressed = s.id == PQB_SHA256;
    put(m, splat(l->at->layer), compressed ? 1 : 4);
    if (!compressed)
        put(m, splat(0), 4);
    put(m, splat((uint32_t)(l->at->tree >> 32)), 4);
    put(m, splat((uint32_t)l->at->tree), 4);
    put(m, splat(address.type), compressed ? 1 : 4);
    put(m, address.key_pair, 4);
    put(m, address.chain_or_height, 4);
    put(m, address.hash_or_index, 4);
}

/* PK.seed as hash `id` takes it, and then ADRS. */
INLINE message slh_open(const lanes *l, shape s, v32 *words, unsigned id, slh_address address)
{
    message m = {words, 0, COLD};
    if (id == PQB_SHA256 ? s.restores : id == PQB_SHA512 && !(l->params->cold >> id & 1)) {
        m.midstate = id == PQB_SHA512;
    } else {
        put_words(&m, l->seed, s.n);
        if (s.id == PQB_SHA256)
            put_padded(&m, 0, (id == PQB_SHA512 ? 128 : 64) - s.n);
    }
    slh_put_address(l, s, &m, address);
    return m;
}

/* SPHINCS+ robust: xors the mask of this address into `values`. */
OUTLINE void slh_mask(lanes *l, shape s, v32 *values, size_t bytes, unsigned id,
                      const slh_address *address)
{
    size_t piece = id == PQB_SHA256 ? 32 : id == PQB_SHA512 ? 64 : bytes;
    for (uint32_t counter = 0; counter * piece < bytes; counter++) {
        v32 words[SHORT_WORDS], mask[LONG_WORDS];
        message m = {words, 0, COLD};
        put_words(&m, l->seed, s.n);
        slh_put_address(l, s, &m, *address);
        if (s.id == PQB_SHA256)
            put(&m, splat(counter), 4); /* MGF1 */
        digest(l, mask, piece, m, id, address->part);
        for (size_t i = 0; i < piece / 4 && counter * piece + 4 * i < bytes; i++)
            values[counter * piece / 4 + i] ^= mask[i];
    }
}

/* F, H or T on `count` values, which the robust variant overwrites. */
INLINE void slh_tweak(lanes *l, shape s, v32 *out, v32 *words, v32 *values, unsigned count,
                      unsigned id, slh_address address)
{
    if (s.robust)
        slh_mask(l, s, values, count * s.n, id, &address);
    message m = slh_open(l, s, words, id, address);
    put_words(&m, values, count * s.n);
    digest(l, out, s.n, m, id, address.part);
}

/* PRF, for chain or FORS leaf `number`. Round 3.0 hashes SK.seed || ADRS instead. */
INLINE void slh_secret(lanes *l, shape s, v32 *out, v32 leaf, v32 number)
{
    bool fors = l->at->fors;
    slh_address address = {fors ? PQB_FORS_PRF : PQB_WOTS_PRF, fors ? PQB_FORS : PQB_CHAINS, leaf,
                           fors ? splat(0) : number, fors ? number : splat(0)};
    v32 words[SHORT_WORDS];
    if (l->params->version == PQB_ROUND_3_0) {
        message m = {words, 0, COLD};
        address.type = fors ? PQB_FORS_TREE : PQB_WOTS_HASH;
        put_words(&m, l->secret, s.n);
        slh_put_address(l, s, &m, address);
        digest(l, out, s.n, m, s.id, address.part);
    } else {
        message m = slh_open(l, s, words, s.id, address);
        put_words(&m, l->secret, s.n);
        digest(l, out, s.n, m, s.id, address.part);
    }
}

INLINE slh_address slh_step_address(v32 leaf, v32 chain, v32 step)
{
    return (slh_address){PQB_WOTS_HASH, PQB_CHAINS, leaf, chain, step};
}

/* What F hashes in a step of a chain, where there are no masks. */
INLINE message slh_step_input(const lanes *l, shape s, v32 *words, const v32 *value, v32 leaf,
                              v32 chain, v32 step)
{
    message m = slh_open(l, s, words, s.id, slh_step_address(leaf, chain, step));
    put_words(&m, value, s.n);
    return m;
}

INLINE void slh_step(lanes *l, shape s, v32 *value, v32 leaf, v32 chain, v32 step)
{
    v32 words[SHORT_WORDS];
    slh_tweak(l, s, value, words, value, 1, s.id, slh_step_address(leaf, chain, step));
}

INLINE void slh_h(lanes *l, shape s, v32 *out, const v32 *left, const v32 *right, slh_address address)
{
    v32 words[SHORT_WORDS], pair[2 * VALUE_WORDS];
    message children = {pair, 0, COLD};
    put_words(&children, left, s.n);
    put_words(&children, right, s.n);
    if (s.id == PQB_SHA256 && s.n > 16 && pqb_slh_wide_hash(l->params) == PQB_SHA512)
        slh_tweak(l, s, out, words, pair, 2, PQB_SHA512, address);
    else
        slh_tweak(l, s, out, words, pair, 2, s.id, address);
}

INLINE void slh_node(lanes *l, shape s, v32 *out, const v32 *left, const v32 *right,
                     unsigned height, v32 index)
{
    bool fors = l->at->fors;
    slh_address address = {fors ? PQB_FORS_TREE : PQB_HYPERTREE, fors ? PQB_FORS : PQB_TREE,
                           splat(fors ? l->at->leaf : 0), splat(height), index};
    slh_h(l, s, out, left, right, address);
}

/* Algorithm 15, fors_node, at height 0. */
INLINE void slh_fors_leaf(lanes *l, shape s, v32 *out, v32 index)
{
    v32 words[SHORT_WORDS], leaf = splat(l->at->leaf);
    slh_address address = {PQB_FORS_TREE, PQB_FORS, leaf, splat(0), index};
    slh_secret(l, s, out, leaf, index);
    slh_tweak(l, s, out, words, out, 1, s.id, address);
}

/* Algorithm 6, wots_pkGen. */
INLINE void slh_wots_pk_gen(lanes *l, shape s, v32 *out, v32 leaf, unsigned len)
{
    v32 words[LONG_WORDS], ends[LONG_WORDS], batch[CHAIN_SETS][VALUE_WORDS];
    slh_address address = {PQB_WOTS_PK, PQB_KEY, leaf, splat(0), splat(0)};
    for (unsigned chain = 0; chain < len; chain++)
        copy_words(ends + chain * s.n / 4, chain_end(l, batch, leaf, chain, len), s.n);
    slh_tweak(l, s, out, words, ends, len, pqb_slh_wide_hash(l->params), address);
}

/* Algorithm 9 at height 0: a leaf is the public key of the one-time component. */
INLINE void slh_leaf(lanes *l, shape s, v32 *out, v32 leaf)
{
    slh_wots_pk_gen(l, s, out, leaf, pqb_one_time_chains(l->params));
}
