/* What this installation holds and how it is set: backends, plug-ins and environment variables. `ambi info` prints it.
 *
 * The structs are owned by the library, last for the process, and may grow at their ends. */
#ifndef AMBI_SETUP_H
#define AMBI_SETUP_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

typedef struct ambi_backend_info {
    const char *name;    /* Null for a plug-in that could not be loaded. */
    const char *path;    /* Null if it is built into the library, or not built at all. */
    const char *problem; /* Why it was skipped or has no device; else null. */
    int device_count;
} ambi_backend_info;

/* Each backend and each skipped plug-in in turn, from 0; null after the last. */
AMBI_API const ambi_backend_info *ambi_backend_get(int index);

typedef struct ambi_variable_info {
    const char *name, *help;
    const char *value;   /* As read, once, at the library's first use. Null if unset or empty. */
    const char *problem; /* Why it is malformed; else null. */
} ambi_variable_info;

/* Each AMBI_ variable in turn, from 0; null after the last. */
AMBI_API const ambi_variable_info *ambi_variable_get(int index);

AMBI_END_DECLARATIONS_

#endif
