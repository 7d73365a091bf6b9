/* The preprocessor machinery behind ambi/kernel.h. No user needs to read this folder, which is explained here.
 *
 * AMBI_KERNEL(k, ...) defines, all static and all named ambi_PART_k:
 *   kernel       the body, as a function of the indices and parameters;
 *   collected    the argument block: a struct with a member for each parameter;
 *   step         one iteration: it unpacks that struct and hands each accumulator its lane's partial result;
 *   the loops    over an ambi_span, built for several instruction sets;
 *   descriptor   an ambi_kernel, which also holds the macro-expanded text that the GPU's code is made from;
 *   launcher     what ambi_for_each checks its arguments against, and calls. It alone is named k_ambi_launcher_.
 *
 * AMBI_DEFINE_KERNEL adds two external functions: ambi_launch_k, and ambi_definition_of_k, which gives the descriptor.
 * AMBI_DECLARE_KERNEL makes only a launcher, which calls the second.
 *
 * The files:
 *   form.h            checks the form of AMBI_KERNEL's arguments;
 *   define.h          puts the parts above together, from parameters.h, loops.h and text.h;
 *   export.h          with declaration.h, is AMBI_DECLARE_KERNEL and AMBI_DEFINE_KERNEL, and cxx.h is all of C++;
 *   unit.h            hands a file's shared text to the library, and embedded.h does it under ambicc;
 *   merges.h          clears and merges the partial results of accumulators;
 *   launch.h          is ambi_for_each;
 *   inner.h           with inner_clauses.h, is AMBI_FOR;
 *   scan.h            is a kernel as ambicc first sees it;
 *   compiler.h        keeps the bits, through gcc.h, clang.h, fma.h, fma_sign.h and share_all.h;
 *   same_math.h       and fast_math.h are the two modes of ambi/math.h;
 *   hide.h            with restore.h, keeps the user's macros away from ambi.h's declarations;
 *   private_copies.h  makes an atomic operation on a thread's own copy of an array a plain one;
 *   lists.h           and counter.h are tools for the rest.
 *
 * ambicc runs the compiler twice. Under AMBI_SCANNING_ it only preprocesses, and a kernel leaves a record for
 * src/cli/scan.c. Under AMBI_WRAPPED_ it compiles, and defines macros that hold what it found.
 *
 * Two rules hold throughout. Every name that a macro leaves behind or hands on has ambi's prefix, since the user's
 * macros and -Wshadow would notice any other. And a slip must give a short message. So gcc is told that these are
 * system headers, which stops it from tracing their macros, and a slip's error comes before any that it causes. */
#ifndef AMBI_DETAIL_MACROS_H
#define AMBI_DETAIL_MACROS_H

#include <ambi/detail/form.h>
#include <ambi/detail/inner.h>
#include <ambi/detail/launch.h>
#include <ambi/detail/lists.h>
#include <ambi/detail/text.h>
#ifdef AMBI_SCANNING_
#include <ambi/detail/scan.h>
#else
#include <ambi/detail/define.h>
#include <ambi/detail/export.h>
#endif
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_REFUSE_(message, unused1, unused2, k, ...)   \
    _Static_assert(0, "ambi: kernel " #k " " message);    \
    AMBI_ANY_LAUNCHER_(k##_ambi_launcher_) k##_ambi_launcher_(void);

/* NOLINTEND */
/* clang-format on */

#endif
