/* The constants of SHA-256, which the speed build keeps apart from its rounds in C or assembly. */
#include "sha256_constants.h"
