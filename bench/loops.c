/* ambi's side of the rows: plain loops, with no `restrict` and no hints, built with -O2. */
#include "bodies.h"
#include "churn.h"

/* clang-format off */
AMBI_KERNEL(triad_f64, (size_t i), (double a, const double *x, const double *y, double *z), { z[i] = x[i] + a * y[i]; })
AMBI_KERNEL(triad_f32, (size_t i), (float a, const float *x, const float *y, float *z), { z[i] = x[i] + a * y[i]; })
AMBI_KERNEL(triad_u8, (size_t i), (uint8_t a, const uint8_t *x, const uint8_t *y, uint8_t *z), {
    z[i] = (uint8_t)(x[i] + a * y[i]);
})

AMBI_KERNEL(triad_rows, (int j, int i), (int width, double a, const double *x, const double *y, double *z), {
    z[j * width + i] = x[j * width + i] + a * y[j * width + i];
})

AMBI_KERNEL(stencil, (int k, int j, int i), (int n, const double *u, double *v), {
    int c = (k * n + j) * n + i;
    v[c] = u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + u[c - n * n] + u[c + n * n] - 6 * u[c];
})

AMBI_KERNEL(roots, (size_t i), (const double *x, const double *y, double *z), {
    z[i] = sqrt(x[i] + sqrt(y[i] + sqrt(x[i] + sqrt(y[i]))));
})

AMBI_KERNEL(sum_f64, (size_t i), (const double *x, AMBI_SUM(double, sum)), { *sum += x[i]; })
AMBI_KERNEL(sum_f32, (size_t i), (const float *x, AMBI_SUM(float, sum)), { *sum += x[i]; })
AMBI_KERNEL(dot_f64, (size_t i), (const double *x, const double *y, AMBI_SUM(double, sum)), { *sum += x[i] * y[i]; })
AMBI_KERNEL(dot_f32, (size_t i), (const float *x, const float *y, AMBI_SUM(float, sum)), { *sum += x[i] * y[i]; })

AMBI_KERNEL(five, (size_t i), (const double *x, AMBI_SUM(double, sum), AMBI_SUM(double, squares), AMBI_MIN(double, low),
                               AMBI_MAX(double, high), AMBI_SUM(int64_t, large)), {
    *sum += x[i];
    *squares += x[i] * x[i];
    *low = ambi_min(*low, x[i]);
    *high = ambi_max(*high, x[i]);
    *large += x[i] > 0.5;
})

AMBI_KERNEL(slow, (int i), (int steps, const double *x, double *z), { z[i] = churn(x[i], steps); })
AMBI_KERNEL(slow_sum, (int i), (int steps, const double *x, AMBI_SUM(double, sum)), { *sum += churn(x[i], steps); })
AMBI_KERNEL(unbalanced, (int i), (const double *x, double *z), { z[i] = churn(x[i], i); })

AMBI_KERNEL(number, (size_t i), (uint32_t *a, uint32_t *b), { a[i] = b[i] = (uint32_t)i; })
/* clang-format on */

void ours_triad_f64(void) { ambi_for_each(NULL, w.count, triad_f64, 3, w.x, w.y, w.out); }
void ours_triad_f32(void) { ambi_for_each(NULL, w.count, triad_f32, 3, w.x, w.y, w.out); }
void ours_triad_u8(void) { ambi_for_each(NULL, w.count, triad_u8, 3, w.x, w.y, w.out); }
void ours_tall(void) { ambi_for_each(NULL, ambi_range2(0, LONG_SIDE, 0, 3), triad_rows, 3, 3, w.x, w.y, w.out); }
void ours_wide(void) {
    ambi_for_each(NULL, ambi_range2(0, 3, 0, LONG_SIDE), triad_rows, LONG_SIDE, 3, w.x, w.y, w.out);
}
void ours_roots(void) { ambi_for_each(NULL, w.count, roots, w.x, w.y, w.out); }

void ours_stencil(void) {
    const int n = STENCIL_SIDE;
    ambi_for_each(NULL, ambi_range3(1, n - 1, 1, n - 1, 1, n - 1), stencil, n, w.x, w.out);
}

void ours_sum_f64(void) { ambi_for_each(NULL, w.count, sum_f64, w.x, w.sums); }
void ours_sum_f32(void) { ambi_for_each(NULL, w.count, sum_f32, w.x, w.sums); }
void ours_dot_f64(void) { ambi_for_each(NULL, w.count, dot_f64, w.x, w.y, w.sums); }
void ours_dot_f32(void) { ambi_for_each(NULL, w.count, dot_f32, w.x, w.y, w.sums); }

void ours_five(void) {
    double *sums = w.expected_sums;
    ambi_for_each(NULL, w.count, five, w.x, &sums[0], &sums[1], &sums[2], &sums[3], (int64_t *)&sums[4]);
}

void ours_bodies(void) { ambi_for_each(NULL, BODIES, attract, BODIES, w.x, w.out); }
void ours_slow(void) { ambi_for_each(NULL, w.count, slow, SLOW_STEPS, w.x, w.out); }
void ours_slow_sum(void) { ambi_for_each(NULL, w.count, slow_sum, SLOW_STEPS, w.x, w.sums); }
void ours_unbalanced(void) { ambi_for_each(NULL, ambi_dynamic(w.count, 16), unbalanced, w.x, w.out); }

void ours_fill(void) { ambi_fill(NULL, w.out, 7, w.count); }
void ours_fill_value(void) { ambi_fill_value(NULL, w.out, &(double){0.1}, sizeof(double), w.count / sizeof(double)); }
void ours_copy(void) { ambi_copy(NULL, w.out, w.x, w.count); }

void ours_scan_u32(void) { ambi_scan_inclusive(NULL, (uint32_t *)w.out, (const uint32_t *)w.x, w.count); }
void ours_scan_f32(void) { ambi_scan_inclusive(NULL, (float *)w.out, (const float *)w.x, w.count); }
void ours_scan_f64(void) { ambi_scan_inclusive(NULL, (double *)w.out, (const double *)w.x, w.count); }

void unsort(void) {
    ambi_copy(NULL, w.out, w.x, w.count * sizeof(uint32_t));
    ambi_copy(NULL, w.expected, w.x, w.count * sizeof(uint32_t));
    ambi_for_each(NULL, w.count, number, (uint32_t *)w.out + w.count, (uint32_t *)w.expected + w.count);
}

void ours_sort(void) { ambi_sort(NULL, (uint32_t *)w.out, w.count); }
void ours_sort_pairs(void) { ambi_sort_pairs(NULL, (uint32_t *)w.out, (uint32_t *)w.out + w.count, w.count); }

void ours_compact(void) {
    ambi_compact(NULL, (uint32_t *)w.out, (const uint32_t *)w.x, (const uint8_t *)w.y, w.count, (size_t *)w.sums);
}
