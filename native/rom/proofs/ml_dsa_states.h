/* What holds of ML-DSA's hints once they have been checked. */
#ifndef PQB_ML_DSA_STATES_H
#define PQB_ML_DSA_STATES_H

#define SET pqb_ml_dsa(&pqb_rom_params)
#define HINT_BYTES ((size_t)SET->omega + PQB_ROM_K)

static bool rows_end_within_hints(const uint8_t *hints)
{
    bool within = true;
    for (unsigned row = 0; row < PQB_ROM_K; row++) {
        within &= hints[SET->omega + row] <= SET->omega;
    }
    return within;
}

#endif
