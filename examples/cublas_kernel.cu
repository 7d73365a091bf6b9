/* A kernel that only CUDA can express: its threads exchange values. */
#include "cublas_kernel.h"

#include <ambi.h>

static __global__ void reverse_in_warp(double *y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = __shfl_xor_sync(0xffffffff, y[i], 31);
}

cudaError_t reverse_runs(cudaStream_t stream, double *y, int n) {
    const unsigned threads = ambi_block_size(n), blocks = (unsigned)ambi_divide_up(n, threads);
    reverse_in_warp<<<blocks, threads, 0, stream>>>(y, n);
    return cudaGetLastError();
}
