/* The contract between the hypertree of SLH-DSA and its two components:
 *
 *   SIG = any index || R || a few-time signature
 *         || d times (a one-time signature || AUTH || any counter)
 *
 * Only a stateful set has an index, which pqb_slh_verify_init reads and holds for slh_index.h.
 *
 * A component is one header of static functions, such as slh_fors.h or slh_wots.h, and one line in
 * a list of cases below. Each switch here calls one of those functions, and says what it must do.
 * It is a header because a ROM is built without link-time optimization, and only so do the set's
 * constants reach it. A ROM never calls the signer's functions, and so holds no code for them.
 *
 * Every component:
 *   - has a signature whose length follows from the parameters alone, and reads nothing beyond it.
 *     Any counter is part of those bytes. The caller has checked the length, and nothing else;
 *   - reads each of those bytes once, since flash can change, and only as source.h allows;
 *   - gives a public key of n bytes, and never decides that a signature is valid: only the
 *     comparison with PK.root does. It returns false to refuse one that fails its own condition;
 *   - hashes through slh_dsa.h, under addresses of `at`, and walks chains and paths through the
 *     port, so that counters and accelerators see all of its work;
 *   - may use ctx->message for T, and keeps nothing from one call to the next. */
#ifndef PQB_SLH_COMPONENTS_H
#define PQB_SLH_COMPONENTS_H

#include "slh_bgs.h"
#include "slh_fors.h"
#include "slh_fors_c.h"
#include "slh_index.h"
#include "slh_pors.h"
#include "slh_wots.h"
#include "slh_wots_c.h"

#define PQB_FEW_TIME(params) ((enum pqb_few_time)(params)->few_time)
#define PQB_ONE_TIME(params) ((enum pqb_one_time)(params)->one_time)

#define PQB_FEW_TIME_CASES(call)                        \
    case PQB_FEW_TIME_FORS: return pqb_fors_##call;     \
    case PQB_FEW_TIME_FORS_C: return pqb_fors_c_##call; \
    case PQB_FEW_TIME_PORS: return pqb_pors_##call;     \
    case PQB_FEW_TIME_BGS: return pqb_bgs_##call;       \
    case PQB_FEW_TIME_INDEX: return pqb_index_##call;

#define PQB_ONE_TIME_CASES(call)                    \
    case PQB_ONE_TIME_WOTS: return pqb_wots_##call; \
    case PQB_ONE_TIME_WOTS_C: return pqb_wots_c_##call;

static inline size_t pqb_few_time_signature_bytes(const pqb_params *params)
{
    switch (PQB_FEW_TIME(params)) { PQB_FEW_TIME_CASES(signature_bytes(params)) }
    return 0;
}

/* How much of H_msg's output, from its start, is the component's. A ROM sizes its buffer by the
 * component's PQB_NAME_MD_ROOM, which must be at least this. That macro can use the set's parameters
 * as constants, such as PQB_ROM_K. */
static inline size_t pqb_few_time_md_bytes(const pqb_params *params)
{
    switch (PQB_FEW_TIME(params)) { PQB_FEW_TIME_CASES(md_bytes(params)) }
    return 0;
}

/* Section 11: m, the bytes of md || idx_tree || idx_leaf. A signature's own index replaces those two. */
static inline size_t pqb_slh_digest_bytes(const pqb_params *params)
{
    unsigned hp = pqb_slh_hp(params);
    if (pqb_slh_index_bytes(params) != 0u) {
        return pqb_few_time_md_bytes(params);
    }
    return pqb_few_time_md_bytes(params) + (params->h - hp + 7) / 8 + (hp + 7) / 8;
}

/* H_msg has absorbed the message and is still open, so that the component may append to it. The
 * component ends it with pqb_slh_h_msg_final, which fills `md` and `at`, and then writes `pk`. */
static inline bool pqb_few_time_pk_from_sig(pqb_ctx *ctx, uint8_t *pk, pqb_place *at, uint8_t *md,
                                            pqb_source sig)
{
    switch (PQB_FEW_TIME(PQB_PARAMS(ctx))) { PQB_FEW_TIME_CASES(recover(ctx, pk, at, md, sig)) }
    return false;
}

/* What comes before AUTH. */
static inline size_t pqb_one_time_signature_bytes(const pqb_params *params)
{
    switch (PQB_ONE_TIME(params)) { PQB_ONE_TIME_CASES(signature_bytes(params)) }
    return 0;
}

/* What comes after it: PQB_SLH_COUNTER_BYTES if the signer grinds, and otherwise nothing. */
static inline size_t pqb_one_time_counter_bytes(const pqb_params *params)
{
    switch (PQB_ONE_TIME(params)) { PQB_ONE_TIME_CASES(counter_bytes()) }
    return 0;
}

/* `node` goes in as the signed value, and comes out as the public key: leaf at->leaf of its tree.
 * `auth` is set to the first byte after the one-time signature. */
static inline bool pqb_one_time_pk_from_sig(pqb_ctx *ctx, uint8_t *node, pqb_source *auth,
                                            const pqb_place *at, pqb_source sig)
{
    switch (PQB_ONE_TIME(PQB_PARAMS(ctx))) { PQB_ONE_TIME_CASES(pk_from_sig(ctx, node, auth, at, sig)) }
    return false;
}

/* Section 6: SIG_XMSS, which is one layer's share. Its path has h' nodes. */
static inline size_t pqb_slh_xmss_bytes(const pqb_params *params)
{
    return pqb_one_time_signature_bytes(params) + (size_t)params->n * pqb_slh_hp(params) +
           pqb_one_time_counter_bytes(params);
}

/* The rest is the signer's. */

/* Whether the component's own parameters keep every buffer and shift in range. */
static inline bool pqb_few_time_valid(const pqb_params *params)
{
    switch (PQB_FEW_TIME(params)) { PQB_FEW_TIME_CASES(valid(params)) }
    return false;
}

static inline bool pqb_one_time_valid(const pqb_params *params)
{
    switch (PQB_ONE_TIME(params)) { PQB_ONE_TIME_CASES(valid(params)) }
    return false;
}

/* PQB_SLH_COUNTER_BYTES if the signer grinds, and otherwise 0. The counter starts the signature. */
static inline size_t pqb_few_time_counter_bytes(const pqb_params *params)
{
    switch (PQB_FEW_TIME(params)) { PQB_FEW_TIME_CASES(counter_bytes()) }
    return 0;
}

/* Whether md meets the condition that the signer grinds for. */
static inline bool pqb_few_time_admits(const pqb_params *params, const uint8_t *md)
{
    switch (PQB_FEW_TIME(params)) { PQB_FEW_TIME_CASES(admits(params, md)) }
    return false;
}

/* Writes the signature after any counter, and the public key. False if it could not. */
static inline bool pqb_few_time_sign(pqb_ctx *ctx, uint8_t *sig, uint8_t *pk, const pqb_place *at,
                                     const uint8_t *md)
{
    switch (PQB_FEW_TIME(PQB_PARAMS(ctx))) { PQB_FEW_TIME_CASES(sign(ctx, sig, pk, at, md)) }
    return false;
}

/* len, the number of chains in a key. pqb_chain_steps gives their lengths. */
static inline unsigned pqb_one_time_chains(const pqb_params *params)
{
    switch (PQB_ONE_TIME(params)) { PQB_ONE_TIME_CASES(chains(params)) }
    return 0;
}

/* Writes how far along each chain the signature on `value` lies. False if this counter gives no
 * digits, and the signer then tries the next. */
static inline bool pqb_one_time_digits(pqb_ctx *ctx, uint16_t *out, const uint8_t *value,
                                       const pqb_place *at, uint32_t counter)
{
    switch (PQB_ONE_TIME(PQB_PARAMS(ctx))) { PQB_ONE_TIME_CASES(digits(ctx, out, value, at, counter)) }
    return false;
}

#endif
