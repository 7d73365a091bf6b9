/* Solves A x = A 1 by conjugate gradients. What it prints to stdout is the same on every device. */
#include "cg_solver.h"
#include "matrix_market.h"

#include <err.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: cg [--max-iterations N] [FILE.mtx | --poisson SIDE]\n"
    "Solves A x = b, where b is A times a vector of ones, and prints how far x is from that vector.\n"
    "\n"
    "  FILE.mtx            a symmetric positive definite matrix, as a Matrix Market coordinate file\n"
    "  --poisson SIDE      the 3-D Poisson problem on a cube of SIDE^3 points (default: 64)\n"
    "  --max-iterations N  when to give up (default: 100000)\n";

typedef struct options {
    const char *path;
    int side, max_iterations;
} options;

static int parse_number(const char *option, const char *text, int most) {
    char *end = NULL;
    const long value = text ? strtol(text, &end, 10) : 0;
    if (value < 1 || value > most || *end)
        errx(1, "%s takes a whole number from 1 to %d, not \"%s\"", option, most, text ? text : "");
    return (int)value;
}

static options parse_options(char **arguments) {
    options chosen = {.side = 64, .max_iterations = 100000};
    int matrices = 0;
    for (const char *word; (word = *arguments++);) {
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            fputs(usage, stdout);
            exit(0);
        } else if (strcmp(word, "--max-iterations") == 0) {
            chosen.max_iterations = parse_number(word, *arguments++, INT_MAX);
        } else if (strcmp(word, "--poisson") == 0) {
            chosen.side = parse_number(word, *arguments++, CSR_MAX_POISSON_SIDE);
            matrices++;
        } else if (word[0] == '-') {
            errx(1, "unknown option \"%s\"; try --help", word);
        } else {
            chosen.path = word;
            matrices++;
        }
    }
    if (matrices > 1) errx(1, "give one matrix: a file or --poisson");
    return chosen;
}

static bool load(const options *chosen, csr_matrix *a) {
    if (!chosen->path) {
        if (csr_poisson(a, chosen->side)) return true;
        warnx("not enough memory for a cube of side %d", chosen->side);
        return false;
    }
    matrix_market_error error;
    if (matrix_market_read(chosen->path, a, &error)) return true;
    if (error.line)
        warnx("%s:%u: %s", chosen->path, error.line, error.cause);
    else
        warnx("%s: %s", chosen->path, error.cause);
    return false;
}

static void print_result(const csr_matrix *a, const double *x, const cg_report *report) {
    double error = 0;
    for (int32_t i = 0; i < a->rows; i++) error = fmax(error, fabs(x[i] - 1));
    printf("iterations %d\nmax error %.17g\n", report->iterations, error);
    fflush(stdout);

    /* An iteration moves the matrix once, and 12 vectors. */
    const double each = report->seconds / report->iterations, entries = a->start[a->rows];
    const double bytes = entries * 12 + (double)a->rows * (4 + 12 * 8);
    fprintf(stderr, "device %s\n", ambi_device_summary(NULL));
    fprintf(stderr, "%d rows, %.0f entries: %.3f s, %.1f us an iteration, %.1f GB/s\n", a->rows, entries,
            report->seconds, each * 1e6, bytes / each * 1e-9);
}

static bool solve(const csr_matrix *a, double *b, double *x, int max_iterations) {
    cg_report report;
    csr_row_sums(a, b);
    if (cg_solve(a, b, x, max_iterations, &report) != AMBI_OK) return false; /* ambi has said why. */

    if (report.outcome == CG_OVERFLOW)
        warnx("the entries are too large or too small for double precision; scale the matrix");
    else if (report.outcome == CG_INDEFINITE)
        warnx("the matrix is not positive definite, as iteration %d shows", report.iterations);
    else if (report.outcome == CG_UNFINISHED)
        warnx("no convergence in %d iterations: the relative residual is %.2g, not %g; raise --max-iterations",
              report.iterations, report.residual, CG_TOLERANCE);
    else if (report.iterations == 0)
        warnx("the matrix is not positive definite: every row adds up to 0");
    else
        print_result(a, x, &report);
    return report.outcome == CG_CONVERGED && report.iterations > 0;
}

int main(int argc, char **argv) {
    const options chosen = parse_options(argv + (argc > 0));
    csr_matrix a;
    if (!load(&chosen, &a)) return 1;

    double *b = malloc((size_t)a.rows * sizeof *b), *x = malloc((size_t)a.rows * sizeof *x);
    if (!b || !x) warnx("not enough memory for vectors of %d rows", a.rows);
    const bool solved = b && x && solve(&a, b, x, chosen.max_iterations);
    free(x);
    free(b);
    csr_free(&a);
    if (ferror(stdout)) errx(1, "cannot write the result");
    return solved ? 0 : 1;
}
