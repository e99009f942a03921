/* The chip: QEMU's micro:bit, but with 8 KiB of its RAM. A page of its flash stands in for fuses. */
MEMORY {
    rom (rx) : ORIGIN = 0, LENGTH = 32K
    app_ram (rwx) : ORIGIN = 0x20000000, LENGTH = 2K
    stack_ram (rw) : ORIGIN = 0x20000800, LENGTH = 6K
}

fuses = 0x3fc00;
app = ORIGIN(app_ram);
stack_top = ORIGIN(stack_ram) + LENGTH(stack_ram);
