/* Each thread's private copies of the arrays that a launch scatters into. */
#ifndef AMBI_OPENMP_SCATTER_H
#define AMBI_OPENMP_SCATTER_H

#include "openmp.h"

typedef struct copied_array {
    const ambi_scatter_fact *fact;
    ambi_extent extent;
    size_t place; /* Its offset in a thread's copies. */
} copied_array;

typedef struct private_copies {
    const ambi_launch *launch;
    int array_count;
    copied_array arrays[AMBI_MAX_SCATTERS];
    bool needs_no_atomics; /* Every array that the kernel updates atomically is among them. */
    int threads;           /* That have opened theirs. */
    size_t stride;         /* The bytes from one thread's copies to the next's. */
    ambi_allocation *memory;
} private_copies;

/* Whether the kernel has atomic operations, all on its own locals. No other thread sees those, so they can be plain. */
bool ambi_openmp_atomics_are_local(const ambi_launch *launch);

/* Returns false if no array is worth copying for so many threads, or if there is no room. Either way it may run
 * some units from `*first`, which it advances. `seconds` is the launch's time on one thread, or 0 if not measured. */
bool ambi_openmp_copies_take(private_copies *self, ambi_job *job, int64_t *first, int threads, double seconds);

/* Each thread of the team calls these round its work. The first fills `arguments` with those that it must use. */
void ambi_openmp_copies_open(private_copies *self, int thread, int threads, void *arguments);
void ambi_openmp_copies_close(const private_copies *self);

/* Combines the copies into the arrays, and gives their memory back. */
void ambi_openmp_copies_finish(private_copies *self);

#endif
