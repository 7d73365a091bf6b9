/* Kernels, loaded on a device. */
#ifndef AMBI_GPU_KERNEL_H
#define AMBI_GPU_KERNEL_H

#include "objects.h"
#include "shapes/shape.h"

/* One variant of a kernel. Its module is never unloaded. */
typedef struct loaded_kernel {
    ambi_backend_device *device;
    variant way;
    ambi_teams teams;         /* If it has any. */
    const char *name;         /* Of the variant, as AMBI_VERBOSE shows it. It lasts for the process. */
    const char *forced_shape; /* AMBI_SHAPE, or null. */
    bool is_watched;          /* By AMBI_PROFILE or AMBI_VERBOSE. */
    entry entries[ENTRY_KINDS];
    gpu_function *functions[ENTRY_KINDS], *second;
    int max_threads[ENTRY_KINDS];
    int registers[ENTRY_KINDS], stack_bytes[ENTRY_KINDS]; /* A thread's. Spills go to its stack. */
    struct loaded_kernel *next;                           /* Another variant, or the same on another device. */
} loaded_kernel;

/* What a launch's `own` points to. The first two lists only grow, at their heads, so they are read with no lock. */
typedef struct kernel_record {
    loaded_kernel *loaded;
    struct size_class *classes; /* tune.c's. */
    struct request *requests;   /* kernel.c's, under its lock. */
    atomic_bool lacks_checked;  /* The variant with VARIANT_CHECKED could not be had, and is not asked for again. */
} kernel_record;

ambi_status ambi_gpu_kernel_record(const ambi_launch *launch, kernel_record **record);

/* From memory, else from the disk cache, else with `may_compile` from the compiler. The device's context is current. */
ambi_status ambi_gpu_kernel_get(ambi_backend_device *device, const ambi_launch *launch, const variant *way,
                                bool may_compile, const loaded_kernel **found);

/* Likewise, but a worker does the compiling. Until it has, this succeeds with `*found` null, and asking again is cheap.
 * The first request also loads the compiler. A process that has one core has no workers, and waits. */
ambi_status ambi_gpu_kernel_request(ambi_backend_device *device, const ambi_launch *launch, const variant *way,
                                    const loaded_kernel **found);

/* Tells AMBI_VERBOSE and AMBI_PROFILE which entry takes a launch. `name` lasts for the process. */
static inline void ambi_gpu_note_entry(const ambi_launch *launch, const loaded_kernel *kernel, entry_kind kind,
                                       const char *name) {
    if (!kernel->is_watched) return;
    ambi_gpu_services->note_variant(launch->kernel, name);
    ambi_gpu_services->note_resources(kernel->registers[kind], kernel->stack_bytes[kind]);
}

#endif
