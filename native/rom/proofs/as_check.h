/* The words of a contract, as the function's own proof sees it. as_stub.h has the other side.
 *
 * CONTRACT(f) becomes f_checked. It assumes what f requires, calls the real f, notes what that may
 * change, and asserts what it ensures. */
#undef CONTRACT
#undef REQUIRES
#undef ENSURES
#undef CALL
#undef RESULT
#undef CHANGES
#undef CHANGES_BYTES
#undef CHANGES_AROUND
#undef CHANGE
#undef CHANGE_ARRAY

#define CONTRACT(function) function##_checked

#define REQUIRES(condition)          \
    {                                \
        const bool assumed = true;   \
        __CPROVER_assume(condition); \
    }
#define ENSURES(condition)                                  \
    {                                                       \
        const bool assumed = false;                         \
        __CPROVER_assert(condition, "ensures " #condition); \
    }

#define CALL(call) (note_watched(), (call))
#define RESULT(call, arbitrary) CALL(call)

#define CHANGES(object) allow_change((const void *)&(object), sizeof(object))
#define CHANGES_BYTES(start, length) allow_change(start, length)
#define CHANGES_AROUND(start, length) allow_change(start, length)
#define CHANGE(member) CHANGES(member);
#define CHANGE_ARRAY(member) CHANGES(member);
