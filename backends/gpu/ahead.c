/* What to compile ahead of its launch, and on which cores. */
#include "compiler.h"

#include "variants.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct visit {
    int target;
    compile_order *order;
} visit;

static void order_likeliest(const ambi_kernel *kernel, const ambi_facts *facts, void *context) {
    visit *self = context;
    variant_list guesses = {.count = 1};
    char *source = NULL;
    if (has_inner_loops(facts) && ambi_gpu_list_guesses(kernel, facts, &guesses) != AMBI_OK) return;
    if (ambi_gpu_kernel_source(kernel, facts, &guesses.items[0], &source) != AMBI_OK) return;
    self->order = ambi_gpu_order(kernel, source, self->target);
    free(source);
}

bool ambi_gpu_next_ahead(ahead_pass *pass, compile_order **order) {
    visit self = {pass->target, NULL};
    const bool is_any_left = ambi_gpu_services->visit_ahead(&pass->cursor, order_likeliest, &self);
    *order = self.order;
    return is_any_left;
}

/* Ranks that no launcher describes each take the whole node for their own. With these claims they still start no more
 * threads between them than it has cores. Whoever sets the number of threads gets it. */
bool ambi_gpu_claim_core(size_t *core, int *claim) {
    cpu_set_t cores;
    *claim = -1;
    if (ambi_gpu_services->variable("AMBI_COMPILE_THREADS")) return true;
    ambi_gpu_services->process_cores(&cores, sizeof cores);
    while (*core < CPU_SETSIZE) {
        char key[32];
        const size_t tried = (*core)++;
        if (!CPU_ISSET(tried, &cores)) continue;
        snprintf(key, sizeof key, "core %zu", tried);
        if (ambi_gpu_services->cache_claim(key, claim)) return true;
    }
    return false;
}
