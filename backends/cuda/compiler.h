/* NVRTC, opened when a kernel is first missing from the cache. One thread calls at a time. */
#ifndef AMBI_CUDA_COMPILER_H
#define AMBI_CUDA_COMPILER_H

#include "driver.h"

/* A cubin, or PTX if NVRTC is older than the GPU. */
typedef struct image {
    void *data; /* The caller frees it. */
    size_t bytes;
} image;

ambi_status ambi_cuda_compiler_open(void);

/* The rest need it open. A target is 90 for compute capability 9.0; the list rises, and ends with 0. */
const int *ambi_cuda_compiler_targets(void);
ambi_status ambi_cuda_compiler_run(const char *source, const char *name, int target, bool contract, image *made);

/* Stops the library that holds the address `inside` from setting signal handlers. */
void ambi_cuda_keep_signals(void *inside);

#endif
