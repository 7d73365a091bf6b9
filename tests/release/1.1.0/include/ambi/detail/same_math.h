/* AMBI_SAME_MATH: libm's names become those of ambi/math.h, so the text of kernels has them too. */
#ifndef AMBI_DETAIL_SAME_MATH_H
#define AMBI_DETAIL_SAME_MATH_H

#include <ambi/detail/lists.h>
#include <ambi/math.h>

/* It must declare its names before they change. */
#include <math.h>

#pragma GCC system_header

/* clang-format off */
/* NOLINTBEGIN */

/* Compilers call these for complex division, and for a product that came out as NaNs. Each one's library has its own
 * formulas, so in this file the names stand for functions that have the GPU's. */
__asm__(".set __muldc3, ambi_complex_multiply_\n.set __mulsc3, ambi_complex_multiplyf_\n"
        ".set __divdc3, ambi_complex_divide_\n.set __divsc3, ambi_complex_dividef_");

#define expf ambi_expf
#define exp2f ambi_exp2f
#define expm1f ambi_expm1f
#define logf ambi_logf
#define log2f ambi_log2f
#define log10f ambi_log10f
#define log1pf ambi_log1pf
#define powf ambi_powf
#define sinf ambi_sinf
#define cosf ambi_cosf
#define tanf ambi_tanf
#define asinf ambi_asinf
#define acosf ambi_acosf
#define atanf ambi_atanf
#define atan2f ambi_atan2f
#define sinhf ambi_sinhf
#define coshf ambi_coshf
#define tanhf ambi_tanhf
#define cbrtf ambi_cbrtf
#define hypotf ambi_hypotf
#define erff ambi_erff
#define erfcf ambi_erfcf

/* A tgmath.h that came first has made exp a macro. One that comes later takes the names back, which is refused. */
#ifndef exp
#define AMBI_CHECK_MATH_ \
    _Static_assert(sizeof AMBI_APPLY_(AMBI_QUOTE_, exp) == sizeof "ambi_exp", \
                   "ambi: with AMBI_SAME_MATH, include tgmath.h before ambi.h");
#define exp ambi_exp
#define exp2 ambi_exp2
#define expm1 ambi_expm1
#define log ambi_log
#define log2 ambi_log2
#define log10 ambi_log10
#define log1p ambi_log1p
#define pow ambi_pow
#define sin ambi_sin
#define cos ambi_cos
#define tan ambi_tan
#define asin ambi_asin
#define acos ambi_acos
#define atan ambi_atan
#define atan2 ambi_atan2
#define sinh ambi_sinh
#define cosh ambi_cosh
#define tanh ambi_tanh
#define cbrt ambi_cbrt
#define hypot ambi_hypot
#define erf ambi_erf
#define erfc ambi_erfc
#else
#define AMBI_CHECK_MATH_
#define AMBI_PROMOTED_(x) _Generic((x), float: 0.0F, float _Complex: (x), default: (x) + 0.0)
#define AMBI_REAL_(name, x) _Generic((x), float: ambi_##name##f, long double: name##l, default: ambi_##name)
#define AMBI_ANY_(name, x)                                                                       \
    _Generic((x), float: ambi_##name##f, long double: name##l, default: ambi_##name,             \
             float _Complex: c##name##f, double _Complex: c##name, long double _Complex: c##name##l)
#undef exp
#define exp(x) AMBI_ANY_(exp, x)(x)
#undef exp2
#define exp2(x) AMBI_REAL_(exp2, x)(x)
#undef expm1
#define expm1(x) AMBI_REAL_(expm1, x)(x)
#undef log
#define log(x) AMBI_ANY_(log, x)(x)
#undef log2
#define log2(x) AMBI_REAL_(log2, x)(x)
#undef log10
#define log10(x) AMBI_REAL_(log10, x)(x)
#undef log1p
#define log1p(x) AMBI_REAL_(log1p, x)(x)
#undef pow
#define pow(x, y) AMBI_ANY_(pow, AMBI_PROMOTED_(x) + AMBI_PROMOTED_(y))(x, y)
#undef sin
#define sin(x) AMBI_ANY_(sin, x)(x)
#undef cos
#define cos(x) AMBI_ANY_(cos, x)(x)
#undef tan
#define tan(x) AMBI_ANY_(tan, x)(x)
#undef asin
#define asin(x) AMBI_ANY_(asin, x)(x)
#undef acos
#define acos(x) AMBI_ANY_(acos, x)(x)
#undef atan
#define atan(x) AMBI_ANY_(atan, x)(x)
#undef atan2
#define atan2(x, y) AMBI_REAL_(atan2, AMBI_PROMOTED_(x) + AMBI_PROMOTED_(y))(x, y)
#undef sinh
#define sinh(x) AMBI_ANY_(sinh, x)(x)
#undef cosh
#define cosh(x) AMBI_ANY_(cosh, x)(x)
#undef tanh
#define tanh(x) AMBI_ANY_(tanh, x)(x)
#undef cbrt
#define cbrt(x) AMBI_REAL_(cbrt, x)(x)
#undef hypot
#define hypot(x, y) AMBI_REAL_(hypot, AMBI_PROMOTED_(x) + AMBI_PROMOTED_(y))(x, y)
#undef erf
#define erf(x) AMBI_REAL_(erf, x)(x)
#undef erfc
#define erfc(x) AMBI_REAL_(erfc, x)(x)
#endif

/* NOLINTEND */
/* clang-format on */

#endif
