/* Same bits: each operation rounds once, as IEEE 754 says. The expected values pass through volatile variables, so that
 * no compiler can fuse them. */
#include "multiply_add.h"

enum { COUNT = 4099 };

TEST(a_product_is_rounded_before_it_is_added) { ck_assert_int_eq(products_equal_to(0), PRODUCTS); }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* gcc's vectoriser likes to turn a complex product into a fused multiply with alternating signs. */
#define ARITHMETIC(T, root, fused, tiny)                                                                              \
    AMBI_KERNEL(complex_##T, (size_t i), (const T *a, const T *b, T *out), {                                          \
        const T re = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];                                               \
        const T im = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];                                               \
        out[2 * i] = re;                                                                                              \
        out[2 * i + 1] = im;                                                                                          \
    })                                                                                                                \
    AMBI_KERNEL(exact_##T, (size_t i), (const T *a, const T *b, T *out), {                                            \
        out[2 * i] = root(a[i] * a[i] + 1) / b[i];                                                                    \
        out[2 * i + 1] = fused(a[i], b[i], -(a[i] * b[i])) + a[i] * (tiny) * (i % 2 ? 0 : 1) - b[i] * (tiny);         \
    })                                                                                                                \
    static T times_##T(T a, T b) {                                                                                    \
        volatile T product = a * b;                                                                                   \
        return product;                                                                                               \
    }                                                                                                                 \
    static void check_##T(void) {                                                                                     \
        static T a[2 * COUNT], b[2 * COUNT], product[2 * COUNT], exact[2 * COUNT];                                    \
        uint64_t seed = 1;                                                                                            \
        for (int i = 0; i < 2 * COUNT; i++) {                                                                         \
            a[i] = i % 7 ? (T)draw_between(&seed, -999999, 999999) / 7777 : 1;                                        \
            b[i] = (T)draw_between(&seed, 1, 999999) / 3333;                                                          \
        }                                                                                                             \
        for (size_t i = 0; i < COUNT; i++) {                                                                          \
            product[2 * i] = times_##T(a[2 * i], b[2 * i]) - times_##T(a[2 * i + 1], b[2 * i + 1]);                   \
            product[2 * i + 1] = times_##T(a[2 * i], b[2 * i + 1]) + times_##T(a[2 * i + 1], b[2 * i]);               \
            exact[2 * i] = root(times_##T(a[i], a[i]) + 1) / b[i];                                                    \
            exact[2 * i + 1] = fused(a[i], b[i], -times_##T(a[i], b[i])) +                                            \
                               times_##T(times_##T(a[i], tiny), i % 2 ? 0 : 1) - times_##T(b[i], tiny);               \
        }                                                                                                             \
        T *x = cloned(a, sizeof a), *y = cloned(b, sizeof b), *out = filled(0, sizeof a);                             \
        describe_case(#T);                                                                                            \
        ASSERT_OK(ambi_for_each(NULL, COUNT, exact_##T, x, y, out));                                                  \
        ASSERT_HOLDS(out, exact, sizeof exact);                                                                       \
        ASSERT_OK(ambi_for_each(NULL, COUNT, complex_##T, x, y, out));                                                \
        ASSERT_HOLDS(out, product, sizeof product);                                                                   \
        ASSERT_OK(ambi_for_each(NULL, COUNT, complex_##T, x, y, x));                                                  \
        ASSERT_HOLDS(x, product, sizeof product);                                                                     \
        ck_assert(ambi_free(NULL, x) == AMBI_OK && ambi_free(NULL, y) == AMBI_OK && ambi_free(NULL, out) == AMBI_OK); \
    }

ARITHMETIC(float, sqrtf, fmaf, 0x1p-140F)
ARITHMETIC(double, sqrt, fma, 0x1p-1060)
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(complex_products_roots_quotients_and_subnormals_round_alike) {
    check_float();
    check_double();
}

/* clang-format off */
AMBI_SHARED(
    typedef struct phase { double re, im; } phase;
    static phase no_turn(void) { return (phase){1, 0}; }
    static phase turn(phase a, phase b) { return (phase){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
)
/* clang-format on */

AMBI_KERNEL(turn_all, (int i), (const phase *x, AMBI_COMBINE(phase, total, no_turn, turn)),
            { *total = turn(*total, x[i]); })

TEST(a_combining_function_is_not_fused_either) {
    phase lanes[AMBI_LANES], total = no_turn();
    for (int t = 0; t < AMBI_LANES; t++) lanes[t] = (phase){cos(t), sin(t)};
    phase *x = cloned(lanes, sizeof lanes);
    for (int half = AMBI_LANES / 2; half > 0; half /= 2) {
        for (int t = 0; t < half; t++) {
            const phase a = lanes[t], b = lanes[t + half];
            lanes[t] = (phase){times_double(a.re, b.re) - times_double(a.im, b.im),
                               times_double(a.re, b.im) + times_double(a.im, b.re)};
        }
    }
    ASSERT_OK(ambi_for_each(NULL, AMBI_LANES, turn_all, x, &total));
    ck_assert_msg(total.re == lanes[0].re && total.im == lanes[0].im, "%a, not %a", total.re, lanes[0].re);
    ASSERT_OK(ambi_free(NULL, x));
}
