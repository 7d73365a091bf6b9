/* Elementary functions that give the same bits everywhere: in kernels on any backend, and in host code. Each comes for
 * double, as `double ambi_exp(double)`, and for float, as `float ambi_expf(float)`. docs/math.md is the guide.
 *
 * They are within 1 ulp, follow C's Annex F for special values, and leave errno alone. Their results are frozen.
 *
 * A C file may define one of these before ambi.h:
 *   AMBI_SAME_MATH   libm's names mean these functions, and complex products and quotients have the same bits too;
 *   AMBI_FAST_MATH   kernels take each device's fast arithmetic and functions, and the same bits are not promised. */
#ifndef AMBI_MATH_H
#define AMBI_MATH_H

#include <ambi/base.h>

/* gcc then vectorises a loop that calls one, through the library's versions for vectors. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__CUDACC__) && !defined(AMBI_LIBRARY_) && __GNUC__ >= 6
#define AMBI_MATH_API_ AMBI_API __attribute__((__const__, __nothrow__, __simd__("notinbranch")))
#else
#define AMBI_MATH_API_ AMBI_API __attribute__((__const__, __nothrow__))
#endif

AMBI_BEGIN_DECLARATIONS_

AMBI_MATH_API_ double ambi_exp(double x);
AMBI_MATH_API_ double ambi_exp2(double x);
AMBI_MATH_API_ double ambi_expm1(double x);
AMBI_MATH_API_ double ambi_log(double x);
AMBI_MATH_API_ double ambi_log2(double x);
AMBI_MATH_API_ double ambi_log10(double x);
AMBI_MATH_API_ double ambi_log1p(double x);
AMBI_MATH_API_ double ambi_pow(double x, double y);
AMBI_MATH_API_ double ambi_sin(double x);
AMBI_MATH_API_ double ambi_cos(double x);
AMBI_MATH_API_ double ambi_tan(double x);
AMBI_MATH_API_ double ambi_asin(double x);
AMBI_MATH_API_ double ambi_acos(double x);
AMBI_MATH_API_ double ambi_atan(double x);
AMBI_MATH_API_ double ambi_atan2(double y, double x);
AMBI_MATH_API_ double ambi_sinh(double x);
AMBI_MATH_API_ double ambi_cosh(double x);
AMBI_MATH_API_ double ambi_tanh(double x);
AMBI_MATH_API_ double ambi_cbrt(double x);
AMBI_MATH_API_ double ambi_hypot(double x, double y);
AMBI_MATH_API_ double ambi_erf(double x);
AMBI_MATH_API_ double ambi_erfc(double x);

AMBI_MATH_API_ float ambi_expf(float x);
AMBI_MATH_API_ float ambi_exp2f(float x);
AMBI_MATH_API_ float ambi_expm1f(float x);
AMBI_MATH_API_ float ambi_logf(float x);
AMBI_MATH_API_ float ambi_log2f(float x);
AMBI_MATH_API_ float ambi_log10f(float x);
AMBI_MATH_API_ float ambi_log1pf(float x);
AMBI_MATH_API_ float ambi_powf(float x, float y);
AMBI_MATH_API_ float ambi_sinf(float x);
AMBI_MATH_API_ float ambi_cosf(float x);
AMBI_MATH_API_ float ambi_tanf(float x);
AMBI_MATH_API_ float ambi_asinf(float x);
AMBI_MATH_API_ float ambi_acosf(float x);
AMBI_MATH_API_ float ambi_atanf(float x);
AMBI_MATH_API_ float ambi_atan2f(float y, float x);
AMBI_MATH_API_ float ambi_sinhf(float x);
AMBI_MATH_API_ float ambi_coshf(float x);
AMBI_MATH_API_ float ambi_tanhf(float x);
AMBI_MATH_API_ float ambi_cbrtf(float x);
AMBI_MATH_API_ float ambi_hypotf(float x, float y);
AMBI_MATH_API_ float ambi_erff(float x);
AMBI_MATH_API_ float ambi_erfcf(float x);

#ifndef __cplusplus
/* (a + bi) times, or over, (c + di). */
AMBI_API double _Complex ambi_complex_multiply_(double, double, double, double);
AMBI_API double _Complex ambi_complex_divide_(double, double, double, double);
AMBI_API float _Complex ambi_complex_multiplyf_(float, float, float, float);
AMBI_API float _Complex ambi_complex_dividef_(float, float, float, float);
#endif

AMBI_END_DECLARATIONS_

#endif
