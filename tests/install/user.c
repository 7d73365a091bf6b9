/* A user's program, which each outside project builds against an installed ambi. */
#include <ambi.h>

#include <math.h>
#include <stdio.h>

AMBI_KERNEL(roots, (int i), (double *x, AMBI_SUM(double, sum)), {
    x[i] = sqrt((double)i * i);
    *sum += x[i];
})

int main(void) {
    enum { COUNT = 100000 };
    double *x = ambi_alloc(NULL, COUNT * sizeof *x), sum = 0;
    AMBI_CHECK(ambi_for_each(NULL, COUNT, roots, x, &sum));
    AMBI_CHECK(ambi_free(NULL, x));
    printf("%.0f on %s\n", sum, ambi_device_name(NULL));
    return sum != COUNT * (COUNT - 1.0) / 2;
}
