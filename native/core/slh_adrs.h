/* The addresses of SLH-DSA: FIPS 205, sections 4.2 and 4.3.
 *
 * The standard keeps one ADRS and changes it as it goes. Here each hash call writes a whole one,
 * from a pqb_place and the type's last two words, so that no field is left over from another. */
#ifndef PQB_SLH_ADRS_H
#define PQB_SLH_ADRS_H

#include "hash.h"

/* The types, and the three words that follow each. */
enum {
    PQB_WOTS_HASH,  /* key pair address, chain address, hash address */
    PQB_WOTS_PK,    /* key pair address, 0, 0 */
    PQB_HYPERTREE,  /* the standard's TREE: 0, tree height, tree index */
    PQB_FORS_TREE,  /* key pair address, tree height, tree index */
    PQB_FORS_ROOTS, /* key pair address, 0, 0 */
    PQB_WOTS_PRF,   /* key pair address, chain address, 0 */
    PQB_FORS_PRF,   /* key pair address, 0, tree index */
    PQB_WOTS_DIGEST, /* WOTS+C only: key pair address, counter, 0 */
    /* BGS-CC only: key pair address, bucket 2^16 + tree, layer 2^24 + node 2^8 + step */
    PQB_GRAPH_PRF,
    PQB_GRAPH_GUARD,
    PQB_GRAPH_NODE,
    PQB_GRAPH_EDGE,
    PQB_GRAPH_OUTER /* BGS-CC only: key pair address, 0, node */
};

/* Table 1 gives setChainAddress and setTreeHeight the same bytes, and likewise setHashAddress and
 * setTreeIndex. `words` is the part of an address after its type. */
static inline void set_key_pair_address(uint8_t words[12], uint32_t key_pair)
{
    pqb_store32(words, key_pair);
}

static inline void set_chain_address_or_tree_height(uint8_t words[12], uint32_t chain_or_height)
{
    pqb_store32(words + 4, chain_or_height);
}

static inline void set_hash_address_or_tree_index(uint8_t words[12], uint32_t hash_or_index)
{
    pqb_store32(words + 8, hash_or_index);
}

#endif
