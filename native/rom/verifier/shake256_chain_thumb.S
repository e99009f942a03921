/* The chain of shake256_chain.h in Thumb-2. shake256_chain.c is its portable form.
 *
 * The run is interleaved once, in place. Each step's input is then put together in that form, from the
 * run and from the result of the step before. */
#include "keccak_thumb.h"
#include "pqboot_config.h"

    .set .Lvalue_lanes, PQB_MAX_N / 8
    .set .Lhead_lanes, .Lvalue_lanes + 4 /* the seed and the address */
    .set .Lrun_lanes, .Lhead_lanes + .Lvalue_lanes

/* The frame: the scratch of the rounds, the state, and the three arguments. */
    .set .Lrun, .Lscratch_bytes + 200
    .set .Lstep, .Lrun + 4

/* As `lag`, for a lane by its number. */
.macro lag_of out, lane, half
    .set .Lx, (\lane) % 5
    .set .Ly, (\lane) / 5
    lag \out, .Lx, .Ly, \half
.endm

.macro rotate_right word, bits
    .if (\bits) & 31
    ror \word, \word, #((\bits) & 31)
    .endif
.endm

/* Moves a lane of the result to where the value goes, whose lag is another. */
.macro move_lane lane
    ldrd r4, r5, [state, #(8 * \lane)]
    .irp half, 0, 1
    lag_of .Lold_lag, \lane, \half
    lag_of .Lnew_lag, (.Lhead_lanes+\lane), \half
    .set .Lturn\half, .Lnew_lag - .Lold_lag
    .endr
    rotate_right r4, .Lturn0
    rotate_right r5, .Lturn1
    strd r4, r5, [state, #(8 * (.Lhead_lanes + \lane))]
.endm

/* Does `op` at `pointer` with so many lanes, at most four, in r4 onward. */
.macro on_lanes op, pointer, lanes
    .if \lanes == 1
    \op \pointer!, {r4-r5}
    .elseif \lanes == 2
    \op \pointer!, {r4-r7}
    .elseif \lanes == 3
    \op \pointer!, {r4-r9}
    .elseif \lanes == 4
    \op \pointer!, {r4-r11}
    .endif
.endm

/* From r1 to r3, both of which move on. */
.macro copy_lanes lanes
    .rept (\lanes) / 4
    on_lanes ldm, r1, 4
    on_lanes stm, r3, 4
    .endr
    .set .Lrest, (\lanes) % 4
    on_lanes ldm, r1, .Lrest
    on_lanes stm, r3, .Lrest
.endm

/* Adds the step's number in r2 to the lane in r4 and r5, whose top byte it is. So its even bits are the
 * top four of half 0, and its odd bits those of half 1. */
.macro add_step
    orr r2, r2, r2, lsl #15
    and r2, r2, #0x00550055
    orr r2, r2, r2, lsr #1
    and r2, r2, #0x33333333
    orr r2, r2, r2, lsr #2
    and r6, r2, #0x0000000f
    and r7, r2, #0x000f0000
    lag_of .Llag, (.Lhead_lanes-1), 0
    add_rotated r4, r6, (4+.Llag)
    lag_of .Llag, (.Lhead_lanes-1), 1
    add_rotated r5, r7, (20+.Llag)
.endm

.macro add_rotated word, bits, right
    .if (\right) & 31
    eor \word, \word, \bits, ror #((\right) & 31)
    .else
    eor \word, \word, \bits
    .endif
.endm

function pqb_shake256_chain
    push {r0-r2, r4-r11, lr}
    sub sp, #.Lrun
    frame (48 + .Lrun)
    movs r1, #.Lrun_lanes
    bl pqb_keccak_interleave
    add r1, state, #(8 * .Lhead_lanes)
    add state, sp, #.Lscratch_bytes
    add r3, state, #(8 * .Lhead_lanes)
    copy_lanes .Lvalue_lanes
    ldr r2, [sp, #.Lstep]
    b 2f

1:  .set .Llane, 0
    .rept .Lvalue_lanes
    move_lane .Llane
    .set .Llane, .Llane + 1
    .endr
2:  ldr r1, [sp, #.Lrun]
    mov r3, state
    copy_lanes (.Lhead_lanes-1)
    ldm r1, {r4-r5}
    add_step
    stm r3!, {r4-r5}

    /* The padding begins with 0x1f (FIPS 202, appendix B.2), which has three even bits and two odd. */
    adds r3, #(8 * .Lvalue_lanes)
    movs r1, #7
    movs r2, #3
    lag_of .Llag, .Lrun_lanes, 0
    rotate_right r1, .Llag
    lag_of .Llag, .Lrun_lanes, 1
    rotate_right r2, .Llag
    stm r3!, {r1-r2}
    .irp word, r4, r5, r6, r7
    movs \word, #0
    .endr
    .rept (24 - .Lrun_lanes) / 2
    stm r3!, {r4-r7}
    .endr
    end_padding r1

    cmp r4, #1 /* This clears the carry, since the value lies in plane 0. */
    bl pqb_keccak_rounds
    ldrd r2, r3, [sp, #.Lstep]
    adds r2, #1
    str r2, [sp, #.Lstep]
    cmp r2, r3
    blo 1b

    movs r1, #.Lvalue_lanes
    ldr r2, [sp, #.Lrun]
    adds r2, #(8 * .Lhead_lanes)
    bl pqb_keccak_deinterleave
    add sp, #(.Lrun + 12)
    pop {r4-r11, pc}
end_function pqb_shake256_chain
