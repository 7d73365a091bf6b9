/* Events. */
#include "objects.h"

#include <stdlib.h>

struct ambi_backend_event {
    CUcontext context;
    CUevent handle;
};

ambi_status ambi_cuda_event_create(ambi_backend_device *device, ambi_backend_event **made) {
    ENTER(device->context);
    CUevent handle = NULL;
    CU_TRY(EventCreate, &handle, CU_EVENT_DEFAULT);
    ambi_backend_event *event = malloc(sizeof *event);
    if (!event) {
        CU(EventDestroy, handle);
        return NO_HOST_MEMORY();
    }
    *event = (ambi_backend_event){device->context, handle};
    *made = event;
    return AMBI_OK;
}

void ambi_cuda_event_destroy(ambi_backend_event *event) {
    SCOPE(scope, event->context);
    if (ambi_cuda_may_release()) CU(EventDestroy, event->handle);
    free(event);
}

ambi_status ambi_cuda_event_record(ambi_backend_stream *stream, ambi_backend_event *event) {
    ENTER_STREAM(stream);
    return CU_STATUS(EventRecord, event->handle, stream->handle);
}

ambi_status ambi_cuda_event_wait(ambi_backend_stream *stream, ambi_backend_event *event) {
    ENTER_STREAM(stream);
    return CU_STATUS(StreamWaitEvent, stream->handle, event->handle, 0);
}

ambi_status ambi_cuda_event_sync(ambi_backend_event *event) {
    ENTER(event->context);
    return CU_STATUS(EventSynchronize, event->handle);
}

ambi_status ambi_cuda_event_poll(ambi_backend_event *event, bool *done) {
    ENTER(event->context);
    return ambi_cuda_check_query(CU(EventQuery, event->handle), "cuEventQuery", done);
}

ambi_status ambi_cuda_event_elapsed(ambi_backend_event *start, ambi_backend_event *stop, double *seconds) {
    ENTER(start->context);
    float milliseconds = 0;
    CU_TRY(EventElapsedTime, &milliseconds, start->handle, stop->handle);
    *seconds = 1e-3 * (double)milliseconds;
    return AMBI_OK;
}
