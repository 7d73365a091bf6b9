/* Timing rows, checking their results, and printing the table. */
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_SAMPLES = 31, MIN_SAMPLES = 5, SUMS_BYTES = 8 * sizeof(double) };
static const double seconds_a_row = 0.5;

workspace w;
static char **filters;
static int wrong_rows;

/* clang-format off */
AMBI_KERNEL(randomise, (size_t i), (int type, uint64_t seed, void *to), {
    uint64_t bits = (i + seed) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    bits ^= bits >> 29;
    double unit = (double)(bits >> 11) * 0x1p-53;
    if (type == 0) ((double *)to)[i] = unit;
    else if (type == 1) ((float *)to)[i] = (float)unit;
    else ((uint64_t *)to)[i] = bits;
})

AMBI_KERNEL(compare_words, (size_t i), (const uint64_t *a, const uint64_t *b, AMBI_SUM(size_t, unlike)), {
    *unlike += a[i] != b[i];
})

AMBI_KERNEL(compare_numbers, (size_t i), (bool is_double, const void *a, const void *b, AMBI_SUM(size_t, unlike)), {
    double x = is_double ? ((const double *)a)[i] : ((const float *)a)[i];
    double y = is_double ? ((const double *)b)[i] : ((const float *)b)[i];
    *unlike += !(fabs(x - y) <= (is_double ? 1e-11 : 1e-3) * (1 + fabs(y)));
})
/* clang-format on */

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

void bench_start(int argc, char **argv) {
    filters = argc > 1 ? argv + 1 : NULL;
    w.room = GIB;
    void **arrays[] = {&w.x, &w.y, &w.out, &w.expected};
    for (size_t a = 0; a < 4; a++) AMBI_CHECK(*arrays[a] = ambi_alloc(NULL, w.room));
    AMBI_CHECK(w.sums = ambi_alloc(NULL, SUMS_BYTES));
    AMBI_CHECK(w.expected_sums = ambi_alloc(NULL, SUMS_BYTES));
    printf("\n%s\n\n| Work | ambi | Baseline | Its figure | Ratio | Target |\n|---|---|---|---|---|---|\n",
           ambi_device_summary(NULL));
}

bool bench_wants(const char *name) {
    for (char **each = filters; each && *each; each++)
        if (strstr(name, *each)) return true;
    return !filters;
}

static void fill_inputs(element type) {
    static int filled = -1;
    int code = type == F64 ? 0 : type == F32 ? 1 : 2;
    size_t count = w.room / (type == F32 ? 4 : 8);
    if (code == filled) return;
    ambi_for_each(NULL, count, randomise, code, 1, w.x);
    ambi_for_each(NULL, count, randomise, code, UINT64_C(1) << 40, w.y);
    filled = code;
}

static void clear_outputs(void) {
    ambi_fill(NULL, w.out, 0, w.room);
    ambi_fill(NULL, w.expected, 0, w.room);
    ambi_fill(NULL, w.sums, 0, SUMS_BYTES);
    ambi_fill(NULL, w.expected_sums, 0, SUMS_BYTES);
}

static double time_of(const row *self, action *side) {
    int calls = self->calls ? self->calls : 1;
    if (self->before) self->before();
    AMBI_CHECK(ambi_sync(NULL));
    double start = now();
    for (int c = 0; c < calls; c++) side();
    AMBI_CHECK(ambi_sync(NULL));
    return (now() - start) / calls;
}

/* The sides take turns, so that both see the same clocks and neighbours. */
static void run_row(const row *self) {
    w.count = self->count;
    fill_inputs(self->type);
    clear_outputs();
    time_of(self, self->ours);
    time_of(self, self->theirs);

    double ours[MAX_SAMPLES], theirs[MAX_SAMPLES], start = now();
    size_t samples = 0;
    for (; samples < MAX_SAMPLES && (samples < MIN_SAMPLES || now() - start < seconds_a_row); samples++) {
        ours[samples] = time_of(self, self->ours);
        theirs[samples] = time_of(self, self->theirs);
    }
    clear_outputs();
    if (self->before) self->before();
    self->ours();
    self->theirs();
    bench_print(self, median(ours, samples), median(theirs, samples), self->agree(self));
}

void bench_run(const row *rows, size_t count) {
    for (size_t r = 0; r < count; r++)
        if (bench_wants(rows[r].name)) run_row(&rows[r]);
}

static void print_figure(const row *self, double seconds) {
    if (self->bytes > 0) {
        double rate = self->bytes * (double)self->count / seconds * 1e-9;
        printf("%.*f GB/s", rate < 10 ? 2 : rate < 100 ? 1 : 0, rate);
    } else if (seconds < 1e-3) {
        printf("%.2f µs", seconds * 1e6);
    } else {
        printf("%.2f ms", seconds * 1e3);
    }
}

void bench_print(const row *self, double ours, double theirs, bool right) {
    printf("| %s | ", self->name);
    print_figure(self, ours);
    printf(" | %s | ", self->baseline);
    print_figure(self, theirs);
    printf(" | %.*f | ", theirs < 10 * ours ? 2 : 0, theirs / ours);
    if (self->target > 0) printf("%.3g%s", self->target, ours <= theirs / self->target + self->slack ? "" : ", missed");
    printf("%s |\n", right ? "" : " WRONG RESULT");
    fflush(stdout);
    wrong_rows += !right;
}

int bench_finish(void) {
    if (wrong_rows) fprintf(stderr, "%d rows gave wrong results\n", wrong_rows);
    return wrong_rows ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool same_bytes(const row *self) {
    (void)self;
    size_t unlike = 0;
    AMBI_CHECK(ambi_for_each(NULL, w.room / 8, compare_words, w.out, w.expected, &unlike));
    return unlike == 0;
}

static bool close_enough(element type, const void *a, const void *b, size_t count) {
    size_t unlike = 0;
    AMBI_CHECK(ambi_for_each(NULL, count, compare_numbers, type == F64, a, b, &unlike));
    return unlike == 0;
}

bool same_numbers(const row *self) {
    return close_enough(self->type, w.out, w.expected, w.room / (self->type == F64 ? 8 : 4));
}

bool same_sum(const row *self) { return close_enough(self->type, w.sums, w.expected_sums, 1); }
