/* Square sparse matrices on the host, in compressed rows with 32-bit indices. */
#ifndef CSR_H
#define CSR_H

#include <stdbool.h>
#include <stdint.h>

/* Row i is entries start[i] to start[i + 1] - 1 of `column` and `value`, so there are start[rows] in all. */
typedef struct csr_matrix {
    int32_t rows;
    int32_t *start, *column;
    double *value;
} csr_matrix;

/* A larger cube has more entries than 32 bits can count. */
enum { CSR_MAX_POISSON_SIDE = 674 };

/* Both are false for lack of memory, and then leave nothing to free. */
bool csr_allocate(csr_matrix *a, int32_t rows, int32_t entries);
bool csr_poisson(csr_matrix *a, int32_t side); /* The 7-point Laplacian on a cube of side^3 points. */

void csr_free(csr_matrix *a);

/* Stores A times a vector of ones. */
void csr_row_sums(const csr_matrix *a, double *sums);

#endif
