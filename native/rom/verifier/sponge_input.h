/* How bytes enter and leave a sponge in the speed build: by words, wherever in the rate they land. */
#ifndef PQB_SPONGE_INPUT_H
#define PQB_SPONGE_INPUT_H

#include "keccak_speed.h"

/* XORs `length` bytes into the state from byte `at`. They must end within the rate, so the word that
 * takes the last carry is still in the state. */
static inline void pqb_sponge_xor(pqb_state *state, size_t at, const uint8_t *in, size_t length)
{
    for (const uint8_t *end = in + length; in != end;) {
        if (pqb_aligned(in) && end - in >= 4) {
            /* The two bytes that begin M' put a whole image out of line with the state. */
            unsigned shift = 8 * (at % 4);
            uint32_t *to = state->w32 + at / 4, carry = 0;
            size_t bytes = (size_t)(end - in) & ~(size_t)3;
            PQB_ROLLED
            for (const uint8_t *last = in + bytes; in != last; in += 4) {
                uint32_t word = *(const pqb_word *)(const void *)in;
                *to++ ^= (word << shift) | carry;
                carry = (word >> 1) >> (31 - shift);
            }
            *to ^= carry;
            at += bytes;
        } else {
            state->bytes[at++] ^= *in++;
        }
    }
}

/* As in the core. ML-DSA takes most of its output several blocks of SHAKE128 at a time. */
static inline size_t pqb_sponge_next(pqb_state *state, unsigned id, uint8_t *out, size_t length)
{
    if ((PQB_ROM_SCHEME != PQB_ML_DSA) ||
        !PQB_AMONG(id, (1u << PQB_SHAKE128) & ~PQB_ENGINE_HASHES) || !pqb_aligned(out)) {
        pqb_sponge_permute(state, id);
        return 0;
    }
    return (size_t)(pqb_keccak1600_blocks(state->w64, out, 168 / 8, length) - out);
}

#endif
