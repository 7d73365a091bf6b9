/* What an inner loop may not do, and the near misses that it may. */
#include "support.h"

#include <ambi/kernel.h>

#define QUOTED(...) #__VA_ARGS__
#define TEXT(...) QUOTED(__VA_ARGS__)
#define WITH(shared, ...) TEXT(shared) " @ int i @ float *y; int n; +float total @ {" TEXT(__VA_ARGS__) "}"
#define BODY(...) WITH(, __VA_ARGS__)
#define EACH AMBI_FOR (int j, 0, n)
#define SUMMING(...) BODY(float s = 0; AMBI_FOR (int j, 0, n, AMBI_SUM(float, s)) __VA_ARGS__ y[i] = s;)

/* clang-format off */
static const verdict jumps[] = {
    {BODY(EACH if (y[j]) break;), "'break' leaves the AMBI_FOR over 'j'"},
    {BODY(EACH for (;;) if (y[j]) return;), "'return' leaves"},
    {BODY(EACH if (y[j]) goto out; out:;), "'goto out' leaves"},
    {BODY(EACH { AMBI_FOR(int k, 0, n) if (y[k]) goto next; next:; }), "leaves the AMBI_FOR over 'k'"},
    {BODY(goto in; EACH { in: y[j] = 0; }), "'goto in' jumps into"},
    {BODY(switch (n) { case 0: EACH { case 1: y[j] = 0; } }), "a case inside"},
    {BODY(EACH { if (y[j]) continue; while (n) break; switch (j) { case 1: break; } goto on; on: y[j] = 0; }), NULL},
    {BODY(again: for (;;) { EACH y[j] = 0; if (i) break; if (n) goto again; return; }), NULL},
    {WITH(static void f(float *y, int n) { EACH f(y, j); }, f(y, n);), "'f' may call itself"},
    {WITH(static void g(int); static void f(int n) { EACH g(j); } static void g(int n) { f(n); }, g(n);), "'f' may call"},
    {WITH(static void f(int n) { void (*p)(int) = f; EACH p(j); }, f(n);), "'f' may call itself"},
    {WITH(static void f(float *y, int n) { EACH y[j] = 0; if (n) f(y, n - 1); }, f(y, n);), NULL},
};

static const verdict writes[] = {
    {BODY(EACH y[j++] = 0;), "'j' is the index"},
    {BODY(EACH AMBI_FOR(int k, 0, n) if (k == 1) j = 2;), "'j' is the index"},
    {BODY(EACH AMBI_FOR(int k, 0, n, AMBI_SUM(int, j)) j++;), "'j' is the index"},
    {BODY(float t; EACH { t = y[j]; y[j] = t * t; }), "writes 't', which they share"},
    {BODY(int k; EACH for (k = 0; k < 3; k++) y[3 * j + k] = 0;), "writes 'k'"},
    {BODY(EACH *y++ = 0;), "writes 'y'"},
    {BODY(EACH y[i] += 1;), "the same place in 'y'"},
    {BODY(float v[2]; EACH for (int k = 0; k < 2; k++) v[1] = y[j];), "the same place in 'v'"},
    {BODY(float s = 0; EACH AMBI_FOR(int k, 0, n, AMBI_SUM(float, s)) s += y[k];), "give that loop the same clause"},
    {BODY(int at = 0; EACH if (y[j] == 1) at = j; y[i] = at;), NULL},
    {BODY(int at = 0; EACH { if (j) continue; at = 1; } y[i] = at;), NULL},
    {BODY(int at; AMBI_FOR(int j, 0, 1) at = j; y[i] = at;), NULL},
    {BODY(EACH { float t = 0, v[2]; t++; v[1] = t; y[j] = v[1]; }), NULL},
    {BODY(EACH ambi_atomic_add(y, 1);), NULL},
};

static const verdict clauses[] = {
    {SUMMING(s += s;), "such as `s += x;`"},
    {SUMMING({ s += y[j]; y[j] = s; }), "'s' holds a partial sum"},
    {SUMMING(s *= 2;), "'s' holds a partial sum"},
    {SUMMING(AMBI_FOR(int k, 0, (int)s) continue;), "'s' holds a partial sum"},
    {SUMMING(AMBI_FOR(int k, 0, n, AMBI_MAX(float, s)) s = ambi_max(s, 1);), "in another way"},
    {SUMMING(AMBI_FOR(int k, 0, n) s = s + y[k];), NULL},
    {BODY(EACH *total += y[j];), NULL},
    {BODY(float m = 0; AMBI_FOR(int j, 0, n, AMBI_MAX(float, m)) if (y[j] < m) m = y[j];), "keeps the lesser"},
    {BODY(int c = 0; AMBI_FOR(int j, 0, n, AMBI_SUM(int, c)) c += y[j];), "would round partial sums"},
    {BODY(int b[2] = {0}; AMBI_FOR(int j, 0, n, AMBI_SUM_N(int, b, 2)) b[2]++;), "outside the accumulator 'b'"},
    {BODY(int b[2] = {0}; AMBI_FOR(int j, 0, n, AMBI_SUM_N(int, b, 2)) y[j] = b[0];), "such as `b[k] += x;`"},
    {BODY(float b[2000] = {0}; AMBI_FOR(int j, 0, n, AMBI_SUM_N(float, b, 2000)) b[j]++;), "the 64 partial results"},
    {BODY(float b[1024] = {0}; AMBI_FOR(int j, 0, n, AMBI_SUM_N(float, b, 1024)) b[j]++;), "the 64 partial results"},
    {BODY(int c = 0; AMBI_FOR(int j, 0, n, AMBI_SUM(int, c), AMBI_MAX(int, c)) c++;), "'c' twice"},
    {BODY(AMBI_FOR(int j, 0, n, AMBI_SUM(float, *total)) *total += 1;), "must be a local variable"},
    {BODY(AMBI_FOR(int j, 0, n, AMBI_SUM(float, y[i])) y[i] += 1;), "must be a local variable"},
    {WITH(static int no(void) { return 0; }, int c = 0; AMBI_FOR(int j, 0, n, AMBI_COMBINE(int, c, no, no)) continue;),
     "needs `T no(void)`"},
};

/* Programs keep the text that their headers made, so the least of version 1's form must always do. */
#define FORM(version)                                                                              \
    " @ int i @ float *y @ { float s = 0; for (ambi_for_" version "_ a;;)"                         \
    " for (((void)\"ambi begin\", 0), ((void)\"ambi end\", 9); ((void)\"ambi sum\", &(s));)"
static const verdict forms[] = {
    {FORM("1") " for (int j = ((void)\"ambi index\", a);;) s += y[j]; }", NULL},
    {FORM("1") " for (int j = ((void)\"ambi index\", a);;) s = y[j]; }", "'s' holds a partial sum"},
    {FORM("1") " s += 1; }", "not a whole AMBI_FOR"},
    {FORM("2") " s += 1; }", "a later release"},
};
/* clang-format on */

START_TEST(jumps_stay_inside) { expect_verdict(jumps[_i]); }
END_TEST
START_TEST(certain_races_are_refused) { expect_verdict(writes[_i]); }
END_TEST
START_TEST(clauses_are_only_folded_into) { expect_verdict(clauses[_i]); }
END_TEST
START_TEST(the_form_is_kept) { expect_verdict(forms[_i]); }
END_TEST

START_TEST(the_facts_cover_the_loop) {
    sample *s = open_sample(WITH(
        static void f(float *y) {
            AMBI_FOR (int j, 0, 4) y[j] = 0;
        },
        f(y + 4 * i);));
    expect_checked(s, NULL);
    const ambi_facts *facts = ambi_lang_facts(s->kernel);
    ck_assert_uint_eq(facts->flags & (AMBI_FACT_INNER_LOOPS | AMBI_FACT_UNBOUNDED), AMBI_FACT_INNER_LOOPS);
    ck_assert_uint_eq(facts->pointers[0].use & (AMBI_USE_ANY | AMBI_USE_AFFINE), AMBI_USE_WRITE | AMBI_USE_AFFINE);
    sample_close(s);
}
END_TEST

void add_inner_loop_tests(TCase *tests) {
    tcase_add_loop_test(tests, jumps_stay_inside, 0, COUNT_OF(jumps));
    tcase_add_loop_test(tests, certain_races_are_refused, 0, COUNT_OF(writes));
    tcase_add_loop_test(tests, clauses_are_only_folded_into, 0, COUNT_OF(clauses));
    tcase_add_loop_test(tests, the_form_is_kept, 0, COUNT_OF(forms));
    tcase_add_test(tests, the_facts_cover_the_loop);
}
