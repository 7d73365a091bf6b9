/* Writing kernels, in C11 or later, and launching them. docs/kernels.md is the guide, and docs/language.md lists the C.
 *
 *     AMBI_KERNEL(axpy, (size_t i), (double a, const double *x, double *y, AMBI_SUM(double, yy)), {
 *         y[i] += a * x[i];
 *         *yy += y[i] * y[i];
 *     })
 *
 *     ambi_for_each(NULL, n, axpy, 2.0, x, y, &yy);
 */
#ifndef AMBI_KERNEL_H
#define AMBI_KERNEL_H

#include <ambi/abi/descriptor.h>
#include <ambi/error.h>
#include <ambi/range.h>

AMBI_BEGIN_DECLARATIONS_

/* Checks every kernel in the program, launched or not. Each refusal goes to the error handler; no stream keeps it. */
AMBI_API ambi_status ambi_check_kernels(void);

AMBI_API void ambi_kernel_register_(ambi_kernel *kernel);
AMBI_API void ambi_kernel_unregister_(ambi_kernel *kernel);
AMBI_API ambi_status ambi_kernel_launch_(ambi_stream *stream, const ambi_range *range, ambi_kernel *kernel,
                                         const void *arguments);
/* `values` point to the arguments. `declared` may be null. */
AMBI_API ambi_status ambi_kernel_launch_values_(ambi_stream *stream, const ambi_range *range, ambi_kernel *kernel,
                                                ambi_declaration *declared, const void *const *values);
/* These take an ambi_unit and an ambi_linked_shared. */
AMBI_API void ambi_shared_register_(void *unit, void *block);
AMBI_API void ambi_shared_unregister_(void *unit);

AMBI_END_DECLARATIONS_

#define ambi_check_kernels(...) AMBI_HERE_(ambi_check_kernels(__VA_ARGS__))

#ifdef __cplusplus
#include <ambi/detail/cxx.h>
#else
#include <ambi/detail/macros.h>
#endif
#ifndef __clang__
#pragma GCC system_header /* Keeps gcc's messages short. */
#endif

/* AMBI_KERNEL(name, (indices), (parameters), { body }), at file scope.
 *
 * One to three integer indices, outermost first. 1 to 64 parameters, 4000 bytes in all: scalars, pointers, structs by
 * value and accumulators. `return` ends the iteration. Under ambicc the body may follow the macro, as a function's. */
#ifdef __cplusplus
#define AMBI_KERNEL(...) static_assert(false, "ambi: a kernel must stand in a C file; C++ takes AMBI_DECLARE_KERNEL");
#else
#define AMBI_KERNEL(name, indices, ...) AMBI_KERNEL_(AMBI_A_KERNEL_, name, indices, __VA_ARGS__)
#endif

/* AMBI_DECLARE_KERNEL(name, (indices), (parameters)) stands in a header, in C or C++11, and lets a file launch a kernel
 * that another defines. AMBI_DEFINE_KERNEL is that definition, in one C file, and takes what AMBI_KERNEL does. It also
 * exports this, for other languages:
 *
 *     ambi_status ambi_launch_NAME(ambi_stream *stream, const ambi_range *range, parameters...);
 *
 * docs/files.md is the guide. */
#define AMBI_DECLARE_KERNEL(name, indices, ...) AMBI_KERNEL_(AMBI_A_DECLARATION_, name, indices, __VA_ARGS__)
#ifdef __cplusplus
#define AMBI_DEFINE_KERNEL AMBI_KERNEL
#else
#define AMBI_DEFINE_KERNEL(name, indices, ...) AMBI_KERNEL_(AMBI_A_DEFINITION_, name, indices, __VA_ARGS__)
#endif

/* The types, constant tables and functions that kernels use, at file scope. It may stand in a header. What it defines
 * with external linkage is also open to any other file whose shared text declares that. */
#define AMBI_SHARED(...) AMBI_SHARED_(AMBI_COUNTER_, __VA_ARGS__)

/* Accumulators. In the body each is a T * that may only be folded into. The launch passes a T * whose old value takes
 * part, and waits unless every such pointer is to device-only memory. */
#define AMBI_SUM(T, name) (AMBI_AN_ACCUMULATOR_, T, name, AMBI_A_SUM_, 1, 0, ~, ~)
#define AMBI_SUM_N(T, name, count) (AMBI_AN_ACCUMULATOR_, T, name, AMBI_A_SUM_, (count), 1, ~, ~)
#define AMBI_MIN(T, name) (AMBI_AN_ACCUMULATOR_, T, name, AMBI_A_MIN_, 1, 0, ~, ~)
#define AMBI_MAX(T, name) (AMBI_AN_ACCUMULATOR_, T, name, AMBI_A_MAX_, 1, 0, ~, ~)
#define AMBI_COMBINE(T, name, identity, combine) \
    (AMBI_AN_ACCUMULATOR_, T, name, AMBI_A_COMBINE_, 1, 0, identity, combine)

/* AMBI_FOR(T j, begin, end, accumulators...) statement: an inner loop, in a kernel or in any function.
 *
 * It is `for (T j = begin; j < end; j++) statement`, with the bounds evaluated once and the iterations run at once. Up
 * to eight accumulators each name a local that is already declared. docs/inner-loops.md is the guide. */
#define AMBI_FOR(...) AMBI_INNER_(AMBI_COUNTER_, __VA_ARGS__)

/* `for (i = 0; i < n; i++) kernel(i, arguments...)`, with the iterations run at once. `range` is a count or an
 * ambi_range. An iteration must not write what another touches, except atomically. Returns an ambi_status. */
#define ambi_for_each(stream, range, kernel, ...) AMBI_FOR_EACH_(stream, range, kernel, __VA_ARGS__)

#endif
