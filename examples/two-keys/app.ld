INCLUDE memory.ld
ENTRY(start)

SECTIONS {
    .text : {
        *(.entry) *(.text* .rodata*)
        . = LENGTH(app_ram);
    } > app_ram
}
