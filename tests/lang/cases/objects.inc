/* Structs, unions, arrays, initialisers and pointers. */
SHARED(
    typedef struct { double v[3]; } vector;
    typedef struct { int id; vector low, high; union { float f; unsigned bits; struct { short a, b; }; }; } box;
    typedef struct { unsigned a : 3; int b : 5; unsigned : 0; bool on : 1; unsigned full : 32; unsigned long wide : 40; char c; } flags;
    typedef struct __attribute__((packed)) { char tag; double d; int v[2]; vector inner; unsigned long odd : 3, span : 64; } packet;
    _Pragma("pack(push, 2)") struct narrow { char c; long l; int b : 20, d : 20; }; _Pragma("pack(pop)")
    typedef uint32_t __attribute__((aligned(1))) loose;
    struct spaced { char c; alignas(32) short s; char d __attribute__((aligned(4))); };
    struct message { int count; double values[]; };
    struct link { double value; struct link *next; };
    static vector scaled(vector a, double k) { for (int i = 0; i < 3; i++) a.v[i] *= k; return a; }

    static const double weights[][2] = {{1, 2}, [2] = {[1] = 1.0 / 3}, 5, 6};
    static const box boxes[] = {{1, {{1, 2}}, .b = 3}, [2].high.v[1] = 4, 5, {.bits = 0x3f800000}};
    static const flags preset = {9, -3, .wide = -1, 'c'};
    static const packet sent = {'p', 0.5, {1, 2}, .span = -2};
    static const char *const words[] = {"one", "three" + 1, (const char[]){'x', 0}};
    static const double *const picks[] = {weights[2] + 1, &boxes[2].high.v[1], NULL};
    static const struct { char c; const char *const *w; int n; } nested = {'n', &words[1], sizeof words};
    static const double gravity = 9.81, untouched;
    static const short ramp[9] = {[1 ... 6] = 7, [3] = 1};
)

CASE(tables, {
    static const float local[] = {0.1f, -INFINITY};
    int k = x > 0;
    y[0] = weights[2 + k][1] + sizeof weights, y[1] = boxes[2 * k].high.v[2] + boxes[2 * k].f, y[2] = boxes[0].b;
    y[3] = preset.a, y[4] = preset.b, y[5] = preset.wide, y[6] = (&preset)[k - k].c, y[7] = sent.d + sent.v[k] + sent.span;
    y[8] = words[k][1] + *words[2], y[9] = *picks[k] + !picks[k + 1], y[10] = nested.w[k][0] + nested.n, y[11] = local[k];
    y[12] = *&gravity + untouched, y[13] = ramp[2 + k] + ramp[6 + k], y[14] = picks[0] - *weights;
})

CASE(initialisers, {
    vector v = {x, 2}, none = {0};
    box a = {.high = v, .low.v[1] = x, 7, .id = 3}, b = {1, v, 4, 5, 6, 0.5f}, c = {.low = {{1, 2, 3}}, .low = {{x}}, .a = 1, 2};
    char text[] = "ab", exact[2] = {"cd"}, grid[2][3] = {"e", {'f'}};
    int scalar = {3}, spread[] = {[4] = 1, [1 ... 2] = scalar};
    union { char c; double d; } u = {.d = x, .c = 1};
    y[0] = a.id + a.low.v[2] + a.high.v[0] + none.v[2], y[1] = b.high.v[2] + b.f + b.low.v[0], y[2] = c.low.v[0] + c.low.v[1];
    y[3] = c.bits, y[4] = sizeof text + exact[1] + grid[0][1] + grid[1][0], y[5] = sizeof spread + spread[2] + spread[3], y[6] = u.c;
    v = (vector){v.v[1], v.v[0]};
    y[7] = v.v[0] - v.v[1], y[8] = (vector){.v[2] = x}.v[2], y[9] = ++(int){4}, y[10] = sizeof (int[]){1, 2};
})

CASE(struct_values, {
    vector v = {{x, 1, 2}}, w = scaled(v, 2), t;
    y[0] = scaled(v, 3).v[x > 0], y[1] = (x > 0 ? v : w).v[1], y[2] = (t = w).v[0], y[3] = v.v[0], y[4] = (0, v).v[2];
    struct link tail = {x, NULL}, head = {1, &tail};
    for (struct link *p = &head; p; p = p->next) y[5] += p->value;
    double store[4] = {0, 1, x};
    y[6] = ((struct message *)store)->values[1] + sizeof(struct message);
})

CASE(bit_fields, {
    flags f = {.a = (int)x, .b = (int)x, .on = x, .full = 1, .wide = 0xffffffffff}, all[2] = {0}, *p = all;
    y[0] = f.a - 8, y[1] = f.b, y[2] = f.on, y[3] = f.full - 2, y[4] = f.wide + 1, y[5] = f.wide << 8, y[6] = -f.wide;
    y[7] = (f.a = 13) - 6, y[8] = f.b += 20, y[9] = f.a++ - 6, y[10] = --f.on, y[11] = (f.a /= -1), y[12] = sizeof f;
    p++->b -= 3;
    y[13] = all[0].b + (p - all), y[14] = (x > 0 ? f.a : f.b) - 100, y[15] = f.wide * 1ul + 1, y[16] = f.wide > -1;
})

CASE(layouts, {
    packet p = {1, x, {2, 3}, .odd = 5, .span = 0x8000000000000401}, both[2] = {p, p};
    struct narrow n = {1, 2, -3, 4};
    alignas(64) unsigned char bytes[8] = {1, 2, 3, 4, 5};
    int k = 0;
    both[k++].d += 1, both[1].v[x > 0] *= 5, both[1].inner = scaled((vector){{x}}, 2), n.l++, both[k--].v[0]--;
    y[0] = both[0].d, y[1] = both[1].v[0] + both[1].v[1] + k, y[2] = both[1].inner.v[0], y[3] = p.span % 4096 + p.odd;
    y[4] = n.l + n.b + n.d, y[5] = *(loose *)(bytes + 1), y[6] = (uintptr_t)bytes % 64, y[7] = sizeof p + 100 * sizeof n;
    y[8] = sizeof(struct spaced) + offsetof(struct spaced, d), y[9] = offsetof(box, high.v[2]) + offsetof(box, b);
    y[10] = (size_t)&((box *)0)->low, y[11] = __alignof__(p.d) + __alignof__(bytes), y[12] = offsetof(vector, v[k + 1]);
})

SHARED(static double trace(int n, int m, const double a[n][m]) {
    double sum = sizeof *a;
    m = 0;
    for (int i = 0; i < n; i++) sum += a[i][i];
    return sum;
})

CASE(variable_rows, {
    double flat[24];
    for (int k = 0; k < 24; k++) flat[k] = k + x;
    int n = 3 + (x > 0);
    typedef double row[n];
    row *rows = (row *)flat, *p = rows;
    double (*cube)[2][n] = (void *)flat, (*pairs)[n][2] = (double (*)[n][2])flat;
    n = 1;
    p++, p += 2, --p;
    y[0] = rows[2][1], y[1] = **p, y[2] = p - rows, y[3] = sizeof(row) + sizeof *cube, y[4] = cube[2][1][2], y[5] = pairs[1][2][1];
    y[6] = trace(2, 5, (const double (*)[5])flat), y[7] = sizeof(char[n++ + 2]), y[8] = n, y[9] = &cube[1][1] - cube[0];
})

CASE(pointers, {
    double m[2][3] = {{1, 2, 3}, {4, 5, x}}, (*r)[3] = m, (*whole)[2][3] = &m, *restrict end = *m + 3;
    void *raw = m;
    const double *p = x > 0 ? raw : NULL;
    y[0] = r[1][2] + (*whole)[1][0] + 1[*m], y[1] = end[-1], y[2] = *(double *)(raw + 8), y[3] = p ? *p : -1, y[4] = p == 0;
    y[5] = (char *)(r + 1) - (char *)raw, y[6] = *(double *)((uintptr_t)raw + 16), y[7] = *(end - 2u), y[8] = end > *m;
})
