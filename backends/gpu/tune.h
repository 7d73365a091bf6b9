/* Choosing among a kernel's variants by measuring the program's own launches. */
#ifndef AMBI_GPU_TUNE_H
#define AMBI_GPU_TUNE_H

#include "kernel.h"
#include "variants.h"

typedef ambi_status variant_runner(ambi_backend_stream *stream, const ambi_launch *launch, const loaded_kernel *kernel);

/* Calls `run` once, with a variant that is right for the launch. The device's context is current. */
ambi_status ambi_gpu_run_tuned(ambi_backend_stream *stream, const ambi_launch *launch, variant_runner *run);

/* ---- What tune.c and trials.c share ---- */

/* Launches of one kernel on one device that are likely to have the same best variant. */
typedef struct size_class {
    ambi_backend_device *device;
    uint64_t key;
    /* The best so far; and the best that fixes no argument, for launches that the first does not fit. */
    const loaded_kernel *_Atomic best, *_Atomic general;
    /* Null while a thread has taken it for one launch, and for good once nothing is left to try. */
    struct trials *_Atomic trials;
    atomic_int quiet; /* Launches that the trials have counted already, and need not see. A race only miscounts. */
    struct size_class *next;
    prospects known;
} size_class;

static inline const loaded_kernel *best_for(size_class *self, const ambi_launch *launch) {
    const loaded_kernel *best = self->best;
    return best->way.fixed && ambi_gpu_changed_arguments(launch, &best->way) ? self->general : best;
}

/* tune.c */
void ambi_gpu_remember_choice(size_class *self, const ambi_launch *launch);

/* trials.c. The first gives null for lack of memory. The second frees `trials` and sets it to null once they are over.
 */
struct trials *ambi_gpu_begin_trials(const size_class *self, const ambi_launch *launch, bool is_eager);
ambi_status ambi_gpu_run_trial(size_class *self, struct trials **trials, ambi_backend_stream *stream,
                               const ambi_launch *launch, variant_runner *run);
/* For a class that is about to be freed. It needs no context. */
void ambi_gpu_drop_trials(size_class *self);

#endif
