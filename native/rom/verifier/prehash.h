/* The hash of the image that is signed in its place: FIPS 205, section 10.2.2. */
#ifndef PQB_PREHASH_H
#define PQB_PREHASH_H

#include "context.h"

PQB_BEGIN_C

#define PQB_PREHASH_STATE_BYTES \
    ((PQB_PREHASH_HASH == PQB_SHA256) ? 32 : ((PQB_PREHASH_HASH == PQB_SHA512) ? 64 : 200))

/* The digest is out before a verification begins, so the two share their RAM. An engine, or a hash
 * of the set's own, works in ctx.message. Any other has `own`, so that it neither widens the set's
 * states nor slows its hashes. */
typedef union {
    pqb_ctx ctx;
    struct {
        union {
            uint8_t bytes[PQB_PREHASH_STATE_BYTES];
            uint32_t w32[PQB_PREHASH_STATE_BYTES / 4];
            uint64_t w64[PQB_PREHASH_STATE_BYTES / 8];
        } state;
        union {
            uint8_t bytes[PQB_PREHASH_BLOCK_BYTES];
            uint32_t w32[PQB_PREHASH_BLOCK_BYTES / 4];
        } pending;
        uint64_t length;
        size_t at; /* position in the block */
    } own;
} pqb_prehash;

void pqb_prehash_init(pqb_prehash *hash);
void pqb_prehash_update(pqb_prehash *hash, const uint8_t *in, size_t length);
void pqb_prehash_final(uint8_t digest[PQB_PREHASH_DIGEST_BYTES], pqb_prehash *hash);

PQB_END_C

#endif
