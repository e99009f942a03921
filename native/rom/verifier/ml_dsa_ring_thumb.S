/* The functions of ml_dsa_ring.h in Thumb-2, for the speed build. ml_dsa_ring.c is their portable
 * form, and has the bounds. Each pass over a polynomial does two layers of its transform. */
#include "thumb.h"

w      .req r0
w0     .req r1   /* four coefficients, `distance` apart */
w1     .req r2
w2     .req r3
w3     .req r4
low    .req r5
spare  .req r6
end    .req r7
outer  .req r8   /* the zeta of the layer whose pairs are further apart */
inner0 .req r9   /* and the two of the other layer */
inner1 .req r10
q      .req r11
factor .req r12  /* -1 / q mod 2^32 */
zeta   .req lr   /* the address of `outer` */

.macro load_constant out, value
    movw \out, #:lower16:\value
    movt \out, #:upper16:\value
.endm

.macro load_modulus
    load_constant q, 8380417
    load_constant factor, (0x100000000-58728449)
.endm

/* As ring_mul: FIPS 204, appendix A. */
.macro multiply out, x, y
    smull low, \out, \x, \y
    mul spare, low, factor
    smlal low, \out, spare, q
.endm

/* The body of Algorithm 41. */
.macro forward x, y, by
    multiply \y, \y, \by
    add.w \x, \x, \y
    sub.w \y, \x, \y, lsl #1
.endm

/* The body of Algorithm 42. */
.macro inverse x, y, by
    sub.w spare, \y, \x
    add.w \x, \x, \y
    multiply \y, spare, \by
.endm

.macro forward_layers distance
    forward w0, w2, outer
    forward w1, w3, outer
    forward w0, w1, inner0
    forward w2, w3, inner1
.endm

/* The last pass also multiplies by 2^64 / 256, and brings each coefficient into [0, q). */
.macro inverse_layers distance
    inverse w0, w1, inner1
    inverse w2, w3, inner0
    inverse w0, w2, outer
    inverse w1, w3, outer
    .if \distance == 64
    .irp c, w0, w1, w2, w3
    multiply \c, \c, zeta
    and.w spare, q, \c, asr #31
    add.w \c, \c, spare
    .endr
    .endif
.endm

/* One pass. Zeta number i of one layer goes with numbers 2i and 2i + 1 of the next. On the stack is
 * the polynomial's end, and then the address of the zetas. */
.macro pass layers, distance, first_zeta, zeta_step
    ldr.w low, [sp, #4]
    add.w zeta, low, #(4 * \first_zeta)
    .balign 4
1:  rsb.w spare, low, zeta, lsl #1
    ldr.w outer, [zeta], #\zeta_step
    ldr.w inner0, [spare]
    ldr.w inner1, [spare, #4]
    .if \distance == 64
    movw zeta, #41978 /* This pass has no further zeta. */
    .endif
    .if \distance > 1
    add.w end, w, #(4 * \distance)
    .endif
2:  ldr.w w0, [w]
    ldr.w w1, [w, #(4 * \distance)]
    ldr.w w2, [w, #(8 * \distance)]
    ldr.w w3, [w, #(12 * \distance)]
    .if \distance == 1
    ldr.w end, [sp]
    .endif
    \layers \distance
    str.w w1, [w, #(4 * \distance)]
    str.w w2, [w, #(8 * \distance)]
    str.w w3, [w, #(12 * \distance)]
    .if \distance > 1
    str.w w0, [w], #4
    cmp w, end
    bne 2b
    add.w w, w, #(12 * \distance)
    ldr.w end, [sp]
    .else
    str.w w0, [w], #16
    .endif
    cmp w, end
    ldr low, [sp, #4]
    bne.w 1b
    sub.w w, w, #1024
.endm

.macro begin_transform
    add r1, w, #1024
    load_constant r2, pqb_ring_zetas
    push {r1, r2, r4-r11, lr}
    frame 44
    load_modulus
.endm

function pqb_ring_ntt
    begin_transform
    pass forward_layers, 64, 1, 4
    pass forward_layers, 16, 4, 4
    pass forward_layers, 4, 16, 4
    pass forward_layers, 1, 64, 4
    pop {r1, r2, r4-r11, pc}
end_function pqb_ring_ntt

function pqb_ring_inverse_ntt
    begin_transform
    pass inverse_layers, 1, 127, -4
    pass inverse_layers, 4, 31, -4
    pass inverse_layers, 16, 7, -4
    pass inverse_layers, 64, 1, -4
    pop {r1, r2, r4-r11, pc}
end_function pqb_ring_inverse_ntt

sum       .req r0
next      .req r1  /* coefficient of the polynomial */
candidate .req r2
bytes     .req r3
next_end  .req r7
bytes_end .req lr

/* Algorithm 30, lines 6 to 9, for the 23 bits that begin at bit `first` of `word` and go on in `more`. */
.macro sample word, first, more
    .if \first <= 9
    ubfx candidate, \word, #\first, #23
    .else
    lsr.w candidate, \word, #\first
    bfi candidate, \more, #(32 - \first), #(\first - 9)
    .endif
    cmp candidate, q
    bhs 2f
    ldr.w r4, [next], #4
    ldr.w spare, [sum]
    smull low, r4, r4, candidate
    mul candidate, low, factor
    add.w r4, r4, spare
    smlal low, r4, candidate, q
    str.w r4, [sum], #4
    cmp next, next_end
    beq 3f
2:
.endm

function pqb_ring_add_sampled
    push {r4-r11, lr}
    frame 36
    ldr bytes_end, [sp, #36]
    add bytes_end, bytes
    add next_end, next, #1024
    add sum, sum, r2, lsl #2
    add next, next, r2, lsl #2
    load_modulus
    .balign 4
1:  ldm bytes!, {r8-r10}
    sample r8, 0
    sample r8, 24, r9
    sample r9, 16, r10
    sample r10, 8
    cmp bytes, bytes_end
    bne 1b
3:  sub r0, next, next_end
    asr r0, r0, #2
    add r0, r0, #256
    pop {r4-r11, pc}
end_function pqb_ring_add_sampled
