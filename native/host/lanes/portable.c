/* Four lanes in the compiler's own vectors: SSE2 on x86-64, NEON on AArch64. */
#define PATH pqb_portable
#define LG_LANES 2
#define TARGET

#include "logic.h"

#include "kernels.h"

#define sha256_lanes sha256_vectors
#define SKIPS_ROUNDS 1
#define CHAIN_SETS 1
#include "path.h"
