/* Whether a GPU can get code for the program's kernels, which `auto` asks before it picks one. */
#include "compiler.h"
#include "objects.h"
#include "variants.h"

#include <stdlib.h>

/* Code for an earlier target counts if it runs on this one. */
static bool is_variant_cached(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way, int target) {
    char *source = NULL;
    if (ambi_gpu_kernel_source(kernel, facts, way, &source) != AMBI_OK) return false;
    bool is_cached = false;
    for (; target && !is_cached; target = ambi_gpu_target_fallback(target)) {
        compile_order *order = ambi_gpu_order(kernel, source, target);
        is_cached = order && ambi_gpu_order_is_cached(order);
        free(order);
    }
    free(source);
    return is_cached;
}

static bool is_kernel_cached(const ambi_kernel *kernel, const ambi_facts *facts, int target) {
    variant_list any = {.count = 1};
    if (has_inner_loops(facts)) ambi_gpu_list_fallbacks(&(variant){.team = WARP}, &any);
    for (size_t v = 0; v < any.count; v++)
        if (is_variant_cached(kernel, facts, &any.items[v], target)) return true;
    return false;
}

static bool is_any_kernel_cached(int target) {
    return target && (ambi_gpu_target_is_cached(target) || is_any_kernel_cached(ambi_gpu_target_fallback(target)));
}

typedef struct census {
    int target, cached;
    const char *missing; /* The first kernel that the cache lacks. */
} census;

static bool count(const ambi_kernel *kernel, const ambi_facts *facts, void *context) {
    census *self = context;
    if (!is_kernel_cached(kernel, facts, self->target)) {
        self->missing = kernel->name;
        return false;
    }
    self->cached++;
    return true;
}

/* The cache comes before the compiler, which takes long to load. A program with no kernel yet may load some later, and
 * gets the GPU if the cache has been filled for it at all. */
ambi_status ambi_gpu_slot_check_kernels(int ordinal) {
    census found = {0};
    AMBI_TRY(ambi_gpu_target_of(ordinal, &found.target));
    if (ambi_gpu_compiler_is_known(found.target)) return AMBI_OK;
    ambi_gpu_services->each_kernel(count, &found);
    if (found.cached && !found.missing) return AMBI_OK;
    ambi_status status = ambi_gpu_gate_probe(found.target);
    if (status == AMBI_OK || !is_any_kernel_cached(found.target)) return status;
    if (!found.missing) return AMBI_OK;
    /* Someone meant this node to use its GPU. */
    ambi_gpu_services->warn("%s:%d is passed over: no %s here compiles for it, and kernel %s is not in the cache "
                            "in a form that this driver loads; "
                            "`ambi compile` adds all of a program's kernels",
                            ambi_gpu_backend_name, ordinal, ambi_gpu_compiler_name, found.missing);
    return status;
}
