/* Fuses for the test vectors, each of which says what they hold. */
#include "fuses.h"

#include "selftest.h"

const uint32_t *pqb_modelled_fuses;

uint32_t pqb_fuses_word(unsigned slot, unsigned index)
{
    return pqb_modelled_fuses[1 + slot * (PQB_ROM_KEY_HASH_BYTES / 4) + index];
}

uint32_t pqb_fuses_revoked(void)
{
    return pqb_modelled_fuses[0];
}
