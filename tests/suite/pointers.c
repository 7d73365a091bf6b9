/* Pointers that lie outside their arrays, or that are mixed with another, do not mislead a launch about overlaps. */
#include "support.h"

AMBI_SHARED(enum {WIDTH = 1024, ITEMS = 100 * WIDTH};)

AMBI_KERNEL(count_from_1, (int i), (int width, int *bins), { ambi_atomic_add(&bins[1 + i % width], 1); })
AMBI_KERNEL(write_between_reads, (int i), (int *y, const int *x, int *sums), {
    const int before = x[i - 1];
    y[i + 1] = 5;
    sums[i] = before + x[i - 1];
})

/* On the CPU these mappings touch, and on a GPU so may their copies. Each shifted pointer then lies in the first. */
TEST(a_pointer_for_subscripts_from_1_is_not_taken_for_its_neighbour) {
    static int host[2][WIDTH];
    memset(host, 0, sizeof host);
    int *first = ambi_map(NULL, host[0], sizeof host[0], AMBI_INOUT), seen = 0;
    int *second = ambi_map(NULL, host[1], sizeof host[1], AMBI_INOUT), *sums = filled(0, sizeof host[0]);
    ASSERT_OK(ambi_for_each(NULL, WIDTH, write_between_reads, second - 1, second + 1, sums));
    ASSERT_OK(ambi_for_each(NULL, ITEMS, count_from_1, WIDTH, second - 1));
    ASSERT_OK(ambi_download(NULL, &seen, sums + 7, sizeof seen));
    ck_assert(ambi_unmap(NULL, first) == AMBI_OK && ambi_unmap(NULL, second) == AMBI_OK);
    ck_assert_int_eq(seen, 5);
    for (int i = 0; i < WIDTH; i++) ck_assert(host[0][i] == 0 && host[1][i] == 105);
    ASSERT_OK(ambi_free(NULL, sums));
}

TEST(nor_is_one_that_falls_on_the_start_of_a_small_neighbour) {
    static struct { int total, bins[WIDTH]; } host;
    memset(&host, 0, sizeof host);
    int *total = ambi_map(NULL, &host.total, sizeof host.total, AMBI_INOUT);
    int *bins = ambi_map(NULL, host.bins, sizeof host.bins, AMBI_INOUT);
    ASSERT_OK(ambi_for_each(NULL, ITEMS, count_from_1, WIDTH, bins - 1));
    ck_assert(ambi_unmap(NULL, bins) == AMBI_OK && ambi_unmap(NULL, total) == AMBI_OK);
    for (int i = 0; i < WIDTH; i++) ck_assert_int_eq(host.bins[i], 100);
}

AMBI_KERNEL(count_from, (int i), (ptrdiff_t first, int *bins), { ambi_atomic_add(&bins[first + i % WIDTH], 1); })

/* A GPU's allocations have room to spare at their ends, where one of these pointers falls. */
TEST(a_scatter_reaches_its_array_from_anywhere_in_another) {
    static int host[2][WIDTH], hundreds[WIDTH];
    for (int i = 0; i < WIDTH; i++) hundreds[i] = 100;
    int *mapped[] = {ambi_map(NULL, host[0], sizeof host[0], AMBI_OUT),
                     ambi_map(NULL, host[1], sizeof host[1], AMBI_OUT)};
    int *own[] = {filled(0, sizeof host[0]), filled(0, sizeof host[0])};
    const bool is_descending = (uintptr_t)own[1] < (uintptr_t)own[0];
    const ptrdiff_t distance =
        (ptrdiff_t)((uintptr_t)own[!is_descending] - (uintptr_t)own[is_descending]) / (ptrdiff_t)sizeof(int);
    const struct {
        int *other, *bins;
        ptrdiff_t first;
    } cases[] = {{mapped[0], mapped[1], WIDTH},
                 {mapped[0], mapped[1], WIDTH / 2},
                 {own[is_descending], own[!is_descending], distance - WIDTH / 2},
                 {own[is_descending], own[!is_descending], distance - WIDTH - 1}};
    const size_t count = backend_is(NULL, "strict") ? 2 : LENGTH(cases); /* It reports the others. */
    for (size_t c = 0; c < count; c++) {
        describe_case("case %zu", c);
        ASSERT_OK(ambi_fill(NULL, cases[c].other, 0, sizeof host[0]));
        ASSERT_OK(ambi_fill(NULL, cases[c].bins, 0, sizeof host[0]));
        ASSERT_OK(ambi_for_each(NULL, ITEMS, count_from, cases[c].first, cases[c].bins - cases[c].first));
        ASSERT_HOLDS(cases[c].bins, hundreds, sizeof hundreds);
        ASSERT_FILLED(cases[c].other, 0, sizeof host[0]);
    }
    for (int k = 0; k < 2; k++) ck_assert(ambi_unmap(NULL, mapped[k]) == AMBI_OK && ambi_free(NULL, own[k]) == AMBI_OK);
}

AMBI_KERNEL(write_then_read, (int j, int i), (int width, int *y, const int *x, int first, int *seen), {
    y[j * width + i] = 7;
    seen[(j - first) * width + i] = x[(j - first) * width + i];
})

TEST(nor_one_that_is_shifted_by_the_whole_of_its_neighbour) {
    enum { SIDE = 64, AREA = SIDE * SIDE };
    static int host[2][AREA], sevens[AREA];
    memset(host, 0, sizeof host);
    for (int i = 0; i < AREA; i++) sevens[i] = 7;
    int *first = ambi_map(NULL, host[0], sizeof host[0], AMBI_INOUT), *seen = filled(0, sizeof host[0]);
    int *second = ambi_map(NULL, host[1], sizeof host[1], AMBI_INOUT);
    ASSERT_OK(ambi_for_each(NULL, ambi_range2(SIDE, SIDE + SIDE, 0, SIDE), write_then_read, SIDE, second - AREA, second,
                            SIDE, seen));
    ASSERT_HOLDS(seen, sevens, sizeof sevens);
    ck_assert(ambi_unmap(NULL, first) == AMBI_OK && ambi_unmap(NULL, second) == AMBI_OK);
    ASSERT_OK(ambi_free(NULL, seen));
}

AMBI_SHARED(enum {PITCH = 256, WINDOW = 17, PATCH = 8};)
AMBI_KERNEL(set_row, (int i), (int value, int *y), { y[i] = value; })
AMBI_KERNEL(set_patch, (int j, int i), (int value, int *y), { y[j * PATCH + i] = value; })
/* It has more accesses than a batch compares one by one. */
AMBI_KERNEL(sum_windows_from_1, (int j, int i), (const int *u, int *sums), {
    int sum = 0;
    for (int a = 0; a < WINDOW; a++)
        for (int b = 0; b < WINDOW; b++) sum += u[(j + a) * PITCH + i + b + 1];
    sums[j * PATCH + i] = sum;
})
AMBI_KERNEL(gather_from, (int j, int i), (int first, const int *u, int *y), { y[j * PATCH + i] = u[first + i % 3]; })

TEST(a_batch_keeps_the_order_of_work_on_a_shifted_pointer) {
    enum { AREA = PITCH * PITCH };
    static int host[2][AREA];
    const ambi_range patch = ambi_range2(0, PATCH, 0, PATCH);
    int *first = ambi_map(NULL, host[0], sizeof host[0], AMBI_INOUT), *sums = filled(0, sizeof(int[PATCH][PATCH]));
    int *second = ambi_map(NULL, host[1], sizeof host[1], AMBI_INOUT), *other = filled(0, sizeof(int[PATCH][PATCH]));
    for (int step = 1; step < 12; step++) {
        const int expected = step * WINDOW * WINDOW;
        ASSERT_OK(ambi_batch_begin(NULL));
        ASSERT_OK(ambi_for_each(NULL, patch, set_patch, step, other));
        ASSERT_OK(ambi_for_each(NULL, AREA, set_row, step, second));
        ASSERT_OK(ambi_for_each(NULL, patch, sum_windows_from_1, second - 1, sums));
        ASSERT_OK(ambi_batch_end(NULL));
        ASSERT_HOLDS(sums, &expected, sizeof expected);

        const int negated = -step;
        ASSERT_OK(ambi_batch_begin(NULL));
        ASSERT_OK(ambi_for_each(NULL, patch, set_patch, step, other));
        ASSERT_OK(ambi_for_each(NULL, AREA, set_row, negated, second));
        ASSERT_OK(ambi_for_each(NULL, patch, gather_from, AREA / 2, second - AREA / 2, sums));
        ASSERT_OK(ambi_batch_end(NULL));
        ASSERT_HOLDS(sums, &negated, sizeof negated);
    }
    ck_assert(ambi_unmap(NULL, first) == AMBI_OK && ambi_unmap(NULL, second) == AMBI_OK);
    ck_assert(ambi_free(NULL, sums) == AMBI_OK && ambi_free(NULL, other) == AMBI_OK);
}

AMBI_KERNEL(write_at_distance, (int i), (int *y, const int *at, int *seen), {
    y[i] = 1;
    y[at - y + i] = 0;
    seen[i] = y[i];
})

TEST(a_pointer_that_is_only_subtracted_may_point_into_a_written_array) {
    int *y = filled(1, sizeof(int[WIDTH])), *seen = filled(1, sizeof(int[WIDTH]));
    ASSERT_OK(ambi_for_each(NULL, WIDTH, write_at_distance, y, y, seen));
    ASSERT_FILLED(seen, 0, sizeof(int[WIDTH]));
    ck_assert(ambi_free(NULL, y) == AMBI_OK && ambi_free(NULL, seen) == AMBI_OK);
}
