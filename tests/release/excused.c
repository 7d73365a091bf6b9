/* Minima and maxima that 1.0.0 ran, and that are right for this data. It exits with 3 if both are refused. */
#include <ambi.h>

#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* clang-format off */
AMBI_KERNEL(in_rows, (int row), (const float *x, AMBI_MAX(float, most)), {
    for (int j = 0; j < 3; j++) *most = MAX(*most, x[3 * row + j]);
})
AMBI_KERNEL(narrowed, (int i), (const float *x, AMBI_MIN(double, least)), { if ((int)x[i] < *least) *least = x[i]; })
/* clang-format on */

int main(void) {
    const float host[] = {4, 9, 2, -7, 8, 5};
    float *x = ambi_clone(NULL, host, sizeof host), most = 0;
    double least = 0;
    const ambi_status first = ambi_for_each(NULL, 2, in_rows, x, &most);
    ambi_clear_error(NULL);
    const ambi_status second = ambi_for_each(NULL, 6, narrowed, x, &least);
    ambi_clear_error(NULL);
    ambi_free(NULL, x);
    if (first == AMBI_ERROR_REFUSED && second == AMBI_ERROR_REFUSED) return 3;
    return first != AMBI_OK || second != AMBI_OK || most != 9 || least != -7;
}
