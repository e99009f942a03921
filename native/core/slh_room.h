/* The buffers that slh_dsa.c and its components fill in a ROM, from the constants of its set.
 * The port says what each is for. */
#ifndef PQB_SLH_ROOM_H
#define PQB_SLH_ROOM_H

#define PQB_SLH_IS_SHA2 ((PQB_HASHES & (1u << PQB_SHA256)) != 0u)

/* PK.seed, PK.root, and any R and index. */
#define PQB_HELD_BYTES ((PQB_SLH_IS_SHA2 ? 3 : 2) * PQB_MAX_N + (PQB_ROM_STATEFUL ? 4 : 0))
#define PQB_MIDSTATES ((PQB_HASHES & (1u << PQB_SHA512)) ? 2 : 1)
#define PQB_COMPARED_BYTES PQB_MAX_N /* PK.root */

#define PQB_MAX_DIGEST (PQB_ROM_MD_ROOM + 8 + 4) /* md, idx_tree and idx_leaf */
#define PQB_MAX_LEAVES (PQB_ROM_K < 64 ? PQB_LARGER(PQB_ROM_K, 1) : 64)
#define PQB_MAX_GRAPH_HEIGHT PQB_ROM_L
#define PQB_MAX_GRAPH_LAYERS PQB_LARGER(PQB_ROM_R, 1)
#define PQB_MAX_WAYS ((PQB_ROM_L + 1) * (PQB_ROM_E + 1))

/* T takes the ends of all the chains, or the roots of all the trees. */
#define PQB_SLH_MOST_VALUES PQB_LARGER(PQB_ROM_CHAINS, PQB_ROM_K)
#define PQB_MAX_MASK (PQB_ROM_ROBUST ? PQB_SLH_MOST_VALUES * PQB_MAX_N : 1)

/* PK.seed and ADRS, as section 11.2 or 11.1 has them. */
#define PQB_SLH_HEAD_BYTES(cold_block) (PQB_SLH_IS_SHA2 ? (cold_block) + 22 : PQB_MAX_N + 32)
#define PQB_LONG_INPUT_BYTES(cold_block) \
    (PQB_SLH_HEAD_BYTES(cold_block) + PQB_SLH_MOST_VALUES * PQB_MAX_N)
#define PQB_SHORT_INPUT_BYTES(cold_block) (PQB_SLH_HEAD_BYTES(cold_block) + 2 * PQB_MAX_N)

#endif
