#include "selftest.h"

/* Unlike boot.c it never gives up early, since a refused claim must stay refused. */
static bool accepted(const pqb_vector *vector, size_t piece_bytes, unsigned passes)
{
    pqb_rom_verdict verdict = {0, 0};
    PQB_ROM_STORAGE pqb_rom_verifier verifier;
#if PQB_ROM_KEY_SLOTS != 0
    pqb_modelled_fuses = vector->fuses;
#endif
    for (unsigned pass = 0; pass < passes; pass++) {
        const uint8_t *piece = vector->image;
        size_t left = vector->image_bytes;
        pqb_rom_init(&verdict, &verifier, &vector->claim);
        for (; left > piece_bytes; left -= piece_bytes, piece += piece_bytes) {
            pqb_rom_update(&verifier, piece, piece_bytes);
        }
#if PQB_ROM_IMAGE_ONCE
        pqb_rom_update_once(&verifier, pass, piece, left);
#else
        pqb_rom_update(&verifier, piece, left);
#endif
        pqb_rom_final(&verdict, &verifier);
    }
    return PQB_ROM_ACCEPTED(verdict);
}

const pqb_vector *pqb_selftest(void)
{
#if PQB_ROM_PERIPHERAL
    static const pqb_vector driver = {.name = "the hash driver alone"};
    if (!pqb_selftest_driver()) {
        return &driver;
    }
#endif
#if PQB_ROM_SELF_TEST
    static const pqb_vector power_on = {.name = "the power-on self-test"};
    PQB_ROM_STORAGE pqb_rom_verifier verifier;
    if (!pqb_rom_self_test(&verifier)) {
        return &power_on;
    }
#endif
    for (size_t i = 0; i < pqb_vector_count; i++) {
        const pqb_vector *vector = &pqb_vectors[i];
        if (accepted(vector, SIZE_MAX, PQB_ROM_PASSES) != vector->valid) {
            return vector;
        }
        /* The pieces must not matter, and a pass too few must not be enough. */
        if (vector->valid && (!accepted(vector, 7, PQB_ROM_PASSES) ||
                              accepted(vector, SIZE_MAX, PQB_ROM_PASSES - 1))) {
            return vector;
        }
    }
    return NULL;
}
