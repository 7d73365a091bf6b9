/* A race in a loop that vectorises: every iteration stores to the same elements. Its cost is known, and is enough for
 * threads but not for stealing, so that each thread runs its share however busy the machine is. */
#include <ambi.h>

AMBI_SHARED(enum {ROWS = 2048, WIDTH = 64};)

AMBI_KERNEL(overwrite, (int row), (double *y), {
    for (int j = 0; j < WIDTH; j++) y[j] = row + j;
})

int main(void) {
    double *y = ambi_alloc(NULL, WIDTH * sizeof *y);
    for (int launch = 0; launch < 8; launch++) AMBI_CHECK(ambi_for_each(NULL, ROWS, overwrite, y));
    return ambi_free(NULL, y) != AMBI_OK;
}
