/* What the verifier asks of this chip: its fuses, and its serial flash. */
#include "fuses.h"
#include "pqboot_rom.h"
#include "semihosting.h"
#include "serial.h"

/* The hashes of two keys, and then a word whose bits revoke them. memory.ld has their address. */
extern const volatile struct {
    uint32_t hashes[PQB_ROM_KEY_SLOTS][PQB_ROM_KEY_HASH_BYTES / 4];
    uint32_t revoked;
} fuses;

uint32_t pqb_fuses_word(unsigned slot, unsigned index)
{
    return fuses.hashes[slot][index];
}

uint32_t pqb_fuses_revoked(void)
{
    return fuses.revoked;
}

/* QEMU's board has no SPI flash, so a file stands in. On a chip, this sends a read command. */
bool pqb_serial_read(uint8_t *out, uintptr_t address, size_t length)
{
    return read_file("flash.bin", out, address, length);
}
