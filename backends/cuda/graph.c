/* CUDA graphs. Each is captured on a stream of its own, which then holds its scratch for it. */
#include "objects.h"

#include <stdlib.h>

struct ambi_backend_graph {
    ambi_backend_stream *captured;
    CUgraphExec handle;
};

static ambi_status start_capture(ambi_backend_stream *stream) {
    /* Before the capture, so that the counter is cleared once and not at each launch. */
    AMBI_TRY(ambi_cuda_need_arrivals(stream));
    CU_TRY(StreamSynchronize, stream->handle);
    pthread_mutex_lock(&stream->device->capturing);
    ambi_status status = CU_STATUS(StreamBeginCapture, stream->handle, CU_STREAM_CAPTURE_MODE_RELAXED);
    stream->is_capturing = status == AMBI_OK;
    if (!stream->is_capturing) pthread_mutex_unlock(&stream->device->capturing);
    return status;
}

ambi_status ambi_cuda_graph_begin(ambi_backend_device *device, ambi_backend_stream **begun) {
    ENTER(device->context);
    ambi_backend_stream *stream = NULL;
    AMBI_TRY(ambi_cuda_stream_create(device, &stream));
    ambi_status status = start_capture(stream);
    if (status == AMBI_OK)
        *begun = stream;
    else
        ambi_cuda_stream_destroy(stream);
    return status;
}

static ambi_status instantiate(ambi_backend_stream *stream, CUgraphExec *handle) {
    ENTER(stream->device->context);
    CUgraph captured = NULL;
    CU_TRY(StreamEndCapture, stream->handle, &captured);
    ambi_status status = CU_STATUS(GraphInstantiateWithFlags, handle, captured, 0);
    CU(GraphDestroy, captured);
    return status;
}

static void release(ambi_backend_stream *captured, CUgraphExec handle) {
    SCOPE(scope, captured->device->context);
    if (handle && ambi_cuda_may_release()) CU(GraphExecDestroy, handle);
    ambi_cuda_stream_destroy(captured);
}

ambi_status ambi_cuda_graph_end(ambi_backend_stream *stream, ambi_backend_graph **made) {
    CUgraphExec handle = NULL;
    ambi_status status = instantiate(stream, &handle);
    pthread_mutex_unlock(&stream->device->capturing);
    ambi_backend_graph *graph = status == AMBI_OK ? malloc(sizeof *graph) : NULL;
    if (!graph) {
        release(stream, handle);
        return status == AMBI_OK ? NO_HOST_MEMORY() : status;
    }
    *graph = (ambi_backend_graph){stream, handle};
    *made = graph;
    return AMBI_OK;
}

ambi_status ambi_cuda_graph_launch(ambi_backend_stream *stream, ambi_backend_graph *graph) {
    ENTER_STREAM(stream);
    ambi_cuda_range_push("ambi_graph_launch");
    CUresult result = CU(GraphLaunch, graph->handle, stream->handle);
    ambi_cuda_range_pop();
    return ambi_cuda_check(result, "cuGraphLaunch");
}

void ambi_cuda_graph_destroy(ambi_backend_graph *graph) {
    release(graph->captured, graph->handle);
    free(graph);
}
