/* SHA-256 (FIPS 180-4) in Thumb-2, for the speed build. sha256_speed.c is its portable form. */
#include "sha256_thumb.h"

function pqb_sha256_words
    push {r0, r4-r11, lr}
    sub sp, #256
    frame 296
    mov r0, sp
    ldm r1!, {r4-r11}
    stm r0!, {r4-r11}
    ldm r1, {r4-r11}
    b.w .Lcompress
end_function pqb_sha256_words

function pqb_sha256_block
    push {r0, r4-r11, lr}
    sub sp, #256
    frame 296
    mov r0, sp
    load_big_endian r4, r5, r6, r7, r8, r9, r10, r11
    stm r0!, {r4-r11}
    adds r1, #32
    load_big_endian r4, r5, r6, r7, r8, r9, r10, r11

/* The stack has room for the schedule, and above that the state's address. The first eight words
 * are in it, and r0 points past them. The next eight are in r4 to r11. */
.Lcompress:
    stm r0, {r4-r10}
    mov r0, sp
    ldr r1, [sp]
    schedule_until 192

    ldr.w lr, .Lconstants_address
    ldr r0, [sp, #256]
    str.w r11, [sp, #252]
    ldm r0, {r4-r11}
    eor.w r3, r5, r6
    rounds_to_the_end

    /* Step 4 */
    ldr.w lr, [sp], #4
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
    pop {r4-r11, pc}

    .balign 4
.Lconstants_address:
    .word pqb_sha256_k - 4
end_function pqb_sha256_block
