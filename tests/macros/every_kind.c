/* Kernels with every kind of index, parameter and name. It must build without a warning, and exit with 0. */
#include <ambi.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>

/* clang-format off */
/* NOLINTBEGIN: the odd declarations are the point. */
AMBI_SHARED(
    struct opaque;
    enum colour { RED, GREEN = 5 };
    typedef struct { int cells[3]; } triple;
    typedef union { int whole; float real; } either;
    typedef const double *view;
    typedef int row[2];
)

AMBI_KERNEL(values, (int i),
            (const int constant, volatile int changing, bool truth, enum colour colour, char letter, float real,
             double complex z, float complex w, triple t, const either e, unsigned char byte, AMBI_SUM(double, sum)), {
    *sum += (double)(constant + changing + truth + (int)colour + letter + t.cells[i] + e.whole + byte);
    *sum += (double)real + cimag(z) + (double)crealf(w);
})

AMBI_KERNEL(pointers, (int i),
            (const int *a, int *restrict b, int *const c, const int array[2], volatile int *d, const int *restrict const e, void *f,
             const void *g, const volatile void *h, struct opaque *hidden, const struct opaque *sealed, int (*rows)[2],
             row *more_rows, int **indirect, const int *const *fixed, view v, AMBI_SUM(int, sum)), {
    *sum += array[1] + a[i] + b[i] + c[i] + d[i] + e[i] + ((int *)f)[i] + ((const int *)g)[i] + rows[0][i] + more_rows[0][i];
    *sum += (h != NULL) + (hidden == NULL) + (sealed == NULL) + (indirect == NULL) + (fixed == NULL) + (v == NULL);
})

AMBI_KERNEL(folds, (int i),
            (AMBI_SUM(unsigned char, a), AMBI_SUM(float complex, b), AMBI_MIN(short, c), AMBI_MAX(uint64_t, d),
             AMBI_MIN(float, e), AMBI_MAX(unsigned, f), AMBI_SUM_N(double, g, 32)), {
    ++*a;
    *b += 1;
    if (i < *c) *c = (short)i;
    *d = ambi_max(*d, (uint64_t)i);
    *e = fminf(*e, (float)i);
    *f = ambi_max(*f, (unsigned)i);
    g[31] += i;
})

AMBI_SHARED(
    static triple no_triple(void) { return (triple){{0, 0, 0}}; }
    static triple add_triples(triple a, triple b) { return (triple){{a.cells[0] + b.cells[0], 0, 0}}; }
)

AMBI_KERNEL(inner, (size_t i), (int n, AMBI_SUM(double, sum)), {
    float real = 0, least = 9, bins[2] = {0, 0};
    unsigned char most = 0;
    int count = 0;
    triple t = no_triple();
    AMBI_FOR(int j, 0, n, AMBI_SUM(float, real), AMBI_MIN(float, least), AMBI_MAX(unsigned char, most),
             AMBI_SUM_N(float, bins, 2), AMBI_COMBINE(triple, t, no_triple, add_triples)) {
        AMBI_FOR(size_t k, i, 20, AMBI_SUM(float, real)) real += 1;
        least = ambi_min(least, (float)j);
        if (j > most) most = (unsigned char)j;
        bins[j & 1] += 2;
        t = add_triples(t, (triple){{j, 0, 0}});
    }
    const float few[3] = {0, 0, (float)(n < 0)};
    AMBI_FOR(int j, 0, 3, AMBI_SUM(float, real)) real += few[j];
    if (n > 0) AMBI_FOR(const unsigned char j, 0, 256, AMBI_SUM(int, count)) count++;
    else AMBI_FOR(enum colour c, RED, GREEN) continue;
    *sum += (double)(real + least + bins[1]) + most + count + t.cells[0];
})

/* Their names are a macro with arguments, a function, a macro for another name, and one another's parts. */
#define renamed other_name
#define CELLS(name, A, B, C) AMBI_KERNEL(name, (A i, B j, C k), (AMBI_SUM(int, sum)), { *sum += (int)i + (int)j + (int)k; })
CELLS(isnan, char, signed char, unsigned char)
CELLS(printf, short, unsigned short, int)
CELLS(renamed, unsigned, long, unsigned long)
CELLS(of_printf, long long, unsigned long long, size_t)
CELLS(main, const int, enum colour, bool)

#define EIGHT(p) int p##0, int p##1, int p##2, int p##3, int p##4, int p##5, int p##6, int p##7
#define ADD(p) p##0 + p##1 + p##2 + p##3 + p##4 + p##5 + p##6 + p##7
#define ONE_TO_EIGHT 1, 2, 3, 4, 5, 6, 7, 8
AMBI_KERNEL(sixty_four, (int i),
            (EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d), EIGHT(e), EIGHT(f), EIGHT(g), int h0, int h1, int h2, int h3,
             int h4, int h5, int h6, AMBI_SUM(int, sum)), {
    *sum += ADD(a) + ADD(b) + ADD(c) + ADD(d) + ADD(e) + ADD(f) + ADD(g) + h0 + h1 + h2 + h3 + h4 + h5 + 1000 * h6;
})

/* Its text is longer than the 4095 characters that ISO C promises for a string. */
#define TEN_TIMES(x) x x x x x x x x x x
AMBI_KERNEL(lengthy, (int i), (AMBI_SUM(int, sum)), { TEN_TIMES(TEN_TIMES(*sum += i + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0;)) })
/* NOLINTEND */
/* clang-format on */

static int failures;

static void expect(const char *what, double got, double expected) {
    if (got >= expected && got <= expected) return;
    fprintf(stderr, "%s gives %g, not %g\n", what, got, expected);
    failures++;
}

static void try_parameters(void) {
    double real = 0;
    AMBI_CHECK(ambi_for_each(NULL, 1, values, 1, 2, true, GREEN, 3, 0.5F, 4 * (double complex)I, 6, (triple){{7, 0, 0}},
                             (either){8}, 9, &real));
    expect("values", real, 46.5);

    int sum = 0, *p = ambi_clone(NULL, (int[]){2, 3}, 2 * sizeof(int)), *q = ambi_clone(NULL, (int[]){4}, sizeof(int));
    AMBI_CHECK(ambi_for_each(NULL, 1, pointers, p, q, p, p, p, (const int *)p, p, p, p, NULL, NULL, (row *)p, (row *)p,
                             NULL, NULL, NULL, &sum));
    expect("pointers", sum, 29);
    ambi_free(NULL, p);
    ambi_free(NULL, q);

    sum = 0;
    AMBI_CHECK(ambi_for_each(NULL, 1, sixty_four, ONE_TO_EIGHT, ONE_TO_EIGHT, ONE_TO_EIGHT, ONE_TO_EIGHT, ONE_TO_EIGHT,
                             ONE_TO_EIGHT, ONE_TO_EIGHT, 1, 2, 3, 4, 5, 6, 7, &sum));
    expect("sixty_four", sum, 7 * 36 + 21 + 7000);
}

static void try_folds(void) {
    unsigned char a = 0;
    float complex b = 0;
    short c = 9;
    uint64_t d = 0;
    float e = 9;
    unsigned f = 0;
    double g[32] = {0};
    AMBI_CHECK(ambi_for_each(NULL, ambi_range1(2, 5), folds, &a, &b, &c, &d, &e, &f, g));
    expect("folds", a + (double)crealf(b) + c + (double)d + (double)e + f + g[31], 3 + 3 + 2 + 4 + 2 + 4 + 9);

    double sum = 0;
    AMBI_CHECK(ambi_for_each(NULL, 1, inner, 40, &sum));
    expect("inner", sum, 800 + 0 + 40 + 39 + 256 + 780);
}

static ambi_status try_indices(void) {
    const ambi_range cube = ambi_range3(0, 2, 0, 2, 0, 2);
    int sum = 0;
    AMBI_TRY(ambi_for_each(NULL, cube, isnan, &sum));
    AMBI_TRY(ambi_for_each(NULL, cube, printf, &sum));
    AMBI_TRY(ambi_for_each(NULL, cube, renamed, &sum));
    AMBI_TRY(ambi_for_each(NULL, cube, of_printf, &sum));
    AMBI_TRY(ambi_for_each(NULL, cube, main, &sum));
    expect("the indices", sum, 5 * 12);
    return AMBI_OK;
}

/* Calls stand in each other's arguments, and each argument is evaluated once. */
static void try_nesting(void) {
    int sum = 0, *sums[] = {&sum, NULL}, **next = sums;
    AMBI_CHECK(ambi_for_each(ambi_default_stream(ambi_current_device()), 2 + (int)ambi_for_each(NULL, 3, lengthy, &sum),
                             lengthy, *next++));
    expect("nesting", sum + (double)(next - sums), 401);
}

int main(void) {
    try_parameters();
    try_folds();
    AMBI_CHECK(try_indices());
    try_nesting();
    return failures != 0;
}
