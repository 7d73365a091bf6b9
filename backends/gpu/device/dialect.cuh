// How a GPU's C++ spells what the C front end prints. The compiler reads this before every kernel, with no headers, so
// it is short and nearly all templates. The functions of math.h go by their own names, always with arguments of the
// exact types.
#define AMBI_INLINE static __device__ __forceinline__
#define AMBI_FUNCTION static __device__ inline
#define AMBI_TABLE static const __device__
#define AMBI_PRAGMA(text) _Pragma(#text)
#define AMBI_TEMPLATE(...) template <__VA_ARGS__> AMBI_INLINE

template <class T, long N> using ambi_array = T[N];
using ambi_function = unsigned long;

// Memory. A misaligned access faults on a GPU, so packed members and bit-fields go byte by byte.
#define ambi_memcpy memcpy
#define ambi_memset memset
AMBI_TEMPLATE(class T) T ambi_load(const void *from) {
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}
AMBI_TEMPLATE(class T) T ambi_store(void *to, T value) {
    memcpy(to, &value, sizeof value);
    return value;
}
AMBI_TEMPLATE(class T, class From) T ambi_bits(From value) { return ambi_load<T>(&value); }

// A value of any type, as the words that shuffles and shared memory take.
template <class T> struct ambi_words {
    enum { count = (sizeof(T) + 3) / 4 };
    unsigned word[count];
    ambi_words() = default;
    __device__ __forceinline__ ambi_words(const T &value) {
        word[count - 1] = 0;
        memcpy(word, &value, sizeof(T));
    }
    __device__ __forceinline__ auto get() const { return ambi_load<T>(word); }
    __device__ __forceinline__ void read(const unsigned *from, int stride) {
#pragma unroll
        for (int w = 0; w < count; w++) word[w] = from[w * stride];
    }
    __device__ __forceinline__ void write(unsigned *to, int stride) const {
#pragma unroll
        for (int w = 0; w < count; w++) to[w * stride] = word[w];
    }
};

// The widest pieces that one instruction moves.
struct alignas(16) ambi_quad {
    unsigned word[4];
};
template <int bytes> struct ambi_piece_of { using type = ambi_quad; };
template <> struct ambi_piece_of<1> { using type = unsigned char; };
template <> struct ambi_piece_of<2> { using type = unsigned short; };
template <> struct ambi_piece_of<4> { using type = unsigned; };
template <> struct ambi_piece_of<8> { using type = unsigned long long; };
template <int bytes> using ambi_piece = typename ambi_piece_of<bytes>::type;

// A load from memory that nothing writes during the launch. The vendor spells it for each size of piece.
AMBI_TEMPLATE(class Piece) Piece ambi_load_readonly_piece(const Piece *from);
AMBI_TEMPLATE(class T) T ambi_load_readonly(const T *from) {
    using piece = ambi_piece<alignof(T) < 16 ? alignof(T) : 16>;
    constexpr int count = sizeof(T) / sizeof(piece);
    if constexpr (count > 8) {
        return *from;
    } else {
        piece pieces[count];
#pragma unroll
        for (int k = 0; k < count; k++) pieces[k] = ambi_load_readonly_piece((const piece *)from + k);
        return ambi_load<T>(pieces);
    }
}

AMBI_TEMPLATE(class T) T ambi_load_volatile(T *from) { return *(volatile T *)from; }
AMBI_TEMPLATE(class T) T ambi_store_volatile(T *to, T value) {
    *(volatile T *)to = value;
    return value;
}

AMBI_TEMPLATE(class T, int width) T ambi_extend(unsigned long bits) {
    return T(-1) < T(1) ? T((long)(bits << (64 - width)) >> (64 - width)) : T(bits << (64 - width) >> (64 - width));
}
AMBI_TEMPLATE(class T, int shift, int width) T ambi_load_bits(const unsigned char *from) {
    unsigned long bits = from[0] >> shift;
    for (int i = 1; 8 * i < shift + width; i++) bits |= (unsigned long)from[i] << (8 * i - shift);
    return ambi_extend<T, width>(bits);
}
AMBI_TEMPLATE(class T, int shift, int width) T ambi_store_bits(unsigned char *to, T value) {
    const unsigned long mask = ~0ul >> (64 - width), bits = (unsigned long)value & mask;
    to[0] = (unsigned char)((to[0] & ~(mask << shift)) | bits << shift);
    for (int i = 1; 8 * i < shift + width; i++)
        to[i] = (unsigned char)((to[i] & ~(mask >> (8 * i - shift))) | bits >> (8 * i - shift));
    return ambi_extend<T, width>(bits);
}

AMBI_TEMPLATE(class T) T *ambi_memmove(T *to, T *from, unsigned long n) {
    char *a = (char *)to, *b = (char *)from;
    if ((unsigned long)a < (unsigned long)b)
        for (unsigned long i = 0; i < n; i++) a[i] = b[i];
    else
        while (n--) a[n] = b[n];
    return to;
}
AMBI_TEMPLATE(class T) int ambi_memcmp(T *left, T *right, unsigned long n, bool stops = false) {
    for (unsigned char *a = (unsigned char *)left, *b = (unsigned char *)right; n--; a++, b++)
        if (*a != *b || (stops && !*a)) return *a - *b;
    return 0;
}
AMBI_TEMPLATE(class T) int ambi_strncmp(T *a, T *b, unsigned long n) { return ambi_memcmp(a, b, n, true); }
AMBI_TEMPLATE(class T) int ambi_strcmp(T *a, T *b) { return ambi_memcmp(a, b, ~0ul, true); }
AMBI_TEMPLATE(class T) unsigned long ambi_strlen(T *text) {
    unsigned long n = 0;
    while (text[n]) n++;
    return n;
}

// Output and stopping.
#define ambi_printf printf
#define ambi_printf_chk printf
#define ambi_puts printf
#define ambi_putchar printf
#define ambi_assert_fail(text, file, line, function) __assertfail(text, file, line, function, 1)
#define ambi_trap __trap
#define ambi_unreachable __builtin_unreachable

// Integers.
AMBI_TEMPLATE(class T) T ambi_abs(T x) { return x < 0 ? -x : x; }
#define ambi_labs ambi_abs
#define ambi_llabs ambi_abs
#define ambi_imaxabs ambi_abs
AMBI_TEMPLATE(class T) int ambi_popcount(T x) { return sizeof x == 4 ? __popc((unsigned)x) : __popcll(x); }
AMBI_TEMPLATE(class T) int ambi_clz(T x) { return sizeof x == 4 ? __clz((int)x) : __clzll((long long)x); }
AMBI_TEMPLATE(class T) int ambi_ffs(T x) { return sizeof x == 4 ? __ffs((int)x) : __ffsll((long long)x); }
AMBI_TEMPLATE(class T) int ambi_ctz(T x) { return ambi_ffs(x) - 1; }
AMBI_TEMPLATE(class T) int ambi_parity(T x) { return ambi_popcount(x) & 1; }
AMBI_TEMPLATE(class T) int ambi_clrsb(T x) { return ambi_clz(x >> (8 * sizeof x - 1) ? ~x : x) - 1; }
AMBI_TEMPLATE(class T) T ambi_bswap16(T x) { return T(x << 8 | x >> 8); }
AMBI_TEMPLATE(class T) T ambi_bswap32(T x) { return __byte_perm(x, 0, 0x0123); }
AMBI_TEMPLATE(class T) T ambi_bswap64(T x) {
    return (T)ambi_bswap32((unsigned)x) << 32 | ambi_bswap32((unsigned)(x >> 32));
}
#define ambi_bswap_16 ambi_bswap16
#define ambi_bswap_32 ambi_bswap32
#define ambi_bswap_64 ambi_bswap64
#define ambi_uint16_identity(...) (__VA_ARGS__)
#define ambi_uint32_identity ambi_uint16_identity
#define ambi_uint64_identity ambi_uint16_identity

// Classes of floating numbers.
template <class T> struct ambi_traits {
    using word = T;
    static constexpr bool is_real = false;
};
template <> struct ambi_traits<float> {
    using word = unsigned;
    static constexpr bool is_real = true;
};
template <> struct ambi_traits<double> {
    using word = unsigned long long;
    static constexpr bool is_real = true;
};
template <class T> using ambi_word = typename ambi_traits<T>::word;

AMBI_TEMPLATE(class T) T ambi_infinity() { return ambi_bits<float>(0x7f800000u); }
AMBI_TEMPLATE(class T) int ambi_signbit(T x) { return int(ambi_bits<ambi_word<T>>(x) >> (8 * sizeof x - 1)); }
AMBI_TEMPLATE(class T) int ambi_isnan(T x) { return x != x; }
AMBI_TEMPLATE(class T) int ambi_isinf(T x) { return (x == ambi_infinity<T>()) - (x == -ambi_infinity<T>()); }
AMBI_TEMPLATE(class T) int ambi_isfinite(T x) { return fabs(x) < ambi_infinity<T>(); }
AMBI_TEMPLATE(class T) int ambi_isnormal(T x) {
    return ambi_isfinite(x) && fabs(x) >= T(sizeof x == 4 ? 0x1p-126 : 0x1p-1022);
}
AMBI_TEMPLATE(class T) int ambi_issignaling(T x) {
    return x != x && !(ambi_bits<ambi_word<T>>(x) >> (sizeof x == 4 ? 22 : 51) & 1);
}
AMBI_TEMPLATE(class T) int ambi_classify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
    return x != x ? nan : !ambi_isfinite(x) ? infinite : ambi_isnormal(x) ? normal : x == 0 ? zero : subnormal;
}
#define ambi_fpclassify(...) ambi_classify(0, 1, 4, 3, 2, __VA_ARGS__)
#define ambi_isinf_sign ambi_isinf
#define ambi_finite ambi_isfinite
AMBI_TEMPLATE(class T) int ambi_isgreater(T a, T b) { return a > b; }
AMBI_TEMPLATE(class T) int ambi_isgreaterequal(T a, T b) { return a >= b; }
AMBI_TEMPLATE(class T) int ambi_isless(T a, T b) { return a < b; }
AMBI_TEMPLATE(class T) int ambi_islessequal(T a, T b) { return a <= b; }
AMBI_TEMPLATE(class T) int ambi_islessgreater(T a, T b) { return a < b || a > b; }
AMBI_TEMPLATE(class T) int ambi_isunordered(T a, T b) { return a != a || b != b; }
AMBI_TEMPLATE(class T) int ambi_iseqsig(T a, T b) { return a == b; }
AMBI_TEMPLATE(class T) T ambi_powi(T x, int n) { return pow(x, T(n)); }

// As in ambi/atomic.h. The vendor's two take -0 to be less than +0, which fmin and fmax need not.
AMBI_TEMPLATE(class T) T ambi_min_real(T a, T b);
AMBI_TEMPLATE(class T) T ambi_max_real(T a, T b);
AMBI_TEMPLATE(class T) T ambi_min(T a, T b) {
    if constexpr (ambi_traits<T>::is_real)
        return ambi_min_real(a, b);
    else
        return b < a ? b : a;
}
AMBI_TEMPLATE(class T) T ambi_max(T a, T b) {
    if constexpr (ambi_traits<T>::is_real)
        return ambi_max_real(a, b);
    else
        return b > a ? b : a;
}

// Atomics. CUDA has them for long long but not for long, and none for a thread's own variables.
template <class T> struct ambi_native { using type = T; };
template <> struct ambi_native<long> { using type = long long; };
template <> struct ambi_native<unsigned long> { using type = unsigned long long; };
template <int bytes> struct ambi_raw { using type = unsigned; };
template <> struct ambi_raw<8> { using type = unsigned long long; };
#define AMBI_AS(U, operation, p, ...) ambi_bits<T>(operation((U *)(p), __VA_ARGS__))

// For a place that __isLocal has found. NVRTC 13 converts a pointer to one address space only, and would use that
// conversion after __isShared too. So this is not told which pointer was tested.
AMBI_TEMPLATE(class T) T ambi_opaque(T value);
AMBI_TEMPLATE(class T, class Next) T ambi_update_local(T *p, Next next) {
    T *place = ambi_opaque(p), old = *place;
    *place = next(old);
    return old;
}
AMBI_TEMPLATE(class T) T ambi_atomic_cas(T *p, T expected, T value) {
    using U = typename ambi_raw<sizeof(T)>::type;
    if (__isLocal(p))
        return ambi_update_local(p, [=](T old) { return ambi_bits<U>(old) == ambi_bits<U>(expected) ? value : old; });
    return AMBI_AS(U, atomicCAS, p, ambi_bits<U>(expected), ambi_bits<U>(value));
}
AMBI_TEMPLATE(class T) T ambi_atomic_exchange(T *p, T value) {
    using U = typename ambi_raw<sizeof(T)>::type;
    return __isLocal(p) ? ambi_update_local(p, [=](T) { return value; })
                        : AMBI_AS(U, atomicExch, p, ambi_bits<U>(value));
}
AMBI_TEMPLATE(class T, class Next) T ambi_atomic_update(T *p, Next next) {
    using U = typename ambi_raw<sizeof(T)>::type;
    // In shared memory an atomic read costs no more, and race checkers accept it.
    for (T old = __isShared(p) ? ambi_atomic_cas(p, T(0), T(0)) : ambi_load_volatile(p);;) {
        T value = next(old), seen = ambi_bits<U>(value) == ambi_bits<U>(old) ? old : ambi_atomic_cas(p, old, value);
        if (ambi_bits<U>(seen) == ambi_bits<U>(old)) return old;
        old = seen;
    }
}
// The hardware flushes subnormal floats. None can arise from, or survive, adding 2^-101 or more.
AMBI_TEMPLATE(class T) bool ambi_hardware_adds(T *p, T value) {
    return !__isLocal(p) && !(sizeof(T) == 4 && fabs(value) < T(0x1p-101));
}
AMBI_TEMPLATE(class T) T ambi_atomic_add(T *p, T value) {
    using U = typename ambi_raw<sizeof(T)>::type;
    if constexpr (ambi_traits<T>::is_real) {
        return ambi_hardware_adds(p, value) ? atomicAdd(p, value)
                                            : ambi_atomic_update(p, [=](T old) { return old + value; });
    } else {
        return __isLocal(p) ? ambi_update_local(p, [=](T old) { return T(U(old) + U(value)); })
                            : AMBI_AS(U, atomicAdd, p, U(value));
    }
}
AMBI_TEMPLATE(class T) T ambi_atomic_min(T *p, T value) {
    using U = typename ambi_native<T>::type;
    if constexpr (!ambi_traits<T>::is_real)
        if (!__isLocal(p)) return AMBI_AS(U, atomicMin, p, U(value));
    return ambi_atomic_update(p, [=](T old) { return ambi_min(old, value); });
}
AMBI_TEMPLATE(class T) T ambi_atomic_max(T *p, T value) {
    using U = typename ambi_native<T>::type;
    if constexpr (!ambi_traits<T>::is_real)
        if (!__isLocal(p)) return AMBI_AS(U, atomicMax, p, U(value));
    return ambi_atomic_update(p, [=](T old) { return ambi_max(old, value); });
}
#define AMBI_BITWISE(name, native, operator)                                                     \
    AMBI_TEMPLATE(class T) T name(T *p, T value) {                                               \
        using U = typename ambi_raw<sizeof(T)>::type;                                            \
        return __isLocal(p) ? ambi_update_local(p, [=](T old) { return T(old operator value); }) \
                            : AMBI_AS(U, native, p, U(value));                                   \
    }
AMBI_BITWISE(ambi_atomic_or, atomicOr, |)
AMBI_BITWISE(ambi_atomic_and, atomicAnd, &)
AMBI_BITWISE(ambi_atomic_xor, atomicXor, ^)

// Complex numbers. A real operand stays real, as it does in C. src/math/complex.c has the same product and quotient.
template <class T> struct ambi_pair { T re, im; };
#define AMBI_Z ambi_pair<T>
#define AMBI_COMPLEX AMBI_TEMPLATE(class T) AMBI_Z
AMBI_COMPLEX ambi_complex(T re, T im) { return {re, im}; }
AMBI_TEMPLATE(class T, class From) AMBI_Z ambi_to_pair(From x) { return {T(x), 0}; }
AMBI_TEMPLATE(class T, class From) AMBI_Z ambi_to_pair(ambi_pair<From> z) { return {T(z.re), T(z.im)}; }
AMBI_TEMPLATE(class T) bool operator==(AMBI_Z a, AMBI_Z b) { return a.re == b.re && a.im == b.im; }
AMBI_TEMPLATE(class T) bool operator!=(AMBI_Z a, AMBI_Z b) { return !(a == b); }
AMBI_COMPLEX operator-(AMBI_Z z) { return {-z.re, -z.im}; }
AMBI_COMPLEX operator~(AMBI_Z z) { return {z.re, -z.im}; }
AMBI_COMPLEX operator+(AMBI_Z a, AMBI_Z b) { return {a.re + b.re, a.im + b.im}; }
AMBI_COMPLEX operator+(AMBI_Z a, T b) { return {a.re + b, a.im}; }
AMBI_COMPLEX operator+(T a, AMBI_Z b) { return b + a; }
AMBI_COMPLEX operator-(AMBI_Z a, AMBI_Z b) { return a + -b; }
AMBI_COMPLEX operator-(AMBI_Z a, T b) { return a + -b; }
AMBI_COMPLEX operator-(T a, AMBI_Z b) { return a + -b; }
AMBI_COMPLEX operator*(AMBI_Z a, AMBI_Z b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
AMBI_COMPLEX operator*(AMBI_Z a, T b) { return {a.re * b, a.im * b}; }
AMBI_COMPLEX operator*(T a, AMBI_Z b) { return b * a; }
AMBI_COMPLEX operator/(AMBI_Z a, T b) { return {a.re / b, a.im / b}; }
AMBI_COMPLEX operator/(AMBI_Z a, AMBI_Z b) { // Smith's method, which does not square b.
    if (b.im == 0) return a / b.re;
    if (fabs(b.re) < fabs(b.im)) a = {a.im, -a.re}, b = {b.im, -b.re};
    T ratio = b.im / b.re;
    return AMBI_Z{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio);
}
AMBI_COMPLEX operator/(T a, AMBI_Z b) { return AMBI_Z{a, 0} / b; }

AMBI_COMPLEX ambi_conj(AMBI_Z z) { return ~z; }
AMBI_COMPLEX ambi_times_i(AMBI_Z z) { return {-z.im, z.re}; }
AMBI_TEMPLATE(class T) T ambi_cabs(AMBI_Z z) { return hypot(z.re, z.im); }
AMBI_TEMPLATE(class T) T ambi_carg(AMBI_Z z) { return atan2(z.im, z.re); }
AMBI_COMPLEX ambi_cproj(AMBI_Z z) {
    return ambi_isinf(z.re) || ambi_isinf(z.im) ? AMBI_Z{ambi_infinity<T>(), copysign(T(0), z.im)} : z;
}
AMBI_COMPLEX ambi_cexp(AMBI_Z z) {
    T r = exp(z.re);
    return {r * cos(z.im), z.im == 0 ? z.im : r * sin(z.im)};
}
AMBI_COMPLEX ambi_clog(AMBI_Z z) {
    T r = ambi_cabs(z), a = fmax(fabs(z.re), fabs(z.im)), b = fmin(fabs(z.re), fabs(z.im));
    return {r > T(0.7) && r < T(1.4) ? log1p(fma(b, b, (a - 1) * (a + 1))) / 2 : log(r), ambi_carg(z)};
}
AMBI_COMPLEX ambi_cpow(AMBI_Z a, AMBI_Z b) {
    return a.re == 0 && a.im == 0 && b.re > 0 ? AMBI_Z{0, 0} : ambi_cexp(b * ambi_clog(a));
}
AMBI_COMPLEX ambi_csqrt(AMBI_Z z) {
    if (ambi_isinf(z.im)) return {fabs(z.im), z.im};
    T large = sqrt(fabs(z.re) / 2 + ambi_cabs(z) / 2), small = large == 0 ? 0 : fabs(z.im) / (2 * large);
    return z.re >= 0 ? AMBI_Z{large, copysign(small, z.im)} : AMBI_Z{small, copysign(large, z.im)};
}
AMBI_COMPLEX ambi_csinh(AMBI_Z z) { return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)}; }
AMBI_COMPLEX ambi_ccosh(AMBI_Z z) { return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)}; }
AMBI_COMPLEX ambi_ctanh(AMBI_Z z) {
    T s = sin(z.im), c = cos(z.im), h = sinh(z.re);
    if (fabs(z.re) > 22) return {copysign(T(1), z.re), 4 * s * c * exp(-2 * fabs(z.re))};
    return AMBI_Z{h * cosh(z.re), s * c} / (h * h + c * c);
}
// The inverse functions go through square roots, which puts the branch cuts and signed zeros where C has them.
AMBI_COMPLEX ambi_casin(AMBI_Z z) {
    AMBI_Z a = ambi_csqrt(T(1) - z), b = ambi_csqrt(T(1) + z);
    return {atan2(z.re, (a * b).re), asinh((~a * b).im)};
}
AMBI_COMPLEX ambi_cacos(AMBI_Z z) {
    AMBI_Z a = ambi_csqrt(T(1) - z), b = ambi_csqrt(T(1) + z);
    return {2 * atan2(a.re, b.re), asinh((~b * a).im)};
}
AMBI_COMPLEX ambi_cacosh(AMBI_Z z) {
    AMBI_Z w = ambi_cacos(z);
    return {fabs(w.im), copysign(w.re, z.im)};
}
AMBI_COMPLEX ambi_catanh(AMBI_Z z) {
    T x = fabs(z.re), y = z.im;
    return {copysign(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, z.re),
            atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}
AMBI_COMPLEX ambi_ccos(AMBI_Z z) { return ambi_ccosh(ambi_times_i(z)); }
AMBI_COMPLEX ambi_csin(AMBI_Z z) { return -ambi_times_i(ambi_csinh(ambi_times_i(z))); }
AMBI_COMPLEX ambi_ctan(AMBI_Z z) { return -ambi_times_i(ambi_ctanh(ambi_times_i(z))); }
AMBI_COMPLEX ambi_casinh(AMBI_Z z) { return -ambi_times_i(ambi_casin(ambi_times_i(z))); }
AMBI_COMPLEX ambi_catan(AMBI_Z z) { return -ambi_times_i(ambi_catanh(ambi_times_i(z))); }
