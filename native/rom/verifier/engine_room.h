/* The buffers in which engine.c and peripheral.c keep a hash's input until their hardware is free.
 * port.h says what the scheme's two lengths are. */
#ifndef PQB_ENGINE_ROOM_H
#define PQB_ENGINE_ROOM_H

/* The head of H_msg, of at most four values, also waits while an accelerator takes its seed. */
#define PQB_DEFERRED_BYTES PQB_LARGER(PQB_LONG_INPUT_BYTES(PQB_ROM_ANY_COLD ? 128 : 0), 4 * PQB_MAX_N)

/* Of the hash of a message, so little waits that an image is hardly copied. */
#define PQB_PERIPHERAL_MESSAGE_BYTES 128

/* A peripheral's buffers are whole blocks of the widest hash of which it takes every call. */
#define PQB_PERIPHERAL_BLOCK ((PQB_ENGINE_HASHES & (1u << PQB_SHA512)) ? 128 : 64)
#define PQB_IN_BLOCKS(bytes) \
    (((bytes) + PQB_PERIPHERAL_BLOCK - 1) / PQB_PERIPHERAL_BLOCK * PQB_PERIPHERAL_BLOCK)

/* For ctx->message, which compresses a key with the hash of the paths, and for any other hash. */
#define PQB_PERIPHERAL_LONG_BYTES                                                \
    PQB_LARGER(PQB_PERIPHERAL_MESSAGE_BYTES,                                     \
               (PQB_ENGINE_HASHES & (1u << PQB_ROM_PATH_HASH))                   \
                   ? PQB_IN_BLOCKS(PQB_LONG_INPUT_BYTES(PQB_PERIPHERAL_BLOCK))   \
                   : 0)
#define PQB_PERIPHERAL_SHORT_BYTES \
    (PQB_ENGINE_HASHES ? PQB_IN_BLOCKS(PQB_SHORT_INPUT_BYTES(PQB_PERIPHERAL_BLOCK)) : 0)

#endif
