/* What a backend is told of a launch. Plug-ins include ambi/backend.h. */
#ifndef AMBI_PLUGIN_LAUNCH_H
#define AMBI_PLUGIN_LAUNCH_H

#include <ambi/abi/descriptor.h>
#include <ambi/base.h>
#include <ambi/plugin/facts.h>

AMBI_BEGIN_DECLARATIONS_

enum { AMBI_MAX_SCATTERS = 8 };

typedef struct ambi_extent {
    void *start;
    size_t bytes;
    /* The pointer lies in it, but may have been shifted there from another array, as `x - first` can be. Test each
     * address against it, or rely on it only after seeing an iteration of this launch change it. */
    bool is_guess;
} ambi_extent;

/* One ambi_for_each. It and what it points to last only for the call, but for `kernel`, `facts`, `loop` and `own`.
 *
 * Accumulators must combine in this order. The items, numbered row by row, are cut into `chunks` chunks of
 * AMBI_LANES * `rounds`. In a chunk every lane starts from the identity, and lane t takes items t, t + AMBI_LANES, ...
 * The lanes then fold by halves: lane[t] = combine(lane[t], lane[t + h]) for h = 128, 64, ... 1. If there are several
 * chunks, their results are the items of one more. Last, *pointer = combine(*pointer, total). */
typedef struct ambi_launch {
    const ambi_kernel *kernel;
    const ambi_facts *facts;
    const void *arguments;  /* Laid out as kernel->parameters says. */
    ambi_span span;         /* The whole range. */
    int32_t block;          /* ambi_block's hint, or 0. */
    int64_t chunk;          /* ambi_dynamic's hint, or 0. */
    int64_t rounds, chunks; /* 0 without accumulators. */
    /* Bit p is set if parameter p is an accumulator that the host can see. The slot then returns with it folded. */
    uint64_t host_accumulators;
    bool disjoint;   /* Nothing that the kernel writes through one pointer is touched through another. */
    ambi_loop *loop; /* The fastest of kernel->loops that is right for this launch on this processor. */
    void **own;      /* One pointer for this kernel and backend, at first null. The backend guards it. */

    /* 1.0.0 ends here. */

    /* For the first few of facts->scatters in turn, the whole elements that the kernel can reach through the pointer.
     * `bytes` is 0 if they are unknown, or if the launch may touch them in any other way. */
    ambi_extent scatter_extents[AMBI_MAX_SCATTERS];
} ambi_launch;

/* A launch's work on the host, as units that may run in any order, on any threads. Each must run once. */
typedef struct ambi_job {
    const ambi_launch *launch;
    int64_t units, unit_items;
    void (*run)(struct ambi_job *job, int64_t first, int64_t end);

    /* 1.0.0 ends here. */

    /* As `run`, with other values for the parameters that are not accumulators, as for a thread's private copies. */
    void (*run_with)(struct ambi_job *job, const void *arguments, int64_t first, int64_t end);
} ambi_job;

AMBI_END_DECLARATIONS_

#endif
