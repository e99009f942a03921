/* The hashes of an LMS tree, in lanes: RFC 8554, sections 4.3 and 5.3. */

INLINE message lms_open(const lanes *l, v32 *words, v32 number, v32 domain)
{
    message m = {words, 0, COLD};
    put_words(&m, l->seed, PQB_LMS_ID_BYTES);
    put(&m, number, 4);
    put(&m, domain, 2);
    return m;
}

/* A chain's secret is this step on SEED (appendix A). In one byte, the step after it is 0. */
enum { LMS_SECRET_STEP = 0xff };

INLINE message lms_step_input(const lanes *l, shape s, v32 *words, const v32 *in, v32 leaf, v32 chain,
                              v32 step)
{
    message m = lms_open(l, words, leaf, chain);
    put(&m, step, 1);
    put_words(&m, in, s.n);
    return m;
}

INLINE void lms_step(lanes *l, shape s, v32 *out, const v32 *in, v32 leaf, v32 chain, v32 step)
{
    v32 words[SHORT_WORDS];
    digest(l, out, s.n, lms_step_input(l, s, words, in, leaf, chain, step), s.id, PQB_CHAINS);
}

INLINE void lms_node(lanes *l, shape s, v32 *out, const v32 *left, const v32 *right,
                     unsigned height, v32 index)
{
    v32 words[SHORT_WORDS];
    message m = lms_open(l, words, index + (1u << (l->at->height - height)), splat(PQB_D_INTR));
    put_words(&m, left, s.n);
    put_words(&m, right, s.n);
    digest(l, out, s.n, m, s.id, PQB_TREE);
}

INLINE void lms_leaf(lanes *l, shape s, v32 *out, v32 leaf)
{
    v32 words[LONG_WORDS], batch[CHAIN_SETS][VALUE_WORDS];
    message m = lms_open(l, words, leaf, splat(PQB_D_PBLC));
    for (unsigned chain = 0, len = pqb_wots_len(s.n, l->at->lg_w); chain < len; chain++)
        put_words(&m, chain_end(l, batch, leaf, chain, len), s.n);
    digest(l, out, s.n, m, s.id, PQB_KEY);
    m = lms_open(l, words, leaf + (1u << l->at->height), splat(PQB_D_LEAF));
    put_words(&m, out, s.n);
    digest(l, out, s.n, m, s.id, PQB_TREE);
}
