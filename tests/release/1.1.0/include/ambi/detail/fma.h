/* Inline definitions of libm's fma, fmin and fmax.
 *
 * gcc before 14.4, and clang on aarch64, turn -fma(a, b, c) into one instruction, which gives the other zero when the
 * sum cancels. No option stops it, and the negation may come from far away, as in fma(a, b, c) / -d. So fma subtracts
 * +0 from its result. That changes no value, and stands between the two.
 *
 * On x86-64 gcc calls the library for fmin and fmax, and then cannot vectorise. They become ambi_min and ambi_max. */
#ifndef AMBI_DETAIL_FMA_H
#define AMBI_DETAIL_FMA_H

#include <ambi/atomic.h>
#include <ambi/detail/compiler.h>
#include <ambi/detail/fma_sign.h>
#include <ambi/detail/lists.h>
#pragma GCC system_header

/* clang-format off */
/* NOLINTBEGIN */

/* Under ambicc, share_all.h may have defined fma already. */
#if !defined(AMBI_ZERO_) || defined(AMBI_HAS_OWN_FMA_)
#define AMBI_OWN_FMA_
#else
#define AMBI_OWN_FMA_ AMBI_UNLESS_RENAMED_(fma, fmaf, AMBI_DEFINE_FMA_(double, fma, __builtin_fma) \
                                                      AMBI_DEFINE_FMA_(float, fmaf, __builtin_fmaf))
#define AMBI_NAMED_fmafmaf ()
#endif

#if defined(__clang__) || !defined(__x86_64__) || !defined(__OPTIMIZE__) || defined(__FAST_MATH__) || defined(AMBI_SCANNING_)
#define AMBI_OWN_EXTREMES_
#else
/* gcc inlines these only where the options are the same, so ordinary code still calls the library. */
#define AMBI_DEFINE_EXTREME_(T, Bits, name, statements)                                  \
    extern __inline__ __attribute__((__gnu_inline__, __artificial__))                    \
    AMBI_KERNEL_CODE_ T (name)(T ambi_a, T ambi_b) { statements(T, Bits) }
#define AMBI_DEFINE_EXTREMES_(name, statements)                                                   \
    AMBI_UNLESS_RENAMED_(name, name##f, AMBI_DEFINE_EXTREME_(double, __UINT64_TYPE__, name, statements)  \
                                        AMBI_DEFINE_EXTREME_(float, __UINT32_TYPE__, name##f, statements))
#define AMBI_OWN_EXTREMES_ AMBI_DEFINE_EXTREMES_(fmin, AMBI_LESSER_REAL_) AMBI_DEFINE_EXTREMES_(fmax, AMBI_GREATER_REAL_)
#define AMBI_NAMED_fminfminf ()
#define AMBI_NAMED_fmaxfmaxf ()
#endif

/* A file without math.h may use these names for anything. So the definitions wait for the first kernel or shared text
 * after math.h, which HUGE_VAL reveals, and a pair is left out if a macro renames either function. */
#if defined(AMBI_ZERO_) || defined(AMBI_DEFINE_EXTREME_)
#define AMBI_GUARD_FMA_ AMBI_IF_TUPLE_(HUGE_VAL)(AMBI_GUARD_ONCE_, AMBI_NOTHING_)()
#define AMBI_UNLESS_RENAMED_(name, namef, ...) \
    AMBI_IF_TUPLE_(AMBI_JOIN_(AMBI_NAMED_, AMBI_JOIN_(name, namef)))(AMBI_OPEN_, AMBI_NOTHING_)(__VA_ARGS__)

/* The first pop makes AMBI_LIBM_ the definitions, and the second makes it empty. The pushes keep it so. */
#define AMBI_POP_LIBM_ _Pragma("pop_macro(\"AMBI_LIBM_\")")
#define AMBI_PUSH_LIBM_ _Pragma("push_macro(\"AMBI_LIBM_\")")
#define AMBI_GUARD_ONCE_() AMBI_POP_LIBM_ AMBI_LIBM_ AMBI_POP_LIBM_ AMBI_PUSH_LIBM_ AMBI_PUSH_LIBM_
#define AMBI_LIBM_
#pragma push_macro("AMBI_LIBM_")
#undef AMBI_LIBM_
#define AMBI_LIBM_ AMBI_OWN_FMA_ AMBI_OWN_EXTREMES_
#pragma push_macro("AMBI_LIBM_")
#undef AMBI_LIBM_
#else
#define AMBI_GUARD_FMA_
#endif

/* NOLINTEND */
/* clang-format on */

#endif
