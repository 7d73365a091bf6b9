/* A whole backend for ambi: one device, which runs loops on the calling thread. docs/backends.md is the guide.
 *
 *     cc -shared -fPIC $(pkg-config --cflags ambi) serial.c -o serial.so
 *     AMBI_PLUGIN_PATH=$PWD AMBI_DEVICE=serial ./program
 *
 * It keeps its memory apart from the host's arrays, as an accelerator would. Its work is done when a slot returns, so
 * it has no streams, and the core supplies those, events, graphs and ambi_fill_value. */
#include <ambi/backend.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A plug-in does not link with libambi: this table is its only way in. */
static const ambi_services *core;

/* Slots are called from several threads at once. */
static atomic_size_t bytes_in_use;

static size_t total_bytes(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }

/* Devices */

static ambi_status serial_probe(int *count) {
    *count = 1;
    return AMBI_OK;
}

static ambi_status serial_describe(int ordinal, ambi_properties *properties) {
    (void)ordinal;
    snprintf(properties->model, sizeof properties->model, "One CPU thread");
    properties->processors = 1;
    properties->cores_per_processor = 1;
    properties->total_memory = total_bytes();
    return AMBI_OK;
}

static ambi_status serial_device_memory(ambi_backend_device *device, size_t *free_bytes) {
    (void)device;
    size_t used = atomic_load(&bytes_in_use), total = total_bytes();
    *free_bytes = used < total ? total - used : 0;
    return AMBI_OK;
}

/* Memory. The core has checked every pointer and size by the time that a slot sees it. */

/* The host can reach all of this device's memory, so one allocator serves every kind. */
static ambi_status serial_alloc(ambi_backend_stream *stream, ambi_allocation *allocation) {
    (void)stream;
    size_t capacity = (allocation->bytes / AMBI_ALIGNMENT + 1) * AMBI_ALIGNMENT;
    void *pointer = capacity <= total_bytes() ? aligned_alloc(AMBI_ALIGNMENT, capacity) : NULL;
    if (!pointer)
        return core->fail(AMBI_ERROR_OUT_OF_MEMORY, 0, "no room for %zu bytes; %zu of %zu are in use",
                          allocation->bytes, atomic_load(&bytes_in_use), total_bytes());
    atomic_fetch_add(&bytes_in_use, capacity);
    allocation->pointer = pointer;
    allocation->capacity = capacity;
    return AMBI_OK;
}

static void serial_free(ambi_backend_stream *stream, const ambi_allocation *allocation) {
    (void)stream;
    atomic_fetch_sub(&bytes_in_use, allocation->capacity);
    free(allocation->pointer);
}

static ambi_status serial_fill(ambi_backend_stream *stream, void *to, unsigned char byte, size_t bytes) {
    (void)stream;
    memset(to, byte, bytes);
    return AMBI_OK;
}

static ambi_status serial_copy(ambi_backend_stream *stream, void *to, const void *from, size_t bytes) {
    (void)stream;
    memcpy(to, from, bytes);
    return AMBI_OK;
}

/* Serves both ways. A transfer that need not block may still do so. */
static ambi_status serial_transfer(ambi_backend_stream *stream, void *to, const void *from, size_t bytes,
                                   bool blocking) {
    (void)blocking;
    return serial_copy(stream, to, from, bytes);
}

/* Kernels */

/* A threaded backend would give each thread some of the units here. */
static void run_units(ambi_job *job) { job->run(job, 0, job->units); }

/* The program holds a host build of every kernel. The core cuts the range into units and folds the accumulators in the
 * fixed order, so this backend gives the same bits as the others. */
static ambi_status serial_launch(ambi_backend_stream *stream, const ambi_launch *launch) {
    (void)stream;
    return core->run_on_host(launch, run_units, 1);
}

/* The plug-in's one exported symbol. */
const ambi_backend *ambi_backend_entry(const ambi_services *services) {
    static const ambi_backend table = {.abi = AMBI_BACKEND_ABI,
                                       .size = sizeof table,
                                       .name = "serial",
                                       .priority = 0, /* Used only when asked for by name. */
                                       .probe = serial_probe,
                                       .describe = serial_describe,
                                       .device_memory = serial_device_memory,
                                       .alloc = serial_alloc,
                                       .free = serial_free,
                                       .fill = serial_fill,
                                       .copy = serial_copy,
                                       .upload = serial_transfer,
                                       .download = serial_transfer,
                                       .launch = serial_launch};
    core = services;
    return &table;
}
