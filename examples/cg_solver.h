/* Conjugate gradients with a Jacobi preconditioner, on the calling thread's current stream. */
#ifndef CG_SOLVER_H
#define CG_SOLVER_H

#include "csr.h"

#include <ambi.h>

/* The relative residual, |b - A x| / |b|, at which a solve stops. */
#define CG_TOLERANCE 1e-10

typedef enum cg_outcome {
    CG_CONVERGED,
    CG_UNFINISHED, /* The iterations ran out. */
    CG_INDEFINITE, /* The matrix is not positive definite. */
    CG_OVERFLOW    /* A sum was not finite. */
} cg_outcome;

typedef struct cg_report {
    cg_outcome outcome;
    int iterations;
    double residual; /* Relative. */
    double seconds;  /* Of the iterations alone: no compiling, and no moving of the matrix or the solution. */
} cg_report;

/* Solves A x = b, starting from 0. All arguments are the host's, and A is symmetric with a positive diagonal. The
 * solution and all of the report but its time have the same bits on every device. */
ambi_status cg_solve(const csr_matrix *a, const double *b, double *x, int max_iterations, cg_report *report);

#endif
