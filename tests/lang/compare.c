/* Runs the cases that it is linked with in two ways, and compares the results.
 *
 * With the library, the other way is a launch on the current device. Without it, that is the printed C++, if it is
 * linked in; before then, `text` gives the shared text and `dispatch` a function that runs a case by its number. */
#include "case.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const double inputs[] = {-2.5, -1, 0, 0.75, 3, 7, 100.125};
enum { INPUTS = sizeof inputs / sizeof *inputs, MAX_TEXTS = 4096 };

static test_case *cases;
static const char *texts[MAX_TEXTS];

void add_case(test_case *entry) {
    test_case **link = &cases;
    while (*link && strcmp((*link)->name, entry->name) < 0) link = &(*link)->next;
    entry->next = *link;
    *link = entry;
}

void add_text(int order, const char *text) { texts[order] = text; }

#ifdef WITHOUT_LIBRARY
__attribute__((weak)) void run_printed(int number, double x, double *y);

static bool run_otherwise(const test_case *entry, int number, double (*got)[CASE_RESULTS]) {
    (void)entry;
    for (int i = 0; run_printed && i < INPUTS; i++) run_printed(number, inputs[i], got[i]);
    return run_printed != NULL;
}
#else
static bool run_otherwise(const test_case *entry, int number, double (*got)[CASE_RESULTS]) {
    (void)number;
    size_t bytes = INPUTS * sizeof *got;
    double *x = ambi_clone(NULL, inputs, sizeof inputs), *y = ambi_clone(NULL, got, bytes);
    entry->launch(INPUTS, x, y);
    ambi_status status = ambi_download(NULL, got, y, bytes);
    ambi_clear_error(NULL);
    ambi_free(NULL, x);
    ambi_free(NULL, y);
    return status == AMBI_OK;
}
#endif

static bool agrees(double got, double wanted, double tolerance) {
    if (isnan(got) || isnan(wanted)) return isnan(got) && isnan(wanted);
    if (tolerance > 0 && isfinite(wanted)) return fabs(got - wanted) <= tolerance * (1 + fabs(wanted));
    return got == wanted && !signbit(got) == !signbit(wanted);
}

static bool passes(const test_case *entry, int number) {
    double got[INPUTS][CASE_RESULTS] = {{0}};
    if (!run_otherwise(entry, number, got)) return false;
    bool has_result = false, is_right = true;
    for (int i = 0; i < INPUTS && is_right; i++) {
        double wanted[CASE_RESULTS] = {0};
        entry->native(inputs[i], wanted);
        for (int k = 0; k < CASE_RESULTS; k++) {
            has_result |= wanted[k] != 0;
            if (agrees(got[i][k], wanted[k], entry->tolerance)) continue;
            printf("%s: x = %g: y[%d] is %.17g, not %.17g\n", entry->name, inputs[i], k, got[i][k], wanted[k]);
            is_right = false;
        }
    }
    return is_right && has_result;
}

static void print_dispatcher(void) {
    int number = 0;
    puts("static void run_case(int number, double x, double *y) { switch (number) {");
    for (const test_case *entry = cases; entry; entry = entry->next)
        printf("case %d: %s(x, y); break;\n", number++, entry->name);
    puts("} }");
}

int main(int argc, char **argv) {
    if (argc > 1) {
        for (int k = 0; k < MAX_TEXTS && strcmp(argv[1], "text") == 0; k++)
            if (texts[k]) puts(texts[k]);
        print_dispatcher();
        return 0;
    }
    int count = 0, failures = 0;
    for (const test_case *entry = cases; entry; entry = entry->next) {
        if (passes(entry, count++)) continue;
        printf("FAIL: %s\n", entry->name);
        failures++;
    }
    printf("%d cases, %d failed\n", count, failures);
    return failures != 0 || count == 0;
}
