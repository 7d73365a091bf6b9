/* What differs between the host's compilers. Kernel code is the bodies, the loops round them, the accumulators' merges
 * and the shared text. Each compiler's header defines:
 *
 *   AMBI_KERNEL_CODE_          the attributes of a function of kernel code;
 *   AMBI_VECTOR_CODE_          those of a vectorised loop;
 *   AMBI_BEGIN_KERNEL_CODE_(n) with AMBI_END_KERNEL_CODE_, the same for all functions between them;
 *   AMBI_INLINING_             an attribute, or none, that a loop needs if shared functions are to be inlined;
 *   AMBI_COMPILER_FLAGS_       its AMBI_HOST_ flags;
 *   AMBI_ITEM_LOOP_()          a pragma, or none, for the loop over a row's items;
 *   AMBI_INDEPENDENT_LOOP_()   the same, and that its iterations are independent;
 *   AMBI_MAY_STAY_SCALAR_      what comes before a function with such a loop, which need not be vectorised;
 *   AMBI_STAYS_STEPWISE_       if kernels must have no vectorised builds;
 *   AMBI_REQUIRE_(condition, slip, message)
 *                              a declaration that reports a slip which the compiler's own errors will follow. */
#ifndef AMBI_DETAIL_COMPILER_H
#define AMBI_DETAIL_COMPILER_H

#if defined(AMBI_FAST_MATH) && defined(AMBI_SAME_MATH)
#error "ambi: AMBI_SAME_MATH and AMBI_FAST_MATH exclude each other; define only one"
#elif defined(AMBI_FAST_MATH) && !defined(AMBI_FP_CONTRACT)
#define AMBI_FP_CONTRACT 1
#endif

#ifdef __clang__
#include <ambi/detail/clang.h>
#else
#include <ambi/detail/gcc.h>
#endif

/* Inlined into kernel code and into any other, whatever their options. */
#define AMBI_ALWAYS_INLINE_ static __inline__ __attribute__((__always_inline__, __unused__)) AMBI_KERNEL_CODE_

#endif
