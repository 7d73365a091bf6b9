/* Arithmetic on 8 and 16 bits wraps when it is stored, for every value. NVIDIA's assembler gets -(-32768) wrong. */
#include "support.h"

AMBI_SHARED(enum {VALUES = 1 << 16, RESULTS = 12};)

/* clang-format off */
AMBI_SHARED(
    static void negate(int16_t x, int16_t other, int *out) {
        const int16_t negated = (int16_t)-x, magnitude = (int16_t)(x < 0 ? -x : x);
        int16_t rest = 0, product = x, difference = other;
        rest -= x;
        product *= -1;
        difference -= x + difference;
        out[0] = negated;
        out[1] = magnitude;
        out[2] = rest;
        out[3] = product;
        out[4] = difference;
        out[5] = other <= negated;
        out[6] = (int16_t)(~x + 1) / 3;
        out[7] = (int16_t)(uint16_t)(0U - (uint16_t)x) >> 2;
        out[8] = (int8_t)-(int8_t)x;
        out[9] = -x & 255;
        out[10] = (int)(float)(int16_t)abs(x);
        out[11] = ambi_max(negated, other);
    }
)
/* clang-format on */

AMBI_KERNEL(negate_all, (int i), (const int16_t *x, int *out), { negate(x[i], x[i ^ 5], out + i * RESULTS); })

/* It has no conversion for ambi to keep wide, and NVRTC narrows it even so. */
AMBI_KERNEL(test_bit, (int i), (const int *x, int *out), { out[i] = -x[i] & 0x8000 ? 3 : x[i]; })

TEST(narrow_negation_wraps) {
    static int16_t host[VALUES];
    static int expected[VALUES][RESULTS];
    for (int i = 0; i < VALUES; i++) host[i] = (int16_t)(i + INT16_MIN);
    int16_t *x = cloned(host, sizeof host);
    int *out = filled(0, sizeof expected);
    for (int i = 0; i < VALUES; i++) negate(host[i], host[i ^ 5], expected[i]);
    ck_assert_int_eq(expected[0][0], INT16_MIN);
    ASSERT_OK(ambi_for_each(NULL, VALUES, negate_all, x, out));
    ASSERT_HOLDS(out, expected, sizeof expected);
    ck_assert(ambi_free(NULL, x) == AMBI_OK && ambi_free(NULL, out) == AMBI_OK);
}

TEST(a_bit_of_a_negative_is_right) {
    static int host[VALUES], expected[VALUES];
    for (int i = 0; i < VALUES; i++) host[i] = i, expected[i] = i >= 1 && i <= 0x8000 ? 3 : i;
    int *x = cloned(host, sizeof host), *out = filled(0, sizeof expected);
    ASSERT_OK(ambi_for_each(NULL, VALUES, test_bit, x, out));
    ASSERT_HOLDS(out, expected, sizeof expected);
    ck_assert(ambi_free(NULL, x) == AMBI_OK && ambi_free(NULL, out) == AMBI_OK);
}
