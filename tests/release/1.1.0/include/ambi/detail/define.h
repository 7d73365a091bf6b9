/* What a well-formed AMBI_KERNEL defines. See macros.h. */
#ifndef AMBI_DETAIL_DEFINE_H
#define AMBI_DETAIL_DEFINE_H

#include <ambi/detail/loops.h>
#include <ambi/detail/parameters.h>
#include <ambi/detail/text.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_EXPAND_KERNEL_(each, count, rank, k, indices, list, ...)                             \
    AMBI_PARTS_(each, count, rank, k, indices, list, #__VA_ARGS__)                                \
    AMBI_LAUNCHER_TYPE_(k##_ambi_launcher_, ambi_call_##k, k, count, each, list, )                \
    static __inline__ __attribute__((__unused__)) struct k##_ambi_launcher_ k##_ambi_launcher_(void) { \
        return (struct k##_ambi_launcher_){.ambi_launch = ambi_call_##k, .ambi_descriptor = &ambi_descriptor_##k}; \
    }                                                                                             \
    AMBI_BODY_HEAD_(k, rank, indices, each, list) __VA_ARGS__

/* All but the launcher and the body. */
#define AMBI_PARTS_(each, count, rank, k, indices, list, text)                                    \
    AMBI_NEEDS_BODY_(k, text)                                                                     \
    AMBI_CHECK_MATH_ AMBI_GUARD_FMA_                                                              \
    AMBI_AXES_(AMBI_INDEX_TYPE_, k, rank, indices)                                                \
    AMBI_PASS_(AMBI_TYPE_, k, each, list)                                                         \
    typedef struct { AMBI_PASS_(AMBI_MEMBER_, k, each, list) } ambi_collected_##k;                \
    _Static_assert(sizeof(ambi_collected_##k) <= AMBI_MAX_PARAMETER_BYTES ? 1 : 0,                \
                   "ambi: the parameters of kernel " #k " exceed 4000 bytes; pass large data by pointer"); \
    AMBI_BODY_HEAD_(k, rank, indices, each, list);                                                \
    AMBI_STEP_(k, rank, indices, each, list)                                                      \
    AMBI_LOOPS_(k, rank, (0 AMBI_PASS_(AMBI_FOLDS_, k, each, list)), each, list)                  \
    AMBI_DESCRIPTOR_(k, rank, indices, count, each, list, text)                                   \
    AMBI_REGISTER_(k)                                                                             \
    AMBI_CALL_(k, each, list)

#define AMBI_BODY_HEAD_(k, rank, indices, each, list)                                             \
    AMBI_ALWAYS_INLINE_ void ambi_kernel_##k(AMBI_AXES_(AMBI_INDEX_DECLARE_, k, rank, indices)    \
                                             AMBI_REST_OF_(~ AMBI_PASS_(AMBI_DECLARE_, k, each, list)))

#define AMBI_STEP_(k, rank, indices, each, list)                                                  \
    AMBI_COUNTER_TYPE_(k)                                                                         \
    AMBI_ALWAYS_INLINE_ void ambi_step_##k(const ambi_collected_##k *ambi_a, ambi_collected_##k *ambi_lanes, \
                                           int64_t ambi_lane, int64_t ambi_i0, int64_t ambi_i1,   \
                                           ambi_counter_##k ambi_i2) {                            \
        (void)ambi_a, (void)ambi_lanes, (void)ambi_lane, (void)ambi_i0, (void)ambi_i1;                 \
        AMBI_PASS_(AMBI_BEFORE_, k, each, list)                                                   \
        ambi_kernel_##k(AMBI_AXES_(AMBI_INDEX_VALUE_, k, rank, indices)                           \
                        AMBI_REST_OF_(~ AMBI_PASS_(AMBI_GIVE_, k, each, list)));                  \
        AMBI_PASS_(AMBI_AFTER_, k, each, list)                                                    \
    }

#define AMBI_DESCRIPTOR_(k, rank, indices, count, each, list, text)                               \
    AMBI_PACK_PROBE_(ambi_pack_##k)                                                               \
    static const ambi_index ambi_indices_##k[] = {AMBI_AXES_(AMBI_INDEX_ENTRY_, k, rank, indices)}; \
    static const ambi_parameter ambi_parameters_##k[] = {AMBI_PASS_(AMBI_ENTRY_, k, each, list)}; \
    static ambi_kernel ambi_descriptor_##k = {                                                    \
        sizeof(ambi_kernel), AMBI_KERNEL_VERSION, AMBI_ORDER_VERSION, AMBI_HOST_FLAGS_, rank, count, \
        sizeof(ambi_collected_##k), _Alignof(ambi_collected_##k), #k,                             \
        {__extension__ AMBI_BODY_(k, text), __FILE__, AMBI_LINE_,                                 \
         _Alignof(struct ambi_pack_##k), _Alignof(struct ambi_pack_##k)},                         \
        ambi_indices_##k, ambi_parameters_##k, (ambi_unit *)(void *)&ambi_this_unit_, AMBI_LOOP_TABLE_(k), 0,          \
        {AMBI_VERSION_MAJOR, AMBI_VERSION_MINOR, AMBI_VERSION_PATCH}, ambi_set_private_, AMBI_DISJOINT_TABLE_(k)};

#define AMBI_CALL_(k, each, list)                                                                 \
    static __inline__ __attribute__((__unused__)) ambi_status ambi_call_##k(                      \
        ambi_kernel *ambi_k, ambi_stream *ambi_on, ambi_range ambi_over AMBI_PASS_(AMBI_TAKE_, k, each, list)) { \
        ambi_collected_##k ambi_a;                                                                \
        AMBI_PASS_(AMBI_PACK_, k, each, list)                                                     \
        return ambi_kernel_launch_(ambi_on, &ambi_over, ambi_k, &ambi_a);                         \
    }

/* All that ambi_for_each needs has one name, so that a wrong name gives one error: a function that returns this. The
 * null members matter only for their types, which give the parameters as they were declared, and the fewest and most
 * arguments. The three ints make a compiler's messages count arguments as ambi_for_each does. */
#define AMBI_LAUNCHER_TYPE_(tag, function, k, count, each, list, more)                            \
    struct tag {                                                                                  \
        __typeof__(function) *ambi_launch;                                                        \
        int (*ambi_arguments)(int, int, int AMBI_PASS_(AMBI_DECLARE_, k, each, list));            \
        ambi_kernel *ambi_descriptor;                                                             \
        char (*ambi_fewest)[count], (*ambi_most)[count];                                          \
        more                                                                                      \
    };

/* NOLINTEND */
/* clang-format on */

#endif
