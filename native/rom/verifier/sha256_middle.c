/* The guarded SHA-256 of image_once.h, in portable C: FIPS 180-4, section 6.2.2.
 *
 * Each of three pointers runs through the whole function, and only ever moves by a constant. Loops
 * count for themselves. So any slip of a loop or of a pointer leaves that pointer out of place for
 * good, where one test at the end finds it.
 *
 * The pointers are pinned between any two rounds, and any two steps of the schedule. A compiler may
 * still go through a copy of one, and a skip may spoil that copy unseen. But no copy then serves more
 * than one step, which frees two words at most. It takes eight to solve for a chaining value. A
 * loop moves its pointers before its last pin, or else GCC would keep two copies of each. */
#include "image_once.h"
#include "sha256_round.h"

/* Hides a pointer's value from the compiler, which must then move and test that very pointer. */
#define PQB_PIN(pointer) __asm__ volatile("" : "+r"(pointer))

/* After eight rounds, each working variable is back in its own register. */
enum { PQB_STRIDE = PQB_ROM_SPEED ? 8 : 1 };

/* A call of its own, or else one slip could spoil the pointer and what it is tested against. */
__attribute__((noinline)) static const volatile uint32_t *first_constant(void)
{
    const volatile uint32_t *k = pqb_sha256_k;
    PQB_PIN(k);
    return k;
}

/* The three pointers. Everything is inlined, so they stay in registers. */
typedef struct {
    volatile uint32_t *w;
    const volatile uint32_t *k;
    const uint8_t *image;
} running_pointers;

/* Moves at->image on by a block. */
PQB_INLINE void load_block(running_pointers *at)
{
    PQB_ROLLED
    for (unsigned t = 0; t < 16; t += PQB_STRIDE) {
        PQB_EACH_WORD
        for (unsigned i = 0; i < PQB_STRIDE; i++) {
            at->w[i] = pqb_load32(at->image + 4 * i);
        }
        at->w += PQB_STRIDE;
        at->image += 4 * PQB_STRIDE;
        PQB_PIN(at->w);
        PQB_PIN(at->image);
    }
    at->w -= 16;
}

/* Step 1, with at->w sixteen words before the one that is made. Those of a word's terms that the
 * last two steps had are kept, and not loaded again. */
PQB_INLINE void extend_schedule(running_pointers *at)
{
    PQB_PIN(at->w);
    PQB_ROLLED
    for (unsigned t = 16; t < 64; t += PQB_STRIDE) {
        uint32_t oldest = at->w[0], two_back = at->w[14], one_back = at->w[15];
        PQB_EACH_WORD
        for (unsigned i = 0; i < PQB_STRIDE; i++) {
            uint32_t x = at->w[i + 1], word = oldest + at->w[i + 9] + sigma_terms(x, two_back);
            at->w[i + 16] = word;
            if (i == PQB_STRIDE - 1u) {
                at->w += PQB_STRIDE;
            }
            PQB_PIN(at->w);
            oldest = x;
            two_back = one_back;
            one_back = word;
        }
    }
    at->w -= 48;
}

/* Steps 2 to 4. */
PQB_INLINE void run_rounds(running_pointers *at, volatile uint32_t chain[8])
{
    working_variables v = {chain[0], chain[1], chain[2], chain[3],
                           chain[4], chain[5], chain[6], chain[7]};
    PQB_PIN(at->w);
    PQB_PIN(at->k);
    PQB_ROLLED
    for (unsigned t = 0; t < 64; t += PQB_STRIDE) {
        PQB_EACH_WORD
        for (unsigned i = 0; i < PQB_STRIDE; i++) {
            one_round(&v, at->w[i], at->k[i]);
            if (i == PQB_STRIDE - 1u) {
                at->w += PQB_STRIDE;
                at->k += PQB_STRIDE;
            }
            PQB_PIN(at->w);
            PQB_PIN(at->k);
        }
    }
    at->w -= 64;
    at->k -= 64;
    add_working_variables(chain, &v);
}

/* The bits in which the schedule's first words differ from a second reading of the block. */
PQB_INLINE uint32_t compare_block(running_pointers *at)
{
    uint32_t difference = 0;
    at->image -= 64;
    PQB_ROLLED
    for (unsigned t = 0; t < 16; t += PQB_STRIDE) {
        PQB_EACH_WORD
        for (unsigned i = 0; i < PQB_STRIDE; i++) {
            difference |= at->w[i] ^ pqb_load32(at->image + 4 * i);
        }
        at->w += PQB_STRIDE;
        at->image += 4 * PQB_STRIDE;
        PQB_PIN(at->w);
        PQB_PIN(at->image);
    }
    at->w -= 16;
    return difference;
}

/* Moves at->image on by a block, and leaves the other two pointers where they were. */
PQB_INLINE uint32_t compress_and_compare(running_pointers *at, volatile uint32_t chain[8])
{
    load_block(at);
    extend_schedule(at);
    run_rounds(at, chain);
    return compare_block(at);
}

/* The copies of the chaining value are unrolled, so that each word is reached from the stack pointer. */
void pqb_sha256_middle(uint32_t state[8], const uint8_t *blocks, size_t count, pqb_middle *record)
{
    volatile uint32_t chain[8], schedule[64];
    running_pointers at = {schedule, first_constant(), blocks};

    PQB_EACH_WORD
    for (size_t i = 0; i < 8; i++) {
        chain[i] = state[i];
        record->before[i] = chain[i];
    }
    PQB_PIN(at.w);
    PQB_PIN(at.image);
    /* A compiler may take at.w, and what it is tested against, from one register. A write through
     * at.w shows that it does begin at the schedule. */
    schedule[0] = 0;
    at.w[0] = 1;
    if (schedule[0] != 1u) {
        __builtin_trap();
    }
    record->begin = (uintptr_t)at.image;
    PQB_ROLLED
    for (; count != 0u; count--) {
        uint32_t difference = compress_and_compare(&at, chain);
        /* at.w is tested after each block, since the next one would write through it. */
        if (at.w != schedule) {
            __builtin_trap();
        }
        if (difference != 0u) {
            return;
        }
    }
    if (at.k != first_constant()) {
        return;
    }
    PQB_EACH_WORD
    for (size_t i = 0; i < 8; i++) {
        state[i] = chain[i];
        record->after[i] = chain[i];
    }
    record->end = (uintptr_t)at.image;
    PQB_ROLLED
    for (size_t i = 0; i < 64; i++) {
        at.w[i] = 0;
    }
}
