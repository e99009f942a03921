/* A boot.c as a user may write it: it gives up at the first failure, and then tests the verdict. */
#include "boot.h"

void pqb_boot(const pqb_stage *stage)
{
    pqb_rom_verdict verdict = {0, 0};
    PQB_ROM_STORAGE pqb_rom_verifier verifier;

    for (unsigned pass = 0; pass < PQB_ROM_PASSES; pass++) {
        if (!pqb_rom_init(&verdict, &verifier, &stage->claim))
            break;
        pqb_rom_update(&verifier, stage->image, stage->image_bytes);
        if (!pqb_rom_final(&verdict, &verifier))
            break;
    }
    if (PQB_ROM_ACCEPTED(verdict))
        stage->start();
}
