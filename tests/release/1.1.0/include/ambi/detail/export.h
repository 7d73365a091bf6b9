/* What AMBI_DECLARE_KERNEL and AMBI_DEFINE_KERNEL define in C. See macros.h.
 *
 * Either may stand alone in a file, or the definition may follow the declaration, and the preprocessor cannot tell
 * which. So the declaration's launcher is a gnu_inline function, which a later definition may replace. */
#ifndef AMBI_DETAIL_EXPORT_H
#define AMBI_DETAIL_EXPORT_H

#include <ambi/detail/define.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* A declaration's types and parameters have a 0 before their numbers, so that the definition's names are free. */
#define AMBI_DECLARED_TYPE_VALUE_(k, n, ...) AMBI_TYPE_VALUE_(k, 0##n, __VA_ARGS__)
#define AMBI_DECLARED_TYPE_ACCUMULATOR_(...)
#define AMBI_DECLARED_TAKE_VALUE_(k, n, ...) AMBI_TAKE_VALUE_(k, 0##n, ~)
#define AMBI_DECLARED_TAKE_ACCUMULATOR_(k, n, ...) AMBI_TAKE_ACCUMULATOR_(k, 0##n, ~)
#define AMBI_DECLARED_POINT_VALUE_(k, n, ...) &ambi_p0##n,
#define AMBI_DECLARED_POINT_ACCUMULATOR_ AMBI_DECLARED_POINT_VALUE_
#define AMBI_TYPE_OF_(k, n, d) ambi_type0##n##_##k

#define AMBI_POINT_VALUE_(k, n, ...) &ambi_p##n,
#define AMBI_POINT_ACCUMULATOR_ AMBI_POINT_VALUE_

/* The parameters of a function type that tells all that a declaration and a definition must agree on. */
#define AMBI_SIGNATURE_(k, rank, indices, each, list) \
    (AMBI_AXES_(AMBI_SIGN_INDEX_, k, rank, indices) char (*)[rank] AMBI_PASS_(AMBI_SIGN_, k, each, list))
#define AMBI_SIGN_INDEX_(k, axis, d) d,
#define AMBI_SIGN_VALUE_(k, n, d, ...) , d
#define AMBI_SIGN_ACCUMULATOR_(k, n, T, name, kind, count, is_array, ...) , T (*)[kind(AMBI_PARAMETER_)][count][1 + is_array]

#ifdef __clang__
#define AMBI_QUIET_ _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wstatic-in-inline\"") \
                    _Pragma("clang diagnostic ignored \"-Wignored-attributes\"")
#else
#define AMBI_QUIET_ _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wredundant-decls\"")
#endif
#define AMBI_END_QUIET_ _Pragma("GCC diagnostic pop")

#define AMBI_EXPAND_DECLARATION_(each, count, rank, k, indices, list, ...)                        \
    AMBI_APPLY_(_Static_assert, AMBI_NEEDS_NO_BODY_(k, #__VA_ARGS__));                            \
    AMBI_PASS_(AMBI_DECLARED_TYPE_, k, each, list)                                                \
    typedef void ambi_signature_of_##k AMBI_SIGNATURE_(k, rank, indices, each, list);             \
    extern char ambi_is_declared_##k[1];                                                          \
    AMBI_API ambi_kernel *ambi_definition_of_##k(void);                                           \
    static __inline__ __attribute__((__unused__)) ambi_status ambi_send_##k(                      \
        ambi_kernel *ambi_k, ambi_stream *ambi_on, ambi_range ambi_over AMBI_PASS_(AMBI_DECLARED_TAKE_, k, each, list)) { \
        AMBI_RECORD_DECLARATION_(k, AMBI_HOST_FLAGS_, rank, indices, count, each, list)           \
        const void *const ambi_values[] = {AMBI_PASS_(AMBI_DECLARED_POINT_, k, each, list)};      \
        return ambi_kernel_launch_values_(ambi_on, &ambi_over, ambi_k, &ambi_declared, ambi_values); \
    }                                                                                             \
    AMBI_LAUNCHER_TYPE_(k##_ambi_launcher_, ambi_send_##k, k, count, each, list, ambi_signature_of_##k *ambi_signature;) \
    AMBI_QUIET_                                                                                   \
    extern __inline__ __attribute__((__gnu_inline__, __always_inline__)) struct k##_ambi_launcher_ k##_ambi_launcher_(void) { \
        return (struct k##_ambi_launcher_){.ambi_launch = ambi_send_##k, .ambi_descriptor = ambi_definition_of_##k()}; \
    }                                                                                             \
    AMBI_END_QUIET_

/* The array has a length only if a declaration came first. The launcher must then keep its type. After a disagreement,
 * the compiler's own error for the typedef shows where the declaration is. */
#define AMBI_EXPAND_DEFINITION_(each, count, rank, k, indices, list, ...)                         \
    AMBI_PARTS_(each, count, rank, k, indices, list, #__VA_ARGS__)                                \
    AMBI_QUIET_                                                                                   \
    extern char ambi_is_declared_##k[];                                                           \
    AMBI_API ambi_kernel *ambi_definition_of_##k(void);                                           \
    AMBI_END_QUIET_                                                                               \
    struct k##_ambi_launcher_;                                                                    \
    typedef void ambi_defined_as_##k AMBI_SIGNATURE_(k, rank, indices, each, list);               \
    AMBI_LAUNCHER_TYPE_(ambi_undeclared_##k, ambi_call_##k, k, count, each, list, ambi_defined_as_##k *ambi_signature;) \
    typedef __typeof__(*_Generic(&ambi_is_declared_##k, char (*)[2]: (struct ambi_undeclared_##k *)0, \
                                 default: (struct k##_ambi_launcher_ *)0)) ambi_launcher_##k;     \
    _Static_assert(_Generic(((ambi_launcher_##k *)0)->ambi_signature, ambi_defined_as_##k *: 1, default: 0), \
                   "ambi: the definition of kernel " #k " disagrees with its AMBI_DECLARE_KERNEL"); \
    typedef ambi_defined_as_##k ambi_signature_of_##k;                                            \
    AMBI_QUIET_                                                                                   \
    static __inline__ __attribute__((__unused__)) ambi_launcher_##k k##_ambi_launcher_(void) {    \
        return (ambi_launcher_##k){.ambi_launch = (__typeof__(((ambi_launcher_##k *)0)->ambi_launch))(void (*)(void))ambi_call_##k, \
                                   .ambi_descriptor = &ambi_descriptor_##k};                      \
    }                                                                                             \
    AMBI_END_QUIET_                                                                               \
    ambi_kernel *ambi_definition_of_##k(void) { return &ambi_descriptor_##k; }                    \
    AMBI_API ambi_status ambi_launch_##k(ambi_stream *, const ambi_range * AMBI_PASS_(AMBI_TAKE_, k, each, list)); \
    ambi_status ambi_launch_##k(ambi_stream *ambi_on, const ambi_range *ambi_over AMBI_PASS_(AMBI_TAKE_, k, each, list)) { \
        const void *const ambi_values[] = {AMBI_PASS_(AMBI_POINT_, k, each, list)};               \
        return ambi_kernel_launch_values_(ambi_on, ambi_over, &ambi_descriptor_##k, 0, ambi_values); \
    }                                                                                             \
    AMBI_BODY_HEAD_(k, rank, indices, each, list) __VA_ARGS__

/* NOLINTEND */
/* clang-format on */

#endif
