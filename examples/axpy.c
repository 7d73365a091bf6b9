/* y = a x + y and the square of its norm, on a GPU if there is one and on every core if not. */
#include <ambi.h>
#include <stdio.h>

AMBI_KERNEL(axpy, (size_t i), (double a, const double *x, double *y, AMBI_SUM(double, yy)), {
    y[i] += a * x[i];
    *yy += y[i] * y[i];
})

int main(void) {
    enum { N = 1000000 };
    static double host[N];
    for (size_t i = 0; i < N; i++) host[i] = (double)(i % 10);

    double *x = ambi_clone(NULL, host, sizeof host); /* NULL is the default stream. */
    double *y = ambi_clone(NULL, host, sizeof host);
    double yy = 0;
    ambi_for_each(NULL, N, axpy, 2.0, x, y, &yy);
    AMBI_CHECK(ambi_download(NULL, host, y, sizeof host)); /* Also fails if anything before it did. */

    printf("y[7] = %g and y.y = %.0f on %s\n", host[7], yy, ambi_device_name(NULL));
    ambi_free(NULL, x);
    ambi_free(NULL, y);
    return 0;
}
