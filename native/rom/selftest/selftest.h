/* A known-answer test of the verifier, as freestanding as the verifier is. */
#ifndef PQB_SELFTEST_H
#define PQB_SELFTEST_H

#include "pqboot_rom.h"

PQB_BEGIN_C

typedef struct {
    const char *name;
    bool valid;
    pqb_rom_claim claim;
    const uint8_t *image;
    size_t image_bytes;
#if PQB_ROM_KEY_SLOTS != 0
    const uint32_t *fuses; /* the mask of revoked slots, and then the hash in each slot */
#endif
} pqb_vector;

extern const uint32_t *pqb_modelled_fuses; /* those of the vector in hand */

extern const pqb_vector pqb_vectors[];
extern const size_t pqb_vector_count;

/* Whether the driver of a hash peripheral gives known digests. pqb_selftest begins with it. */
bool pqb_selftest_driver(void);

/* The first vector that gets the wrong answer, or NULL if none does. */
const pqb_vector *pqb_selftest(void);

PQB_END_C

#endif
