/* A bootloader for a Cortex-M0+ with 8 KiB of RAM. docs/boot-rom.md builds it and runs it.
 *
 * Serial flash holds a public key, a signature and an application, one after another. */
#include "boot.h"
#include "semihosting.h"
#include "serial.h"

enum {
    APP_BYTES = 2048, /* as in memory.ld */
    KEY_AT = 0,
    SIGNATURE_AT = KEY_AT + PQB_ROM_PUBLIC_KEY_BYTES,
    APP_AT = SIGNATURE_AT + PQB_ROM_SIGNATURE_BYTES
};

/* memory.ld places these. The application begins with its entry point. */
extern uint8_t app[APP_BYTES];
extern uint32_t stack_top[];

/* Since it is constant, it lies where no glitch or attacker can change it. */
static const pqb_stage stage = {
    .claim = {.public_key = KEY_AT,
              .public_key_bytes = PQB_ROM_PUBLIC_KEY_BYTES,
              .signature = SIGNATURE_AT,
              .signature_bytes = PQB_ROM_SIGNATURE_BYTES},
    .image = app,
    .image_bytes = APP_BYTES,
    .piece_bytes = APP_BYTES,
    .start = (void (*)(void))(uintptr_t)(app + 1), /* The low bit marks Thumb code. */
};

static void halt(void)
{
    print("refused\n");
    stop();
}

/* The application is copied first, so that the bytes that run are those that were verified. */
__attribute__((used)) static void boot(void)
{
    if (pqb_serial_read(app, APP_AT, APP_BYTES)) {
        pqb_boot(&stage);
    }
    halt();
}

/* RAM is cleared before any of it is used, so that a glitch finds nothing of the last boot there. */
__attribute__((naked)) void reset(void)
{
    __asm__("    ldr r0, =app\n"
            "    movs r1, #0\n"
            "1:  stmia r0!, {r1}\n"
            "    cmp r0, sp\n"
            "    blo 1b\n"
            "    bl boot\n"
            "    .ltorg");
}

/* A fault never boots. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, halt, halt};
