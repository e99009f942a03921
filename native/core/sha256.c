/* SHA-256: FIPS 180-4. */
#include "logic.h"
#include "sha256_constants.h"

#define PQB_ROUNDS_FN static inline void sha256_rounds
#define PQB_WORD uint32_t
#define PQB_BITS 32
#define PQB_K pqb_sha256_k
#include "sha2_rounds.h"

/* Section 6.2.2, for one block, whose words are big-endian (section 3.1). */
void pqb_sha256_block(uint32_t state[8], const uint8_t block[64])
{
    uint32_t w[16];
    for (unsigned i = 0; i < 16; i++) {
        w[i] = pqb_load32(block + 4 * i);
    }
    sha256_rounds(state, w);
}
