/* What every part of the core shares. The core is freestanding C11 with no heap and no libc.
 *
 * The include path picks a port.h, which supplies:
 *   PQB_PARAMS(ctx)                      the parameter set: a run-time value, or a constant
 *   PQB_SCHEME(params)                   its scheme; a constant expression drops the others
 *   PQB_COUNT(ctx, hash, field, amount)  adds to a counter, or does nothing
 *   PQB_TRACE(ctx, layer, value)         notes the value under a one-time signature, or nothing
 *   PQB_HASHES                           a mask of the pqb_hash_ids to build in
 *   PQB_ENGINE_HASHES                    those of them that go to the pqb_engine_ functions
 *   PQB_STATE_BYTES, PQB_MIDSTATES, PQB_MAX_N, PQB_MAX_DIGEST, PQB_MAX_MASK    buffer sizes
 *   PQB_MAX_LEAVES                       at least the k of PORS+FP
 *   PQB_MAX_GRAPH_HEIGHT, PQB_MAX_GRAPH_LAYERS, PQB_MAX_WAYS   BGS-CC's l, r and (l + 1)(e + 1)
 *   PQB_HELD_BYTES                       at least what the scheme's NAME_room.h gives
 *   PQB_TRUSTS_KEY(ctx, tr)              whether ML-DSA may go on with the key that has this hash
 *   PQB_AMPLE_RAM                        whether ML-DSA may spend a few KiB to save time
 *   PQB_LONG_MULTIPLY                    whether an instruction gives all 64 bits of a product
 *   PQB_CHAIN_BATCH                      chains given to pqb_port_chains at a time
 *   PQB_UNROLL(count)                    a pragma, or nothing
 *   pqb_port, pqb_copy and pqb_zero, and the pqb_port_ functions declared below
 */
#ifndef PQB_CONTEXT_H
#define PQB_CONTEXT_H

#include "language.h"
#include "port.h"
#include "pqboot_params.h"
#include "source.h"

PQB_BEGIN_C

/* What every switch over schemes switches on. None has a default, so -Wswitch refuses one that
 * lacks a scheme. A value outside the enum matches no case, and must then be refused. */
#define PQB_SCHEME_OF(params) ((enum pqb_scheme)PQB_SCHEME(params))

/* The least PQB_STATE_BYTES for two masks of hashes: those that are computed in a pqb_state, and
 * those whose midstate an engine reads out into one. Each is rounded up to whole lanes. */
#define PQB_STATE_ROOM(computed, saved)                            \
    ((((computed) | (saved)) & PQB_KECCAK1600_HASHES)   ? 200u     \
     : ((computed) & (1u << PQB_SHA512))                ? 192u     \
     : (((computed) | (saved)) & PQB_KECCAK800_HASHES)  ? 104u     \
     : ((computed) & (1u << PQB_SHA256))                ? 96u      \
     : ((saved) & (1u << PQB_SHA512))                   ? 64u      \
     : (((computed) | (saved)) & (1u << PQB_GIMLI))     ? 48u      \
     : ((saved) & (1u << PQB_SHA256))                   ? 32u      \
                                                        : 8u)
#define PQB_KECCAK1600_HASHES ((1u << PQB_SHAKE128) | (1u << PQB_SHAKE256))
#define PQB_KECCAK800_HASHES                                                         \
    ((1u << PQB_KECCAK800) | (1u << PQB_KECCAK800_12) | (1u << PQB_KECCAK800_R512) | \
     (1u << PQB_KECCAK800_12_R512))
PQB_STATIC_ASSERT(PQB_GIMLI + 1 == PQB_HASH_COUNT, "a new hash needs its room here");

/* SHA-2 keeps its chaining value and then its pending block here. A sponge keeps its state,
 * and reaches the lanes through `bytes`: a port must be little-endian. */
typedef union {
    uint8_t bytes[PQB_STATE_BYTES];
    uint32_t w32[PQB_STATE_BYTES / 4];
    uint64_t w64[PQB_STATE_BYTES / 8];
} pqb_state;

/* One hash in progress. The bench reads this layout out of a ROM's memory. */
typedef struct {
    pqb_state state;
    uint64_t length; /* bytes absorbed */
    uint8_t id, part; /* enum pqb_hash_id and enum pqb_part */
    uint8_t at; /* position in the block */
    bool squeezing; /* the input is padded and closed */
} pqb_hash;

/* All the state of one verification. Nothing in a verifier is secret, so it neither runs in
 * constant time nor wipes.
 *
 * The key and signature may lie in flash that answers each read as an attacker likes, so no byte of
 * them is read twice. What a scheme needs more than once, it first copies to `held`. */
typedef struct pqb_ctx {
    pqb_port port;
    pqb_source public_key, signature;
    const uint8_t *seed; /* PK.seed, the XMSS SEED, or the I of the LMS tree in hand */
    alignas(4) uint8_t held[PQB_HELD_BYTES];
    pqb_hash message;    /* free for other use once the digest is out */
    pqb_hash seeded[PQB_MIDSTATES]; /* states after the constant block that holds the seed */
} pqb_ctx;

/* A tree and one of its one-time keys, in terms that fit every scheme. */
typedef struct {
    uint64_t tree; /* idx_tree: its number within the layer. LMS tells trees apart by I */
    uint32_t leaf; /* idx_leaf, or q: below 2^30 */
    uint8_t layer; /* 0 at the bottom */
    uint8_t height, lg_w; /* from 1 to 30, and from 1 to 16 */
    bool fors; /* the FORS trees under `leaf` */
} pqb_place;

/* The type and the last two words of an address in a key of BGS-CC. slh_adrs.h lists them. */
typedef struct {
    uint32_t type, tree, position;
} pqb_graph_address;

/* The bits in the digit of a chain. Only stateful WOTS+C has chains of two lengths. */
PQB_FOLDED unsigned pqb_chain_bits(const pqb_params *params, const pqb_place *at, unsigned chain)
{
    return at->lg_w + (chain < params->wide_chains ? 1u : 0u);
}

PQB_FOLDED unsigned pqb_chain_steps(const pqb_params *params, const pqb_place *at, unsigned chain)
{
    return (1u << pqb_chain_bits(params, at, chain)) - 1u;
}

/* Compresses whole blocks; pqb_sha256_block will do. */
void pqb_port_sha256(pqb_ctx *ctx, uint32_t state[8], const uint8_t *blocks, size_t count);

/* Takes chains first to first + count - 1 from their digits to their ends; pqb_chain will do. */
void pqb_port_chains(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at,
                     unsigned first, unsigned count, const uint16_t *digits);

/* Takes a node up its authentication path; pqb_climb will do. */
void pqb_port_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                    pqb_source path);

/* All of fors_pkFromSig, for a port that can hash its trees side by side. False if it has left that
 * to the core. A port with a PQB_CHAIN_BATCH of 1 omits it. */
bool pqb_port_fors(pqb_ctx *ctx, uint8_t *pk, const pqb_place *at, const uint8_t *md,
                   pqb_source sig_fors);

/* One node of PORS+FP's tree, the first of which has height 1; pqb_node will do. */
void pqb_port_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index);

/* The hashes of BGS-CC; pqb_slh_walk and pqb_slh_join will do. The first takes a value that starts on
 * a word through the steps from `from` to `end` - 1. The first call for each key is on a guard. */
void pqb_port_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                   unsigned from, unsigned end);
void pqb_port_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, const pqb_graph_address *parent);

/* Is shown each digest that a signer ground a counter for, before it is tested. A ROM does nothing
 * with it. It is where a test can stand in for a signer, who may need 2^28 tries. */
void pqb_port_ground(pqb_ctx *ctx, uint8_t *digest, size_t length, bool of_message);

/* For a signer alone, so a ROM omits them. The first gives the private value of a few-time leaf. The
 * second makes node `index` at `height` and, unless `path` is NULL, the path of `leaf` up to it. */
void pqb_port_secret(pqb_ctx *ctx, uint8_t *out, const pqb_place *at, uint32_t leaf);
void pqb_port_subtree(pqb_ctx *ctx, uint8_t *node, uint8_t *path, const pqb_place *at,
                      unsigned height, uint32_t index, uint32_t leaf);

/* A signer's too. It builds a key of BGS-CC, and writes what is chosen of it. False if it could not. */
struct pqb_bgs_choices;
bool pqb_port_graph(pqb_ctx *ctx, uint8_t *signature, uint8_t *pk, const pqb_place *at,
                    const struct pqb_bgs_choices *choices);

/* The comparison that decides a verification. */
bool pqb_port_match(pqb_ctx *ctx, const uint8_t *computed, const uint8_t *expected, size_t length);

/* The operations of hash.h, for the hashes in PQB_ENGINE_HASHES. A port with none omits them. */
void pqb_engine_init(pqb_ctx *ctx, pqb_hash *hash);
void pqb_engine_save(pqb_ctx *ctx, pqb_hash *hash);
void pqb_engine_resume(pqb_ctx *ctx, pqb_hash *hash);
void pqb_engine_update(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length);
void pqb_engine_final(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash);

PQB_END_C

#endif
