/* One ROM where the bench usually has it, with the hash apart so that its size can be told. */
ENTRY(pqb_boot)

SECTIONS {
    . = 0x10000;
    .hash_code : {
        */hash*.o(.text* .rodata* .srodata*)
        */prehash.o(.text* .rodata* .srodata*)
        */sha256*.o(.text* .rodata* .srodata*)
        */sha512*.o(.text* .rodata* .srodata*)
        */shake256*.o(.text* .rodata* .srodata*)
        */keccak*.o(.text* .rodata* .srodata*)
        */gimli*.o(.text* .rodata* .srodata*)
        */engine*.o(.text* .rodata* .srodata*)
        */peripheral.o(.text* .rodata* .srodata*)
    }
    .text : { *(.text* .rodata* .srodata*) }
    /* The caller's buffer, if it has one, lies PQB_HEADROOM_BYTES into the bench's RAM. */
    .buffer 0x20000200 (NOLOAD) : { */boot.o(.bss* .sbss*) }
    .data : { *(.data* .sdata* .bss* .sbss*) }
    /DISCARD/ : { *(.ARM.exidx* .eh_frame*) }
}

ASSERT(SIZEOF(.data) == 0, "the verifier must have no writable globals")
