/* The CPU's baselines: OpenMP by hand, with `restrict` and `simd`, built with -O3 -march=native. */
#include "bench.h"
#include "churn.h"

#include <math.h>
#include <string.h>

#define ARRAYS                                                                 \
    const double *restrict x = w.x, *restrict y __attribute__((unused)) = w.y; \
    double *restrict z __attribute__((unused)) = w.expected;                   \
    const size_t n __attribute__((unused)) = w.count

void hand_triad_f64(void) {
    ARRAYS;
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < n; i++) z[i] = x[i] + 3 * y[i];
}

void hand_serial_triad(void) {
    ARRAYS;
#pragma omp simd
    for (size_t i = 0; i < n; i++) z[i] = x[i] + 3 * y[i];
}

/* The width is known only at run time, as it is for ambi. */
void hand_tall(void) {
    ARRAYS;
    const int width = (int)(n / LONG_SIDE);
#pragma omp parallel for schedule(static)
    for (int j = 0; j < LONG_SIDE; j++)
        for (int i = 0; i < width; i++) z[j * width + i] = x[j * width + i] + 3 * y[j * width + i];
}

void hand_stencil(void) {
    ARRAYS;
    const int s = STENCIL_SIDE;
#pragma omp parallel for collapse(2) schedule(static)
    for (int k = 1; k < s - 1; k++) {
        for (int j = 1; j < s - 1; j++) {
#pragma omp simd
            for (int c = (k * s + j) * s + 1; c < (k * s + j) * s + s - 1; c++)
                z[c] = x[c - 1] + x[c + 1] + x[c - s] + x[c + s] + x[c - s * s] + x[c + s * s] - 6 * x[c];
        }
    }
}

void hand_roots(void) {
    ARRAYS;
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < n; i++) z[i] = sqrt(x[i] + sqrt(y[i] + sqrt(x[i] + sqrt(y[i]))));
}

void hand_dot_f64(void) {
    ARRAYS;
    double sum = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : sum)
    for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
    *(double *)w.expected_sums = sum;
}

void hand_slow(void) {
    ARRAYS;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; i++) z[i] = churn(x[i], SLOW_STEPS);
}

void hand_slow_sum(void) {
    ARRAYS;
    double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (size_t i = 0; i < n; i++) sum += churn(x[i], SLOW_STEPS);
    *(double *)w.expected_sums = sum;
}

void hand_unbalanced(void) {
    ARRAYS;
#pragma omp parallel for schedule(dynamic, 16)
    for (size_t i = 0; i < n; i++) z[i] = churn(x[i], (int)i);
}

void hand_fill(void) { memset(w.expected, 7, w.count); }
void hand_copy(void) { memcpy(w.expected, w.x, w.count); }
