/* What the core asks of a ROM, apart from hashing. */
#include "engine.h"
#include "runs.h"
#include "schemes.h"
#include "verify.h"
#include "words.h"

void(pqb_copy)(void *out, const void *in, size_t length)
{
    uint8_t *to = out;
    const uint8_t *from = in;
    if (PQB_ROM_SPEED && pqb_can_take_words(to) && pqb_can_take_words(from)) {
        PQB_ROLLED
        for (; length >= 16; length -= 16, to += 16, from += 16) {
            PQB_EACH_WORD
            for (size_t i = 0; i < 4; i++) {
                ((pqb_loose_word *)(void *)to)[i] = ((const pqb_loose_word *)(const void *)from)[i];
            }
        }
        PQB_ROLLED
        for (; length >= 4; length -= 4, to += 4, from += 4) {
            *(pqb_loose_word *)(void *)to = *(const pqb_loose_word *)(const void *)from;
        }
    }
    PQB_ROLLED
    for (; length; length--) {
        *to++ = *from++;
    }
}

void pqb_zero(void *out, size_t length)
{
    uint8_t *to = out;
    if (PQB_ROM_SPEED) {
        PQB_ROLLED
        for (; (length != 0u) & !pqb_aligned(to); length--) {
            *to++ = 0;
        }
        PQB_ROLLED
        for (; length >= 16; length -= 16, to += 16) {
            PQB_EACH_WORD
            for (size_t i = 0; i < 4; i++) {
                ((pqb_word *)(void *)to)[i] = 0;
            }
        }
    }
    PQB_ROLLED
    for (; length; length--) {
        *to++ = 0;
    }
}

/* PQB_CHAIN_BATCH is 1, and so is `count`. */
void pqb_port_chains(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at,
                     unsigned first, unsigned count, const uint16_t *digits)
{
    (void)count;
    if (PQB_ROM_FAST_RUNS && !first) {
        pqb_fast_first_chain(ctx, values[0], at, digits[0]);
    } else if (PQB_ROM_FAST_RUNS) {
        pqb_fast_chain(ctx, values[0], at, first, digits[0]);
    } else if (PQB_ENGINE_CHAINS) {
        pqb_engine_chain(ctx, values[0], at, first, digits[0]);
    } else {
        pqb_chain(ctx, values[0], at, first, digits[0]);
    }
}

void pqb_port_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                    pqb_source path)
{
    if (PQB_ENGINE_PATHS) {
        pqb_engine_climb(ctx, node, at, index, path);
    } else if (PQB_ROM_FAST_RUNS) {
        pqb_fast_climb(ctx, node, at, index, path);
    } else {
        pqb_climb(ctx, node, at, index, path);
    }
}

void pqb_port_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index)
{
    if (PQB_ROM_FAST_RUNS) {
        pqb_fast_node(ctx, out, left, right, at, height, index);
    } else {
        pqb_node(ctx, out, left, right, at, height, index);
    }
}

void pqb_port_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                   unsigned from, unsigned end)
{
    if (PQB_ROM_FAST_RUNS && PQB_ROM_R != 0) {
        pqb_fast_walk(ctx, value, at, chain, from, end);
    } else if (PQB_ROM_SCHEME == PQB_SLH_DSA) {
        pqb_slh_walk(ctx, value, at, chain, from, end);
    }
}

void pqb_port_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, const pqb_graph_address *parent)
{
    if (PQB_ROM_FAST_RUNS && PQB_ROM_R != 0) {
        pqb_fast_join(ctx, out, left, right, parent);
    } else if (PQB_ROM_SCHEME == PQB_SLH_DSA) {
        pqb_slh_join(ctx, out, left, right, at, parent);
    }
}

void pqb_port_ground(pqb_ctx *ctx, uint8_t *digest, size_t length, bool of_message)
{
    (void)ctx;
    (void)digest;
    (void)length;
    (void)of_message;
}

/* The second opinion counts equal bytes, so a comparison that is cut short, or never made, falls
 * short of the total. Without `volatile`, a compiler merges the two. */
bool pqb_port_match(pqb_ctx *ctx, const uint8_t *computed, const uint8_t *expected, size_t length)
{
    const volatile uint8_t *left = computed, *right = expected;
    uint8_t difference = 0;
    PQB_ROLLED
    for (size_t i = 0; i < length; i++) {
        uint8_t wanted = right[i]; /* once, since it may lie in flash */
        difference |= computed[i] ^ wanted;
        if (PQB_ROM_HARDENED) {
            ctx->port.equal_bytes += left[i] == wanted;
        }
    }
    return !difference;
}
