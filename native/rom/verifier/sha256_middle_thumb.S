/* The guarded SHA-256 of image_once.h in Thumb-2. sha256_middle.c is its portable form.
 *
 * The stack pointer stays where it is, unlike that of sha256_thumb.S, and each word of the chaining
 * value has a load of its own. So no pointer that is left unset can lead it to other bytes. */
#include "image_once.h"
#include "sha256_thumb.h"

/* The frame: the schedule, the chaining value, and then the four arguments. */
    .set .Lchain, 256
    .set .Lstate, 292
    .set .Lblock, 296
    .set .Lcount, 300
    .set .Lrecord, 304

.macro load_chain first, words:vararg
    .set .Lat, .Lchain + 4 * \first
    .irp word, \words
    ldr \word, [sp, #.Lat]
    .set .Lat, .Lat + 4
    .endr
.endm

/* Step 4, for half of the working variables. */
.macro add_to_chain first, w, x, y, z
    load_chain \first, r0, r1, r2, r3
    add \w, r0
    add \x, r1
    add \y, r2
    add \z, r3
    strd \w, \x, [sp, #(.Lchain + 4 * \first)]
    strd \y, \z, [sp, #(.Lchain + 4 * \first + 8)]
.endm

/* r0 points at these sixteen words, and lr just before their constants. */
.macro guarded_round t, a, b, c, d, e, f, g, h, ab, bc
    ldr.w \ab, [r0, #(4 * \t)]
    ldr.w r1, [lr, #(4 * \t + 4)]
    add.w \h, \h, \ab
    add.w \h, \h, r1
    round \a, \b, \c, \d, \e, \f, \g, \h, \ab, \bc
.endm

.macro eight_guarded_rounds t
    guarded_round (\t+0), r4,  r5,  r6,  r7,  r8,  r9,  r10, r11, r2, r3
    guarded_round (\t+1), r11, r4,  r5,  r6,  r7,  r8,  r9,  r10, r3, r2
    guarded_round (\t+2), r10, r11, r4,  r5,  r6,  r7,  r8,  r9,  r2, r3
    guarded_round (\t+3), r9,  r10, r11, r4,  r5,  r6,  r7,  r8,  r3, r2
    guarded_round (\t+4), r8,  r9,  r10, r11, r4,  r5,  r6,  r7,  r2, r3
    guarded_round (\t+5), r7,  r8,  r9,  r10, r11, r4,  r5,  r6,  r3, r2
    guarded_round (\t+6), r6,  r7,  r8,  r9,  r10, r11, r4,  r5,  r2, r3
    guarded_round (\t+7), r5,  r6,  r7,  r8,  r9,  r10, r11, r4,  r3, r2
.endm

/* Gathers in r3 the bits in which four words at r0 differ from the block's. */
.macro compare_four offset
    ldm r0!, {r8-r11}
    load_big_endian \offset, r4, r5, r6, r7
    eor r4, r8
    eor r5, r9
    eor r6, r10
    eor r7, r11
    .irp word, r4, r5, r6, r7
    orrs r3, \word
    .endr
.endm

function pqb_sha256_middle
    push {r0-r11, lr}
    sub sp, #.Lstate
    frame (.Lstate + 52)
    str r1, [r3, #.Lrecord_begin]
    ldm r0, {r4-r11}
    add r0, sp, #.Lchain
    stm r0, {r4-r11}
    load_chain 0, r4, r5, r6, r7, r8, r9, r10, r11
    stm r3, {r4-r11}

.Lnext_block:
    ldr r1, [sp, #.Lblock]
    load_big_endian 0, r4, r5, r6, r7, r8, r9, r10, r11
    stm sp, {r4-r11}
    load_big_endian 32, r4, r5, r6, r7, r8, r9, r10, r11
    whole_schedule
    str.w r11, [sp, #252]
    sub r0, #192
    cmp sp, r0
    bne.w .Ltrap

    ldr.w lr, .Lconstants_address
    load_chain 0, r4, r5, r6, r7, r8, r9, r10, r11
    eor.w r3, r5, r6
    mov.w r12, #4
    .balign 4
2:  eight_guarded_rounds 0
    eight_guarded_rounds 8
    add.w r0, r0, #64
    add.w lr, lr, #64
    subs.w r12, r12, #1
    bne.w 2b
    ldr r1, .Lconstants_address
    sub r0, #256
    sub lr, #256
    cmp sp, r0
    bne.w .Lreturn
    cmp lr, r1
    bne.w .Lreturn
    add_to_chain 0, r4, r5, r6, r7
    add_to_chain 4, r8, r9, r10, r11

    ldr r1, [sp, #.Lblock]
    mov r0, sp
    movs r3, #0
    .irp offset, 0, 16, 32, 48
    compare_four \offset
    .endr
    bne .Lreturn
    ldr r2, [sp, #.Lcount]
    adds r1, #64
    subs r2, #1
    strd r1, r2, [sp, #.Lblock]
    bne.w .Lnext_block

    ldr r0, [sp, #.Lstate]
    ldr r3, [sp, #.Lrecord]
    load_chain 0, r4, r5, r6, r7, r8, r9, r10, r11
    stm r0, {r4-r11}
    str r1, [r3, #.Lrecord_end]
    adds r3, #.Lrecord_after
    stm r3, {r4-r11}
.Lreturn:
    /* If the stack pointer were not restored, this word would be the return address. */
    movs r0, #0
    str r0, [sp, #32]
    add sp, #(.Lrecord + 4)
    pop {r4-r11, pc}
.Ltrap:
    udf #0

    .balign 4
.Lconstants_address:
    .word pqb_sha256_k - 4
end_function pqb_sha256_middle
