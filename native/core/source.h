/* How the core reads the key and the signature: here, where they lie in memory. A ROM that takes
 * them from serial flash has its own file of this name, in which a pqb_source is no pointer. */
#ifndef PQB_SOURCE_H
#define PQB_SOURCE_H

#include <stdint.h>

/* A place in the key or the signature. The core only adds offsets to it, and reads from it. */
typedef const uint8_t *pqb_source;

/* Copies bytes out. */
#define pqb_read(ctx, out, from, length) pqb_copy((out), (from), (length))

/* Gives a pointer to bytes, which lasts until the next view. Any port allows a value or a word. */
#define PQB_MOST_VIEWED SIZE_MAX
#define pqb_view(ctx, from, length) ((void)(ctx), (from))

/* Of a key that a ROM has copied, to check it against its fuses. */
#define PQB_HELD_KEY_SOURCE(ctx) ((ctx)->port.key)

#endif
