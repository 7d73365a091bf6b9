/* A program with one kernel, which cache.test builds in several ways. */
#include <ambi.h>

#ifndef FACTOR
#define FACTOR 2
#endif

AMBI_SHARED(static float scaled(float x) { return FACTOR * x + 1; })

AMBI_KERNEL(scale, (int i), (float *x), { x[i] = scaled(x[i]); })

int main(void) {
    float *x = ambi_alloc(NULL, 8 * sizeof *x);
    ambi_for_each(NULL, 8, scale, x);
    AMBI_CHECK(ambi_sync(NULL));
    AMBI_CHECK(ambi_free(NULL, x));
    return 0;
}
