/* What every proof uses: arbitrary values, the bounds of a struct's members, and the check that a
 * function changes only what its contract names. In CBMC, a variable that has no initializer is
 * arbitrary, and so is the result of a function whose name begins with nondet_. */
#ifndef PQB_PROOF_H
#define PQB_PROOF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool nondet_bool(void);
uint8_t nondet_uint8(void);
int32_t nondet_int32(void);
uint32_t nondet_uint32(void);
uint64_t nondet_uint64(void);
unsigned nondet_unsigned(void);
size_t nondet_size(void);

/* The answer depends on the optimizer, so both must be safe. */
#define __builtin_constant_p(value) nondet_bool()

#define OFFSET(pointer) ((size_t)__CPROVER_POINTER_OFFSET(pointer))

/* CBMC takes 8 bits of a pointer to number the object, and its offsets have a sign. */
#define LONGEST_INPUT (((size_t)1 << (8 * sizeof(void *) - 9)) - 8)

static size_t any_length(void)
{
    size_t length = nondet_size();
    __CPROVER_assume(length <= LONGEST_INPUT);
    return length;
}

/* An object of exactly this size, so that any access beyond it fails. */
static uint8_t *any_bytes(size_t length)
{
    return __CPROVER_allocate(length, false);
}

/* The same, at any distance from the start of a word. */
static uint8_t *any_unaligned_bytes(size_t length)
{
    size_t lead = nondet_size() % 4;
    return any_bytes(lead + length) + lead;
}

/* The same for a constant length, where all that matters is whether it starts on a word. */
static uint8_t *any_value(size_t length)
{
    return nondet_bool() ? any_bytes(length) : any_bytes(1 + length) + 1;
}

/* An empty input may have a null pointer. */
static uint8_t *any_input(size_t length)
{
    uint8_t *bytes = any_unaligned_bytes(length);
    return length == 0 && nondet_bool() ? NULL : bytes;
}

static uint8_t *any_within(uint8_t *start, size_t length)
{
    size_t at = nondet_size();
    __CPROVER_assume(at < length);
    return start + at;
}

/* An output of its own, or one that takes the place of either input. */
static uint8_t *any_output(uint8_t *first, uint8_t *second, size_t length)
{
    uint8_t *own = any_value(length);
    return nondet_bool() ? own : nondet_bool() ? first : second;
}

/* CBMC knows the bounds of whole objects alone. So a proof declares the members that hold bytes,
 * and a range in the same struct must then lie within one of them. */
static struct member {
    const uint8_t *start;
    size_t bytes;
} members[6];
static unsigned member_count;

static void declare_member(const void *start, size_t bytes)
{
    members[member_count].start = start;
    members[member_count].bytes = bytes;
    member_count++;
}

#define DECLARE_MEMBER(member) declare_member(&(member), sizeof(member))

/* This is no loop, since it is called in loops that have invariants. Each test is about the range
 * that `start` and `length` give. */
#define FOR_SOME_MEMBER(test) (test(0) || test(1) || test(2) || test(3) || test(4) || test(5))
#define SHARES_STRUCT(i) ((i) < member_count && __CPROVER_same_object(members[i].start, start))
#define HOLDS_RANGE(i)                                                \
    (SHARES_STRUCT(i) && OFFSET(start) >= OFFSET(members[i].start) && \
     OFFSET(start) + length <= OFFSET(members[i].start) + members[i].bytes)

/* Whether these bytes may be read and written. */
static bool spans(const void *start, size_t length)
{
    return length == 0 || (__CPROVER_rw_ok(start, length) &&
                           (!FOR_SOME_MEMBER(SHARES_STRUCT) || FOR_SOME_MEMBER(HOLDS_RANGE)));
}

#define POINTS_TO_OBJECT(pointer) __CPROVER_rw_ok(pointer, sizeof *(pointer))

/* A range whose length is not a constant is slow to make arbitrary. A proof that has such ranges sets
 * this, and a stub then forgets the whole member or object that holds one, which is more general. */
static bool is_coarse;

#define FORGOT(i) \
    (HOLDS_RANGE(i) && (__CPROVER_havoc_slice((void *)members[i].start, members[i].bytes), true))

static void forget_around(const void *start)
{
    const size_t length = 1;
    if (!FOR_SOME_MEMBER(FORGOT)) {
        __CPROVER_havoc_object((void *)start);
    }
}

static bool apart(const void *one, const void *other, size_t length)
{
    return !__CPROVER_same_object(one, other) || OFFSET(one) + length <= OFFSET(other) ||
           OFFSET(other) + length <= OFFSET(one);
}

/* The start of the output, for the loops of loops.h that move the only pointer to it. */
static uint8_t *output_start;

/* An equation in a contract. Where that is assumed, this assigns the value, which lets CBMC follow a
 * pointer and keeps a constant a constant. REQUIRES and ENSURES define `assumed`. Equations
 * are joined by &, and come first, so that none is assigned only under a condition. */
#define EQUALS(object, value) (assumed ? ((object) = (value), true) : (object) == (value))

/* One arbitrary byte of each watched struct stands for them all. */
static struct watched {
    const uint8_t *object;
    size_t at;
    bool is_context;
    uint8_t before;
    bool may_change;
} watched[2];
static unsigned watched_count;

static void watch(const void *object, size_t bytes, bool is_context)
{
    struct watched *byte = &watched[watched_count++];
    byte->object = object;
    byte->is_context = is_context;
    byte->may_change = false;
    byte->at = nondet_size();
    __CPROVER_assume(byte->at < bytes);
}

#define WATCH(object) \
    watch(&(object), sizeof(object), __builtin_types_compatible_p(__typeof__(object), pqb_ctx))

static uint8_t byte_of_context(const void *context, size_t at); /* in pass_states.h */

static uint8_t watched_byte(unsigned i)
{
    return watched[i].is_context ? byte_of_context(watched[i].object, watched[i].at)
                                 : watched[i].object[watched[i].at];
}

static void note_watched(void)
{
    for (unsigned i = 0; i < watched_count; i++) {
        watched[i].before = watched_byte(i);
    }
}

static void allow_change(const void *start, size_t length)
{
    for (unsigned i = 0; i < watched_count; i++) {
        if (__CPROVER_same_object(watched[i].object, start) &&
            watched[i].at - OFFSET(start) < length) {
            watched[i].may_change = true;
        }
    }
}

static void check_watched(void)
{
    for (unsigned i = 0; i < watched_count; i++) {
        __CPROVER_assert(watched[i].may_change || watched_byte(i) == watched[i].before,
                         "only what the contract names has changed");
    }
}

/* Loop invariants make CBMC start every variable as arbitrary, even a static one. */
__attribute__((constructor)) static void start_proof(void)
{
    member_count = 0;
    watched_count = 0;
    is_coarse = false;
    output_start = NULL;
}

/* Assumptions that contradict each other would prove anything. So this assertion must fail, which
 * shows that some run gets here with the condition true. prove.sh knows it by its first word. */
#ifdef WITH_FAULT
#define REACHABLE(condition) ((void)(condition))
#else
#define REACHABLE(condition) __CPROVER_assert(!(condition), "reachable: " #condition)
#endif

/* The end of each case of a proof. */
#define DONE() (check_watched(), REACHABLE(true))

#endif
