/* The channels of a memory-mapped hash engine, and the runs that an accelerator takes over.
 *
 * There are two channels, each with a hash state of its own, since a key is absorbed while its
 * chains are still being walked. In an engine with one state, a command on either channel ends
 * the hash on the other. Every access is one 32-bit word, with its first byte lowest. A read
 * stalls until the engine has the answer, so nothing is polled.
 */
#ifndef PQB_ENGINE_H
#define PQB_ENGINE_H

#include "context.h"
#include "engine_registers.h"

enum pqb_channel { PQB_LONG_CHANNEL, PQB_SHORT_CHANNEL };

/* SHA-3 is named as a variant of SHAKE128. */
void pqb_engine_prehash(pqb_ctx *ctx, pqb_hash *hash, unsigned arc);

/* As pqb_short_hash, on a vendor's peripheral. */
void pqb_engine_whole_hash(pqb_ctx *ctx, uint32_t *out, unsigned id, const uint32_t *in,
                           size_t length);

/* Once in each pass, before its first run. */
void pqb_engine_seed(pqb_ctx *ctx);

/* As pqb_chain and pqb_climb. */
void pqb_engine_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain,
                      unsigned from);
void pqb_engine_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                      pqb_source path);

#endif
