/* Your driver goes here: serial.h says what it must do. Until it is written, the verifier rejects
 * every image. */
#include "serial.h"

bool pqb_serial_read(uint8_t *out, uintptr_t address, size_t length)
{
    (void)out; /* Send the flash its read command and the address, and take in the bytes. */
    (void)address;
    (void)length;
    return false;
}
