/* Conversions, promotions and constants. */
CASE(narrow_integers, {
    unsigned char a = (int)x;
    signed char b = a * 40;
    unsigned short c = ~a;
    char d = 200;
    y[0] = a << 4, y[1] = b >> 1, y[2] = -c, y[3] = d, y[4] = '\377', y[5] = "\xfe"[0];
    y[6] = a += 250, y[7] = b /= -3, y[8] = c *= 0.5, y[9] = a >>= 2, y[10] = sizeof 'a' + sizeof(a < b) + sizeof(+a);
    y[11] = -1 < 1u, y[12] = (long)x < 1u, y[13] = (long long)x < 1ul, y[14] = (x < 0 ? -1 : 1u), y[15] = (int)x % 2;
    y[16] = (a == b) - 1, y[17] = !x + !!x * 2, y[18] = ~(x > 0), y[19] = 1ull << (a & 63);
})

CASE(booleans, {
    bool a = x, b = 0.5 * x, c = y, d = 256;
    y[0] = a, y[1] = b + c + d, y[2] = a++, y[3] = a, y[4] = b--, y[5] = b, y[6] = c += 2, y[7] = d &= 2;
    y[8] = sizeof true + ~a, y[9] = (bool)(x * I), y[10] = a ? true : false;
})

CASE(literals, {
    y[0] = 0x7fffffff + x, y[1] = -0x80000000, y[2] = -2147483648, y[3] = 0777, y[4] = 0b101, y[5] = -1ul / 3;
    y[6] = 0x1.8p-1074, y[7] = 1e-45f, y[8] = 1.00000005960464477539062501f, y[9] = .5e1 + 5., y[10] = 0x.8p1f;
    y[11] = 'ab', y[12] = L'\u00e9' + u'\n' + U'\U0001f600', y[13] = sizeof "a\0b" "\u20ac", y[14] = u"\U0001f600"[1];
    y[15] = L"é" "b"[0], y[16] = 1.0f / 3 + 1, y[17] = 16777217 + 0.0f, y[18] = -0.0, y[19] = 1 / -0.0, y[20] = 0.0 / 0;
    y[21] = (float)0x8000008000000001u, y[22] = (double)(1.0L / 3), y[23] = (INT64_MIN + 1) / -7 % 1000, y[24] = -8 >> 1;
    y[25] = DBL_MAX, y[26] = DBL_TRUE_MIN, y[27] = FLT_EPSILON, y[28] = CHAR_MIN + UCHAR_MAX + FLT_ROUNDS, y[29] = -HUGE_VALF;
    y[30] = x > 1000 ? 1 / 0 + (1 << 40) : INT64_MIN, y[31] = sizeof(int_fast16_t) + sizeof(wchar_t) + (float_t)0.1;
})

SHARED(
    enum colour { RED, GREEN = 5, BLUE };
    enum sign { MINUS = -1, PLUS = -MINUS };
    enum wide { SMALL = 1, LARGE = 0x100000000 };
    enum __attribute__((packed)) tiny { LAST = 255 };
    static int bump(int *counter) { return *counter += 10; }
)

CASE(enums, {
    enum colour c = x > 0 ? BLUE : RED;
    enum sign s = MINUS;
    enum { INNER = BLUE * 2 } inner = INNER;
    y[0] = c - 1, y[1] = s - 1, y[2] = RED - 1, y[3] = c++ + inner, y[4] = c, y[5] = sizeof c + 10 * sizeof(enum tiny);
    y[6] = sizeof SMALL + sizeof LARGE, y[7] = -LARGE, y[8] = (enum tiny)(int)x;
})

CASE(compound_assignment, {
    int n = 1, k = 0, v[3] = {1, 2, 3};
    float f = 16777216;
    volatile double watched = x;
    n += bump(&n);
    v[k++] *= 2.5;
    v[k++] -= 1u;
    f += 1.0000001;
    watched *= 3;
    y[0] = n, y[1] = v[0], y[2] = v[1], y[3] = k, y[4] = f, y[5] = f++, y[6] = watched--, y[7] = watched, y[8] = n = k = 2.5;
})

CASE(selections, {
    const int fixed = 1;
    char text[3];
    __auto_type same = x * 1.0f;
    __typeof__(text) other;
#define KIND(v) _Generic((v), int: 1, unsigned: 2, long: 3, char: 4, char *: 5, float: 6, long double: sqrtl(x), default: 7)
    y[0] = KIND(fixed), y[1] = KIND(1u + 1), y[2] = KIND(1u + 1l), y[3] = KIND(*text), y[4] = KIND(text);
    y[5] = KIND(1.f * 2), y[6] = KIND(same), y[7] = KIND((signed char)1), y[8] = sizeof other + sizeof(0, text);
    y[9] = __builtin_types_compatible_p(long, long long) + 2 * __builtin_types_compatible_p(const int[2], int[]);
    y[10] = __builtin_choose_expr(sizeof x == 8, x, (void)0), y[11] = (int)x ?: 9, y[12] = __builtin_expect(x > 1, 0);
})

CASE(long_chains, {
#define EIGHT(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
    int n = 0;
    y[0] = EIGHT(EIGHT(x / 3 + 0.1f -)) 1;
    y[1] = EIGHT(EIGHT(n++ < x * 8 &&)) 1;
    y[2] = (EIGHT(EIGHT(n++,)) n);
    EIGHT(EIGHT(if (n-- < 64 + x) y[3] = n; else)) y[3] = -1;
    y[4] = ((double[]){EIGHT(EIGHT(x,)) 2})[64];
})

#ifndef CMPLXF
#define CMPLXF(re, im) __builtin_complex((float)(re), (float)(im))
#endif

CASE(complex_exact, {
    double complex z = x + 2 * I, w = 3 - z;
    float complex f = z;
    static const double complex table[] = {1 + 2 * I, -I, (1 + I) * (2 - I) / 2};
    w += z * 2, w -= 1, w /= 4, f *= 0.1;
    __imag__ z = 5;
    y[0] = creal(w), y[1] = cimag(w), y[2] = crealf(f), y[3] = cimag(~z), y[4] = z == w, y[5] = !(z - 5 * I), y[6] = (int)z;
    y[7] = cimag(table[x > 0]), y[8] = cimag(table[2]), y[9] = cimag(conj(-z)), y[10] = z != x, y[11] = cimag(INFINITY + z);
    y[12] = __real__ x + __imag__ x, y[13] = sizeof f + alignof(double complex), y[14] = creal(x > 0 ? z : 1);
    y[15] = cimag(CMPLXF(x, 0.1)) + creal(CMPLXF(-0.0, INFINITY));
})
