/* The hardening "image-once": the first pass hashes the whole blocks in the middle of the image, and
 * leaves a record from which the second takes the result.
 *
 * Each pass hashes the bytes before and after those blocks itself, and works out the length and the
 * padding. So only the middle and its record need guards of their own. They rest on there being one
 * skip at most: a guard is only ever needed after that skip is spent. */
#ifndef PQB_IMAGE_ONCE_H
#define PQB_IMAGE_ONCE_H

#ifdef __ASSEMBLER__
/* The offsets in a pqb_middle, for 32-bit code. */
    .set .Lrecord_after, 32
    .set .Lrecord_begin, 64
    .set .Lrecord_end, 68
#else
#include "language.h"

PQB_BEGIN_C

/* What the compression did, in its own words, and not what it was asked to do. */
typedef struct {
    volatile uint32_t before[8], after[8]; /* the chaining values */
    volatile uintptr_t begin, end;         /* of the blocks; `end` is 0 if there is no record */
} pqb_middle;

/* Compresses at least one block into `state`, and fills the record. It reads each block twice. If a
 * guard fails, it leaves both `state` and record->end as they were. The guards are these:
 *   - The chaining value lies in the function's own frame, so no pointer can lead it to other bytes.
 *   - The schedule is kept whole. After the rounds, its first 16 words must equal a second reading
 *     of the block, so that what was hashed is what is in memory.
 *   - The pointers into the schedule, the constants and the image must each end where they should,
 *     so no loop has begun late, ended early or read from elsewhere.
 * If the pointer into the schedule is out of place, the frame may have been overwritten, return
 * address and all. Then the function traps. It also clears the schedule's words that a return would
 * take for its address if the stack pointer were not restored. */
void pqb_sha256_middle(uint32_t state[8], const uint8_t *blocks, size_t count, pqb_middle *record);

PQB_END_C
#endif

#endif
