/* The ways to fold into an accumulator, and the uses that are not folds. */
#include "support.h"

#define FOLD(body)                                                                                                    \
    "typedef struct { double v; int at; } best; static best none(void) { return (best){0}; }"                         \
    "static best merge(best a, best b) { return a.v < b.v ? a : b; } static best other(best a, best b) { return b; }" \
    "static double larger(double a, double b) { return a > b ? a : b; }"                                              \
    "static double lesser(double a, double b) { if (b < a) return b; return a; }"                                     \
    "static void add(double *p) { *p += 1; } static double bump(double *p) { return ++*p; }"                          \
    "static double plus_one(const double *p) { double t = *p; add(&t); return t; }"                                   \
    "@ int i @ double *x; +double s; +int n; +double _Complex z; #int bins; <double lo; >double hi; <float f;"        \
    ">int top; <int least; <long steps; &best b @ {" body "}"

#define TEN_TERMS "+ x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] + x[8] + x[9] "

static const char *const folds[] = {
    FOLD("*s += x[i]; *s -= 1; s[0] += 2; (*n)++; --*n; ++n[0]; *z += x[i]; *z -= 1; (void)s;"),
    FOLD("*s = *s + x[i]; *s = x[i] + *s; *s = *s - 1 + x[i]; *s = fma(x[i], 2, *s); *n = *n + 1L;"),
    FOLD("*s = x[i] > 0 ? *s + x[i] : *s; x[i] > 0 ? (*n)++ : (*n)--; i && (*n += 1); *s += 1, *n += 2;"),
    FOLD("for (int k = 0; k < 4; k++, (*n)++) { bins[k] += i; bins[(k + i) % 4]++; bins[k] = bins[k] + 1; }"),
    FOLD("*z += bump(x); *s += bump(x); ({ *n += 1; });"),
    FOLD("*s = *s " TEN_TERMS TEN_TERMS TEN_TERMS TEN_TERMS TEN_TERMS TEN_TERMS TEN_TERMS ";"),
    FOLD("*lo = ambi_min_d_(*lo, x[i]); *hi = fmax(x[i], *hi); *f = fmin(*f, x[i]); *f = fminf(fminf(*f, 1), 2);"),
    FOLD("if (x[i] < *lo) *lo = x[i]; if (*hi <= fabs(x[i])) { *hi = fabs(x[i]); } if (x[i] < *f) *f = (float)x[i];"),
    FOLD("if (i % 2 && x[i] < *lo && i < 9) *lo = x[i]; if (!i) x[i] = 0; else if (i > *top) *top = i;"),
    FOLD("*lo = x[i] < *lo ? x[i] : *lo; *hi = ((*hi) > (x[i]) ? (*hi) : (x[i])); *lo = *lo > 1 ? 1 : *lo;"),
    FOLD("if (!(x[i] >= *lo)) *lo = x[i]; if (__builtin_expect(i > *top, 0)) *top = i; *top = i ? *top : "
         "ambi_max_i_(*top, 3);"),
    FOLD("*hi = ({ __typeof__(*hi) p = (*hi); __typeof__(x[i]) q = (x[i]); (void)(&p == &q); p > q ? p : q; });"),
    FOLD("*hi = larger(*hi, x[i]); *lo = lesser(x[i], *lo); if (larger(1, x[i]) > *hi) *hi = larger(1, x[i]);"),
    FOLD("*hi = *hi > plus_one(x + i) ? *hi : plus_one(x + i);"),
    FOLD("*least = fmin(*least, x[i]); *top = fmaxf(*top, x[i]); if (x[i] < *steps) *steps = x[i];"),
    FOLD("*b = merge(*b, (best){x[i], i}); best c = {1, 2}; *b = merge(c, merge(*b, c));"),
};

static const verdict misuses[] = {
    {FOLD("x[(*n)++] = 1;"), "'n'"},
    {FOLD("*n = 1;"), "'n'"},
    {FOLD("x[i] = *s;"), "'s'"},
    {FOLD("x[i] = *s += 1;"), "'s'"},
    {FOLD("*s *= 2;"), "'s'"},
    {FOLD("*n |= 1;"), "'n'"},
    {FOLD("*s = 1 - *s;"), "'s'"},
    {FOLD("*s += *s;"), "'s'"},
    {FOLD("*s = *s + *s;"), "'s'"},
    {FOLD("*s += *lo;"), "'lo'"},
    {FOLD("*s = (float)*s + 1;"), "'s'"},
    {FOLD("*s = fma(*s, 2, 1);"), "'s'"},
    {FOLD("*s = larger(*s, 1);"), "'s'"},
    {FOLD("if (*n < 10) *n += 1;"), "'n'"},
    {FOLD("*n += x[i];"), "integer accumulator 'n'"},
    {FOLD("add(s);"), "'s'"},
    {FOLD("double *p = s;"), "'s'"},
    {FOLD("s[1] += 1;"), "'s'"},
    {FOLD("ambi_atomic_add_d_(s, 1);"), "'s'"},
    {FOLD("bins[4]++;"), "outside the accumulator 'bins'"},
    {FOLD("bins[0] = bins[1] + 1;"), "'bins'"},
    {FOLD("bins[bins[0]]++;"), "'bins'"},
    {FOLD("*steps = fmin(*steps, x[i]);"), "'steps' does not survive a trip through double"},
    {FOLD("*steps = x[i] < *steps ? x[i] : *steps;"), "'steps'"},
    {FOLD("*least = fminf(*least, x[i]);"), "'least'"},
    {FOLD("*lo += 1;"), "'lo'"},
    {FOLD("*lo = fmax(*lo, x[i]);"), "ambi_min(*lo, x)"},
    {FOLD("*lo = larger(*lo, x[i]);"), "'lo'"},
    {FOLD("*lo = x[i] > *lo ? x[i] : *lo;"), "'lo'"},
    {FOLD("if (x[i] < *lo) *lo = x[0];"), "'lo'"},
    {FOLD("if (x[i] < *lo) { *lo = x[i]; *top = i; }"), "'lo'"},
    {FOLD("if (x[i] < *lo) *lo = x[i]; else if (x[i] > *hi) *hi = x[i];"), "'lo'"},
    {FOLD("if (bump(x) < *lo) *lo = bump(x);"), "'lo'"},
    {FOLD("if (x[i] < *lo && bump(x)) *lo = x[i];"), "'lo'"},
    {FOLD("if (1u > *top) *top = 1u;"), "'top'"},
    {FOLD("double p; *hi = ({ p = *hi; p > 1 ? p : 1; }); x[i] = p;"), "'hi'"},
    {FOLD("*hi = ({ double p = *hi; x[i] = p; p > 1 ? p : 1; });"), "'hi'"},
    {FOLD("*hi = ({ double p = *hi; p = 5; p > 1 ? p : 1; });"), "'hi'"},
    {FOLD("*b = other(*b, none());"), "merge(*b, x)"},
    {FOLD("b->v = 1;"), "'b'"},
    {" @ int i @ +_Bool any @ {}", "'any'"},
    {" @ int i @ <double _Complex z @ {}", "'z' must be a real number"},
    {"int none(void) { return 0; } int merge(int a, int b) { return a; } @ int i @ &long a @ {}", "`T merge(T, T)`"},
    {" @ int i @ &long a @ {}", "'none'"},
};

START_TEST(folds_are_accepted) { expect_verdict((verdict){folds[_i], NULL}); }
END_TEST
START_TEST(other_uses_are_refused) { expect_verdict(misuses[_i]); }
END_TEST

void add_accumulator_tests(TCase *tests) {
    tcase_add_loop_test(tests, folds_are_accepted, 0, COUNT_OF(folds));
    tcase_add_loop_test(tests, other_uses_are_refused, 0, COUNT_OF(misuses));
}
