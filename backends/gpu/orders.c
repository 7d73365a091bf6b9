/* One compilation: its key in the cache, looking there, and running it. */
#include "compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PREFIX_BYTES = 96 };

gpu_arithmetic ambi_gpu_arithmetic(const ambi_kernel *kernel) {
    if (kernel->host & AMBI_HOST_FAST_MATH) return GPU_FAST;
    return kernel->host & AMBI_HOST_FP_CONTRACT ? GPU_CONTRACTED : GPU_EXACT;
}

static size_t write_prefix(int target, char prefix[PREFIX_BYTES]) {
    return (size_t)snprintf(prefix, PREFIX_BYTES, "%s %s%d ", ambi_gpu_backend_name, ambi_gpu_target_prefix, target);
}

/* The compiler's version is not part of the key: nodes that have no compiler must find the entry. */
static compile_order *make_order(const gpu_compilation *asked) {
    char prefix[PREFIX_BYTES];
    size_t start = write_prefix(asked->target, prefix);
    start += (size_t)snprintf(prefix + start, sizeof prefix - start, "arithmetic=%d\n", asked->arithmetic);
    const size_t source_bytes = strlen(asked->source) + 1, name_bytes = strlen(asked->name) + 1;
    compile_order *self = malloc(sizeof *self + start + source_bytes + name_bytes);
    if (!self) return NULL;
    self->asked = *asked;
    self->key_length = start + source_bytes - 1;
    memcpy(self->key, prefix, start);
    self->asked.source = memcpy(self->key + start, asked->source, source_bytes);
    self->asked.name = memcpy(self->key + start + source_bytes, asked->name, name_bytes);
    return self;
}

compile_order *ambi_gpu_order(const ambi_kernel *kernel, const char *source, int target) {
    return make_order(&(gpu_compilation){
        .source = source, .name = kernel->name, .target = target, .arithmetic = ambi_gpu_arithmetic(kernel)});
}

compile_order *ambi_gpu_order_copy(const compile_order *order) { return make_order(&order->asked); }

/* An entry is the code, and then the oldest driver that loads it. Nodes with different drivers may share a cache. */
gpu_image ambi_gpu_order_cached(const compile_order *order) {
    size_t bytes = 0;
    int oldest = 0;
    char *entry = ambi_gpu_services->cache_load(order->key, &bytes);
    if (entry && bytes > sizeof oldest) {
        memcpy(&oldest, entry + bytes - sizeof oldest, sizeof oldest);
        if (!ambi_gpu_driver_is_before(oldest)) return (gpu_image){entry, bytes - sizeof oldest};
    }
    free(entry);
    return (gpu_image){NULL, 0};
}

static bool store(const compile_order *order, gpu_image *image, int oldest) {
    char *entry = realloc(image->data, image->bytes + sizeof oldest);
    if (!entry) return false;
    image->data = entry;
    memcpy(entry + image->bytes, &oldest, sizeof oldest);
    return ambi_gpu_services->cache_store(order->key, entry, image->bytes + sizeof oldest);
}

bool ambi_gpu_order_is_cached(const compile_order *order) {
    void *data = ambi_gpu_order_cached(order).data;
    const bool is_cached = data != NULL;
    free(data);
    return is_cached;
}

bool ambi_gpu_target_is_cached(int target) {
    char prefix[PREFIX_BYTES];
    (void)write_prefix(target, prefix);
    return ambi_gpu_services->cache_has(prefix);
}

ambi_status ambi_gpu_order_run(const gpu_compiler *compiler, const compile_order *order, gpu_image *made,
                               bool *stored) {
    AMBI_TRY(ambi_gpu_gate_compile(compiler, &order->asked, made));
    ambi_gpu_services->log("compiled kernel %s for %s%d", order->asked.name, ambi_gpu_target_prefix,
                           order->asked.target);
    *stored = store(order, made, ambi_gpu_oldest_driver(compiler, order->asked.target));
    return AMBI_OK;
}
