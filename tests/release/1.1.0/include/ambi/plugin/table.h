/* What a backend offers the core: its table of slots. Plug-ins include ambi/backend.h. */
#ifndef AMBI_PLUGIN_TABLE_H
#define AMBI_PLUGIN_TABLE_H

#include <ambi/algorithm.h>
#include <ambi/device.h>
#include <ambi/memory.h>
#include <ambi/plugin/launch.h>

AMBI_BEGIN_DECLARATIONS_

/* Each backend defines these for itself, if it needs them. */
typedef struct ambi_backend_device ambi_backend_device;
typedef struct ambi_backend_stream ambi_backend_stream;
typedef struct ambi_backend_event ambi_backend_event;
typedef struct ambi_backend_graph ambi_backend_graph;

typedef enum ambi_memory_kind {
    AMBI_MEMORY_DEVICE,
    AMBI_MEMORY_PINNED,
    AMBI_MEMORY_MANAGED,
    AMBI_MEMORY_MAPPED, /* Device memory that stands for a host array. The core does the copying. */
    /* Only `locate` gives these two. */
    AMBI_MEMORY_HOST,
    AMBI_MEMORY_OTHER_DEVICE
} ambi_memory_kind;

typedef struct ambi_allocation {
    /* Set by the core. */
    ambi_memory_kind kind;
    size_t bytes; /* As asked for: may be 0. */
    ambi_site site;
    const void *host;         /* AMBI_MEMORY_MAPPED only. */
    ambi_direction direction; /* Likewise. */
    /* Set by `alloc`. */
    void *pointer;   /* Aligned to AMBI_ALIGNMENT. Not null, even for 0 bytes. */
    size_t capacity; /* Bytes from `pointer` that belong to nothing else, if more than `bytes`. May stay 0. */
    void *own;       /* The backend's. May stay null. */
} ambi_allocation;

/* The bytes from one row of a box to the next, and from one plane to the next. `plane` is a multiple of `row`. */
typedef struct ambi_pitch {
    size_t row, plane;
} ambi_pitch;

/* A box to move, as rows of bytes. No two rows overlap, on one side or between the two. */
typedef struct ambi_box_copy {
    char *to; /* The first row, as is `from`. */
    const char *from;
    size_t row_bytes, rows, planes; /* `rows` is those of a plane. */
    ambi_pitch to_pitch, from_pitch;
} ambi_box_copy;

enum {
    /* Device memory is the host's own, so ambi_map copies only where mappings overlap and one is written. */
    AMBI_BACKEND_HOST_MEMORY = 1 << 0
};

/* How a step may be run with the one before it. All the steps of a run have one of the last two. */
typedef enum ambi_join {
    AMBI_JOIN_NONE,   /* After all earlier steps. */
    AMBI_JOIN_BESIDE, /* They are independent, and have no accumulators. */
    /* They have the same range, and each touches what another writes only at the same item. So any part of the range
     * may go through all of them in turn. Accumulators fold in each launch's own order, and a run has at most 8. */
    AMBI_JOIN_FUSED
} ambi_join;

/* One piece of a batch or a recording, in the order that the core has planned. It lasts only for the call. */
typedef struct ambi_step {
    const struct ambi_step *next;
    const ambi_launch *launch; /* Null for other work, which is never joined. */
    size_t bytes;              /* That a fill or a copy writes. SIZE_MAX for work of any other kind. */
    ambi_join join;
    /* Gives it to its own slot, in the name of the user's call. Only the thread that called `run_steps` may. */
    ambi_status (*issue)(const struct ambi_step *step, ambi_backend_stream *stream);
} ambi_step;

typedef ambi_status ambi_graph_work(ambi_backend_stream *stream, const void *context);

/* Slots may be null unless marked as required; the comment says what the core does then. */
typedef struct ambi_backend {
    uint32_t abi;      /* AMBI_BACKEND_ABI */
    uint32_t size;     /* sizeof(ambi_backend) */
    const char *name;  /* Lower-case letters, digits and _. */
    const char *alias; /* Another name for selectors. May be null. */
    int32_t priority;  /* `auto` tries the highest first, and never 0. OpenMP's is 1 and CUDA's 100. */
    uint32_t flags;    /* AMBI_BACKEND_ flags. */

    /* Devices. Required: `probe`, called once, which fails with the reason if there is no device; and `describe`,
     * called once for each, which fills what it can of the zeroed properties and then fails if the device is unusable.
     */
    ambi_status (*probe)(int *count);
    ambi_status (*describe)(int ordinal, ambi_properties *properties);
    /* Called before any of the rest, until it succeeds. Devices are never closed. Null: the handle is null. */
    ambi_status (*open)(int ordinal, ambi_backend_device **device);
    ambi_status (*device_memory)(ambi_backend_device *device, size_t *free_bytes); /* Null: what the host has free. */
    ambi_status (*device_trim)(ambi_backend_device *device);                       /* Null: nothing is kept. */
    ambi_status (*enable_peer)(ambi_backend_device *device, ambi_backend_device *peer); /* Null: unsupported. */

    /* Streams and events: all of these, or none if work has finished when its slot returns. Handles are then null.
     * AMBI_ERROR_DEVICE_LOST from any slot ends the device, but for `free` and the `_destroy` slots. */
    ambi_status (*stream_create)(ambi_backend_device *device, ambi_backend_stream **stream);
    void (*stream_destroy)(ambi_backend_stream *stream); /* After a wait. */
    ambi_status (*stream_sync)(ambi_backend_stream *stream);
    ambi_status (*stream_poll)(ambi_backend_stream *stream, bool *done);
    ambi_status (*device_sync)(ambi_backend_device *device);
    ambi_status (*event_create)(ambi_backend_device *device, ambi_backend_event **event);
    void (*event_destroy)(ambi_backend_event *event);
    ambi_status (*event_record)(ambi_backend_stream *stream, ambi_backend_event *event);
    ambi_status (*event_wait)(ambi_backend_stream *stream, ambi_backend_event *event); /* Of any of its devices. */
    ambi_status (*event_sync)(ambi_backend_event *event);
    ambi_status (*event_poll)(ambi_backend_event *event, bool *done);
    ambi_status (*event_elapsed)(ambi_backend_event *start, ambi_backend_event *stop, double *seconds);

    /* Streams of the platform's own: all three, or none. */
    void *(*stream_native)(ambi_backend_stream *stream);
    ambi_status (*native_ordinal)(void *native, int *ordinal);
    ambi_status (*stream_wrap)(ambi_backend_device *device, void *native, ambi_backend_stream **stream);

    /* Memory. Required: `alloc`, which gives memory that no unfinished work touches, and that does not start
     * where another allocation ends; `free`, which takes effect after
     * the stream's work and cannot fail; `fill`; and `copy`. */
    ambi_status (*alloc)(ambi_backend_stream *stream, ambi_allocation *allocation);
    void (*free)(ambi_backend_stream *stream, const ambi_allocation *allocation);
    /* What memory that is not ambi's is. Null: it is whatever the call needs. */
    ambi_memory_kind (*locate)(ambi_backend_device *device, const void *pointer);
    ambi_status (*fill)(ambi_backend_stream *stream, void *to, unsigned char byte, size_t bytes);
    /* `value` lasts only for the call, or until its graph is destroyed. Null: an upload, then copies that double it. */
    ambi_status (*fill_value)(ambi_backend_stream *stream, void *to, const void *value, size_t size, size_t count);
    ambi_status (*copy)(ambi_backend_stream *stream, void *to, const void *from, size_t bytes);
    /* A blocking transfer returns once it is done with `host`. Null: `copy`, which needs AMBI_BACKEND_HOST_MEMORY. */
    ambi_status (*upload)(ambi_backend_stream *stream, void *to, const void *host, size_t bytes, bool blocking);
    ambi_status (*download)(ambi_backend_stream *stream, void *host, const void *from, size_t bytes, bool blocking);
    /* Between this backend's devices; the stream may be a third's. Null: through the host. */
    ambi_status (*copy_peer)(ambi_backend_stream *stream, void *to, ambi_backend_device *to_device, const void *from,
                             ambi_backend_device *from_device, size_t bytes);

    /* Kernels. Required: `launch`. */
    ambi_status (*launch)(ambi_backend_stream *stream, const ambi_launch *launch);
    /* Fills the cache for a target such as "90", or for every target it knows if that is null. Called without `probe`.
     * Null: nothing is compiled at run time. */
    ambi_status (*compile)(const ambi_kernel *kernel, const ambi_facts *facts, const char *target);

    /* Graphs: all four, or none, and then the core replays. Between the first two the core gives recorded work to
     * `stream`, none of which blocks. `graph_end` takes the stream back, whether it succeeds or not. */
    ambi_status (*graph_begin)(ambi_backend_device *device, ambi_backend_stream **stream);
    ambi_status (*graph_end)(ambi_backend_stream *stream, ambi_backend_graph **graph);
    ambi_status (*graph_launch)(ambi_backend_stream *stream, ambi_backend_graph *graph);
    void (*graph_destroy)(ambi_backend_graph *graph); /* After a wait. */

    /* Tells a checking backend that the core refused a call on one of its streams with AMBI_ERROR_POINTER, before the
     * error handler hears of it. `pointer` is the argument at fault. */
    void (*refused)(ambi_backend_stream *stream, const ambi_error *error, const void *pointer);

    /* Algorithms, as ambi/algorithm.h defines them. Null: the core runs them as kernels. */
    ambi_status (*scan)(ambi_backend_stream *stream, void *to, const void *from, size_t count, ambi_number_type type,
                        bool inclusive);
    /* `values` is null, and `value_size` 0, for keys alone. */
    ambi_status (*sort)(ambi_backend_stream *stream, void *keys, ambi_number_type type, void *values, size_t value_size,
                        size_t count);
    /* `kept` is device memory. */
    ambi_status (*compact)(ambi_backend_stream *stream, void *to, const void *from, size_t size,
                           const unsigned char *flags, size_t count, size_t *kept);

    /* 1.0.0 ends here. */

    /* Whether the last three slots serve this device. If not, the core does as if they were null. Null: they do. */
    bool (*has_algorithms)(ambi_backend_device *device);
    /* Fails, with the reason, if the device could not run the program's kernels, as for lack of a compiler. `auto` and
     * lists then pass it over. It may come before `open`. Null: it could. */
    ambi_status (*check_kernels)(int ordinal);
    /* All that the backend would give its compiler for a kernel's first launch, for `ambi compile --source`. The caller
     * frees it. Called without `probe`. Null: there is none to show. */
    ambi_status (*source)(const ambi_kernel *kernel, const ambi_facts *facts, char **source);

    /* As `copy`, `upload` and `download`, for a box that has at least two rows in a plane. Null: a call of that slot
     * for each row. Where `copy` serves for transfers, so does `copy_box`. */
    ambi_status (*copy_box)(ambi_backend_stream *stream, const ambi_box_copy *box);
    ambi_status (*upload_box)(ambi_backend_stream *stream, const ambi_box_copy *box, bool blocking);
    ambi_status (*download_box)(ambi_backend_stream *stream, const ambi_box_copy *box, bool blocking);

    /* Batches. A backend with neither `run_steps` nor `graph_update` is given each call when it is made. */

    /* Runs the steps from `first` up to `end`, which may be null. It may join them, and need not. */
    ambi_status (*run_steps)(ambi_backend_stream *stream, const ambi_step *first, const ambi_step *end);
    /* Graphs whose work can be changed: all three, or none. While a graph is recorded, `graph_position` says how far it
     * has got. `graph_update` replaces what lies between two positions with what `work` gives to the stream, for later
     * launches only. After a failure the graph is only destroyed. */
    size_t (*graph_position)(ambi_backend_stream *stream);
    ambi_status (*graph_update)(ambi_backend_graph *graph, size_t first, size_t end, ambi_graph_work *work,
                                const void *context);
    /* For a backend that compiles kernels. It is then also given kernels that the core has joined from several, which
     * have a source and no loops for the host. This gets one ready for its first launch, or without `waits` may only
     * start to. If it fails, or that launch does with nothing run, the core runs the parts. */
    ambi_status (*prepare_joined)(ambi_backend_stream *stream, const ambi_launch *launch, bool waits, bool *is_ready);
    /* Whether the program is capturing the stream into a graph of its own, which must get the work as it was given. */
    bool (*stream_is_captured)(ambi_backend_stream *stream);
    /* Frees what a launch's `own` was set to, some time after the kernel's module has been closed. Work that was
     * launched with it may still be running. Null: there is nothing to free. */
    void (*forget_kernel)(void *own);
} ambi_backend;

AMBI_END_DECLARATIONS_

#endif
