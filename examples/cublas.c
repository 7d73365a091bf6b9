/* ambi, cuBLAS and a hand-written CUDA kernel take turns on one stream and the same memory, with no wait between. */
#include "cublas_kernel.h"

#include <ambi.h>
#include <cublas_v2.h>
#include <err.h>
#include <stdio.h>

#define N 2048
#define CHECK_CUDA(call) AMBI_CHECK(AMBI_CUDA_RUNTIME(call))

/* cuBLAS stores a matrix by columns. */
AMBI_KERNEL(set_matrix, (int column, int row), (double *a), { a[column * N + row] = 2 * row + column; })

AMBI_KERNEL(count_wrong, (int i), (const double *y, AMBI_SUM(int, wrong)), {
    const int row = i ^ 31, row_sum = 2 * row * N + N * (N - 1) / 2;
    *wrong += y[i] != row_sum;
})

static void check_cublas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) errx(1, "cuBLAS failed: %s", cublasGetStatusString(status));
}

/* Puts the sums of a matrix's rows in y, reverses them in runs, and returns how many are wrong. */
static int take_turns(ambi_stream *stream, cublasHandle_t blas, double *y) {
    AMBI_USING(stream);
    const double one = 1, zero = 0;
    double *a = ambi_alloc(NULL, sizeof(double[N][N])), *x = ambi_alloc(NULL, sizeof(double[N]));
    ambi_for_each(NULL, ambi_range2(0, N, 0, N), set_matrix, a);
    /* Native code knows nothing of a stream's mark, so check before handing over. */
    AMBI_CHECK(ambi_fill_value(NULL, x, &one, sizeof one, N));

    cudaStream_t native = NULL;
    AMBI_CHECK(ambi_cuda_native_stream(NULL, &native));
    check_cublas(cublasSetStream(blas, native));
    check_cublas(cublasDgemv(blas, CUBLAS_OP_N, N, N, &one, a, N, x, 1, &zero, y, 1));
    CHECK_CUDA(reverse_runs(native, y, N));

    int wrong = 0;
    AMBI_CHECK(ambi_for_each(NULL, N, count_wrong, y, &wrong));
    ambi_free(NULL, x);
    ambi_free(NULL, a);
    return wrong;
}

static int on_ambi_stream(cublasHandle_t blas) {
    double *y = ambi_alloc(NULL, sizeof(double[N]));
    const int wrong = take_turns(ambi_current_stream(), blas, y);
    ambi_free(NULL, y);
    return wrong;
}

/* As in a CUDA program that adopts ambi: the stream and the memory are its own. */
static int on_foreign_stream(cublasHandle_t blas) {
    cudaStream_t native = NULL;
    void *y = NULL;
    CHECK_CUDA(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
    CHECK_CUDA(cudaMalloc(&y, sizeof(double[N])));
    ambi_stream *wrapped = ambi_cuda_wrap_stream(native);
    AMBI_CHECK(wrapped);

    const int wrong = take_turns(wrapped, blas, y);

    AMBI_CHECK(ambi_stream_destroy(wrapped));
    check_cublas(cublasSetStream(blas, NULL));
    CHECK_CUDA(cudaFree(y));
    CHECK_CUDA(cudaStreamDestroy(native));
    return wrong;
}

int main(void) {
    if (ambi_select("cuda") != AMBI_OK) return 77; /* ambi has said why. Test harnesses read 77 as a skip. */

    /* ambi never changes the runtime's current device, which is the one that cuBLAS uses. */
    CHECK_CUDA(cudaSetDevice(ambi_device_properties(NULL)->ordinal));
    cublasHandle_t blas = NULL;
    check_cublas(cublasCreate(&blas));

    const int own = on_ambi_stream(blas), foreign = on_foreign_stream(blas);
    printf("ambi's stream: %d of %d wrong\nwrapped stream: %d of %d wrong\n", own, N, foreign, N);
    check_cublas(cublasDestroy(blas));
    return own == 0 && foreign == 0 ? 0 : 1;
}
