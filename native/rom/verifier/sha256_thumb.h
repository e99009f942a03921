/* The schedule and the rounds of SHA-256 (FIPS 180-4), as macros for Thumb-2.
 *
 * The whole schedule is made first, on the stack, so that it and the rounds each have all the
 * registers. Both go sixteen at a time, which leaves room for the callers in a cache of 4 KiB.
 *
 * Loads come in runs, where all but the first take one cycle. No instruction uses the result of a
 * shifted operand just before it, for which a Cortex-M33 would wait. Those of the loops are all 32
 * bits wide, so that none lies across two words. */
#include "thumb.h"

/* ---- The schedule: section 6.2.2, step 1 ----
 *
 * r4 to r11 hold the last eight words, and r0 points at the word that is sixteen back. */

/* Makes word `t` of these sixteen in `new`. The words from 16 to 13 back take turns in the four
 * registers from `back16` on, and three are loaded at a time. A load straight after a store waits a
 * cycle, so each step stores the result of the one before. */
.macro schedule_step t, new, back7, back2, back1, back16, back15, back14, back13
    .if \t % 3 == 0
    ldr.w \back15, [r0, #(4 * \t + 4)]
    .if \t < 15
    ldr.w \back14, [r0, #(4 * \t + 8)]
    ldr.w \back13, [r0, #(4 * \t + 12)]
    .endif
    .endif
    str.w \back1, [r0, #(4 * \t + 60)]
    ror.w r12, \back15, #7
    ror.w \new, \back2, #17
    eor.w r12, r12, \back15, ror #18
    eor.w \new, \new, \back2, ror #19
    eor.w r12, r12, \back15, lsr #3
    eor.w \new, \new, \back2, lsr #10
    add.w r12, r12, \back16
    add.w \new, \new, \back7
    add.w \new, \new, r12
.endm

.macro schedule_eight t
    schedule_step (\t+0), r4,  r5,  r10, r11, r1, r2, r3, lr
    schedule_step (\t+1), r5,  r6,  r11, r4,  r2, r3, lr, r1
    schedule_step (\t+2), r6,  r7,  r4,  r5,  r3, lr, r1, r2
    schedule_step (\t+3), r7,  r8,  r5,  r6,  lr, r1, r2, r3
    schedule_step (\t+4), r8,  r9,  r6,  r7,  r1, r2, r3, lr
    schedule_step (\t+5), r9,  r10, r7,  r8,  r2, r3, lr, r1
    schedule_step (\t+6), r10, r11, r8,  r9,  r3, lr, r1, r2
    schedule_step (\t+7), r11, r4,  r9,  r10, lr, r1, r2, r3
.endm

/* Goes on until r0 is this far above the stack pointer. The last word is left in r11 to be stored. */
.macro schedule_until end
    .balign 4
1:  schedule_eight 0
    schedule_eight 8
    add r12, sp, #\end
    adds r0, #64
    cmp r0, r12
    bne 1b
.endm

/* For a block whose first eight words are at the stack pointer, and whose others are in r4 to r11. */
.macro whole_schedule
    add r0, sp, #32
    stm r0, {r4-r10}
    mov r0, sp
    ldr r1, [sp]
    schedule_until 192
.endm

/* ---- The rounds: step 3 ----
 *
 * r4 to r11 are the working variables, and lr points just before the constants of these sixteen. */

/* All but the addition of W[t] and K[t]. Maj is b ^ ((a ^ b) & (b ^ c)), and this round's a ^ b,
 * which it leaves in `ab`, is the next one's `bc`. */
.macro round a, b, c, d, e, f, g, h, ab, bc
    eor.w \ab, \e, \e, ror #5
    eor.w r1, \f, \g
    eor.w \ab, \ab, \e, ror #19
    and.w r1, r1, \e
    add.w \h, \h, \ab, ror #6
    eor.w r1, r1, \g
    eor.w \ab, \a, \a, ror #11
    add.w \h, \h, r1
    eor.w \ab, \ab, \a, ror #20
    add.w \d, \d, \h
    add.w \h, \h, \ab, ror #2
    eor.w \ab, \a, \b
    and.w \bc, \bc, \ab
    eor.w \bc, \bc, \b
    add.w \h, \h, \bc
.endm

.macro two_rounds t, a, b, c, d, e, f, g, h
    ldr.w r0, [sp, #(4 * \t)]
    ldr.w r1, [lr, #(4 * \t + 4)]
    ldr.w r12, [sp, #(4 * \t + 4)]
    .if \t < 14
    ldr.w r2, [lr, #(4 * \t + 8)]
    .else
    /* Of K[15], K[31], K[47] and K[63], only the last has this bit, and so ends the loop. */
    ldr.w r2, [lr, #64]!
    tst.w r2, #0x80
    .endif
    add.w \h, \h, r0
    add.w \h, \h, r1
    add.w r0, r12, r2
    round \a, \b, \c, \d, \e, \f, \g, \h, r2, r3
    add.w \g, \g, r0
    round \h, \a, \b, \c, \d, \e, \f, \g, r3, r2
.endm

.macro eight_rounds t
    two_rounds (\t+0), r4,  r5,  r6,  r7,  r8,  r9,  r10, r11
    two_rounds (\t+2), r10, r11, r4,  r5,  r6,  r7,  r8,  r9
    two_rounds (\t+4), r8,  r9,  r10, r11, r4,  r5,  r6,  r7
    two_rounds (\t+6), r6,  r7,  r8,  r9,  r10, r11, r4,  r5
.endm

/* Takes each word off the stack as it goes. r3 must hold b ^ c. */
.macro rounds_to_the_end
    .balign 4
2:  eight_rounds 0
    eight_rounds 8
    add sp, #64
    beq.w 2b
.endm
