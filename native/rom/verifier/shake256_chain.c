/* The chain of shake256_chain.h, in portable C. */
#include "shake256_chain.h"

#include "keccak_speed.h"

void pqb_shake256_chain(pqb_shake_run *run, unsigned from, unsigned end)
{
    uint32_t in[sizeof *run / 4];
    for (unsigned step = from; step < end; step++) {
        pqb_patch(run->address, 31, step, 1, PQB_FIRST_LOWEST);
        pqb_copy(in, run, sizeof in);
        pqb_short_shake256(run->value, in, sizeof in);
    }
}
