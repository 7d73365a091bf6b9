/* The definition of fma that keeps a zero's sign. See fma.h.
 *
 * ambicc may put this ahead of a file's own feature test macros, so it includes no header of the C library's. */
#ifndef AMBI_DETAIL_FMA_SIGN_H
#define AMBI_DETAIL_FMA_SIGN_H

#include <ambi/detail/compiler.h>
#pragma GCC system_header

/* clang-format off */
/* NOLINTBEGIN */

#if defined(AMBI_FP_CONTRACT) || defined(__FAST_MATH__) || defined(AMBI_SCANNING_)
#elif defined(__clang__)
#ifdef __aarch64__
/* clang would drop the subtraction of a zero that it can see. */
#define AMBI_ZERO_(T) __extension__({ T ambi_zero = 0; __asm__("" : "+w"(ambi_zero)); ambi_zero; })
#endif
#elif defined(__OPTIMIZE__) && AMBI_GCC_BEFORE_(14, 4)
/* In kernel code rounding-math makes gcc keep the subtraction. */
#define AMBI_ZERO_(T) (T)0
#endif

#ifdef AMBI_ZERO_
#define AMBI_DEFINE_FMA_(T, name, builtin)                                               \
    extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __artificial__)) \
    AMBI_KERNEL_CODE_ T (name)(T ambi_a, T ambi_b, T ambi_c) { return (builtin)(ambi_a, ambi_b, ambi_c) - AMBI_ZERO_(T); }

/* The front end knows these two names as the library's. */
AMBI_DEFINE_FMA_(double, __fma, __builtin_fma)
AMBI_DEFINE_FMA_(float, __fmaf, __builtin_fmaf)
#define __builtin_fma(...) __fma(__VA_ARGS__)
#define __builtin_fmaf(...) __fmaf(__VA_ARGS__)
#endif

/* NOLINTEND */
/* clang-format on */

#endif
