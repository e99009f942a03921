#include "boot.h"

void pqb_boot(const pqb_stage *given)
{
    /* Each pass loads this for itself. If both took it from one register, then a skip of the move to
     * that register would have them verify any stage that the caller had left there. */
    const pqb_stage *volatile kept = given;
#if PQB_ROM_HARDENED
    /* A compiler may make room for it by pushing the caller's registers, so it is stored twice. The
     * barrier leaves no reason to move it to another register first. */
    kept = given;
#ifdef __GNUC__
    __asm__ volatile("" : : : "memory");
#endif
#endif
    pqb_rom_verdict verdict = {0, 0};
    PQB_ROM_STORAGE pqb_rom_verifier verifier;

    if (PQB_ROM_SELF_TEST && !pqb_rom_self_test(&verifier)) {
        return;
    }
    /* Each pass reads the image for itself. Two hashes fed by one loop would both miss a piece
     * whose update was skipped. */
    for (unsigned pass = 0; pass < PQB_ROM_PASSES; pass++) {
        const pqb_stage *stage = kept;
        /* After an init that fails, the updates do nothing and the final fails. */
        (void)pqb_rom_init(&verdict, &verifier, &stage->claim);
#if PQB_ROM_IMAGE_ONCE
        pqb_rom_update_once(&verifier, pass, stage->image, stage->image_bytes);
#else
        for (size_t at = 0, take; at < stage->image_bytes; at += take) {
            take = stage->image_bytes - at;
            take = take < stage->piece_bytes ? take : stage->piece_bytes;
            pqb_rom_update(&verifier, stage->image + at, take);
        }
#endif
        /* The result is in a register, so this test holds wherever the verdict is read from. */
        if (!pqb_rom_final(&verdict, &verifier) && PQB_ROM_HARDENED) {
            return;
        }
    }
    if (PQB_ROM_ACCEPTED(verdict)) {
        ((void (*)(void))PQB_ROM_ENTRY(verdict, kept->start))();
    }
}
