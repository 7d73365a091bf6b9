/* What the algorithms' tests share: above all, device arrays with guards at both ends. */
#include "samples.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 256, GUARD = 0xA5 };

double sample_normal(uint64_t seed, uint64_t item) { return ambi_random_normal(seed, item, 0); }

size_t sample_size(ambi_number_type type) {
    return type == AMBI_NUMBER_I64 || type == AMBI_NUMBER_U64 || type == AMBI_NUMBER_F64 ? 8 : 4;
}

void *sample_buffer(size_t bytes) {
    void *buffer = calloc(bytes + 1, 1);
    if (!buffer) abort();
    return buffer;
}

static size_t whole_bytes(guarded array) { return array.offset + array.bytes + 2 * (size_t)GUARD_BYTES; }

static unsigned char *with_guards(guarded array, const void *host) {
    unsigned char *whole = memset(sample_buffer(whole_bytes(array)), GUARD, whole_bytes(array));
    memcpy(whole + GUARD_BYTES + array.offset, host, array.bytes);
    return whole;
}

guarded guarded_clone(const void *host, size_t bytes, size_t offset) {
    guarded array = {.offset = offset, .bytes = bytes};
    unsigned char *whole = with_guards(array, host);
    array.allocation = cloned(whole, whole_bytes(array));
    free(whole);
    array.data = array.allocation + GUARD_BYTES + offset;
    return array;
}

void guarded_expect(guarded array, const void *expected, const char *format, ...) {
    char what[200];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    describe_case("%s, which starts at byte %zu", what, GUARD_BYTES + array.offset);
    unsigned char *whole = with_guards(array, expected);
    ASSERT_HOLDS(array.allocation, whole, whole_bytes(array));
    ASSERT_OK(ambi_free(NULL, array.allocation));
    free(whole);
}
