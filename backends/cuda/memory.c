/* Allocating, telling memory apart, and copying. */
#include "objects.h"

#include <stdlib.h>

/* The driver lays allocations end to end. Without a byte to spare, the core would take a pointer to the end of one for
 * the start of the next. */
ambi_status ambi_cuda_alloc(ambi_backend_stream *stream, ambi_allocation *allocation) {
    ENTER_STREAM(stream);
    block_kind kind = allocation->kind == AMBI_MEMORY_PINNED    ? BLOCK_PINNED
                      : allocation->kind == AMBI_MEMORY_MANAGED ? BLOCK_MANAGED
                                                                : BLOCK_DEVICE;
    block *taken = NULL;
    AMBI_TRY(ambi_cuda_pool_take(stream, kind, allocation->bytes + 1, &taken));
    allocation->pointer = taken->pointer;
    allocation->capacity = taken->capacity;
    allocation->own = taken;
    return AMBI_OK;
}

void ambi_cuda_free(ambi_backend_stream *stream, const ambi_allocation *allocation) {
    SCOPE(scope, stream->device->context);
    if (ambi_cuda_may_release())
        ambi_cuda_pool_put_after(stream, allocation->own);
    else
        free(allocation->own); /* The memory is the parent's. */
}

ambi_memory_kind ambi_cuda_locate(ambi_backend_device *device, const void *pointer) {
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0, managed = 0;
    int ordinal = 0;
    void *values[] = {&type, &managed, &ordinal};
    if (ambi_cuda_driver.forked ||
        CU(PointerGetAttributes, 3, attributes, values, ambi_cuda_address(pointer)) != CUDA_SUCCESS)
        return AMBI_MEMORY_HOST;
    if (managed) return AMBI_MEMORY_MANAGED;
    if (type == CU_MEMORYTYPE_HOST) return AMBI_MEMORY_PINNED;
    if (type != CU_MEMORYTYPE_DEVICE) return AMBI_MEMORY_HOST;
    return ordinal == device->ordinal ? AMBI_MEMORY_DEVICE : AMBI_MEMORY_OTHER_DEVICE;
}

ambi_status ambi_cuda_copy(ambi_backend_stream *stream, void *to, const void *from, size_t bytes) {
    ENTER_STREAM(stream);
    return CU_STATUS(MemcpyAsync, ambi_cuda_address(to), ambi_cuda_address(from), bytes, stream->handle);
}

/* The driver does not promise to be done with pageable memory when an asynchronous copy returns, hence the wait. */
static ambi_status transfer(ambi_backend_stream *stream, void *to, const void *from, size_t bytes, bool upload,
                            bool blocking) {
    ENTER_STREAM(stream);
    bool done = false;
    AMBI_TRY(ambi_cuda_stage(stream, to, from, bytes, upload, &done));
    if (done) return AMBI_OK;
    CU_TRY(MemcpyAsync, ambi_cuda_address(to), ambi_cuda_address(from), bytes, stream->handle);
    return blocking ? CU_STATUS(StreamSynchronize, stream->handle) : AMBI_OK;
}

ambi_status ambi_cuda_upload(ambi_backend_stream *stream, void *to, const void *host, size_t bytes, bool blocking) {
    return transfer(stream, to, host, bytes, true, blocking);
}

ambi_status ambi_cuda_download(ambi_backend_stream *stream, void *host, const void *from, size_t bytes, bool blocking) {
    return transfer(stream, host, from, bytes, false, blocking);
}

/* Without access the driver goes through the host. */
static void try_peer(ambi_backend_device *device, const ambi_backend_device *peer) {
    uint64_t bit = UINT64_C(1) << peer->ordinal % 64;
    pthread_mutex_lock(&device->lock);
    if (peer != device && !(device->peers_tried & bit)) ambi_cuda_reach_peer(device, peer);
    device->peers_tried |= bit;
    pthread_mutex_unlock(&device->lock);
}

ambi_status ambi_cuda_copy_peer(ambi_backend_stream *stream, void *to, ambi_backend_device *to_device, const void *from,
                                ambi_backend_device *from_device, size_t bytes) {
    ENTER_STREAM(stream);
    try_peer(stream->device, to_device);
    try_peer(stream->device, from_device);
    return CU_STATUS(MemcpyPeerAsync, ambi_cuda_address(to), to_device->context, ambi_cuda_address(from),
                     from_device->context, bytes, stream->handle);
}
