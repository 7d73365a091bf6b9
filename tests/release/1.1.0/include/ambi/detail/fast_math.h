/* AMBI_FAST_MATH on the host: what it adds to AMBI_FP_CONTRACT. Infinities and NaNs keep their meaning, as on a GPU. */
#ifndef AMBI_DETAIL_FAST_MATH_H
#define AMBI_DETAIL_FAST_MATH_H

#include <ambi/detail/compiler.h>

#if !defined(__clang__) && defined(__OPTIMIZE__)
#include <math.h>

#pragma GCC system_header

/* clang-format off */
/* NOLINTBEGIN */

/* These have predefined macros, so they must cover the rest of the file: see gcc.h. */
AMBI_OPTIMIZE_("no-trapping-math", "reciprocal-math", AMBI_MATH_)

/* glibc's libm has functions for vectors, but tells gcc of them only under -ffast-math. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__FAST_MATH__)
#define AMBI_HAS_VECTORS_(name)                                        \
    extern __typeof__(name) name __attribute__((__simd__("notinbranch"))); \
    extern __typeof__(name##f) name##f __attribute__((__simd__("notinbranch")));
#if __GLIBC_PREREQ(2, 22)
AMBI_HAS_VECTORS_(exp) AMBI_HAS_VECTORS_(log) AMBI_HAS_VECTORS_(pow) AMBI_HAS_VECTORS_(sin) AMBI_HAS_VECTORS_(cos)
#endif
#if __GLIBC_PREREQ(2, 35)
AMBI_HAS_VECTORS_(exp2) AMBI_HAS_VECTORS_(expm1) AMBI_HAS_VECTORS_(log2) AMBI_HAS_VECTORS_(log10)
AMBI_HAS_VECTORS_(log1p) AMBI_HAS_VECTORS_(tan) AMBI_HAS_VECTORS_(asin) AMBI_HAS_VECTORS_(acos)
AMBI_HAS_VECTORS_(atan) AMBI_HAS_VECTORS_(atan2) AMBI_HAS_VECTORS_(sinh) AMBI_HAS_VECTORS_(cosh)
AMBI_HAS_VECTORS_(tanh) AMBI_HAS_VECTORS_(cbrt) AMBI_HAS_VECTORS_(hypot) AMBI_HAS_VECTORS_(erf)
AMBI_HAS_VECTORS_(erfc)
#endif
#endif

/* NOLINTEND */
/* clang-format on */

#endif
#endif
