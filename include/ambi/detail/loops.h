/* The host's builds of a kernel's loop. See macros.h; src/host/loops.c chooses among them.
 *
 * There are two promises, each on builds that run only when it is true: `restrict`, and that iterations are
 * independent. The second also lets a compiler share a body's local arrays between iterations, and reorder accesses
 * within one, so src/host/independence.c keeps it to kernels that have nothing of the kind. Under gcc it comes with
 * the first, without which gcc vectorises every repeat of a gather in an unrolled loop, and can take minutes. Under
 * clang it stands alone, since nothing else lets clang vectorise a launch that updates an array in place. */
#ifndef AMBI_DETAIL_LOOPS_H
#define AMBI_DETAIL_LOOPS_H

#include <ambi/abi/descriptor.h>
#include <ambi/detail/compiler.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* A view of a block of memory in which each of the first 64 words is a `restrict` pointer. It reaches the pointers in
 * struct arguments too. A word that is not used as a pointer promises nothing. */
#define AMBI_EIGHT_WORDS_(w) void *__restrict w##0, *__restrict w##1, *__restrict w##2, *__restrict w##3, \
                                  *__restrict w##4, *__restrict w##5, *__restrict w##6, *__restrict w##7;
struct ambi_words_ {
    AMBI_EIGHT_WORDS_(ambi_a) AMBI_EIGHT_WORDS_(ambi_b) AMBI_EIGHT_WORDS_(ambi_c) AMBI_EIGHT_WORDS_(ambi_d)
    AMBI_EIGHT_WORDS_(ambi_e) AMBI_EIGHT_WORDS_(ambi_f) AMBI_EIGHT_WORDS_(ambi_g) AMBI_EIGHT_WORDS_(ambi_h)
    void *ambi_rest[AMBI_MAX_PARAMETER_BYTES / sizeof(void *) - 64];
};

/* The same view of an ambi_span, and of its accumulators' lanes, which nothing else overlaps in any launch. */
struct ambi_span_words_ {
    AMBI_EIGHT_WORDS_(ambi_a)
    void *__restrict ambi_b0, *__restrict ambi_b1;
    const struct ambi_words_ *__restrict ambi_partials;
    void *__restrict ambi_b3;
};

/* An ambi_span, with names that no macro of the user's can change. */
struct __attribute__((__may_alias__)) ambi_span_ {
    int64_t ambi_begin[AMBI_MAX_RANK], ambi_end[AMBI_MAX_RANK], ambi_first[AMBI_MAX_RANK], ambi_count;
    void *const *ambi_partials;
    int64_t ambi_lane;
};
_Static_assert(__builtin_offsetof(struct ambi_span_, ambi_lane) == __builtin_offsetof(ambi_span, lane), "");

/* The type of a loop's second parameter. It differs from ambi_loop's only in what it points to. */
#ifdef __clang__
#define AMBI_SPAN_ const ambi_span *
#else
#define AMBI_SPAN_ const struct ambi_span_words_ *__restrict
#endif

/* The values are read where they lie. In a copy, gcc would lose the `restrict` of an array of pointers. */
#define AMBI_LOOP_START_(k, each, list)                                                           \
    const ambi_collected_##k *const ambi_a = (const ambi_collected_##k *)(const void *)ambi_given; \
    ambi_collected_##k ambi_lanes;                                                                \
    const struct ambi_span_ ambi_s = *(const struct ambi_span_ *)(const void *)ambi_where;        \
    __attribute__((__unused__)) void *const *ambi_partials = ambi_s.ambi_partials;                \
    int64_t ambi_i0 = ambi_s.ambi_first[0], ambi_i1 = ambi_s.ambi_first[1], ambi_i2 = ambi_s.ambi_first[2]; \
    int64_t ambi_lane = ambi_s.ambi_lane;

#define AMBI_NEXT_ROW_(rank)                                                                      \
    if (rank > 1 && ambi_i2 == ambi_s.ambi_end[2]) {                                              \
        ambi_i2 = ambi_s.ambi_begin[2];                                                           \
        if (++ambi_i1 == ambi_s.ambi_end[1] && rank > 2) { ambi_i1 = ambi_s.ambi_begin[1]; ambi_i0++; } \
    }

/* One item after another. Whole rows have a loop of their own, which matters when they are short. The empty asm saves
 * the compiler the time of vectorising it, and has colons so that it clobbers no memory. The copy of the arguments
 * keeps them from being loaded again for each row. */
#define AMBI_STEPWISE_(k, rank, each, list)                                                       \
    AMBI_KERNEL_CODE_ AMBI_FLATTEN_(k) static void ambi_stepwise_##k(const void *__restrict ambi_from_caller, const ambi_span *ambi_where) { \
        const ambi_collected_##k ambi_values = *(const ambi_collected_##k *)ambi_from_caller, *const ambi_given = &ambi_values; \
        AMBI_LOOP_START_(k, each, list)                                                           \
        AMBI_PASS_(AMBI_BIND_, k, each, list)                                                     \
        for (int64_t ambi_left = ambi_s.ambi_count; ambi_left > 0;) {                             \
            const int64_t ambi_from = ambi_i2, ambi_room = ambi_s.ambi_end[2] - ambi_i2;          \
            const int64_t ambi_n = ambi_room < ambi_left ? ambi_room : ambi_left;                 \
            int64_t ambi_rows = rank > 1 && ambi_from == ambi_s.ambi_begin[2] && ambi_n == ambi_room ? ambi_left / ambi_n : 1; \
            if (ambi_rows > ambi_s.ambi_end[1] - ambi_i1) ambi_rows = ambi_s.ambi_end[1] - ambi_i1; \
            ambi_left -= ambi_rows * ambi_n;                                                      \
            const int64_t ambi_last = ambi_i1 + ambi_rows - 1;                                    \
            for (;; ambi_i1++) {                                                                  \
                for (ambi_counter_##k ambi_i = (ambi_counter_##k)ambi_from;; ambi_i = (ambi_counter_##k)(ambi_i + 1)) { \
                    __asm__ __volatile__("" : :);                                                 \
                    ambi_step_##k(ambi_a, &ambi_lanes, ambi_lane, ambi_i0, ambi_i1, ambi_i);      \
                    ambi_lane = (ambi_lane + 1) & (AMBI_LANES - 1);                               \
                    if (ambi_i == (ambi_counter_##k)(ambi_from + ambi_n - 1)) break;               \
                }                                                                                 \
                if (ambi_i1 == ambi_last) break;                                                  \
            }                                                                                     \
            ambi_i2 += ambi_n;                                                                    \
            AMBI_NEXT_ROW_(rank)                                                                  \
        }                                                                                         \
    }

/* The loops for the vectoriser. gcc needs the inner one to count in the index's own type. */
#define AMBI_WALK_(pragma, k, rank, folds)                                                        \
    for (int64_t ambi_left = ambi_s.ambi_count; ambi_left > 0;) {                                 \
        int64_t ambi_n = ambi_s.ambi_end[2] - ambi_i2, ambi_l = ambi_lane;                        \
        if (rank == 1 || ambi_n > ambi_left) ambi_n = ambi_left;                                  \
        if (folds && ambi_n > AMBI_LANES - ambi_lane) ambi_n = AMBI_LANES - ambi_lane;            \
        const ambi_counter_##k ambi_stop = (ambi_counter_##k)(ambi_i2 + ambi_n);                    \
        pragma()                                                                                  \
        for (ambi_counter_##k ambi_i = (ambi_counter_##k)ambi_i2; ambi_i < ambi_stop; ambi_i = (ambi_counter_##k)(ambi_i + 1)) \
            ambi_step_##k(ambi_a, &ambi_lanes, ambi_l++, ambi_i0, ambi_i1, ambi_i);               \
        ambi_lane = (ambi_lane + ambi_n) & (AMBI_LANES - 1);                                      \
        ambi_left -= ambi_n;                                                                      \
        ambi_i2 += ambi_n;                                                                        \
        AMBI_NEXT_ROW_(rank)                                                                      \
    }

#define AMBI_ROWS_AS_(target, function, Arguments, pragma, k, rank, folds, each, list)            \
    target AMBI_VECTOR_CODE_ AMBI_FLATTEN_(k) static void function(const Arguments *__restrict ambi_given, AMBI_SPAN_ ambi_where) { \
        AMBI_LOOP_START_(k, each, list)                                                           \
        AMBI_PASS_(AMBI_BIND_, k, each, list)                                                     \
        AMBI_WALK_(pragma, k, rank, folds)                                                        \
    }
#define AMBI_ROWS_(target, function, ...) AMBI_ROWS_AS_(target, function, void, AMBI_ITEM_LOOP_, __VA_ARGS__)
#define AMBI_INDEPENDENT_ROWS_(target, function, ...) \
    AMBI_MAY_STAY_SCALAR_ AMBI_ROWS_AS_(target, function, AMBI_INDEPENDENT_BLOCK_, AMBI_INDEPENDENT_LOOP_, __VA_ARGS__)

#ifndef __clang__
#define AMBI_INDEPENDENT_BLOCK_ struct ambi_words_
#define AMBI_DISJOINT_ROWS_(target, function, ...) AMBI_ROWS_AS_(target, function, struct ambi_words_, AMBI_ITEM_LOOP_, __VA_ARGS__)
#else
#define AMBI_INDEPENDENT_BLOCK_ void

/* clang heeds `restrict` only on parameters. So the block, with each accumulator's lanes in its place, is passed as its
 * first 64 words, and put together again. The optimiser drops the words that a kernel lacks. */
#define AMBI_DISJOINT_ROWS_(target, function, k, rank, folds, each, list)                         \
    target __attribute__((__noinline__)) AMBI_FLATTEN_(k) static void function##_(                \
        const ambi_collected_##k *__restrict ambi_block, const ambi_span *__restrict ambi_where   \
        AMBI_EACH_WORD_(AMBI_TAKE_WORD_)) {                                                       \
        union { ambi_collected_##k ambi_values; void *ambi_words[64]; } ambi_u;                   \
        const void *const ambi_given = &ambi_u;                                                   \
        __builtin_memcpy(&ambi_u, ambi_block, sizeof *ambi_block);                                \
        AMBI_EACH_WORD_(AMBI_PUT_WORD_)                                                           \
        AMBI_LOOP_START_(k, each, list)                                                           \
        AMBI_PASS_(AMBI_REBIND_, k, each, list)                                                   \
        AMBI_WALK_(AMBI_ITEM_LOOP_, k, rank, folds)                                               \
    }                                                                                             \
    static void function(const void *ambi_given, const ambi_span *ambi_where) {                   \
        ambi_collected_##k ambi_lanes, *const ambi_block = &ambi_lanes;                           \
        __attribute__((__unused__)) void *const *ambi_partials = ((const struct ambi_span_ *)(const void *)ambi_where)->ambi_partials; \
        __builtin_memcpy(ambi_block, ambi_given, sizeof *ambi_block);                             \
        AMBI_PASS_(AMBI_BIND_, k, each, list)                                                     \
        function##_(ambi_block, ambi_where AMBI_EACH_WORD_(AMBI_GIVE_WORD_));                     \
    }
#define AMBI_REBIND_VALUE_(...)
#define AMBI_REBIND_ACCUMULATOR_(k, n, ...) ambi_lanes.ambi_p##n = ambi_a->ambi_p##n;

typedef void *ambi_word_ __attribute__((__may_alias__, __aligned__(1)));
#define AMBI_HAS_WORD_(n) (0##n < sizeof *ambi_block / sizeof(void *))
#define AMBI_TAKE_WORD_(n) , void *__restrict ambi_w##n
#define AMBI_PUT_WORD_(n) if (AMBI_HAS_WORD_(n)) ambi_u.ambi_words[0##n] = ambi_w##n;
#define AMBI_GIVE_WORD_(n) , AMBI_HAS_WORD_(n) ? ((ambi_word_ *)(void *)ambi_block)[0##n] : 0
#define AMBI_EIGHT_(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) /* In octal. */
#define AMBI_EACH_WORD_(f) AMBI_EIGHT_(f, 0) AMBI_EIGHT_(f, 1) AMBI_EIGHT_(f, 2) AMBI_EIGHT_(f, 3) \
                           AMBI_EIGHT_(f, 4) AMBI_EIGHT_(f, 5) AMBI_EIGHT_(f, 6) AMBI_EIGHT_(f, 7)
#endif

/* `flatten` inlines a whole call tree, which may be exponentially larger than its text. Only ambicc knows its size. */
#if defined(AMBI_WRAPPED_) && !defined(AMBI_SYNTAX_ONLY_)
#define AMBI_FLATTEN_(k) __attribute__((AMBI_INLINING_, AMBI_INLINING_OF_##k))
#else
#define AMBI_FLATTEN_(k) __attribute__((AMBI_INLINING_))
#endif

/* The vectorised builds, and their places in the descriptor's three tables. Each takes about as long to compile as the
 * same loop under OpenMP, so on x86-64 there is none for processors without AVX2, and only one for independence. */
#define AMBI_LOOP_(function) (ambi_loop *)function
#if !defined(__OPTIMIZE__) || defined(AMBI_STAYS_STEPWISE_)
#define AMBI_VECTOR_LOOPS_ AMBI_NOTHING_
#define AMBI_INDEPENDENT_NAMES_(k) 0
#define AMBI_VECTOR_NAMES_(k) 0
#define AMBI_DISJOINT_NAMES_(k) 0
#elif defined(__x86_64__)
#define AMBI_AVX2_ __attribute__((__target__("avx2,fma,bmi,bmi2")))
#define AMBI_AVX512_ __attribute__((__target__("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq")))
#define AMBI_VECTOR_LOOPS_(k, ...)                                                                \
    AMBI_INDEPENDENT_ROWS_(AMBI_AVX2_, ambi_independent_avx2_##k, k, __VA_ARGS__)                 \
    AMBI_ROWS_(AMBI_AVX2_, ambi_avx2_##k, k, __VA_ARGS__)                                         \
    AMBI_ROWS_(AMBI_AVX512_, ambi_avx512_##k, k, __VA_ARGS__)                                     \
    AMBI_DISJOINT_ROWS_(AMBI_AVX2_, ambi_disjoint_avx2_##k, k, __VA_ARGS__)                       \
    AMBI_DISJOINT_ROWS_(AMBI_AVX512_, ambi_disjoint_avx512_##k, k, __VA_ARGS__)
#define AMBI_INDEPENDENT_NAMES_(k) 0, 0, AMBI_LOOP_(ambi_independent_avx2_##k)
#define AMBI_VECTOR_NAMES_(k) 0, AMBI_LOOP_(ambi_avx2_##k), AMBI_LOOP_(ambi_avx512_##k)
#define AMBI_DISJOINT_NAMES_(k) 0, 0, AMBI_LOOP_(ambi_disjoint_avx2_##k), AMBI_LOOP_(ambi_disjoint_avx512_##k)
#else
#define AMBI_VECTOR_LOOPS_(k, ...)                                                                \
    AMBI_INDEPENDENT_ROWS_(, ambi_independent_base_##k, k, __VA_ARGS__)                           \
    AMBI_ROWS_(, ambi_base_##k, k, __VA_ARGS__)                                                   \
    AMBI_DISJOINT_ROWS_(, ambi_disjoint_base_##k, k, __VA_ARGS__)
#define AMBI_INDEPENDENT_NAMES_(k) 0, AMBI_LOOP_(ambi_independent_base_##k)
#define AMBI_VECTOR_NAMES_(k) AMBI_LOOP_(ambi_base_##k)
#define AMBI_DISJOINT_NAMES_(k) 0, AMBI_LOOP_(ambi_disjoint_base_##k)
#endif

#define AMBI_LOOPS_(k, rank, folds, each, list) \
    AMBI_STEPWISE_(k, rank, each, list) AMBI_VECTOR_LOOPS_(k, rank, folds, each, list)
#define AMBI_LOOP_TABLE_(k) {ambi_stepwise_##k, AMBI_VECTOR_NAMES_(k)}
#define AMBI_DISJOINT_TABLE_(k) {AMBI_DISJOINT_NAMES_(k)}, {AMBI_INDEPENDENT_NAMES_(k)}

/* NOLINTEND */
/* clang-format on */

#endif
