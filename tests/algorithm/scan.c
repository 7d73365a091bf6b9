/* Scans against serial references: a plain loop for integers, and the documented order for floating point. */
#include "samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const size_t pieces[] = {1 << 20, 4096, 256, 16, 1};

/* NOLINTBEGIN(bugprone-macro-parentheses,misc-no-recursion): T is a type. */
#define DEFINE_IN_ORDER(T)                                                      \
    static void in_order_##T(T *x, size_t count, const size_t *piece) {         \
        for (size_t first = 0; first < count; first += *piece) {                \
            size_t length = count - first < *piece ? count - first : *piece;    \
            if (*piece > 1) in_order_##T(x + first, length, piece + 1);         \
            T last = first ? x[first - 1] : 0;                                  \
            for (size_t i = first; i < first + length; i++) x[i] = last + x[i]; \
        }                                                                       \
    }
DEFINE_IN_ORDER(float)
DEFINE_IN_ORDER(double)
/* NOLINTEND(bugprone-macro-parentheses,misc-no-recursion) */

static void scan_serially(void *x, size_t count, ambi_number_type type) {
    if (type == AMBI_NUMBER_F32)
        in_order_float(x, count, pieces);
    else if (type == AMBI_NUMBER_F64)
        in_order_double(x, count, pieces);
    else if (sample_size(type) == 4)
        for (size_t i = 1; i < count; i++) ((uint32_t *)x)[i] += ((uint32_t *)x)[i - 1];
    else
        for (size_t i = 1; i < count; i++) ((uint64_t *)x)[i] += ((uint64_t *)x)[i - 1];
}

/* Magnitudes vary, so any other order of additions shows. */
static void *make_numbers(size_t count, ambi_number_type type, uint64_t *seed) {
    void *x = sample_buffer(count * sample_size(type));
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = draw(seed);
        double real = (double)(int64_t)bits / (double)((uint64_t)1 << (48 + bits % 16));
        if (type == AMBI_NUMBER_F32)
            ((float *)x)[i] = (float)real;
        else if (type == AMBI_NUMBER_F64)
            ((double *)x)[i] = real;
        else
            memcpy((char *)x + i * sample_size(type), &bits, sample_size(type));
    }
    return x;
}

static void check_scans(size_t count, ambi_number_type type, uint64_t *seed) {
    size_t size = sample_size(type), bytes = count * size;
    void *input = make_numbers(count, type, seed);
    char *exclusive = sample_buffer(size + bytes), *inclusive = memcpy(exclusive + size, input, bytes);
    scan_serially(inclusive, count, type);
    for (int way = 0; way < 4; way++) {
        bool in_place = way & 1, is_inclusive = way & 2;
        guarded from = guarded_clone(input, bytes, draw(seed) % 4 * size);
        guarded to = in_place ? from : guarded_clone(input, bytes, draw(seed) % 4 * size);
        ASSERT_OK(ambi_scan_typed(NULL, to.data, from.data, count, type, is_inclusive));
        guarded_expect(to, is_inclusive ? inclusive : exclusive, "scan of %zu, type %d, way %d", count, type, way);
        if (!in_place) guarded_expect(from, input, "the source of a scan of %zu", count);
    }
    free(input);
    free(exclusive);
}

TEST(scans_match_the_reference) {
    static const size_t edges[] = {0, 1, 2, 15, 16, 17, 255, 256, 257, 4095, 4096, 4097, 8192};
    uint64_t seed = 1;
    for (ambi_number_type type = AMBI_NUMBER_I32; type <= AMBI_NUMBER_F64; type++) {
        for (size_t e = 0; e < LENGTH(edges); e++) check_scans(edges[e], type, &seed);
        for (int trial = 0; trial < 3; trial++) check_scans(draw(&seed) % 70000, type, &seed);
    }
}
END_TEST

TEST(scans_carry_across_the_largest_pieces) {
    uint64_t seed = 2;
    check_scans((2 << 20) + 4099, AMBI_NUMBER_F32, &seed);
    check_scans((1 << 20) + 1, AMBI_NUMBER_F64, &seed);
    check_scans((1 << 20) + 300, AMBI_NUMBER_I32, &seed);
}
END_TEST

/* A search in cumulative weights needs this, and most parallel orders break it. */
TEST(scan_of_weights_never_falls_and_is_flat_at_zeros) {
    enum { COUNT = (1 << 20) + 9000 };
    float *weights = sample_buffer(COUNT * sizeof *weights), *sums = sample_buffer(COUNT * sizeof *sums);
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT; i++) weights[i] = draw(&seed) % 2 ? 0 : 1 / (float)(draw(&seed) % 999 + 1);
    float *x = ambi_clone(NULL, weights, COUNT * sizeof *x);
    ambi_scan_inclusive(NULL, x, x, COUNT);
    ASSERT_OK(ambi_download(NULL, sums, x, COUNT * sizeof *x));
    size_t faults = 0;
    for (size_t i = 1; i < COUNT; i++) faults += weights[i] > 0 ? sums[i] < sums[i - 1] : sums[i] != sums[i - 1];
    ck_assert_uint_eq(faults, 0);
    ambi_free(NULL, x);
    free(weights);
    free(sums);
}
END_TEST

TEST(scan_keeps_zeros_subnormals_and_infinities_as_a_loop_would) {
    const float input[] = {-0.0F, 0x1p-149F, 0x1p-149F, INFINITY, 1};
    const float expected[] = {0.0F, 0x1p-149F, 0x1p-148F, INFINITY, INFINITY};
    guarded x = guarded_clone(input, sizeof input, 0);
    ambi_scan_inclusive(NULL, (float *)x.data, (const float *)x.data, LENGTH(input));
    guarded_expect(x, expected, "special values");
}
END_TEST
