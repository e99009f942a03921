/* The driver of the fuses that hold the hashes of the keys: the two functions that you write.
 *
 * Each pass calls them anew, and that is what keeps one glitch from passing off a key. So they must
 * read the fuses, or their shadow registers, each time, and never a copy that your code made in RAM.
 *
 * A key is trusted if some slot holds its hash, and no slot that holds its hash is revoked. A blank
 * slot matches no key. Revoke any that you will never fill, so that nobody else can.
 *
 * Any such slot will do. So if an image needs the signatures of several signers, then for each check
 * pqb_fuses_revoked must also set the bits of the other signers' slots. Or else one key passes all. */
#ifndef PQB_FUSES_H
#define PQB_FUSES_H

#include "language.h"

PQB_BEGIN_C

/* Bytes 4 * index to 4 * index + 3 of the hash in a slot, with the first of them lowest. `slot` is
 * below PQB_ROM_KEY_SLOTS, and `index` below PQB_ROM_KEY_HASH_BYTES / 4. */
uint32_t pqb_fuses_word(unsigned slot, unsigned index);

/* A mask in which bit i is set if slot i is revoked. It is asked for after the words. If it cannot be
 * read, or if any word could not be, return all ones. */
uint32_t pqb_fuses_revoked(void);

PQB_END_C

#endif
