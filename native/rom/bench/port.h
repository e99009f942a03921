/* The core on the bench, where it stands in for hardware and makes test signatures. */
#ifndef PQB_PORT_H
#define PQB_PORT_H

#include <string.h>

#include "pqboot_params.h"

#define PQB_HASHES (~0u)
#define PQB_ENGINE_HASHES 0u
#define PQB_STATE_BYTES 200
#define PQB_MIDSTATES 2
#define PQB_HELD_BYTES (776 * 8) /* ML-DSA-87 */
#define PQB_AMPLE_RAM 0
#define PQB_LONG_MULTIPLY 1
#define PQB_MAX_N 64
#define PQB_MAX_DIGEST 1528     /* BGS-CC with 256 layers, and both indices */
#define PQB_MAX_LEAVES 64
#define PQB_MAX_GRAPH_HEIGHT PQB_LARGEST_GRAPH_HEIGHT
#define PQB_MAX_GRAPH_LAYERS 256
#define PQB_MAX_WAYS ((PQB_LARGEST_GRAPH_HEIGHT + 1) * (PQB_LARGEST_WORD_SUM + 1))
#define PQB_MAX_MASK (265 * 32) /* T_len at n = 32 and lg_w = 1 */
#define PQB_CHAIN_BATCH 1

/* By hash. Of the counts, the engine's clock needs the compressions. */
typedef struct {
    uint64_t compressions[PQB_HASH_COUNT], calls[PQB_HASH_COUNT], restores[PQB_HASH_COUNT];
    uint64_t bytes_in[PQB_HASH_COUNT], bytes_out[PQB_HASH_COUNT];
} pqb_tally;

typedef struct {
    const pqb_params *params;
    pqb_tally tally;
    const uint8_t *signed_value; /* under the one-time signature in hand */
    const void *survey;          /* a pqb_survey, or NULL while a specimen is made */
} pqb_port;

#define PQB_PARAMS(ctx) ((ctx)->port.params)
#define PQB_SCHEME(params) ((params)->scheme)
#define PQB_TRUSTS_KEY(ctx, tr) true
#define PQB_COUNT(ctx, hash, field, amount) ((ctx)->port.tally.field[(hash)->id] += (amount))
#define PQB_TRACE(ctx, layer, value) ((ctx)->port.signed_value = (value))
#define PQB_PRAGMA(text) _Pragma(#text)
#define PQB_UNROLL(count) PQB_PRAGMA(GCC unroll count)

#define pqb_copy memcpy
#define pqb_zero(out, length) memset(out, 0, length)

#endif
