/* A backend that runs nothing. It prints what it is asked to launch or compile, and has two unusable devices. */
#include <ambi/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef MOCK_NAME
#define MOCK_NAME "cuda"
#endif

static const ambi_services *core;

static ambi_status probe(int *count) {
    *count = 3;
    return AMBI_OK;
}

static ambi_status describe(int ordinal, ambi_properties *properties) {
    snprintf(properties->model, sizeof properties->model, "Mock");
    for (int axis = 0; axis < 3; axis++) properties->max_grid[axis] = axis + 1;
    properties->total_memory = (size_t)5 << 32;
    return ordinal == 0 ? core->fail(AMBI_ERROR_NO_DEVICE, 0, "prohibited by the test") : AMBI_OK;
}

static ambi_status open_device(int ordinal, ambi_backend_device **device) {
    *device = NULL;
    return ordinal == 1 ? core->fail(AMBI_ERROR_NO_DEVICE, 0, "busy with the test") : AMBI_OK;
}

static ambi_status alloc(ambi_backend_stream *stream, ambi_allocation *allocation) {
    (void)stream;
    allocation->pointer = aligned_alloc(AMBI_ALIGNMENT, (allocation->bytes / AMBI_ALIGNMENT + 1) * AMBI_ALIGNMENT);
    return allocation->pointer ? AMBI_OK : core->fail(AMBI_ERROR_OUT_OF_MEMORY, 0, "no memory");
}

static void release(ambi_backend_stream *stream, const ambi_allocation *allocation) {
    (void)stream;
    free(allocation->pointer);
}

static ambi_status fill(ambi_backend_stream *stream, void *to, unsigned char byte, size_t bytes) {
    (void)stream;
    memset(to, byte, bytes);
    return AMBI_OK;
}

static ambi_status copy(ambi_backend_stream *stream, void *to, const void *from, size_t bytes) {
    (void)stream;
    memcpy(to, from, bytes);
    return AMBI_OK;
}

/* Prints a checksum of all that a cache key may be made from. */
static ambi_status print_kernel(const ambi_kernel *kernel, const ambi_facts *facts, const char *target) {
    char *source = NULL;
    AMBI_TRY(core->kernel_source(kernel, &source));
    uint32_t sum = kernel->host + 31 * kernel->arguments_size + 977 * facts->cost;
    for (const char *at = source; *at; at++) sum = 33 * sum + (unsigned char)*at;
    for (const ambi_parameter *each = kernel->parameters; each < kernel->parameters + kernel->parameter_count; each++)
        sum = 33 * sum + each->kind + 3 * each->offset + 5 * each->size + 7 * each->count;
    free(source);
    printf("mock %s %08x %s\n", kernel->name, sum, target ? target : "all");
    return target && strcmp(target, "13") == 0 ? core->fail(AMBI_ERROR_COMPILE, 0, "13 is unlucky") : AMBI_OK;
}

static ambi_status launch(ambi_backend_stream *stream, const ambi_launch *work) {
    (void)stream;
    return print_kernel(work->kernel, work->facts, NULL);
}

const ambi_backend *ambi_backend_entry(const ambi_services *services) {
    static const ambi_backend table = {.abi = AMBI_BACKEND_ABI,
                                       .size = sizeof table,
                                       .name = MOCK_NAME,
                                       .priority = 1000,
                                       .flags = AMBI_BACKEND_HOST_MEMORY,
                                       .probe = probe,
                                       .describe = describe,
                                       .open = open_device,
                                       .alloc = alloc,
                                       .free = release,
                                       .fill = fill,
                                       .copy = copy,
                                       .launch = launch,
                                       .compile = print_kernel};
    core = services;
    return &table;
}
