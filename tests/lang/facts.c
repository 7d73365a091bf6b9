/* The facts are sound, and precise for ordinary code. */
#include "support.h"

#include <stdio.h>
#include <string.h>

#define HELPERS                                                                                                     \
    "typedef struct { double u, v[3]; } cell; typedef struct { int n; double *u, *v; } grid;"                       \
    "static void put(double *p, double v) { *p = v; } static void put_at(double *p, long k) { p[k] = 1; }"          \
    "static double *at(grid g, int k) { return &g.u[k]; } static void clear(const grid *g, int k) { g->v[k] = 0; }" \
    "static void aim(double **p, double *q) { *p = q; }"                                                            \
    "static double walk(const double *p, int n) { return n ? walk(p + 1, n - 1) : *p; }"
#define XY(body) HELPERS "@ int i @ double *x; double *y; int n @ {" body "}"
#define WITH(parameters, body) HELPERS "@ int i @" parameters "@ {" body "}"

typedef struct expectation {
    const char *sample, *summary;
} expectation;

/* r, w, a: read, written, atomically; o: at its own index alone; !: always. Then the unknown pointer, as ?. */
static const expectation uses[] = {
    {XY("y[i] += 2 * x[i];"), "x:ro! y:rwo!"},
    {XY("*(y + i) = i[x];"), "x:ro! y:wo!"},
    {XY("int k = i; long m = k + 1; y[m - 1] = x[(size_t)i];"), "x:ro! y:wo!"},
    {XY("y[i] = x[i + 1];"), "x:r! y:wo!"},
    {XY("y[(short)i] = x[(unsigned)i];"), "x:r! y:w!"},
    {XY("y[i] = sizeof x[0] + !x;"), "x: y:wo!"},
    {XY("i++; y[i] = 0;"), "x: y:w!"},
    {XY("y[i] = 0; int *p = &i; *p = 0;"), "x: y:w!"},
    {XY("y += n; y[i] = 0;"), "x: y:w!"},
    {XY("double *p = y; for (int k = 0; k < n; k++) { p[i] = 1; p = x; }"), "x:wo y:wo"},
    {XY("double *p = n ? x : y; p[i] = 1;"), "x:wo y:wo"},
    {XY("if (n) y[i] = x[i];"), "x:ro y:wo"},
    {XY("if (x[i] < 0) return; y[i] = 1;"), "x:ro! y:wo"},
    {XY("while (n--) if (n == 3) break; for (int k = 0; k < 2; k++) y[i] = n && x[i];"), "x:ro y:wo!"},
    {XY("put(&y[i], x[i]); put(x, 1);"), "x:rw! y:wo!"},
    {XY("put_at(y, i); put_at(x, n);"), "x:w! y:wo!"},
    {XY("double *p = x; aim(&p, y); p[i] = 1;"), "x:wo y:wo"},
    {XY("y[i] = walk(x, n);"), "x:r y:wo!"},
    {XY("void (*f)(double *, double) = put; f(y + 1, x[i]);"), "x:ro! y:w"},
    {XY("((float *)y)[2 * i + 1] = ((float *)x)[i];"), "x:r! y:wo!"},
    {XY("memcpy(&y[i], &x[i], 16);"), "x:r! y:w!"},
    {XY("memcpy(&y[i], &x[i], 8); memset(x + i, 0, n);"), "x:rw! y:wo!"},
    {XY("double *p; memcpy(&p, &y, sizeof p); p[i] = 1;"), "x: y:wo!"},
    {XY("double *p = x; for (int k = 0; k < 8; k++) ((char *)&p)[k] = ((char *)&y)[k]; p[i] = 1;"), "x:w y:w ?:w"},
    {XY("*(double *)((uintptr_t)y + 8) = x[i];"), "x:ro! y:w ?:w"},
    {XY("*(double *)((char *)0 + n) = x[i];"), "x:ro! y: ?:w"},
    {XY("union { double *p; long k; } u = {y}; u.p[i] = x[i];"), "x:ro! y:w ?:w"},
    {XY("double *p = x; *(double **)(uintptr_t)&p = y; *p = 1;"), "x:w y:w ?:w"},
    {XY("double *both[] = {x, y}; both[0][i] = both[n][i];"), "x:rwo! y:ro"},
    {XY("grid g; memset(&g, 0, sizeof g); g.u = x; g.v = y; grid h = g; h.v[i] = *at(h, i);"), "x:ro! y:wo!"},
    {XY("ambi_atomic_add_d_(y, modf(1, x + i));"), "x:wo! y:a!"},
    {XY("static const double t[] = {1, 2}, *const p[] = {t}; y[i] = p[n][n];"), "x: y:wo!"},
    {WITH("cell *c; double (*r)[4]", "for (int k = 0; k < 3; k++) c[i].v[k] = c[i].u + r[i][k];"), "c:rwo! r:ro!"},
    {WITH("cell *c; cell *d", "c[i] = d[i]; put_at(c[i].v, i % 3);"), "c:wo! d:ro!"},
    {WITH("double (*r)[4]; double (*s)[4]; int n", "double *p = r[i]; p[n] = (&s[i][0])[n];"), "r:w! s:r!"},
    {WITH("double (*r)[4]; double (*s)[2][4]; int n", "put(r[i], s[i][n][n]);"), "r:wo! s:ro!"},
    {"struct s { int a[4]; }; @ int i @ struct s *y; int n @ { ((struct s *)&y[i].a)[n].a[0] = 1; }", "y:w!"},
    {WITH("cell *c; double *y; int n", "const cell *q = &c[n]; y[i] = q->u; q = &c[i]; y[i] -= q->u;"), "c:r! y:rwo!"},
    {WITH("cell *c; int n", "((double *)&c[i])[n] = 0;"), "c:w!"},
    {WITH("grid g", "clear(&g, i); *at(g, 0) += 1;"), "g.u:rw! g.v:wo!"},
    {"struct s { double *f[2]; }; @ int i @ struct s s; int n @ { s.f[1][i] = s.f[n][0]; }", "s.f[0]:r s.f[1]:rw!"},
    {WITH("grid *g; double *y", "y[i] = g->u[i];"), "g:r! y:wo! ?:r"},
    {WITH("double **p; double *y", "p[i] = y; *p[i] = 1;"), "p:rwo! y:w ?:w"},
    {WITH("int *row; int *column; double *a; double *x; double *y",
          "double t = 0; for (int k = row[i]; k < row[i + 1]; k++) t += a[k] * x[column[k]]; y[i] = t;"),
     "row:r! column:r a:r x:r y:wo!"},
    {" @ int j; int i @ double *y; +double s @ { y[j] = 1; *s += 1; }", "y:w!"},
};

/* In the order of the AMBI_FACT_ flags. */
static const char flag_letters[] = "A..PSURLW....M";

static const expectation flags[] = {
    {XY("y[i] += x[i];"), "W"},
    {XY("if (n) y[i] = 1; else x[i] = 2;"), "W"},
    {XY("y[i] = 1; y[i + 1] = x[i];"), ""},
    {XY("for (int k = 0; k < 2; k++) y[k] = x[k];"), ""},
    {XY("y[i] = 1; do { n++; } while (0);"), "W"},
    {XY("while (n) n--;"), "UW"},
    {XY("for (int k = 0; k < 2; k++) k = n;"), "UW"},
    {XY("for (unsigned char k = 0; k < 300; k++) {}"), "UW"},
    {XY("for (unsigned k = 3; k >= 0; k--) {}"), "UW"},
    {XY("for (int k = 254; (int)(unsigned char)k < 256; k++) {}"), "UW"},
    {XY("for (int k = 0; (int)(_Bool)k < 2; k++) {}"), "UW"},
    {XY("for (int k = 16777216; (int)(float)k < 16777217; k++) {}"), "UW"},
    {XY("for (unsigned char k = 0; (long)k < 255; k++) {}"), "W"},
    {XY("y[x - y] = 1;"), "WM"},
    {WITH("cell *c; double *y; int n", "const cell *q = &c[n]; double d = q->u; q = &c[i]; y[i] = d - q->u;"), "W"},
    {XY("y[((long)x - (long)y) / 8] = 1;"), "WM"},
    {XY("double *p = y; while (p != x) p++; *p = 1;"), "UWM"},
    {XY("double *p = y; while (p != y + n && x) p++; *p = 1;"), "UW"},
    {XY("again: y[i] = x[i]; if (n--) goto again;"), "U"},
    {XY("y[i] = walk(x, 3);"), "UR"},
    {XY("double t[2] = {0}; y[i] = t[n];"), "W"},
    {XY("double t[2] = {0}; t[n] = 1; y[i] = t[0];"), "LW"},
    {XY("double t[2] = {0}; put(t + (i & 1), 1); y[i] = t[0];"), "LW"},
    {XY("struct { double v[2]; } s = {0}; s.v[n] = 1; y[i] = s.v[0];"), "LW"},
    {XY("double t[2] = {0}; put(t + 1, 1); y[i] = t[n];"), "W"},
    {XY("ambi_atomic_max_d_(y, 1);"), "AW"},
    {XY("printf(\"%d\", i); if (n) __assert_fail(\"n\", \"f.c\", 1, __func__);"), "PSW"},
    {"int f(int n) { int (*p)(int) = f; return n ? p(n - 1) : 0; } @ int i @ int n @ { f(n); }", "URW"},
};

/* V for a kernel that has AMBI_FACT_SCALARS_ONLY. */
static const expectation scalars[] = {
    {XY("double t = x[i]; for (int k = 0; k < 9; k++) y[k * n + i] = t *= 2;"), "V"},
    {XY("static const double w[2] = {1, 2}; put(y + i, w[n] * x[i]);"), "V"},
    {WITH("grid g; cell *c", "g.u[i] = c[i].v[g.n];"), "V"},
    {XY("double t[2] = {x[i], 1}; y[i] = t[n];"), ""},
    {XY("double a = x[i], b = 1; y[i] = *(n ? &a : &b);"), ""},
    {XY("y[i] = ((double[]){x[i], 1})[n];"), ""},
    {XY("__builtin_memcpy(y + i, x + i, 8);"), ""},
    {WITH("cell c; double *y; int n", "y[i] = c.v[n];"), "V"},
    {WITH("cell c; double *y; int n", "c.v[0] = i; y[i] = c.v[n];"), ""},
    {WITH("cell c; double *y; int n", "c.v[n] += i; y[i] = c.v[1];"), ""},
    {WITH("cell c; double *y; int n", "put(&c.v[1], i); y[i] = c.v[n];"), ""},
    {WITH("double *y; int n", "n += i; y[i] = *&n;"), ""},
    {WITH("cell c; double *y", "c.u = i; y[i] = c.u;"), ""},
    {WITH("cell *c; cell *d", "d[i] = c[i];"), ""},
    {WITH("grid g", "*at(g, i) = 1;"), ""},
    {WITH("float _Complex *z", "z[i] += 1;"), ""},
    {WITH("float _Complex *z; float *y", "y[i] = z[i];"), ""},
};

/* S for each pointer that is AMBI_USE_SIMPLE. */
static const expectation simple[] = {
    {XY("x[i] += 1; y[i] -= x[i]; x[i] *= y[i];"), "SS"},
    {XY("x[n + i] += 1; y[n + i] = 2; n = y[n + i];"), "SS"},
    {XY("x[2 * i] = 1; x[2 * i + 1] = 2; y[2 * i + n] = y[2 * i]; n = y[2 * i + 1];"), "--"},
    {XY("for (int k = 0; k < 2; k++) y[2 * i + k] = x[k];"), "S-"},
    {XY("again: x[i] += 1; y[n] = 1; if (n--) goto again;"), "S-"},
    {XY("void (*f)(double *, double) = put; f(y + n, x[i]);"), "S-"},
    {WITH("cell *c; cell *d; int n", "d[i] = c[i]; c[i].v[0] = 1; c[i].v[n] = 2;"), "-S"},
};

static const struct {
    const char *sample;
    uint32_t cost;
} costs[] = {
    {XY("y[i] = x[i] * 2;"), 3},
    {XY("y[i] = exp(x[i]) / 3;"), 52},
    {XY("for (int k = 10; k > 0; k -= 2) put(y, sqrt(n));"), 5 * 13},
    {XY("for (int k = 0; k <= 99999; k++) for (int m = 0; m != 100000; m++) n++;"), UINT32_MAX},
};

#define TOTALS(body)                                                                                                   \
    "typedef struct { double sum, scale, *p; int bins[4], flag : 2; } tally;"                                          \
    "static double larger(double a, double b) { return a > b ? a : b; } static void add(double *p, double v) { *p += " \
    "v; }"                                                                                                             \
    "@ int i @ +double s; double *y; double t; int n; tally c @ {" body "}"

/* The parameters whose updates are lost. */
static const expectation lost[] = {
    {TOTALS("t += y[i];"), "t"},
    {TOTALS("t = t + y[i]; if (y[i] > 0) n++;"), "tn"},
    {TOTALS("for (int k = 0; k < n; k++) t += y[k] * t;"), "t"},
    {TOTALS("for (int k = 0; k < n; k++) { t = fmax(t, y[k]); t = larger(y[k], t); }"), "t"},
    {TOTALS("for (int k = 0; k < n; k++) if (y[k] > t) { t = y[k]; }"), "t"},
    {TOTALS("if (y[i] < 0) n = 1;"), "n"},
    {TOTALS("y[i] = t; t += 1;"), "t"},
    {TOTALS("c.sum += y[i]; y[i] *= c.scale;"), "c"},
    {TOTALS("c.bins[i % 4]++; c.flag |= 1; c.p[i] = c.sum;"), "c"},
    {TOTALS("t += y[i]; n += t;"), "n"},
    {TOTALS("i++; y += n; *s += t;"), ""},
    {TOTALS("t *= 2; y[i] = t;"), ""},
    {TOTALS("t += y[i]; *s += t; t = 0;"), ""},
    {TOTALS("while (n--) *y++ = 0;"), ""},
    {TOTALS("for (; n > 0; n -= 2) { y[n] = t; t *= 2; }"), ""},
    {TOTALS("again: y[i] += t; t /= 2; if (y[i] < 1) goto again;"), ""},
    {TOTALS("y[i] = t += 1;"), ""},
    {TOTALS("t += 1; if (t > 0) return; y[i] = 0;"), ""},
    {TOTALS("t += 1; if (t > 0) t = y[i] = 0;"), ""},
    {TOTALS("n += 1; n = y[n]++;"), ""},
    {TOTALS("double *p = &t; t += 1; y[i] = *p;"), ""},
    {TOTALS("add(&t, 1); t += 1;"), ""},
    {TOTALS("c.sum += 1; c.scale += 1; y[i] = c.sum;"), ""},
    {TOTALS("c.scale = 1; y[i] = (&c.sum)[n];"), ""},
    {TOTALS("c.bins[n] = 1; y[i] = c.bins[0];"), ""},
    {TOTALS("c.sum = 1; tally d = c; y[i] = d.sum;"), ""},
    {TOTALS("*c.p = 1; c.p++;"), ""},
};

static void append_letters(char *text, uint32_t bits, const char *letters) {
    text += strlen(text);
    for (; *letters; letters++, bits >>= 1)
        if ((bits & 1) && *letters != '.') *text++ = *letters;
    *text = 0;
}

static sample *accepted(const char *text) {
    sample *s = open_sample(text);
    expect_checked(s, NULL);
    return s;
}

START_TEST(uses_of_pointers) {
    sample *s = accepted(uses[_i].sample);
    const ambi_facts *facts = ambi_lang_facts(s->kernel);
    char summary[256] = "";
    for (uint32_t k = 0; k < facts->pointer_count; k++) {
        snprintf(summary + strlen(summary), 32, k ? " %s:" : "%s:", facts->pointers[k].name);
        append_letters(summary, facts->pointers[k].use, "rwao!");
    }
    if (facts->flags & (AMBI_FACT_INDIRECT_READS | AMBI_FACT_INDIRECT_WRITES)) append_letters(summary, ~0U, " ?:");
    append_letters(summary, facts->flags, ".rw");
    ck_assert_msg(strcmp(summary, uses[_i].summary) == 0, "%s gives %s", s->descriptor.body.text, summary);
    sample_close(s);
}
END_TEST

START_TEST(flags_of_kernels) {
    sample *s = accepted(flags[_i].sample);
    char summary[sizeof flag_letters] = "";
    append_letters(summary, ambi_lang_facts(s->kernel)->flags, flag_letters);
    ck_assert_msg(strcmp(summary, flags[_i].summary) == 0, "%s gives %s", s->descriptor.body.text, summary);
    sample_close(s);
}
END_TEST

START_TEST(scalars_only) {
    sample *s = accepted(scalars[_i].sample);
    const char *summary = ambi_lang_facts(s->kernel)->flags & AMBI_FACT_SCALARS_ONLY ? "V" : "";
    ck_assert_msg(strcmp(summary, scalars[_i].summary) == 0, "%s gives %s", s->descriptor.body.text, summary);
    sample_close(s);
}
END_TEST

START_TEST(simple_uses) {
    sample *s = accepted(simple[_i].sample);
    const ambi_facts *facts = ambi_lang_facts(s->kernel);
    char summary[8] = "";
    for (uint32_t k = 0; k < facts->pointer_count; k++)
        summary[k] = facts->pointers[k].use & AMBI_USE_SIMPLE ? 'S' : '-';
    ck_assert_msg(strcmp(summary, simple[_i].summary) == 0, "%s gives %s", s->descriptor.body.text, summary);
    sample_close(s);
}
END_TEST

START_TEST(costs_of_kernels) {
    sample *s = accepted(costs[_i].sample);
    ck_assert_uint_eq(ambi_lang_facts(s->kernel)->cost, costs[_i].cost);
    sample_close(s);
}
END_TEST

START_TEST(lost_updates) {
    sample *s = accepted(lost[_i].sample);
    char summary[8] = "";
    append_letters(summary, (uint32_t)ambi_lang_facts(s->kernel)->lost_updates, "sytnc");
    ck_assert_msg(strcmp(summary, lost[_i].summary) == 0, "%s gives %s", s->descriptor.body.text, summary);
    sample_close(s);
}
END_TEST

START_TEST(places_of_pointers) {
    sample *s = accepted(WITH("+int n; grid g; void *p", ""));
    const ambi_facts *facts = ambi_lang_facts(s->kernel);
    ck_assert_uint_eq(facts->pointer_count, 3);
    const ambi_pointer_fact *v = &facts->pointers[1], *p = &facts->pointers[2];
    ck_assert(v->parameter == 1 && v->offset == 16 && v->element_size == 8);
    ck_assert(p->parameter == 2 && p->offset == 0 && p->element_size == 0);
    sample_close(s);
}
END_TEST

void add_fact_tests(TCase *tests) {
    tcase_add_loop_test(tests, uses_of_pointers, 0, COUNT_OF(uses));
    tcase_add_loop_test(tests, flags_of_kernels, 0, COUNT_OF(flags));
    tcase_add_loop_test(tests, scalars_only, 0, COUNT_OF(scalars));
    tcase_add_loop_test(tests, simple_uses, 0, COUNT_OF(simple));
    tcase_add_loop_test(tests, costs_of_kernels, 0, COUNT_OF(costs));
    tcase_add_loop_test(tests, lost_updates, 0, COUNT_OF(lost));
    tcase_add_test(tests, places_of_pointers);
}
