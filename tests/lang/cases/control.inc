/* Statements, scopes and functions. */
CASE(jumps, {
    int n = (int)x;
    if (n > 2) goto past;
    int initialised = 5;
    double row[2] = {x, 1};
    y[0] = initialised + row[0];
past:
    initialised = 7;
    y[1] += initialised;
    if (n-- > 95) goto past;
    for (int k = 0; k < 9; k++) {
        int fresh[2] = {k};
        if (k == 2) continue;
        if (k > x) break;
        y[2] += fresh[1]++ + fresh[0];
    }
    do y[3]++; while (y[3] < x);
    if (x > 5) goto inside;
    if (0) inside: y[4] = 1;
})

CASE(switches, {
    int n = (int)x, rounds = 2;
    switch ((unsigned char)n) {
        int unset;
    case 0: unset = 4; y[0] = unset; __attribute__((fallthrough));
    case 1 ... 3: y[1] = 1; break;
    default: if (x > 50) { case 7: y[2] = 2; } break;
    case 250 ... 255: y[3] = 3;
    }
    switch (n & 3) {
    case 0: do { y[4]++;
    case 3: y[5]++;
    case 2: switch (rounds) { case 1: continue; }
    case 1: y[6]++; } while (--rounds > 0);
    }
    switch ((long)n << 32) { case -1l * (1l << 32): y[7] = 1; }
})

SHARED(
    typedef int new;
    typedef double unary(double);
    static bool is_odd(unsigned);
    static bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
    static bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
    static double half(double class) { return class / 2; }
    static double max(double a, double b) { return a + b; }
    static double first(const double *p) { return *p; }
    static unary *pick(int k) { return k ? half : NULL; }
    static double apply(unary f, double threadIdx) { return f ? (*f)(threadIdx) : -1; }
    static const struct { const char *name; unary *f; } actions[] = {{"half", half}, {"floor", &floor}, {"none", 0}};
    static int maybe(int k, double *out) { *out = k; if (k > 1000) return 1; }
    static double élan(double $) { return $ + 1; }
)

CASE(functions, {
    unary *const chosen[] = {half, fabs};
    double (*through)(const double *) = first;
    y[0] = is_even((unsigned)fabs(x) % 5), y[1] = max(1, (int)x), y[2] = apply(pick(x > 0), x), y[3] = chosen[x < 0](x);
    y[4] = actions[x > 1].f(x) + actions[x > 1].name[1], y[5] = pick(1) == half, y[6] = !actions[2].f, y[7] = through(&x);
    maybe(3, &y[8]);
    y[9] = élan(x) + sizeof __func__;
})

CASE(scopes, {
    new this = 2;
    struct shape { int template; } outer = {1};
    {
        double new = x, half = new * this;
        struct shape { char bytes[9]; };
        enum { this = 10 };
        y[0] = half + this + sizeof(struct shape);
    }
    for (new new = 0; new < 2; new++) y[1] += (new) - 3;
    int x_size = sizeof x_size, int32_t = 3;
    y[2] = (new)-x + x_size + int32_t + outer.template + half(1);
})

CASE(statement_expressions, {
#define LARGER(a, b) ({ __typeof__(a) a_ = (a); __typeof__(b) b_ = (b); a_ > b_ ? a_ : b_; })
    y[0] = LARGER(x, 1) + LARGER((int)x, 2) / 2;
    y[1] = ({ int n = 0; again: for (;;) if (++n % 2) break; if (n < x) goto again; n; });
    for (int k = 0; k < 4; k++) {
        int kept = ({ if (k == 1) continue; k * 1.5; });
        y[2] += kept;
    }
    y[3] = ({ if (x < 0) return; x; });
    _Pragma("GCC unroll 2") for (int k = 0; k < x; k++) y[4] += k;
})

CASE(scope_of_a_condition, {
    int k = 1;
    if (sizeof(enum { k = 7 })) y[0] = k;
    while (sizeof(enum { k = 8 }) && y[1] < x) y[1] += k;
    y[2] = k;
})
