/* Your driver goes here: peripheral.h says what each function must do. Until it is written, the
 * verifier rejects every image. */
#include "peripheral.h"

bool pqb_peripheral_start(unsigned bits)
{
    (void)bits; /* Reset the peripheral, and choose SHA-256, SHA-384 or SHA-512. */
    return false;
}

bool pqb_peripheral_update(const uint8_t *data, size_t length)
{
    (void)data;
    (void)length; /* Feed it these bytes, and wait until it has taken them. */
    return false;
}

bool pqb_peripheral_finish(uint8_t *digest)
{
    (void)digest; /* Have it pad the input, wait, and read the digest. */
    return false;
}
