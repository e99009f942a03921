/* How a message enters a sponge. The speed build of a ROM has its own file of this name. */
#ifndef PQB_SPONGE_INPUT_H
#define PQB_SPONGE_INPUT_H

#include "context.h"

/* XORs `length` bytes into the state from byte `at`. They must end within the rate. */
static inline void pqb_sponge_xor(pqb_state *state, size_t at, const uint8_t *in, size_t length)
{
    uint8_t *to = state->bytes + at;
    for (size_t i = 0; i < length; i++) {
        to[i] ^= in[i];
    }
}

#endif
