/* A parameter set, as the host library and a ROM build both read it. */
#ifndef PQBOOT_PARAMS_H
#define PQBOOT_PARAMS_H

#include <stddef.h>
#include <stdint.h>

enum pqb_scheme { PQB_SLH_DSA, PQB_LMS, PQB_XMSS, PQB_ML_DSA };

enum pqb_hash_id {
    PQB_SHA256,
    PQB_SHA512,
    PQB_SHAKE128,
    PQB_SHAKE256,
    PQB_KECCAK800,
    PQB_KECCAK800_12,
    PQB_KECCAK800_R512, /* the rate cut to 512 bits, so that the XMSS PRF key fills a block */
    PQB_KECCAK800_12_R512,
    PQB_GIMLI,
    PQB_HASH_COUNT
};

/* What a hash call is for. PQB_MATRIX is the expansion of ML-DSA's A. */
enum pqb_part { PQB_MESSAGE, PQB_FORS, PQB_CHAINS, PQB_KEY, PQB_TREE, PQB_MATRIX, PQB_PART_COUNT };

enum pqb_slh_version { PQB_FIPS_205, PQB_ROUND_3_1, PQB_ROUND_3_0 };

/* The two signatures inside SLH-DSA. All but the first of each belong to the compact sets. A stateful
 * one has an index in place of a few-time signature. */
enum pqb_few_time {
    PQB_FEW_TIME_FORS,
    PQB_FEW_TIME_FORS_C,
    PQB_FEW_TIME_PORS,
    PQB_FEW_TIME_BGS,
    PQB_FEW_TIME_INDEX
};
enum pqb_one_time { PQB_ONE_TIME_WOTS, PQB_ONE_TIME_WOTS_C };

enum { PQB_MAX_LEVELS = 8 }; /* RFC 8554, section 6 */
enum { PQB_LARGEST_GRAPH_HEIGHT = 15, PQB_LARGEST_WORD_SUM = 512 }; /* BGS-CC's l and e */

typedef struct {
    uint32_t lms_type, ots_type;
    uint8_t h, lg_w;
} pqb_lms_level;

/* The few-time key of BGS-CC. */
typedef struct {
    uint8_t l;    /* the height of a tree */
    uint8_t b, u; /* the bits that select a bucket, and a tree of layer 0 */
    uint8_t rank_bits; /* the fewest that can number the words */
    uint16_t r, e;     /* the layers, and the sum of a word */
    uint16_t c[PQB_LARGEST_GRAPH_HEIGHT + 1]; /* the edges from the root down, and then the guard */
    uint32_t words;    /* N, which follows from c and e */
} pqb_graph;

typedef struct {
    uint8_t scheme;  /* enum pqb_scheme */
    uint8_t hash;    /* enum pqb_hash_id; PQB_SHA256 also stands for SLH-DSA's SHA2 family */
    uint8_t n;       /* bytes in a hash value */
    uint8_t h, d;    /* total height, and layers or HSS levels; LMS takes heights from `level` */
    uint8_t a, k;    /* FORS; in ML-DSA, k is the number of rows of A */
    uint8_t lg_w;    /* bits in a Winternitz digit; LMS takes them from `level` */
    uint8_t version; /* enum pqb_slh_version */
    uint8_t robust;  /* SPHINCS+: masked inputs. XMSS: RFC 8391, as opposed to XMSS simple */
    uint8_t hss;     /* LMS keys and signatures begin with a level count */
    uint8_t wide_chains; /* WOTS+C: this many chains come first, and have lg_w + 1 bits */
    uint16_t len;    /* WOTS+C: its chains, or 0 for as many as have whole digits */
    uint16_t cold;   /* bit i set: hash i cannot restore a state, so it rehashes constant blocks */
    uint32_t oid;    /* XMSS: the first four bytes of a public key, or 0 where it has none */
    union { /* since a ROM may have to hold this struct whole */
        pqb_lms_level level[PQB_MAX_LEVELS]; /* from the top */
        pqb_graph graph;
    };
    uint8_t few_time, one_time; /* enum pqb_few_time and enum pqb_one_time */
    uint8_t zero_bits;          /* FORS+C and BGS-CC: of the message digest */
    uint8_t wots_zero_bits;     /* WOTS+C: of the bits that its digits leave over */
    uint32_t steps;             /* WOTS+C: those that each layer leaves to the verifier */
    uint16_t auth_nodes;        /* PORS+FP: the most that a signature holds */
} pqb_params;

#endif
