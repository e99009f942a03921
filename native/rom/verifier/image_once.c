/* The update of the hardening "image-once". image_once.h has the design. */
#include "hash.h"
#include "pqboot_rom.h"

/* Either kind of hash has a `state`, a `length`, and its place in the block as `at`. */
#if PQB_ROM_PREHASH == 0
#define IMAGE_HASH(verifier) ((verifier)->message)
#elif PQB_PREHASH_OF_THE_SET
#define IMAGE_HASH(verifier) ((verifier)->image.ctx.message)
#else
#define IMAGE_HASH(verifier) ((verifier)->image.own)
#endif

#if PQB_ROM_PREHASH == 0
#define RECORD_OFFSET offsetof(pqb_rom_verifier, port.middle)
#else
#define RECORD_OFFSET offsetof(pqb_rom_verifier, middle)
#endif
/* A skip can make a copy run on past its buffer, with the bytes that follow the image in flash. */
_Static_assert(RECORD_OFFSET == 0, "the record must lie below every buffer of the verifier");

static bool is_record_of(const pqb_middle *record, const uint32_t state[8], const uint8_t *blocks,
                         size_t bytes)
{
    uint32_t difference = 0;
    PQB_ROLLED
    for (size_t i = 0; i < 8; i++) {
        difference |= record->before[i] ^ state[i];
    }
    return (difference == 0u) && (record->begin == (uintptr_t)blocks) &&
           (record->end == (uintptr_t)(blocks + bytes));
}

/* Any other number counts as the first pass. A compiler may clear the verdict and the number of the
 * pass from one register, and no value that a skip leaves there can then mislead both this and the
 * init, which takes PQB_ROM_FIRST_YES for the mark of a second pass. */
enum { PQB_SECOND_PASS = 1 };

/* Returns false if the blocks are still to be hashed. The first pass never takes anything from the
 * record, so it cannot be misled by one that an earlier boot or an attacker left in RAM. */
static bool take_middle(pqb_rom_verifier *verifier, unsigned pass, const uint8_t *blocks,
                        size_t bytes)
{
    pqb_middle *record = &PQB_ROM_MIDDLE(verifier);
    uint32_t *state = IMAGE_HASH(verifier).state.w32;
    if (pass != PQB_SECOND_PASS) {
        pqb_sha256_middle(state, blocks, bytes / 64, record);
    } else if (is_record_of(record, state, blocks, bytes)) {
        PQB_ROLLED
        for (size_t i = 0; i < 8; i++) {
            state[i] = record->after[i];
        }
    } else {
        return false;
    }
    IMAGE_HASH(verifier).length += bytes;
    return true;
}

void pqb_rom_update_once(pqb_rom_verifier *verifier, unsigned pass, const uint8_t *image,
                         size_t length)
{
    /* This comes before any test of the verifier, which holds anything if the init was skipped. */
    if (pass != PQB_SECOND_PASS) {
        PQB_ROM_MIDDLE(verifier).end = 0;
    }
    if (!PQB_ROM_IN_PASS(verifier) || (length == 0u)) {
        return;
    }
    size_t head = (64u - IMAGE_HASH(verifier).at) % 64;
    head = (head < length) ? head : length;
    size_t middle = (length - head) & ~(size_t)63;
    pqb_rom_update(verifier, image, head);
    if ((middle != 0u) && !take_middle(verifier, pass, image + head, middle)) {
        middle = 0;
    }
    pqb_rom_update(verifier, image + head + middle, length - head - middle);
}
