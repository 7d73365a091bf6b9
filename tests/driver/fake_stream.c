/* The fake driver's streams, events, kernels and graphs. Work runs as late as it may. */
#include "fake.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

typedef enum operation_kind { COPY, FILL, AWAIT, KERNEL, FAULT } operation_kind;

/* After this many operations of a stream. */
typedef struct point {
    CUstream stream;
    size_t count;
} point;

typedef struct operation {
    operation_kind kind;
    CUdeviceptr to, from;
    size_t bytes;
    unsigned char byte;
    point awaited;
} operation;

typedef struct list {
    operation *items;
    size_t count;
} list;

struct CUstream_st {
    object base;
    list work;
    size_t done;
    CUgraph capture;
};

struct CUevent_st {
    object base;
    point at;
    bool timed;
};

struct CUgraph_st {
    object base;
    list work;
};

struct CUgraphExec_st {
    object base;
    CUgraph source;
};

struct CUfunc_st {
    object base;
    bool faults;
};

/* Lower than the device's limit, as for a kernel that needs many registers. */
enum { KERNEL_THREADS = 640 };

/* NOLINTNEXTLINE(misc-no-recursion) */
static CUresult reach(point goal) {
    CUstream stream = goal.stream;
    if (!stream) return CUDA_SUCCESS;
    CUcontext context = stream->base.context;
    for (; stream->done < goal.count; stream->done++) {
        const operation *next = &stream->work.items[stream->done];
        if (context->fault) continue;
        if (next->kind == COPY)
            memcpy(backing_of(next->to, next->bytes), backing_of(next->from, next->bytes), next->bytes);
        if (next->kind == FILL) memset(backing_of(next->to, next->bytes), next->byte, next->bytes);
        if (next->kind == AWAIT) reach(next->awaited);
        if (next->kind == FAULT) context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    return context->fault;
}

/* Asking moves the stream on by one operation, so that polling loops end. */
static CUresult query(point goal) {
    if (!goal.stream || goal.stream->done >= goal.count) return reach(goal);
    reach((point){goal.stream, goal.stream->done + 1});
    return CUDA_ERROR_NOT_READY;
}

void finish_context(CUcontext context) {
    for (object *each = objects[STREAM]; each; each = each->next)
        if (each->context == context) reach((point){(CUstream)each, ((CUstream)each)->work.count});
}

static CUstream stream_of(CUstream handle) {
    CUcontext context = current_context();
    if (handle && handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD) return checked(STREAM, handle);
    REQUIRE(context, "a special stream needs a current context");
    if (!context->legacy) context->legacy = make(STREAM, sizeof *handle);
    return context->legacy;
}

static point end_of(CUstream handle) {
    CUstream stream = stream_of(handle);
    REQUIRE(!stream->capture, "nothing may wait for a stream that is capturing");
    return (point){stream, stream->work.count};
}

static CUresult enqueue(CUstream handle, operation added) {
    CUstream stream = stream_of(handle);
    REQUIRE(stream->base.context == current_context(), "a stream's context must be current");
    list *work = stream->capture ? &stream->capture->work : &stream->work;
    if ((work->count & (work->count - 1)) == 0) {
        operation *grown = realloc(work->items, (2 * work->count + 1) * sizeof added);
        if (!grown) abort();
        work->items = grown;
    }
    work->items[work->count++] = added;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    CALL(A_CONTEXT);
    for (const object *each = objects[STREAM]; each; each = each->next)
        REQUIRE(each->context != current_context() || !((const struct CUstream_st *)each)->capture,
                "nothing may wait for a context that is capturing");
    finish_context(current_context());
    return current_context()->fault;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    CALL(A_CONTEXT);
    REQUIRE(flags & CU_STREAM_NON_BLOCKING, "streams must not wait for the legacy stream");
    *stream = make(STREAM, sizeof **stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
    CALL(RELEASES);
    destroy(STREAM, stream);
    if (stream->capture) destroy(GRAPH, stream->capture);
    stream->capture = NULL;
    return entered;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    CALL(DRIVER);
    *context = stream_of(stream)->base.context;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    CALL(DRIVER);
    return reach(end_of(stream));
}

CUresult cuStreamQuery(CUstream stream) {
    CALL(DRIVER);
    return query(end_of(stream));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    CALL(A_CONTEXT);
    return enqueue(stream, (operation){.kind = COPY, .to = to, .from = from, .bytes = bytes});
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes,
                           CUstream stream) {
    CALL(A_CONTEXT);
    REQUIRE(checked(CONTEXT, to_context) != checked(CONTEXT, from_context), "peers must differ");
    return enqueue(stream, (operation){.kind = COPY, .to = to, .from = from, .bytes = bytes});
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) {
    CALL(A_CONTEXT);
    return enqueue(stream, (operation){.kind = FILL, .to = to, .bytes = bytes, .byte = byte});
}

/* Events */

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    CALL(A_CONTEXT);
    *event = make(EVENT, sizeof **event);
    (*event)->timed = !(flags & CU_EVENT_DISABLE_TIMING);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    CALL(RELEASES);
    destroy(EVENT, event);
    return entered;
}

static point point_of(CUevent event) { return ((CUevent)checked(EVENT, event))->at; }

CUresult cuEventRecord(CUevent event, CUstream stream) {
    CALL(DRIVER);
    REQUIRE(((object *)checked(EVENT, event))->context == stream_of(stream)->base.context,
            "an event and its stream must share a context");
    if (!event->base.context->fault) event->at = end_of(stream);
    return event->base.context->fault;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    CALL(A_CONTEXT);
    (void)flags;
    return enqueue(stream, (operation){.kind = AWAIT, .awaited = point_of(event)});
}

CUresult cuEventSynchronize(CUevent event) {
    CALL(DRIVER);
    return reach(point_of(event));
}

CUresult cuEventQuery(CUevent event) {
    CALL(DRIVER);
    return query(point_of(event));
}

/* Under the name that every toolkit has. */
#undef cuEventElapsedTime
EXPORT CUresult cuEventElapsedTime(float *milliseconds, CUevent start,
                                   CUevent stop); /* NOLINT(readability-redundant-declaration) */
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent stop) {
    CALL(A_CONTEXT);
    const point from = point_of(start), to = point_of(stop);
    REQUIRE(from.stream && to.stream && start->timed && stop->timed, "both events must be timed and recorded");
    if (from.stream->done < from.count || to.stream->done < to.count) return CUDA_ERROR_NOT_READY;
    *milliseconds = 1;
    return CUDA_SUCCESS;
}

/* Kernels */

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    CALL(A_CONTEXT);
    REQUIRE(memcmp(image, ELFMAG, SELFMAG) == 0 || memcmp(image, "\x50\xed\x55\xba", 4) == 0 ||
                strstr(image, ".target"),
            "an image must be a cubin, a fat binary or PTX");
    *module = make(MODULE, sizeof(object));
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    CALL(RELEASES);
    destroy(MODULE, module);
    return entered;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    CALL(A_CONTEXT);
    REQUIRE(((object *)checked(MODULE, module))->context == current_context(), "a module belongs to its context");
    const char *faulty = getenv("FAKE_CUDA_FAULT");
    *function = make(FUNCTION, sizeof **function);
    (*function)->faults = faulty && strstr(name, faulty);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    CALL(A_CONTEXT);
    *value = checked(FUNCTION, function) && attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? KERNEL_THREADS : 0;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void **arguments,
                        void **extra) {
    CALL(A_CONTEXT);
    REQUIRE(((object *)checked(FUNCTION, function))->context == current_context(), "a kernel belongs to its context");
    REQUIRE(grid_x - 1 < INT32_MAX && grid_y - 1 < 65535 && grid_z - 1 < 65535, "the grid must be within its limits");
    REQUIRE(block_x * block_y * block_z - 1 < KERNEL_THREADS, "the block must be within the kernel's limit");
    REQUIRE(shared_bytes <= 49152 && !arguments != !extra, "arguments must be passed in one way");
    return enqueue(stream, (operation){.kind = function->faults ? FAULT : KERNEL});
}

/* Graphs */

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    CALL(A_CONTEXT);
    REQUIRE(mode != CU_STREAM_CAPTURE_MODE_GLOBAL, "a capture must not restrict the program's other threads");
    end_of(stream).stream->capture = make(GRAPH, sizeof(struct CUgraph_st));
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
    CALL(A_CONTEXT);
    CUstream stream = stream_of(handle);
    *graph = checked(GRAPH, stream->capture);
    stream->capture = NULL;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    CALL(A_CONTEXT);
    (void)flags;
    *executable = make(EXECUTABLE, sizeof **executable);
    (*executable)->source = checked(GRAPH, graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    CALL(A_CONTEXT);
    const list *work = &((CUgraphExec)checked(EXECUTABLE, executable))->source->work;
    for (size_t o = 0; o < work->count; o++) enqueue(stream, work->items[o]);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    CALL(RELEASES);
    destroy(GRAPH, graph);
    return entered;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    CALL(RELEASES);
    destroy(EXECUTABLE, executable);
    return entered;
}
