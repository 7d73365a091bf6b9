/* Prints the CPU time that the front end takes, at first and at best. Built by `make tests/lang/speed`. */
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LINES_PER_FUNCTION = 10 };

static const char typical[] =
    "typedef struct { int nx, ny; double dx, dt; } grid;"
    "static inline double limit(double a, double b) { return a * b <= 0 ? 0 : fabs(a) < fabs(b) ? a : b; }"
    "static inline double slope(const double *u, long k, long step) {"
    "    return limit(u[k] - u[k - step], u[k + step] - u[k]); }"
    "@ int j; int i @ grid g; const double *u; double *v; +double mass; >double fastest @ {"
    "    long k = (long)j * g.nx + i; double flux = 0;"
    "    for (int axis = 0; axis < 2; axis++) {"
    "        long step = axis ? g.nx : 1;"
    "        flux += u[k] + 0.5 * slope(u, k, step) - u[k - step] - 0.5 * slope(u, k - step, step); }"
    "    v[k] = u[k] - g.dt / g.dx * flux; *mass += v[k]; *fastest = fmax(*fastest, sqrt(fabs(v[k]))); }";

/* The kernel reaches every line. */
static char *long_sample(int lines) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) abort();
    for (int k = 0; k < lines / LINES_PER_FUNCTION; k++)
        fprintf(out,
                "static double f%d(const double *x, int n) {\n  double sum = 0, top = x[0];\n"
                "  for (int k = 1; k < n; k++) {\n    double d = x[k] - x[k - 1];\n    if (d > top) top = d;\n"
                "    sum += %d.5 * d * d + sqrt(fabs(d));\n  }\n  sum /= n + 1;\n  return sum + top;\n}\n",
                k, k);
    fputs("@ int i @ const double *x; double *y @ {", out);
    for (int k = 0; k < lines / LINES_PER_FUNCTION; k++) fprintf(out, "y[i] += f%d(x, i);", k);
    fputs("}", out);
    fclose(out);
    return text;
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void measure(const char *name, const char *text) {
    enum { RUNS = 7 };
    double first = 0, least = 0;
    for (int run = 0; run < RUNS; run++) {
        sample *s = sample_open(text, strlen(text));
        double start = milliseconds();
        if (!sample_check(s)) abort();
        double taken = milliseconds() - start;
        if (run == 0) first = least = taken;
        if (taken < least) least = taken;
        sample_close(s);
    }
    printf("%-20s first %8.3f ms, least %8.3f ms\n", name, first, least);
}

int main(void) {
    measure("a typical kernel", typical);
    for (int lines = 10000; lines <= 100000; lines *= 10) {
        char name[32], *text = long_sample(lines);
        snprintf(name, sizeof name, "%d lines", lines);
        measure(name, text);
        free(text);
    }
    return 0;
}
