/* SHA-256 (FIPS 180-4) in Thumb-2, for the speed build. sha256_speed.c is its portable form. */
#include "sha256_thumb.h"

/* Above the schedule, the frame has the addresses of the state, the next block and the end. */
    .set .Lstate, 256
    .set .Lnext, 260

function pqb_sha256_words
    mov r2, r1
    push {r0-r2, r4-r11, lr}
    sub sp, #256
    frame 304
    ldm r1!, {r4-r11}
    stm sp, {r4-r11}
    ldm r1, {r4-r11}
    b.w .Lcompress
end_function pqb_sha256_words

function pqb_sha256_block
    movs r2, #1
    b.w pqb_sha256_blocks
end_function pqb_sha256_block

function pqb_sha256_blocks
    add.w r2, r1, r2, lsl #6
    push {r0-r2, r4-r11, lr}
    frame 304
end_function pqb_sha256_blocks

/* The function above runs on into this loop, which has a name so that its turns can be counted. */
local_function sha256_next_block
    sub sp, #256
    frame 304
    load_big_endian 0, r4, r5, r6, r7, r8, r9, r10, r11
    stm sp, {r4-r11}
    load_big_endian 32, r4, r5, r6, r7, r8, r9, r10, r11
    adds r1, #64
    str r1, [sp, #.Lnext]
.Lcompress:
    whole_schedule

    ldr.w lr, .Lconstants_address
    ldr r0, [sp, #.Lstate]
    str.w r11, [sp, #252]
    ldm r0, {r4-r11}
    eor.w r3, r5, r6
    rounds_to_the_end

    /* Step 4 */
    ldr.w lr, [sp]
    ldm lr, {r0-r3}
    add r4, r0
    add r5, r1
    add r6, r2
    add r7, r3
    stm lr!, {r4-r7}
    ldm lr, {r0-r3}
    add r8, r0
    add r9, r1
    add r10, r2
    add r11, r3
    stm lr, {r8-r11}
    ldrd r1, r2, [sp, #4]
    cmp r1, r2
    bne.w sha256_next_block
    add sp, #12
    pop {r4-r11, pc}

    .balign 4
.Lconstants_address:
    .word pqb_sha256_k - 4
end_function sha256_next_block
