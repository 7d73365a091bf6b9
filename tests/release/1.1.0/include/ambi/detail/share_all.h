/* ambicc has the compiler include this first, so that what keeps the bits also covers functions that come before
 * ambi.h, and files without it. It must include no header of the C library's. */
#if !defined(__cplusplus) && !defined(__ASSEMBLER__)
#include <ambi/detail/compiler.h>

/* Without AMBI_SHARE_ALL_, the file keeps its level of optimisation. */
#ifdef AMBI_CODE_IS_SCALAR_
#pragma GCC optimize("no-tree-loop-vectorize", "no-tree-slp-vectorize")
#endif

/* ambicc defines this if a function that other files may use calls fma. */
#ifdef AMBI_SHARE_FMA_
#include <ambi/detail/fma_sign.h>
#ifdef AMBI_ZERO_
#define AMBI_HAS_OWN_FMA_
AMBI_DEFINE_FMA_(double, fma, __builtin_fma)
AMBI_DEFINE_FMA_(float, fmaf, __builtin_fmaf)
#endif
#endif
#endif
