/* The buffers that xmss.c fills in a ROM, from the constants of its set.
 * The port says what each is for. */
#ifndef PQB_XMSS_ROOM_H
#define PQB_XMSS_ROOM_H

#define PQB_HELD_BYTES (2 * PQB_MAX_N + 8) /* root, SEED and idx_sig */
#define PQB_MIDSTATES 1
#define PQB_COMPARED_BYTES PQB_MAX_N /* the root */

/* An L-tree takes two values at a time, so only XMSS simple has a long input. */
#define PQB_LONG_INPUT_BYTES(cold_block) \
    (PQB_ROM_ROBUST ? 0 : PQB_MAX_N + 32 + PQB_ROM_CHAINS * PQB_MAX_N)
#define PQB_SHORT_INPUT_BYTES(cold_block) (3 * PQB_MAX_N + PQB_LARGER(PQB_MAX_N, 32))

#endif
