/* How bytes enter and leave a sponge. The speed build of a ROM has its own file of this name. */
#ifndef PQB_SPONGE_INPUT_H
#define PQB_SPONGE_INPUT_H

#include "hash.h"

/* XORs `length` bytes into the state from byte `at`. They must end within the rate. */
static inline void pqb_sponge_xor(pqb_state *state, size_t at, const uint8_t *in, size_t length)
{
    uint8_t *to = state->bytes + at;
    for (size_t i = 0; i < length; i++) {
        to[i] ^= in[i];
    }
}

/* Makes the next block of an output of `length` more bytes. A port may first make any blocks that
 * are not the last, and write them to `out`. Returns how many bytes that was. */
static inline size_t pqb_sponge_next(pqb_state *state, unsigned id, uint8_t *out, size_t length)
{
    (void)out;
    (void)length;
    pqb_sponge_permute(state, id);
    return 0;
}

#endif
