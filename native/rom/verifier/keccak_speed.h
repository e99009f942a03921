/* What the speed build's Keccak offers beyond hash.h. */
#ifndef PQB_KECCAK_SPEED_H
#define PQB_KECCAK_SPEED_H

#include "hash.h"
#include "words.h"

/* SHAKE256 of one block. The caller fills the first `lanes_in` lanes, from 1 to 16, with the message
 * and the start of its padding. Only the first `lanes_out`, at least one, hold the result. */
void pqb_shake256_block(uint64_t state[25], unsigned lanes_in, unsigned lanes_out);

/* Makes the blocks, of so many `lanes`, in which the next `length` bytes of output lie. The last
 * stays in the state. The others go to `out`, which starts on a word. Returns where they end. */
uint8_t *pqb_keccak1600_blocks(uint64_t state[25], uint8_t *out, unsigned lanes, size_t length);

/* Whether pqb_short_shake256 takes an input of this length. A macro, so that a build without
 * SHAKE256 links even where nothing is optimized. */
#define pqb_is_short_shake256(id, length) \
    (PQB_AMONG(id, (1u << PQB_SHAKE256) & ~PQB_ENGINE_HASHES) && (length) < 8 * 16)

/* As pqb_short_hash, from the start. For 0x1f, see FIPS 202, appendix B.2. */
PQB_INLINE void pqb_short_shake256(uint32_t *out, const uint32_t *in, size_t length)
{
    union {
        uint64_t lanes[25];
        uint32_t words[50];
    } state;
    size_t lanes_in = length / 8 + 1;
    (void)pqb_append(state.words, 0, in, length, PQB_FIRST_LOWEST);
    state.words[length / 4] = (length % 4 ? in[length / 4] : 0) | (0x1fu << (8 * (length % 4)));
    (void)pqb_fill(state.words, length + 1, 8 * lanes_in);
    pqb_shake256_block(state.lanes, (unsigned)lanes_in, (PQB_MAX_N + 7) / 8);
    (void)pqb_append(out, 0, state.words, PQB_MAX_N, PQB_FIRST_LOWEST);
}

#endif
