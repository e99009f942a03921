/* What the assembly for Thumb shares. */
    .syntax unified
    .thumb
    .cfi_sections .debug_frame

.macro local_function name
    .balign 4
    .type \name, %function
    .thumb_func
\name:
    .cfi_startproc
.endm

/* A public one has a section of its own, which the linker drops if nothing calls it. */
.macro function name
    .section .text.\name, "ax", %progbits
    .global \name
    local_function \name
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

/* Says how deep the frame is at most from here on, for the bound on the stack. A debugger is told to
 * unwind no further, since the stack pointer may move within a loop. */
.macro frame bytes
    .cfi_def_cfa_offset \bytes
    .cfi_undefined lr
.endm

/* In Thumb-2, loads big-endian words from `offset` bytes past r1, which may have any alignment. It
 * may spoil r2. */
.macro load_big_endian offset, words:vararg
    .set .Lat, \offset
    .irp word, \words
#ifdef __ARM_FEATURE_UNALIGNED
    ldr.w \word, [r1, #.Lat]
#else
    ldrb.w \word, [r1, #.Lat]
    .irp byte, 1, 2, 3
    ldrb.w r2, [r1, #(.Lat + \byte)]
    orr.w \word, \word, r2, lsl #(8 * \byte)
    .endr
#endif
    .set .Lat, .Lat + 4
    .endr
    .irp word, \words
    rev \word, \word
    .endr
.endm
