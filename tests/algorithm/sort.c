/* Sorts against qsort, with the original place as the tie-break. */
#include "samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    union {
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
    } key;
    ambi_number_type type;
    uint32_t place;
} entry;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Numbers, then NaNs without the sign bit by rising bits, then those with it by falling bits. */
static int compare_reals(double a, double b, uint64_t a_bits, uint64_t b_bits, uint64_t sign) {
    if (!isnan(a) || !isnan(b)) return isnan(a) ? 1 : isnan(b) ? -1 : COMPARE(a, b);
    return a_bits & b_bits & sign ? COMPARE(b_bits, a_bits) : COMPARE(a_bits, b_bits);
}

static int compare_keys(const entry *a, const entry *b) {
    switch (a->type) {
    case AMBI_NUMBER_I32: return COMPARE(a->key.i32, b->key.i32);
    case AMBI_NUMBER_U32: return COMPARE(a->key.u32, b->key.u32);
    case AMBI_NUMBER_I64: return COMPARE(a->key.i64, b->key.i64);
    case AMBI_NUMBER_U64: return COMPARE(a->key.u64, b->key.u64);
    case AMBI_NUMBER_F32: return compare_reals(a->key.f32, b->key.f32, a->key.u32, b->key.u32, 1U << 31);
    default: return compare_reals(a->key.f64, b->key.f64, a->key.u64, b->key.u64, (uint64_t)1 << 63);
    }
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : COMPARE(a->place, b->place);
}

typedef enum pattern { RANDOM, ONE_BYTE, SOME_BYTES, EQUAL, RISING, FALLING, EXTREMES, PATTERNS } pattern;

/* As floating point these are zeros, infinities, subnormals and NaNs of both signs. */
static uint64_t extreme(size_t size, uint64_t bits) {
    uint64_t sign = (uint64_t)1 << (8 * size - 1), infinity = size == 4 ? 0x7F800000 : (uint64_t)0x7FF << 52;
    const uint64_t magnitudes[] = {0, 1, infinity - 1, infinity, infinity + 1, infinity | infinity >> 1, sign - 1};
    return magnitudes[bits / 2 % LENGTH(magnitudes)] | (bits % 2 ? sign : 0);
}

static uint64_t make_key(pattern kind, size_t i, size_t size, uint64_t bits) {
    switch (kind) {
    case ONE_BYTE: return bits & 0xFF00;
    case SOME_BYTES: return bits & 0xC300000081030007U;
    case EQUAL: return UINT64_MAX;
    case RISING: return i;
    case FALLING: return 1000 - i;
    case EXTREMES: return extreme(size, bits);
    default: return bits;
    }
}

static void *keys_of(const entry *entries, size_t count, size_t size) {
    char *keys = sample_buffer(count * size);
    for (size_t i = 0; i < count; i++) memcpy(keys + i * size, &entries[i].key, size);
    return keys;
}

static void *values_of(const entry *entries, size_t count, size_t size) {
    char *values = sample_buffer(count * size);
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * size, (uint32_t[]){entries[i].place, ~entries[i].place}, size);
    return values;
}

static guarded upload_and_free(void *host, size_t count, size_t size, uint64_t *seed) {
    guarded array = guarded_clone(host, count * size, draw(seed) % 4 * size);
    free(host);
    return array;
}

static void check_sorts(size_t count, ambi_number_type type, pattern kind, uint64_t *seed) {
    size_t size = sample_size(type);
    entry *given = sample_buffer(count * sizeof *given);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = make_key(kind, i, size, draw(seed));
        given[i] = (entry){.key.u64 = key, .type = type, .place = (uint32_t)i};
        if (size == 4) given[i].key.u32 = (uint32_t)key;
    }
    entry *sorted = memcpy(sample_buffer(count * sizeof *given), given, count * sizeof *given);
    qsort(sorted, count, sizeof *sorted, compare_entries);

    for (size_t value_size = 0; value_size <= 8; value_size += 4) {
        guarded keys = upload_and_free(keys_of(given, count, size), count, size, seed);
        guarded values = upload_and_free(values_of(given, count, value_size), count, value_size, seed);
        ASSERT_OK(ambi_sort_typed(NULL, keys.data, values.data, count, type, value_size));
        void *sorted_keys = keys_of(sorted, count, size), *sorted_values = values_of(sorted, count, value_size);
        guarded_expect(keys, sorted_keys, "%zu keys, type %d, pattern %d, values of %zu", count, type, kind,
                       value_size);
        guarded_expect(values, sorted_values, "%zu values of %zu, type %d, pattern %d", count, value_size, type, kind);
        free(sorted_keys);
        free(sorted_values);
    }
    free(given);
    free(sorted);
}

TEST(short_sorts_match_the_reference) {
    static const size_t edges[] = {0, 1, 2, 16, 17};
    uint64_t seed = 4;
    for (ambi_number_type type = AMBI_NUMBER_I32; type <= AMBI_NUMBER_F64; type++) {
        for (size_t e = 0; e < LENGTH(edges); e++) check_sorts(edges[e], type, EXTREMES, &seed);
        for (pattern kind = RANDOM; kind < PATTERNS; kind++) check_sorts(draw(&seed) % 2000, type, kind, &seed);
    }
}
END_TEST

/* Long enough for several blocks on a CPU, and several tiles on a GPU. */
TEST(long_sorts_match_the_reference) {
    uint64_t seed = 5;
    for (ambi_number_type type = AMBI_NUMBER_I32; type <= AMBI_NUMBER_F64; type++)
        for (pattern kind = RANDOM; kind < PATTERNS; kind++)
            check_sorts(17000 + draw(&seed) % 20000, type, kind, &seed);
    check_sorts(300007, AMBI_NUMBER_F32, RANDOM, &seed);
}
END_TEST

TEST(zeros_keep_their_order_and_nans_come_last) {
    const double input[] = {-NAN, 0.0, INFINITY, -0.0, NAN, -INFINITY, 0.0, -1};
    const double expected[] = {-INFINITY, -1, 0.0, -0.0, 0.0, INFINITY, NAN, -NAN};
    const int places[] = {0, 1, 2, 3, 4, 5, 6, 7}, expected_places[] = {5, 7, 1, 3, 6, 2, 4, 0};
    guarded keys = guarded_clone(input, sizeof input, 0), values = guarded_clone(places, sizeof places, 0);
    ambi_sort_pairs(NULL, (double *)keys.data, (int *)values.data, LENGTH(input));
    guarded_expect(keys, expected, "keys");
    guarded_expect(values, expected_places, "values");
}
END_TEST

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define CHECK_TYPE(T, low, middle, high)                                         \
    do {                                                                         \
        const T input[] = {high, low, middle}, expected[] = {low, middle, high}; \
        guarded keys = guarded_clone(input, sizeof input, 0);                    \
        T *next = keys.data;                                                     \
        ambi_sort(NULL, next++, 3);                                              \
        ck_assert_ptr_eq(next - 1, keys.data);                                   \
        guarded_expect(keys, expected, #T);                                      \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(the_type_follows_from_a_pointer_that_is_evaluated_once) {
    CHECK_TYPE(int, -2, -1, 1);
    CHECK_TYPE(unsigned, 1, -2U, -1U);
    CHECK_TYPE(long, -2, -1, 1);
    CHECK_TYPE(unsigned long, 1, -2UL, -1UL);
    CHECK_TYPE(long long, -2, -1, 1);
    CHECK_TYPE(unsigned long long, 1, -2ULL, -1ULL);
    CHECK_TYPE(float, -2, -1, 1);
    CHECK_TYPE(double, -2, -1, 1);
}
END_TEST
