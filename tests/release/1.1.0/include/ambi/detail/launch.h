/* What ambi_for_each expands to. See macros.h. */
#ifndef AMBI_DETAIL_LAUNCH_H
#define AMBI_DETAIL_LAUNCH_H

#include <ambi/abi/descriptor.h>
#include <ambi/detail/lists.h>
#include <ambi/detail/parameters.h>
#include <ambi/range.h>
#pragma GCC system_header /* A launch among the arguments of another hides its names. */

/* clang-format off */
/* NOLINTBEGIN */

/* Stands in for a kernel's launcher after a slip has been reported. It takes anything, so no more errors follow. */
#define AMBI_ANY_LAUNCHER_(tag)                                           \
    struct tag {                                                          \
        ambi_status (*ambi_launch)(ambi_kernel *, ...);                   \
        int (*ambi_arguments)(int, ...);                                  \
        ambi_kernel *ambi_descriptor;                                     \
        char (*ambi_fewest)[1], (*ambi_most)[AMBI_MAX_PARAMETERS + 1];    \
    }
extern AMBI_ANY_LAUNCHER_(ambi_any_launcher_) ambi_chosen_;

/* The launcher's name ends with ambi's part. If the stream is missing, an argument such as 2.0 or &x stands where the
 * kernel should, and pasting in front of it would be an error that no check could come before. */
#define AMBI_FOR_EACH_(stream, range, k, ...) AMBI_LAUNCH_(stream, range, #k, k##_ambi_launcher_, __VA_ARGS__)

/* Older compilers only warn of a pointer to the wrong type, and a launch would then read one type as another. */
#define AMBI_LAUNCH_(stream, range, name, launcher, ...)                                          \
    __extension__({                                                                               \
        AMBI_REQUIRE_(!AMBI_IS_RANGE_(stream), ambi_slip_stream_,                                 \
                      "ambi: ambi_for_each takes a stream first; NULL is the current one")        \
        AMBI_CHOOSE_(launcher, name, AMBI_IS_RANGE_(stream))                                      \
        enum { ambi_excess_ = AMBI_EXCESS_(AMBI_PIECES_(__VA_ARGS__), #__VA_ARGS__) };            \
        AMBI_REQUIRE_(ambi_excess_ >= 0, ambi_slip_few_, "ambi: too few arguments for the parameters of kernel " name) \
        AMBI_REQUIRE_(ambi_excess_ <= 0, ambi_slip_many_,                                         \
                      "ambi: too many arguments for the parameters of kernel " name "; its indices take none") \
        AMBI_SITE_;                                                                               \
        _Pragma("GCC diagnostic push")                                                            \
        _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"")                          \
        _Pragma("GCC diagnostic error \"-Wint-conversion\"")                                      \
        (void)sizeof(AMBI_CALLED_.ambi_arguments(0, 0, 0, __VA_ARGS__));                          \
        _Pragma("GCC diagnostic pop")                                                             \
        AMBI_CALLED_.ambi_launch(ambi_chosen_.ambi_descriptor, stream, AMBI_RANGE_(range), __VA_ARGS__); \
    })
#define AMBI_CALLED_ __builtin_choose_expr(ambi_excess_, *(struct ambi_any_launcher_ *)0, ambi_chosen_)

/* Declares ambi_chosen_, the launcher, or says that there is none. */
#ifdef __clang__
/* A struct that has not been declared is another type in each block that names it. */
#define AMBI_CHOOSE_(launcher, name, is_explained)                                                \
    AMBI_REQUIRE_(__builtin_types_compatible_p(__typeof__(({ (struct launcher *)0; })),           \
                                               __typeof__(({ (struct launcher *)0; }))), ambi_slip_kernel_, "") \
    __auto_type const ambi_chosen_ = (&launcher)();
#else
/* gcc goes on after an error, so the name is used once. If that fails, the ambi_chosen_ above is the one in scope. */
#define AMBI_CHOOSE_(launcher, name, is_explained)                                                \
    __auto_type const ambi_chosen_ = (&launcher)();                                                \
    _Static_assert(is_explained || _Generic(ambi_chosen_, struct ambi_any_launcher_: 0, default: 1), \
                   "ambi: ambi_for_each takes a stream, a range, then a kernel declared earlier in this file, not `" name "`");
#endif

/* -1 for too few arguments, 1 for too many, else 0. With a compound literal among them, too many is left to the call. */
#define AMBI_EXCESS_(pieces, text)                    \
    (pieces < sizeof *ambi_chosen_.ambi_fewest ? -1  \
     : pieces > sizeof *ambi_chosen_.ambi_most && !__builtin_strchr(text, '{'))

/* Whether this is a struct, of class 12, or an integer other than a null pointer constant. */
#define AMBI_IS_RANGE_(value)                                                                     \
    (__builtin_classify_type(value) == 12 ||                                                      \
     _Generic(1 ? (int *)0 : (void *)(intptr_t)__builtin_choose_expr(AMBI_IS_INTEGER_(value), value, 0), int *: 0, default: 1))

/* The arguments as the preprocessor counts them, which also cuts at the commas of a compound literal. */
#define AMBI_PIECES_(...) AMBI_IF_EMPTY_(__VA_ARGS__)(0, AMBI_PIECES_FROM_(AMBI_COUNT_(__VA_ARGS__)))
#define AMBI_PIECES_FROM_(count) AMBI_SECOND_OF_(AMBI_IF_TUPLE_(count)(AMBI_OPEN_ count, ~), 65, ~)

/* NOLINTEND */
/* clang-format on */

#endif
