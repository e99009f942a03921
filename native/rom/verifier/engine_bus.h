/* The part of the engine's driver that is inlined: where its registers are, and the transfers of
 * constant length that the speed build makes for each chain, step and node. */
#ifndef PQB_ENGINE_BUS_H
#define PQB_ENGINE_BUS_H

#include "engine.h"
#include "hash.h"
#include "words.h"

PQB_INLINE volatile uint32_t *pqb_channel(unsigned number)
{
    return (volatile uint32_t *)PQB_ENGINE_BASE + number * PQB_CHANNEL_WORDS;
}

PQB_INLINE uint32_t pqb_command_word(unsigned command, unsigned id, uint32_t argument)
{
    return command | ((uint32_t)id << 8) | (argument << 16);
}

PQB_INLINE unsigned pqb_state_words(unsigned id)
{
    PQB_KNOWS_HASHES_TO(PQB_GIMLI); /* the 25 words are those of Keccak-p[800] */
    return pqb_is(id, PQB_SHA256)                                 ? 8
           : pqb_is(id, PQB_SHA512)                               ? 16
           : pqb_is(id, PQB_GIMLI)                                ? 12
           : pqb_is(id, PQB_SHAKE128) || pqb_is(id, PQB_SHAKE256) ? 50
                                                                  : 25;
}

/* The input and output of a hash or run that the engine's short channel has been told to begin. */
PQB_INLINE void pqb_exchange(uint32_t *out, const uint32_t *in, size_t length)
{
    volatile uint32_t *registers = pqb_channel(PQB_SHORT_CHANNEL);
    PQB_EACH_WORD
    for (size_t i = 0; i < length / 4; i++) {
        registers[PQB_INPUT_4] = in[i];
    }
    if ((length % 4) != 0u) {
        registers[PQB_INPUT_1 + length % 4 - 1] = in[length / 4];
    }
    PQB_EACH_WORD
    for (size_t i = 0; i < PQB_VALUE_WORDS; i++) {
        out[i] = registers[PQB_OUTPUT];
    }
}

/* As pqb_short_hash. */
PQB_INLINE void pqb_engine_short_hash(uint32_t *out, unsigned id, const pqb_hash *saved,
                                      const uint32_t *in, size_t length)
{
    volatile uint32_t *registers = pqb_channel(PQB_SHORT_CHANNEL);
    if (!saved) {
        registers[PQB_COMMAND] = pqb_command_word(PQB_START, id, 0);
    } else if (PQB_AMONG(id, PQB_ACCELERATED_HASHES)) {
        registers[PQB_COMMAND] = pqb_command_word(PQB_RECALL, id, 0);
    } else if (PQB_ROM_RESTORES) {
        registers[PQB_COMMAND] = pqb_command_word(PQB_START, id, (uint32_t)saved->length);
        PQB_EACH_WORD
        for (size_t i = 0; i < pqb_state_words(id); i++) {
            registers[PQB_STATE] = saved->state.w32[i];
        }
    }
    pqb_exchange(out, in, length);
}

/* A whole chain on an accelerator. `in` is its address and first value. */
PQB_INLINE void pqb_engine_short_chain(uint32_t *out, unsigned lg_w, const uint32_t *in,
                                       size_t length)
{
    pqb_channel(PQB_SHORT_CHANNEL)[PQB_COMMAND] =
        pqb_command_word(PQB_CHAIN, PQB_ROM_CHAIN_HASH, lg_w);
    pqb_exchange(out, in, length);
}

#endif
