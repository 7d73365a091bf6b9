/* The index ranges that kernels run over, and the arithmetic of launches. */
#ifndef AMBI_RANGE_H
#define AMBI_RANGE_H

#include <ambi/base.h>

AMBI_BEGIN_DECLARATIONS_

/* Made by the calls below. Axes are half open, outermost first; `end <= begin` on any of them is empty. */
typedef struct ambi_range {
    int64_t begin[3], end[3];
    int32_t rank;
    int32_t block; /* Set by ambi_block, else 0. */
    int64_t chunk; /* Set by ambi_dynamic, else 0. */
    int64_t reserved[2];
} ambi_range;

AMBI_API ambi_range ambi_range1(int64_t begin, int64_t end);
AMBI_API ambi_range ambi_range2(int64_t begin0, int64_t end0, int64_t begin1, int64_t end1);
AMBI_API ambi_range ambi_range3(int64_t begin0, int64_t end0, int64_t begin1, int64_t end1, int64_t begin2,
                                int64_t end2);

/* Hints, which never change a result: a GPU's threads a block, and the items that a CPU thread takes at a time from a
 * short loop whose iterations differ in cost. A value below 1 removes the hint. In C and C++ both also take a count as
 * the range. */
AMBI_API ambi_range ambi_block(ambi_range range, int threads);
AMBI_API ambi_range ambi_dynamic(ambi_range range, int64_t chunk);

/* For launching hand-written kernels. Each is defined for every input. */

/* Rounds up. Dividing by 0 gives 0. */
AMBI_API uint64_t ambi_divide_up(uint64_t dividend, uint64_t divisor);

/* The largest power of two not above `work`, within 1 to 1024. */
AMBI_API unsigned ambi_block_size(uint64_t work);

typedef struct ambi_block_shape {
    unsigned x, y;
} ambi_block_shape;

/* Powers of two with x * y <= 1024. x is served first. */
AMBI_API ambi_block_shape ambi_block_size2(uint64_t work_x, uint64_t work_y);

AMBI_API ambi_range ambi_range_unsigned_(uint64_t count);

AMBI_END_DECLARATIONS_

#ifndef __clang__
#pragma GCC system_header /* Keeps gcc's messages short. */
#endif

#ifdef __cplusplus
inline ambi_range ambi_range_of_(ambi_range ambi_r) { return ambi_r; }
inline ambi_range ambi_range_of_(int ambi_n) { return ambi_range1(0, ambi_n); }
inline ambi_range ambi_range_of_(unsigned ambi_n) { return ambi_range1(0, ambi_n); }
inline ambi_range ambi_range_of_(long ambi_n) { return ambi_range1(0, ambi_n); }
inline ambi_range ambi_range_of_(long long ambi_n) { return ambi_range1(0, ambi_n); }
inline ambi_range ambi_range_of_(unsigned long ambi_n) { return ambi_range_unsigned_(ambi_n); }
inline ambi_range ambi_range_of_(unsigned long long ambi_n) { return ambi_range_unsigned_(ambi_n); }
#define AMBI_RANGE_(range) ambi_range_of_(range)
#else
static __inline__ __attribute__((__unused__)) ambi_range ambi_range_same_(ambi_range ambi_r) { return ambi_r; }
static __inline__ __attribute__((__unused__)) ambi_range ambi_range_signed_(int64_t ambi_n) {
    return ambi_range1(0, ambi_n);
}

/* clang-format off */
#define AMBI_RANGE_(range)                        \
    _Generic((range),                             \
        ambi_range: ambi_range_same_,             \
        unsigned long: ambi_range_unsigned_,      \
        unsigned long long: ambi_range_unsigned_, \
        default: ambi_range_signed_)(range)
/* clang-format on */
#endif

#ifndef AMBI_LIBRARY_
#define ambi_block(range, threads) ambi_block(AMBI_RANGE_(range), threads)
#define ambi_dynamic(range, chunk) ambi_dynamic(AMBI_RANGE_(range), chunk)
#endif

#endif
