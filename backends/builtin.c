/* Which backends this build links into the library, and which it knows of. */
#include "core/registry.h"

ambi_backend_entry_function ambi_openmp_entry, ambi_cuda_entry, ambi_strict_entry;

ambi_backend_entry_function *const ambi_builtin_backends[] = {ambi_openmp_entry,
#ifdef BUILT_IN_CUDA
                                                              ambi_cuda_entry,
#endif
#ifdef BUILT_IN_STRICT
                                                              ambi_strict_entry,
#endif
                                                              NULL};

const char *const ambi_known_backends[] = {"cuda", "strict", NULL};
