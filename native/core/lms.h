/* LMS and HSS: RFC 8554, with the hashes of SP 800-208. */
#ifndef PQB_LMS_H
#define PQB_LMS_H

#include "schemes.h"
#include "wots.h"

/* I, which names a tree and so keeps its hashes apart from those of every other. */
enum { PQB_LMS_ID_BYTES = 16 };
/* Sections 4.3 and 5.3. A chain's number takes the same two bytes, and is at most 264. */
enum { PQB_D_PBLC = 0x8080, PQB_D_MESG = 0x8181, PQB_D_LEAF = 0x8282, PQB_D_INTR = 0x8383 };

/* Section 5.3: lms_type || ots_type || I || root */
static inline size_t pqb_lms_key_bytes(const pqb_params *params)
{
    return 8u + PQB_LMS_ID_BYTES + params->n;
}

/* Section 5.4: q || ots_type || C || y || lms_type || path. This is where lms_type starts. */
static inline size_t pqb_lms_type_offset(const pqb_params *params, unsigned level)
{
    return 8 + (size_t)params->n * (1 + pqb_wots_len(params->n, params->level[level].lg_w));
}

/* One LMS signature. The RFC's m and n are equal, as SP 800-208, section 4, requires. */
static inline size_t pqb_lms_level_bytes(const pqb_params *params, unsigned level)
{
    return pqb_lms_type_offset(params, level) + 4 + (size_t)params->n * params->level[level].h;
}

/* Section 6.2: where a level's signature starts. Below the top, its key lies just before it. */
static inline size_t pqb_lms_level_offset(const pqb_params *params, unsigned level)
{
    size_t offset = 4u * params->hss;
    while (level-- != 0u) {
        offset += pqb_lms_level_bytes(params, level) + pqb_lms_key_bytes(params);
    }
    return offset;
}

/* HSS counts levels from the top, and a pqb_place counts layers from the bottom. */
void pqb_lms_place(pqb_place *at, const pqb_params *params, unsigned level, uint32_t q);

/* Every LMS hash begins with I || u32str(number) || u16str(domain). */
void pqb_lms_begin(pqb_ctx *ctx, pqb_hash *hash, unsigned part, uint32_t number, unsigned domain);
void pqb_lms_digest_init(pqb_ctx *ctx, uint32_t q, const uint8_t *randomizer);

#endif
