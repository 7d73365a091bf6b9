/* What a kernel's indices, parameters and accumulators become in each part of its definition. See macros.h.
 *
 * The preprocessor cannot split `const float *x` into a type and a name. But in `struct { const float *x, *base; }` the
 * member `base` reveals the base type, and _Generic on a function type says whether the parameter has that very type.
 * If not, it is a pointer, and travels as a void *. */
#ifndef AMBI_DETAIL_PARAMETERS_H
#define AMBI_DETAIL_PARAMETERS_H

#include <ambi/atomic.h>
#include <ambi/detail/compiler.h>
#include <ambi/detail/declaration.h>
#include <ambi/detail/merges.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* `j` and `*y` lack a type, as in (int i, j). */
#define AMBI_NEEDS_TYPE_(k, text)                                                                          \
    AMBI_REQUIRE_(__builtin_strchr(text, '*') ? __builtin_strncmp(text, "*", 1) != 0                       \
                                              : __builtin_strchr(text, ' ') || __builtin_strchr(text, '('), \
                  ambi_slip_untyped_, "ambi: `" text "` in kernel " #k " needs a type and a name of its own")

/* ---- Indices ---- */

#define AMBI_LEAST_(T) ((T)-1 > (T)0 ? 0 : -(int64_t)(UINT64_MAX >> (65 - 8 * sizeof(T))) - 1)
#define AMBI_GREATEST_(T) ((T)-1 > (T)0 && sizeof(T) < 8 ? (int64_t)(T)-1 : (int64_t)(UINT64_MAX >> (65 - 8 * sizeof(T))))

/* Classes 1 to 4 are the integers, characters, enums and bool. */
#define AMBI_IS_INTEGER_(value) ((unsigned)__builtin_classify_type(value) - 1 < 4)

/* ambi_indexA_k is the type of axis A. */
#define AMBI_INDEX_BASE_(k, axis) (*((struct ambi_axis##axis##_##k *)0)->ambi_base)
#define AMBI_INDEX_TYPE_(k, axis, d)                                                                       \
    AMBI_NEEDS_TYPE_(k, #d)                                                                                \
    struct ambi_axis##axis##_##k { d, *ambi_base; };                                                       \
    typedef __typeof__((void)0, AMBI_INDEX_BASE_(k, axis)) ambi_index##axis##_##k;                         \
    AMBI_REQUIRE_(AMBI_IS_INTEGER_(AMBI_INDEX_BASE_(k, axis)) && sizeof(ambi_index##axis##_##k) <= 8 &&   \
                  _Generic((void (*)(d))0, void (*)(ambi_index##axis##_##k): 1, default: 0),               \
                  ambi_slip_index_, "ambi: the index `" #d "` of kernel " #k " must have an integer type")
/* The last index's type, or after a slip one that brings no more errors. */
#define AMBI_COUNTER_TYPE_(k) \
    typedef __typeof__(__builtin_choose_expr(AMBI_IS_INTEGER_(AMBI_INDEX_BASE_(k, 2)), *(ambi_index2_##k *)0, 0)) ambi_counter_##k;
#define AMBI_INDEX_DECLARE_(k, axis, d) __attribute__((__unused__)) d,
#define AMBI_INDEX_VALUE_(k, axis, d) (ambi_index##axis##_##k)ambi_i##axis,
#define AMBI_INDEX_ENTRY_(k, axis, d) {#d, AMBI_LEAST_(ambi_index##axis##_##k), AMBI_GREATEST_(ambi_index##axis##_##k)},

/* ---- The rules for each kind of accumulator ---- */

#define AMBI_HIGHEST_(T) ((T)-1 > (T)0 ? (T)-1 : (T)AMBI_GREATEST_(T))
#define AMBI_IDENTITY_OF_SUM(T, identity) (T)-(T)0
#define AMBI_IDENTITY_OF_MIN(T, identity) (T)_Generic((T)0, float: __builtin_inff(), double: __builtin_inf(), default: AMBI_HIGHEST_(T))
#define AMBI_IDENTITY_OF_MAX(T, identity) (T)_Generic((T)0, float: -__builtin_inff(), double: -__builtin_inf(), default: AMBI_LEAST_(T))
#define AMBI_IDENTITY_OF_COMBINE(T, identity) identity()

/* Partial sums may overflow where the serial loop's do not, so they are added without a sign. */
#define AMBI_WRAPPING_(T) __typeof__(_Generic((T)0, int: 0u, long: 0ul, long long: 0ull, default: (T)0))
#define AMBI_MERGE_OF_SUM(T, combine, a, b) (T)((AMBI_WRAPPING_(T))a + (AMBI_WRAPPING_(T))b)
#define AMBI_MERGE_OF_MIN(T, combine, a, b) (T)ambi_min(a, b)
#define AMBI_MERGE_OF_MAX(T, combine, a, b) (T)ambi_max(a, b)
#define AMBI_MERGE_OF_COMBINE(T, combine, a, b) combine(a, b)

/* A minimum or maximum starts from the identity in each iteration and is then merged, so that however the body
 * compares, NaN is ignored and -0 is below +0. The other kinds fold straight into their lane. */
#define AMBI_IF_RESTARTS_SUM(yes, no) no
#define AMBI_IF_RESTARTS_MIN(yes, no) yes
#define AMBI_IF_RESTARTS_MAX(yes, no) yes
#define AMBI_IF_RESTARTS_COMBINE(yes, no) no
#define AMBI_INTO_LANE_MIN AMBI_LOWER_
#define AMBI_INTO_LANE_MAX AMBI_RAISE_

/* ---- The passes over the parameters, in the order of their use ---- */

/* ambi_typeN_k is a value's type as it travels, or an accumulator's element. `T x[]` alone adds no size to a struct. */
#define AMBI_BASE_(k, n) (((struct ambi_probe##n##_##k *)0)->ambi_base)
#define AMBI_TYPE_VALUE_(k, n, d, ...)                                                                   \
    AMBI_NEEDS_TYPE_(k, #d)                                                                              \
    struct ambi_sized##n##_##k { char ambi_first; d; };                                                  \
    AMBI_REQUIRE_(sizeof(struct ambi_sized##n##_##k) > _Alignof(struct ambi_sized##n##_##k), ambi_slip_array_, \
                  "ambi: `" #d "` in kernel " #k " is an array without a size; write `T *x`, not `T x[]`") \
    struct ambi_probe##n##_##k { d, *ambi_base; };                                                       \
    typedef __typeof__(*_Generic(AMBI_BASE_(k, n), void *: (char *)0, const void *: (char *)0, volatile void *: (char *)0, \
                                 const volatile void *: (char *)0, default: AMBI_BASE_(k, n))) ambi_base##n##_##k; \
    typedef __typeof__((void)0, *_Generic((void (*)(d))0, void (*)(ambi_base##n##_##k): (ambi_base##n##_##k *)0, \
                                          default: (void **)0)) ambi_type##n##_##k;
#define AMBI_TYPE_ACCUMULATOR_(k, n, T, name, kind, count, is_array, identity, combine)                  \
    typedef T ambi_type##n##_##k;                                                                        \
    _Static_assert(!is_array || (count >= 1 && (size_t)count * sizeof(T) <= AMBI_MAX_SUM_N_BYTES),       \
                   "ambi: AMBI_SUM_N `" #name "` must hold from one element to 256 bytes");              \
    kind(AMBI_MERGES_OF_)(ambi_clear##n##_##k, ambi_merge##n##_##k, T, kind, count, identity, combine)

/* The members of the argument block. */
#define AMBI_MEMBER_VALUE_(k, n, ...) ambi_type##n##_##k ambi_p##n;
#define AMBI_MEMBER_ACCUMULATOR_(k, n, T, ...) T *ambi_p##n;

/* One iteration: what comes before the body, the arguments that it gets, and what comes after it. */
#define AMBI_BEFORE_VALUE_(...)
#define AMBI_BEFORE_ACCUMULATOR_(k, n, T, name, kind, count, is_array, identity, combine) \
    kind(AMBI_IF_RESTARTS_)(T ambi_own##n = kind(AMBI_IDENTITY_OF_)(T, identity);, )

#define AMBI_GIVE_VALUE_(k, n, ...) , ambi_a->ambi_p##n
#define AMBI_GIVE_ACCUMULATOR_(k, n, T, name, kind, count, ...) \
    , kind(AMBI_IF_RESTARTS_)(&ambi_own##n, ambi_lanes->ambi_p##n + ambi_lane * (int64_t)count)

#define AMBI_AFTER_VALUE_(...)
#define AMBI_AFTER_ACCUMULATOR_(k, n, T, name, kind, count, is_array, identity, combine) \
    kind(AMBI_IF_RESTARTS_)(ambi_lanes->ambi_p##n[ambi_lane] =                               \
        (T)kind(AMBI_INTO_LANE_)(ambi_lanes->ambi_p##n[ambi_lane], ambi_own##n);, )

/* A loop keeps a pointer to each accumulator's lanes, and asks whether there are any. */
#define AMBI_BIND_VALUE_(...)
#define AMBI_BIND_ACCUMULATOR_(k, n, T, ...) ambi_lanes.ambi_p##n = (T *)*ambi_partials++;

#define AMBI_FOLDS_VALUE_(...)
#define AMBI_FOLDS_ACCUMULATOR_(...) | 1

/* The descriptor's ambi_parameter. */
#define AMBI_ENTRY_VALUE_(k, n, d, ...)                                                                  \
    {#d, AMBI_PARAMETER_VALUE, __builtin_offsetof(ambi_collected_##k, ambi_p##n), sizeof(ambi_type##n##_##k), \
     _Alignof(ambi_type##n##_##k), 0, 0, 0, 0, 0, 0},
#define AMBI_ENTRY_ACCUMULATOR_(k, n, T, name, kind, count, is_array, identity, combine)                 \
    {#T " " #name, kind(AMBI_PARAMETER_), __builtin_offsetof(ambi_collected_##k, ambi_p##n),             \
     (size_t)count * sizeof(T), _Alignof(T), count, is_array, kind(AMBI_NAMES_OF_)(identity, combine),   \
     ambi_clear##n##_##k, ambi_merge##n##_##k},

/* The launch function's parameters. It takes any pointer, of any qualifiers: ambi_for_each has checked the type. */
#define AMBI_TAKE_VALUE_(k, n, ...)                                                                      \
    , __typeof__(*_Generic((ambi_type##n##_##k *)0, void **: (const volatile void **)0,                  \
                           default: (ambi_type##n##_##k *)0)) ambi_p##n
#define AMBI_TAKE_ACCUMULATOR_(k, n, ...) , const volatile void *ambi_p##n

#define AMBI_PACK_VALUE_(k, n, ...)                                                                      \
    __builtin_memcpy((char *)&ambi_a + __builtin_offsetof(ambi_collected_##k, ambi_p##n), (const void *)&ambi_p##n, \
                     sizeof(__typeof__(ambi_p##n)));
#define AMBI_PACK_ACCUMULATOR_ AMBI_PACK_VALUE_

/* NOLINTEND */
/* clang-format on */

#endif
