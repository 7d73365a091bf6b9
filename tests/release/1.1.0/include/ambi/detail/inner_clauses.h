/* What AMBI_FOR's accumulators do at each stage of the loop: START and FINISH, ENTER and LEAVE round each iteration,
 * and FLUSH between chunks. See inner.h, whose variables they use. A scalar is treated as an array of one element. */
#ifndef AMBI_DETAIL_INNER_CLAUSES_H
#define AMBI_DETAIL_INNER_CLAUSES_H

#include <ambi/detail/lists.h>
#include <ambi/detail/parameters.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_ONCE_(id, ...) for (__VA_ARGS__; ambi_go##id; ambi_go##id = 0)
#define AMBI_DO_(...) __extension__({ __VA_ARGS__ })

/* AMBI_VECTOR_LOOP_ stops gcc from unrolling a short loop before its vectoriser has seen it. */
#if !defined(__OPTIMIZE__) || defined(AMBI_SCANNING_)
#define AMBI_UNROLLED_
#define AMBI_VECTOR_LOOP_
#elif defined(__clang__)
#define AMBI_UNROLLED_ _Pragma("unroll")
#define AMBI_VECTOR_LOOP_
#else
#define AMBI_UNROLLED_ _Pragma("GCC unroll 3")
#define AMBI_VECTOR_LOOP_ _Pragma("GCC unroll 1")
#endif

/* gcc would warn of the mode that runs all 32 lanes over a shorter array, though it never runs. The user's statement
 * comes after the macro, so nothing can turn the warning on again. */
#if defined(__OPTIMIZE__) && !defined(AMBI_SCANNING_) && !defined(__clang__)
#define AMBI_MAY_BE_SHORT_ _Pragma("GCC diagnostic ignored \"-Waggressive-loop-optimizations\"")
#else
#define AMBI_MAY_BE_SHORT_
#endif

/* ---- Declaring ---- */

#define AMBI_TAG_OF_SUM(name, identity, combine) ((void)"ambi sum", &(name))
#define AMBI_TAG_OF_MIN(name, identity, combine) ((void)"ambi min", &(name))
#define AMBI_TAG_OF_MAX(name, identity, combine) ((void)"ambi max", &(name))
#define AMBI_TAG_OF_COMBINE(name, identity, combine) ((void)"ambi combine", (void)(identity), (void)(combine), &(name))

#define AMBI_DEMANDS_OF_SUM(...)
#define AMBI_DEMANDS_OF_MIN(T, ...) \
    AMBI_REQUIRE_(sizeof(T) <= 8, ambi_slip_wide_, "ambi: AMBI_MIN and AMBI_MAX take at most 64 bits; use AMBI_COMBINE")
#define AMBI_DEMANDS_OF_MAX AMBI_DEMANDS_OF_MIN
#define AMBI_DEMANDS_OF_COMBINE(T, identity, combine)                                             \
    AMBI_REQUIRE_(_Generic(identity, __typeof__(T) (*)(void): 1, default: 0) &&                   \
                  _Generic(combine, __typeof__(T) (*)(T, T): 1, default: 0), ambi_slip_combine_,  \
                  "ambi: AMBI_COMBINE takes two functions, `T identity(void)` and then `T combine(T, T)`")

/* What fails that demand brings no more errors. */
#define AMBI_FITTING_(function, T, parameters) \
    _Generic(function, __typeof__(T) (*) parameters: function, default: (__typeof__(T) (*) parameters)0)

#define AMBI_WHOLE_0(T, count) __typeof__(T) *
#define AMBI_WHOLE_1(T, count) __typeof__(T) (*)[count]
#define AMBI_WHOLE_TEXT_0(T, count) "a variable of type " #T
#define AMBI_WHOLE_TEXT_1(T, count) "an array of " #count " elements of type " #T

#define AMBI_UNFIT_(name, wanted) "ambi: in AMBI_FOR, `" name "` must be " wanted ", declared before the loop"

/* clang quotes every line of a macro's call in its messages, so these are short. */
#define AMBI_TAGGED_(T, name, kind, identity, combine) \
    kind(AMBI_DEMANDS_OF_)(T, identity, combine) __auto_type ambi_named = kind(AMBI_TAG_OF_)(name, identity, combine);
#define AMBI_FITS_(T, text, count, is_array) \
    _Static_assert(_Generic(ambi_named, AMBI_WHOLE_##is_array(T, count): 1, default: 0), AMBI_UNFIT_(text, AMBI_WHOLE_TEXT_##is_array(T, count)));
#define AMBI_OWN_(T, ...) AMBI_DO_(__VA_ARGS__ (__typeof__(T) *)(void *)ambi_named;)

/* ambi_own points to the variable, and ambi_old holds its value from before the loop. */
#define AMBI_LANES_ACCUMULATOR_(id, n, T, name, kind, count, is_array, identity, combine)         \
    AMBI_ONCE_(id, __typeof__(T) *const ambi_own##n##_##id = AMBI_OWN_(T, AMBI_TAGGED_(T, name, kind, identity, combine) AMBI_FITS_(T, #name, count, is_array))) \
    AMBI_ONCE_(id, __typeof__(kind(AMBI_IF_RESTARTS_)(AMBI_KEY_((T)0, 0), T))                     \
                   ambi_old##n##_##id[AMBI_LANE_ROOM_(T, kind, count, is_array) / 32], \
                   ambi_parts##n##_##id[AMBI_LANE_ROOM_(T, kind, count, is_array)], \
                   ambi_totals##n##_##id[AMBI_LANE_ROOM_(T, kind, count, is_array)])
#define AMBI_LANE_ROOM_(T, kind, count, is_array) (is_array && kind(AMBI_IS_EXACT_)(T) ? 32 : 32 * count)

/* Whether no order of folding can change the result. */
#define AMBI_IS_EXACT_SUM(T) _Generic((T)0 + 0LL, long long: 1, unsigned long long: 1, default: 0)
#define AMBI_IS_EXACT_MIN(T) 1
#define AMBI_IS_EXACT_MAX(T) 1
#define AMBI_IS_EXACT_COMBINE(T) 0
#define AMBI_ALL_EXACT_ACCUMULATOR_(id, n, T, name, kind, ...) & kind(AMBI_IS_EXACT_)(T)

/* Runs a stage for each element of each clause. Integer sums stay in place, unless the loop has lanes anyway and they
 * are cheap to copy. The lanes of one element lie side by side, unless copying the elements is what counts. */
#define AMBI_STAGE_(stage, id, each, list) AMBI_DO_(AMBI_PASS_(AMBI_STAGE_OF_, (stage, id), each, list) (void)0;)
#define AMBI_STAGE_OF_ACCUMULATOR_(context, ...) AMBI_STAGE_OPEN_(AMBI_OPEN_ context, __VA_ARGS__)
#define AMBI_STAGE_OPEN_(...) AMBI_STAGE_FOR_(__VA_ARGS__)
#define AMBI_STAGE_FOR_(stage, id, n, T, name, kind, count, is_array, identity, combine)          \
    kind(AMBI_IF_RESTARTS_)(, if (!kind(AMBI_IS_EXACT_)(T) || !(is_array || ambi_exact##id)))     \
    AMBI_ELEMENTS_##is_array(count) {                                                             \
        __attribute__((__unused__)) const size_t ambi_stride = count > 8 ? count : 1,             \
                                                 ambi_first = AMBI_ELEMENT_##is_array * (count > 8 ? 1 : 32); \
        kind(AMBI_IF_RESTARTS_)(stage##EXTREME_, stage##OTHER_)(                                  \
            id, kind, T, AMBI_FITTING_(combine, T, (T, T)), kind(AMBI_IDENTITY_OF_)(T, AMBI_FITTING_(identity, T, (void))), \
            ambi_own##n##_##id[AMBI_ELEMENT_##is_array],                                          \
            ambi_old##n##_##id[AMBI_ELEMENT_##is_array], ambi_parts##n##_##id, ambi_totals##n##_##id) \
    }
#define AMBI_ELEMENTS_0(count)
#define AMBI_ELEMENTS_1(count) for (size_t ambi_e = 0; ambi_e < (size_t)count; ambi_e++)
#define AMBI_ELEMENT_0 0U
#define AMBI_ELEMENT_1 ambi_e

#define AMBI_LANE_(lanes, lane) lanes[ambi_first + ambi_stride * (lane)]
#define AMBI_EACH_LANE_(count) AMBI_VECTOR_LOOP_ for (size_t ambi_l = 0; ambi_l < (count); ambi_l++)
#define AMBI_HAS_LANES_(id) (ambi_long##id || ambi_nested##id)

/* ---- Sums and combinations, in the fixed order ---- */

#define AMBI_MERGE_INTO_(kind, T, combine, to, from) to = kind(AMBI_MERGE_OF_)(T, combine, to, from)

#define AMBI_START_OTHER_(id, kind, T, combine, identity, own, old, parts, totals)                \
    old = own;                                                                                    \
    if (AMBI_HAS_LANES_(id)) AMBI_EACH_LANE_(32) AMBI_LANE_(parts, ambi_l) = AMBI_LANE_(totals, ambi_l) = identity;

#define AMBI_ENTER_OTHER_(id, kind, T, combine, identity, own, old, parts, totals)                \
    if (ambi_mode##id == AMBI_DIRECT_) own = identity;                                            \
    else own = AMBI_LANE_(parts, ambi_lane##id);

#define AMBI_LEAVE_OTHER_(id, kind, T, combine, identity, own, old, parts, totals)                \
    if (ambi_mode##id == AMBI_DIRECT_) AMBI_MERGE_INTO_(kind, T, combine, old, own);              \
    else AMBI_LANE_(parts, ambi_lane##id) = own;

#define AMBI_FLUSH_OTHER_(id, kind, T, combine, identity, own, old, parts, totals)                \
    AMBI_EACH_LANE_(32) {                                                                         \
        AMBI_MERGE_INTO_(kind, T, combine, AMBI_LANE_(totals, ambi_l), AMBI_LANE_(parts, ambi_l)); \
        AMBI_LANE_(parts, ambi_l) = identity;                                                     \
    }

#define AMBI_HALVE_(kind, T, combine, from, half)                                                 \
    __typeof__(T) ambi_level##half[half];                                                         \
    AMBI_EACH_LANE_(half) ambi_level##half[ambi_l] = kind(AMBI_MERGE_OF_)(T, combine, from[ambi_l], from[ambi_l + half]);
#define AMBI_FINISH_OTHER_(id, kind, T, combine, identity, own, old, parts, totals)               \
    if (ambi_long##id) {                                                                          \
        __typeof__(T) ambi_level32[32];                                                           \
        AMBI_EACH_LANE_(32)                                                                       \
            ambi_level32[ambi_l] = kind(AMBI_MERGE_OF_)(T, combine, AMBI_LANE_(totals, ambi_l), AMBI_LANE_(parts, ambi_l)); \
        AMBI_HALVE_(kind, T, combine, ambi_level32, 16)                                           \
        AMBI_HALVE_(kind, T, combine, ambi_level16, 8)                                            \
        AMBI_HALVE_(kind, T, combine, ambi_level8, 4)                                             \
        AMBI_MERGE_INTO_(kind, T, combine, ambi_level4[0], ambi_level4[2]);                       \
        AMBI_MERGE_INTO_(kind, T, combine, ambi_level4[1], ambi_level4[3]);                       \
        AMBI_MERGE_INTO_(kind, T, combine, ambi_level4[0], ambi_level4[1]);                       \
        AMBI_MERGE_INTO_(kind, T, combine, old, ambi_level4[0]);                                  \
    } else if (ambi_nested##id) {                                                                 \
        AMBI_EACH_LANE_(ambi_trips##id) AMBI_MERGE_INTO_(kind, T, combine, old, AMBI_LANE_(parts, ambi_l)); \
    }                                                                                             \
    own = old;

/* ---- Minima and maxima, as those of integer keys, which compilers vectorise in any order ---- */

/* A key orders reals as ambi_min does, with -0 below +0. NaN gets the key of `ambi_none`. The map is its own inverse. */
#define AMBI_KEYS_(T, Key, Bits, suffix, infinity)                                                \
    AMBI_ALWAYS_INLINE_ Key ambi_flip_##suffix(Key ambi_x) {                                      \
        return ambi_x ^ (Key)((Bits)(ambi_x >> (8 * sizeof(Key) - 1)) >> 1);                      \
    }                                                                                             \
    AMBI_ALWAYS_INLINE_ Key ambi_key_##suffix(T ambi_value, T ambi_none) {                        \
        union { T ambi_real; Key ambi_bits; } ambi_x = {ambi_value}, ambi_y = {ambi_none};        \
        return ambi_flip_##suffix((Key)((Bits)ambi_x.ambi_bits << 1 >> 1) > infinity ? ambi_y.ambi_bits : ambi_x.ambi_bits); \
    }                                                                                             \
    AMBI_ALWAYS_INLINE_ T ambi_keyed_##suffix(Key ambi_key) {                                     \
        union { Key ambi_bits; T ambi_real; } ambi_x = {ambi_flip_##suffix(ambi_key)};            \
        return ambi_x.ambi_real;                                                                  \
    }
AMBI_KEYS_(float, int32_t, uint32_t, f_, 0x7f800000)
AMBI_KEYS_(double, int64_t, uint64_t, d_, 0x7ff0000000000000)
#define AMBI_KEY_(value, none) \
    _Generic(value, float: ambi_key_f_((float)(value), (float)(none)), double: ambi_key_d_((double)(value), (double)(none)), default: value)
#define AMBI_KEYED_(like, key) _Generic(like, float: ambi_keyed_f_((int32_t)key), double: ambi_keyed_d_((int64_t)key), default: key)

#define AMBI_BEYOND_MIN <
#define AMBI_BEYOND_MAX >
#define AMBI_KEEP_(kind, to, key) to = key kind(AMBI_BEYOND_) to ? key : to;

/* The first total holds the identity's key. gcc makes many branches of a comparison with an infinity that it knows. */
#define AMBI_START_EXTREME_(id, kind, T, combine, identity, own, old, parts, totals)              \
    __typeof__(old) ambi_none = AMBI_KEY_(identity, 0);                                           \
    if (!AMBI_IS_EXACT_SUM(T)) __asm__("" : "+r"(ambi_none));                                     \
    totals[0] = ambi_none;                                                                        \
    old = AMBI_KEY_(own, identity);                                                               \
    if (AMBI_HAS_LANES_(id)) AMBI_EACH_LANE_(32) parts[ambi_l] = old;

#define AMBI_ENTER_EXTREME_(id, kind, T, combine, identity, own, old, parts, totals) own = AMBI_KEYED_(own, totals[0]);

#define AMBI_LEAVE_EXTREME_(id, kind, T, combine, identity, own, old, parts, totals)              \
    const __typeof__(old) ambi_key = AMBI_KEY_(own, AMBI_KEYED_(own, totals[0]));                 \
    if (ambi_mode##id == AMBI_DIRECT_) AMBI_KEEP_(kind, old, ambi_key)                            \
    else AMBI_KEEP_(kind, parts[ambi_lane##id], ambi_key)

#define AMBI_FLUSH_EXTREME_(...)

#define AMBI_FINISH_EXTREME_(id, kind, T, combine, identity, own, old, parts, totals)             \
    if (AMBI_HAS_LANES_(id)) AMBI_EACH_LANE_(32) AMBI_KEEP_(kind, old, parts[ambi_l])             \
    own = AMBI_KEYED_(own, old);

/* NOLINTEND */
/* clang-format on */

#endif
