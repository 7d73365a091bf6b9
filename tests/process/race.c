/* A race in a loop that vectorises: every iteration stores to the same elements. */
#include <ambi.h>

enum { COUNT = 1 << 20, WIDTH = 64 };

AMBI_KERNEL(overwrite, (int row), (int n, double *y), {
    for (int j = 0; j < n; j++) y[j] = row + j;
})

int main(void) {
    double *y = ambi_alloc(NULL, WIDTH * sizeof *y);
    for (int launch = 0; launch < 8; launch++) AMBI_CHECK(ambi_for_each(NULL, COUNT / WIDTH, overwrite, WIDTH, y));
    return ambi_free(NULL, y) != AMBI_OK;
}
