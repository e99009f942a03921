/* What the assembly for Thumb-2 shares. */
    .syntax unified
    .thumb
    .cfi_sections .debug_frame

/* Begins a function in a section of its own, which the linker drops if nothing calls it. */
.macro function name
    .section .text.\name, "ax", %progbits
    .balign 4
    .global \name
    .type \name, %function
    .thumb_func
\name:
    .cfi_startproc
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
