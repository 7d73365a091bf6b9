/* What the algorithms' tests share: above all, device arrays with guards at both ends. */
#ifndef ALGORITHM_SAMPLES_H
#define ALGORITHM_SAMPLES_H

#include "../suite/support.h"

/* ambi_random_normal, from a file that does not allow contraction. */
double sample_normal(uint64_t seed, uint64_t item);

size_t sample_size(ambi_number_type type);

/* Zeroed host memory, or the test fails. */
void *sample_buffer(size_t bytes);

/* A device copy of `host` that starts `offset` bytes past an aligned address. */
typedef struct guarded {
    void *data;
    unsigned char *allocation;
    size_t offset, bytes;
} guarded;

guarded guarded_clone(const void *host, size_t bytes, size_t offset);

/* Frees the array, and fails the test unless it held `expected` and its guards were whole. */
void guarded_expect(guarded array, const void *expected, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
