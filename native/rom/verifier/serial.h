/* The driver of the flash that holds the key and the signature: the one function that you write. */
#ifndef PQB_SERIAL_H
#define PQB_SERIAL_H

#include "language.h"

PQB_BEGIN_C

/* Copies `length` bytes from `address` to `out`, and returns true. After a false, the pass makes no
 * further read, and rejects the image.
 *
 * `address` is one that the claim gave, plus an offset, and the bytes lie within the claim's length.
 * `length` is from 1 to 160, and `out` may have any alignment. A pass asks for each byte at most
 * once, but not always in order. */
bool pqb_serial_read(uint8_t *out, uintptr_t address, size_t length);

PQB_END_C

#endif
