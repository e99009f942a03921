/* The words of a contract, as its callers see it. as_check.h has the other side.
 *
 * CONTRACT(f) becomes f_stub, which takes the place of f in the proofs of its callers. It asserts
 * what f requires, makes all that f may change arbitrary, and assumes what f ensures. */
#define CONTRACT(function) function##_stub

#define REQUIRES(condition)                                  \
    {                                                        \
        const bool assumed = false;                          \
        __CPROVER_assert(condition, "requires " #condition); \
    }
#define ENSURES(condition)           \
    {                                \
        const bool assumed = true;   \
        __CPROVER_assume(condition); \
    }

#define CALL(call) ((void)0)
#define RESULT(call, arbitrary) (arbitrary)

#define CHANGES(object)               \
    {                                 \
        __typeof__(object) arbitrary; \
        (object) = arbitrary;         \
    }
#define CHANGES_BYTES(start, length)                    \
    if ((length) != 0 && is_coarse) {                   \
        forget_around(start);                           \
    } else if ((length) != 0) {                         \
        __CPROVER_havoc_slice((void *)(start), length); \
    }

/* The same, for a range at a varying place in a large buffer, which is as slow as a varying length. */
#define CHANGES_AROUND(start, length) forget_around(start)

/* These two take the members of a list in hash_states.h. C cannot assign an array. */
#define CHANGE(member) CHANGES(member)
#define CHANGE_ARRAY(member) __CPROVER_havoc_slice((void *)&(member), sizeof(member));
