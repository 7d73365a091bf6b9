/* The CUDA backend's table, and its devices. */
#include "objects.h"

#include <stdio.h>
#include <stdlib.h>

static int device_count;

int ambi_cuda_device_count(void) { return device_count; }

static ambi_status probe(int *count) {
    AMBI_TRY(ambi_cuda_driver_start());
    CU_TRY(DeviceGetCount, &device_count);
    *count = device_count;
    return AMBI_OK;
}

static int cores_per_processor(int major, int minor) {
    return major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
}

static ambi_status describe_identity(CUdevice handle, ambi_properties *p) {
    CUuuid uuid;
    CU_TRY(DeviceGetName, p->model, (int)sizeof p->model, handle);
    CU_TRY(DeviceGetUuid, &uuid, handle);
    CU_TRY(DeviceTotalMem, &p->total_memory, handle);
    if (CU(DeviceGetPCIBusId, p->pci_id, (int)sizeof p->pci_id, handle) != CUDA_SUCCESS) p->pci_id[0] = '\0';
    size_t used = (size_t)snprintf(p->uuid, sizeof p->uuid, "GPU");
    for (int b = 0; b < 16; b++)
        used += (size_t)snprintf(p->uuid + used, sizeof p->uuid - used, "%s%02x",
                                 b == 0 || (b >= 4 && b <= 10 && b % 2 == 0) ? "-" : "", (unsigned char)uuid.bytes[b]);
    return AMBI_OK;
}

static ambi_status describe(int ordinal, ambi_properties *p) {
    int integrated = 0, shared = 0, constant = 0, mode = 0;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &p->capability_major},
                  {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &p->capability_minor},
                  {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &p->processors},
                  {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &p->clock_khz},
                  {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &p->warp_size},
                  {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &p->max_block_threads},
                  {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &p->max_block[0]},
                  {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &p->max_block[1]},
                  {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &p->max_block[2]},
                  {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &p->max_grid[0]},
                  {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &p->max_grid[1]},
                  {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &p->max_grid[2]},
                  {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, &p->registers_per_block},
                  {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &shared},
                  {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, &constant},
                  {CU_DEVICE_ATTRIBUTE_INTEGRATED, &integrated},
                  {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, &mode}};
    p->is_gpu = true;
    CUdevice handle = 0;
    CU_TRY(DeviceGet, &handle, ordinal);
    AMBI_TRY(describe_identity(handle, p));
    for (size_t w = 0; w < sizeof wanted / sizeof *wanted; w++)
        CU_TRY(DeviceGetAttribute, wanted[w].value, wanted[w].attribute, handle);
    p->is_integrated = integrated;
    p->shared_memory_per_block = (size_t)shared;
    p->constant_memory = (size_t)constant;
    p->cores_per_processor = cores_per_processor(p->capability_major, p->capability_minor);
    if (mode == CU_COMPUTEMODE_PROHIBITED) return FAIL(AMBI_ERROR_NO_DEVICE, "its compute mode is prohibited");
    if (p->capability_major < 6) return FAIL(AMBI_ERROR_NO_DEVICE, "ambi needs compute capability 6.0 or later");
    return AMBI_OK;
}

static ambi_status open_device(int ordinal, ambi_backend_device **opened) {
    if (ambi_cuda_driver.forked) return ambi_cuda_fail(CUDA_ERROR_NOT_INITIALIZED, "cuDevicePrimaryCtxRetain");
    ambi_properties about = {0};
    CUdevice handle = 0;
    CUcontext context = NULL;
    AMBI_TRY(describe(ordinal, &about));
    CU_TRY(DeviceGet, &handle, ordinal);
    int shares_managed = 0;
    CU_TRY(DeviceGetAttribute, &shares_managed, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, handle);
    CUresult result = CU(DevicePrimaryCtxRetain, &context, handle);
    if (result == CUDA_ERROR_DEVICE_UNAVAILABLE)
        return ambi_cuda_services->fail(AMBI_ERROR_NO_DEVICE, (int)result,
                                        "it is busy: another process has it to itself");
    AMBI_TRY(ambi_cuda_check(result, "cuDevicePrimaryCtxRetain"));

    ambi_backend_device *device = calloc(1, sizeof *device);
    if (!device) {
        CU(DevicePrimaryCtxRelease, handle);
        return NO_HOST_MEMORY();
    }
    device->ordinal = ordinal;
    device->target = 10 * about.capability_major + about.capability_minor;
    device->processors = about.processors;
    device->shares_managed = shares_managed;
    device->handle = handle;
    device->context = context;
    pthread_mutex_init(&device->capturing, NULL);
    pthread_mutex_init(&device->lock, NULL);
    ambi_cuda_pool_start(&device->pool, about.total_memory);
    *opened = device;
    return AMBI_OK;
}

static ambi_status device_memory(ambi_backend_device *device, size_t *free_bytes) {
    ENTER(device->context);
    size_t unused = 0, total = 0;
    CU_TRY(MemGetInfo, &unused, &total);
    *free_bytes = unused + ambi_cuda_pool_kept(&device->pool);
    return AMBI_OK;
}

static ambi_status device_trim(ambi_backend_device *device) {
    ENTER(device->context);
    ambi_cuda_pool_trim(&device->pool);
    return AMBI_OK;
}

static ambi_status device_sync(ambi_backend_device *device) {
    SCOPE(scope, device->context);
    if (scope.result != CUDA_SUCCESS) return ambi_cuda_check_wait(scope.result, "cuCtxPushCurrent");
    pthread_mutex_lock(&device->capturing);
    CUresult result = ambi_cuda_driver.CtxSynchronize();
    pthread_mutex_unlock(&device->capturing);
    return ambi_cuda_check_wait(result, "cuCtxSynchronize");
}

CUresult ambi_cuda_reach_peer(ambi_backend_device *device, const ambi_backend_device *peer) {
    int possible = 0;
    CUresult result = CU(DeviceCanAccessPeer, &possible, device->handle, peer->handle);
    if (result != CUDA_SUCCESS) return result;
    if (!possible) return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    result = CU(CtxEnablePeerAccess, peer->context, 0);
    return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ? CUDA_SUCCESS : result;
}

static ambi_status enable_peer(ambi_backend_device *device, ambi_backend_device *peer) {
    ENTER(device->context);
    CUresult result = ambi_cuda_reach_peer(device, peer);
    if (result == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
        return FAIL(AMBI_ERROR_UNSUPPORTED, "cuda:%d cannot reach the memory of cuda:%d", device->ordinal,
                    peer->ordinal);
    return ambi_cuda_check(result, "cuCtxEnablePeerAccess");
}

const ambi_backend *AMBI_BACKEND_ENTRY(const ambi_services *services) {
    static const ambi_backend table = {.abi = AMBI_BACKEND_ABI,
                                       .size = sizeof table,
                                       .name = "cuda",
                                       .priority = 100,
                                       .probe = probe,
                                       .describe = describe,
                                       .open = open_device,
                                       .device_memory = device_memory,
                                       .device_trim = device_trim,
                                       .enable_peer = enable_peer,
                                       .device_sync = device_sync,
                                       .stream_create = ambi_cuda_stream_create,
                                       .stream_destroy = ambi_cuda_stream_destroy,
                                       .stream_sync = ambi_cuda_stream_sync,
                                       .stream_poll = ambi_cuda_stream_poll,
                                       .event_create = ambi_cuda_event_create,
                                       .event_destroy = ambi_cuda_event_destroy,
                                       .event_record = ambi_cuda_event_record,
                                       .event_wait = ambi_cuda_event_wait,
                                       .event_sync = ambi_cuda_event_sync,
                                       .event_poll = ambi_cuda_event_poll,
                                       .event_elapsed = ambi_cuda_event_elapsed,
                                       .stream_native = ambi_cuda_stream_native,
                                       .native_ordinal = ambi_cuda_native_ordinal,
                                       .stream_wrap = ambi_cuda_stream_wrap,
                                       .alloc = ambi_cuda_alloc,
                                       .free = ambi_cuda_free,
                                       .locate = ambi_cuda_locate,
                                       .fill = ambi_cuda_fill,
                                       .fill_value = ambi_cuda_fill_value,
                                       .copy = ambi_cuda_copy,
                                       .upload = ambi_cuda_upload,
                                       .download = ambi_cuda_download,
                                       .copy_peer = ambi_cuda_copy_peer,
                                       .launch = ambi_cuda_launch,
                                       .compile = ambi_cuda_compile,
                                       .graph_begin = ambi_cuda_graph_begin,
                                       .graph_end = ambi_cuda_graph_end,
                                       .graph_launch = ambi_cuda_graph_launch,
                                       .graph_destroy = ambi_cuda_graph_destroy,
                                       .scan = ambi_cuda_scan,
                                       .sort = ambi_cuda_sort,
                                       .compact = ambi_cuda_compact};
    ambi_cuda_services = services;
    return &table;
}
