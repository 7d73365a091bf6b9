/* The GPU backend's table, and its devices. */
#include "compiler.h"
#include "objects.h"

#include <stdlib.h>

const ambi_services *ambi_gpu_services;

static ambi_status open_device(int ordinal, ambi_backend_device **opened) {
    ambi_backend_device *device = calloc(1, sizeof *device);
    if (!device) return NO_HOST_MEMORY();
    ambi_status status = ambi_gpu_open(ordinal, &device->about);
    if (status != AMBI_OK) {
        free(device);
        return status;
    }
    pthread_mutex_init(&device->listing, NULL);
    pthread_mutex_init(&device->lock, NULL);
    ambi_gpu_pool_start(&device->pool, device->about.total_memory);
    *opened = device;
    return AMBI_OK;
}

static ambi_status device_memory(ambi_backend_device *device, size_t *free_bytes) {
    ENTER(device->about.context);
    size_t unused = 0, total = 0;
    GPU_TRY(ambi_gpu_memory_info(&unused, &total));
    *free_bytes = unused + ambi_gpu_pool_kept(&device->pool);
    return AMBI_OK;
}

static ambi_status device_trim(ambi_backend_device *device) {
    ENTER(device->about.context);
    ambi_gpu_pool_trim(&device->pool);
    return AMBI_OK;
}

static ambi_status device_sync(ambi_backend_device *device) {
    SCOPE(scope, device->about.context);
    return scope.result.outcome == GPU_OK ? ambi_gpu_await_device(device) : ambi_gpu_check_wait(scope.result);
}

static bool has_algorithms(ambi_backend_device *device) { return device->about.runs_prebuilt; }

static ambi_status enable_peer(ambi_backend_device *device, ambi_backend_device *peer) {
    ENTER(device->about.context);
    GPU_TRY(ambi_gpu_context_check(peer->about.context));
    gpu_result result = ambi_gpu_reach_peer(&device->about, &peer->about);
    if (result.outcome == GPU_UNSUPPORTED)
        return FAIL(AMBI_ERROR_UNSUPPORTED, "%s:%d cannot reach the memory of %s:%d", ambi_gpu_backend_name,
                    device->about.ordinal, ambi_gpu_backend_name, peer->about.ordinal);
    return ambi_gpu_check(result);
}

ambi_backend *ambi_gpu_table(const ambi_services *services) {
    static ambi_backend table = {.abi = AMBI_BACKEND_ABI,
                                 .size = sizeof table,
                                 .name = ambi_gpu_backend_name,
                                 .open = open_device,
                                 .device_memory = device_memory,
                                 .device_trim = device_trim,
                                 .enable_peer = enable_peer,
                                 .device_sync = device_sync,
                                 .stream_create = ambi_gpu_slot_stream_create,
                                 .stream_destroy = ambi_gpu_slot_stream_destroy,
                                 .stream_sync = ambi_gpu_slot_stream_sync,
                                 .stream_poll = ambi_gpu_slot_stream_poll,
                                 .event_create = ambi_gpu_slot_event_create,
                                 .event_destroy = ambi_gpu_slot_event_destroy,
                                 .event_record = ambi_gpu_slot_event_record,
                                 .event_wait = ambi_gpu_slot_event_wait,
                                 .event_sync = ambi_gpu_slot_event_sync,
                                 .event_poll = ambi_gpu_slot_event_poll,
                                 .event_elapsed = ambi_gpu_slot_event_elapsed,
                                 .stream_native = ambi_gpu_slot_stream_native,
                                 .native_ordinal = ambi_gpu_queue_ordinal,
                                 .stream_wrap = ambi_gpu_slot_stream_wrap,
                                 .alloc = ambi_gpu_slot_alloc,
                                 .free = ambi_gpu_slot_free,
                                 .locate = ambi_gpu_slot_locate,
                                 .fill = ambi_gpu_slot_fill,
                                 .fill_value = ambi_gpu_slot_fill_value,
                                 .copy = ambi_gpu_slot_copy,
                                 .upload = ambi_gpu_slot_upload,
                                 .download = ambi_gpu_slot_download,
                                 .copy_peer = ambi_gpu_slot_copy_peer,
                                 .copy_box = ambi_gpu_slot_copy_box,
                                 .upload_box = ambi_gpu_slot_upload_box,
                                 .download_box = ambi_gpu_slot_download_box,
                                 .launch = ambi_gpu_slot_launch,
                                 .compile = ambi_gpu_slot_compile,
                                 .source = ambi_gpu_slot_source,
                                 .forget_kernel = ambi_gpu_slot_forget_kernel,
                                 .graph_begin = ambi_gpu_slot_graph_begin,
                                 .graph_end = ambi_gpu_slot_graph_end,
                                 .graph_launch = ambi_gpu_slot_graph_launch,
                                 .graph_destroy = ambi_gpu_slot_graph_destroy,
                                 .graph_position = ambi_gpu_slot_graph_position,
                                 .graph_update = ambi_gpu_slot_graph_update,
                                 .prepare_joined = ambi_gpu_slot_prepare_joined,
                                 .stream_is_captured = ambi_gpu_slot_stream_is_captured,
                                 .scan = ambi_gpu_slot_scan,
                                 .sort = ambi_gpu_slot_sort,
                                 .compact = ambi_gpu_slot_compact,
                                 .has_algorithms = has_algorithms,
                                 .check_kernels = ambi_gpu_slot_check_kernels};
    ambi_gpu_services = services;
    if (services->size < sizeof *services) return NULL;
    ambi_gpu_gate_start();
    return &table;
}
