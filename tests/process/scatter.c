/* Scatters that must get private copies: through a pointer that does not start its allocation, and from long rows. */
#include "scenario.h"

enum { BINS = 64, EACH = 500 };

AMBI_KERNEL(count_round, (int i), (int bins, int centre, int *counts),
            { ambi_atomic_add(&counts[i % bins - centre], 1); })

/* The argument is the bin that the kernel's pointer is for. */
SCENARIO(centred_histogram) {
    const int centre = (int)strtol(arguments[0], NULL, 10);
    int counts[BINS] = {0}, *on_device = ambi_clone(NULL, counts, sizeof counts);
    for (int half = 0; half < 2; half++)
        ambi_for_each(NULL, BINS * EACH / 2, count_round, BINS, centre, on_device + centre);
    EXPECT_OK(ambi_download(NULL, counts, on_device, sizeof counts));
    for (int bin = 0; bin < BINS; bin++) EXPECT(counts[bin] == EACH);
    EXPECT_OK(ambi_free(NULL, on_device));
}

/* clang-format off */
AMBI_KERNEL(count_in_loop, (int row), (int n, int *counts), {
    for (int j = 0; j < n; j++) ambi_atomic_add(&counts[(row + j) % 64], 1);
})

AMBI_KERNEL(count_in_rows, (int row), (int n, int centre, int *counts), {
    AMBI_FOR(int j, 0, n) ambi_atomic_add(&counts[(row + j) % 64 - centre], 1);
})

AMBI_KERNEL(count_ragged, (int row), (int *counts), {
    AMBI_FOR(int j, 0, 64 * row * row) ambi_atomic_add(&counts[j % 64], 1);
})

AMBI_KERNEL(count_rows, (int row), (int n, int *counts), {
    int sum = 0;
    AMBI_FOR(int j, 0, n, AMBI_SUM(int, sum)) sum += j % 2;
    ambi_atomic_add(&counts[row], sum);
})
/* clang-format on */

/* There are too few rows to repay copies, but for their length. The arguments are the counts' allocation in elements,
 * and the bin that one kernel's pointer is for. */
SCENARIO(histogram_of_rows) {
    enum { ROWS = 10, LENGTH = 10 * BINS, SQUARES = (ROWS - 1) * ROWS * (2 * ROWS - 1) / 6 };
    const size_t bytes = strtoul(arguments[0], NULL, 10) * sizeof(int);
    const int centre = (int)strtol(arguments[1], NULL, 10);
    int counts[BINS], *on_device = ambi_alloc(NULL, bytes);
    ambi_fill(NULL, on_device, 0, bytes);
    ambi_for_each(NULL, ROWS, count_in_loop, LENGTH, on_device);
    ambi_for_each(NULL, ROWS, count_in_rows, LENGTH, centre, on_device + centre);
    ambi_for_each(NULL, ROWS, count_ragged, on_device);
    ambi_for_each(NULL, ROWS, count_rows, LENGTH, on_device);
    EXPECT_OK(ambi_download(NULL, counts, on_device, sizeof counts));
    for (int bin = 0; bin < BINS; bin++)
        EXPECT(counts[bin] == 2 * ROWS * LENGTH / BINS + SQUARES + (bin < ROWS ? LENGTH / 2 : 0));
    EXPECT_OK(ambi_free(NULL, on_device));
}
