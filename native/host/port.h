/* The core on a workstation: run-time parameters, counters, and buffers for the largest set.
 * context.h says what a port supplies. */
#ifndef PQB_PORT_H
#define PQB_PORT_H

#include <string.h>

#include "pqboot.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the core reads words as bytes");

#define PQB_HASHES (~0u)
#define PQB_ENGINE_HASHES 0u
#define PQB_STATE_BYTES 200
#define PQB_MIDSTATES 2
#define PQB_HELD_BYTES (776 * 8) /* ML-DSA-87 */
#define PQB_AMPLE_RAM 0
#define PQB_LONG_MULTIPLY 1
#define PQB_MAX_N PQB_LARGEST_N
#define PQB_MAX_DIGEST PQB_LARGEST_DIGEST
#define PQB_MAX_LEAVES 64
#define PQB_MAX_GRAPH_HEIGHT PQB_LARGEST_GRAPH_HEIGHT
#define PQB_MAX_GRAPH_LAYERS 256
#define PQB_MAX_WAYS ((PQB_LARGEST_GRAPH_HEIGHT + 1) * (PQB_LARGEST_WORD_SUM + 1))
#define PQB_MAX_MASK (265 * 32) /* T_len at n = 32 and lg_w = 1 */
#define PQB_CHAIN_BATCH 522     /* all the chains at n = 64 and lg_w = 1 */

typedef pqb_count pqb_counts[PQB_PART_COUNT][PQB_HASH_COUNT];

typedef struct {
    pqb_job *job;
    pqb_count (*counts)[PQB_HASH_COUNT]; /* the job's, or a worker thread's own */
    const struct pqb_path *path;
    size_t imposed; /* the bytes of job->imposed that have been taken */
    int sha_ni; /* for single streams */
    const uint8_t *secret; /* SK.seed, or the SEED of the LMS tree in hand */
} pqb_port;

#define PQB_PARAMS(ctx) ((const pqb_params *)&(ctx)->port.job->params)
#define PQB_SCHEME(params) ((params)->scheme)
#define PQB_TRUSTS_KEY(ctx, tr) true
#define PQB_COUNT(ctx, hash, field, amount) \
    ((ctx)->port.counts[(hash)->part][(hash)->id].field += (amount))
#define PQB_TRACE(ctx, layer, value) \
    memcpy((ctx)->port.job->signed_values[layer], value, PQB_PARAMS(ctx)->n)

#define PQB_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define PQB_UNROLL(count) PQB_PRAGMA(unroll)
#else
#define PQB_UNROLL(count) PQB_PRAGMA(GCC unroll count)
#endif

#define pqb_copy memcpy
#define pqb_zero(out, length) memset(out, 0, length)

#endif
