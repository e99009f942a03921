/* The form in which keccak_thumb.S keeps a state, for the assembly that calls its rounds. */
#include "thumb.h"

state .req r0

/* A caller of pqb_keccak_rounds leaves it this much at the stack pointer. */
    .set .Lscratch_bytes, 28

/* Each of these macros sets the symbol `out`. */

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

/* Stores SHAKE256's last bit of padding in a lane of zeros. It is the top bit of lane (1, 3), and so of
 * that lane's half 1. */
.macro end_padding spare
    lag .Llag, 1, 3, 1
    mov \spare, #(0x80000000 >> .Llag)
    str \spare, [state, #(8 * 16 + 4)]
.endm
