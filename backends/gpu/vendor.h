/* All that the GPU backend asks of a vendor. backends/cuda defines these for NVIDIA's driver, NVRTC and CUB.
 *
 * A vendor's plug-in is this folder linked with its own. Unless a comment says otherwise, a call needs the device's
 * context to be current, and words no failure: ambi_gpu_fail does that. */
#ifndef AMBI_GPU_VENDOR_H
#define AMBI_GPU_VENDOR_H

#include <ambi/backend.h>

/* The vendor's handles. */
typedef struct gpu_context gpu_context;
typedef struct gpu_event gpu_event;
typedef struct gpu_graph gpu_graph;
typedef struct gpu_module gpu_module;
typedef struct gpu_function gpu_function;

/* Where work goes: to a stream, or while `draft` is set, to the end of that graph. */
typedef struct gpu_queue {
    void *native; /* The vendor's stream. Null may be one too. */
    void *draft, *last_node;
    struct gpu_node *nodes; /* The draft's, in order. */
    size_t node_count;
    /* While this is set, work replaces its nodes from `next_revised` up to `revised_end`. It was made from the draft.
     */
    gpu_graph *revised;
    size_t next_revised, revised_end;
} gpu_queue;

typedef enum gpu_outcome {
    GPU_OK,
    GPU_NOT_READY, /* From a query. */
    GPU_OUT_OF_MEMORY,
    GPU_UNSUPPORTED, /* The devices cannot reach each other. */
    GPU_SHUT_DOWN,   /* The driver has, at exit. */
    GPU_GONE,        /* From ambi_gpu_enter, after a fork or a reset: none of the context's handles may be used. */
    GPU_FAILED
} gpu_outcome;

typedef struct gpu_result {
    gpu_outcome outcome;
    int code;         /* The driver's. */
    const char *call; /* The driver's name for what gave it. */
} gpu_result;

ambi_status ambi_gpu_fail(gpu_result result);

/* Whether this is a child of the process that started the driver, where no call but ambi_gpu_enter may be made. */
bool ambi_gpu_is_forked(void);

/* ---- Devices. These need no context, and word their failures ---- */

typedef struct gpu_identity {
    int ordinal, processors;
    int target;          /* What code is compiled for: 90 for compute capability 9.0. */
    bool shares_managed; /* The host may touch managed memory before the driver counts a kernel as finished. */
    bool runs_prebuilt;  /* It can load what the build compiled: the fills and the algorithms. */
    size_t total_memory;
    int handle; /* The vendor's. */
    gpu_context *context;
} gpu_identity;

ambi_status ambi_gpu_target_of(int ordinal, int *target);
ambi_status ambi_gpu_open(int ordinal, gpu_identity *identity);

/* The device whose context a program's own stream is in, and whether that context is the one which ambi uses. */
ambi_status ambi_gpu_queue_ordinal(void *native, int *ordinal);
ambi_status ambi_gpu_queue_check(const gpu_identity *device, void *native);

/* ---- Contexts ---- */

/* Makes the context current until ambi_gpu_leave, which restores the caller's. */
typedef struct gpu_scope {
    gpu_result result;
    bool pushed;
} gpu_scope;

gpu_scope ambi_gpu_enter(gpu_context *context);
void ambi_gpu_leave(const gpu_scope *scope);

/* Fails if other code has reset the context. It need not be current. */
gpu_result ambi_gpu_context_check(const gpu_context *context);

gpu_result ambi_gpu_context_sync(void);
gpu_result ambi_gpu_reach_peer(const gpu_identity *device, const gpu_identity *peer);

/* In bytes: each thread's stack, and the buffer of printf. Setting one waits for the whole context. */
typedef enum gpu_limit { GPU_LIMIT_STACK, GPU_LIMIT_OUTPUT } gpu_limit;

gpu_result ambi_gpu_limit_get(gpu_limit limit, size_t *bytes);
gpu_result ambi_gpu_limit_set(gpu_limit limit, size_t bytes);

/* ---- Streams, events and graphs ---- */

gpu_result ambi_gpu_queue_create(gpu_queue *queue); /* One that never waits for another unasked. */
void ambi_gpu_queue_destroy(gpu_queue *queue);
gpu_result ambi_gpu_queue_sync(gpu_queue *queue);
gpu_result ambi_gpu_queue_query(gpu_queue *queue);
gpu_result ambi_gpu_queue_wait(gpu_queue *queue, gpu_event *event);
bool ambi_gpu_queue_is_per_thread(const gpu_queue *queue); /* The handle means another stream on each thread. */

gpu_result ambi_gpu_event_create(bool timed, gpu_event **event);
void ambi_gpu_event_destroy(gpu_event *event);
gpu_result ambi_gpu_event_record(gpu_event *event, gpu_queue *queue);
gpu_result ambi_gpu_event_sync(gpu_event *event);
gpu_result ambi_gpu_event_query(gpu_event *event);
gpu_result ambi_gpu_event_elapsed(gpu_event *start, gpu_event *stop, float *milliseconds);

/* Between these two the queue's launches, fills and copies become a graph's nodes. No stream is captured, since any
 * thread's wait for the context would then fail. */
gpu_result ambi_gpu_draft_begin(gpu_queue *queue);
void ambi_gpu_draft_drop(gpu_queue *queue);
gpu_result ambi_gpu_draft_instantiate(const gpu_queue *queue, gpu_graph **graph);
gpu_result ambi_gpu_graph_launch(gpu_graph *graph, gpu_queue *queue);
void ambi_gpu_graph_destroy(gpu_graph *graph);

/* Whether the program is capturing the stream into a graph of its own. Waiting for it or querying it would then spoil
 * the capture, as would waiting for the context. No other call here does, whichever thread is capturing. */
bool ambi_gpu_queue_is_captured(const gpu_queue *queue);
/* Has `release` called once that graph and all its launches are gone. It may make no call to the driver. After a
 * failure it is not called. */
gpu_result ambi_gpu_capture_hold(const gpu_queue *queue, void (*release)(void *data), void *data);

/* Names a range of the calling thread's time for the vendor's profiler. They need no context. */
void ambi_gpu_range_push(const char *name);
void ambi_gpu_range_pop(void);

/* ---- Memory ---- */

/* Every device can reach pinned memory, at the host's address. */
typedef enum gpu_memory { GPU_MEMORY_DEVICE, GPU_MEMORY_PINNED, GPU_MEMORY_MANAGED, GPU_MEMORY_KINDS } gpu_memory;

gpu_result ambi_gpu_allocate(gpu_memory kind, size_t bytes, void **pointer);
void ambi_gpu_release(gpu_memory kind, void *pointer);
gpu_result ambi_gpu_memory_info(size_t *free_bytes, size_t *total_bytes);
ambi_memory_kind ambi_gpu_locate(int ordinal, const void *pointer); /* Needs no context. */

gpu_result ambi_gpu_memset(gpu_queue *queue, void *to, unsigned char byte, size_t bytes);
gpu_result ambi_gpu_memcpy(gpu_queue *queue, void *to, const void *from, size_t bytes);
/* The pitches of rows, and of planes if there are several, are below 2^31. */
gpu_result ambi_gpu_memcpy_box(gpu_queue *queue, const ambi_box_copy *box);
gpu_result ambi_gpu_memcpy_peer(gpu_queue *queue, void *to, gpu_context *to_context, const void *from,
                                gpu_context *from_context, size_t bytes);

/* ---- Code ---- */

typedef struct gpu_extent {
    uint64_t x, y, z;
} gpu_extent;

gpu_result ambi_gpu_module_load(const void *image, gpu_module **module);
void ambi_gpu_module_unload(gpu_module *module);
gpu_result ambi_gpu_variable_find(gpu_module *module, const char *name, void **pointer);
gpu_result ambi_gpu_function_find(gpu_module *module, const char *name, gpu_function **function);
gpu_result ambi_gpu_function_max_threads(gpu_function *function, int *threads);
gpu_result ambi_gpu_function_registers(gpu_function *function, int *registers);
gpu_result ambi_gpu_function_stack(gpu_function *function, int *bytes); /* Less that of any recursion. */
gpu_result ambi_gpu_function_launch(gpu_function *function, gpu_queue *queue, gpu_extent grid, gpu_extent block,
                                    void **arguments);

/* What the build embeds: device/fill.cu compiled for every target, and the vendor's own part of the dialect. */
extern const unsigned char ambi_gpu_fill_image[], ambi_gpu_intrinsics_text[];

/* ---- The compiler. These need no context and word their failures. Any threads may call at once ---- */

typedef struct gpu_image {
    void *data; /* The caller frees it. */
    size_t bytes;
} gpu_image;

/* What the vendor calls its backend, its compiler, and a target before its number: "cuda", "NVRTC" and "sm_". */
extern const char ambi_gpu_backend_name[], ambi_gpu_compiler_name[], ambi_gpu_target_prefix[];

/* The next older target whose code also runs on `target`, or 0. */
int ambi_gpu_target_fallback(int target);

/* Whether there is surely a compiler for the target, as far as can be told without the cost of loading one. */
bool ambi_gpu_compiler_is_known(int target);

/* Opens one whose code for the target this driver loads, or any if `target` is 0. It is never closed. */
typedef struct gpu_compiler gpu_compiler;
ambi_status ambi_gpu_compiler_open(int target, const gpu_compiler **compiler);

/* The list rises, and ends with 0. */
const int *ambi_gpu_compiler_targets(const gpu_compiler *compiler);

/* The oldest driver that loads the compiler's code for the target; and whether this one is older, if there is one. */
int ambi_gpu_oldest_driver(const gpu_compiler *compiler, int target);
bool ambi_gpu_driver_is_before(int version);

/* Each operation rounded as C has it; with products and sums fused; or with all the vendor's approximations too. */
typedef enum gpu_arithmetic { GPU_EXACT, GPU_CONTRACTED, GPU_FAST } gpu_arithmetic;

typedef struct gpu_compilation {
    const char *source, *name;
    int target;
    gpu_arithmetic arithmetic;
    bool is_on_own_thread; /* Whose stack is large, whatever the process's limit. */
} gpu_compilation;

/* It may ask `is_cancelled` now and then, from any thread, and fail if so. After its first call, whether that fails or
 * not, a compiler must neither call the dynamic loader nor add exit handlers. */
ambi_status ambi_gpu_compile(const gpu_compiler *compiler, const gpu_compilation *asked,
                             bool (*is_cancelled)(void *context), void *context, gpu_image *made);

/* ---- Algorithms ----
 *
 * Each call has two steps. With null `scratch` it only sets *scratch_bytes, never to 0. With that much device memory,
 * aligned to 256, it queues its work; it neither waits nor allocates, so the program can capture it. `native` is a
 * queue's. The other arguments are those of ambi_backend's slots, with a count above 0. The result is 0, or a code for
 * ambi_gpu_algorithm_fail. */
AMBI_BEGIN_DECLARATIONS_

int ambi_gpu_scan(void *scratch, size_t *scratch_bytes, void *native, void *to, const void *from, size_t count,
                  ambi_number_type type, bool inclusive);
int ambi_gpu_sort(void *scratch, size_t *scratch_bytes, void *native, void *keys, ambi_number_type type, void *values,
                  size_t value_size, size_t count);
int ambi_gpu_compact(void *scratch, size_t *scratch_bytes, void *native, void *to, const void *from, size_t size,
                     const unsigned char *flags, size_t count, size_t *kept);

AMBI_END_DECLARATIONS_

ambi_status ambi_gpu_algorithm_fail(int code);

/* ---- What the vendor's folder gets from this one ---- */

extern const ambi_services *ambi_gpu_services;

/* For the plug-in's entry function: the table, with every slot but `probe` and `describe`, or null if the core is too
 * old. The vendor sets those two and the priority. */
ambi_backend *ambi_gpu_table(const ambi_services *services);

/* Follows the loading of each library that may be a compiler. */
void ambi_gpu_compiler_was_loaded(void);

#define FAIL(status, ...) ambi_gpu_services->fail(status, 0, __VA_ARGS__)
#define NO_HOST_MEMORY() FAIL(AMBI_ERROR_OUT_OF_MEMORY, "the host is out of memory")

static inline ambi_status ambi_gpu_check(gpu_result result) {
    return result.outcome == GPU_OK ? AMBI_OK : ambi_gpu_fail(result);
}

#define GPU_TRY(call) AMBI_TRY(ambi_gpu_check(call))

static inline void ambi_gpu_restore_modes(const uint64_t *before) { ambi_gpu_services->float_modes_leave(*before); }

/* The context is current for the rest of the block. ENTER returns a failure to make it so. The caller then gets its
 * floating-point state back, since the driver and any reckoning with times raise flags. */
#define SCOPE(name, context)                                                               \
    const uint64_t name##_modes __attribute__((cleanup(ambi_gpu_restore_modes), unused)) = \
        ambi_gpu_services->float_modes_enter();                                            \
    const gpu_scope name __attribute__((cleanup(ambi_gpu_leave), unused)) = ambi_gpu_enter(context)
#define ENTER(context)       \
    SCOPE(entered, context); \
    GPU_TRY(entered.result)

#endif
