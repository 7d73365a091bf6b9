/* The C library and the built-ins. */
CASE(exact_math, {
    float f = x + 0.1;
    int e = 0, q = 0;
    double whole = 0;
    y[0] = sqrt(fabsf(f)), y[1] = sqrtf(fabs(x)), y[2] = fma(x, 0.1, -1), y[3] = fmaf(f, f, 1), y[4] = floor(f) + ceilf(f);
    y[5] = round(x) + rint(x) + trunc(x) + nearbyint(x), y[6] = lround(x) + llrintf(f), y[7] = fmod(x, 2) + remainder(x, 2);
    y[8] = frexp(x, &e), y[9] = e, y[10] = modf(x, &whole), y[11] = whole, y[12] = remquo(x, 30, &q), y[13] = q;
    y[14] = ldexp(f, 3) + scalbn(x, -1) + scalbln(x, 2), y[15] = copysign(1, x) + fdim(x, 1), y[16] = nextafterf(f, 0);
    y[17] = fmin(x, NAN) + fmax(x, 1), y[18] = ilogb(f) + logb(f), y[19] = nan(""), y[20] = __builtin_fabs(x);
    y[21] = abs(x), y[22] = labs((long)x * 5000000000) + llabs(-3) + imaxabs((int)x);
})

NEAR_CASE(rounded_math, 1e-13, {
    double u = x / 128, a = fabs(x) + 1;
    y[0] = exp(u) + exp2(u) + expm1(u), y[1] = log(a) + log2(a) + log10(a) + log1p(a), y[2] = pow((float)a, 3) + cbrt(x);
    y[3] = sin(x) + cos(x) + tan(u), y[4] = asin(u) + acos(u) + atan(x) + atan2(x, 2), y[5] = sinh(u) + cosh(u) + tanh(x);
    y[6] = asinh(x) + acosh(a) + atanh(u), y[7] = erf(u) + 2 * erfc(u) + hypot(x, 2), y[8] = tgamma(u + 2) + lgamma(a);
})

#define EACH_FUNCTION(F) \
    F(exp) F(exp2) F(expm1) F(log) F(log2) F(log10) F(log1p) F(cbrt) F(sin) F(cos) F(tan) F(asin) F(acos) F(atan) \
    F(sinh) F(cosh) F(tanh) F(asinh) F(atanh) F(erf) F(erfc) F(tgamma) F(lgamma) F(round) F(rint) F(lround) F(logb)
#define IN_FLOAT(name) *y++ = name##f(u);
NEAR_CASE(float_math, 1e-5, {
    float u = 0.25 + fabs(x) / 200, whole = 0;
    int e = 0;
    EACH_FUNCTION(IN_FLOAT)
    y[0] = powf(u, u) + atan2f(u, 2) + hypotf(u, 2) + fmodf(3, u) + acoshf(u + 1) + fminf(u, 1) + remainderf(u, 2);
    y[1] = frexpf(u, &e) + modff(u, &whole) + ldexpf(u, 2) + scalblnf(u, 1) + ilogbf(u) + copysignf(u, -1);
    y[2] = remquof(u, 3, &e) + nearbyintf(u) + truncf(u) + fdimf(u, 0) + scalbnf(u, 1) + lrintf(u) + llroundf(u);
})

#ifdef _GNU_SOURCE
NEAR_CASE(gnu_math, 1e-5, {
    double a = fabs(x) + 1;
    float sine = 0, cosine = 0;
    sincos(x, &y[0], &y[1]), sincosf(x, &sine, &cosine);
    y[2] = sine - cosine, y[3] = exp10(x / 50) + exp10f(x / 50), y[4] = j0(a) + j1(a) + jn(2, a) + y0(a) + y1(a) + yn(2, a);
    y[5] = j0f(a) + j1f(a) + jnf(2, a) + y0f(a) + y1f(a) + ynf(2, a), y[6] = __builtin_powi(a, -3), y[7] = issignaling(x) + iszero(x);
})
#endif

CASE(classification, {
    double values[] = {x, -0.0, 1e-40, 1e-310, 1e300, -INFINITY, NAN};
    for (int k = 0; k < 7; k++) {
        double d = values[k] * (x == 3 ? -1 : 1);
        float f = d;
        y[k] = !!isnan(d) + 2 * !!isinf(f) + 4 * !!isfinite(f) + 8 * !!isnormal(f) + 16 * !!isnormal(d) + 32 * (d == d && signbit(f));
        y[7 + k] = fpclassify(f) + 10 * fpclassify(d) + 100 * (isinf(d) < 0);
        y[14 + k] = isgreater(d, 1) + 2 * islessequal(f, d) + 4 * isunordered(d, f) + 8 * islessgreater(d, f) + 16 * isless(f, x);
    }
})

NEAR_CASE(complex_math, 1e-13, {
    double complex z = x / 8 + (x - 1) / 16 * I, cut = x - 0.125;
    double complex results[] = {z * z,    1 / z,    (z * 1e200) / (1e200 - 3e200 * I), cexp(z) + clog(z), csqrt(z) + cpow(z, z),
                                csin(z) + 2 * ccos(z) + ctan(z), csinh(z) + 2 * ccosh(z) + ctanh(z), casin(z) + 2 * cacos(z),
                                catan(z) + casinh(z), cacosh(z) + catanh(z), csqrt(conj(cut)) + clog(cut), casin(cut) + 2 * cacos(cut),
                                cacosh(conj(cut)) + catanh(cut), cabs(z) + carg(z) * I, cproj(z), ctanh(z * 100)};
    for (int k = 0; k < 16; k++) y[2 * k] = creal(results[k]), y[2 * k + 1] = cimag(results[k]);
})

CASE(bits, {
    unsigned u = (unsigned)(x + 4) * 77;
    unsigned long long w = (unsigned long long)u << 33;
    y[0] = __builtin_popcount(u) + __builtin_popcountll(~w), y[1] = __builtin_clz(u) + 100 * __builtin_clzl(u);
    y[2] = __builtin_ctz(u) + 100 * __builtin_ctzll(w), y[3] = __builtin_ffs((int)x) + 100 * __builtin_ffsll(w);
    y[4] = __builtin_parity(u) + 10 * __builtin_clrsb((int)x), y[5] = __builtin_bswap16(u), y[6] = __builtin_bswap32(u);
    y[7] = __builtin_bswap64(w), y[8] = sizeof(char[__builtin_ctz(8) + __builtin_clz(1)]);
})

#ifdef htobe32
CASE(byte_order, {
    uint64_t w = (uint64_t)(x + 4) * 0x123456789abcu;
    y[0] = htobe16(w), y[1] = be32toh(w), y[2] = htobe64(w), y[3] = bswap_32(w);
    y[4] = le16toh(w), y[5] = htole32(w), y[6] = le64toh(w);
})
#endif

CASE(memory_and_text, {
    double v[4] = {x, 1, 2, 3};
    uint64_t word;
    char name[4] = {'a', 'b' + (x > 0)};
    memcpy(&word, v, sizeof word);
    memmove(v + 1, v, 3 * sizeof *v);
    memmove(v, v + 2, sizeof *v);
    y[0] = word >> 40, y[1] = v[0] + v[1] + v[3], y[2] = *(double *)memset(v, 0, 8), y[3] = memcmp(name, "ac", 2) < 0;
    y[4] = strlen(name) + !strcmp(name, "ab") + 2 * !strncmp(name, "acd", 2);
    assert(x < 1000 && "in range");
    static_assert(sizeof word == 8, "a word");
    if (x > 1000) printf("%zu %" PRId64 " %hhx %5.2f %s %c\n", sizeof x, (int64_t)x, 1, 2.f, name, 'c'), puts("a"), putchar('b');
    if (x > 2000) __builtin_unreachable();
})

CASE(atomics, {
    int i = 5;
    unsigned long u = 1;
    float f = 1e-40f;
    y[0] = ambi_atomic_add(&i, (int)x), y[1] = ambi_atomic_min(&i, 4), y[2] = ambi_atomic_cas(&i, 4, 9), y[3] = i;
    y[4] = ambi_atomic_max(&u, (long)x), y[5] = ambi_atomic_exchange(&u, 3), y[6] = ambi_atomic_add(&f, 1e-41f), y[7] = f;
    y[8] = NAN, ambi_atomic_min(&y[8], x), ambi_atomic_max(&y[8], NAN), ambi_atomic_add(&y[8], 1), ambi_atomic_cas(&y[9], 0, x);
    y[10] = ambi_min(x, 1) + ambi_max((int)x, 2u) + ambi_max(NAN, 1.f);
    y[15] = ambi_min(0.0, -0.0), y[16] = ambi_min(0.f * (float)x, 0.f), y[17] = ambi_max(-0.0, 0.0), y[18] = ambi_max(0 * x, -0.0);

    long *counter = (long *)&y[11];
    ambi_atomic_add(counter, (long)x), ambi_atomic_min(counter, 2), ambi_atomic_max(counter, -1);
    long total = ambi_atomic_exchange(counter, 0);
    float *tiny = (float *)&y[13];
    ambi_atomic_add(tiny, 1e-40f), ambi_atomic_add(tiny, 1e-41f);
    y[12] = total, y[14] = ambi_atomic_exchange(tiny, 0);
})

#ifndef __STRICT_ANSI__
CASE(edges_of_libm, {
    const double zero = x > 1e300, one = zero + 1;
    y[0] = (log2)(8 * one), y[1] = log2f(8 * one), y[2] = (log2)(0x1p-1074 * one), y[3] = (log2)(zero);
    y[4] = jn(3, zero), y[5] = jn(0, zero), y[6] = jn(-3, one) < 0, y[7] = jn(-3, -one) > 0, y[8] = yn(-1, one) > 0;
    y[9] = yn(2, -zero);
})
#endif
