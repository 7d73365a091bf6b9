/* AMBI_FP_CONTRACT allows fused multiply-adds in its own file. */
#define AMBI_FP_CONTRACT
#include "multiply_add.h"

TEST(contraction_is_allowed_on_request) {
    int fused = products_equal_to(0x1p-54);
    ck_assert_int_eq(fused + products_equal_to(0), PRODUCTS);
    if (backend_is(NULL, "cuda")) ck_assert_int_eq(fused, PRODUCTS);
}
