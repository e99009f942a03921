/* The buffers that lms.c fills in a ROM, from the constants of its set.
 * The port says what each is for. */
#ifndef PQB_LMS_ROOM_H
#define PQB_LMS_ROOM_H

#define PQB_HELD_BYTES (16 + 4) /* I and q */
#define PQB_MIDSTATES 1
#define PQB_COMPARED_BYTES (PQB_ROM_D * PQB_MAX_N) /* the root of each level */

/* Every hash begins with the 22 bytes of pqb_lms_begin. */
#define PQB_LONG_INPUT_BYTES(cold_block) (22 + PQB_ROM_CHAINS * PQB_MAX_N)
#define PQB_SHORT_INPUT_BYTES(cold_block) (22 + 2 * PQB_MAX_N)

#endif
