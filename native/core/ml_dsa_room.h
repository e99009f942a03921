/* The buffers that ml_dsa.c fills in a ROM, from the constants of its set.
 * The port says what each is for. */
#ifndef PQB_ML_DSA_ROOM_H
#define PQB_ML_DSA_ROOM_H

/* The commitment hash has 8 bytes for each row of w, and a row has 3 or 4 for each coefficient. */
#define PQB_HELD_BYTES (PQB_ROM_K * (8 + (PQB_AMPLE_RAM ? 4 : 3) * 256))
#define PQB_MIDSTATES 1
#define PQB_COMPARED_BYTES (8 * PQB_ROM_K) /* the commitment hash */

/* Its hashes run one after another, and none is a peripheral's. */
#define PQB_LONG_INPUT_BYTES(cold_block) 0
#define PQB_SHORT_INPUT_BYTES(cold_block) 0

#endif
