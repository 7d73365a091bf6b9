/* What is refused, by name, and the near misses that are not. */
#include "support.h"

#define KERNEL(shared, body) shared " @ int i @ double *y; int n @ {" body "}"
#define BODY(body) KERNEL("", body)

static const verdict names[] = {
    {BODY("y[i] = scale;"), "'scale' is not defined"},
    {BODY("real r = 1; y[i] = r;"), "'real' is not defined"},
    {BODY("y[i] = (real)i;"), "'real' is not defined"},
    {BODY("y[i] = helper(i);"), "'helper' is not defined"},
    {BODY("struct cell c; y[i] = c.u;"), "'struct cell' is not defined"},
    {BODY("enum side s = 0;"), "'enum side' is not defined"},
    {BODY("struct opaque *p = 0; y[i] = !p;"), NULL},
    {BODY("y = malloc(8);"), "ambi_alloc"},
    {BODY("y[i] = rand();"), "ambi/random.h"},
    {BODY("__atomic_fetch_add(&n, 1, 0);"), "ambi_atomic_add"},
    {BODY("y[i] = inf(1);"), "'inf' is not defined"},
    {KERNEL("double f(double);", "y[i] = f(1);"), "'f' is not defined"},
    {KERNEL("extern const double t[3];", "y[i] = t[i];"), "'t' is not defined"},
    {KERNEL("static int f(void) { return missing; } static int g(void) { return f(); }", "y[i] = g();"), "'missing'"},
    {KERNEL("static int f(void) { return missing; } typedef nothing t; int x = y + ;", "int t = 1, x = 2, f = 3;"),
     NULL},
    {KERNEL("static int f(void) { return missing; }", "y[i] = sizeof f();"), NULL},
    {KERNEL("static int f(void) { return 1; } static int g(void) { return missing; }", "y[i] = f() + g();"),
     "(in the function 'g')"},
    {KERNEL("static int f(void) { long double x = 1; return x; } static int g(void) { return f(); }", "y[i] = g();"),
     "(in the function 'f')"},
    {KERNEL("struct s { nothing a; };", "struct s v; y[i] = sizeof v;"), "'nothing'"},
    {KERNEL("static double (*const t[])(double) = {outside};", "y[i] = t[0](1);"), "'outside'"},
};

static const verdict storage[] = {
    {KERNEL("static double scale = 2;", "y[i] = scale;"), "'scale' is mutable"},
    {KERNEL("static double t[] = {1, 2};", "y[i] = sizeof t;"), NULL},
    {KERNEL("static const char *names[] = {\"a\"};", "y[i] = *names[i];"), "`*const`"},
    {KERNEL("static int k; static int *const p = &k;", "y[i] = *p;"), "'k' is mutable"},
    {KERNEL("static int *const p = (int[]){1};", "y[i] = *p;"), "compound literal"},
    {KERNEL("static int next(void) { static int calls; return calls++; }", "y[i] = next();"), "'calls' is mutable"},
    {KERNEL("static _Thread_local int mine;", "y[i] = mine;"), "'mine' is mutable"},
    {BODY("extern double scale; y[i] = scale;"), "'scale'"},
    {KERNEL("static const struct n { const struct n *next; } ring = {&ring};", "y[i] = !ring.next;"), "cycle"},
    {KERNEL("static const double e = exp(1);", "y[i] = e;"), "'e' is not a constant"},
    {KERNEL("static const char huge[1 << 25] = {1};", "y[i] = huge[i];"), "'huge'"},
    {BODY("double a[n]; a[0] = 1;"), "'a' is a variable-length array"},
    {BODY("typedef double row[n]; row two[2];"), "'two' is a variable-length array"},
    {BODY("double big[1 << 16]; big[i] = 1;"), "'big'"},
};

#define PACKED(body)                                                                                    \
    KERNEL("typedef struct __attribute__((packed)) { int first; char tag; double d, v[2][2]; } record;" \
           "static double get(const double *p) { return *p; }",                                         \
           "record *r = (record *)y;" body)

static const verdict types[] = {
    {PACKED("y[i] = get(&r->d);"), "packed member 'd'"},
    {PACKED("double *p = r->v[n] + 1;"), "misaligned"},
    {PACKED("ambi_atomic_add_i_(&r[i].first, 1);"), "packed member 'first'"},
    {PACKED("int *p = &r->first; char *t = &r[i].tag; r[n++].d += r->v[n][1]; r->v[n++][0]++; *&r->d = 1;"), NULL},
    {PACKED("struct opaque *p = (struct opaque *)&r->d; void *q = r->v;"), NULL},
    {PACKED("memcpy(y, &r->d, 8); memset(r->v[1], 0, 8); n = (char *)r->v - (char *)r + (&r->d == y);"), NULL},
    {BODY("long double x = i; y[i] = x;"), "'x' uses long double"},
    {BODY("y[i] *= 0.1L;"), "long double"},
    {BODY("y[i] = sqrtl(y[i]);"), "long double"},
    {BODY("y[i] = *(long double *)y;"), "long double"},
    {BODY("printf(\"%Lf\", 1.0);"), "long double"},
    {BODY("y[i] = (double)0.1L + sizeof(long double) + _Generic(i, long double: sqrtl(1), default: 1);"), NULL},
    {BODY("y[i] = sizeof *y > 8 ? sqrtl(y[i]) : 0; if (sizeof *y > 8) y[i] = sqrtl(i);"), NULL},
    {KERNEL("struct s { long double a; };", "struct s v = {0};"), "long double"},
    {KERNEL("static long double f(int x) { return x; }", "f(i);"), "long double"},
    {" @ int i @ long double a @ {}", "'a' uses long double"},
    {BODY("y[i] = (unsigned __int128)i * n >> 64;"), "__int128"},
    {BODY("_Float16 h = i;"), "_Float16"},
    {BODY("_Atomic int a = 0;"), "_Atomic"},
    {BODY("_Complex int z;"), "complex integers"},
    {BODY("y[i] = 1.0f16;"), "1.0f16"},
    {KERNEL("typedef float four __attribute__((vector_size(16)));", "four v;"), "vector_size"},
    {KERNEL("struct none {};", "struct none v;"), "'none' is empty"},
    {KERNEL("static int f(int n, ...) { return n; }", "y[i] = f(1, 2);"), "variable arguments"},
    {KERNEL("static int f(a) int a; { return a; }", "y[i] = f(1);"), "'a'"},
    {" @ double i @ int n @ {}", "the index 'i'"},
    {" @ int i @ int n; double (*a)[n] @ {}", "'a' has a variable-length type"},
};

#define OPERATIONS "typedef struct { double (*f)(double); double k; } ops; "
static const verdict function_pointers[] = {
    {" @ int i @ double (*f)(double) @ {}", "'f' is a function pointer"},
    {OPERATIONS "@ int i @ ops o; double *y @ { y[i] = o.f(1); }", "'o' holds a function pointer"},
    {OPERATIONS "@ int i @ ops o; double *y @ { y[i] = o.k; }", NULL},
    {OPERATIONS "@ int i @ void *p; double *y @ { ops o = *(ops *)p; y[i] = o.f(1); }", "behind 'p'"},
    {OPERATIONS "@ int i @ ops **p; double *y @ { y[i] = p[i]->f(1); }", "function pointer"},
    {OPERATIONS "@ int i @ double **y @ { ops o = {fabs}, *p = &o; *y[i] = p->f(1); }", NULL},
    {" @ int i @ void *p @ { ((void (*)(void))p)(); }", "function pointer"},
    {OPERATIONS "@ int i @ ops *o @ { o[i].f = fabs; }", "behind 'o'"},
    {BODY("void *(*f)(void *, int, size_t) = memset;"), "'memset'"},
};

static const verdict statements[] = {
    {BODY("_Pragma(\"omp simd\") for (;;) {}"), "omp simd"},
    {BODY("\n#pragma omp atomic\n y[0] += 1;"), "omp atomic"},
    {BODY("_Pragma(\"STDC FP_CONTRACT ON\") y[i] = 1;"), "FP_CONTRACT"},
    {BODY("_Pragma(\"GCC diagnostic push\") _Pragma(\"STDC FP_CONTRACT OFF\") _Pragma(\"GCC ivdep\") for (;;) {}"),
     NULL},
    {BODY("__asm__ volatile(\"nop\");"), "assembly"},
    {BODY("void *p = &&end; end:;"), "label"},
    {BODY("int twice(int k) { return 2 * k; }"), "nested function 'twice'"},
    {BODY("y[i] = 1 + ({ if (n) return; 2; });"), "statement expression"},
    {BODY("double t = ({ if (n) return; 2; });"), NULL},
    {BODY("struct p { int a, b; } v = {1, 2}, w[] = {v, [0].a = 3};"), "compilers differ"},
    {BODY("(void)sizeof(__assert_single_arg(n));"), NULL},
    {KERNEL("static int alignof(int k) { return k; }", "int typeof = 1, constexpr = 2; y[i] = alignof(n);"), NULL},
    {BODY("constexpr int k = 0b1'0; auto b = true; bool c [[maybe_unused]] = nullptr; enum : char { A }; typeof(b) "
          "v[2] = {};"),
     NULL},
    {BODY("goto away;"), "'away'"},
    {BODY("break;"), "jump"},
    {BODY("int k __attribute__((cleanup(f))) = 0;"), "cleanup"},
    {BODY("y[i] = printf(\"a\");"), "result"},
    {BODY("printf(i ? \"a\" : \"b\");"), "string literal"},
    {BODY("printf(\"%n\", &n);"), "'%n'"},
    {BODY("printf(\"%d\", y[i]);"), "'%d' does not match"},
    {BODY("printf(\"%.*f\", n, y[i]);"), "'*'"},
    {BODY("printf(\"\", 1,2,3,4,5,6,7,8, 1,2,3,4,5,6,7,8, 1,2,3,4,5,6,7,8, 1,2,3,4,5,6,7,8, 9);"), "at most 32"},
};

#define CALLS(body)                                                                                                \
    "typedef struct { int a, b; double x; } state; typedef struct { int *p; } handle;"                             \
    "static int next(int *s) { return ++*s; } static int peek(const int *s) { return *s; }"                        \
    "static int twice(int *s) { int a = next(s); return a + next(s); }"                                            \
    "static int via(handle h) { return next(h.p); } static int f(int a, int b) { return a - b; }"                  \
    "static int own(int k) { int s = k; return next(&s); }"                                                        \
    "static int down(int n, int *s) { return n ? down(n - 1, s) : next(s); }"                                      \
    "static int sum(const int *v, int n) { return n < 2 ? *v : sum(v, n / 2) + sum(v + n / 2, n - n / 2); }"       \
    "static int walk(state *g, int n) { return n ? g->b * walk(g, n - 1) : next(&g->a); }"                         \
    "static int trace(const int *ray, int *s) { int r = *ray; return next(&r) < next(s) ? r * trace(&r, s) : 1; }" \
    "static int deep(const handle *h, int n) { return n ? deep(h, n - 1) : next(h->p); }"                          \
    "@ int i @ int *y; int *z; state *all @ { int s = 0, t = 1, v[2] = {0}; state g = {0};" body "}"

static const verdict sequencing[] = {
    {CALLS("y[i] = f(next(&s), next(&s));"), "unsequenced calls: two operands use 's'"},
    {CALLS("y[i] = next(&s) - next(&s);"), "'s'"},
    {CALLS("y[i] = s + twice(&s);"), "'s'"},
    {CALLS("y[i] = next(&s) + peek(&s);"), "'s'"},
    {CALLS("y[s] = next(&s);"), "'s'"},
    {CALLS("int *p = &s; y[i] = next(p) * (1 + next(&s));"), "'s'"},
    {CALLS("handle h = {&s}; y[i] = via(h) - via(h);"), "'s'"},
    {CALLS("y[i] = down(3, &s) - down(2, &s);"), "'s'"},
    {CALLS("int (*p)(int *) = next; y[i] = p(&s) - p(&s);"), "'s'"},
    {CALLS("y[i] = next(&z[i]) - next(z + i);"), "behind 'z'"},
    {CALLS("y[i] = next(&v[i]) - next(&v[1]);"), "'v'"},
    {CALLS("state h = {next(&s), next(&s)};"), "'s'"},
    {CALLS("y[i] = ambi_atomic_add_i_(z, 1) - ambi_atomic_add_i_(z, 2);"), "behind 'z'"},
    {CALLS("y[i] = frexp(3, &s) + s;"), "'s'"},
    {CALLS("y[i] = next(&s) - next(&t) + f(1, 2) * f(3, 4) + own(1) - own(2);"), NULL},
    {CALLS("y[i] = peek(&s) - peek(&s) + s + sum(v, 2) - sum(v, 1);"), NULL},
    {CALLS("y[i] = next(&g.a) - next(&g.b) + next(&v[0]) - next(&v[1]) + g.x;"), NULL},
    {CALLS("y[i] = next(&z[2 * i]) - next(&z[2 * i + 1]) + y[i];"), NULL},
    {CALLS("state *p = &all[z[i]]; p->x = p->x * next(&p->a) + p->b;"), NULL},
    {CALLS("y[i] = next(&s) && next(&s) ? (next(&s), next(&s)) : f(0, next(&s));"), NULL},
    {CALLS("s = next(&s); s += next(&s); y[ambi_atomic_add_i_(z, 1)] = y[i];"), NULL},
    {CALLS("y[i] = down(3, &s) - down(2, &t);"), NULL},
    {CALLS("struct { int *start, *fill; } *b = (void *)z; y[b->start[i] + next(&b->fill[i])] = i;"), NULL},
    {CALLS("handle *h = (void *)z; int *p = h[i].p; y[i] = next(p) - next(h->p);"), "unsequenced"},
    {CALLS("int **p = (void *)z; y[i] = next(p[i]) - next(p[0]);"), "unsequenced"},
    {CALLS("y[i] = f(({ s = 5 * s + 1; }), ({ s = 5 * s + 1; }));"), "'s'"},
    {CALLS("double x = 1; y[i] = x + ({ x *= 2; });"), "'x'"},
    {CALLS("y[i] = ({ z[i]++; }) - z[i];"), "behind 'z'"},
    {CALLS("state h = {.b = *z++, .a = *z++};"), "'z'"},
    {CALLS("int w[] = {[1] = s++, [0] = s};"), "'s'"},
    {CALLS("state h = {*z++, *z++}, k = {.b = s++, .a = next(&t)}; s = ({ s++; s * 2; });"), NULL},
    {CALLS("y[i] = ({ int a = s; a++; a + own(a); }) + ({ int a = s; a; }) + ({ t++; }) + own(s);"), NULL},
    {CALLS("y[i] = trace(&t, &s) + walk(&g, 3) + g.x;"), NULL},
    {CALLS("int (*p)(state *, int) = walk; y[i] = p(&g, 3) + g.a;"), "'g'"},
    {CALLS("int (*p)(const int *, int *) = trace; y[i] = p(&t, &s) + s;"), "'s'"},
    {CALLS("int (*p)(const handle *, int) = deep; handle h = {&s}; y[i] = p(&h, 3) + s;"), "'s'"},
    {CALLS("struct { int v[3], seed; } *p = (void *)z; p += y[i]; y[i] = p->v[t++] * next(&p->seed);"), NULL},
    {CALLS("struct { int v[3], w[2]; } *p = (void *)z; p += y[i]; y[i] = p->v[y[i]] * next(&p->w[y[i]]);"), NULL},
    {CALLS("struct { int v[3], w[2]; } *p = (void *)z; p += y[i]; y[i] = p->v[y[i]] * next(&p[1].v[2]);"), "'z'"},
};

START_TEST(names_must_be_shared) { expect_verdict(names[_i]); }
END_TEST
START_TEST(storage_must_exist_on_a_gpu) { expect_verdict(storage[_i]); }
END_TEST
START_TEST(types_must_exist_on_a_gpu) { expect_verdict(types[_i]); }
END_TEST
START_TEST(function_pointers_stay_in_the_kernel) { expect_verdict(function_pointers[_i]); }
END_TEST
START_TEST(statements_must_run_on_a_gpu) { expect_verdict(statements[_i]); }
END_TEST
START_TEST(colliding_calls_must_be_ordered) { expect_verdict(sequencing[_i]); }
END_TEST

void add_refusal_tests(TCase *tests) {
    tcase_add_loop_test(tests, names_must_be_shared, 0, COUNT_OF(names));
    tcase_add_loop_test(tests, storage_must_exist_on_a_gpu, 0, COUNT_OF(storage));
    tcase_add_loop_test(tests, types_must_exist_on_a_gpu, 0, COUNT_OF(types));
    tcase_add_loop_test(tests, function_pointers_stay_in_the_kernel, 0, COUNT_OF(function_pointers));
    tcase_add_loop_test(tests, statements_must_run_on_a_gpu, 0, COUNT_OF(statements));
    tcase_add_loop_test(tests, colliding_calls_must_be_ordered, 0, COUNT_OF(sequencing));
}
