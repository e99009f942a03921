/* The hashes of an XMSS tree, in lanes. core/xmss.c explains the layouts. */

typedef struct {
    unsigned type, part;
    v32 key_pair, chain_or_height, hash_or_index;
} xmss_address;

INLINE void xmss_put_address(const lanes *l, message *m, xmss_address address, unsigned key_and_mask)
{
    put(m, splat(l->at->layer), 4);
    put(m, splat((uint32_t)(l->at->tree >> 32)), 4);
    put(m, splat((uint32_t)l->at->tree), 4);
    put(m, splat(address.type), 4);
    put(m, address.key_pair, 4);
    put(m, address.chain_or_height, 4);
    put(m, address.hash_or_index, 4);
    put(m, splat(key_and_mask), 4);
}

INLINE message xmss_open(shape s, v32 *words, unsigned domain, const v32 *key)
{
    message m = {words, 0, COLD};
    if (s.restores && domain >= PQB_XMSS_PRF) {
        m.midstate = domain == PQB_XMSS_PRF_KEYGEN;
    } else {
        put_padded(&m, domain, s.n == 24 ? 4 : s.n);
        put_words(&m, key, s.n);
    }
    return m;
}

INLINE message xmss_simple_open(const lanes *l, shape s, v32 *words, xmss_address address)
{
    message m = {words, 0, COLD};
    put_words(&m, l->seed, s.n);
    xmss_put_address(l, &m, address, 0);
    return m;
}

INLINE message xmss_prf_input(const lanes *l, shape s, v32 *words, xmss_address address,
                              unsigned key_and_mask)
{
    message m = xmss_open(s, words, PQB_XMSS_PRF, l->seed);
    xmss_put_address(l, &m, address, key_and_mask);
    return m;
}

INLINE void xmss_prf(lanes *l, shape s, v32 *out, xmss_address address, unsigned key_and_mask)
{
    v32 words[SHORT_WORDS];
    digest(l, out, s.n, xmss_prf_input(l, s, words, address, key_and_mask), s.id, address.part);
}

INLINE void xmss_put_masked(lanes *l, shape s, message *m, const v32 *value, xmss_address address,
                            unsigned key_and_mask)
{
    v32 mask[VALUE_WORDS];
    if (s.robust) {
        xmss_prf(l, s, mask, address, key_and_mask);
        for (unsigned i = 0; i < s.n / 4; i++)
            mask[i] ^= value[i];
    }
    put_words(m, s.robust ? mask : value, s.n);
}

INLINE void xmss_hash(lanes *l, shape s, v32 *out, const v32 *first, const v32 *second,
                      xmss_address address)
{
    v32 words[SHORT_WORDS], key[VALUE_WORDS];
    bool pair = address.type != PQB_XMSS_OTS;
    if (s.robust)
        xmss_prf(l, s, key, address, 0);
    message m = s.robust ? xmss_open(s, words, pair ? PQB_XMSS_RAND_HASH : PQB_XMSS_F, key)
                         : xmss_simple_open(l, s, words, address);
    xmss_put_masked(l, s, &m, first, address, 1);
    if (pair)
        xmss_put_masked(l, s, &m, second, address, 2);
    digest(l, out, s.n, m, s.id, address.part);
}

INLINE xmss_address xmss_step_address(v32 leaf, v32 chain, v32 step)
{
    return (xmss_address){PQB_XMSS_OTS, PQB_CHAINS, leaf, chain, step};
}

/* SP 800-208, section 7.2.1 */
INLINE void xmss_secret(lanes *l, shape s, v32 *out, v32 leaf, v32 chain)
{
    v32 words[SHORT_WORDS];
    message m = xmss_open(s, words, PQB_XMSS_PRF_KEYGEN, l->secret);
    put_words(&m, l->seed, s.n);
    xmss_put_address(l, &m, xmss_step_address(leaf, chain, splat(0)), 0);
    digest(l, out, s.n, m, s.id, PQB_CHAINS);
}

INLINE void xmss_step(lanes *l, shape s, v32 *value, v32 leaf, v32 chain, v32 step)
{
    xmss_hash(l, s, value, value, value, xmss_step_address(leaf, chain, step));
}

INLINE void xmss_node(lanes *l, shape s, v32 *out, const v32 *left, const v32 *right,
                      unsigned height, v32 index)
{
    xmss_hash(l, s, out, left, right,
              (xmss_address){PQB_XMSS_HASH_TREE, PQB_TREE, splat(0), splat(height - 1), index});
}

/* WOTS_genPK and ltree: RFC 8391, Algorithms 4 and 8. */
INLINE void xmss_leaf(lanes *l, shape s, v32 *out, v32 leaf)
{
    unsigned len = pqb_wots_len(s.n, l->at->lg_w);
    xmss_address address = {PQB_XMSS_L_TREE, PQB_KEY, leaf, splat(0), splat(0)};
    v32 batch[CHAIN_SETS][VALUE_WORDS];
    if (!s.robust) {
        v32 words[LONG_WORDS];
        message m = xmss_simple_open(l, s, words, address);
        for (unsigned chain = 0; chain < len; chain++)
            put_words(&m, chain_end(l, batch, leaf, chain, len), s.n);
        digest(l, out, s.n, m, s.id, PQB_KEY);
        return;
    }
    v32 waiting[PQB_L_TREE_HEIGHT + 1][VALUE_WORDS];
    for (unsigned chain = 0; chain < len; chain++) {
        unsigned height = 0;
        copy_words(out, chain_end(l, batch, leaf, chain, len), s.n);
        for (unsigned index = chain; chain + 1 == len ? index : index & 1; index >>= 1, height++)
            if (index & 1) {
                address.chain_or_height = splat(height);
                address.hash_or_index = splat(index >> 1);
                xmss_hash(l, s, out, waiting[height], out, address);
            }
        pqb_copy(waiting[height], out, s.n * LANES);
    }
}
