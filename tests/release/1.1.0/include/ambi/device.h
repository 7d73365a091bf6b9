/* Finding, choosing and describing devices. Handles, and the strings and structs they give, last for the process.
 *
 * A selector is "auto", a backend ("cuda", "openmp" or "cpu", "strict"), a device ("cuda:1"), or a comma-separated list
 * in order of preference. Only "auto" and lists fall back. Below, a null device is the calling thread's current one. */
#ifndef AMBI_DEVICE_H
#define AMBI_DEVICE_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

/* The devices of one backend, or of all if `backend` is null, usable or not. Neither call initialises a device. A
 * backend that cannot run has none, which is no error. */
AMBI_API int ambi_device_count(const char *backend);
AMBI_API ambi_device *ambi_device_get(const char *backend, int index);

/* These three return a usable, initialised device, or null with an error that says why there is none. */
AMBI_API ambi_device *ambi_device_find(const char *selector); /* Null or empty is AMBI_DEVICE. */
AMBI_API ambi_device *ambi_device_best(ambi_device *const *devices, size_t count);
AMBI_API ambi_device *ambi_device_integrated(void); /* A GPU that shares the host's memory. */

/* Makes the selector's device the process's default. On failure the default stays as it was. */
AMBI_API ambi_status ambi_select(const char *selector);

/* False selects the CPU; true goes back to the last ambi_select, or else to AMBI_DEVICE. Both calls return whether the
 * default device is now a CUDA one. */
AMBI_API bool ambi_set_use_cuda(bool use);
AMBI_API bool ambi_use_cuda(void);

/* The device of this thread's current stream. Setting it makes that device's default stream the current one; null goes
 * back to following the process's default. */
AMBI_API ambi_device *ambi_current_device(void);
AMBI_API ambi_status ambi_set_current_device(ambi_device *device);

/* First use initialises a device, once. On a GPU that makes a context, and takes a while. */
AMBI_API ambi_status ambi_device_initialize(ambi_device *device);
AMBI_API bool ambi_device_initialized(ambi_device *device);

/* Why the device cannot be used, or null if nothing is known against it. */
AMBI_API const char *ambi_device_problem(ambi_device *device);

/* Owned by the library, and may grow at its end. What does not apply to a device is zero or empty. */
typedef struct ambi_properties {
    const char *backend; /* "cuda" */
    int ordinal;
    char model[256]; /* "NVIDIA H100 80GB HBM3" */
    char uuid[48];   /* As nvidia-smi prints it. */
    char pci_id[16]; /* "0000:3b:00.0" */
    bool is_gpu, is_integrated;
    int capability_major, capability_minor;
    int processors;          /* SMs, or the threads that a CPU loop may use. */
    int cores_per_processor; /* FP32 cores. */
    int clock_khz;
    int warp_size;
    int max_block_threads;
    int max_block[3], max_grid[3]; /* x, y, z */
    int registers_per_block;
    size_t shared_memory_per_block, constant_memory, total_memory;
} ambi_properties;

/* None of these four initialises a device that it is given. For null, finding the default device does, and if there is
 * none the properties are null. The strings are never null. */
AMBI_API const ambi_properties *ambi_device_properties(ambi_device *device);
AMBI_API const char *ambi_device_name(ambi_device *device);        /* "cuda:0", "openmp:0" */
AMBI_API const char *ambi_device_summary(ambi_device *device);     /* One line, for logs. */
AMBI_API const char *ambi_device_description(ambi_device *device); /* Several lines, for people. */

/* In bytes. Either pointer may be null. Freed memory that ambi keeps for reuse counts as free. */
AMBI_API ambi_status ambi_device_memory(ambi_device *device, size_t *free_bytes, size_t *total_bytes);

/* Gives the memory kept for reuse back to the system, so that other libraries can have it. */
AMBI_API ambi_status ambi_device_trim(ambi_device *device);

/* Waits for all work on the device, and returns the sticky error of any of its streams. */
AMBI_API ambi_status ambi_device_sync(ambi_device *device);

/* Lets native code on `device` reach `peer`'s memory. ambi_copy does this itself where it can, and works without. */
AMBI_API ambi_status ambi_device_enable_peer(ambi_device *device, ambi_device *peer);

AMBI_END_DECLARATIONS_

#define ambi_device_count(...) AMBI_HERE_(ambi_device_count(__VA_ARGS__))
#define ambi_device_get(...) AMBI_HERE_(ambi_device_get(__VA_ARGS__))
#define ambi_device_find(...) AMBI_HERE_(ambi_device_find(__VA_ARGS__))
#define ambi_device_best(...) AMBI_HERE_(ambi_device_best(__VA_ARGS__))
#define ambi_device_integrated(...) AMBI_HERE_(ambi_device_integrated(__VA_ARGS__))
#define ambi_select(...) AMBI_HERE_(ambi_select(__VA_ARGS__))
#define ambi_set_use_cuda(...) AMBI_HERE_(ambi_set_use_cuda(__VA_ARGS__))
#define ambi_use_cuda(...) AMBI_HERE_(ambi_use_cuda(__VA_ARGS__))
#define ambi_current_device(...) AMBI_HERE_(ambi_current_device(__VA_ARGS__))
#define ambi_set_current_device(...) AMBI_HERE_(ambi_set_current_device(__VA_ARGS__))
#define ambi_device_initialize(...) AMBI_HERE_(ambi_device_initialize(__VA_ARGS__))
#define ambi_device_initialized(...) AMBI_HERE_(ambi_device_initialized(__VA_ARGS__))
#define ambi_device_problem(...) AMBI_HERE_(ambi_device_problem(__VA_ARGS__))
#define ambi_device_properties(...) AMBI_HERE_(ambi_device_properties(__VA_ARGS__))
#define ambi_device_name(...) AMBI_HERE_(ambi_device_name(__VA_ARGS__))
#define ambi_device_summary(...) AMBI_HERE_(ambi_device_summary(__VA_ARGS__))
#define ambi_device_description(...) AMBI_HERE_(ambi_device_description(__VA_ARGS__))
#define ambi_device_memory(...) AMBI_HERE_(ambi_device_memory(__VA_ARGS__))
#define ambi_device_trim(...) AMBI_HERE_(ambi_device_trim(__VA_ARGS__))
#define ambi_device_sync(...) AMBI_HERE_(ambi_device_sync(__VA_ARGS__))
#define ambi_device_enable_peer(...) AMBI_HERE_(ambi_device_enable_peer(__VA_ARGS__))

#endif
