/* The library's own kernels, which are not among the program's. */
#ifndef AMBI_CORE_OWN_KERNELS_H
#define AMBI_CORE_OWN_KERNELS_H

#include <ambi/abi/descriptor.h>

#include <stdbool.h>

/* Each kernel's constructor calls this. */
void ambi_own_kernel_add(ambi_kernel *kernel);

/* The list ends with null. */
ambi_kernel *const *ambi_own_kernels(void);
bool ambi_is_own_kernel(const ambi_kernel *kernel);

#endif
