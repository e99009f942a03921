/* Every secret that the signer works out lives on a stack: seeds, chain values, lanes, hash states,
 * and the registers that the compiler spills, which no C name can reach. So the stack is wiped
 * whole, once for each operation and thread, and the kernels pay nothing. */
#include "host.h"

/* The deepest frames, of robust SPHINCS+ in AVX-512 lanes, take about 540 KiB under GCC.
 * tests/reference/test_wiping.py fails if any outgrow this. */
enum { WIPED_BYTES = 768 << 10 };

PQB_OWN_FRAME void pqb_wipe_stack(void)
{
    uint8_t dead[WIPED_BYTES];
#if defined _WIN32 && defined __x86_64__
    /* Microsoft's memset would save a register below the zeros. */
    uint8_t *next = dead;
    size_t left = sizeof dead;
    __asm__ volatile("rep stosb" : "+D"(next), "+c"(left) : "a"(0) : "memory");
#else
    memset(dead, 0, sizeof dead);
#endif
    /* The compiler must assume that this reads the zeros, so it cannot drop them. */
    __asm__ volatile("" : : "r"(dead) : "memory");
}
