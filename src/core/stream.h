/* Streams, their marks, and the way that every piece of work takes to a backend. */
#ifndef AMBI_CORE_STREAM_H
#define AMBI_CORE_STREAM_H

#include "device.h"

#include <ambi/stream.h>

#include <pthread.h>

enum { MAX_UNFINISHED = 12 };

/* Work that may not have finished, and so may be the cause of a fault. */
typedef struct unfinished_kernel {
    const char *name;
    ambi_site site;
    uint64_t issued;
} unfinished_kernel;

typedef struct unfinished_list {
    int count;
    bool dropped; /* There were more, issued earlier. */
    unfinished_kernel each[MAX_UNFINISHED];
} unfinished_list;

/* A destroyed stream's memory is kept for the next, so that using it is an error and not a crash. */
struct ambi_stream {
    ambi_device *device;
    const ambi_backend *table;
    ambi_backend_stream *own;
    int number; /* Counted from 0 on its device. */
    atomic_bool live;
    pthread_mutex_t turn;          /* Held while its work runs, if the backend has no streams to keep that in order. */
    ambi_stream *made_before;      /* Among all that were ever made. */
    bool is_bound_to_thread;       /* Only one thread can give it work, so it must hold none for another to release. */
    _Atomic(struct batch *) batch; /* Null until its first. */

    /* Written under LOCK_STREAMS. */
    atomic_bool marked;
    _Atomic(struct ambi_graph *) recording;
    ambi_stream *next, *previous;
    unfinished_list unfinished;
    failure mark;
};

/* `native` is null, or points to the handle to wrap. */
ambi_status ambi_stream_make(ambi_device *device, void *const *native, ambi_stream **made);

/* Replaces null with the thread's current stream. On failure *stream is null. */
ambi_status ambi_stream_resolve(ambi_stream **stream);
/* For calls that can do without a stream: null if it is destroyed, or if a device would have to be chosen. */
ambi_stream *ambi_stream_if_any(ambi_stream *stream);
void ambi_stream_set_current(ambi_stream *stream);

/* Every call that gives a stream work is bracketed by these. The first names the call, resolves the stream, and fails
 * with its mark. The second reports a failure and marks the stream, which may be null. */
ambi_status ambi_stream_begin(ambi_stream **stream, const char *call);
ambi_status ambi_stream_end(ambi_stream *stream, ambi_status status);

/* Each waits, whether the stream is marked or not. The first releases held work before. */
ambi_status ambi_stream_drain(ambi_stream *stream);
ambi_status ambi_stream_await_issued(ambi_stream *stream);

/* Fails if the stream is recording. `what` completes "cannot ... while". */
ambi_status ambi_stream_forbid_recording(const ambi_stream *stream, const char *what);

/* Whether the program is capturing it into a graph of its own. */
static inline bool ambi_stream_is_captured(const ambi_stream *stream) {
    return stream->table->stream_is_captured && stream->table->stream_is_captured(stream->own);
}

/* A mark is a stream's sticky error. Each of the first three fails with the earlier failure, if there is one. */
ambi_status ambi_stream_mark(ambi_stream *stream);
ambi_status ambi_device_mark(ambi_device *device); /* Of any of its streams. */
ambi_status ambi_device_loss(ambi_device *device);
/* Marks the stream with this thread's last reported failure, unless it has a mark. */
void ambi_stream_set_mark(ambi_stream *stream);

/* Passes a backend's status on. If that is a fault, it names the unfinished kernels and ends the device. */
ambi_status ambi_device_note(ambi_device *device, ambi_status status);

/* Adds a kernel to a list, in which each launch line stands once. The caller holds LOCK_STREAMS if it is a stream's. */
void ambi_unfinished_note(unfinished_list *list, const char *name, ambi_site site);
void ambi_unfinished_launch(ambi_stream *stream, const char *name);
void ambi_unfinished_add(ambi_stream *stream, const unfinished_list *more);
uint64_t ambi_unfinished_now(void);
/* Drops what was issued by `issued`, on one stream or, if that is null, on the whole device. */
void ambi_unfinished_clear(ambi_device *device, ambi_stream *stream, uint64_t issued);

typedef enum work_kind { WORK_KERNEL, WORK_MEMORY, WORK_TRANSFER } work_kind;

/* The addresses that a kernel may touch through one pointer. */
typedef struct reach {
    uintptr_t start, end;
    bool written;
    bool is_allocation;  /* It is the whole of one. */
    bool may_be_shifted; /* The pointer may be meant for another allocation, as `x - 1` is. */
} reach;

/* Checked work. A recording copies `data` and `payload`, so `data` must not point into either. */
typedef struct work {
    ambi_status (*run)(const ambi_backend *table, ambi_backend_stream *stream, const void *data, const void *payload);
    work_kind kind;
    const char *name; /* Lasts for the process. */
    size_t bytes;     /* That it fills or moves; 0 for a kernel. */
    const void *data, *payload;
    size_t data_size, payload_size;
    bool is_launch; /* `data` is an ambi_launch, and `payload` its arguments. */

    /* A batch holds only work that says what it touches. */
    const reach *reaches;  /* Of a launch: one for each of its facts' pointers. */
    const void *to, *from; /* Of a fill or a copy: where its `bytes` are. `from` may be null. */

    const unfinished_list *kernels; /* Those that it stands for, if it is several launches joined. Else null. */
} work;

/* The `run` of a launch. */
ambi_status ambi_run_launch(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                            const void *payload);

/* The first lets a recording or a batch take the work, and otherwise issues it. The second releases held work before
 * it does the third, which gives the work to the backend. */
ambi_status ambi_stream_submit(ambi_stream *stream, const work *item);
ambi_status ambi_stream_issue(ambi_stream *stream, const work *item);
ambi_status ambi_stream_run(ambi_stream *stream, const work *item);

#endif
