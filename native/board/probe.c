/* One boot, as boot.c makes it, but with the time of the image's hash told apart. The verifier is
 * on the stack, so that all the probes share its RAM. */
#include "pqb_board_jobs.h"
#include "pqboot_rom.h"

bool pqb_probe(uint64_t counts[4], const pqb_board_job *job);

bool pqb_probe(uint64_t counts[4], const pqb_board_job *job)
{
    pqb_rom_verdict verdict = {0, 0};
    pqb_rom_verifier verifier;
    pqb_rom_claim claim;
    claim.public_key = job->public_key;
    claim.public_key_bytes = PQB_ROM_PUBLIC_KEY_BYTES;
    claim.signature = job->signature;
    claim.signature_bytes = PQB_ROM_SIGNATURE_BYTES;
    claim.context = NULL;
    claim.context_bytes = 0;
    claim.prehash = 0;

    counts[PQB_BOARD_BEGUN] = pqb_board_cycles();
    for (unsigned pass = 0; pass < PQB_ROM_PASSES; pass++) {
        pqb_rom_init(&verdict, &verifier, &claim);
        /* Only the first pass is sure to find the image in no cache, as a long one always is. */
        if (!pass)
            counts[PQB_BOARD_IMAGE_BEGUN] = pqb_board_cycles();
#if PQB_ROM_IMAGE_ONCE
        pqb_rom_update_once(&verifier, pass, job->image, job->image_bytes);
#else
        for (size_t at = 0, take; at < job->image_bytes; at += take) {
            take = job->image_bytes - at;
            take = take < job->piece_bytes ? take : job->piece_bytes;
            pqb_rom_update(&verifier, job->image + at, take);
        }
#endif
        if (!pass)
            counts[PQB_BOARD_IMAGE_ENDED] = pqb_board_cycles();
        pqb_rom_final(&verdict, &verifier);
    }
    counts[PQB_BOARD_ENDED] = pqb_board_cycles();
    if (PQB_ROM_ACCEPTED(verdict))
        return true;
    return false;
}
