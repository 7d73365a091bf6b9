/* Minima, maxima and atomics, for kernels and for the host. Names that end in _ are private. */
#ifndef AMBI_ATOMIC_H
#define AMBI_ATOMIC_H
#ifndef __cplusplus

#include <ambi/detail/compiler.h>
#include <ambi/detail/private_copies.h>

/* The lesser or greater of two numbers, in their common type. NaN is ignored, and -0 is below +0. */
#define ambi_min(a, b) AMBI_BY_TYPE_(min, (a) + (b))(a, b)
#define ambi_max(a, b) AMBI_BY_TYPE_(max, (a) + (b))(a, b)

/* Relaxed atomics on 32- and 64-bit integers, float and double. Each returns the old value. Integer sums wrap.
 * ambi_atomic_cas stores `value` if the old value has the bits of `expected`. */
#define ambi_atomic_add(pointer, value) AMBI_BY_TYPE_(atomic_add, *(pointer))(pointer, value)
#define ambi_atomic_min(pointer, value) AMBI_BY_TYPE_(atomic_min, *(pointer))(pointer, value)
#define ambi_atomic_max(pointer, value) AMBI_BY_TYPE_(atomic_max, *(pointer))(pointer, value)
#define ambi_atomic_exchange(pointer, value) AMBI_BY_TYPE_(atomic_exchange, *(pointer))(pointer, value)
#define ambi_atomic_cas(pointer, expected, value) AMBI_BY_TYPE_(atomic_cas, *(pointer))(pointer, expected, value)

/* These take only the integers. */
#define ambi_atomic_or(pointer, value) AMBI_BY_INTEGER_TYPE_(atomic_or, *(pointer))(pointer, value)
#define ambi_atomic_and(pointer, value) AMBI_BY_INTEGER_TYPE_(atomic_and, *(pointer))(pointer, value)
#define ambi_atomic_xor(pointer, value) AMBI_BY_INTEGER_TYPE_(atomic_xor, *(pointer))(pointer, value)

/* Kernel text holds these functions' names, and the front end knows them as built-ins: they are ABI. */
/* clang-format off */
#define AMBI_BY_TYPE_(operation, value)                                           \
    _Generic(value,                                                               \
        int: ambi_##operation##_i_, unsigned: ambi_##operation##_u_,              \
        long: ambi_##operation##_l_, unsigned long: ambi_##operation##_ul_,       \
        long long: ambi_##operation##_ll_, unsigned long long: ambi_##operation##_ull_, \
        float: ambi_##operation##_f_, double: ambi_##operation##_d_)
#define AMBI_BY_INTEGER_TYPE_(operation, value)                                   \
    _Generic(value,                                                               \
        int: ambi_##operation##_i_, unsigned: ambi_##operation##_u_,              \
        long: ambi_##operation##_l_, unsigned long: ambi_##operation##_ul_,       \
        long long: ambi_##operation##_ll_, unsigned long long: ambi_##operation##_ull_)
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter): T is a type; the built-ins write. */
/* gcc would not unroll a kernel's own loop if the one below were inlined into it. */
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define AMBI_RETRYING_ static __attribute__((__noinline__, __unused__)) AMBI_KERNEL_CODE_
#else
#define AMBI_RETRYING_ AMBI_ALWAYS_INLINE_
#endif

/* Retries until `next`, an expression of ambi_old and ambi_v, has replaced the value that it was computed from. */
#define AMBI_ATOMIC_UPDATE_(T, function, next)                                                                     \
    AMBI_RETRYING_ T function##retrying_(volatile T *ambi_p, T ambi_v) {                                           \
        T ambi_old, ambi_new;                                                                                      \
        __atomic_load(ambi_p, &ambi_old, __ATOMIC_RELAXED);                                                        \
        do {                                                                                                       \
            ambi_new = next;                                                                                       \
        } while (!__atomic_compare_exchange(ambi_p, &ambi_old, &ambi_new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
        return ambi_old;                                                                                           \
    }                                                                                                              \
    AMBI_ALWAYS_INLINE_ T function(volatile T *ambi_p, T ambi_v) {                                                 \
        AMBI_IF_PRIVATE_(T, next)                                                                                  \
        return function##retrying_(ambi_p, ambi_v);                                                                \
    }

#define AMBI_ATOMIC_FETCH_(T, function, fetch, next)               \
    AMBI_ALWAYS_INLINE_ T function(volatile T *ambi_p, T ambi_v) { \
        AMBI_IF_PRIVATE_(T, next)                                  \
        return fetch(ambi_p, ambi_v, __ATOMIC_RELAXED);            \
    }

#define AMBI_ANY_NUMBER_(T, suffix)                                                                         \
    AMBI_ATOMIC_UPDATE_(T, ambi_atomic_min_##suffix, ambi_min_##suffix(ambi_old, ambi_v))                   \
    AMBI_ATOMIC_UPDATE_(T, ambi_atomic_max_##suffix, ambi_max_##suffix(ambi_old, ambi_v))                   \
    AMBI_ALWAYS_INLINE_ T ambi_atomic_exchange_##suffix(volatile T *ambi_p, T ambi_v) {                     \
        T ambi_old;                                                                                         \
        __atomic_exchange(ambi_p, &ambi_v, &ambi_old, __ATOMIC_RELAXED);                                    \
        return ambi_old;                                                                                    \
    }                                                                                                       \
    AMBI_ALWAYS_INLINE_ T ambi_atomic_cas_##suffix(volatile T *ambi_p, T ambi_old, T ambi_v) {              \
        (void)__atomic_compare_exchange(ambi_p, &ambi_old, &ambi_v, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
        return ambi_old;                                                                                    \
    }

#define AMBI_INTEGER_(T, suffix)                                                                              \
    AMBI_ALWAYS_INLINE_ T ambi_min_##suffix(T ambi_a, T ambi_b) { return ambi_b < ambi_a ? ambi_b : ambi_a; } \
    AMBI_ALWAYS_INLINE_ T ambi_max_##suffix(T ambi_a, T ambi_b) { return ambi_b > ambi_a ? ambi_b : ambi_a; } \
    AMBI_ATOMIC_FETCH_(T, ambi_atomic_add_##suffix, __atomic_fetch_add,                                       \
                       (T)((unsigned long long)ambi_old + (unsigned long long)ambi_v))                        \
    AMBI_ATOMIC_FETCH_(T, ambi_atomic_or_##suffix, __atomic_fetch_or, ambi_old | ambi_v)                      \
    AMBI_ATOMIC_FETCH_(T, ambi_atomic_and_##suffix, __atomic_fetch_and, ambi_old &ambi_v)                     \
    AMBI_ATOMIC_FETCH_(T, ambi_atomic_xor_##suffix, __atomic_fetch_xor, ambi_old ^ ambi_v)                    \
    AMBI_ANY_NUMBER_(T, suffix)

/* clang-format off */
#define AMBI_WITH_BITS_(T, Bits) union { T ambi_value; Bits ambi_bits; }

/* Assigns through a mask. Of several ?: in a row gcc makes a tree of branches, which it
 * vectorises at half the speed or not at all. */
#define AMBI_REPLACE_IF_(Bits, condition, to, from) {            \
    const Bits ambi_holds = (_Bool)(condition);                  \
    to.ambi_bits ^= (to.ambi_bits ^ from.ambi_bits) & -ambi_holds; }

/* Under `join`, the sign of `bits` settles that of a zero, and changes no other winner. `neutral` changes nothing. */
#define AMBI_JOIN_SIGN_(Bits, to, bits, join, neutral) to = to join ((bits & ~(~(Bits)0 >> 1)) | (neutral) >> 1);

/* The statements of a minimum or maximum of ambi_a and ambi_b. One ?: is left, as scalar code has an instruction for
 * it, unless a constant would let gcc branch again. An accumulator starts each iteration as `identity`. Both
 * signs are joined, since clang 14 may select either zero when one is a constant. */
#define AMBI_EXTREME_(T, Bits, identity, beyond, join, neutral)                                                   \
    AMBI_WITH_BITS_(T, Bits) ambi_x = {ambi_a}, ambi_y = {ambi_b};                                                \
    const int ambi_knows_a = __builtin_constant_p(ambi_x.ambi_bits);                                              \
    const int ambi_knows_b = __builtin_constant_p(ambi_y.ambi_bits);                                              \
    AMBI_REPLACE_IF_(Bits, __builtin_isnan(ambi_b), ambi_y, ambi_x)                                               \
    if (ambi_knows_a && !(ambi_a beyond (T)(identity))) return ambi_y.ambi_value;                                 \
    AMBI_REPLACE_IF_(Bits, __builtin_isnan(ambi_a), ambi_x, ambi_y)                                               \
    const Bits ambi_signs = ambi_x.ambi_bits join ambi_y.ambi_bits;                                               \
    if (ambi_knows_a || ambi_knows_b) AMBI_REPLACE_IF_(Bits, ambi_y.ambi_value beyond ambi_x.ambi_value, ambi_x, ambi_y) \
    else ambi_x.ambi_value = ambi_y.ambi_value beyond ambi_x.ambi_value ? ambi_y.ambi_value : ambi_x.ambi_value;  \
    AMBI_JOIN_SIGN_(Bits, ambi_x.ambi_bits, ambi_signs, join, neutral)                                            \
    return ambi_x.ambi_value;
#define AMBI_LESSER_REAL_(T, Bits) AMBI_EXTREME_(T, Bits, __builtin_inf(), <, |, (Bits)0)
#define AMBI_GREATER_REAL_(T, Bits) AMBI_EXTREME_(T, Bits, -__builtin_inf(), >, &, ~(Bits)0)

/* The same for a lane of an accumulator, ambi_a, which is never NaN. */
#define AMBI_INTO_EXTREME_(T, Bits, reaches, join, neutral)                         \
    AMBI_WITH_BITS_(T, Bits) ambi_x = {ambi_a}, ambi_y = {ambi_b};                  \
    AMBI_JOIN_SIGN_(Bits, ambi_y.ambi_bits, ambi_x.ambi_bits, join, neutral)        \
    ambi_x.ambi_bits = ambi_b reaches ambi_a ? ambi_y.ambi_bits : ambi_x.ambi_bits; \
    return ambi_x.ambi_value;

#define AMBI_REAL_(T, Bits, suffix)                                                                   \
    AMBI_ALWAYS_INLINE_ T ambi_min_##suffix(T ambi_a, T ambi_b) { AMBI_LESSER_REAL_(T, Bits) }        \
    AMBI_ALWAYS_INLINE_ T ambi_max_##suffix(T ambi_a, T ambi_b) { AMBI_GREATER_REAL_(T, Bits) }       \
    AMBI_ALWAYS_INLINE_ T ambi_lower_##suffix(T ambi_a, T ambi_b) { AMBI_INTO_EXTREME_(T, Bits, <=, |, (Bits)0) }  \
    AMBI_ALWAYS_INLINE_ T ambi_raise_##suffix(T ambi_a, T ambi_b) { AMBI_INTO_EXTREME_(T, Bits, >=, &, ~(Bits)0) } \
    AMBI_ATOMIC_UPDATE_(T, ambi_atomic_add_##suffix, ambi_old + ambi_v)                               \
    AMBI_ANY_NUMBER_(T, suffix)
#define AMBI_LOWER_(a, b) _Generic(a, float: ambi_lower_f_, double: ambi_lower_d_, default: AMBI_BY_TYPE_(min, +(a)))(a, b)
#define AMBI_RAISE_(a, b) _Generic(a, float: ambi_raise_f_, double: ambi_raise_d_, default: AMBI_BY_TYPE_(max, +(a)))(a, b)
/* clang-format on */

AMBI_INTEGER_(int, i_)
AMBI_INTEGER_(unsigned, u_)
AMBI_INTEGER_(long, l_)
AMBI_INTEGER_(unsigned long, ul_)
AMBI_INTEGER_(long long, ll_)
AMBI_INTEGER_(unsigned long long, ull_)
AMBI_REAL_(float, unsigned, f_)
AMBI_REAL_(double, unsigned long long, d_)
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */

#endif
#endif
