/* A caller of the verifier: the one that `pqboot rom` measures and glitches. */
#ifndef PQB_BOOT_H
#define PQB_BOOT_H

#include "pqboot_rom.h"

PQB_BEGIN_C

typedef struct {
    pqb_rom_claim claim;
    const uint8_t *image;
    size_t image_bytes;
    size_t piece_bytes; /* given to each update; at least 1. "image-once" takes the image whole */
    void (*start)(void);
} pqb_stage;

/* Calls given->start if the image is signed, and otherwise returns. It does not copy the image:
 * the stage and its image must be where they cannot change, and `start` must run those bytes.
 * An export that has the self-test runs that first, and returns if it fails.
 * Where PQB_ROM_STORAGE is static, only one call may be verifying at a time. */
void pqb_boot(const pqb_stage *given);

PQB_END_C

#endif
