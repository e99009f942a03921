/* The verifier of any scheme. The key and signature stay in the caller's memory throughout. */
#ifndef PQB_VERIFY_H
#define PQB_VERIFY_H

#include "hash.h"

/* Here and throughout the core, the parameters are trusted: the host checks them in
 * pqb_params_valid, and a ROM's are constants. Keys, signatures and messages are not. */
size_t pqb_public_key_bytes(const pqb_params *params);
size_t pqb_signature_bytes(const pqb_params *params);

/* False if the key or signature is not of this parameter set; stop there. */
bool pqb_verify_init(pqb_ctx *ctx, pqb_source public_key, size_t public_key_bytes,
                     pqb_source signature, size_t signature_bytes);

/* The same, for a caller that has checked both lengths. To a ROM they are two constants. */
bool pqb_verify_init_sized(pqb_ctx *ctx, pqb_source public_key, pqb_source signature);

/* FIPS 204 and FIPS 205 sign M', so the caller gives its prefix before the message. */
void pqb_verify_update(pqb_ctx *ctx, const uint8_t *message, size_t length);
/* Call it once, and only after an init that returned true. */
bool pqb_verify_final(pqb_ctx *ctx);

/* Takes `value` from step `from` to the end of its chain. */
void pqb_chain(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, unsigned chain, unsigned from);

/* Node `index` of the row at `height` (leaves are at 0). `out` may be either child. */
void pqb_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
              const pqb_place *at, unsigned height, uint32_t index);

/* Turns leaf `index` into the root. */
void pqb_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index, pqb_source path);

/* What an accelerator must be told of chain `index` at `step`, or of the path from leaf `index`:
 * the scheme's own address bytes. Returns their length. */
size_t pqb_run_address(const pqb_ctx *ctx, uint8_t out[32], const pqb_place *at, bool path,
                       uint32_t index, unsigned step);

#endif
