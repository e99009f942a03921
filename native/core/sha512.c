/* SHA-512: FIPS 180-4. */
#include "logic.h"
#include "sha512_constants.h"

#define PQB_ROUNDS_FN static inline void sha512_rounds
#define PQB_WORD uint64_t
#define PQB_BITS 64
#define PQB_K pqb_sha512_k
#include "sha2_rounds.h"

/* Section 6.4.2, for one block, whose words are big-endian (section 3.1). */
void pqb_sha512_block(uint64_t state[8], const uint8_t block[128])
{
    uint64_t w[16];
    for (unsigned i = 0; i < 16; i++) {
        w[i] = (uint64_t)pqb_load32(block + 8 * i) << 32 | pqb_load32(block + 8 * i + 4);
    }
    sha512_rounds(state, w);
}
