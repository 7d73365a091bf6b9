/* tgmath.h picks by type. */
CASE(type_generic, {
    float f = fabs(x) + 0.1f;
    float complex z = f + I;
    int e = 0;
    y[0] = sqrt(f), y[1] = sqrt((double)f), y[2] = sqrt((int)f + 1), y[3] = fmax(f, 1) + 1e-9f, y[4] = fmax(f, 1.f) + 1e-9f;
    y[5] = fma(f, f, 1), y[6] = ldexp(f, 2) + 1e-9f, y[7] = frexp(f, &e) + 1e-9f, y[8] = lround(f) + e, y[9] = cimag(conj(z));
    y[10] = sizeof sqrt(z) + sizeof fabs(z) + sizeof pow(z, 2.0), y[11] = creal(x) + cimag(f);
})

NEAR_CASE(type_generic_complex, 1e-5, {
    float complex z = (float)x / 8 + I;
    y[0] = fabs(z), y[1] = cimag(exp(z)), y[2] = creal(pow(z, 2)), y[3] = cimag(sqrt(z) / z), y[4] = carg(z) + sin((float)x);
})
