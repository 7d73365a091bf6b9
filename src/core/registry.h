/* The backends of this process, built in or loaded, and their devices. */
#ifndef AMBI_CORE_REGISTRY_H
#define AMBI_CORE_REGISTRY_H

#include <ambi/backend.h>
#include <ambi/setup.h>

#include <stdatomic.h>

enum { MAX_BACKENDS = 16 };

typedef struct backend {
    ambi_backend table; /* A copy, with null in the slots that the plug-in is too old to have. */
    ambi_backend_info info;
    int index; /* Below MAX_BACKENDS; -1 if it was skipped or is not built. */
    atomic_bool probed;
    ambi_status problem_status;
    int problem_native;
    ambi_device *devices;
    struct backend *next;
} backend;

/* Loads them on first use. The list never changes after that. */
backend *ambi_backends(void);

/* By name or alias; null if there is none. It may be one that is not built. */
backend *ambi_backend_named(const char *name);

/* The same, with a failure that lists what there is. */
ambi_status ambi_backend_find(const char *name, backend **found);

/* Lists the backend's devices on first use. Fails with the reason if it has none. */
ambi_status ambi_backend_probe(backend *self);

/* For plugins.c: adds the backend that `entry` gives, or a record of why the file was skipped. */
void ambi_backend_add(ambi_backend_entry_function *entry, const char *path);
void ambi_backend_skip(const char *path, const char *reason);
void ambi_plugins_load(void);

extern const ambi_services ambi_core_services;

/* Defined by the build, in backends/builtin.c. Both end with null. */
extern ambi_backend_entry_function *const ambi_builtin_backends[];
extern const char *const ambi_known_backends[];

#endif
