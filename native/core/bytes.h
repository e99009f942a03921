/* Integers in byte strings. Everything goes by the byte, so no pointer needs any alignment. */
#ifndef PQB_BYTES_H
#define PQB_BYTES_H

#include <stddef.h>
#include <stdint.h>

/* strTou32 of RFC 8554, section 3.1.1. The hash-based standards are big-endian throughout. */
static inline uint32_t pqb_load32(const uint8_t *in)
{
    return ((uint32_t)in[0] << 24) | ((uint32_t)in[1] << 16) | ((uint32_t)in[2] << 8) | in[3];
}

/* toInt of FIPS 205, Algorithm 2, for at most eight bytes. */
static inline uint64_t pqb_load(const uint8_t *in, size_t length)
{
    uint64_t value = 0;
    while (length-- != 0u) {
        value = (value << 8) | *in++;
    }
    return value;
}

/* u32str of RFC 8554, section 3.1.1. */
static inline void pqb_store32(uint8_t *out, uint32_t value)
{
    out[0] = (uint8_t)(value >> 24);
    out[1] = (uint8_t)(value >> 16);
    out[2] = (uint8_t)(value >> 8);
    out[3] = (uint8_t)value;
}

static inline void pqb_store64(uint8_t *out, uint64_t value)
{
    pqb_store32(out, (uint32_t)(value >> 32));
    pqb_store32(out + 4, (uint32_t)value);
}

/* toByte of FIPS 205, Algorithm 3, and RFC 8391, section 2.4. Past eight bytes it pads with
 * zeros. */
static inline void pqb_store(uint8_t *out, uint64_t value, size_t length)
{
    while (length-- != 0u) {
        out[length] = (uint8_t)value;
        value >>= 8;
    }
}

/* A Cortex-M0 cannot divide, or shift 64 bits by a variable amount, and a ROM has no library that
 * would. So these three do without. This one takes a dividend below 2^10. */
static inline unsigned pqb_quotient(unsigned dividend, unsigned divisor)
{
    if (__builtin_constant_p(dividend / divisor)) {
        return dividend / divisor;
    }
    unsigned quotient = 0;
    for (unsigned bit = 1u << 9; bit; bit >>= 1) {
        if ((quotient | bit) * divisor <= dividend) {
            quotient |= bit;
        }
    }
    return quotient;
}

/* Any amount will do: a hypertree's index can have all 64 bits. */
static inline uint64_t pqb_high_bits(uint64_t value, unsigned dropped)
{
    uint32_t high = (uint32_t)(value >> 32), low = (uint32_t)value;
    if (dropped >= 32) {
        return dropped < 64 ? high >> (dropped - 32) : 0;
    }
    return ((uint64_t)(high >> dropped) << 32) | ((high << 1) << (31 - dropped)) | (low >> dropped);
}

static inline uint64_t pqb_low_bits(uint64_t value, unsigned kept)
{
    uint32_t mask = (UINT32_C(1) << (kept % 32)) - 1;
    return kept >= 64 ? value : value & (kept >= 32 ? ((uint64_t)mask << 32) | UINT32_MAX : mask);
}

/* One output of base_2b (FIPS 205, Algorithm 4), which is also base_w of RFC 8391 and coef of RFC
 * 8554. `bits` is at most 32. Bits past `length` bytes read as zero. */
static inline uint32_t pqb_base_2b(const uint8_t *in, size_t length, unsigned index, unsigned bits)
{
    uint32_t value = 0;
    for (size_t bit = (size_t)index * bits; bits;) {
        unsigned left = 8 - bit % 8, take = left < bits ? left : bits;
        unsigned byte = bit / 8 < length ? in[bit / 8] : 0;
        value = (value << take) | ((byte >> (left - take)) & ((1u << take) - 1));
        bit += take;
        bits -= take;
    }
    return value;
}

/* The bytes are one little-endian integer. `bits` is from 1 to 31, and only the bytes that hold
 * them are read. */
static inline uint32_t pqb_bits_from(const uint8_t *in, size_t first, unsigned bits)
{
    uint32_t value = in[first / 8] >> (first % 8);
    for (unsigned have = 8 - first % 8; have < bits; have += 8) {
        value |= (uint32_t)in[(first + have) / 8] << have;
    }
    return value & ((UINT32_C(1) << bits) - 1);
}

/* One coefficient of SimpleBitUnpack: FIPS 204, Algorithm 18. */
static inline uint32_t pqb_unpack_bits(const uint8_t *in, unsigned index, unsigned bits)
{
    return pqb_bits_from(in, (size_t)index * bits, bits);
}

#endif
