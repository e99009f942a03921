/* SHA-512 (FIPS 180-4) in Thumb-2, for the speed build. sha512_speed.c is its portable form.
 *
 * A word of 64 bits is a pair of registers, with its low half first. The schedule
 * is made first, on the stack. In the rounds, a and e stay in registers, and the other working
 * variables wait on the stack in two rings of four, so a loop has four rounds. */
#include "thumb.h"

/* The frame: a to h, the schedule, and then the state's address. */
    .set .Lschedule, 64
    .set .Lstate, .Lschedule + 8 * 80

/* Adds one pair to another. */
.macro add_pair out0, out1, first0, first1, second0, second1
    adds.w \out0, \first0, \second0
    adc.w \out1, \first1, \second1
.endm

/* ---- The schedule: section 6.4.2, step 1 ---- */

/* Adds to r0 and r1 the XOR of a word rotated by `first` and by `second`, and shifted by `shift`
 * (section 4.1.3). Only `second` may be above 32, which exchanges the halves. */
.macro add_small_sigma low, high, first, second, shift
    lsr.w r2, \low, #\shift
    lsr.w r3, \high, #\shift
    eor.w r2, r2, \high, lsl #(32 - \shift)
    xor_rotated \low, \high, \first
    .if \second < 32
    xor_rotated \low, \high, \second
    .else
    xor_rotated \high, \low, (\second-32)
    .endif
    add_pair r0, r1, r0, r1, r2, r3
.endm

.macro xor_rotated low, high, bits
    eor.w r3, r3, \high, lsr #\bits
    eor.w r2, r2, \low, lsr #\bits
    eor.w r3, r3, \low, lsl #(32 - \bits)
    eor.w r2, r2, \high, lsl #(32 - \bits)
.endm

/* Makes word `t` of these four, where lr points sixteen words before the first. `old` has the word
 * that is 16 back, and `next` gets the one after it. `new` has the word that is 2 back, and gets the
 * result. A load straight after a store waits a cycle, so each step stores the `last` one's. */
.macro schedule_step t, old0, old1, next0, next1, new0, new1, last0, last1
    ldr.w \next0, [lr, #(8 * \t + 8)]
    ldr.w \next1, [lr, #(8 * \t + 12)]
    ldr.w r0, [lr, #(8 * \t + 72)]
    ldr.w r1, [lr, #(8 * \t + 76)]
    str.w \last0, [lr, #(8 * \t + 120)]
    str.w \last1, [lr, #(8 * \t + 124)]
    add_small_sigma \next0, \next1, 1, 8, 7
    add_small_sigma \new0, \new1, 19, 61, 6
    add_pair \new0, \new1, r0, r1, \old0, \old1
.endm

/* ---- The rounds: step 3 ---- */

a_low     .req r4
a_high    .req r5
e_low     .req r6
e_high    .req r7
sum_low   .req r8   /* T1, and then T1 + T2 */
sum_high  .req r9
words     .req r12
constants .req lr

/* What a rotation of 64 bits moves from each half to the other, given the XOR of the halves in r0. */
.macro crossing op, bits, operands:vararg
    .if \bits < 32
    \op \operands, r0, lsl #(32 - \bits)
    .else
    \op \operands, r0, lsr #(\bits - 32)
    .endif
.endm

/* The XOR of three rotations (section 4.1.3). Each half is rotated by itself, and the bits that
 * should have crossed over are then put right, for both halves with the same word. */
.macro big_sigma out0, out1, low, high, first, second, third
    eor.w r0, \low, \high
    eor.w \out0, \low, \low, ror #((\second - \first) & 31)
    crossing mov.w, \first, r1
    eor.w \out1, \high, \high, ror #((\second - \first) & 31)
    crossing eor.w, \second, r1, r1
    eor.w \out0, \out0, \low, ror #((\third - \first) & 31)
    crossing eor.w, \third, r1, r1
    eor.w \out1, \out1, \high, ror #((\third - \first) & 31)
    eor.w \out0, r1, \out0, ror #\first
    eor.w \out1, r1, \out1, ror #\first
.endm

/* Moves a pair to or from the place that working variable number `variable` has in round `t`. */
.macro variable op, half0, half1, variable, t
    .set .Lplace, 8 * (((\variable) & 4) + (((\variable) - \t) & 3))
    \op\().w \half0, [sp, #.Lplace]
    \op\().w \half1, [sp, #(.Lplace + 4)]
.endm

/* Maj is b ^ ((a ^ b) & (b ^ c)), and this round's a ^ b, which it leaves in `ab`, is the next one's
 * `bc`. Until then `ab` holds other things. */
.macro round t, ab0, ab1, bc0, bc1
    variable ldr, sum_low, sum_high, 7, \t
    ldr.w r0, [words, #(8 * \t)]
    ldr.w r1, [words, #(8 * \t + 4)]
    ldr.w \ab0, [constants, #(8 * \t)]
    ldr.w \ab1, [constants, #(8 * \t + 4)]
    variable str, a_low, a_high, 0, \t
    variable str, e_low, e_high, 4, \t
    add_pair sum_low, sum_high, sum_low, sum_high, r0, r1
    add_pair sum_low, sum_high, sum_low, sum_high, \ab0, \ab1

    variable ldr, r0, r1, 5, \t
    variable ldr, \ab0, \ab1, 6, \t
    eor.w r0, r0, \ab0
    eor.w r1, r1, \ab1
    and.w r0, r0, e_low
    and.w r1, r1, e_high
    eor.w r0, r0, \ab0
    eor.w r1, r1, \ab1
    add_pair sum_low, sum_high, sum_low, sum_high, r0, r1
    big_sigma \ab0, \ab1, e_low, e_high, 14, 18, 41
    add_pair sum_low, sum_high, sum_low, sum_high, \ab0, \ab1

    big_sigma \ab0, \ab1, a_low, a_high, 28, 34, 39
    variable ldr, e_low, e_high, 3, \t
    variable ldr, r0, r1, 1, \t
    add_pair e_low, e_high, e_low, e_high, sum_low, sum_high
    add_pair sum_low, sum_high, sum_low, sum_high, \ab0, \ab1
    eor.w \ab0, a_low, r0
    eor.w \ab1, a_high, r1
    and.w \bc0, \bc0, \ab0
    and.w \bc1, \bc1, \ab1
    eor.w r0, r0, \bc0
    eor.w r1, r1, \bc1
    add_pair a_low, a_high, sum_low, sum_high, r0, r1
.endm

function pqb_sha512_block
    push {r0, r4-r11, lr}
    sub sp, #(.Lstate / 2)
    sub sp, #(.Lstate / 2)
    frame (40 + .Lstate)
    mov lr, sp
    .rept 2
    ldm r0!, {r4-r11}
    stm lr!, {r4-r11}
    .endr

    /* Section 3.1. The last four words are left in registers too. */
    add r12, r1, #128
1:  load_big_endian 0, r5, r4, r7, r6, r9, r8, r11, r10
    stm lr!, {r4-r11}
    adds r1, #32
    cmp r1, r12
    bne 1b

    sub lr, #128
    ldr r4, [sp, #.Lschedule]
    ldr r5, [sp, #(.Lschedule + 4)]
    add r12, lr, #(8 * 64)
    .balign 4
2:  schedule_step 0, r4, r5, r6, r7, r8, r9, r10, r11
    schedule_step 1, r6, r7, r4, r5, r10, r11, r8, r9
    schedule_step 2, r4, r5, r6, r7, r8, r9, r10, r11
    schedule_step 3, r6, r7, r4, r5, r10, r11, r8, r9
    add.w lr, lr, #32
    cmp.w lr, r12
    bne.w 2b
    strd r10, r11, [lr, #120]

    ldr.w constants, .Lconstants_address
    ldm sp, {a_low, a_high, r6, r7, r8, r9}
    eor.w r10, r6, r8
    eor.w r11, r7, r9
    variable ldr, e_low, e_high, 4, 0
    add.w words, sp, #.Lschedule
    .balign 4
3:  round 0, r2, r3, r10, r11
    round 1, r10, r11, r2, r3
    round 2, r2, r3, r10, r11
    round 3, r10, r11, r2, r3
    add.w constants, constants, #32
    add.w words, words, #32
    add.w r0, sp, #.Lstate
    cmp.w words, r0
    bne.w 3b

    /* Step 4 */
    variable str, a_low, a_high, 0, 0
    variable str, e_low, e_high, 4, 0
    ldr.w lr, [words]
    .rept 4
    pop {r0-r3}
    ldm lr, {r4-r7}
    adds r4, r0
    adcs r5, r1
    adds r6, r2
    adcs r7, r3
    stm lr!, {r4-r7}
    .endr
    add sp, #(.Lstate - .Lschedule + 4)
    pop {r4-r11, pc}

    .balign 4
.Lconstants_address:
    .word pqb_sha512_k
end_function pqb_sha512_block
