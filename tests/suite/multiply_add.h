/* One kernel, for a file with AMBI_FP_CONTRACT and one without: only that tells their cache entries apart. */
#ifndef MULTIPLY_ADD_H
#define MULTIPLY_ADD_H

#include "support.h"

AMBI_KERNEL(multiply_add, (int i), (const double *a, double b, double c, double *out), { out[i] = a[i] * b + c; })

enum { PRODUCTS = 1003 };

/* Each result is 0 if the product was rounded, and 2^-54 if it was not. Returns how many are `value`. */
static int products_equal_to(double value) {
    const double a = 1 + 0x1p-27, c = -(1 + 0x1p-26);
    double got[PRODUCTS];
    for (int i = 0; i < PRODUCTS; i++) got[i] = a;
    double *x = cloned(got, sizeof got);
    ASSERT_OK(ambi_for_each(NULL, PRODUCTS, multiply_add, x, a, c, x));
    ASSERT_OK(ambi_download(NULL, got, x, sizeof got));
    ASSERT_OK(ambi_free(NULL, x));
    int count = 0;
    for (int i = 0; i < PRODUCTS; i++) count += got[i] == value;
    return count;
}

#endif
