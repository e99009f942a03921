/* Bytes taken four at a time, for the speed build. RV32 has no fast access to a word that is out of
 * line, so a pointer is tested before it is cast. No byte is read twice. */
#ifndef PQB_WORDS_H
#define PQB_WORDS_H

#include "port.h"

/* Lengths and offsets are constants of the set, but only once a function is inlined and its loops
 * are unrolled. What is left is a load, a shift and a store for each word. */
#define PQB_INLINE static inline __attribute__((always_inline))
#define PQB_EACH_WORD _Pragma("GCC unroll 80")

enum { PQB_VALUE_WORDS = (PQB_MAX_N + 3) / 4 };

/* Where a word keeps its first byte: lowest in memory and on an engine's bus, and highest in
 * SHA-256 (FIPS 180-4, section 3.1). */
enum pqb_order { PQB_FIRST_LOWEST, PQB_FIRST_HIGHEST };

PQB_INLINE bool pqb_aligned(const void *pointer)
{
    return (uintptr_t)pointer % 4 == 0;
}

/* Most Arm cores take a word at any address, unless they are compiled with -mno-unaligned-access. */
#ifdef __ARM_FEATURE_UNALIGNED
typedef uint32_t __attribute__((may_alias, aligned(1))) pqb_loose_word;
#define pqb_can_take_words(pointer) true
#else
typedef pqb_word pqb_loose_word;
#define pqb_can_take_words(pointer) pqb_aligned(pointer)
#endif

PQB_INLINE uint32_t pqb_reorder(uint32_t word, enum pqb_order order)
{
    if (order == PQB_FIRST_LOWEST) {
        return word;
    }
    return (word << 24) | ((word & 0xff00) << 8) | ((word >> 8) & 0xff00) | (word >> 24);
}

/* Copies a hash value from memory's order to `order`, or back. */
PQB_INLINE void pqb_reorder_value(pqb_word *out, const pqb_word *in, enum pqb_order order)
{
    PQB_EACH_WORD
    for (size_t i = 0; i < PQB_VALUE_WORDS; i++) {
        out[i] = pqb_reorder(in[i], order);
    }
}

/* These two take bytes at any address. */
PQB_INLINE void pqb_load_value(uint32_t *out, const uint8_t *in, enum pqb_order order)
{
    uint32_t lined_up[PQB_VALUE_WORDS];
    const pqb_loose_word *words = lined_up;
    if (pqb_can_take_words(in)) {
        words = (const void *)in;
    } else {
        (pqb_copy)(lined_up, in, PQB_MAX_N);
    }
    PQB_EACH_WORD
    for (size_t i = 0; i < PQB_VALUE_WORDS; i++) {
        out[i] = pqb_reorder(words[i], order);
    }
}

PQB_INLINE void pqb_store_value(uint8_t *out, const uint32_t *in, enum pqb_order order)
{
    uint32_t lined_up[PQB_VALUE_WORDS];
    pqb_reorder_value(lined_up, in, order);
    pqb_copy(out, lined_up, PQB_MAX_N);
}

/* Replaces bytes `at` onward with toByte(value, length), for a length of at most 4. */
PQB_INLINE void pqb_patch(uint32_t *words, size_t at, uint32_t value, size_t length,
                          enum pqb_order order)
{
    PQB_EACH_WORD
    for (size_t i = 0; i < length; i++) {
        unsigned shift = 8 * (order == PQB_FIRST_LOWEST ? (at + i) % 4 : 3 - (at + i) % 4);
        uint32_t byte = (value >> (8 * (length - 1 - i))) & 0xff;
        uint32_t *word = &words[(at + i) / 4];
        *word = (*word & ~(UINT32_C(0xff) << shift)) | (byte << shift);
    }
}

/* Puts `length` bytes after the first `at`, and returns the new total. Only a piece that starts on
 * a word may end within one, and the rest of that word must be zero. */
PQB_INLINE size_t pqb_append(uint32_t *words, size_t at, const uint32_t *piece, size_t length,
                             enum pqb_order order)
{
    unsigned used = 8 * (at % 4), spare = (32 - used) % 32;
    uint32_t *out = words + at / 4;
    PQB_EACH_WORD
    for (size_t i = 0; i < (length + 3) / 4; i++) {
        if (!used) {
            out[i] = piece[i];
        } else {
            out[i] |= order == PQB_FIRST_LOWEST ? piece[i] << used : piece[i] >> used;
            out[i + 1] = order == PQB_FIRST_LOWEST ? piece[i] >> spare : piece[i] << spare;
        }
    }
    return at + length;
}

/* Appends zeros until there are `total` bytes, which is a whole number of words. */
PQB_INLINE size_t pqb_fill(uint32_t *words, size_t at, size_t total)
{
    PQB_EACH_WORD
    for (size_t i = (at + 3) / 4; i < total / 4; i++) {
        words[i] = 0;
    }
    return total;
}

#endif
