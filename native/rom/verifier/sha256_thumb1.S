/* SHA-256 (FIPS 180-4) in the first Thumb, as on a Cortex-M0+, for the speed build. sha256_speed.c is
 * its portable form.
 *
 * Most instructions reach only r0 to r7, but a move or an addition reaches the other six registers
 * too, in half the time of a load. So those hold the six working variables that are not rotated. */
#include "thumb.h"

/* The frame: the schedule, the state's address, and r8 to r11. */
    .set .Lstate, 4 * 64

.macro enter
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r0, r4-r7}
    sub sp, #.Lstate
    frame (40 + .Lstate)
    mov r0, sp
.endm

/* ---- The schedule: section 6.2.2, step 1 ---- */

/* Section 4.1.2: out = ((in rotated by `first`) ^ in) rotated by `second`, ^ (in >> shift). The two
 * rotations are in registers, and `in` is spoiled. */
.macro small_sigma out, in, first, second, shift
    movs \out, \in
    rors \out, \first
    eors \out, \in
    rors \out, \second
    lsrs \in, \in, #\shift
    eors \out, \in
.endm

/* Makes word `t` of these four, where r0 points sixteen words before the first. `old` has the word
 * that is 16 back, and `next` gets the one after it. `new` has the word that is 2 back, and gets the
 * result. */
.macro schedule_step t, old, next, new
    ldr r1, [r0, #(4 * \t + 4)]
    mov \next, r1
    small_sigma r2, r1, r4, r5, 3
    mov r1, \new
    small_sigma r3, r1, r6, r7, 10
    ldr r1, [r0, #(4 * \t + 36)]
    adds r2, r3
    adds r2, r1
    add r2, \old
    str r2, [r0, #(4 * \t + 64)]
    mov \new, r2
.endm

/* ---- The rounds: step 3 ---- */

a         .req r0
e         .req r1
sum       .req r4  /* T1, and then T1 + T2 */
bits      .req r5  /* of a rotation, or else a value in passing */
words     .req r6
constants .req r7

/* Adds to `sum` three rotations of `in`, each within the next. The first is by `bits` as it is. */
.macro add_big_sigma in, second, third, spare
    movs \spare, \in
    rors \spare, bits
    eors \spare, \in
    movs bits, #\second
    rors \spare, bits
    eors \spare, \in
    movs bits, #\third
    rors \spare, bits
    adds sum, \spare
.endm

/* The new b and f take the places of d and h. Maj is b ^ ((a ^ b) & (b ^ c)), and this round's a ^ b,
 * which it leaves in `ab`, is the next one's `bc`. The two halves of Ch share no bit, so they add. */
.macro round b, d, f, g, h, ab, bc
    ldmia words!, {sum}
    ldmia constants!, {bits}
    adds sum, bits
    add sum, \h
    mov \ab, \f
    ands \ab, e
    adds sum, \ab
    mov \ab, \g
    bics \ab, e
    adds sum, \ab
    movs bits, #13
    add_big_sigma e, 14, 11, \ab /* by 11, 25 and 38, which is 6 */
    mov \h, e
    mov e, \d
    adds e, sum
    add_big_sigma a, 12, 22, \ab /* by 22, 34 and 45, which are 2 and 13 */
    mov \d, a
    mov bits, \b
    movs \ab, a
    eors \ab, bits
    ands \bc, \ab
    eors \bc, bits
    adds a, sum, \bc
.endm

/* ---- The functions of hash.h and port.h ---- */

function pqb_sha256_words
    enter
    .rept 2
    ldmia r1!, {r2-r7}
    stmia r0!, {r2-r7}
    .endr
    ldmia r1!, {r4-r7}
    stmia r0!, {r4-r7}
    bl .Lcompress /* which does not return here. A branch might not reach it. */
end_function pqb_sha256_words

/* Words are big-endian (section 3.1), and the block may have any alignment. */
function pqb_sha256_block
    enter
    add r4, sp, #64
1:  .irp word, r6, r7
    ldrb \word, [r1]
    .irp byte, 1, 2, 3
    ldrb r2, [r1, #\byte]
    lsls \word, \word, #8
    orrs \word, r2
    .endr
    adds r1, #4
    .endr
    stmia r0!, {r6, r7}
    cmp r0, r4
    bne 1b

/* The first sixteen words are on the stack, and the last two of them are in r6 and r7 too. */
.Lcompress:
    mov r10, r6
    mov r11, r7
    ldr r1, [sp]
    mov r8, r1
    add r0, sp, #(4 * 48)
    mov r12, r0
    mov r0, sp
    movs r4, #(18 - 7)
    movs r5, #7
    movs r6, #(19 - 17)
    movs r7, #17
2:  schedule_step 0, r8, r9, r10
    schedule_step 1, r9, r8, r11
    schedule_step 2, r8, r9, r10
    schedule_step 3, r9, r8, r11
    adds r0, #16
    cmp r0, r12
    bne 2b

    ldr r7, [sp, #.Lstate]
    ldmia r7!, {r0, r3-r5}
    mov r8, r3
    mov r9, r4
    mov r10, r5
    eors r3, r4
    ldmia r7!, {r1, r4-r6}
    mov r11, r4
    mov r12, r5
    mov lr, r6
    mov words, sp
    ldr constants, .Lconstants_address

    /* The registers are back in their places after six rounds, and 64 is four more than ten times that. */
3:  round r8,  r10, r11, r12, lr,  r2, r3
    round r10, r9,  lr,  r11, r12, r3, r2
    round r9,  r8,  r12, lr,  r11, r2, r3
    round r8,  r10, r11, r12, lr,  r3, r2
    add sum, sp, #.Lstate
    cmp words, sum
    beq 4f
    round r10, r9,  lr,  r11, r12, r2, r3
    round r9,  r8,  r12, lr,  r11, r3, r2
    b 3b

    /* Step 4 */
4:  add sp, #.Lstate
    pop {r6}
    movs r7, r6
    ldmia r6!, {r2-r5}
    adds r2, a
    add r3, r10
    add r4, r8
    add r5, r9
    stmia r7!, {r2-r5}
    ldmia r6!, {r2-r5}
    adds r2, e
    add r3, lr
    add r4, r11
    add r5, r12
    stmia r7!, {r2-r5}
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}

    .balign 4
.Lconstants_address:
    .word pqb_sha256_k
end_function pqb_sha256_block
