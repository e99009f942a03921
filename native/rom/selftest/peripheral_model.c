/* A driver in software, for a computer that lacks the peripheral. Like the hardware it holds one
 * hash, whose state it never gives out. It fails every call that peripheral.h does not allow. */
#include "peripheral.h"

#include "hash.h"
#include "sha2_variants.h"

static struct {
    union {
        uint8_t bytes[64];
        uint32_t w32[8];
        uint64_t w64[8];
    } state;
    uint8_t block[128];
    size_t digest_bytes; /* 0 between hashes */
    size_t block_bytes, at;
    uint64_t length;
} unit;

static bool refuse(void)
{
    unit.digest_bytes = 0;
    return false;
}

static void absorb(uint8_t byte)
{
    unit.block[unit.at++] = byte;
    if (unit.at < unit.block_bytes) {
        return;
    }
    unit.at = 0;
    if (unit.block_bytes == 64) {
        pqb_sha256_block(unit.state.w32, unit.block);
    } else {
        pqb_sha512_block(unit.state.w64, unit.block);
    }
}

bool pqb_peripheral_start(unsigned bits)
{
    if (unit.digest_bytes || (bits != 256 && bits != 384 && bits != 512)) {
        return refuse();
    }
    if (bits == 256) {
        pqb_sha256_start(unit.state.w32);
    } else if (bits == 384) {
        pqb_sha2_variant_start(&unit.state, PQB_ARC_SHA384);
    } else {
        pqb_sha512_start(unit.state.w64);
    }
    unit.digest_bytes = bits / 8;
    unit.block_bytes = bits == 256 ? 64 : 128;
    unit.length = unit.at = 0;
    return true;
}

bool pqb_peripheral_update(const uint8_t *data, size_t length)
{
    if (!unit.digest_bytes || !length || unit.at) {
        return refuse();
    }
    unit.length += length;
    while (length--) {
        absorb(*data++);
    }
    return true;
}

/* FIPS 180-4, section 5.1. The digest is the state with the bytes of each word reversed. */
bool pqb_peripheral_finish(uint8_t *digest)
{
    uint8_t length_field[16] = {0};
    size_t field_bytes = unit.block_bytes / 8;
    if (!unit.digest_bytes || (uintptr_t)digest % 4) {
        return refuse();
    }
    pqb_store64(length_field + field_bytes - 8, 8 * unit.length);
    absorb(0x80);
    while (unit.at != unit.block_bytes - field_bytes) {
        absorb(0);
    }
    for (size_t i = 0; i < field_bytes; i++) {
        absorb(length_field[i]);
    }
    for (size_t i = 0; i < unit.digest_bytes; i++) {
        digest[i] = unit.state.bytes[i ^ (unit.block_bytes / 16 - 1)];
    }
    unit.digest_bytes = 0;
    return true;
}
