/* The schedule and the rounds of SHA-256 (FIPS 180-4), as macros for the first Thumb.
 *
 * Most instructions reach only r0 to r7, but a move or an addition reaches the other six registers
 * too, in half the time of a load. So those hold the six working variables that are not rotated. */
#include "thumb.h"

/* Saves r8 to r11 as well as the low registers, and below them `arguments`. */
.macro save_registers arguments
    push {r4-r7, lr}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {\arguments, r4-r7}
.endm

.macro restore_and_return
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    pop {r4-r7, pc}
.endm

/* Loads a big-endian word (section 3.1) from r1, which may have any alignment, and moves r1 on. It
 * spoils r2. */
.macro next_word word
    ldrb \word, [r1]
    .irp byte, 1, 2, 3
    ldrb r2, [r1, #\byte]
    lsls \word, \word, #8
    orrs \word, r2
    .endr
    adds r1, #4
.endm

/* For the instruction that sets the bound of a loop which writes to the stack. If that were skipped,
 * the bound would be a word from the block before, and the image could overwrite a return address. */
.macro twice instruction:vararg
    \instruction
    \instruction
.endm

/* Copies the block at r1 to r0, which is the stack pointer. */
.macro load_block
    twice add r4, sp, #64
1:  next_word r6
    next_word r7
    stmia r0!, {r6, r7}
    cmp r0, r4
    bne 1b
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

/* The first sixteen words are on the stack, and the last two of them are in r6 and r7 too. r0 ends
 * sixteen words before the schedule does. */
.macro whole_schedule
    mov r10, r6
    mov r11, r7
    ldr r1, [sp]
    mov r8, r1
    add r0, sp, #(4 * 48)
    twice mov r12, r0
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

/* The registers are back in their places after six rounds, and 64 is four more than ten times that. So
 * b, c and d begin in r8, r9 and r10, and end in r10, r8 and r9. f, g and h begin in r11, r12 and lr,
 * and end in lr, r11 and r12. r3 must hold b ^ c. */
.macro all_rounds
3:  round r8,  r10, r11, r12, lr,  r2, r3
    round r10, r9,  lr,  r11, r12, r3, r2
    round r9,  r8,  r12, lr,  r11, r2, r3
    round r8,  r10, r11, r12, lr,  r3, r2
    add sum, sp, #256
    cmp words, sum
    beq 4f
    round r10, r9,  lr,  r11, r12, r2, r3
    round r9,  r8,  r12, lr,  r11, r3, r2
    b 3b
4:
.endm
