/* The functions of source.h, on the user's driver of serial flash. */
#include "serial.h"

#include "context.h"

void pqb_read(pqb_ctx *ctx, uint8_t *out, pqb_source from, size_t length)
{
#if PQB_HOLDS_KEY
    if (from >= PQB_HELD_KEY_SOURCE(ctx)) {
        pqb_copy(out, &ctx->port.key[from - PQB_HELD_KEY_SOURCE(ctx)], length);
        return;
    }
#endif
    uintptr_t address = (from < PQB_SIGNATURE_SOURCE)
                            ? (ctx->port.key_address + (from - PQB_KEY_SOURCE))
                            : (ctx->port.signature_address + (from - PQB_SIGNATURE_SOURCE));
    /* The self-test's key and signature are in the ROM. Each pass sets this flag anew, so a glitch
     * can misdirect the reads of only one. */
    if (PQB_IS_TESTING(ctx)) {
        pqb_copy(out, (const uint8_t *)address, length);
    } else if (ctx->port.read_failed || !pqb_serial_read(out, address, length)) {
        ctx->port.read_failed = true;
        pqb_zero(out, length);
    }
}

const uint8_t *pqb_view(pqb_ctx *ctx, pqb_source from, size_t length)
{
    pqb_read(ctx, ctx->port.window, from, length);
    return ctx->port.window;
}
