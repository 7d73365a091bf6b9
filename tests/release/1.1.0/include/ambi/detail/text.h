/* How the text of kernels and shared blocks gets into a program, with what the front end needs to read it. See
 * macros.h. */
#ifndef AMBI_DETAIL_TEXT_H
#define AMBI_DETAIL_TEXT_H

#include <ambi/abi/descriptor.h>
#include <ambi/base.h>
#include <ambi/detail/compiler.h>
#include <ambi/detail/fma.h>
#include <ambi/detail/unit.h>
#ifdef AMBI_FAST_MATH
#include <ambi/detail/fast_math.h>
#endif
#ifdef AMBI_SAME_MATH
#include <ambi/detail/same_math.h>
#else
#define AMBI_CHECK_MATH_
#endif

/* clang-format off */
/* NOLINTBEGIN */

_Static_assert(sizeof(struct ambi_unit_) == sizeof(ambi_unit) && sizeof(struct ambi_block_) == sizeof(ambi_linked_shared), "");

#ifndef __clang__
#pragma GCC system_header
#endif

#ifdef AMBI_FAST_MATH
#define AMBI_CONTRACT_FLAG_ AMBI_HOST_FP_CONTRACT | AMBI_HOST_FAST_MATH
#elif defined(AMBI_FP_CONTRACT)
#define AMBI_CONTRACT_FLAG_ AMBI_HOST_FP_CONTRACT
#else
#define AMBI_CONTRACT_FLAG_ 0
#endif
#ifdef AMBI_SAME_MATH
#define AMBI_MODE_FLAGS_ AMBI_CONTRACT_FLAG_ | AMBI_HOST_SAME_MATH
#else
#define AMBI_MODE_FLAGS_ AMBI_CONTRACT_FLAG_
#endif

#define AMBI_HOST_FLAGS_                                                                          \
    (AMBI_MODE_FLAGS_ | AMBI_COMPILER_FLAGS_ |                                                    \
     AMBI_DIALECT_(AMBI_HOST_UNSIGNED_CHAR, AMBI_HOST_SHORT_ENUMS, AMBI_HOST_UNIFORM_ENUMS, AMBI_HOST_BEFORE_C23))

_Static_assert(_Alignof(ambi_kernel) == _Alignof(void *), "ambi: include ambi.h outside `#pragma pack`, and build without -fpack-struct");

/* The library's own kernels are not among the program's. */
#ifdef AMBI_LIBRARY_
#define AMBI_REGISTER_(k) AMBI_CONSTRUCTOR_ ambi_register_##k(void) { ambi_own_kernel_add(&ambi_descriptor_##k); }
#else
#define AMBI_REGISTER_(k)                                                                         \
    AMBI_CONSTRUCTOR_ ambi_register_##k(void) {                                                   \
        AMBI_TAG_(AMBI_TAG_KERNEL_, &ambi_descriptor_##k);                                        \
        ambi_kernel_register_(&ambi_descriptor_##k);                                              \
    }                                                                                             \
    AMBI_DESTRUCTOR_ ambi_unregister_##k(void) { ambi_kernel_unregister_(&ambi_descriptor_##k); }
#endif

/* Under --as-needed, unit.h's weak references would not make a shared library load libambi, and one that is opened first
 * would go unseen. An undefined symbol does, and one that nothing uses is no error in a link without libambi. */
#if defined(__PIC__) && !defined(__PIE__)
__asm__(".globl ambi_version");
#endif

/* With cc, the text is the macro's own argument. */
#ifndef AMBI_WRAPPED_
#define AMBI_SHARED_(id, ...) AMBI_SHARED_BLOCK_(id, __VA_ARGS__)
#define AMBI_SHARED_BLOCK_(id, ...)                                                               \
    AMBI_CHECK_MATH_ AMBI_GUARD_FMA_                                                              \
    AMBI_PACK_PROBE_(ambi_before_##id)                                                            \
    AMBI_BEGIN_KERNEL_CODE_(id) __VA_ARGS__ AMBI_END_KERNEL_CODE_                                 \
    AMBI_PACK_PROBE_(ambi_after_##id)                                                             \
    AMBI_SHARE_TEXT_(id, #__VA_ARGS__)
#define AMBI_NEEDS_BODY_(k, text)                                                                 \
    _Static_assert(sizeof(__extension__ text) > 1 ? 1 : 0, "ambi: the body of kernel " #k         \
                   " follows the macro, which needs ambicc; with cc, make it the last argument");
#define AMBI_BODY_(k, text) text

/* With ambicc, it is what the scan found (embedded.h). These two marks tell the scan which functions are kernel code already. */
#elif defined(AMBI_SCANNING_)
ambi_scanned_flags_(AMBI_MODE_FLAGS_);
#define AMBI_SHARED_(id, ...) extern int ambi_shared_begin_; __VA_ARGS__ extern int ambi_shared_end_;
#else
#define AMBI_SHARED_(id, ...) AMBI_GUARD_FMA_ AMBI_BEGIN_KERNEL_CODE_(id) __VA_ARGS__ AMBI_END_KERNEL_CODE_
#define AMBI_NEEDS_BODY_(k, text)
#ifdef AMBI_SYNTAX_ONLY_
#define AMBI_BODY_(k, text) ""
#else
#define AMBI_BODY_(k, text) AMBI_BODY_OF_##k
#endif
#endif

/* NOLINTEND */
/* clang-format on */

#endif
