/* What `ambi compile` asks for: filling the cache with a kernel's likely variants, and printing their source. */
#include "compiler.h"
#include "objects.h"
#include "variants.h"

#include <stdio.h>
#include <stdlib.h>

static ambi_status list_guesses(const ambi_kernel *kernel, const ambi_facts *facts, variant_list *guesses) {
    *guesses = (variant_list){.count = 1};
    return has_inner_loops(facts) ? ambi_gpu_list_guesses(kernel, facts, guesses) : AMBI_OK;
}

typedef struct target_list {
    const gpu_compiler *compiler;
    const int *first, *end;
} target_list;

/* `name` is one target's, or null for all. */
static ambi_status find_targets(const char *name, target_list *found) {
    const gpu_compiler *compiler = NULL;
    if (!name || ambi_gpu_gate_open((int)strtol(name, NULL, 10), &compiler) != AMBI_OK)
        AMBI_TRY(ambi_gpu_gate_open(0, &compiler));
    char known[256] = "";
    const int *const first = ambi_gpu_compiler_targets(compiler), *each = first;
    for (; *each; each++) {
        char number[16];
        snprintf(number, sizeof number, "%d", *each);
        if (name && strcmp(name, number) == 0) break;
        snprintf(known + strlen(known), sizeof known - strlen(known), " %s", number);
    }
    if (name && !*each)
        return FAIL(AMBI_ERROR_ARGUMENT, "this %s does not compile for \"%.32s\"; it knows%s", ambi_gpu_compiler_name,
                    name, known);
    *found = name ? (target_list){compiler, each, each + 1} : (target_list){compiler, first, each};
    return AMBI_OK;
}

typedef ambi_status order_step(const gpu_compiler *compiler, const compile_order *order);

static ambi_status queue(const gpu_compiler *compiler, const compile_order *order) {
    ambi_gpu_compile_later(compiler, order);
    return AMBI_OK;
}

static ambi_status finish(const gpu_compiler *compiler, const compile_order *order) {
    gpu_image made = {NULL, 0};
    bool stored = false;
    AMBI_TRY(ambi_gpu_compile_now(compiler, order, false, &made, &stored));
    free(made.data);
    if (stored) return AMBI_OK;
    return FAIL(AMBI_ERROR_COMPILE, "kernel %s compiles for %s%d, but the cache cannot store it", order->asked.name,
                ambi_gpu_target_prefix, order->asked.target);
}

static ambi_status each_missing(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way,
                                const target_list *targets, order_step *step) {
    char *source = NULL;
    AMBI_TRY(ambi_gpu_kernel_source(kernel, facts, way, &source));
    ambi_status status = AMBI_OK;
    for (const int *target = targets->first; target < targets->end && status == AMBI_OK; target++) {
        compile_order *order = ambi_gpu_order(kernel, source, *target);
        if (!order)
            status = NO_HOST_MEMORY();
        else if (!ambi_gpu_order_is_cached(order))
            status = step(targets->compiler, order);
        free(order);
    }
    free(source);
    return status;
}

/* All is queued before any is waited for, so that the workers share one kernel's variants and targets. */
ambi_status ambi_gpu_slot_compile(const ambi_kernel *kernel, const ambi_facts *facts, const char *target) {
    variant_list guesses;
    target_list targets = {0};
    AMBI_TRY(list_guesses(kernel, facts, &guesses));
    AMBI_TRY(find_targets(target, &targets));
    for (size_t g = 0; g < guesses.count; g++)
        AMBI_TRY(each_missing(kernel, facts, &guesses.items[g], &targets, queue));
    for (size_t g = 0; g < guesses.count; g++)
        AMBI_TRY(each_missing(kernel, facts, &guesses.items[g], &targets, finish));
    return AMBI_OK;
}

ambi_status ambi_gpu_slot_source(const ambi_kernel *kernel, const ambi_facts *facts, char **source) {
    variant_list guesses;
    AMBI_TRY(list_guesses(kernel, facts, &guesses));
    return ambi_gpu_kernel_source(kernel, facts, &guesses.items[0], source);
}
