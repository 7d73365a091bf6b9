/* The algorithms as kernels, for every backend that has none of its own. Each iteration takes a long block, which suits
 * CPU threads. Nothing waits for a result, so they can be recorded. */
#ifndef AMBI_ALGORITHM_FALLBACK_H
#define AMBI_ALGORITHM_FALLBACK_H

#include "core/own_kernels.h"

#include <ambi/algorithm.h>

/* Checked arguments, with a count above 0. */

typedef struct scan_request {
    void *to;
    const void *from;
    size_t count;
    ambi_number_type type;
    bool inclusive;
} scan_request;

typedef struct sort_request {
    void *keys, *values;
    size_t count;
    ambi_number_type type;
    size_t value_size;
} sort_request;

typedef struct compact_request {
    void *to;
    const void *from;
    const unsigned char *flags;
    size_t count;
    size_t *kept; /* Device memory. */
    size_t size;
} compact_request;

ambi_status ambi_fallback_scan(ambi_stream *stream, const scan_request *request);
ambi_status ambi_fallback_sort(ambi_stream *stream, const sort_request *request);
ambi_status ambi_fallback_compact(ambi_stream *stream, const compact_request *request);

static inline size_t ambi_number_size(ambi_number_type type) {
    return type == AMBI_NUMBER_I32 || type == AMBI_NUMBER_U32 || type == AMBI_NUMBER_F32 ? 4 : 8;
}

/* Device memory for the call in progress, which takes the blame if there is none. */
ambi_status ambi_scratch(ambi_stream *stream, size_t bytes, void **memory);
void ambi_scratch_free(ambi_stream *stream, void *memory);

size_t ambi_device_threads(const ambi_stream *stream); /* At least 1. */

/* How many elements to give a block, so that the device's threads get equal shares. No result depends on it. */
size_t ambi_block_length(const ambi_stream *stream, size_t count);

#endif
