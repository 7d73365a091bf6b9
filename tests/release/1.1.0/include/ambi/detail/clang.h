/* How clang builds kernel code so that it keeps the bits, and how it reports slips. See compiler.h. */
#ifndef AMBI_DETAIL_CLANG_H
#define AMBI_DETAIL_CLANG_H
#pragma clang system_header

/* clang-format off */
/* NOLINTBEGIN */

/* a * b + c is not contracted in the rest of the file, even without pkg-config's flags. */
#ifdef AMBI_FP_CONTRACT
#pragma STDC FP_CONTRACT ON
#else
#pragma STDC FP_CONTRACT OFF
#endif

#define AMBI_COMPILER_FLAGS_ AMBI_HOST_CLANG
#define AMBI_KERNEL_CODE_
#define AMBI_VECTOR_CODE_
#define AMBI_BEGIN_KERNEL_CODE_(id)
#define AMBI_END_KERNEL_CODE_
#define AMBI_INLINING_
#define AMBI_ITEM_LOOP_()
#define AMBI_INDEPENDENT_LOOP_() _Pragma("clang loop vectorize(assume_safety)")

/* That pragma is also an order, and clang warns if it cannot obey. With debugging information it puts the warning at a
 * line of the user's or of a header, which no push and pop in a macro reach. The user may pop the first of these. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define AMBI_MAY_STAY_SCALAR_ _Pragma("clang diagnostic ignored \"-Wpass-failed\"")

/* Its ThreadSanitizer does not check an access of more than 16 bytes. */
#if __has_feature(thread_sanitizer)
#define AMBI_STAYS_STEPWISE_
#endif

/* clang follows each error with some 20 lines about macros, so nothing may come after the first, and only a warning can
 * be made fatal. Its text stands here, outside any macro, so that its note is short too. */
void ambi_slip_array_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: a kernel's parameter is an array without a size; write `T *x`, not `T x[]`", "warning")));
void ambi_slip_untyped_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: each index and parameter of a kernel needs a type and a name of its own", "warning")));
void ambi_slip_index_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: each index of a kernel must have an integer type", "warning")));
void ambi_slip_inner_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: the index of AMBI_FOR needs a type, as in `int j`", "warning")));
void ambi_slip_start_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: AMBI_FOR takes an index, a first value and an end, as in AMBI_FOR(int j, 0, n)", "warning")));
void ambi_slip_combine_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: AMBI_COMBINE takes two functions, `T identity(void)` and then `T combine(T, T)`", "warning")));
void ambi_slip_wide_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: AMBI_MIN and AMBI_MAX take at most 64 bits; use AMBI_COMBINE", "warning")));
void ambi_slip_bounds_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: the index and the end of AMBI_FOR must be integers", "warning")));
void ambi_slip_stream_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: ambi_for_each takes a stream first; NULL is the current one", "warning")));
void ambi_slip_kernel_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: ambi_for_each takes a stream, a range, then a kernel declared earlier in this file", "warning")));
void ambi_slip_few_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: too few arguments for the kernel's parameters", "warning")));
void ambi_slip_many_(int ambi_ok) __attribute__((__diagnose_if__(!ambi_ok,
    "ambi: too many arguments for the kernel's parameters; its indices take none", "warning")));

#define AMBI_REQUIRE_(condition, slip, message)                                                   \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic fatal \"-Wuser-defined-warnings\"") \
    _Static_assert(sizeof(slip(condition), 1), "");                                               \
    _Pragma("clang diagnostic pop")

/* NOLINTEND */
/* clang-format on */

#endif
