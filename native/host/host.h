/* What the files of the host library share. */
#ifndef PQB_HOST_H
#define PQB_HOST_H

#include "verify.h"

/* Collects, from the nodes of a tree as they are made, a leaf's path and a cache. */
typedef struct {
    uint8_t *path; /* or NULL */
    uint32_t leaf;
    const pqb_cache *cache; /* or NULL */
} pqb_harvest;

/* What a counter is sought for: a one-time key at `at` and the `value` that it signs or, where that
 * is NULL, the hash of a message that lacks only the counter. */
typedef struct {
    const pqb_place *at;
    const uint8_t *value;
    const pqb_hash *open;
    const uint8_t *randomizer;
} pqb_grinding;

/* One layer of one bucket of a key of BGS-CC. */
typedef struct {
    uint32_t bucket, number;
    uint8_t (*roots_below)[PQB_MAX_N]; /* to which its leaves commit */
    /* NULL unless the signature opens this bucket. Then its part of that, and what it opens. */
    uint8_t *signature;
    uint32_t tree, leaf; /* the leaf as a node's number */
    uint16_t word[PQB_MAX_GRAPH_HEIGHT + 1];
} pqb_graph_layer;

enum { PQB_MOST_LANES = 16 };

/* One instruction set's version of the work that runs in lanes. */
typedef struct pqb_path {
    unsigned lg_lanes;
    /* The roots of `count` neighbouring sub-trees of `height`, from number `first`: one a lane. */
    void (*subtrees)(pqb_ctx *ctx, uint8_t roots[][PQB_MAX_N], const pqb_place *at, unsigned height,
                     uint32_t first, unsigned count, const pqb_harvest *harvest);
    /* The secrets that start `count` chains, or FORS leaves, from number `first`. */
    void (*secrets)(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at, uint32_t first,
                    unsigned count);
    /* Takes all of a key's chains from their starts to their digits or, with `finish`, onward. */
    void (*chains)(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at, unsigned count,
                   const uint16_t *digits, bool finish);
    /* The roots of `count` FORS trees, one a lane, from their leaves' numbers and their signatures. */
    void (*fors_roots)(pqb_ctx *ctx, uint8_t roots[][PQB_MAX_N], const pqb_place *at, unsigned count,
                       const uint32_t *leaves, const uint8_t *sig_fors);
    /* The roots of `count` neighbouring trees of such a layer, from number `first`: one a lane. */
    void (*graph_trees)(pqb_ctx *ctx, uint8_t roots[][PQB_MAX_N], const pqb_place *at,
                        const pqb_graph_layer *layer, uint32_t first, unsigned count);
    /* The least of `count` counters from `first` that meets the set's condition, or 0. */
    uint32_t (*grind)(pqb_ctx *ctx, const pqb_grinding *what, uint32_t first, uint32_t count);
    void (*spin)(pqb_ctx *ctx, uint64_t compressions);
} pqb_path;

extern const pqb_path pqb_portable, pqb_avx2, pqb_sha_ni, pqb_avx512;

void pqb_sha_ni_blocks(uint32_t state[8], const uint8_t *blocks, size_t count);

bool pqb_params_valid(const pqb_params *params);
size_t pqb_seed_bytes(const pqb_params *params);

/* Keeps a function's locals out of its caller's frame, where pqb_wipe_stack could not reach. */
#define PQB_OWN_FRAME __attribute__((noinline))

/* Zeroes the stack that the caller's earlier calls used. */
void pqb_wipe_stack(void);

/* Checks the job and readies a context for it. */
pqb_status pqb_start(pqb_ctx *ctx, pqb_job *job);

static inline bool pqb_cancelled(const pqb_ctx *ctx)
{
    return __atomic_load_n(&ctx->port.job->cancel, __ATOMIC_RELAXED);
}

static inline void pqb_report_progress(const pqb_ctx *ctx, uint64_t compressions)
{
    __atomic_fetch_add(&ctx->port.job->progress, compressions, __ATOMIC_RELAXED);
}

/* Runs `run` once on each thread, and adds up what they count. They share the work through
 * `argument`, so if a thread cannot start, the others do its share. */
typedef void pqb_shared_work(pqb_ctx *ctx, void *argument);
void pqb_on_threads(pqb_ctx *ctx, unsigned threads, pqb_shared_work *run, void *argument);
void pqb_add_counts(const pqb_ctx *ctx, pqb_counts counts, uint64_t times);

pqb_status pqb_absorb_message(pqb_ctx *ctx, pqb_hash *hash, const pqb_message *message);

/* Where a cache keeps a node, or NULL if it keeps none at that height. */
static inline uint8_t *pqb_cached(const pqb_ctx *ctx, const pqb_cache *cache, const pqb_place *at,
                                  unsigned height, uint32_t index)
{
    unsigned depth = at->height - height;
    if (!cache || depth > cache->depth)
        return NULL;
    return cache->nodes + (((size_t)1 << depth) + index - 1) * PQB_PARAMS(ctx)->n;
}

/* Whether a node is on the harvest's authentication path. */
static inline bool pqb_on_path(const pqb_harvest *harvest, const pqb_place *at, unsigned height,
                               uint32_t index)
{
    return harvest->path && height < at->height && index == ((harvest->leaf >> height) ^ 1);
}

void pqb_gather(const pqb_ctx *ctx, const pqb_harvest *harvest, const pqb_place *at,
                unsigned height, uint32_t index, const uint8_t *node);

/* Node `index` at `height`, from the secret seed, on all of the job's threads. */
void pqb_tree(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, unsigned height, uint32_t index,
              const pqb_harvest *harvest);

/* Writes the one-time signature of `value` by at->leaf. */
void pqb_wots_sign(pqb_ctx *ctx, uint8_t *signature, const pqb_place *at, const uint8_t *value);

/* The same, from its `count` digits. */
void pqb_wots_reveal(pqb_ctx *ctx, uint8_t *signature, const pqb_place *at, const uint16_t *digits,
                     unsigned count);

/* The first counter, from 1, that is not known to fail. It is last + 1 if all of them do. */
uint64_t pqb_skip_failures(pqb_ctx *ctx, const pqb_grinding *what, uint32_t last);

/* H_msg, under the randomizer that starts `signature`. It sets `at`, and writes any counter after
 * the randomizer. PQB_INVALID if no counter up to `last` will do. */
pqb_status pqb_slh_digest(pqb_ctx *ctx, uint8_t md[PQB_MAX_DIGEST], pqb_place *at, uint8_t *signature,
                          const uint8_t *root, const pqb_message *message, uint32_t last);

/* Writes the path of at->leaf, and, where `cache` is NULL, the root. */
void pqb_authenticate(pqb_ctx *ctx, uint8_t *path, uint8_t *root, const pqb_place *at,
                      const pqb_cache *cache);

/* Starts the message hash of a stateful scheme under a given randomizer. */
typedef void pqb_digest_starter(pqb_ctx *ctx, const uint8_t *randomizer, const void *argument);

/* Tries randomizers or counters, and keeps the digest that is quickest to verify. */
pqb_status pqb_rapid_digest(pqb_ctx *ctx, uint8_t *digest, uint8_t *randomizer, unsigned lg_w,
                            const pqb_message *message, const pqb_sign_options *options,
                            pqb_digest_starter *start, const void *argument);

/* What each hash-based scheme adds to the core in order to sign. */
typedef struct {
    /* Points the context at the top tree, and says where that is. */
    void (*open)(pqb_ctx *ctx, pqb_place *top, const uint8_t *seed);
    void (*public_key)(uint8_t *out, const pqb_params *params, const uint8_t *seed,
                       const uint8_t *root);
    pqb_status (*sign)(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                       const pqb_message *message, const pqb_sign_options *options);
    /* Stateful schemes only. The arguments have been checked. */
    pqb_status (*open_tree)(pqb_ctx *ctx, uint8_t *signature, const pqb_cache *tree,
                            const pqb_secret *secret, const pqb_cache *above, unsigned level,
                            uint64_t index);
    pqb_status (*sign_bottom)(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                              const pqb_cache *bottom, const pqb_message *message,
                              const pqb_sign_options *options);
} pqb_signer;

extern const pqb_signer pqb_slh_signer, pqb_indexed_signer, pqb_lms_signer, pqb_xmss_signer;

/* What the stateful signer of WOTS+C shares with that of SLH-DSA. */
void pqb_slh_open_top(pqb_ctx *ctx, pqb_place *top, const uint8_t *seed);
void pqb_slh_write_public_key(uint8_t *out, const pqb_params *params, const uint8_t *seed,
                              const uint8_t *root);
pqb_status pqb_slh_prf_msg(pqb_ctx *ctx, uint8_t *randomizer, const uint8_t *sk_prf,
                           const uint8_t *opt_rand, const uint8_t *index, const pqb_message *message);
pqb_status pqb_slh_xmss_sign(pqb_ctx *ctx, uint8_t *sig_xmss, uint8_t *node, const pqb_place *at,
                             const pqb_cache *cache);

/* pqb_recheck, once its arguments have been checked. */
pqb_status pqb_slh_recheck(pqb_ctx *ctx, uint8_t *signature, const pqb_secret *secret,
                           const pqb_message *message);

/* The typed fields of every level of an LMS signature. */
void pqb_lms_write_types(uint8_t *signature, const pqb_params *params);

#endif
