/* Making ranges, and the arithmetic of launches. */
#include "range.h"

#include "error.h"

#include <inttypes.h>

/* In reserved[0]: the range was made from a count that 64 signed bits cannot hold. */
enum { TOO_LONG = 1 };

ambi_range ambi_range1(int64_t begin, int64_t end) { return (ambi_range){.begin = {begin}, .end = {end}, .rank = 1}; }

ambi_range ambi_range2(int64_t begin0, int64_t end0, int64_t begin1, int64_t end1) {
    return (ambi_range){.begin = {begin0, begin1}, .end = {end0, end1}, .rank = 2};
}

ambi_range ambi_range3(int64_t begin0, int64_t end0, int64_t begin1, int64_t end1, int64_t begin2, int64_t end2) {
    return (ambi_range){.begin = {begin0, begin1, begin2}, .end = {end0, end1, end2}, .rank = 3};
}

ambi_range ambi_range_unsigned_(uint64_t count) {
    if (count > INT64_MAX) return (ambi_range){.end = {INT64_MAX}, .rank = 1, .reserved = {TOO_LONG}};
    return ambi_range1(0, (int64_t)count);
}

ambi_range ambi_block(ambi_range range, int threads) {
    range.block = threads > 0 ? threads : 0;
    return range;
}

ambi_range ambi_dynamic(ambi_range range, int64_t chunk) {
    range.chunk = chunk > 0 ? chunk : 0;
    return range;
}

uint64_t ambi_divide_up(uint64_t dividend, uint64_t divisor) {
    return divisor ? dividend / divisor + (dividend % divisor != 0) : 0;
}

unsigned ambi_block_size(uint64_t work) {
    unsigned size = 1;
    while (size < 1024 && 2 * (uint64_t)size <= work) size *= 2;
    return size;
}

ambi_block_shape ambi_block_size2(uint64_t work_x, uint64_t work_y) {
    unsigned x = ambi_block_size(work_x), y = ambi_block_size(work_y);
    return (ambi_block_shape){x, y < 1024 / x ? y : 1024 / x};
}

static bool is_empty(const ambi_range *range) {
    for (int axis = 0; axis < range->rank; axis++)
        if (range->end[axis] <= range->begin[axis]) return true;
    return false;
}

ambi_status ambi_range_span(const ambi_range *range, const ambi_kernel *kernel, ambi_span *span) {
    if (range->rank != (int32_t)kernel->rank)
        return ambi_fail(AMBI_ERROR_ARGUMENT, "kernel %s has %u ind%s, but the range has %d; use ambi_range%u",
                         kernel->name, kernel->rank, kernel->rank == 1 ? "ex" : "ices", range->rank, kernel->rank);
    if (range->reserved[0] == TOO_LONG)
        return ambi_fail(AMBI_ERROR_ARGUMENT, "kernel %s: the count is 2^63 or more; was it negative?", kernel->name);

    *span = (ambi_span){.end = {1, 1, 1}, .count = !is_empty(range)};
    for (int axis = 0; axis < range->rank && span->count; axis++) {
        int64_t begin = range->begin[axis], end = range->end[axis], extent = 0;
        const ambi_index *index = &kernel->indices[axis];
        if (begin < index->min || end - 1 > index->max)
            return ambi_fail(AMBI_ERROR_ARGUMENT,
                             "kernel %s: the index `%s` cannot hold %" PRId64 " to %" PRId64 "; give it a wider type",
                             kernel->name, index->declaration, begin, end - 1);
        /* Half the room is left, so that backends can round counts up. */
        if (__builtin_sub_overflow(end, begin, &extent) || __builtin_mul_overflow(span->count, extent, &span->count) ||
            span->count > INT64_MAX / 2)
            return ambi_fail(AMBI_ERROR_ARGUMENT, "kernel %s: the range has 2^62 items or more", kernel->name);
        int place = AMBI_MAX_RANK - range->rank + axis;
        span->begin[place] = span->first[place] = begin;
        span->end[place] = end;
    }
    return AMBI_OK;
}
