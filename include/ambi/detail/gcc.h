/* How gcc builds kernel code so that it keeps the bits. See compiler.h. */
#ifndef AMBI_DETAIL_GCC_H
#define AMBI_DETAIL_GCC_H
#pragma GCC system_header

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_PRAGMA_(...) _Pragma(#__VA_ARGS__)
#define AMBI_OPTIMIZE_(...) AMBI_PRAGMA_(GCC optimize(__VA_ARGS__))
#define AMBI_GCC_BEFORE_(major, minor) (__GNUC__ * 100 + __GNUC_MINOR__ < major * 100 + minor)

/* ---- The options ---- */

/* If a pragma inside a macro changes a predefined macro, such as __OPTIMIZE_SIZE__ or __ROUNDING_MATH__, gcc drops the
 * rest of the expansion. So shared text gets options of its own only where they change none: at -O1 to -O3, with IEEE
 * rules. This is asked before the pragmas below change the answer. */
#if defined(__OPTIMIZE__) && !defined(__NO_INLINE__) && !defined(__OPTIMIZE_SIZE__) && __GCC_IEC_559 > 0
#define AMBI_HAS_PRAGMAS_
#endif

/* Before gcc 12, any list of options undoes the command line's -fno-math-errno. */
#if __GNUC__ < 12 && defined(__NO_MATH_ERRNO__)
#define AMBI_MATH_ "no-math-errno", AMBI_CONTRACT_
#else
#define AMBI_MATH_ AMBI_CONTRACT_
#endif

/* a * b + c is not contracted in the rest of the file, even without pkg-config's flags. A function that is declared
 * again takes these options in place of its own, and math.h does that to one of fma.h's, which needs rounding-math. */
#ifdef AMBI_FP_CONTRACT
#define AMBI_CONTRACT_ "fp-contract=fast"
#else
#define AMBI_CONTRACT_ "fp-contract=off"
#if defined(__FP_FAST_FMA) && defined(__OPTIMIZE__)
#ifdef __FAST_MATH__
#pragma GCC optimize("fp-contract=off")
#else
#pragma GCC optimize("fp-contract=off", "rounding-math")
#endif
#endif
#endif

/* From gcc 12 on, only rounding-math stops 0.0 - x from becoming -x where x cannot be -0, which is wrong for +0. There
 * it has a predefined macro, so it must cover the rest of the file if it is to cover shared text. On the command line it
 * would stop sqrt and fma from being vectorised. Earlier versions need it only for fma.h. */
#if defined(AMBI_FP_CONTRACT) || defined(__FAST_MATH__)
#define AMBI_EXACT_ AMBI_MATH_
#elif __GNUC__ >= 12
#pragma GCC optimize("rounding-math")
#define AMBI_EXACT_ AMBI_MATH_
#else
#define AMBI_EXACT_ "rounding-math", AMBI_MATH_
#endif

/* Given `restrict`, gcc would call memmove for each row that a kernel copies, which is slower for rows of usual length. */
#define AMBI_OPTIONS_ "O3", "no-tree-loop-distribute-patterns", AMBI_EXACT_
#define AMBI_SCALAR_OPTIONS_ AMBI_OPTIONS_, "no-tree-loop-vectorize", "no-tree-slp-vectorize"

/* Even under fp-contract=off, the vectoriser may fuse neighbouring a * b - c and d * e + f, as in a complex product.
 * On aarch64, gcc 11 and later do it with fcmla, so nothing is vectorised if the command line allows that instruction.
 * On x86-64, gcc 12.1 and 12.2 do it with vfmaddsub, which no loop can shed without losing AVX-512 and the instruction
 * for fma(). Their vectorised loops are examined instead (src/host/fusion.c), and other code is treated as on aarch64. */
#if !defined(__OPTIMIZE__) || defined(AMBI_FP_CONTRACT)
#elif defined(__x86_64__) && __GNUC__ == 12 && AMBI_GCC_BEFORE_(12, 3)
#define AMBI_COMPILER_FLAGS_ AMBI_HOST_MAY_FUSE
#if defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__)
#define AMBI_CODE_OPTIONS_ AMBI_SCALAR_OPTIONS_
#define AMBI_VECTOR_CODE_ __attribute__((__no_icf__, __hot__, __flatten__, __optimize__(AMBI_OPTIONS_)))
#endif
#elif defined(__aarch64__) && __GNUC__ >= 11 && (defined(__ARM_FEATURE_COMPLEX) || defined(__ARM_FEATURE_SVE))
#define AMBI_CODE_OPTIONS_ AMBI_SCALAR_OPTIONS_
#endif

#ifndef AMBI_COMPILER_FLAGS_
#define AMBI_COMPILER_FLAGS_ 0
#endif
#ifdef AMBI_CODE_OPTIONS_
#define AMBI_CODE_IS_SCALAR_
#else
#define AMBI_CODE_OPTIONS_ AMBI_OPTIONS_
#endif
/* gcc would take builds that differ only in `restrict` to be the same, and make one a jump to the other. And
 * in a deep nest, as AMBI_FOR's are, its guessed counts can overflow, so that it leaves loops scalar as if they never ran. */
#ifndef AMBI_VECTOR_CODE_
#define AMBI_VECTOR_CODE_ __attribute__((__no_icf__, __hot__)) AMBI_KERNEL_CODE_
#endif

/* ---- Applying them ---- */

#ifdef __OPTIMIZE__
#define AMBI_KERNEL_CODE_ __attribute__((__optimize__(AMBI_CODE_OPTIONS_)))
#else
#define AMBI_KERNEL_CODE_
#endif

/* Short of `flatten`, gcc inlines a function that has options of its own only into callers with the very same. The
 * empty function takes gcc back to the command line's options, whatever pragma of the user's came last. */
#ifdef AMBI_HAS_PRAGMAS_
#define AMBI_BEGIN_KERNEL_CODE_(id)                                              \
    static __inline__ __attribute__((__unused__)) void ambi_reset_##id(void) {}  \
    _Pragma("GCC push_options") AMBI_OPTIMIZE_(AMBI_CODE_OPTIONS_)
#define AMBI_END_KERNEL_CODE_ _Pragma("GCC pop_options")
#else
#define AMBI_BEGIN_KERNEL_CODE_(id)
#define AMBI_END_KERNEL_CODE_
#endif
#if defined(__OPTIMIZE__) && !defined(AMBI_HAS_PRAGMAS_)
#define AMBI_INLINING_ __flatten__
#else
#define AMBI_INLINING_
#endif

/* ambicc defines this if kernels call functions outside AMBI_SHARED. The rest of the file is then kernel code. */
#if defined(AMBI_SHARE_ALL_) && defined(AMBI_HAS_PRAGMAS_)
AMBI_OPTIMIZE_(AMBI_CODE_OPTIONS_)
#endif

/* gcc would write out each of the items that are left after the last whole vector, which lengthens the build. */
#define AMBI_ITEM_LOOP_() _Pragma("GCC unroll 1")
#define AMBI_INDEPENDENT_LOOP_() _Pragma("GCC ivdep") AMBI_ITEM_LOOP_()
#define AMBI_MAY_STAY_SCALAR_

#define AMBI_REQUIRE_(condition, slip, message) __extension__ _Static_assert(condition, message);

/* NOLINTEND */
/* clang-format on */

#endif
