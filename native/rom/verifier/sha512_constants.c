/* The constants of SHA-512, which the speed build keeps apart from its rounds in C or assembly. */
#include "sha512_constants.h"
