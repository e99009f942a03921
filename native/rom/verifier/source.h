/* How the core reads the key and the signature from serial flash. This takes the place of the core's
 * own file of this name, and since a pqb_source is no pointer here, nothing can read round it. */
#ifndef PQB_SOURCE_H
#define PQB_SOURCE_H

#include "port.h"

PQB_BEGIN_C

/* An offset into the key, then the signature, and then any copy of the key that the port holds. */
typedef size_t pqb_source;

#define PQB_KEY_SOURCE ((pqb_source)0)
#define PQB_SIGNATURE_SOURCE (PQB_KEY_SOURCE + PQB_ROM_PUBLIC_KEY_BYTES)
#define PQB_HELD_KEY_SOURCE(ctx) (PQB_SIGNATURE_SOURCE + PQB_ROM_SIGNATURE_BYTES)

struct pqb_ctx;

/* Copies bytes out. After a read has failed they are zeros, and the pass is refused at its end. */
void pqb_read(struct pqb_ctx *ctx, uint8_t *out, pqb_source from, size_t length);

/* Gives a pointer to bytes, which lasts until the next view. */
#define PQB_MOST_VIEWED sizeof(((pqb_port *)NULL)->window)
const uint8_t *pqb_view(struct pqb_ctx *ctx, pqb_source from, size_t length);

PQB_END_C

#endif
