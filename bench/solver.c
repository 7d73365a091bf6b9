/* examples/cg's solver beside the same method on cuSPARSE and cuBLAS. */
#include "bench.h"
#include "cg_solver.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 256, ITERATIONS = 96, RUNS = 3 };

static void require(bool succeeded, int line) {
    if (succeeded) return;
    fprintf(stderr, "%s:%d: the call failed\n", __FILE__, line);
    exit(EXIT_FAILURE);
}

#define LIBRARY(call) require((int)(call) == 0, __LINE__)

/* The libraries cannot divide two scalars on the device. With this, the baseline never waits for the host either. */
/* clang-format off */
AMBI_KERNEL(divide, (int i), (const double *top, const double *bottom, double *both_signs), {
    both_signs[i] = (i ? -*top : *top) / *bottom;
})
/* clang-format on */

typedef struct baseline {
    int n;
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t p_vector, q_vector;
    double *x, *r, *z, *p, *q, *inverse, *scalars;
    void *scratch;
} baseline;

enum { ONE, RZ, PQ = RZ + 2, RR, ALPHA, BETA = ALPHA + 2, SCALARS = BETA + 2 };
static const double one = 1, zero = 0;

static void precondition(const baseline *s, double *rz) {
    LIBRARY(cublasDdgmm(s->blas, CUBLAS_SIDE_LEFT, s->n, 1, s->r, s->n, s->inverse, 1, s->z, s->n));
    LIBRARY(cublasDdot(s->blas, s->n, s->r, 1, s->z, 1, rz));
}

static void iterate(const baseline *s, int iteration) {
    double *scalar = s->scalars, *rz = scalar + RZ + iteration % 2, *next_rz = scalar + RZ + 1 - iteration % 2;
    LIBRARY(cusparseSpMV(s->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, s->a, s->p_vector, &zero, s->q_vector,
                         CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, s->scratch));
    LIBRARY(cublasDdot(s->blas, s->n, s->p, 1, s->q, 1, scalar + PQ));
    ambi_for_each(NULL, 2, divide, rz, scalar + PQ, scalar + ALPHA);
    LIBRARY(cublasDaxpy(s->blas, s->n, scalar + ALPHA, s->p, 1, s->x, 1));
    LIBRARY(cublasDaxpy(s->blas, s->n, scalar + ALPHA + 1, s->q, 1, s->r, 1));
    LIBRARY(cublasDdot(s->blas, s->n, s->r, 1, s->r, 1, scalar + RR));
    precondition(s, next_rz);
    ambi_for_each(NULL, 2, divide, next_rz, rz, scalar + BETA);
    LIBRARY(cublasDgeam(s->blas, CUBLAS_OP_N, CUBLAS_OP_N, s->n, 1, scalar + BETA, s->p, s->n, scalar + ONE, s->z, s->n,
                        s->p, s->n));
}

static double run_baseline(const baseline *s, const double *b, double *x) {
    const size_t bytes = (size_t)s->n * sizeof(double);
    ambi_fill(NULL, s->x, 0, bytes);
    ambi_upload(NULL, s->r, b, bytes);
    precondition(s, s->scalars + RZ);
    ambi_copy(NULL, s->p, s->z, bytes);
    AMBI_CHECK(ambi_sync(NULL));
    double start = now();
    for (int iteration = 0; iteration < ITERATIONS; iteration++) iterate(s, iteration);
    AMBI_CHECK(ambi_sync(NULL));
    double seconds = now() - start;
    AMBI_CHECK(ambi_download(NULL, x, s->x, bytes));
    return seconds;
}

/* What it allocates lasts until the program ends. */
static baseline make_baseline(const csr_matrix *a) {
    const size_t rows = (size_t)a->rows, entries = (size_t)a->start[rows];
    baseline s = {.n = a->rows, .scalars = ambi_clone(NULL, (double[SCALARS]){[ONE] = 1}, SCALARS * sizeof(double))};
    double **vectors[] = {&s.x, &s.r, &s.z, &s.p, &s.q, &s.inverse};
    for (size_t v = 0; v < 6; v++) *vectors[v] = ambi_alloc(NULL, rows * sizeof(double));
    void *start = ambi_clone(NULL, a->start, (rows + 1) * sizeof *a->start);
    void *column = ambi_clone(NULL, a->column, entries * sizeof *a->column);
    void *value = ambi_clone(NULL, a->value, entries * sizeof *a->value);
    AMBI_CHECK(ambi_fill_value(NULL, s.inverse, &(double){1.0 / 6}, sizeof(double), rows));

    LIBRARY(cublasCreate(&s.blas));
    LIBRARY(cublasSetStream(s.blas, w.stream));
    LIBRARY(cublasSetPointerMode(s.blas, CUBLAS_POINTER_MODE_DEVICE));
    LIBRARY(cusparseCreate(&s.sparse));
    LIBRARY(cusparseSetStream(s.sparse, w.stream));
    LIBRARY(cusparseCreateCsr(&s.a, s.n, s.n, (int64_t)entries, start, column, value, CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    LIBRARY(cusparseCreateDnVec(&s.p_vector, s.n, s.p, CUDA_R_64F));
    LIBRARY(cusparseCreateDnVec(&s.q_vector, s.n, s.q, CUDA_R_64F));
    size_t bytes = 0;
    LIBRARY(cusparseSpMV_bufferSize(s.sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, s.a, s.p_vector, &zero,
                                    s.q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    AMBI_CHECK(s.scratch = ambi_alloc(NULL, bytes));
#if CUSPARSE_VERSION >= 12300
    LIBRARY(cusparseSpMV_preprocess(s.sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, s.a, s.p_vector, &zero,
                                    s.q_vector, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, s.scratch));
#endif
    return s;
}

void bench_solver(void) {
    const row self = {.name = "cg, 256³ Poisson, an iteration", .baseline = "cuSPARSE with cuBLAS", .target = 1};
    if (!bench_wants(self.name)) return;
    csr_matrix a;
    require(csr_poisson(&a, SIDE), __LINE__);
    double *b = (double *)(void *)w.host, *x = b + a.rows, *expected = x + a.rows;
    for (int32_t i = 0; i < a.rows; i++) b[i] = (double)((uint32_t)i * 2654435761U >> 8) * 0x1p-24;

    const baseline s = make_baseline(&a);
    double ours[RUNS], theirs[RUNS], worst = 0;
    cg_report report;
    for (int run = 0; run < RUNS; run++) {
        AMBI_CHECK(cg_solve(&a, b, x, ITERATIONS, &report));
        ours[run] = report.seconds / ITERATIONS;
        theirs[run] = run_baseline(&s, b, expected) / ITERATIONS;
    }
    for (int32_t i = 0; i < a.rows; i++) worst += fabs(x[i] - expected[i]) / (1 + fabs(expected[i])) / a.rows;
    bench_print(&self, median(ours, RUNS), median(theirs, RUNS), report.iterations == ITERATIONS && worst < 1e-8);
    csr_free(&a);
}
