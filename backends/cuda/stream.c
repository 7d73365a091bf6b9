/* Streams, ambi's own and foreign ones. */
#include "objects.h"

#include <stdlib.h>

static ambi_status make(ambi_backend_device *device, CUstream handle, bool is_foreign, ambi_backend_stream **made) {
    static atomic_uint_fast64_t count;
    ambi_backend_stream *stream = calloc(1, sizeof *stream);
    if (!stream) return NO_HOST_MEMORY();
    stream->device = device;
    stream->handle = handle;
    stream->serial = atomic_fetch_add(&count, 1) + 1;
    stream->is_foreign = is_foreign;
    stream->thread = pthread_self();
    pthread_mutex_init(&stream->lock, NULL);
    *made = stream;
    return AMBI_OK;
}

ambi_status ambi_cuda_stream_create(ambi_backend_device *device, ambi_backend_stream **stream) {
    ENTER(device->context);
    CUstream handle = NULL;
    CU_TRY(StreamCreate, &handle, CU_STREAM_NON_BLOCKING);
    ambi_status status = make(device, handle, false, stream);
    if (status != AMBI_OK) CU(StreamDestroy, handle);
    return status;
}

static bool is_special(CUstream handle) {
    return !handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

static ambi_status context_of(CUstream handle, CUcontext *context) {
    if (ambi_cuda_driver.forked) return ambi_cuda_fail(CUDA_ERROR_NOT_INITIALIZED, "cuStreamGetCtx");
    if (!is_special(handle)) return CU_STATUS(StreamGetCtx, handle, context);
    CU_TRY(CtxGetCurrent, context);
    if (*context) return AMBI_OK;
    return FAIL(AMBI_ERROR_ARGUMENT, "the null, legacy and per-thread streams belong to the current context, and this "
                                     "thread has none; call cudaSetDevice first");
}

ambi_status ambi_cuda_native_ordinal(void *native, int *ordinal) {
    CUcontext context = NULL;
    AMBI_TRY(context_of(native, &context));
    ENTER(context);
    CUdevice wanted = 0, each = 0;
    CU_TRY(CtxGetDevice, &wanted);
    for (int d = 0; d < ambi_cuda_device_count(); d++) {
        CU_TRY(DeviceGet, &each, d);
        if (each != wanted) continue;
        *ordinal = d;
        return AMBI_OK;
    }
    return FAIL(AMBI_ERROR_NO_DEVICE, "the stream's device is not among the driver's");
}

ambi_status ambi_cuda_stream_wrap(ambi_backend_device *device, void *native, ambi_backend_stream **stream) {
    CUcontext context = NULL;
    AMBI_TRY(context_of(native, &context));
    if (context != device->context)
        return FAIL(AMBI_ERROR_UNSUPPORTED,
                    "the stream is not in the primary context of cuda:%d, where ambi's memory is", device->ordinal);
    return make(device, native, true, stream);
}

ambi_status ambi_cuda_check_thread(const ambi_backend_stream *stream) {
    if (!ambi_cuda_is_elsewhere(stream)) return AMBI_OK;
    return FAIL(AMBI_ERROR_ARGUMENT, "a per-thread stream can be used only by the thread that wrapped it");
}

void ambi_cuda_stream_destroy(ambi_backend_stream *stream) {
    SCOPE(scope, stream->device->context);
    if (ambi_cuda_may_release()) {
        pool *owner = &stream->device->pool;
        for (block *each = stream->held, *next = NULL; each; each = next) {
            next = each->next;
            ambi_cuda_pool_put(owner, each);
        }
        if (stream->arrivals) ambi_cuda_pool_put(owner, stream->arrivals);
        if (stream->partials) ambi_cuda_pool_put(owner, stream->partials);
        if (!stream->is_foreign) CU(StreamDestroy, stream->handle);
    }
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}

ambi_status ambi_cuda_stream_sync(ambi_backend_stream *stream) {
    AMBI_TRY(ambi_cuda_check_thread(stream));
    SCOPE(scope, stream->device->context);
    CUresult result = scope.result == CUDA_SUCCESS ? CU(StreamSynchronize, stream->handle) : scope.result;
    return ambi_cuda_check_wait(result, "cuStreamSynchronize");
}

ambi_status ambi_cuda_stream_poll(ambi_backend_stream *stream, bool *done) {
    ENTER_STREAM(stream);
    double until = atomic_exchange(&stream->is_settling, false) ? ambi_cuda_services->seconds() + WATCH_SECONDS : 0;
    CUresult result = CU(StreamQuery, stream->handle);
    while (result == CUDA_ERROR_NOT_READY && ambi_cuda_services->seconds() < until)
        result = CU(StreamQuery, stream->handle);
    return ambi_cuda_check_query(result, "cuStreamQuery", done);
}

void *ambi_cuda_stream_native(ambi_backend_stream *stream) { return stream->handle; }

ambi_status ambi_cuda_need_arrivals(ambi_backend_stream *stream) {
    if (stream->arrivals) return AMBI_OK;
    block *counter = NULL;
    AMBI_TRY(ambi_cuda_scratch_take(stream, sizeof(unsigned), &counter));
    ambi_status status =
        CU_STATUS(MemsetD8Async, ambi_cuda_address(counter->pointer), 0, sizeof(unsigned), stream->handle);
    if (status == AMBI_OK)
        stream->arrivals = counter;
    else
        ambi_cuda_pool_put_after(stream, counter);
    return status;
}
