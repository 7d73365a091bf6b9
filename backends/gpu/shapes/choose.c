/* Choosing a kernel's entries, and the judgements that the shapes share. */
#include "shape.h"

enum { HEAVY_COST = 1000 };

/* The first that suits a kernel gives its fast entry. */
static const shape *const shapes[] = {&ambi_gpu_shape_folds, &ambi_gpu_shape_tiled, &ambi_gpu_shape_wide,
                                      &ambi_gpu_shape_flat};

static const shape *const kinds[SHAPE_KINDS] = {[SHAPE_FLAT] = &ambi_gpu_shape_flat,
                                                [SHAPE_WIDE] = &ambi_gpu_shape_wide,
                                                [SHAPE_TILED] = &ambi_gpu_shape_tiled,
                                                [SHAPE_FOLDS] = &ambi_gpu_shape_folds};

bool ambi_gpu_has_accumulators(const ambi_kernel *kernel) {
    for (uint32_t p = 0; p < kernel->parameter_count; p++)
        if (kernel->parameters[p].kind != AMBI_PARAMETER_VALUE) return true;
    return false;
}

bool ambi_gpu_is_light(const ambi_facts *facts) { return facts->cost <= LIGHT_COST && !(facts->flags & UNREPEATABLE); }

int ambi_gpu_most_accesses(const ambi_facts *facts) {
    int most = 0;
    for (uint32_t p = 0; p < facts->pointer_count; p++) {
        int count = 0;
        if (is_written(&facts->pointers[p])) continue;
        for (const ambi_access_fact *access = facts->accesses; access; access = access->next)
            count += access->pointer == p && access->strides[0];
        if (count > most) most = count;
    }
    return most;
}

bool ambi_gpu_variant_differs(const ambi_facts *facts) {
    return !(facts->flags & AMBI_FACT_WRITES_LAST) || facts->scatters;
}

bool ambi_gpu_may_promote(const ambi_facts *facts, uint32_t pointer) {
    const ambi_pointer_fact *fact = &facts->pointers[pointer];
    return pointer < 64 && fact->use & AMBI_USE_PROMOTABLE && fact->element_size <= ACCESS_BYTES &&
           (fact->use & AMBI_USE_ALWAYS || !(fact->use & AMBI_USE_READ));
}

uint64_t ambi_gpu_promotable(const ambi_facts *facts, bool all, int most) {
    uint64_t promoted = 0;
    for (uint32_t p = 0; p < facts->pointer_count && __builtin_popcountll(promoted) < most; p++)
        if ((all || is_written(&facts->pointers[p])) && ambi_gpu_may_promote(facts, p)) promoted |= UINT64_C(1) << p;
    return promoted;
}

/* Without a hint, a short range of heavy items gets smaller blocks, so that every processor has some. */
uint64_t ambi_gpu_block_threads(const launch_plan *plan, uint64_t threads) {
    const ambi_launch *launch = plan->launch;
    uint64_t size = launch->block ? divide_up((uint64_t)launch->block, WARP) * WARP : BLOCK;
    if (plan->variant->block)
        return plan->variant->block < plan->max_threads ? plan->variant->block : plan->max_threads;
    bool is_heavy = launch->facts->flags & AMBI_FACT_UNBOUNDED || launch->facts->cost > HEAVY_COST;
    while (!launch->block && is_heavy && size > 2 * WARP && threads < 2 * size * plan->processors) size /= 2;
    return size < plan->max_threads ? size : plan->max_threads;
}

static uint32_t count_pointers(const ambi_facts *facts, uint32_t use) {
    uint32_t count = 0;
    for (uint32_t p = 0; p < facts->pointer_count; p++) count += (facts->pointers[p].use & use) != 0;
    return count;
}

static bool writes(const ambi_facts *facts) { return count_pointers(facts, AMBI_USE_WRITE | AMBI_USE_ATOMIC) > 0; }

bool ambi_gpu_has_disjoint_body(const ambi_facts *facts) {
    return !(facts->flags & AMBI_FACT_INDIRECT_WRITES || (writes(facts) && facts->flags & AMBI_FACT_INDIRECT_READS));
}

static bool take_shape(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way, entry *fast) {
    *fast = (entry){kinds[way->shape], way->items, 0, (way->flags & VARIANT_SHARED) != 0};
    return (!fast->shares_lanes || ambi_gpu_can_share_lanes(kernel, facts)) &&
           fast->shape->takes_kernel(kernel, facts, !(way->flags & VARIANT_OVERLAPS), fast);
}

bool ambi_gpu_can_have_shape(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way) {
    entry fast;
    return take_shape(kernel, facts, way, &fast);
}

static void choose_general_entries(const ambi_kernel *kernel, const ambi_facts *facts, entry entries[ENTRY_KINDS]) {
    entry *fast = &entries[ENTRY_FAST];
    for (size_t s = 0; s < sizeof shapes / sizeof(shape *) && !fast->shape; s++)
        if (shapes[s]->suits_kernel(kernel, facts, fast)) fast->shape = shapes[s];
    ambi_gpu_choose_private_entry(kernel, facts, fast, &entries[ENTRY_PRIVATE]);
    bool is_always_disjoint = !writes(facts) || count_pointers(facts, AMBI_USE_ANY) == 1;
    if (fast->shape && !fast->shape->may_decline && is_always_disjoint) entries[ENTRY_PLAIN].shape = NULL;
}

void ambi_gpu_choose_entries(const ambi_kernel *kernel, const ambi_facts *facts, const variant *way,
                             entry entries[ENTRY_KINDS]) {
    const bool has_bins = facts->flags & AMBI_FACT_BINS && ambi_gpu_can_share_lanes(kernel, facts);
    entry *plain = &entries[ENTRY_PLAIN], *fast = &entries[ENTRY_FAST];
    *plain = (entry){ambi_gpu_has_accumulators(kernel) ? &ambi_gpu_shape_folds : &ambi_gpu_shape_flat, 1, 0, has_bins};
    *fast = entries[ENTRY_PRIVATE] = (entry){NULL, 1, 0, has_bins};
    if (way->team) {
        /* One that may be the only variant in a cache must take every launch. */
        fast->shape = way->flags & VARIANT_ELASTIC ? &ambi_gpu_shape_elastic : &ambi_gpu_shape_teams;
        if (way->fixed || (way->flags & VARIANT_OVERLAPS && !fast->shape->may_decline)) plain->shape = NULL;
    } else if (way->shape) {
        (void)take_shape(kernel, facts, way, fast);
        if (!fast->shape->may_decline) plain->shape = NULL;
    } else if (ambi_gpu_has_disjoint_body(facts)) {
        choose_general_entries(kernel, facts, entries);
        if (way->flags & VARIANT_CHECKED) plain->shape = fast->shape = NULL;
    }
}

variant ambi_gpu_spell_out_general(const ambi_kernel *kernel, const ambi_facts *facts, bool is_disjoint) {
    entry entries[ENTRY_KINDS];
    ambi_gpu_choose_entries(kernel, facts, &(variant){0}, entries);
    const entry *self = &entries[is_disjoint && entries[ENTRY_FAST].shape ? ENTRY_FAST : ENTRY_PLAIN];
    variant way = {.flags = (is_disjoint ? 0 : VARIANT_OVERLAPS) | (self->shares_lanes ? VARIANT_SHARED : 0)};
    while (kinds[way.shape] != self->shape) way.shape++;
    if (way.shape != SHAPE_WIDE) way.items = (uint8_t)self->items;
    return way;
}
