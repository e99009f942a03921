/* The power-on self-test: one pass on a known signature, through the calls that a boot makes. */
#include "self_test.h"

#if PQB_ROM_PREHASH != 0
#define CONTEXT_OF(verifier) (&(verifier)->image.ctx)
#else
#define CONTEXT_OF(verifier) (verifier)
#endif

bool pqb_rom_self_test(pqb_rom_verifier *verifier)
{
    pqb_rom_verdict scratch = {0, 0};
    (void)pqb_rom_init(&scratch, verifier, &pqb_known_claim);
#if PQB_ROM_IMAGE_ONCE
    pqb_rom_update_once(verifier, 0, pqb_known_image, sizeof pqb_known_image);
#else
    pqb_rom_update(verifier, pqb_known_image, sizeof pqb_known_image);
#endif
    bool accepts = pqb_rom_final(&scratch, verifier);
    /* No part of an acceptance may stay on the stack, where a glitch could find it. */
    scratch.first = 0;
    scratch.second = 0;
    /* A comparison that always says yes would pass the test above. These two bytes differ. */
    return accepts &&
           !pqb_port_match(CONTEXT_OF(verifier), &pqb_known_image[0], &pqb_known_image[1], 1);
}
