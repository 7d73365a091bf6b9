/* ambicc adds this to each C file, whether or not it includes ambi.h. See macros.h. Some unit tests define `static`
 * away, and a file of theirs then offers nothing. */
#if !defined(__cplusplus) && !defined(__ASSEMBLER__) && !defined(static)
#pragma GCC system_header

/* clang-format off */
/* NOLINTBEGIN */

#ifdef AMBI_SCANNING_
/* Records for src/cli/scan.c: the file's name, and what the compiler and the command line say of its flags. */
ambi_scanned_file_(__BASE_FILE__);
#ifdef __CHAR_UNSIGNED__
ambi_scanned_flags_(AMBI_HOST_UNSIGNED_CHAR);
#endif
#ifdef __clang__
ambi_scanned_flags_(AMBI_HOST_CLANG);
#endif
#ifdef AMBI_FAST_MATH
ambi_scanned_flags_(AMBI_HOST_FAST_MATH AMBI_HOST_FP_CONTRACT);
#elif defined(AMBI_FP_CONTRACT)
ambi_scanned_flags_(AMBI_HOST_FP_CONTRACT);
#endif

#else
/* The file's one block has all that the scan found of use to kernels. */
#include <ambi/detail/unit.h>
AMBI_JOIN_UNIT_(file_, AMBI_FILE_TEXT_, "", 1, 16, 16, 0, AMBI_FILE_FLAGS_)
#endif

/* NOLINTEND */
/* clang-format on */

#endif
