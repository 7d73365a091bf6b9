/* The layer over CUB, as C sees it.
 *
 * Each call has two steps. With null `scratch` it only sets *scratch_bytes, never to 0. With that much device memory,
 * aligned to 256, it queues its work on `stream`; it neither waits nor allocates, so a graph can capture it. Both steps
 * need the stream's context to be current. The arguments are those of ambi_backend's slots, with a count above 0.
 * The result is a cudaError_t. */
#ifndef AMBI_CUDA_ALGORITHM_H
#define AMBI_CUDA_ALGORITHM_H

#include <ambi/algorithm.h>

AMBI_BEGIN_DECLARATIONS_

struct CUstream_st;

int ambi_cuda_cub_scan(void *scratch, size_t *scratch_bytes, struct CUstream_st *stream, void *to, const void *from,
                       size_t count, ambi_number_type type, bool inclusive);
int ambi_cuda_cub_sort(void *scratch, size_t *scratch_bytes, struct CUstream_st *stream, void *keys,
                       ambi_number_type type, void *values, size_t value_size, size_t count);
int ambi_cuda_cub_compact(void *scratch, size_t *scratch_bytes, struct CUstream_st *stream, void *to, const void *from,
                          size_t size, const unsigned char *flags, size_t count, size_t *kept);

const char *ambi_cuda_cub_error(int code);

AMBI_END_DECLARATIONS_

#endif
