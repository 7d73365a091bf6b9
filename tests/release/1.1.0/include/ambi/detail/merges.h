/* The `clear` and `merge` of a kernel's accumulator. See macros.h.
 *
 * The library has faster ones of its own for numbers, but only the program knows an AMBI_COMBINE. Its merge is often a
 * choice between structs, which SSE2 cannot vectorise, so it is built for AVX2 too. That build has no FMA to fuse with.
 */
#ifndef AMBI_DETAIL_MERGES_H
#define AMBI_DETAIL_MERGES_H

#include <ambi/detail/compiler.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_PLAIN_MERGES_(target, clear, merge, T, kind, count, identity, combine)                      \
    target AMBI_KERNEL_CODE_ static void clear(void *ambi_to, size_t ambi_n) {                           \
        AMBI_ITEM_LOOP_()                                                                                \
        for (size_t ambi_e = 0; ambi_e < ambi_n * (size_t)count; ambi_e++)                               \
            ((T *)ambi_to)[ambi_e] = kind(AMBI_IDENTITY_OF_)(T, identity);                               \
    }                                                                                                    \
    target AMBI_KERNEL_CODE_ static void merge(void *__restrict ambi_to, const void *__restrict ambi_from, size_t ambi_n) { \
        AMBI_ITEM_LOOP_()                                                                                \
        for (size_t ambi_e = 0; ambi_e < ambi_n * (size_t)count; ambi_e++)                               \
            ((T *)ambi_to)[ambi_e] =                                                                     \
                kind(AMBI_MERGE_OF_)(T, combine, ((T *)ambi_to)[ambi_e], ((T const *)ambi_from)[ambi_e]); \
    }

#define AMBI_MERGES_OF_SUM(...) AMBI_PLAIN_MERGES_(, __VA_ARGS__)
#define AMBI_MERGES_OF_MIN AMBI_MERGES_OF_SUM
#define AMBI_MERGES_OF_MAX AMBI_MERGES_OF_SUM

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__)
#define AMBI_MERGES_OF_COMBINE(clear, merge, ...)                                                        \
    AMBI_PLAIN_MERGES_(, clear##_base_, merge##_base_, __VA_ARGS__)                                      \
    AMBI_PLAIN_MERGES_(__attribute__((__target__("avx2"))), clear##_avx2_, merge##_avx2_, __VA_ARGS__)   \
    static void clear(void *ambi_to, size_t ambi_n) {                                                    \
        (__builtin_cpu_supports("avx2") ? clear##_avx2_ : clear##_base_)(ambi_to, ambi_n);               \
    }                                                                                                    \
    static void merge(void *ambi_to, const void *ambi_from, size_t ambi_n) {                             \
        (__builtin_cpu_supports("avx2") ? merge##_avx2_ : merge##_base_)(ambi_to, ambi_from, ambi_n);    \
    }
#else
#define AMBI_MERGES_OF_COMBINE AMBI_MERGES_OF_SUM
#endif

/* NOLINTEND */
/* clang-format on */

#endif
