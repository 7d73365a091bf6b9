/* AMBI_FOR on the host: a run of `for` headers before the user's statement. See macros.h, and docs/inner-loops.md for
 * the order of folding.
 *
 * The front end sees only the expansion, so this much of it is ABI. It skips all else, which may change freely.
 *
 *   for (ambi_for_1_ ...)                       the first header; the number is the version of this form
 *   ((void)"ambi begin", BEGIN)                 each of these stands once, anywhere in the later headers
 *   ((void)"ambi end", END)
 *   ((void)"ambi sum", &(NAME))                 for a clause; likewise "ambi min" and "ambi max"
 *   ((void)"ambi combine", (void)(IDENTITY), (void)(COMBINE), &(NAME))
 *   for (INDEX = ((void)"ambi index", ...)...)  the last header, which starts with the index's declaration
 *
 * Most headers run once, and only declare something. The last clears ambi_go, and sets it again unless the statement
 * breaks out. An accumulator's variable takes its lane's value before each iteration, and gives it back after. So a
 * loop over the lanes carries nothing from one iteration to the next, and needs no promise to be vectorised. */
#ifndef AMBI_DETAIL_INNER_H
#define AMBI_DETAIL_INNER_H

#include <ambi/detail/inner_clauses.h>

typedef int ambi_for_1_;

/* A loop with accumulators hides this with a larger one, and so tells the loops in it that they are nested. */
struct ambi_nest_ {
    char ambi_depth;
};

#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* ---- The form of the arguments. `id` makes the names differ from those of any loop round this one ---- */

#define AMBI_INNER_(id, ...) AMBI_INNER_BY_(AMBI_INNER_FORM_(__VA_ARGS__), id, __VA_ARGS__)
#define AMBI_INNER_BY_(...) AMBI_INNER_CALL_(__VA_ARGS__)
#define AMBI_INNER_CALL_(macro, ...) macro(__VA_ARGS__)
#define AMBI_INNER_FORM_(...) AMBI_INNER_PICK_(__VA_ARGS__, AMBI_INNER_WITH_(8), AMBI_INNER_WITH_(7), AMBI_INNER_WITH_(6), \
    AMBI_INNER_WITH_(5), AMBI_INNER_WITH_(4), AMBI_INNER_WITH_(3), AMBI_INNER_WITH_(2), AMBI_INNER_WITH_(1),               \
    (AMBI_A_COUNT_, AMBI_INNER_PLAIN_, ~), (AMBI_A_COUNT_, AMBI_INNER_SLIP_, AMBI_INNER_FEW_),                             \
    (AMBI_A_COUNT_, AMBI_INNER_ONE_, AMBI_INNER_FEW_), ~)
#define AMBI_INNER_WITH_(n) (AMBI_A_COUNT_, AMBI_INNER_CLAUSES_, AMBI_EACH_##n##_)
#define AMBI_INNER_FEW_ "takes an index, a first value and an end, as in AMBI_FOR(int j, 0, n)"
#define AMBI_INNER_PICK_(d, b, e, c1, c2, c3, c4, c5, c6, c7, c8, next, ...) AMBI_INNER_OPEN_(AMBI_PARAMETER_(next))
#define AMBI_INNER_OPEN_(tuple) AMBI_INNER_SORTED_(AMBI_OPEN_ tuple)
#define AMBI_INNER_SORTED_(...) AMBI_INNER_SORT_(__VA_ARGS__)
#define AMBI_INNER_SORT_(sort, ...) sort(AMBI_12TH_IS_)(__VA_ARGS__)
#define AMBI_12TH_IS_COUNT_(macro, detail) macro, detail
#define AMBI_12TH_IS_VALUE_(...) AMBI_INNER_SLIP_, "has more than 8 accumulators; gather some in an AMBI_SUM_N or AMBI_COMBINE"
#define AMBI_12TH_IS_ACCUMULATOR_ AMBI_12TH_IS_VALUE_

/* A clause is an accumulator's tuple. Anything else is taken for a step. */
#define AMBI_INNER_CLAUSES_(each, id, d, begin, end, ...)                                         \
    AMBI_SECOND_OF_(~ AMBI_PASS_(AMBI_STRAY_, id, each, (__VA_ARGS__)), AMBI_INNER_FOLDING_, ~)(each, id, d, begin, end, (__VA_ARGS__))
#define AMBI_STRAY_ACCUMULATOR_(...)
#define AMBI_STRAY_VALUE_(...) , AMBI_INNER_STEP_,
#define AMBI_INNER_STEP_(each, id, d, ...) \
    AMBI_INNER_SLIP_("has no step; only accumulators such as AMBI_SUM(double, total) may follow the end", id, d, ~)

/* The index is still declared, so that the statement adds no errors. One argument is taken for the header of C's for. */
#define AMBI_INNER_SLIP_(message, id, d, ...) AMBI_INNER_ONE_(message, id, d;;)
#define AMBI_INNER_ONE_(message, id, header) \
    for (; sizeof(struct { _Static_assert(0, "ambi: AMBI_FOR " message); int ambi_member; });) for (header)

/* ---- The loops ---- */

/* ambi_at counts to ambi_stop in the index's promoted type. The first test is the one that C's loop would make. With
 * `volatile`, an index that lacks a type is still a declaration, and brings few more errors. */
#define AMBI_INNER_BOUNDS_(id, d, begin, end)                                                     \
    AMBI_ONCE_(id, ambi_for_1_ ambi_go##id = AMBI_DO_(                                            \
        AMBI_REQUIRE_(__builtin_strchr(#d, '=') == 0, ambi_slip_start_, "ambi: AMBI_FOR " AMBI_INNER_FEW_) \
        AMBI_REQUIRE_(__builtin_strchr(#d, ' ') != 0 || __builtin_strchr(#d, ')') != 0, ambi_slip_inner_, \
                      "ambi: the index of AMBI_FOR needs a type, as in `int j`") 1;))             \
    AMBI_ONCE_(id, __typeof__(((struct { volatile d, *ambi_base; } *)0)->ambi_base) ambi_index##id __attribute__((__unused__))) \
    AMBI_ONCE_(id, __typeof__(+*ambi_index##id) ambi_at##id = (AMBI_INDEX_OF_(id))((void)"ambi begin", +(begin)), ambi_once##id, ambi_stop##id = AMBI_DO_( \
        __auto_type ambi_end##id = ((void)"ambi end", +(end));                                    \
        AMBI_REQUIRE_(AMBI_IS_INTEGER_(*ambi_index##id) && sizeof(*ambi_index##id) <= 8 && AMBI_IS_INTEGER_(ambi_end##id), \
                      ambi_slip_bounds_, "ambi: the index and the end of AMBI_FOR must be integers") \
        typedef __typeof__((__typeof__(ambi_at##id))0 + (__typeof__(ambi_end##id))0) ambi_common##id; \
        (ambi_common##id)ambi_at##id < (ambi_common##id)ambi_end##id ? (__typeof__(ambi_at##id))ambi_end##id : ambi_at##id;))
#define AMBI_INDEX_OF_(id) __typeof__((void)0, *ambi_index##id)

/* This one counts its single trip, from a value that is not constant. gcc can fail to remove a loop that only tests a
 * flag, if the statement ends in an `if`, and then vectorises nothing round it. */
#define AMBI_INNER_LAST_(id, d, before)                                                           \
    for (__attribute__((__unused__)) d = ((void)"ambi index", before, ambi_go##id = 0, (AMBI_INDEX_OF_(id))(ambi_once##id = ambi_at##id)); \
         ambi_once##id != ambi_at##id + 1; ambi_once##id++, ambi_go##id = 1)
#define AMBI_GOES_ON_(id) ambi_go##id && ambi_at##id < ambi_stop##id
#define AMBI_LEFT_(id) ((uint64_t)ambi_stop##id - (uint64_t)ambi_at##id)

#define AMBI_INNER_PLAIN_(unused, id, d, begin, end)                                              \
    AMBI_INNER_BOUNDS_(id, d, begin, end)                                                         \
    for (; AMBI_GOES_ON_(id); ambi_at##id++)                                                      \
    AMBI_INNER_LAST_(id, d, (void)0)

/* A loop with accumulators has three modes. The compiler unrolls them, and so builds the statement once for each.
 *   DIRECT  merges each iteration's result at once: for a short loop, or for any whose order cannot matter;
 *   FULL    runs all 32 lanes, which then stay in registers, while there are iterations for them;
 *   REST    runs what is left.
 * A nested loop has only one mode, or else builds would multiply. So REST can run a whole loop, even a short one. */
enum { AMBI_DIRECT_, AMBI_FULL_, AMBI_REST_MODE_ };

/* ambi_room counts down the iterations that are left in a chunk, and ambi_run those that a mode takes of them. */
#define AMBI_INNER_FOLDING_(each, id, d, begin, end, list)                                        \
    AMBI_INNER_BOUNDS_(id, d, begin, end)                                                         \
    AMBI_PASS_(AMBI_LANES_, id, each, list)                                                       \
    for (const int ambi_exact##id = 1 AMBI_PASS_(AMBI_ALL_EXACT_, id, each, list),                    \
                   ambi_nested##id = !ambi_exact##id && sizeof(struct ambi_nest_) > 1,            \
                   ambi_long##id = !ambi_exact##id && AMBI_LEFT_(id) > 16;                        \
         AMBI_GOES_ON_(id) && sizeof(struct ambi_nest_ { char ambi_depth[2]; }); ambi_go##id = 0) \
    for (uint64_t ambi_trips##id = AMBI_LEFT_(id),                                                \
                  ambi_chunk##id = ambi_trips##id <= 8192 ? 256 : ((ambi_trips##id - 1) / 1024 + 1) * 32, \
                  ambi_room##id = (AMBI_STAGE_(AMBI_START_, id, each, list), ambi_chunk##id);     \
         ambi_go##id; AMBI_STAGE_(AMBI_FINISH_, id, each, list), ambi_go##id = 0)                 \
    AMBI_MAY_BE_SHORT_ AMBI_UNROLLED_                                                             \
    for (int ambi_mode##id = ambi_nested##id ? AMBI_REST_MODE_ : AMBI_DIRECT_;                    \
         ambi_mode##id <= (ambi_exact##id ? AMBI_DIRECT_ : AMBI_REST_MODE_); ambi_mode##id++)     \
    for (uint64_t ambi_run##id; ambi_go##id && (ambi_run##id = AMBI_RUN_(id)) != 0;               \
         AMBI_DO_(if (ambi_mode##id == AMBI_DIRECT_ || AMBI_IS_TAIL_(id)) ambi_stop##id = ambi_at##id; \
                  else if (!ambi_room##id && ambi_at##id < ambi_stop##id)                         \
                      AMBI_STAGE_(AMBI_FLUSH_, id, each, list), ambi_room##id = ambi_chunk##id;)) \
    for (ambi_room##id -= ambi_run##id; ambi_go##id && ambi_run##id; ambi_run##id -= AMBI_WIDTH_(id)) \
    for (uint64_t ambi_lane##id = 0; ambi_go##id && ambi_lane##id < AMBI_WIDTH_(id);              \
         AMBI_STAGE_(AMBI_LEAVE_, id, each, list), ambi_lane##id++, ambi_at##id++)                \
    AMBI_INNER_LAST_(id, d, AMBI_STAGE_(AMBI_ENTER_, id, each, list))

#define AMBI_LESSER_(a, b) ((a) < (b) ? (a) : (b))
#define AMBI_IS_TAIL_(id) (ambi_mode##id == AMBI_REST_MODE_ && !ambi_nested##id)
#define AMBI_RUN_(id)                                                                             \
    (ambi_mode##id == AMBI_DIRECT_ ? (ambi_long##id ? 0 : AMBI_LEFT_(id))                         \
     : AMBI_IS_TAIL_(id)           ? AMBI_LEFT_(id) % 32                                          \
                                   : AMBI_LESSER_(AMBI_LEFT_(id), ambi_room##id) & (ambi_nested##id ? UINT64_MAX : ~(uint64_t)31))
#define AMBI_WIDTH_(id) \
    (ambi_mode##id == AMBI_FULL_ ? 32 : ambi_mode##id == AMBI_DIRECT_ ? ambi_run##id : AMBI_LESSER_(ambi_run##id, 32))

/* NOLINTEND */
/* clang-format on */

#endif
