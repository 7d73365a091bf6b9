/* Scatter: atomics whose results are dropped give the serial loop's arrays, whether a backend keeps private copies,
 * merges neighbours or does neither. Floating values are small integers, whose sums are exact in any order. */
#include "support.h"

enum { COUNT = 150001, SMALL = 64, LARGE = 50000, RUN = 11 };

/* Keys that are all alike, that come in runs, or that are drawn. */
static int *keys_below(int bins, int pattern) {
    int *keys = malloc(COUNT * sizeof *keys);
    ck_assert_ptr_nonnull(keys);
    uint64_t seed = 5;
    for (int i = 0; i < COUNT; i++)
        keys[i] = pattern == 0 ? bins - 1 : pattern == 1 ? i / RUN % bins : (int)draw_between(&seed, 0, bins - 1);
    return keys;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* The array starts in the middle of its allocation, whose other bytes no number of the type would leave as they are. */
#define SCATTER(name, T, operation, serial)                                             \
    AMBI_KERNEL(scatter_##name, (int i), (const int *keys, T *bins),                    \
                { ambi_atomic_##operation(&bins[keys[i]], (T)(i * 7 % 31 - 15)); })     \
    static void check_##name(int bins, const int *keys, const int *device_keys) {       \
        const size_t bytes = (size_t)(bins + 6) * sizeof(T);                            \
        T *expected = (T *)(void *)drawn_bytes(1, bytes);                               \
        memset(expected, 0xff, 3 * sizeof(T));                                          \
        for (int b = 0; b < bins; b++) expected[3 + b] = (T)(b % 9 - 4);                \
        T *device = cloned(expected, bytes);                                            \
        for (int i = 0; i < COUNT; i++) {                                               \
            const T a = expected[3 + keys[i]], b = (T)(i * 7 % 31 - 15);                \
            expected[3 + keys[i]] = (T)(serial);                                        \
        }                                                                               \
        describe_case(#name " into %d bins", bins);                                     \
        ASSERT_OK(ambi_for_each(NULL, COUNT, scatter_##name, device_keys, device + 3)); \
        ASSERT_HOLDS(device, expected, bytes);                                          \
        ASSERT_OK(ambi_free(NULL, device));                                             \
        free(expected);                                                                 \
    }

SCATTER(add_int, int, add, a + b)
SCATTER(add_float, float, add, a + b)
SCATTER(add_double, double, add, a + b)
SCATTER(min_long, int64_t, min, b < a ? b : a)
SCATTER(min_float, float, min, b < a ? b : a)
SCATTER(max_unsigned, unsigned, max, b > a ? b : a)
SCATTER(or_unsigned, uint64_t, or, a | b)
SCATTER(and_int, int, and, a &b)
SCATTER(xor_unsigned, unsigned, xor, a ^ b)
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(each_operation_scatters_as_the_serial_loop_does) {
    static void (*const checks[])(int, const int *, const int *) = {
        check_add_int,      check_add_float,   check_add_double, check_min_long,    check_min_float,
        check_max_unsigned, check_or_unsigned, check_and_int,    check_xor_unsigned};
    static const int cases[][2] = {{SMALL, 0}, {SMALL, 2}, {LARGE, 1}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        int *keys = keys_below(cases[c][0], cases[c][1]), *device_keys = cloned(keys, COUNT * sizeof *keys);
        for (size_t k = 0; k < LENGTH(checks); k++) checks[k](cases[c][0], keys, device_keys);
        ASSERT_OK(ambi_free(NULL, device_keys));
        free(keys);
    }
}

/* clang-format off */
AMBI_SHARED(
    typedef struct tallies { int *counts; float *weights; } tallies;
    static void tally(tallies to, int bin, float weight) {
        ambi_atomic_add(to.counts + bin, 1);
        (void)ambi_atomic_add(to.weights + bin, weight);
    }
)
AMBI_KERNEL(tally_image, (int y, int x), (int width, const int *keys, tallies to, int *tickets, AMBI_SUM(int, total)), {
    const int key = keys[y * width + x];
    tally(to, key, x % 2 ? 0x1p-149F : -0.0F);
    *total += key;
    if (x == 0) *total += ambi_atomic_add(tickets, 1);
})

AMBI_KERNEL(spread, (int i), (const int *keys, float *grid), {
    if (i % 1000 == 999) return;
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 3; x++)
            if (x < 2 || keys[i] % 2) ambi_atomic_add(&grid[keys[i] + 100 * y + x], (float)(i % 5 + x - y));
    ambi_atomic_add(&grid[keys[i]], 1);
})

/* `end` is never followed, so no check of overlap sees it. */
AMBI_KERNEL(bump_all, (int i), (int *start, const int *end), {
    for (int *p = start + i % 2; p < end; p++) ambi_atomic_add(p, 1);
})

AMBI_KERNEL(bump_then_read, (int i), (int *bins, int *same, AMBI_SUM(int, unseen)), {
    ambi_atomic_add(&bins[i % 4], 1);
    *unseen += ambi_atomic_add(&same[i % 4], 0) == 0;
})

/* One iteration of the first loop gives the others a pointer, which they compare with their own. */
AMBI_KERNEL(bump_rows, (int row), (int n, const int *keys, int *bins, AMBI_SUM(int, total)), {
    int *middle = NULL, below = 0;
    AMBI_FOR(int j, 0, n) if (j == n - 1) middle = bins + 32;
    AMBI_FOR(int j, 0, n, AMBI_SUM(int, below)) {
        int *place = bins + keys[row * n + j];
        ambi_atomic_add(place, 1);
        below += place < middle;
    }
    *total += below;
})

/* The tickets' address may be in the arguments or in memory. Either way, threads share them. */
#define COUNT_LOCALLY(take_tickets) {                                                     \
    int counts[64] = {0};                                                                 \
    AMBI_FOR(int j, 0, n) { ambi_atomic_add(&counts[keys[row * n + j]], 1); take_tickets; } \
    AMBI_FOR(int b, 0, 64) out[64 * row + b] = counts[b]; }
AMBI_KERNEL(count_locally, (int row), (int n, const int *keys, int *out), COUNT_LOCALLY())
AMBI_KERNEL(count_with_tickets, (int row), (int n, const int *keys, int *out, int *tickets),
            COUNT_LOCALLY(if (ambi_atomic_add(tickets, 1) < 0) continue))
AMBI_KERNEL(count_with_stored_tickets, (int row), (int n, const int *keys, int *out, int *const *tickets),
            COUNT_LOCALLY(ambi_atomic_add(*tickets, 1)))
/* clang-format on */

TEST(inner_loops_scatter_through_pointers_that_they_share) {
    enum { ROWS = 300, WIDTH = 100 };
    int *keys = keys_below(SMALL, 2), *device_keys = cloned(keys, COUNT * sizeof *keys);
    int counts[SMALL] = {0}, *bins = filled(0, sizeof counts), total = 0, expected_total = 0;
    for (int i = 0; i < ROWS * WIDTH; i++) counts[keys[i]]++, expected_total += keys[i] < 32;
    ASSERT_OK(ambi_for_each(NULL, ambi_block(ROWS, 32), bump_rows, WIDTH, device_keys, bins, &total));
    ck_assert_int_eq(total, expected_total);
    ASSERT_HOLDS(bins, counts, sizeof counts);
    ck_assert(ambi_free(NULL, bins) == AMBI_OK && ambi_free(NULL, device_keys) == AMBI_OK);
    free(keys);
}

TEST(atomics_on_locals_leave_the_others_atomic) {
    enum { ROWS = 16, WIDTH = COUNT / ROWS };
    int *keys = keys_below(SMALL, 2), *device_keys = cloned(keys, COUNT * sizeof *keys);
    int counts[ROWS][SMALL] = {{0}}, *out = filled(0, sizeof counts), *tickets = filled(0, sizeof(int));
    int **stored = cloned((const void *)&tickets, sizeof tickets);
    for (int i = 0; i < ROWS * WIDTH; i++) counts[i / WIDTH][keys[i]]++;
    ASSERT_OK(ambi_for_each(NULL, ROWS, count_locally, WIDTH, device_keys, out));
    ASSERT_HOLDS(out, counts, sizeof counts);
    ASSERT_OK(ambi_for_each(NULL, ROWS, count_with_tickets, WIDTH, device_keys, out, tickets));
    ASSERT_OK(ambi_for_each(NULL, ROWS, count_with_stored_tickets, WIDTH, device_keys, out, stored));
    ASSERT_HOLDS(out, counts, sizeof counts);
    ASSERT_HOLDS(tickets, &(int){2 * ROWS * WIDTH}, sizeof(int));
    ck_assert(ambi_free(NULL, out) == AMBI_OK && ambi_free(NULL, device_keys) == AMBI_OK);
    ck_assert(ambi_free(NULL, tickets) == AMBI_OK && ambi_free(NULL, (void *)stored) == AMBI_OK);
    free(keys);
}

TEST(scatter_works_in_structs_and_beside_accumulators_and_tickets) {
    enum { WIDTH = 500, HEIGHT = COUNT / WIDTH };
    int *keys = keys_below(SMALL, 2), *device_keys = cloned(keys, COUNT * sizeof *keys),
        *tickets = filled(0, sizeof(int));
    int counts[SMALL] = {0}, total = 0, expected_total = HEIGHT * (HEIGHT - 1) / 2;
    float weights[SMALL] = {0};
    const tallies to = {cloned(counts, sizeof counts), cloned(weights, sizeof weights)};
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        counts[keys[i]]++;
        weights[keys[i]] += i % 2 ? 0x1p-149F : 0;
        expected_total += keys[i];
    }
    ASSERT_OK(
        ambi_for_each(NULL, ambi_range2(0, HEIGHT, 0, WIDTH), tally_image, WIDTH, device_keys, to, tickets, &total));
    ck_assert_int_eq(total, expected_total);
    ASSERT_HOLDS(to.counts, counts, sizeof counts);
    ASSERT_HOLDS(to.weights, weights, sizeof weights);
    ck_assert(ambi_free(NULL, to.counts) == AMBI_OK && ambi_free(NULL, to.weights) == AMBI_OK);
    ck_assert(ambi_free(NULL, device_keys) == AMBI_OK && ambi_free(NULL, tickets) == AMBI_OK);
    free(keys);
}

TEST(the_corners_of_sorted_cells_are_each_added_once) {
    static float expected[LARGE + 200];
    int *keys = keys_below(LARGE, 1), *device_keys = cloned(keys, COUNT * sizeof *keys);
    float *grid = filled(0, sizeof expected);
    memset(expected, 0, sizeof expected);
    for (int i = 0; i < COUNT; i++) {
        if (i % 1000 == 999) continue;
        for (int y = 0; y < 2; y++)
            for (int x = 0; x < 2 + keys[i] % 2; x++) expected[keys[i] + 100 * y + x] += (float)(i % 5 + x - y);
        expected[keys[i]] += 1;
    }
    ASSERT_OK(ambi_for_each(NULL, COUNT, spread, device_keys, grid));
    ASSERT_HOLDS(grid, expected, sizeof expected);
    ck_assert(ambi_free(NULL, grid) == AMBI_OK && ambi_free(NULL, device_keys) == AMBI_OK);
    free(keys);
}

TEST(an_array_that_is_compared_or_seen_through_another_pointer_is_not_copied) {
    enum { ITEMS = 100000 };
    int *bins = filled(0, 4 * sizeof(int)), unseen = 0;
    ASSERT_OK(ambi_for_each(NULL, ITEMS, bump_then_read, bins, bins, &unseen));
    ck_assert_int_eq(unseen, 0);
    ASSERT_OK(ambi_for_each(NULL, ITEMS, bump_all, bins, bins + 3));
    const int expected[] = {ITEMS / 4 + ITEMS / 2, ITEMS / 4 + ITEMS, ITEMS / 4 + ITEMS, ITEMS / 4};
    ASSERT_HOLDS(bins, expected, sizeof expected);
    ASSERT_OK(ambi_free(NULL, bins));
}
