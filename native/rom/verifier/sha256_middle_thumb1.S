/* The guarded SHA-256 of image_once.h in the first Thumb. sha256_middle.c is its portable form.
 *
 * Each word of the chaining value has a load of its own, from the stack pointer. So no pointer that is
 * left unset can lead it to other bytes. */
#include "image_once.h"
#include "sha256_thumb1.h"

/* The frame: the schedule, the chaining value, and then the four arguments. */
    .set .Lchain, 256
    .set .Lstate, 292
    .set .Lblock, 296
    .set .Lcount, 300
    .set .Lrecord, 304

.macro load_chain word, place
    ldr \word, [sp, #(.Lchain + 4 * \place)]
.endm

.macro load_high_chain word, place
    load_chain r4, \place
    mov \word, r4
.endm

/* Step 4, for one working variable. */
.macro add_to_chain word, place
    load_chain r4, \place
    add r4, \word
    str r4, [sp, #(.Lchain + 4 * \place)]
.endm

/* Copies the chaining value to where `out` points, and moves `out` on. */
.macro store_chain out
    .irp first, 0, 4
    load_chain r4, \first
    load_chain r5, (\first+1)
    load_chain r6, (\first+2)
    load_chain r7, (\first+3)
    stmia \out!, {r4-r7}
    .endr
.endm

/* A conditional branch does not reach the end. */
.macro return_unless_equal
    beq 9f
    b .Lreturn
9:
.endm

.macro trap_unless_equal
    beq 9f
    udf #0
9:
.endm

function pqb_sha256_middle
    save_registers r0-r3
    sub sp, #.Lstate
    frame (.Lstate + 52)
    str r1, [r3, #.Lrecord_begin]
    add r2, sp, #.Lchain
    .rept 2
    ldmia r0!, {r4-r7}
    stmia r2!, {r4-r7}
    .endr
    store_chain r3

.Lnext_block:
    ldr r1, [sp, #.Lblock]
    mov r0, sp
    load_block
    whole_schedule
    subs r0, #192
    cmp sp, r0
    trap_unless_equal

    movs words, r0
    ldr constants, .Lconstants_address
    load_chain a, 0
    load_chain e, 4
    load_chain r3, 1
    mov r8, r3
    load_high_chain r9, 2
    eors r3, r4
    load_high_chain r10, 3
    load_high_chain r11, 5
    load_high_chain r12, 6
    load_high_chain lr, 7
    all_rounds
    /* The rounds end when `words` is in its place, unless their branch was lost. */
    add r4, sp, #256
    cmp words, r4
    return_unless_equal
    ldr r4, .Lconstants_end
    cmp constants, r4
    return_unless_equal
    add_to_chain a, 0
    add_to_chain r10, 1
    add_to_chain r8, 2
    add_to_chain r9, 3
    add_to_chain e, 4
    add_to_chain lr, 5
    add_to_chain r11, 6
    add_to_chain r12, 7

    ldr r1, [sp, #.Lblock]
    mov r0, sp
    add r7, sp, #64
5:  ldmia r0!, {r3-r6}
    .irp word, r3, r4, r5, r6
    mov r8, \word
    next_word \word
    cmp \word, r8
    bne .Lreturn
    .endr
    cmp r0, r7
    bne 5b
    ldr r2, [sp, #.Lcount]
    str r1, [sp, #.Lblock]
    subs r2, #1
    str r2, [sp, #.Lcount]
    beq 6f
    b .Lnext_block

6:  ldr r0, [sp, #.Lstate]
    ldr r3, [sp, #.Lrecord]
    store_chain r0
    str r1, [r3, #.Lrecord_end]
    adds r3, #.Lrecord_after
    store_chain r3
.Lreturn:
    /* If the stack pointer were not restored, this word would be the return address. */
    movs r0, #0
    str r0, [sp, #32]
    add sp, #(.Lrecord + 4)
    restore_and_return

    .balign 4
.Lconstants_address:
    .word pqb_sha256_k
.Lconstants_end:
    .word pqb_sha256_k + 256
end_function pqb_sha256_middle
