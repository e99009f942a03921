/* What QEMU offers a program in place of a board's devices, by Arm's semihosting specification. */
#ifndef SEMIHOSTING_H
#define SEMIHOSTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITE0 = 4, SYS_READ = 6, SYS_SEEK = 10, SYS_EXIT = 24 };
enum { READ_BINARY = 1, APPLICATION_EXIT = 0x20026 };

static inline uintptr_t semihost(uintptr_t operation, const void *argument)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt #0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static inline void print(const char *text)
{
    semihost(SYS_WRITE0, text);
}

static inline void stop(void)
{
    while (true) {
        semihost(SYS_EXIT, (const void *)APPLICATION_EXIT);
    }
}

/* A read returns how many bytes it could not give. */
static inline bool read_file(const char *name, uint8_t *out, uintptr_t offset, size_t length)
{
    size_t name_length = 0;
    while (name[name_length] != '\0') {
        name_length++;
    }
    uintptr_t file = semihost(SYS_OPEN, (uintptr_t[]){(uintptr_t)name, READ_BINARY, name_length});
    bool done = semihost(SYS_SEEK, (uintptr_t[]){file, offset}) == 0 &&
                semihost(SYS_READ, (uintptr_t[]){file, (uintptr_t)out, length}) == 0;
    semihost(SYS_CLOSE, &file);
    return done;
}

#endif
