/* Each port in docs/porting.md must give its original's result. */
#include "porting.h"

#include <ambi.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 20, COLUMNS = 30, N = ROWS * COLUMNS };

static double reals[ROWS][COLUMNS], expected_reals[ROWS][COLUMNS];
static int keys[N], expected_counts[N];

static void compare(const char *name, const void *found, const void *expected, size_t bytes) {
    if (memcmp(found, expected, bytes) != 0) errx(1, "the port of %s differs from its original", name);
}

static void compare_device(const char *name, const void *device, const void *expected, size_t bytes) {
    static char found[sizeof reals];
    AMBI_CHECK(ambi_download(NULL, found, device, bytes));
    compare(name, found, expected, bytes);
}

static void check_saxpy(void) {
    float x[N], y[N], expected[N];
    for (int i = 0; i < N; i++) x[i] = y[i] = expected[i] = (float)keys[i];
    for (int step = 0; step < 4; step++) saxpy_omp(N, 0.3F, x, expected);
    saxpy_ambi(N, 0.3F, x, y);
    saxpy_often(N, 3, 0.3F, x, y);
    compare("saxpy", y, expected, sizeof y);
}

static void check_reals(void) {
    double *in = ambi_clone(NULL, reals, sizeof reals), *out = ambi_clone(NULL, expected_reals, sizeof reals);
    smooth_omp(ROWS, COLUMNS, reals, expected_reals);
    smooth_ambi(ROWS, COLUMNS, in, out);
    compare_device("smooth", out, expected_reals, sizeof reals);

    double found[2], expected[2];
    measure_omp(N, (const double *)reals, &expected[0], &expected[1]);
    measure_ambi(N, in, &found[0], &found[1]);
    compare("measure", found, expected, sizeof found);

    fall_omp(N / 2, reals);
    fall_ambi(N / 2, in);
    compare_device("fall", in, reals, sizeof reals);
    ambi_free(NULL, out);
    ambi_free(NULL, in);
}

static void check_integers(void) {
    int *in = ambi_clone(NULL, keys, sizeof keys), *out = ambi_clone(NULL, expected_counts, sizeof keys);
    histogram_omp(N, keys, expected_counts);
    histogram_ambi(N, in, out);
    compare_device("histogram", out, expected_counts, sizeof keys);

    collatz_omp(N, 100, expected_counts);
    collatz_ambi(N, 100, out);
    compare_device("collatz", out, expected_counts, sizeof keys);
    ambi_free(NULL, out);
    ambi_free(NULL, in);
}

int main(void) {
    /* Whole numbers, whose sum is exact in any order. */
    for (int i = 0; i < N; i++) {
        keys[i] = i * i % 101;
        reals[i / COLUMNS][i % COLUMNS] = keys[i] - 40;
    }
    check_saxpy();
    check_reals();
    check_integers();
    return EXIT_SUCCESS;
}
