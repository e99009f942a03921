/* The host library. Less its preprocessor lines, this file is also the cffi declarations.
 *
 * Outputs come first. Every buffer has its length beside it, and a wrong length is an error.
 * All state lives in the caller's pqb_job, so jobs may run on any number of threads.
 * A call that takes a pqb_secret wipes the stacks that it used; the seed is the caller's to wipe.
 */
#ifndef PQBOOT_H
#define PQBOOT_H

#include "pqboot_params.h"

typedef enum {
    PQB_OK,
    PQB_INVALID, /* the signature does not verify */
    PQB_BAD_PARAMS,
    PQB_BAD_ARGUMENT,
    PQB_READ_FAILED,
    PQB_CANCELLED
} pqb_status;

/* Ways to run the hashes, slowest first. All give the same bytes and the same counters. */
enum pqb_path_id { PQB_SCALAR, PQB_PORTABLE, PQB_AVX2, PQB_SHA_NI, PQB_AVX512, PQB_PATH_COUNT };

enum { PQB_MAX_LAYERS = 64, PQB_LARGEST_N = 64, PQB_COUNTER_BYTES = 8, PQB_MOST_TAIL_BYTES = 64 };
enum { PQB_LARGEST_DIGEST = 1528 }; /* that of BGS-CC, with 256 layers and both indices */

typedef struct {
    uint64_t calls, compressions, bytes_in, bytes_out, restores;
} pqb_count;

typedef struct {
    pqb_params params;
    unsigned path;    /* enum pqb_path_id */
    unsigned threads;
    int cancel;        /* set from another thread to stop the job */
    uint64_t progress; /* compressions so far; may be read from another thread */
    pqb_count counts[PQB_PART_COUNT][PQB_HASH_COUNT];
    /* The values under each one-time signature, bottom layer first. Their digits set the cost. */
    uint8_t signed_values[PQB_MAX_LAYERS][PQB_LARGEST_N];
    uint64_t counter; /* the one that a search by counter chose */
    /* Compact SPHINCS+: the few-time part of the message digest, and a signer's tries. */
    uint8_t md[PQB_LARGEST_DIGEST];
    uint64_t message_tries, layer_tries;
    /* A signer's, for known answers. In SLH-DSA, the whole of H_msg's output, and what each layer is
     * given to sign, which WOTS+C hashes again with its counter. */
    uint8_t digest[PQB_LARGEST_DIGEST], given[PQB_MAX_LAYERS][PQB_LARGEST_N];
    /* Or NULL. For counting the work on a signature that would take long to make: a verifier takes
     * these bytes for md and then for each layer's digest, and its answer is always PQB_INVALID. */
    const uint8_t *imposed;
    size_t imposed_bytes;
} pqb_job;

/* `bytes`, then `file_bytes` from the start of the open file `fd`, then `tail`. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
    int fd;
    uint64_t file_bytes;
    const uint8_t *tail;
    size_t tail_bytes;
} pqb_message;

/* A tree's nodes down to `depth` below its root. Node r (the root is 1, and the children
 * of r are 2r and 2r + 1) starts at byte (r - 1) n. */
typedef struct {
    uint8_t *nodes;
    size_t length;
    unsigned depth;
} pqb_cache;

/* `seed` is SK.seed || SK.prf || PK.seed in SLH-DSA and XMSS, and SEED || I in LMS. */
typedef struct {
    const uint8_t *seed;
    size_t seed_bytes;
    pqb_cache cache; /* of the top tree */
} pqb_secret;

typedef struct {
    uint64_t index;          /* LMS and XMSS: which one-time key */
    uint64_t trials;         /* LMS and XMSS: digests to try for a rapid signature, from 1 */
    const uint8_t *opt_rand; /* SLH-DSA: n bytes. LMS: n bytes xored into the bottom C, or none */
    size_t opt_rand_bytes;
    /* LMS and XMSS: a trial leaves the randomizer alone, and ends the message with its number. */
    int counter;
    /* Or NULL. Writes what takes that number's place, and returns its length: the pre-hash of an
     * image that ends with the number, in at most PQB_MOST_TAIL_BYTES. */
    size_t (*prehash)(uint8_t *out, uint64_t trial, void *state);
    void *prehash_state;
    /* Compact SPHINCS+: past this counter, the message gets a new randomizer. 0 means 2^32 - 1. */
    uint32_t last_counter;
    int is_randomizer; /* SLH-DSA, for a known answer that gives R: opt_rand is R itself */
} pqb_sign_options;

int pqb_path_available(unsigned path);

pqb_status pqb_sizes(size_t *public_key_bytes, size_t *signature_bytes, size_t *seed_bytes,
                     const pqb_params *params);

/* Key generation has two steps, so that several signers can share one tree. pqb_grow caches
 * sub-tree `which` of the 2^split at depth `split`; pqb_join hashes those 2^split roots up to
 * the public key. An ordinary key has split = 0. */
pqb_status pqb_grow(pqb_secret *secret, pqb_job *job, unsigned split, uint32_t which);
pqb_status pqb_join(uint8_t *public_key, size_t public_key_bytes, pqb_secret *secret, pqb_job *job,
                    unsigned split);

/* Makes every lower tree and upper signature that it needs. */
pqb_status pqb_sign(uint8_t *signature, size_t signature_bytes, pqb_job *job,
                    const pqb_secret *secret, const pqb_message *message,
                    const pqb_sign_options *options);

/* SLH-DSA. Works out again from the seed what each one-time key of this signature should have
 * signed, into job->signed_values. A fault in the signer can give a valid signature in which one
 * signed something else, and that must never be released. PQB_OK does not mean that there was no
 * fault: the caller must compare the values with a verifier's. `copy` is a copy of the signature,
 * which is used as room to work in and then wiped. */
pqb_status pqb_recheck(uint8_t *copy, size_t signature_bytes, pqb_job *job, const pqb_secret *secret,
                       const pqb_message *message);

/* For a stateful signer that keeps its lower trees. Both calls write their own part of
 * `signature`, and leave the rest as it was. pqb_open_tree fills `tree` with the tree at `level` (the
 * top is 0) that `index` lies under, and has the tree `above` sign it. pqb_sign_bottom signs the
 * message. */
pqb_status pqb_open_tree(uint8_t *signature, size_t signature_bytes, const pqb_cache *tree,
                         pqb_job *job, const pqb_secret *secret, const pqb_cache *above,
                         unsigned level, uint64_t index);
pqb_status pqb_sign_bottom(uint8_t *signature, size_t signature_bytes, pqb_job *job,
                           const pqb_secret *secret, const pqb_cache *bottom,
                           const pqb_message *message, const pqb_sign_options *options);

/* With `is_mu`, the message is ML-DSA's 64-byte mu. */
pqb_status pqb_verify(pqb_job *job, const uint8_t *public_key, size_t public_key_bytes,
                      const uint8_t *signature, size_t signature_bytes, const pqb_message *message,
                      int is_mu);

/* Overwrites the typed fields of an arbitrary key and signature, so that a verifier does its
 * whole work on them before it says no. */
pqb_status pqb_make_well_formed(uint8_t *public_key, size_t public_key_bytes, uint8_t *signature,
                                size_t signature_bytes, const pqb_params *params);

/* The primitives alone, for known-answer tests and benchmarks. */
pqb_status pqb_digest(uint8_t *out, size_t out_bytes, pqb_job *job, const pqb_message *message);
pqb_status pqb_permute(uint8_t *state, size_t state_bytes, unsigned hash);
pqb_status pqb_spin_kernel(pqb_job *job, uint64_t compressions);

#endif
