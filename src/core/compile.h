/* Compiling ahead of time. The library exports these for `ambi compile` alone. */
#ifndef AMBI_CORE_COMPILE_H
#define AMBI_CORE_COMPILE_H

#include <ambi/abi/descriptor.h>
#include <ambi/error.h>

/* Checks the kernel and has the backend put it into the cache, for a target such as "90" or for all if that is null.
 * With a null kernel it only fails if the backend is missing or compiles nothing. It touches no device.
 * `stored`, unless it is null, is set if the cache lacked something, and is otherwise left alone. */
AMBI_API ambi_status ambi_kernel_compile_(ambi_kernel *kernel, const char *backend_name, const char *target,
                                          bool *stored);

/* Checks the kernel, and gives what the backend would compile for it. The caller frees that. */
AMBI_API ambi_status ambi_kernel_print_(ambi_kernel *kernel, const char *backend_name, char **source);

/* The kernels of the scans, sorts and compactions. The list ends with null. */
AMBI_API ambi_kernel *const *ambi_algorithm_kernels_(void);

#endif
