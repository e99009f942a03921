/* Keccak-f[1600] (FIPS 202) in Thumb-2, for the speed build. keccak_speed.c is its portable form.
 *
 * Three known methods are combined. The first two are from Bertoni et al., "Keccak implementation
 * overview", and the last from Adomnicai, "An update on Keccak performance on ARMv7-M".
 *
 *   Bit interleaving. Half 0 of a lane has its even bits and half 1 its odd ones, so that rotating
 *   a lane is rotating two words. An odd offset also exchanges them.
 *
 *   No second state. Each result of chi goes where the input from the same column was. Words so
 *   wander within their columns, and are all home after four rounds, which make one loop.
 *
 *   Lazy rotation. rho is never done. A word lags by the rotation that it is owed, and whichever
 *   instruction uses it makes up the difference in its shifted operand.
 *
 * The assembler works out every place and lag. Loads come in runs, where all but the first take one
 * cycle. An instruction that lies across two words may cost another, so those of a round are 32
 * bits wide, or come in pairs. */
#include "keccak_thumb.h"

b0    .req r1   /* five words on their way through chi */
b1    .req r2
b2    .req r3
b3    .req r4
b4    .req r5
t     .req r6
d0_0  .req r7   /* theta's D[x], by half */
d0_1  .req r8
d2_0  .req r9
d2_1  .req r10
d1_h  .req r11  /* of these three there is room for one half at a time */
d3_h  .req r12
d4_h  .req lr

/* The scratch: the halves of D that must wait, the address of the constant of the last round that
 * ended a loop or is ending it, and the return address. */
    .set .Ld1_1, 0
    .set .Ld3_0, 4
    .set .Ld3_1, 8
    .set .Ld4_0, 12
    .set .Ld4_1, 16
    .set .Lconstants, 20
    .set .Lback, 24

/* Where a word lies after so many rounds. Plane y is made from the lanes (x, x + 2y). */
.macro place out, x, y, half, rounds
    .set .Lat_y, \y
    .set .Lat_half, \half
    .rept \rounds
    .set .Lat_y, (\x + 2 * .Lat_y) % 5
    rho .Loffset, \x, .Lat_y
    .set .Lat_half, .Lat_half ^ (.Loffset & 1)
    .endr
    .set \out, 8 * (\x + 5 * .Lat_y) + 4 * .Lat_half
.endm

/* ---- One round. .Lround counts those before it in the loop. ---- */

/* out = first `op` (second rotated left) */
.macro rotated op, out, first, second, left
    .if (\left) & 31
    \op\().w \out, \first, \second, ror #(-(\left) & 31)
    .else
    \op\().w \out, \first, \second
    .endif
.endm

/* A load from the state can be 16 bits wide if its register is below r8 and its offset below 128.
 * Pass 0 of a run counts those. Pass 1 makes an even number of them, and pass 2 makes the rest. */
.macro load out, offset
    .set .Lnarrow, (1 - \offset / 128)
    .irp wide, d0_1, d2_0, d2_1, d3_h, d4_h
    .ifc \out, \wide
    .set .Lnarrow, 0
    .endif
    .endr
    .set .Lseen, .Lseen + .Lnarrow
    .if .Lpass == 0
    .set .Lpaired, .Lseen & ~1
    .elseif .Lnarrow && (.Lseen <= .Lpaired)
    .if .Lpass == 1
    ldr.n \out, [state, #\offset]
    .endif
    .elseif .Lpass == 2
    ldr.w \out, [state, #\offset]
    .endif
.endm

/* Loads the words at .Lplace0 to .Lplace4, but for any whose register is left blank. */
.macro load_run out0, out1, out2, out3, out4
    .irp pass, 0, 1, 2
    .set .Lpass, \pass
    .set .Lseen, 0
    load \out0, .Lplace0
    load \out1, .Lplace1
    load \out2, .Lplace2
    .ifnb \out3
    load \out3, .Lplace3
    .endif
    load \out4, .Lplace4
    .endr
.endm

.macro add_to_parity c, word, x, y, half
    lag .Llag, \x, \y, \half
    rotated eor, \c, \c, \word, (.Llag-.Lparity_lag)
.endm

/* A half of C[x]: Algorithm 1, step 1. Half 0 is brought up to date, so that no D will lag, and
 * half 1 lags by .Lodd_lag. */
.macro parity c, x, half
    .irp y, 0, 1, 2, 3, 4
    place .Lplace\y, \x, \y, \half, .Lround
    .endr
    load_run \c, b0, b1, b2, b3
    lag .Lparity_lag, \x, 0, \half
    add_to_parity \c, b0, \x, 1, \half
    add_to_parity \c, b1, \x, 2, \half
    add_to_parity \c, b2, \x, 3, \half
    add_to_parity \c, b3, \x, 4, \half
    .if \half
    .set .Lodd_lag, .Lparity_lag
    .elseif .Lparity_lag
    ror.w \c, \c, #(32 - .Lparity_lag)
    .endif
.endm

/* The same for a half 1 whose word from plane 3 the round before has left in `c`. */
.macro kept_parity c, x
    .irp y, 0, 1, 2, 4
    place .Lplace\y, \x, \y, 1, .Lround
    .endr
    load_run b0, b1, b2, , b3
    lag .Lparity_lag, \x, 3, 1
    add_to_parity \c, b0, \x, 0, 1
    add_to_parity \c, b1, \x, 1, 1
    add_to_parity \c, b2, \x, 2, 1
    add_to_parity \c, b3, \x, 4, 1
    .set .Lodd_lag, .Lparity_lag
.endm

/* The halves of D[x], from C[x - 1] and the other half of C[x + 1]: step 2. */
.macro effect_0 d, before, after
    rotated eor, \d, \before, \after, (.Lodd_lag+1)
.endm

.macro effect_1 d, before, after
    rotated eor, \d, \after, \before, .Lodd_lag
.endm

/* In this order each parity is used by the D before it and the D after it, and can then go. */
.macro theta_effects
    parity b4, 0, 0
    place .Lresult_at, 0, 3, 1, .Lround
    kept_parity d3_h, 2
    store_result
    effect_0 d1_h, b4, d3_h
    parity d0_0, 4, 0
    effect_1 d3_h, d3_h, d0_0
    kept_parity d2_1, 1
    str.w d3_h, [sp, #.Ld3_1]
    effect_0 d0_0, d0_0, d2_1
    parity d4_h, 3, 0
    effect_1 d2_1, d2_1, d4_h
    kept_parity t, 0
    effect_0 d4_h, d4_h, t
    parity d2_0, 2, 0
    str.w d4_h, [sp, #.Ld4_0]
    effect_1 t, t, d2_0
    kept_parity d0_1, 4
    str.w t, [sp, #.Ld1_1]
    effect_0 t, d2_0, d0_1
    parity d2_0, 1, 0
    str.w t, [sp, #.Ld3_0]
    effect_1 d0_1, d0_1, d2_0
    parity t, 3, 1
    effect_1 b4, t, b4
    str.w b4, [sp, #.Ld4_1]
    effect_0 d2_0, d2_0, t
.endm

/* Sets .Lin_y and .Lin_half to the word that column x gives to this half of plane y. */
.macro source x, y, half
    .set .Lin_y, (\x + 2 * \y) % 5
    rho .Loffset, \x, .Lin_y
    .set .Lin_half, \half ^ (.Loffset & 1)
.endm

/* Step 3, which also brings the word up to date. */
.macro add_effect b, d_0, d_1, x, y, half
    source \x, \y, \half
    lag .Llag, \x, .Lin_y, .Lin_half
    .if .Lin_half
    rotated eor, \b, \d_1, \b, .Llag
    .else
    rotated eor, \b, \d_0, \b, .Llag
    .endif
.endm

/* A load straight after a store waits a cycle, so the store of `t` is put off while it can be. */
.macro store_result from=t
    .if .Lresult_at >= 0
    str.w \from, [state, #.Lresult_at]
    .endif
    .set .Lresult_at, -1
.endm

/* One word of Algorithm 4, which lags as `own` does. */
.macro chi own, next, last, x, y, half, kept=t, spare=t
    store_result \spare
    .set .Lnext_x, (\x + 1) % 5
    .set .Llast_x, (\x + 2) % 5
    lag .Lown_lag, \x, \y, \half
    lag .Lnext_lag, .Lnext_x, \y, \half
    lag .Llast_lag, .Llast_x, \y, \half
    rotated bic, \spare, \last, \next, (.Lnext_lag-.Llast_lag)
    place .Lresult_at, \x, \y, \half, (.Lround+1)
    .if \y == 3 && \half == 1 /* the last of the round, for kept_parity */
    rotated eor, \kept, \own, t, (.Llast_lag-.Lown_lag)
    .if \x > 0
    str.w \kept, [state, #.Lresult_at]
    .set .Lresult_at, -1
    .endif
    .elseif \x == 0 && \y == 0 /* iota, whose constant is in `t`. Lane (0, 0) never lags. */
    eor.w t, t, \own
    rotated eor, t, t, \spare, .Llast_lag
    .else
    rotated eor, \spare, \own, \spare, (.Llast_lag-.Lown_lag)
    .endif
.endm

/* Half of plane y. `from0` to `from4` take the words of columns 0 to 4, which pi puts in b0 to b4.
 * `d` is a register that must first fetch the other half of its D from `slot`.
 *
 * Plane 0 fetches its round constant in the same run of loads, into `t`. Its `spare` is then d4_h,
 * which the next half plane fetches anew. */
.macro half_plane_from from0, from1, from2, from3, from4, y, half, d, slot, spare=t
    .if \y == 0
    store_result
    ldr.w t, [sp, #.Lconstants]
    .endif
    .irp x, 0, 1, 2, 3, 4
    source \x, \y, \half
    place .Lplace\x, \x, .Lin_y, .Lin_half, .Lround
    .endr
    load_run \from0, \from1, \from2, \from3, \from4
    .ifnb \d
    ldr.w \d, [sp, #\slot]
    .endif
    .if \y == 0
    ldr.w t, [t, #(8 * ((.Lround + 1) % 4) + 4 * \half)]
    .endif
    add_effect \from0, d0_0, d0_1, 0, \y, \half
    add_effect \from1, d1_h, d1_h, 1, \y, \half
    add_effect \from2, d2_0, d2_1, 2, \y, \half
    add_effect \from3, d3_h, d3_h, 3, \y, \half
    add_effect \from4, d4_h, d4_h, 4, \y, \half
    chi b4, b0, b1, 4, \y, \half, d0_1, \spare
    chi b3, b4, b0, 3, \y, \half, t, \spare
    chi b2, b3, b4, 2, \y, \half, d3_h, \spare
    chi b1, b2, b3, 1, \y, \half, d2_1, \spare
    chi b0, b1, b2, 0, \y, \half, t, \spare
.endm

.macro half_plane y, half, d, slot
    .if \y == 0
    half_plane_from b0, b1, b2, b3, b4, \y, \half, \d, \slot, d4_h
    .elseif \y == 1
    half_plane_from b2, b3, b4, b0, b1, \y, \half, \d, \slot
    .elseif \y == 2
    half_plane_from b4, b0, b1, b2, b3, \y, \half, \d, \slot
    .elseif \y == 3
    half_plane_from b1, b2, b3, b4, b0, \y, \half, \d, \slot
    .else
    half_plane_from b3, b4, b0, b1, b2, \y, \half, \d, \slot
    .endif
.endm

/* In this order, the halves that are needed of D[1], D[3] and D[4] change one at a time. */
.macro round
    theta_effects
    .if .Lround == 3
    ldr.w b0, [sp, #.Lconstants]
    adr.w b1, .Lowed - 8
    add.w b0, b0, #32
    str.w b0, [sp, #.Lconstants]
    teq.w b0, b1 /* No other instruction of the loop sets a flag, and this one leaves the carry. */
    beq.w .Llast_round
.Lall_planes:
    .endif
    half_plane 0, 0
    half_plane 4, 0, d4_h, .Ld4_1
    half_plane 1, 1
    half_plane 3, 0, d3_h, .Ld3_0
    half_plane 2, 1
    half_plane 0, 1, d1_h, .Ld1_1
    half_plane 1, 0, d4_h, .Ld4_0
    half_plane 4, 1
    half_plane 2, 0, d3_h, .Ld3_1
    half_plane 3, 1
.endm

/* ---- Lanes to halves, and back ---- */

low    .req r3
high   .req r4
lane   .req r5
offset .req r7
table  .req r12

/* Exchanges the bits of `high` under the mask with those of `low` that lie `distance` higher. Five
 * such steps, from a distance of 16 down to 1, leave the even bits in `low`. */
.macro exchange distance, mask
    eor t, high, low, lsr #\distance
    and t, t, #\mask
    eor.w high, high, t
    eor low, low, t, lsl #\distance
.endm

.macro exchange_halfwords
#ifdef __ARM_FEATURE_DSP
    pkhbt t, low, high, lsl #16
    pkhtb high, high, low, asr #16
    mov.w low, t
#else /* as on a Cortex-M3, and on some Cortex-M33s */
    lsr.w t, low, #16
    bfi low, high, #16, #16
    bfi high, t, #0, #16
#endif
.endm

/* These three are for assembly alone. They keep `state`, and may spoil every other register. They share
 * a section, within which the tables are near. */
    .section .text.pqb_keccak_rounds, "ax", %progbits
    .global pqb_keccak_rounds, pqb_keccak_interleave, pqb_keccak_deinterleave

/* All 24 rounds. If the carry is clear, then only plane 0 of the result is wanted. */
local_function pqb_keccak_rounds
    frame 0
    ldr.w b1, .Lconstants_address
    .irp x, 0, 1, 2, 4
    place .Lplace\x, \x, 3, 1, 0
    .endr
    load_run t, d2_1, d3_h, , d0_1
    strd b1, lr, [sp, #.Lconstants]
    b 2f

    .balign 4
.Lconstants_address:
    .word .Lround_constants - 8

2:  .set .Lround, 0
    .set .Lresult_at, -1
    .rept 4
    round
    .set .Lround, .Lround + 1
    .endr
    bne.w 2b
    place .Lresult_at, 0, 3, 1, 0
    store_result
    ldr.w pc, [sp, #.Lback]

.Llast_round:
    bcs.w .Lall_planes
    .set .Lround, 3
    half_plane 0, 0
    ldr.w d3_h, [sp, #.Ld3_0]
    ldr.w d4_h, [sp, #.Ld4_1]
    half_plane 0, 1, d1_h, .Ld1_1
    store_result
    ldr.w pc, [sp, #.Lback]
end_function pqb_keccak_rounds

/* These two take r1 lanes, at least one, from `state`. The second writes them at r2. Each ends with the
 * carry set. */
local_function pqb_keccak_interleave
    mov lane, state
    adr.w table, .Lowed
    .balign 4
1:  ldrb offset, [table], #1
    ldr low, [lane]
    ldr high, [lane, #4]
    exchange_halfwords
    exchange 8, 0x00ff00ff
    exchange 4, 0x0f0f0f0f
    exchange 2, 0x33333333
    exchange 1, 0x55555555
    lsrs t, offset, #1
    subs offset, t
    rors low, offset
    rors high, t
    stmia lane!, {low, high}
    subs r1, #1
    bne 1b
    bx lr
end_function pqb_keccak_interleave

local_function pqb_keccak_deinterleave
    mov lane, state
    adr.w table, .Lowed
    .balign 4
1:  ldrb offset, [table], #1
    ldr low, [lane]
    ldr high, [lane, #4]
    add.w lane, lane, #8
    rsb.w offset, offset, #0
    asrs t, offset, #1
    subs offset, t
    rors low, t
    rors high, offset
    exchange 1, 0x55555555
    exchange 2, 0x33333333
    exchange 4, 0x0f0f0f0f
    exchange 8, 0x00ff00ff
    exchange_halfwords
    stmia r2!, {low, high}
    subs r1, #1
    bne 1b
    bx lr
end_function pqb_keccak_deinterleave

/* Algorithms 5 and 6, by half. Bit 0 is the only even one that a constant can have, and bit
 * 2^j - 1 is bit 2^(j - 1) - 1 of half 1. */
.macro next_rc out
    .set \out, .Llfsr & 1
    .set .Llfsr, (.Llfsr << 1) ^ ((.Llfsr >> 7) * 0x171)
.endm

    .balign 4
    .type pqb_keccak_tables, %object
pqb_keccak_tables:
.Lround_constants:
    .set .Llfsr, 1
    .rept 24
    next_rc .Leven
    .set .Lodd, 0
    .irp bit, 0, 1, 3, 7, 15, 31
    next_rc .Lbit
    .set .Lodd, .Lodd | (.Lbit << \bit)
    .endr
    .word .Leven, .Lodd
    .endr

/* For each lane, the rotation that it is owed between rounds. The rounds end at this address. */
.Lowed:
    .irp y, 0, 1, 2, 3, 4
    .irp x, 0, 1, 2, 3, 4
    owed .Loffset, \x, \y
    .byte .Loffset
    .endr
    .endr
    .size pqb_keccak_tables, . - pqb_keccak_tables
    .balign 4

/* ---- The functions of keccak_speed.h and hash.h ---- */

function pqb_shake256_block
    push {r2, r4-r11, lr}
    sub sp, #.Lscratch_bytes
    frame (40 + .Lscratch_bytes)
    add lane, state, r1, lsl #3
    add t, state, #200
    movs low, #0
    movs high, #0
    /* Four lanes at a time from the top, and then one at a time. */
    add offset, lane, #32
    mov r8, low
    mov r9, low
1:  stmdb t!, {low, high, r8, r9}
    stmdb t!, {low, high, r8, r9}
    cmp t, offset
    bhs 1b
    b 3f
2:  stmdb t!, {low, high}
3:  cmp t, lane
    bne 2b
    end_padding t
    bl pqb_keccak_interleave
    ldr r1, [sp, #.Lscratch_bytes]
    cmp r1, #6 /* Plane 0 has five lanes. */
    bl pqb_keccak_rounds
    add sp, #.Lscratch_bytes
    pop {r1}
    mov r2, state
    bl pqb_keccak_deinterleave
    pop {r4-r11, pc}
end_function pqb_shake256_block

.macro deinterleave_state
    movs r1, #25
    mov r2, state
    bl pqb_keccak_deinterleave
.endm

function pqb_keccak1600
    push {r4-r11, lr}
    sub sp, #.Lscratch_bytes
    frame (36 + .Lscratch_bytes)
    movs r1, #25
    bl pqb_keccak_interleave
    bl pqb_keccak_rounds
    deinterleave_state
    add sp, #.Lscratch_bytes
    pop {r4-r11, pc}
end_function pqb_keccak1600

/* The state stays interleaved from one permutation to the next. */
function pqb_keccak1600_blocks
    push {r1-r11, lr}
    sub sp, #.Lscratch_bytes
    frame (48 + .Lscratch_bytes)
    movs r1, #25
    bl pqb_keccak_interleave
1:  bl pqb_keccak_rounds
    add r4, sp, #.Lscratch_bytes
    ldr r2, [r4]
    ldrd r1, r3, [r4, #4]
    subs r3, r3, r1, lsl #3
    bls 2f
    str r3, [r4, #8]
    bl pqb_keccak_deinterleave
    str r2, [sp, #.Lscratch_bytes]
    b 1b
2:  deinterleave_state
    add sp, #.Lscratch_bytes
    pop {r0-r2, r4-r11, pc}
end_function pqb_keccak1600_blocks
