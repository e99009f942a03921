/* The chain of sha256_chain.h, in Thumb-2. sha256_chain.c is its portable form.
 *
 * Words 0 to 4 of the block are fixed along a chain, so six rounds are done once, with word 5 as
 * zero. A step then adds that word to a and e, and goes on from there. The words after the value are
 * zeros and the length, and the assembler leaves their terms out of the next sixteen words. */
#include "sha256_chain.h"
#include "sha256_thumb.h"

    .set .Lvalue_words, PQB_MAX_N / 4
    .set .Llast, 5 + .Lvalue_words /* word, which has the value's end and the padding's first byte */
    .set .Lbits, PQB_CHAIN_BITS
    .set .Lshift, PQB_CHAIN_SHIFT

/* Within a pqb_chain_run. */
    .set .Lrun_head, 32
    .set .Lrun_value, 56

/* The frame, from above W[16] to W[63], which each step puts on the stack and takes off again. */
    .set .Lschedule_bytes, 4 * 48
    .set .Lworking, 0                /* a to h after the six rounds */
    .set .Lknown, .Lworking + 32     /* what words 0 to 4 give to W[16] to W[20] */
    .set .Lblock, .Lknown            /* where word 0 would lie: only those from 5 on are kept */
    .set .Lhead, .Lblock + 4 * 14    /* word 5 without the value */
    .set .Lframe_bytes, .Lhead + 4
    .set .Lrun, .Lframe_bytes
    .set .Lsteps, .Lrun + 4

/* Section 4.1.2. */
.macro small_sigma out, in, first, second, shift
    ror.w \out, \in, #\first
    eor.w \out, \out, \in, ror #\second
    eor.w \out, \out, \in, lsr #\shift
.endm

/* The same for the length, which the assembler works out and adds to `out`. */
.macro add_sigma_of_length out, spare, first, second, shift
    .set .Ltwice, .Lbits | (.Lbits << 32)
    .set .Lsigma, ((.Ltwice >> \first) ^ (.Ltwice >> \second) ^ (.Lbits >> \shift)) & 0xffffffff
    movw \spare, #(.Lsigma & 0xffff)
    movt \spare, #(.Lsigma >> 16)
    add.w \out, \out, \spare
.endm

/* Sets .Lvaries to whether word `t` changes from step to step. */
.macro varies t
    .set .Lvaries, ((\t) >= 5 && (\t) <= .Llast) || (\t) >= 16
.endm

/* Adds a term to the word in hand, whose sum so far is `new` if .Lbegun, and else nothing. */
.macro add_term new, term
    .if .Lbegun
    add.w \new, \new, \term
    .else
    mov.w \new, \term
    .endif
    .set .Lbegun, 1
.endm

.macro add_small_sigma new, in, first, second, shift
    .if .Lbegun
    small_sigma r12, \in, \first, \second, \shift
    add.w \new, \new, r12
    .else
    small_sigma \new, \in, \first, \second, \shift
    .endif
    .set .Lbegun, 1
.endm

/* As schedule_step, for W[16] to W[31]. Only the words that vary are in registers. */
.macro early_step t, new, back7, back2, back1, back16, back15
    .set .Lbegun, (\t <= 20)
    .if .Lbegun
    ldr.w \new, [sp, #(.Lschedule_bytes + .Lknown + 4 * (\t - 16))]
    .endif
    varies (\t-15)
    .if \t == 31
    ldr.w \back15, [sp]
    .elseif .Lvaries
    ldr.w \back15, [sp, #(.Lschedule_bytes + .Lblock + 4 * (\t - 15))]
    .endif
    .if \t > 16
    str.w \back1, [sp, #(4 * (\t - 17))]
    .endif

    .if .Lvaries
    add_small_sigma \new, \back15, 7, 18, 3
    .endif
    .if \t >= 18
    add_small_sigma \new, \back2, 17, 19, 10
    .endif
    varies (\t-16)
    .if .Lvaries
    add_term \new, \back16
    .endif
    varies (\t-7)
    .if .Lvaries
    add_term \new, \back7
    .endif
    .if \t == 22 || \t == 31
    addw \new, \new, #.Lbits
    .elseif \t == 30
    add_sigma_of_length \new, r12, 7, 18, 3
    .endif
.endm

.macro eight_early_steps t
    early_step (\t+0), r4,  r5,  r10, r11, r1, r2
    early_step (\t+1), r5,  r6,  r11, r4,  r2, r1
    early_step (\t+2), r6,  r7,  r4,  r5,  r1, r2
    early_step (\t+3), r7,  r8,  r5,  r6,  r2, r1
    early_step (\t+4), r8,  r9,  r6,  r7,  r1, r2
    early_step (\t+5), r9,  r10, r7,  r8,  r2, r1
    early_step (\t+6), r10, r11, r8,  r9,  r1, r2
    early_step (\t+7), r11, r4,  r9,  r10, r2, r1
.endm

/* Makes word `t` of the block in `out`, from two words of the value, and keeps it in the frame. */
.macro block_word t, out, before, own
    .if \t == 5
    orr.w \out, \before, \own, lsr #(32 - .Lshift)
    .elseif \t < .Llast
    lsl.w \out, \before, #.Lshift
    orr.w \out, \out, \own, lsr #(32 - .Lshift)
    .elseif \t == .Llast
    lsl.w \out, \before, #.Lshift
    orr.w \out, \out, #(0x80 << (.Lshift - 8))
    .endif
    .if \t <= .Llast
    str.w \out, [sp, #(.Lblock + 4 * \t)]
    .endif
.endm

/* As two_rounds, for those from 6 to 15. */
.macro two_early_rounds t, a, b, c, d, e, f, g, h
    ldr.w r1, [lr, #(4 * \t + 4)]
    ldr.w r0, [lr, #(4 * \t + 8)]
    .if \t <= .Llast
    ldr.w r2, [sp, #(.Lschedule_bytes + .Lblock + 4 * \t)]
    .endif
    .if \t < .Llast
    ldr.w r12, [sp, #(.Lschedule_bytes + .Lblock + 4 * \t + 4)]
    add.w r0, r0, r12
    .elseif \t == 14
    addw r0, r0, #.Lbits
    .endif
    add.w \h, \h, r1
    .if \t <= .Llast
    add.w \h, \h, r2
    .endif
    round \a, \b, \c, \d, \e, \f, \g, \h, r2, r3
    add.w \g, \g, r0
    round \h, \a, \b, \c, \d, \e, \f, \g, r3, r2
.endm

/* Adds the state at r12 to the working variables that make the value: section 6.2.2, step 4. */
.macro add_state first, a, b, c, d
    .if \first < .Lvalue_words
    ldm r12!, {r0-r3}
    add \a, r0
    add \b, r1
    add \c, r2
    add \d, r3
    .endif
.endm

/* Moves the value between r4 onward and the run at r0. */
.macro move_value op
    adds r0, #.Lrun_value
    .irp last, 7, 8, 9, 10, 11
    .if \last == 3 + .Lvalue_words
    \op r0, {r4-r\last}
    .endif
    .endr
.endm

function pqb_sha256_chain
    push {r1, r2, r4-r11, lr}
    sub sp, #.Lframe_bytes
    frame (44 + .Lframe_bytes + .Lschedule_bytes)

    /* two_rounds takes its words from the stack, so they go there for now. */
    mov r12, r1
    add r0, r1, #.Lrun_head
    ldm r0, {r4-r9}
    str r9, [sp, #.Lhead]
    mov r9, #0
    stm sp, {r4-r9}
    small_sigma r0, r5, 7, 18, 3
    small_sigma r1, r6, 7, 18, 3
    small_sigma r2, r7, 7, 18, 3
    small_sigma r3, r8, 7, 18, 3
    add r4, r0
    add r5, r1
    add r6, r2
    add r7, r3
    add_sigma_of_length r5, r0, 17, 19, 10
    add r0, sp, #.Lknown
    stm r0, {r4-r8}

    ldm r12, {r4-r11}
    .balign 4
    ldr.w lr, .Learly_address
    eor.w r3, r5, r6
    two_rounds 0, r4,  r5,  r6,  r7,  r8,  r9,  r10, r11
    two_rounds 2, r10, r11, r4,  r5,  r6,  r7,  r8,  r9
    two_rounds 4, r8,  r9,  r10, r11, r4,  r5,  r6,  r7
    stm sp, {r4-r11}
    ldr r0, [sp, #.Lrun]
    ldr r1, [sp, #.Lhead]
    move_value ldm
    b.w 3f

    .balign 4
.Learly_address:
    .word pqb_sha256_k - 4

    /* The value is in r4 onward, and r1 has word 5 without it. Words 9 to 13 go where early_step has
     * them, each into a register whose word of the value has been used. */
3:  block_word 5,  r0, r1,  r4
    block_word 6,  r0, r4,  r5
    block_word 7,  r0, r5,  r6
    block_word 8,  r0, r6,  r7
    block_word 9,  r5, r7,  r8
    block_word 10, r6, r8,  r9
    block_word 11, r7, r9,  r10
    block_word 12, r8, r10, r11
    block_word 13, r9, r11, r11
    add.w r1, r1, #(1 << .Lshift)
    str.w r1, [sp, #.Lhead]
    sub.w sp, sp, #.Lschedule_bytes

    eight_early_steps 16
    eight_early_steps 24
    mov r0, sp
    schedule_until (.Lschedule_bytes - 64)

    add.w r0, sp, #(.Lschedule_bytes + .Lworking)
    ldr.w lr, .Llate_address
    ldr.w r1, [sp, #(.Lschedule_bytes + .Lblock + 4 * 5)]
    str.w r11, [sp, #(.Lschedule_bytes - 4)]
    ldm r0, {r4-r11}
    add.w r6, r6, r1
    add.w r10, r10, r1
    eor.w r3, r7, r8
    two_early_rounds 6,  r6,  r7,  r8,  r9,  r10, r11, r4,  r5
    two_early_rounds 8,  r4,  r5,  r6,  r7,  r8,  r9,  r10, r11
    two_early_rounds 10, r10, r11, r4,  r5,  r6,  r7,  r8,  r9
    two_early_rounds 12, r8,  r9,  r10, r11, r4,  r5,  r6,  r7
    two_early_rounds 14, r6,  r7,  r8,  r9,  r10, r11, r4,  r5
    add.w lr, lr, #64
    rounds_to_the_end

    ldr.w r12, [sp, #.Lrun]
    add_state 0, r4, r5, r6, r7
    add_state 4, r8, r9, r10, r11
    ldr r0, [sp, #.Lsteps]
    ldr r1, [sp, #.Lhead]
    subs r0, #1
    str r0, [sp, #.Lsteps]
    bne.w 3b

    ldr r0, [sp, #.Lrun]
    move_value stm
    add sp, #(.Lframe_bytes + 8)
    pop {r4-r11, pc}

    .balign 4
.Llate_address:
    .word pqb_sha256_k - 4
end_function pqb_sha256_chain
