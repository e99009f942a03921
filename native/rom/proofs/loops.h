/* The invariants of the loops that have no constant bound. CBMC proves each by induction, and checks
 * that the loop changes only what is listed. A loop inside one of these needs an invariant too.
 *
 * annotate.awk puts F_loop_N after the head of the Nth loop of function F, in a copy of the source,
 * and F_body_N at the start of its body. */
#ifndef PQB_LOOPS_H
#define PQB_LOOPS_H

#define ASSIGNS __CPROVER_assigns
#define INVARIANT __CPROVER_loop_invariant
#define BEFORE __CPROVER_loop_entry
#define BYTES __CPROVER_object_upto
#define WHOLE __CPROVER_object_whole
#define AND(member) , member
#define AND_ARRAY(member) , member

#define MOVED(pointer) (OFFSET(pointer) - OFFSET(BEFORE(pointer)))
#define STAYED_IN_OBJECT(pointer) __CPROVER_same_object(pointer, BEFORE(pointer))

/* The pointer has moved on by `size` bytes for each one that `count` has lost. */
#define ADVANCED(pointer, count, size)                        \
    ((count) <= BEFORE(count) && STAYED_IN_OBJECT(pointer) && \
     OFFSET(pointer) + (size) * (count) == OFFSET(BEFORE(pointer)) + (size) * BEFORE(count))

/* The pointer has moved on by whole steps, and not past `end`. */
#define STEPPED(pointer, step, end)                                             \
    (STAYED_IN_OBJECT(pointer) && OFFSET(BEFORE(pointer)) <= OFFSET(pointer) && \
     OFFSET(pointer) <= OFFSET(end) && MOVED(pointer) % (step) == 0)

/* Under an invariant, CBMC takes a write through a moving pointer to be one to any object, which is
 * slow. F_body_N therefore begins a loop's body with this. It changes nothing, as it asserts. */
#define POINTS_INTO(pointer, base)                                                    \
    {                                                                                 \
        size_t elements = (OFFSET(pointer) - OFFSET(base)) / sizeof *(pointer);       \
        __typeof__(pointer) same = (__typeof__(pointer))(base) + elements;            \
        __CPROVER_assert(same == (pointer), #pointer " points into the same object"); \
        (pointer) = same;                                                             \
    }

#define POINTS_INTO_OUTPUT(pointer)        \
    if (output_start != NULL) {            \
        POINTS_INTO(pointer, output_start) \
    }

/* bytes.h */
#define pqb_bits_from_loop_1 ASSIGNS(have, value) INVARIANT(have >= BEFORE(have))

/* port.c */
#define COPY_LOOP                                \
    ASSIGNS(to, from, length, BYTES(to, length)) \
    INVARIANT(ADVANCED(to, length, 1) && ADVANCED(from, length, 1))
#define pqb_copy_loop_1 COPY_LOOP
#define pqb_copy_loop_2 ASSIGNS(i, BYTES(to, 16)) INVARIANT(i <= 4)
#define pqb_copy_loop_3 COPY_LOOP
#define pqb_copy_loop_4 COPY_LOOP
#define pqb_copy_body_1 POINTS_INTO(to, out)
#define pqb_copy_body_3 POINTS_INTO(to, out)
#define pqb_copy_body_4 POINTS_INTO(to, out)

/* A proof that needs the zeros themselves has a constant length, and unrolls these loops. */
#ifdef ZERO_ANY_LENGTH
#define ZERO_LOOP ASSIGNS(to, length, BYTES(to, length)) INVARIANT(ADVANCED(to, length, 1))
#define pqb_zero_loop_1 ZERO_LOOP
#define pqb_zero_loop_2 ZERO_LOOP
#define pqb_zero_loop_3 ASSIGNS(i, BYTES(to, 16)) INVARIANT(i <= 4)
#define pqb_zero_loop_4 ZERO_LOOP
#define pqb_zero_body_1 POINTS_INTO(to, out)
#define pqb_zero_body_2 POINTS_INTO(to, out)
#define pqb_zero_body_4 POINTS_INTO(to, out)
#else
#define pqb_zero_loop_1
#define pqb_zero_loop_2
#define pqb_zero_loop_3
#define pqb_zero_loop_4
#define pqb_zero_body_1
#define pqb_zero_body_2
#define pqb_zero_body_4
#endif

/* sponge_input.h, of which each build has its own */
#if PQB_ROM_SPEED
#define pqb_sponge_xor_loop_1 \
    ASSIGNS(in, at, *state) INVARIANT(STEPPED(in, 1, end) && at == BEFORE(at) + MOVED(in))
#define pqb_sponge_xor_loop_2      \
    ASSIGNS(in, to, carry, *state) \
    INVARIANT(STEPPED(in, 4, last) && STAYED_IN_OBJECT(to) && MOVED(to) == MOVED(in))
#define pqb_sponge_xor_body_2 POINTS_INTO(to, state)
#else
#define pqb_sponge_xor_loop_1 ASSIGNS(i, *state) INVARIANT(i <= length)
#endif

/* sha256_hook.c and hash.c */
#define pqb_port_sha256_loop_1 \
    ASSIGNS(count, blocks, BYTES(state, 32)) INVARIANT(ADVANCED(blocks, count, 64))
#define sha2_compress_loop_1 \
    ASSIGNS(count, blocks, hash->state) INVARIANT(ADVANCED(blocks, count, 128))
#define sha2_absorb_loop_1                     \
    ASSIGNS(in, length, hash->state, hash->at) \
    INVARIANT(ADVANCED(in, length, 1) && hash->at < block)
#define sha2_finish_loop_1 ASSIGNS(i, BYTES(out, length)) INVARIANT(i <= length)
#define sponge_absorb_loop_1                   \
    ASSIGNS(in, length, hash->state, hash->at) \
    INVARIANT(ADVANCED(in, length, 1) && hash->at < BLOCK_BYTES(hash->id))
#define sponge_squeeze_loop_1                                        \
    ASSIGNS(out, length, WHOLE(output_start), hash->state, hash->at) \
    INVARIANT(ADVANCED(out, length, 1) && hash->at <= BLOCK_BYTES(hash->id))
#define sponge_squeeze_body_1 POINTS_INTO_OUTPUT(out)

/* keccak_speed.c */
#define pqb_keccak1600_blocks_loop_1                            \
    ASSIGNS(out, length, WHOLE(state), WHOLE(output_start)) \
    INVARIANT(ADVANCED(out, length, 1) && length >= 1)
#define pqb_keccak1600_blocks_body_1 POINTS_INTO_OUTPUT(out)

/* sha256_middle.c */
#define pqb_sha256_middle_loop_2                            \
    ASSIGNS(count, at.image, WHOLE(chain), WHOLE(schedule)) \
    INVARIANT(ADVANCED(at.image, count, 64))

/* prehash.c */
#define compress_loop_1 \
    ASSIGNS(count, blocks, hash->own.state) INVARIANT(ADVANCED(blocks, count, BLOCK))
#define compress_loop_2 ASSIGNS(i, hash->own.state) INVARIANT(i <= BLOCK / 4)
#define own_update_loop_1                                                       \
    ASSIGNS(take, in, length, hash->own.state, hash->own.pending, hash->own.at) \
    INVARIANT(ADVANCED(in, length, 1) && hash->own.at < BLOCK)

/* engine.c */
#define send_bytes_loop_1 \
    ASSIGNS(in, length, word, waiting, *input) INVARIANT(ADVANCED(in, length, 1))
#define send_shifted_loop_1 ASSIGNS(i, last, *input) INVARIANT(i <= count)
#define send_unrolled_loop_1 ASSIGNS(in, last, *input) INVARIANT(STEPPED(in, 64, end))
#define send_unrolled_loop_2 ASSIGNS(in, count, last, *input) INVARIANT(ADVANCED(in, count, 4))
#define send_unrolled_loop_3 ASSIGNS(in, count, last, *input) INVARIANT(ADVANCED(in, count, 4))
#define pqb_engine_final_loop_1 \
    ASSIGNS(out, length, WHOLE(output_start)) INVARIANT(ADVANCED(out, length, 1))
#define pqb_engine_final_loop_2 \
    ASSIGNS(i, word, out, WHOLE(output_start)) INVARIANT(i <= length && out == BEFORE(out))
#define pqb_engine_final_body_1 POINTS_INTO_OUTPUT(out)
#define pqb_engine_final_body_2 POINTS_INTO_OUTPUT(out)

/* boot.c. This is the induction over the pieces of an image. */
#if PQB_ROM_PREHASH
#define pqb_boot_loop_2                                     \
    ASSIGNS(at, take PREHASH_SCRATCH(AND, &verifier.image)) \
    INVARIANT(at <= stage->image_bytes && (!verifier.claim || PREHASH_IS_OPEN(&verifier.image)))
#else
#define pqb_boot_loop_2                             \
    ASSIGNS(at, take IMAGE_SCRATCH(AND, &verifier)) \
    INVARIANT(at <= stage->image_bytes &&           \
              (!verifier.port.open || IS_ABSORBING(&verifier, &verifier.message)))
#endif

/* verify.c, runs.c and sha256_chain.c, for chains that are too long to unroll. */
#define pqb_chain_loop_1 ASSIGNS(step, BYTES(value, PQB_MAX_N) HASH_SCRATCH(AND, ctx)) INVARIANT(true)
#define take_steps_loop_1 \
    ASSIGNS(step, BYTES(words, PQB_MAX_N), head->address HASH_SCRATCH(AND, ctx)) INVARIANT(true)
#define pqb_sha256_chain_loop_1 ASSIGNS(word, steps, block, state) INVARIANT(true)

/* slh_pors.h. Each leaf, and each node that was spare, moves `sig` on by one value. */
#if PQB_ROM_SERIAL
#define SOURCE_MOVED(source, bytes) ((source) == BEFORE(source) + (bytes))
#else
#define SOURCE_MOVED(source, bytes) (STAYED_IN_OBJECT(source) && MOVED(source) == (bytes))
#endif

#define pqb_pors_select_loop_2 ASSIGNS(rank, place) INVARIANT(rank <= i)
#define pqb_pors_select_loop_3 ASSIGNS(later, BYTES(leaves, 4 * params->k)) INVARIANT(later <= i)
#define pqb_pors_meeting_loop_1 ASSIGNS(left, right) INVARIANT(true)
#define pqb_pors_root_loop_1                                                              \
    ASSIGNS(i, sig, spare, count, BYTES(node, n), waiting, numbers RUN_SCRATCH(AND, ctx)) \
    INVARIANT(i <= params->k && count <= i && spare <= params->auth_nodes &&              \
              SOURCE_MOVED(sig, n * (i + params->auth_nodes - spare)))
#define pqb_pors_root_loop_2                                                    \
    ASSIGNS(r, height, sig, spare, count, BYTES(node, n) RUN_SCRATCH(AND, ctx)) \
    INVARIANT(count <= i && spare <= BEFORE(spare) && SOURCE_MOVED(sig, n * (BEFORE(spare) - spare)))
#define pqb_pors_root_loop_3                                 \
    ASSIGNS(left, take, sig, padding READ_SCRATCH(AND, ctx)) \
    INVARIANT(left <= BEFORE(left) && SOURCE_MOVED(sig, BEFORE(left) - left))
#define pqb_pors_root_loop_4 ASSIGNS(i, padding) INVARIANT(i <= take)

/* ml_dsa.c and ml_dsa_ring.c. ring_states.h says how an invariant covers a whole polynomial. */
#ifdef WITH_ML_DSA
#include "ring_states.h"

/* The transforms are unrolled. Each layer of either one adds at most a bit to a coefficient. */
#define LG(x) (((x) > 1) + ((x) > 2) + ((x) > 4) + ((x) > 8) + ((x) > 16) + ((x) > 32) + ((x) > 64))
#define pqb_ring_ntt_body_3 keep_only_widths(low, high, 31 - LG(len));
#define pqb_ring_inverse_ntt_body_3 keep_only_widths(low, high, 24 + LG(len));

#define pqb_ring_add_sampled_loop_1                                  \
    ASSIGNS(bytes, sum, next, WHOLE(sum))                            \
    INVARIANT(STEPPED(bytes, 3, end) && STEPPED(next, 4, w + 255) && \
              STAYED_IN_OBJECT(sum) && OFFSET(sum) == OFFSET(next) / 4 * RING_COEFFICIENT_BYTES)
#define pqb_ring_add_sampled_body_1 POINTS_INTO_OUTPUT(sum)

#define hints_well_formed_loop_2 ASSIGNS(at) INVARIANT(at <= end)
#define hints_well_formed_loop_3 ASSIGNS(at) INVARIANT(at <= omega)

#define IS_SMALL(j) FITS(work->poly[j], 24)
#define sample_in_ball_loop_1                                                                   \
    ASSIGNS(length, i, work->poly, work->block, ctx->message.squeezing IMAGE_SCRATCH(AND, ctx)) \
    INVARIANT(first <= i && i <= 256 && length >= 128 && length <= 136 &&                       \
              IS_SQUEEZING(ctx, &ctx->message) && IS_SMALL(any_place))
#define sample_in_ball_loop_2 \
    ASSIGNS(at, i, work->poly) INVARIANT(first <= i && i <= 256 && IS_SMALL(any_place))
#define sample_in_ball_body_2 ALSO(IS_SMALL, places[at])

#define read_key_loop_1 ASSIGNS(i, ctx->held) INVARIANT(i <= 256)
#define read_key_loop_2                                     \
    ASSIGNS(row, t1, work->poly, work->block, ctx->held     \
            IMAGE_SCRATCH(AND, ctx) READ_SCRATCH(AND, ctx)) \
    INVARIANT(row <= k && SOURCE_MOVED(t1, 320 * row) && IS_ABSORBING(ctx, &ctx->message))
#define read_key_loop_4 ASSIGNS(i, ctx->held) INVARIANT(i <= 256)

#define IS_CENTRED(j) ((j) < i ? IS_SMALL(j) : HAS_BITS(work->poly[j], bits))
#define read_response_loop_2 \
    ASSIGNS(i, is_short, work->poly) INVARIANT(i <= 256 && IS_CENTRED(any_place))
#define read_response_body_2 ALSO(IS_CENTRED, i)

#define add_product_loop_1                                                                \
    ASSIGNS(done, ctx->held, work->block, ctx->message.squeezing IMAGE_SCRATCH(AND, ctx)) \
    INVARIANT(IS_ABSORBING(ctx, &ctx->message) || IS_SQUEEZING(ctx, &ctx->message))

/* `out` has moved on by the bits of every coefficient so far, but for those that still wait. */
#define HAS_ENCODED(count)                                                   \
    (STAYED_IN_OBJECT(out) && have < 8 && OFFSET(out) <= sizeof *ctx &&      \
     8 * (OFFSET(out) - OFFSET(ctx->held + set->commitment_bytes)) + have == \
         (count) * (set->high_values > 16 ? 6 : 4))
#define IS_REDUCED(j) FITS(w[j], 24)
#define encode_w1_loop_1                                        \
    ASSIGNS(row, out, next, have, pending, WHOLE(w), ctx->held) \
    INVARIANT(row <= PQB_ROM_K && HAS_ENCODED(256 * row))
#define encode_w1_loop_2 \
    ASSIGNS(i, WHOLE(w)) INVARIANT(i <= 256 && (any_place >= i || IS_REDUCED(any_place)))
#define encode_w1_loop_3                            \
    ASSIGNS(i, out, next, have, pending, ctx->held) \
    INVARIANT(i <= 256 && HAS_ENCODED(256 * row + i) && IS_REDUCED(any_place))
#define encode_w1_body_3 POINTS_INTO(out, ctx->held) ALSO(IS_REDUCED, i)

#define pqb_ml_dsa_verify_init_loop_1 \
    ASSIGNS(column, is_short, work, ctx->held, ctx->message READ_SCRATCH(AND, ctx)) INVARIANT(true)
#define pqb_ml_dsa_verify_init_loop_2 ASSIGNS(row, work, ctx->held, ctx->message) INVARIANT(true)
#endif

#endif
