/* What kernels print. The driver keeps it in a ring of fixed size, which it empties at a wait. An overflow is silent
 * and very slow. So kernels count what they put there and stop when it is full (device/output.cuh), and a wait warns.
 */
#include "objects.h"

#include <stdio.h>
#include <stdlib.h>

enum { WANTED_BYTES = 32 << 20 };

/* In pinned memory: the bytes that all kernels have printed or dropped, and the count at which the ring is full. */
enum { PRINTED, ALLOWED, COUNTERS };

typedef struct gpu_output {
    ambi_backend_device *device;
    size_t capacity;
    unsigned long long *counters;
    struct gpu_output *next;
} gpu_output;

static _Atomic(gpu_output *) outputs;
static atomic_bool will_write_at_exit;

void ambi_gpu_output_check(ambi_backend_device *device) {
    gpu_output *self = atomic_load(&device->output);
    if (!self) return;
    const unsigned long long printed = __atomic_load_n(&self->counters[PRINTED], __ATOMIC_RELAXED);
    const unsigned long long allowed =
        __atomic_exchange_n(&self->counters[ALLOWED], printed + self->capacity, __ATOMIC_SEQ_CST);
    if (printed <= allowed) return;
    fflush(stdout);
    ambi_gpu_services->warn("kernels on %s:%d printed %.1f times what the GPU's %zu MiB buffer holds, and the rest is "
                            "lost; print less between one ambi_sync and the next",
                            ambi_gpu_backend_name, device->about.ordinal,
                            1 + (double)(printed - allowed) / (double)self->capacity, self->capacity >> 20);
}

/* On the CPU a program that ends without a wait has printed all the same. */
static void write_at_exit(void) {
    atomic_store(&will_write_at_exit, false);
    for (const gpu_output *each = atomic_load(&outputs); each; each = each->next) {
        SCOPE(scope, each->device->about.context);
        if (scope.result.outcome != GPU_OK) continue;
        ambi_gpu_context_sync();
        ambi_gpu_output_check(each->device);
    }
}

/* A later exit handler may print again, and adds this one again. */
static ambi_status plan_to_write_at_exit(void) {
    const bool is_planned = atomic_load(&will_write_at_exit) || atomic_exchange(&will_write_at_exit, true);
    return is_planned || atexit(write_at_exit) == 0 ? AMBI_OK : NO_HOST_MEMORY();
}

/* The program may seldom wait, or only with the driver's own calls, which are not seen here. */
ambi_status ambi_gpu_output_make_room(ambi_backend_stream *stream) {
    const gpu_output *self = atomic_load(&stream->device->output);
    if (!self || stream->recording) return AMBI_OK;
    AMBI_TRY(plan_to_write_at_exit());
    const bool has_room = __atomic_load_n(&self->counters[PRINTED], __ATOMIC_RELAXED) + self->capacity * 7 / 8 <=
                          __atomic_load_n(&self->counters[ALLOWED], __ATOMIC_RELAXED);
    return has_room || ambi_gpu_is_captured(stream) ? AMBI_OK : ambi_gpu_await_stream(stream);
}

/* The size is fixed once any kernel in the process has printed. */
static gpu_result enlarge_ring(ambi_backend_device *device, size_t *capacity) {
    gpu_result result = ambi_gpu_limit_get(GPU_LIMIT_OUTPUT, capacity);
    if (result.outcome != GPU_OK || *capacity >= WANTED_BYTES || ambi_gpu_has_captures(device)) return result;
    ambi_gpu_limit_set(GPU_LIMIT_OUTPUT, WANTED_BYTES);
    return ambi_gpu_limit_get(GPU_LIMIT_OUTPUT, capacity);
}

ambi_status ambi_gpu_output_open(ambi_backend_device *device) {
    if (atomic_load(&device->output)) return AMBI_OK;
    size_t capacity = 0;
    void *counter = NULL;
    GPU_TRY(enlarge_ring(device, &capacity));
    GPU_TRY(ambi_gpu_allocate(GPU_MEMORY_PINNED, COUNTERS * sizeof(unsigned long long), &counter));
    gpu_output *self = malloc(sizeof *self);
    if (!self) {
        ambi_gpu_release(GPU_MEMORY_PINNED, counter);
        return NO_HOST_MEMORY();
    }
    *self = (gpu_output){.device = device, .capacity = capacity, .counters = counter, .next = atomic_load(&outputs)};
    self->counters[PRINTED] = 0;
    self->counters[ALLOWED] = capacity;
    atomic_store(&outputs, self);
    atomic_store(&device->output, self);
    return AMBI_OK;
}

ambi_status ambi_gpu_output_connect(ambi_backend_device *device, gpu_module *module) {
    void *variable = NULL;
    GPU_TRY(ambi_gpu_variable_find(module, "ambi_printed", &variable));
    return ambi_gpu_upload_now(variable, (const void *)&atomic_load(&device->output)->counters, sizeof(void *));
}
