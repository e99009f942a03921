/* The known answer of the power-on self-test, which known_answer.c holds. It is for self_test.c
 * alone: anyone can sign under its key. */
#ifndef PQB_SELF_TEST_H
#define PQB_SELF_TEST_H

#include "pqboot_rom.h"

#define PQB_KNOWN_IMAGE_BYTES 128u

extern const pqb_rom_claim pqb_known_claim;
extern const uint8_t pqb_known_image[PQB_KNOWN_IMAGE_BYTES];

#endif
