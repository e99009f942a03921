# docs/boot-rom.md exports the verifier into verifier/, and makes flash.bin and fuses.bin.
CC := arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus
CFLAGS := -std=c11 -Wall -Wextra -Werror -g -Os -ffreestanding -fno-stack-protector \
    -fno-jump-tables -ffunction-sections -fdata-sections -nostdlib -Wl,--gc-sections

.PHONY: all run

all: bootloader.elf app.bin

bootloader.elf: bootloader.c drivers.c semihosting.h bootloader.ld memory.ld $(wildcard verifier/src/*)
	$(CC) $(CFLAGS) -Iverifier/src -T bootloader.ld bootloader.c drivers.c verifier/src/*.c -o $@

app.bin: app.c semihosting.h app.ld memory.ld
	$(CC) $(CFLAGS) -T app.ld app.c -o app.elf
	arm-none-eabi-objcopy -O binary app.elf $@

# QEMU's micro:bit has a Cortex-M0, which has the instructions of the M0+.
run: bootloader.elf
	qemu-system-arm -M microbit -display none -monitor none -serial null \
	    -chardev stdio,id=log -semihosting-config enable=on,chardev=log \
	    -device loader,file=fuses.bin,addr=0x3fc00 -kernel $< < /dev/null
