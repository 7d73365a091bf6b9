/* Scanning, sorting and compacting device memory, with the same bits on every backend. docs/algorithms.md is the guide.
 *
 * Each call is work on the stream, and may be recorded. A count of 0 accepts null arrays. Numbers are 32- or 64-bit
 * integers, float or double. Arrays that overlap, or run past the end of an allocation, are refused unchanged. */
#ifndef AMBI_ALGORITHM_H
#define AMBI_ALGORITHM_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

typedef enum ambi_number_type {
    AMBI_NUMBER_I32,
    AMBI_NUMBER_U32,
    AMBI_NUMBER_I64,
    AMBI_NUMBER_U64,
    AMBI_NUMBER_F32,
    AMBI_NUMBER_F64
} ambi_number_type;

/* What the macros below call, for other languages and for types that are chosen at run time. A `value_size` of 0 sorts
 * keys alone. */
AMBI_API ambi_status ambi_scan_typed(ambi_stream *stream, void *to, const void *from, size_t count,
                                     ambi_number_type type, bool inclusive);
AMBI_API ambi_status ambi_sort_typed(ambi_stream *stream, void *keys, void *values, size_t count, ambi_number_type type,
                                     size_t value_size);
AMBI_API ambi_status ambi_compact_sized(ambi_stream *stream, void *to, const void *from, const void *flags,
                                        size_t count, size_t *kept, size_t size);

AMBI_END_DECLARATIONS_

#define ambi_scan_typed(...) AMBI_HERE_(ambi_scan_typed(__VA_ARGS__))
#define ambi_sort_typed(...) AMBI_HERE_(ambi_sort_typed(__VA_ARGS__))
#define ambi_compact_sized(...) AMBI_HERE_(ambi_compact_sized(__VA_ARGS__))

/* to[i] = from[0] + ... + from[i], or for the exclusive scan the sum before from[i], which starts at 0. `to` may be
 * `from`. Integers wrap.
 *
 * Floating point has a fixed order. The array is cut into pieces of 2^20 elements, those into pieces of 4096, then of
 * 256, of 16 and of 1. To scan a piece, scan each of its parts alone; then, from left to right, add the last result of
 * the part before (+0 for the first) to each result of a part. The exclusive scan has the same bits, one place on. */
#define ambi_scan_inclusive(stream, to, from, count) AMBI_SCAN_(stream, to, from, count, 1)
#define ambi_scan_exclusive(stream, to, from, count) AMBI_SCAN_(stream, to, from, count, 0)

/* Sorts in place, ascending and stable. -0 equals +0. NaNs come last, in an order that their bits decide. Values have 4
 * or 8 bytes, start at a multiple of that, and move with their keys. */
#define ambi_sort(stream, keys, count) \
    AMBI_PROVIDED_(AMBI_NEEDS_NUMBER_(keys), ambi_sort_typed(stream, keys, NULL, count, AMBI_NUMBER_TYPE_(keys), 0))
#define ambi_sort_pairs(stream, keys, values, count)                                                                 \
    AMBI_PROVIDED_(AMBI_NEEDS_NUMBER_(keys)                                                                          \
                       AMBI_NEEDS_(sizeof *(values) == 4 || sizeof *(values) == 8, "values need 4 or 8 bytes each"), \
                   ambi_sort_typed(stream, keys, values, count, AMBI_NUMBER_TYPE_(keys), sizeof *(values)))

/* Copies each from[i], of any type, whose one-byte flags[i] is not 0 to the start of `to`, in order, and sets *kept, a
 * size_t, to their number. `to` needs room for `count` elements; those past the kept ones stay as they were. The call
 * waits, unless `kept` is device-only memory. */
#define ambi_compact(stream, to, from, flags, count, kept)                                                            \
    AMBI_PROVIDED_(AMBI_NEEDS_SAME_(to, from) AMBI_NEEDS_(sizeof *(flags) == 1, "flags need one byte each, as bool"), \
                   ambi_compact_sized(stream, to, from, flags, count, kept, sizeof *(to)))

/* The rest finds the element types, and refuses the wrong ones when compiling. */

#define AMBI_SCAN_(stream, to, from, count, inclusive)                \
    AMBI_PROVIDED_(AMBI_NEEDS_NUMBER_(to) AMBI_NEEDS_SAME_(to, from), \
                   ambi_scan_typed(stream, to, from, count, AMBI_NUMBER_TYPE_(to), inclusive))
#define AMBI_NEEDS_NUMBER_(array) \
    AMBI_NEEDS_(AMBI_NUMBER_CODE_(array) >= 0, "the elements must be 32- or 64-bit integers, float or double")
#define AMBI_NEEDS_SAME_(to, from) AMBI_NEEDS_(AMBI_SAME_ELEMENT_(to, from), "both arrays need one type, and not void")
#define AMBI_LONG_CODE_(narrow, wide) (sizeof(long) == 4 ? (narrow) : (wide))

/* clang-format off */
#ifdef __cplusplus
extern "C++" {
template <class T> struct ambi_number_ { static const int ambi_code = -1; };
template <> struct ambi_number_<int *> { static const int ambi_code = AMBI_NUMBER_I32; };
template <> struct ambi_number_<unsigned *> { static const int ambi_code = AMBI_NUMBER_U32; };
template <> struct ambi_number_<long *> { static const int ambi_code = AMBI_LONG_CODE_(AMBI_NUMBER_I32, AMBI_NUMBER_I64); };
template <> struct ambi_number_<unsigned long *> {
    static const int ambi_code = AMBI_LONG_CODE_(AMBI_NUMBER_U32, AMBI_NUMBER_U64);
};
template <> struct ambi_number_<long long *> { static const int ambi_code = AMBI_NUMBER_I64; };
template <> struct ambi_number_<unsigned long long *> { static const int ambi_code = AMBI_NUMBER_U64; };
template <> struct ambi_number_<float *> { static const int ambi_code = AMBI_NUMBER_F32; };
template <> struct ambi_number_<double *> { static const int ambi_code = AMBI_NUMBER_F64; };
template <class T> char (&ambi_same_(const T *, const T *))[2];
char ambi_same_(const void *, const void *);
template <bool met> inline void ambi_needs_() { static_assert(met, "ambi: wrong element type; see ambi/algorithm.h"); }
}
#define AMBI_NUMBER_CODE_(array) ambi_number_<decltype(+(array))>::ambi_code
#define AMBI_NUMBER_TYPE_(array) static_cast<ambi_number_type>(AMBI_NUMBER_CODE_(array))
#define AMBI_SAME_ELEMENT_(to, from) (sizeof ambi_same_(to, from) == 2)
#define AMBI_NEEDS_(condition, message) ambi_needs_<(condition)>(),
#define AMBI_PROVIDED_(needs, call) (needs call)
#else
#define AMBI_NUMBER_CODE_(array)                                              \
    _Generic(*(array),                                                        \
        int: AMBI_NUMBER_I32, unsigned: AMBI_NUMBER_U32,                      \
        long: AMBI_LONG_CODE_(AMBI_NUMBER_I32, AMBI_NUMBER_I64),              \
        unsigned long: AMBI_LONG_CODE_(AMBI_NUMBER_U32, AMBI_NUMBER_U64),     \
        long long: AMBI_NUMBER_I64, unsigned long long: AMBI_NUMBER_U64,      \
        float: AMBI_NUMBER_F32, double: AMBI_NUMBER_F64, default: -1)
#define AMBI_NUMBER_TYPE_(array) ((ambi_number_type)AMBI_NUMBER_CODE_(array))
#define AMBI_SAME_ELEMENT_(to, from)                                          \
    (__builtin_types_compatible_p(__typeof__(*(to)), __typeof__(*(from))) &&  \
     !__builtin_types_compatible_p(__typeof__(*(to)), void))
#define AMBI_NEEDS_(condition, message) _Static_assert(condition, "ambi: " message);
#define AMBI_PROVIDED_(needs, call) __extension__({ needs call; })
#endif
/* clang-format on */

#endif
