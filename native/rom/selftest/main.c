/* The self-test on a workstation. */
#include <stdio.h>

#include "selftest.h"

int main(void)
{
    const pqb_vector *failed = pqb_selftest();
    if (failed) {
        printf("FAILED: the wrong answer to '%s'\n", failed->name);
    } else {
        printf("passed: %zu vectors\n", pqb_vector_count);
    }
    return failed != NULL;
}
