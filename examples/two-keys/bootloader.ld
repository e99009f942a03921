INCLUDE memory.ld
ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text* .rodata*) } > rom
    .bss (NOLOAD) : { *(.bss*) } > stack_ram
    .data : { *(.data*) } > stack_ram
}

ASSERT(SIZEOF(.data) == 0, "nothing here copies initial values to RAM")
