/* Your driver goes here: fuses.h says what each function must do. Until it is written, the verifier
 * rejects every image. */
#include "fuses.h"

uint32_t pqb_fuses_word(unsigned slot, unsigned index)
{
    (void)slot; /* Read that word from the fuses. */
    (void)index;
    return 0;
}

uint32_t pqb_fuses_revoked(void)
{
    return UINT32_MAX; /* Read the bits that revoke the slots, and turn them over if blank is 1. */
}
