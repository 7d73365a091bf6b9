/* The driver's calls on streams, events, memory and code, each in the form that gpu/vendor.h gives it. */
#include "driver.h"

gpu_result ambi_gpu_queue_create(gpu_queue *queue) {
    CUstream made = NULL;
    gpu_result result = CU(StreamCreate, &made, CU_STREAM_NON_BLOCKING);
    if (result.outcome == GPU_OK) *queue = (gpu_queue){.native = made};
    return result;
}

void ambi_gpu_queue_destroy(gpu_queue *queue) { CU(StreamDestroy, queue->native); }
gpu_result ambi_gpu_queue_sync(gpu_queue *queue) { return CU_RELAXED(StreamSynchronize, queue->native); }
gpu_result ambi_gpu_queue_query(gpu_queue *queue) { return CU_RELAXED(StreamQuery, queue->native); }
bool ambi_gpu_queue_is_per_thread(const gpu_queue *queue) { return queue->native == CU_STREAM_PER_THREAD; }

gpu_result ambi_gpu_queue_wait(gpu_queue *queue, gpu_event *event) {
    return CU(StreamWaitEvent, queue->native, (CUevent)event, 0);
}

gpu_result ambi_gpu_event_create(bool timed, gpu_event **event) {
    CUevent made = NULL;
    gpu_result result = CU(EventCreate, &made, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
    if (result.outcome == GPU_OK) *event = (gpu_event *)made;
    return result;
}

void ambi_gpu_event_destroy(gpu_event *event) { CU(EventDestroy, (CUevent)event); }
gpu_result ambi_gpu_event_sync(gpu_event *event) { return CU_RELAXED(EventSynchronize, (CUevent)event); }
gpu_result ambi_gpu_event_query(gpu_event *event) { return CU_RELAXED(EventQuery, (CUevent)event); }

gpu_result ambi_gpu_event_record(gpu_event *event, gpu_queue *queue) {
    return CU(EventRecord, (CUevent)event, queue->native);
}

gpu_result ambi_gpu_event_elapsed(gpu_event *start, gpu_event *stop, float *milliseconds) {
    return CU_RELAXED(EventElapsedTime, milliseconds, (CUevent)start, (CUevent)stop);
}

gpu_result ambi_gpu_allocate(gpu_memory kind, size_t bytes, void **pointer) {
    if (kind == GPU_MEMORY_PINNED)
        return CU_RELAXED(MemHostAlloc, pointer, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr address = 0;
    gpu_result result = kind == GPU_MEMORY_MANAGED ? CU_RELAXED(MemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL)
                                                   : CU_RELAXED(MemAlloc, &address, bytes);
    if (result.outcome == GPU_OK) *pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    return result;
}

void ambi_gpu_release(gpu_memory kind, void *pointer) {
    if (kind == GPU_MEMORY_PINNED)
        CU_RELAXED(MemFreeHost, pointer);
    else
        CU_RELAXED(MemFree, address_of(pointer));
}

gpu_result ambi_gpu_memory_info(size_t *free_bytes, size_t *total_bytes) {
    return CU(MemGetInfo, free_bytes, total_bytes);
}

ambi_memory_kind ambi_gpu_locate(int ordinal, const void *pointer) {
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0, managed = 0;
    int owner = 0;
    void *values[] = {&type, &managed, &owner};
    if (CU(PointerGetAttributes, 3, attributes, values, address_of(pointer)).outcome != GPU_OK) return AMBI_MEMORY_HOST;
    if (managed) return AMBI_MEMORY_MANAGED;
    if (type == CU_MEMORYTYPE_HOST) return AMBI_MEMORY_PINNED;
    if (type != CU_MEMORYTYPE_DEVICE) return AMBI_MEMORY_HOST;
    return owner == ordinal ? AMBI_MEMORY_DEVICE : AMBI_MEMORY_OTHER_DEVICE;
}

gpu_result ambi_gpu_memset(gpu_queue *queue, void *to, unsigned char byte, size_t bytes) {
    if (queue->draft) return ambi_cuda_draft_memset(queue, to, byte, bytes);
    return CU(MemsetD8Async, address_of(to), byte, bytes, queue->native);
}

gpu_result ambi_gpu_memcpy(gpu_queue *queue, void *to, const void *from, size_t bytes) {
    if (queue->draft) return ambi_cuda_draft_memcpy(queue, to, from, bytes);
    return CU(MemcpyAsync, address_of(to), address_of(from), bytes, queue->native);
}

gpu_result ambi_gpu_memcpy_box(gpu_queue *queue, const ambi_box_copy *box) {
    const bool is_flat = box->planes == 1;
    const CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .srcDevice = address_of(box->from),
                                .srcPitch = box->from_pitch.row,
                                .srcHeight = is_flat ? box->rows : box->from_pitch.plane / box->from_pitch.row,
                                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .dstDevice = address_of(box->to),
                                .dstPitch = box->to_pitch.row,
                                .dstHeight = is_flat ? box->rows : box->to_pitch.plane / box->to_pitch.row,
                                .WidthInBytes = box->row_bytes,
                                .Height = box->rows,
                                .Depth = box->planes};
    return queue->draft ? ambi_cuda_draft_copy(queue, &copy) : CU(Memcpy3DAsync, &copy, queue->native);
}

gpu_result ambi_gpu_memcpy_peer(gpu_queue *queue, void *to, gpu_context *to_context, const void *from,
                                gpu_context *from_context, size_t bytes) {
    if (queue->draft) return ambi_cuda_draft_memcpy(queue, to, from, bytes);
    return CU(MemcpyPeerAsync, address_of(to), to_context->handle, address_of(from), from_context->handle, bytes,
              queue->native);
}

gpu_result ambi_gpu_module_load(const void *image, gpu_module **module) {
    CUmodule loaded = NULL;
    CUjit_option option = CU_JIT_OPTIMIZATION_LEVEL;
    void *level = NULL;
    gpu_result result = ambi_cuda_negates_shorts(image) || ambi_cuda_adds_to_upper_halves(image)
                            ? CU_RELAXED(ModuleLoadDataEx, &loaded, image, 1, &option, &level)
                            : CU_RELAXED(ModuleLoadData, &loaded, image);
    if (result.outcome == GPU_OK) *module = (gpu_module *)loaded;
    return result;
}

void ambi_gpu_module_unload(gpu_module *module) { CU_RELAXED(ModuleUnload, (CUmodule)module); }

gpu_result ambi_gpu_variable_find(gpu_module *module, const char *name, void **pointer) {
    CUdeviceptr address = 0;
    gpu_result result = CU_RELAXED(ModuleGetGlobal, &address, NULL, (CUmodule)module, name);
    if (result.outcome == GPU_OK) *pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    return result;
}

gpu_result ambi_gpu_function_find(gpu_module *module, const char *name, gpu_function **function) {
    CUfunction found = NULL;
    gpu_result result = CU_RELAXED(ModuleGetFunction, &found, (CUmodule)module, name);
    if (result.outcome == GPU_OK) *function = (gpu_function *)found;
    return result;
}

gpu_result ambi_gpu_function_max_threads(gpu_function *function, int *threads) {
    return CU(FuncGetAttribute, threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, (CUfunction)function);
}

gpu_result ambi_gpu_function_registers(gpu_function *function, int *registers) {
    return CU(FuncGetAttribute, registers, CU_FUNC_ATTRIBUTE_NUM_REGS, (CUfunction)function);
}

gpu_result ambi_gpu_function_stack(gpu_function *function, int *bytes) {
    return CU(FuncGetAttribute, bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, (CUfunction)function);
}

gpu_result ambi_gpu_function_launch(gpu_function *function, gpu_queue *queue, gpu_extent grid, gpu_extent block,
                                    void **arguments) {
    if (queue->draft) return ambi_cuda_draft_launch(queue, (CUfunction)function, grid, block, arguments);
    return CU(LaunchKernel, (CUfunction)function, (unsigned)grid.x, (unsigned)grid.y, (unsigned)grid.z,
              (unsigned)block.x, (unsigned)block.y, (unsigned)block.z, 0, queue->native, arguments, NULL);
}
