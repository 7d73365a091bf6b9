/* Making and freeing sparse matrices. */
#include "csr.h"

#include <stdlib.h>
#include <unistd.h>

/* Linux grants more memory than it has, and kills the process that uses it. A solve needs six vectors too. */
static bool fits_in_memory(int32_t rows, int32_t entries) {
    double bytes =
        (double)entries * (sizeof(int32_t) + sizeof(double)) + (double)rows * (sizeof(int32_t) + 6 * sizeof(double));
    return bytes < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

bool csr_allocate(csr_matrix *a, int32_t rows, int32_t entries) {
    *a = (csr_matrix){.rows = rows};
    if (!fits_in_memory(rows, entries)) return false;
    a->start = calloc((size_t)rows + 1, sizeof *a->start);
    a->column = calloc((size_t)entries, sizeof *a->column);
    a->value = calloc((size_t)entries, sizeof *a->value);
    if (a->start && a->column && a->value) return true;
    csr_free(a);
    return false;
}

void csr_free(csr_matrix *a) {
    free(a->start);
    free(a->column);
    free(a->value);
    *a = (csr_matrix){0};
}

static void append(csr_matrix *a, int32_t row, int32_t column, double value) {
    int32_t entry = a->start[row + 1]++;
    a->column[entry] = column;
    a->value[entry] = value;
}

bool csr_poisson(csr_matrix *a, int32_t side) {
    const int32_t plane = side * side;
    if (!csr_allocate(a, plane * side, plane * (7 * side - 6))) return false;
    for (int32_t row = 0; row < a->rows; row++) {
        const int32_t x = row % side, y = row / side % side, z = row / plane;
        a->start[row + 1] = a->start[row];
        if (z > 0) append(a, row, row - plane, -1);
        if (y > 0) append(a, row, row - side, -1);
        if (x > 0) append(a, row, row - 1, -1);
        append(a, row, row, 6);
        if (x < side - 1) append(a, row, row + 1, -1);
        if (y < side - 1) append(a, row, row + side, -1);
        if (z < side - 1) append(a, row, row + plane, -1);
    }
    return true;
}

void csr_row_sums(const csr_matrix *a, double *sums) {
    for (int32_t row = 0; row < a->rows; row++) {
        sums[row] = 0;
        for (int32_t entry = a->start[row]; entry < a->start[row + 1]; entry++) sums[row] += a->value[entry];
    }
}
