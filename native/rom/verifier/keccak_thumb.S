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
#include "thumb.h"

state .req r0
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

/* The frame: the halves of D that must wait, and the address of this loop's round constants. */
    .set .Ld1_1, 0
    .set .Ld3_0, 4
    .set .Ld3_1, 8
    .set .Ld4_0, 12
    .set .Ld4_1, 16
    .set .Lconstants, 20
    .set .Lframe_bytes, 24
    .set .Lwanted, 24 /* Above the frame is how many lanes of the result are wanted. */

/* ---- What the assembler computes. Each macro sets the symbol `out`. ---- */

.macro rho_row out, x, y, row, x0, x1, x2, x3, x4
    .if (\y) == \row
    .set \out, ((\x0 | (\x1 << 6) | (\x2 << 12) | (\x3 << 18) | (\x4 << 24)) >> (6 * (\x))) & 63
    .endif
.endm

/* The offset of lane (x, y): Table 2, modulo 64. */
.macro rho out, x, y
    rho_row \out, \x, \y, 0,  0,  1, 62, 28, 27
    rho_row \out, \x, \y, 1, 36, 44,  6, 55, 20
    rho_row \out, \x, \y, 2,  3, 10, 43, 25, 39
    rho_row \out, \x, \y, 3, 41, 45, 15, 21,  8
    rho_row \out, \x, \y, 4, 18,  2, 61, 56, 14
.endm

/* The offset of the lane that pi brings to (x, y): Algorithm 3. */
.macro owed out, x, y
    .set .Lfrom_x, (\x + 3 * \y) % 5
    rho \out, .Lfrom_x, \x
.endm

/* How far left a word of the state has yet to be rotated. */
.macro lag out, x, y, half
    owed \out, \x, \y
    .set \out, (\out + 1 - \half) / 2
.endm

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
.macro store_result
    .if .Lresult_at >= 0
    str.w t, [state, #.Lresult_at]
    .endif
    .set .Lresult_at, -1
.endm

/* One word of Algorithm 4, which lags as `own` does. */
.macro chi own, next, last, x, y, half, kept=t
    store_result
    .set .Lnext_x, (\x + 1) % 5
    .set .Llast_x, (\x + 2) % 5
    lag .Lown_lag, \x, \y, \half
    lag .Lnext_lag, .Lnext_x, \y, \half
    lag .Llast_lag, .Llast_x, \y, \half
    rotated bic, t, \last, \next, (.Lnext_lag-.Llast_lag)
    place .Lresult_at, \x, \y, \half, (.Lround+1)
    .if \y == 3 && \half == 1 /* the last of the round, for kept_parity */
    rotated eor, \kept, \own, t, (.Llast_lag-.Lown_lag)
    .if \x > 0
    str.w \kept, [state, #.Lresult_at]
    .set .Lresult_at, -1
    .endif
    .else
    rotated eor, t, \own, t, (.Llast_lag-.Lown_lag)
    .endif
.endm

/* Half of plane y. `from0` to `from4` take the words of columns 0 to 4, which pi puts in b0 to b4.
 * `d` is a register that must first fetch the other half of its D from `slot`. */
.macro half_plane_from from0, from1, from2, from3, from4, y, half, d, slot
    .irp x, 0, 1, 2, 3, 4
    source \x, \y, \half
    place .Lplace\x, \x, .Lin_y, .Lin_half, .Lround
    .endr
    load_run \from0, \from1, \from2, \from3, \from4
    .ifnb \d
    ldr.w \d, [sp, #\slot]
    .endif
    add_effect \from0, d0_0, d0_1, 0, \y, \half
    add_effect \from1, d1_h, d1_h, 1, \y, \half
    add_effect \from2, d2_0, d2_1, 2, \y, \half
    add_effect \from3, d3_h, d3_h, 3, \y, \half
    add_effect \from4, d4_h, d4_h, 4, \y, \half
    chi b4, b0, b1, 4, \y, \half, d0_1
    chi b3, b4, b0, 3, \y, \half
    chi b2, b3, b4, 2, \y, \half, d3_h
    chi b1, b2, b3, 1, \y, \half, d2_1
    chi b0, b1, b2, 0, \y, \half
    .if \y == 0 /* iota. Lane (0, 0) never lags. */
    ldr.n b0, [sp, #.Lconstants]
    ldr.n b0, [b0, #(8 * .Lround + 4 * \half)]
    eor.w t, t, b0
    .endif
.endm

.macro half_plane y, half, d, slot
    .if \y == 0
    half_plane_from b0, b1, b2, b3, b4, \y, \half, \d, \slot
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
    adr.w b1, .Llast_constants
    cmp.w b0, b1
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

    .section .text.pqb_keccak_rounds, "ax", %progbits

/* The first r1 lanes are yet to be interleaved, and the first r2 of the result are wanted. */
local_function keccak_permute
    push {r2, r4-r11, lr}
.Lpermute:
    sub sp, #.Lframe_bytes
    frame (40 + .Lframe_bytes)
    bl keccak_interleave
    ldr.w b1, .Lconstants_address
    .irp x, 0, 1, 2, 4
    place .Lplace\x, \x, 3, 1, 0
    .endr
    load_run t, d2_1, d3_h, , d0_1
    b 2f

    .balign 4
.Lconstants_address:
    .word .Lround_constants

2:  str.w b1, [sp, #.Lconstants]
    .set .Lround, 0
    .rept 4
    round
    .set .Lround, .Lround + 1
    .endr
    ldr.n b1, [sp, #.Lconstants]
    adds b1, #32
    adr.w b2, .Lowed
    cmp b1, b2
    bne.w 2b
    place .Lresult_at, 0, 3, 1, 0
    store_result
    b 3f

/* A digest lies in plane 0, for which the last round need not compute the others. */
.Llast_round:
    ldr b0, [sp, #.Lwanted]
    cmp b0, #5
    bhi.w .Lall_planes
    .balign 4
    .set .Lround, 3
    half_plane 0, 0
    ldr.w d3_h, [sp, #.Ld3_0]
    ldr.w d4_h, [sp, #.Ld4_1]
    half_plane 0, 1, d1_h, .Ld1_1
    store_result

3:  ldr r1, [sp, #.Lwanted]
    mov r2, state
    bl keccak_deinterleave
    add sp, #(.Lframe_bytes + 4)
    pop {r4-r11, pc}
end_function keccak_permute

/* These two take r1 lanes, at least one, from `state`. The second writes them at r2. */
local_function keccak_interleave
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
end_function keccak_interleave

local_function keccak_deinterleave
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
end_function keccak_deinterleave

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
    .set .Llast_constants, . + 8 * 20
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
    frame 40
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
    /* The last bit of the rate is the top one of lane (1, 3), and so of its half 1. */
    lag .Llag, 1, 3, 1
    mov t, #(0x80000000 >> .Llag)
    str t, [state, #(8 * 16 + 4)]
    b.w .Lpermute
end_function pqb_shake256_block

function pqb_keccak1600
    movs r1, #25
    movs r2, #25
    b.w keccak_permute
end_function pqb_keccak1600
