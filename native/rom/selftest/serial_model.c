/* Serial flash for the test vectors, whose addresses are those of their arrays. */
#include "serial.h"

bool pqb_serial_read(uint8_t *out, uintptr_t address, size_t length)
{
    const uint8_t *in = (const uint8_t *)address;
    for (size_t i = 0; i < length; i++) {
        out[i] = in[i];
    }
    return true;
}
