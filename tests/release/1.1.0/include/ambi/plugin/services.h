/* What the core offers a backend. Plug-ins include ambi/backend.h. */
#ifndef AMBI_PLUGIN_SERVICES_H
#define AMBI_PLUGIN_SERVICES_H

#include <ambi/error.h>
#include <ambi/plugin/inner_search.h>
#include <ambi/plugin/launch.h>
#include <ambi/plugin/source.h>

AMBI_BEGIN_DECLARATIONS_

/* The core's services. The table lasts for the process. */
typedef struct ambi_services {
    uint32_t abi, size;

    /* Words the failure of the call in progress, and returns `status`. `native` is the driver's code, or 0. */
    ambi_status (*fail)(ambi_status status, int native, const char *format, ...)
        __attribute__((__format__(__printf__, 3, 4)));
    /* A line on stderr, under AMBI_VERBOSE only. */
    void (*log)(const char *format, ...) __attribute__((__format__(__printf__, 1, 2)));

    /* The user's call in progress on this thread: its name and its place. The strings last for the process. */
    const char *(*call_name)(void);
    ambi_site (*call_site)(void);

    /* One of the variables that ambi_variable_get lists. Null if unset. */
    const char *(*variable)(const char *name);
    /* How many of `cores` this process should use, given its control group's quota and the other ranks of its job on
     * this node. At least 1. */
    int (*core_share)(int cores);
    double (*seconds)(void); /* A monotonic clock. */

    /* The kernel as C++, which ambi/plugin/source.h describes. The caller frees it. */
    ambi_status (*kernel_source)(const ambi_kernel *kernel, char **source);
    /* Adds to the time that AMBI_PROFILE charges to compiling and loading kernels. */
    void (*charge_compile)(const ambi_kernel *kernel, double seconds);

    /* The disk cache. `key` is any text that decides the data; the core adds its own version. Loading gives memory that
     * the caller frees, or null. Storing returns whether it could; a run goes on without. */
    void *(*cache_load)(const char *key, size_t *bytes);
    bool (*cache_store)(const char *key, const void *data, size_t bytes);

    /* Runs a launch with launch->loop, and folds its accumulators in order; the host must be able to touch them all.
     * `share` must run the job's units, of which there are at least `units` if the range allows. If it is null, the
     * calling thread runs them. `launch` may be a copy, and only the members that it had in 1.0.0 are read. */
    ambi_status (*run_on_host)(const ambi_launch *launch, void (*share)(ambi_job *job), int64_t units);

    /* 1.0.0 ends here. AMBI_CORE_HAS says whether the library that is loaded has a later member. */

    /* The sizes of the structs that the core hands to slots. Each kernel has this size, whatever built the program. */
    uint32_t ambi_allocation_size, ambi_error_size, ambi_facts_size, ambi_job_size, ambi_kernel_size, ambi_launch_size,
        ambi_properties_size, ambi_services_size;

    /* Between these two the thread rounds to nearest and keeps subnormal numbers, as a GPU does. The second restores
     * the modes and flags that the first returned. A backend needs them only where it calls a kernel's loop, `clear` or
     * `merge` itself. */
    uint64_t (*float_modes_enter)(void);
    void (*float_modes_leave)(uint64_t before);

    /* Says which of its ways of running a kernel the backend took for a launch, for AMBI_VERBOSE and AMBI_PROFILE.
     * `variant` is a word that lasts for the process. */
    void (*note_variant)(const ambi_kernel *kernel, const char *variant);

    /* As kernel_source, with the variant's body too. */
    ambi_status (*variant_source)(const ambi_kernel *kernel, const ambi_variant *variant, char **source);

    /* A line on stderr, for what the user should know though no call fails. */
    void (*warn)(const char *format, ...) __attribute__((__format__(__printf__, 1, 2)));
    /* A variable's bytes if it is a size, 1 for a switch that is on, or its word's place, from 1, among those that it
     * takes. 0 if it is unset. */
    uint64_t (*variable_number)(const char *name);

    /* Fills a cpu_set_t with the process's cores, which are more than the calling thread's if OpenMP has bound it. */
    void (*process_cores)(void *set, size_t bytes);
    /* The host's memory, within the limit of the process's control group. `free_bytes` may be null. */
    void (*host_memory)(size_t *free_bytes, size_t *total_bytes);

    /* Visits the kernels that are loaded and not refused, until `visit` returns false. */
    void (*each_kernel)(bool (*visit)(const ambi_kernel *kernel, const ambi_facts *facts, void *context),
                        void *context);
    /* Whether the cache has an entry whose key starts so. It may read every entry. */
    bool (*cache_has)(const char *key_start);

    /* Describes the body that a variant with a team would have. */
    ambi_status (*survey_teams)(const ambi_kernel *kernel, const ambi_variant *variant, ambi_teams *teams);

    /* Returns whether the search finds a race. The kernel must have AMBI_FACT_INNER_LOOPS. */
    bool (*find_inner_race)(const ambi_launch *launch, ambi_inner_search *search);

    /* With note_variant, for AMBI_PROFILE: a thread's registers, and its bytes of spills and other local memory. */
    void (*note_resources)(int registers, int spill_bytes);
    /* Says why the kernel does not run in a faster way, in the user's terms, for AMBI_PROFILE and AMBI_VERBOSE.
     * `format` is a literal. The core itself says why a launch is not `disjoint`. */
    void (*note_reason)(const ambi_kernel *kernel, const char *format, ...)
        __attribute__((__format__(__printf__, 2, 3)));

    /* For compiling kernels ahead of their launches. The first comes during a launch, and offers the kernels that are
     * loaded by then. The second, on any thread, takes the next that is offered after `*cursor`, which starts at 0 and
     * which threads may share. It visits that kernel unless it is refused, or returns false if none is left. Closing a
     * module waits for a visit, so a visit must be short, and must not call the dynamic loader. */
    void (*begin_ahead)(const ambi_kernel *launched);
    bool (*visit_ahead)(uint64_t *cursor,
                        void (*visit)(const ambi_kernel *kernel, const ambi_facts *facts, void *context),
                        void *context);

    /* Claims any key among the node's processes that share the cache, until the claim is released or the process ends.
     * It returns false at once if the key is claimed already. Where claims cannot be kept, all succeed. Releasing a
     * claim of -1 does nothing. */
    bool (*cache_claim)(const char *key, int *claim);
    void (*cache_release)(int claim);

    /* Lists launch->loop, and then the other builds that are right for the launch on this processor and may prove
     * faster. Writes at most `room`, which is at least 1, and returns how many. */
    int (*host_loops)(const ambi_launch *launch, ambi_loop **loops, int room);

    /* Issues all that batches hold, and holds no more. The core does so as the process exits. An exit handler that
     * takes away what launches need may run before the core's, and calls this first. */
    void (*end_batches)(void);
} ambi_services;

/* Whether the core's `type`, which is any struct whose size it states above, has a member that came after
 * 1.0.0. A plug-in may meet an older library than its headers'. */
#define AMBI_CORE_HAS(services, type, member) \
    ((services)->size > offsetof(ambi_services, type##_size) && (services)->type##_size > offsetof(type, member))

AMBI_END_DECLARATIONS_

#endif
