/* SHA-256 (FIPS 180-4) in the first Thumb, as on a Cortex-M0+, for the speed build. sha256_speed.c is
 * its portable form. */
#include "sha256_thumb1.h"

/* The frame: the schedule, the state's address, and r8 to r11. */
    .set .Lstate, 4 * 64

.macro enter
    save_registers r0
    sub sp, #.Lstate
    frame (40 + .Lstate)
    mov r0, sp
.endm

/* The two share a section, so that a branch is sure to reach from one into the other. */
function pqb_sha256_words
    enter
    .rept 2
    ldmia r1!, {r2-r7}
    stmia r0!, {r2-r7}
    .endr
    ldmia r1!, {r4-r7}
    stmia r0!, {r4-r7}
    b .Lcompress
end_function pqb_sha256_words

    .global pqb_sha256_block
local_function pqb_sha256_block
    enter
    load_block
.Lcompress:
    whole_schedule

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
    all_rounds

    /* Step 4 */
    add sp, #.Lstate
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
    restore_and_return

    .balign 4
.Lconstants_address:
    .word pqb_sha256_k
end_function pqb_sha256_block
