/* The driver of your chip's hash peripheral: the three functions that you write.
 *
 * Each hash is a start, any number of updates, and a finish. No other hash comes between them, and
 * no state is ever read out or put back. The peripheral does the padding.
 *
 * Each returns true on success, and only once the peripheral has done with its argument. After a
 * false, the pass rejects the image and makes no further call, so release the peripheral then.
 *
 * The peripheral is the verifier's from pqb_rom_init until pqb_rom_final. If your caller gives up
 * between those, the hash stays open, and the next call is a start. */
#ifndef PQB_PERIPHERAL_H
#define PQB_PERIPHERAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Begins SHA-256, SHA-384 or SHA-512: `bits` is 256, 384 or 512. */
bool pqb_peripheral_start(unsigned bits);

/* `length` is never 0. In all but the last update of a hash it is a whole number of blocks, which
 * have 64 bytes in SHA-256 and 128 in the others. `data` may have any alignment, and lies on the
 * stack, in the pqb_rom_verifier, or in what was given to the verifier, which may be flash. */
bool pqb_peripheral_update(const uint8_t *data, size_t length);

/* Writes the bits / 8 bytes of the digest, in the order of FIPS 180-4. `digest` is word-aligned. */
bool pqb_peripheral_finish(uint8_t *digest);

#ifdef __cplusplus
}
#endif

#endif
