/* The kernel macros in C++, which may declare and launch kernels but not define them. See macros.h. */
#ifndef AMBI_DETAIL_CXX_H
#define AMBI_DETAIL_CXX_H

#include <ambi/detail/declaration.h>
#include <ambi/detail/form.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* A function type takes a declaration apart, as the preprocessor cannot. */
template <class> struct ambi_parameter_of_;
template <class ambi_T> struct ambi_parameter_of_<void(ambi_T)> { typedef ambi_T ambi_type; };

template <class> struct ambi_launcher_;
template <class... ambi_T> struct ambi_launcher_<void(int, ambi_T...)> {
    ambi_kernel *ambi_descriptor;
    ambi_declaration *ambi_declared;

    ambi_status ambi_launch(ambi_stream *ambi_on, ambi_range ambi_over, ambi_T... ambi_p) const {
        const void *const ambi_values[] = {__builtin_addressof(ambi_p)...};
        return ambi_kernel_launch_values_(ambi_on, &ambi_over, ambi_descriptor, ambi_declared, ambi_values);
    }
};

#define AMBI_TYPE_OF_(k, n, d) ambi_parameter_of_<void(d)>::ambi_type
#define AMBI_HOST_FLAGS_ (AMBI_HOST_CXX | AMBI_DIALECT_(AMBI_HOST_UNSIGNED_CHAR, AMBI_HOST_SHORT_ENUMS, 0, 0))

#define AMBI_EXPAND_DECLARATION_(each, count, rank, k, indices, list, ...)                        \
    AMBI_APPLY_(static_assert, AMBI_NEEDS_NO_BODY_(k, #__VA_ARGS__));                             \
    extern "C" AMBI_API ambi_kernel *ambi_definition_of_##k(void);                                \
    static __inline__ __attribute__((__unused__))                                                 \
    ambi_launcher_<void(int AMBI_PASS_(AMBI_DECLARE_, k, each, list))> k##_ambi_launcher_(void) { \
        AMBI_RECORD_DECLARATION_(k, AMBI_HOST_FLAGS_, rank, indices, count, each, list)           \
        return {ambi_definition_of_##k(), &ambi_declared};                                        \
    }

#define AMBI_REFUSE_(message, unused1, unused2, k, ...) static_assert(false, "ambi: kernel " #k " " message);

#define AMBI_FOR_EACH_(stream, range, k, ...) \
    AMBI_HERE_(k##_ambi_launcher_().ambi_launch(stream, AMBI_RANGE_(range), __VA_ARGS__))

/* Shared text is ordinary code, with C's linkage. The library gets it only to compare the types of declared kernels. */
#define AMBI_SHARED_(id, ...) AMBI_SHARED_BLOCK_(id, __VA_ARGS__)
#define AMBI_SHARED_BLOCK_(id, ...)                                                               \
    AMBI_PACK_PROBE_(ambi_before_##id)                                                            \
    extern "C" { __VA_ARGS__ }                                                                    \
    AMBI_PACK_PROBE_(ambi_after_##id)                                                             \
    AMBI_SHARE_TEXT_(id, #__VA_ARGS__)

#define AMBI_INNER_(id, index, ...)                                                                            \
    for (index =                                                                                               \
             [] {                                                                                              \
                 static_assert(false, "ambi: a function with an AMBI_FOR must stand in a C file, not in C++"); \
                 return 0;                                                                                     \
             }();                                                                                              \
         ;)

/* NOLINTEND */
/* clang-format on */

#endif
