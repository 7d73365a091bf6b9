/* A device's freed memory, kept for reuse. Each block is one whole allocation of the driver's, which CUDA-aware MPI
 * accepts where it may not accept cuMemAllocAsync's. Every call needs the device's context to be current. */
#ifndef AMBI_CUDA_POOL_H
#define AMBI_CUDA_POOL_H

#include "driver.h"

#include <pthread.h>

typedef enum block_kind { BLOCK_DEVICE, BLOCK_PINNED, BLOCK_MANAGED, BLOCK_KINDS } block_kind;

typedef struct block {
    void *pointer;
    size_t capacity;
    block_kind kind;
    uint64_t user; /* In the pool: the serial of the stream whose work may still touch it, or 0. */
    CUevent freed; /* Follows that work. Made when first needed. */
    struct block *next;
} block;

typedef struct pool {
    pthread_mutex_t lock;
    block *bins[BLOCK_KINDS][64]; /* By the capacity's highest bit; the newest first. */
    size_t kept[BLOCK_KINDS], limit[BLOCK_KINDS];
} pool;

void ambi_cuda_pool_start(pool *self, size_t total_memory);

/* A block that no unfinished work touches, so that any stream, the host or another library may use it at once. */
ambi_status ambi_cuda_pool_take(ambi_backend_stream *stream, block_kind kind, size_t bytes, block **taken);

/* Device memory for this stream alone, which earlier work on it may still be using. */
ambi_status ambi_cuda_scratch_take(ambi_backend_stream *stream, size_t bytes, block **taken);

/* Gives back a block that is idle, or that will be after the work now on the stream. */
void ambi_cuda_pool_put(pool *self, block *idle);
void ambi_cuda_pool_put_after(ambi_backend_stream *stream, block *used);

void ambi_cuda_pool_trim(pool *self);
size_t ambi_cuda_pool_kept(pool *self); /* Of device memory. */

#endif
