/* One interface to every hash function. All counting of scalar work happens behind it. */
#ifndef PQB_HASH_H
#define PQB_HASH_H

#include "bytes.h"
#include "context.h"

PQB_BEGIN_C

/* Whether hash `id` is in `mask`. Where the build's hashes are all in or all out, this is a
 * constant even to a compiler that does not optimize, so an unused primitive is never linked. */
#define PQB_AMONG(id, mask) \
    ((PQB_HASHES & (mask)) != 0 && ((PQB_HASHES & ~(mask)) == 0 || (((mask) >> (id)) & 1u) != 0u))

/* A switch on a hash would keep every case in a ROM, where the id is a run-time value, so hashes
 * are told apart by tables and by pqb_is. Each such place names the last hash that it knows. New
 * ids go at the end of the enum, and so do not compile until every place has been seen to. */
#define PQB_KNOWS_HASHES_TO(last) \
    PQB_STATIC_ASSERT((last) + 1 == PQB_HASH_COUNT, "a new hash needs its entry here")

static inline bool pqb_is(unsigned id, unsigned which)
{
    return PQB_AMONG(id, 1u << which);
}

static inline bool pqb_is_sha2(unsigned id)
{
    return PQB_AMONG(id, (1u << PQB_SHA256) | (1u << PQB_SHA512));
}

/* SHA-2's block (FIPS 180-4, section 5.2), which is twice its digest, or a sponge's rate (FIPS 202,
 * section 6.2). All are below 256, since pqb_hash keeps its position in a byte. */
static inline unsigned pqb_block_bytes(unsigned id)
{
    PQB_KNOWS_HASHES_TO(PQB_GIMLI);
    static const uint8_t block_bytes[PQB_HASH_COUNT] = {
        64,  128,         /* SHA-256 and SHA-512 */
        168, 136,         /* SHAKE128 and SHAKE256 */
        68,  68,  64, 64, /* Keccak-p[800] */
        16,               /* Gimli */
    };
    return pqb_is(id, PQB_SHA256) ? 64 : block_bytes[id];
}

/* Whether the state after `prefix_bytes` constant bytes is saved and reused. */
static inline bool pqb_hash_restores(const pqb_ctx *ctx, unsigned id, size_t prefix_bytes)
{
    return !((PQB_PARAMS(ctx)->cold >> id) & 1) && prefix_bytes % pqb_block_bytes(id) == 0;
}

/* `id` must be among PQB_HASHES, as those of the set are. `part` only says which counter pays. */
void pqb_hash_open(pqb_ctx *ctx, pqb_hash *hash, unsigned id, unsigned part);

/* The same, for code outside the verifier. A hash that the build lacks would give wrong digests, so
 * this compiles only for a constant `id` that was built in. */
#define pqb_hash_init(ctx, hash, id, part)                                          \
    do {                                                                            \
        PQB_STATIC_ASSERT((PQB_HASHES >> (id)) & 1u, "this hash was not built in"); \
        pqb_hash_open((ctx), (hash), (id), (part));                                 \
    } while (false)

/* Ends a constant prefix. From then on, `hash` serves only as the `saved` of pqb_hash_resume. */
static inline void pqb_hash_save(pqb_ctx *ctx, pqb_hash *hash)
{
    if (PQB_AMONG(hash->id, PQB_ENGINE_HASHES)) {
        pqb_engine_save(ctx, hash);
    }
}

/* Starts `hash` from a copy of `saved`, which must be another object. */
void pqb_hash_resume(pqb_ctx *ctx, pqb_hash *hash, const pqb_hash *saved, unsigned part);
void pqb_hash_update(pqb_ctx *ctx, pqb_hash *hash, const uint8_t *in, size_t length);

/* SHA-2 gives at most its digest, once. A sponge gives more each time it is called. */
void pqb_hash_final(pqb_ctx *ctx, uint8_t *out, size_t length, pqb_hash *hash);

/* Absorbs toByte(value, length), for a length of at most 128. */
void pqb_hash_integer(pqb_ctx *ctx, pqb_hash *hash, uint64_t value, size_t length);

/* The primitives under the interface. */
void pqb_sha256_start(uint32_t state[8]);
void pqb_sha256_block(uint32_t state[8], const uint8_t block[64]);
void pqb_sha512_start(uint64_t state[8]);
void pqb_sha512_block(uint64_t state[8], const uint8_t block[128]);
void pqb_keccak1600(uint64_t state[25]);
void pqb_keccak800(uint32_t state[25], unsigned rounds);
void pqb_gimli(uint32_t state[12]);
void pqb_sponge_permute(pqb_state *state, unsigned id);

extern const uint32_t pqb_sha256_k[64];
extern const uint64_t pqb_sha512_k[80];
extern const uint64_t pqb_keccak_rc[24];

PQB_END_C

#endif
