/* A hand-written CUDA kernel, for C to call. */
#ifndef CUBLAS_KERNEL_H
#define CUBLAS_KERNEL_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reverses each run of 32 elements. `n` is a multiple of 32. */
cudaError_t reverse_runs(cudaStream_t stream, double *y, int n);

#ifdef __cplusplus
}
#endif

#endif
