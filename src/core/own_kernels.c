/* The library's own kernels, which are not among the program's. */
#include "own_kernels.h"

#include <assert.h>

enum { MAX_OWN_KERNELS = 32 };

static ambi_kernel *kernels[MAX_OWN_KERNELS + 1];

void ambi_own_kernel_add(ambi_kernel *kernel) {
    static size_t count;
    assert(count < MAX_OWN_KERNELS);
    kernels[count++] = kernel;
}

ambi_kernel *const *ambi_own_kernels(void) { return kernels; }

bool ambi_is_own_kernel(const ambi_kernel *kernel) {
    ambi_kernel *const *each = kernels;
    while (*each && *each != kernel) each++;
    return *each != NULL;
}
