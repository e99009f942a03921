/* How a message enters a sponge in the speed build: by words, wherever in the rate they land. */
#ifndef PQB_SPONGE_INPUT_H
#define PQB_SPONGE_INPUT_H

#include "context.h"
#include "words.h"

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

#endif
