/* Private copies: each block scatters into copies in its shared memory, and combines them into the arrays at its end.
 * The private entry has the shape of accumulators, or else the strided one. Teams keep theirs, in another variant. */
#include "shape.h"

enum {
    MAX_COPIES = WARP,
    BLOCKS_A_PROCESSOR = 6, /* As many as have room for their copies. */
    /* A block's operations for each element: at least, and if the range allows. And for each of each copy. */
    LEAST_OPERATIONS = 2,
    AMPLE_OPERATIONS = 256,
    OPERATIONS_A_COPY = 32,
    UNKNOWN_TRIPS = 256 /* Too high a guess costs a block some microseconds, and too low a one a hundredfold. */
};

_Static_assert(sizeof((ambi_shape_copies){0}.arrays) == AMBI_MAX_SCATTERS * sizeof(ambi_shape_copied), "one for each");

extern const unsigned char ambi_gpu_strided_text[];

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

bool ambi_gpu_may_have_copies(const ambi_kernel *kernel, const ambi_facts *facts) {
    int arrays = 0;
    for (const ambi_scatter_fact *fact = facts->scatters; fact; fact = fact->next) arrays++;
    return arrays && arrays <= AMBI_MAX_SCATTERS &&
           kernel->arguments_size + sizeof(ambi_shape_copies) <= AMBI_MAX_PARAMETER_BYTES;
}

static bool is_small(const ambi_extent *extent) { return extent->bytes && extent->bytes <= AMBI_SHAPE_COPIES_BYTES; }

/* Places the arrays one after another in a copy. Returns their elements, or 0 if one may not be copied or they do not
 * fit. */
static uint64_t lay_out(const ambi_launch *launch, ambi_shape_copies *copies) {
    uint64_t elements = 0;
    *copies = (ambi_shape_copies){0};
    const ambi_extent *extent = launch->scatter_extents;
    ambi_shape_copied *array = copies->arrays;
    for (const ambi_scatter_fact *fact = launch->facts->scatters; fact; fact = fact->next, extent++, array++) {
        if (!is_small(extent)) return 0;
        *array = (ambi_shape_copied){extent->start, (unsigned)extent->bytes, copies->stride};
        copies->stride += (unsigned)divide_up(extent->bytes, 8) * 8;
        elements += extent->bytes / fact->size;
    }
    copies->stride |= 8; /* An element's copies then lie in different banks. */
    return copies->stride <= AMBI_SHAPE_COPIES_BYTES ? elements : 0;
}

uint64_t ambi_gpu_copied_elements(const ambi_launch *launch) {
    ambi_shape_copies copies;
    return ambi_gpu_may_have_copies(launch->kernel, launch->facts) ? lay_out(launch, &copies) : 0;
}

void ambi_gpu_explain_no_copies(const ambi_launch *launch) {
    const ambi_scatter_fact *fact = launch->facts->scatters;
    for (int a = 0; fact && a < AMBI_MAX_SCATTERS; fact = fact->next, a++) {
        if (is_small(&launch->scatter_extents[a])) continue;
        ambi_gpu_services->note_reason(launch->kernel,
                                       "no private copies: %s has no allocation to itself of at most %d bytes",
                                       launch->facts->pointers[fact->pointer].name, AMBI_SHAPE_COPIES_BYTES);
        return;
    }
}

bool ambi_gpu_has_guessed_extent(const ambi_launch *launch) {
    const ambi_extent *extent = launch->scatter_extents;
    for (const ambi_scatter_fact *fact = launch->facts->scatters; fact; fact = fact->next)
        if (extent++->is_guess) return true;
    return false;
}

bool ambi_gpu_repays_copies(const ambi_launch *launch, uint64_t operations, uint64_t blocks) {
    return operations / blocks / LEAST_OPERATIONS >= ambi_gpu_copied_elements(launch);
}

/* A guess at the launch's atomic operations. A heavy item may have many, and in any case hides the cost of copies. */
static uint64_t operations_of(const launch_plan *plan) {
    const ambi_facts *facts = plan->launch->facts;
    uint64_t each = facts->flags & AMBI_FACT_UNBOUNDED ? UNKNOWN_TRIPS : divide_up(facts->cost + 1ULL, LIGHT_COST);
    if (plan->variant->team && plan->teams->trips) each = plan->teams->trips;
    return least(plan->geometry->count, UINT64_MAX / each) * each;
}

static uint64_t plan_copies(launch_plan *plan) {
    const uint64_t elements = lay_out(plan->launch, plan->copies);
    if (!elements) ambi_gpu_explain_no_copies(plan->launch);
    return elements;
}

static void count_copies(launch_plan *plan, uint64_t elements) {
    ambi_shape_copies *copies = plan->copies;
    uint64_t repaid = plan->is_forced ? MAX_COPIES : operations_of(plan) / plan->grid.x / elements / OPERATIONS_A_COPY;
    for (copies->count = MAX_COPIES; copies->count > 1; copies->count /= 2)
        if (copies->count <= repaid && copies->count * copies->stride <= AMBI_SHAPE_COPIES_BYTES) break;
}

static bool plan_strided(launch_plan *plan) {
    uint64_t elements = plan_copies(plan), count = plan->geometry->count, operations = operations_of(plan);
    uint64_t items = (uint64_t)plan->entry->items;
    if (!elements) return false;
    bool takes_pieces = items > 1 && (uint64_t)plan->launch->span.begin[2] % items == 0 && ambi_gpu_is_aligned(plan);
    plan->copies->pieces = takes_pieces ? count / items : 0;
    ambi_gpu_plan_threads(plan, divide_up(count, takes_pieces ? items : 1));

    uint64_t most = least(plan->grid.x, MAX_GRID_X), blocks = count / elements / AMPLE_OPERATIONS;
    if (blocks < BLOCKS_A_PROCESSOR * plan->processors) blocks = BLOCKS_A_PROCESSOR * plan->processors;
    blocks = least(least(blocks, most), operations / elements / LEAST_OPERATIONS);
    if (blocks < least(most, plan->processors) && !plan->is_forced) return false;
    plan->grid.x = blocks ? blocks : 1;
    count_copies(plan, elements);
    return true;
}

static bool plan_folds(launch_plan *plan) {
    uint64_t elements = plan_copies(plan);
    if (!elements || !ambi_gpu_shape_folds.plan(plan)) return false;
    count_copies(plan, elements);
    return plan->is_forced || ambi_gpu_repays_copies(plan->launch, operations_of(plan), plan->grid.x);
}

/* A team's threads may pass each other pointers, which compare rightly only within one copy. */
void ambi_gpu_plan_team_copies(launch_plan *plan) {
    const uint64_t elements = plan_copies(plan), blocks = least(BLOCKS_A_PROCESSOR, RESIDENT_THREADS / plan->block.x);
    plan->grid.x = least(plan->grid.x, blocks * plan->processors);
    plan->copies->count = 1;
    if (elements && !(plan->launch->facts->flags & AMBI_FACT_COMPARES_POINTERS)) count_copies(plan, elements);
}

static const shape strided = {.name[ENTRY_PRIVATE] = "private", .text = ambi_gpu_strided_text, .plan = plan_strided};
static const shape folds = {.name[ENTRY_PRIVATE] = "private-folds", .text = ambi_gpu_folds_text, .plan = plan_folds};

void ambi_gpu_choose_private_entry(const ambi_kernel *kernel, const ambi_facts *facts, entry *fast, entry *self) {
    if (!fast->shape || !ambi_gpu_may_have_copies(kernel, facts)) return;
    if (ambi_gpu_has_accumulators(kernel)) {
        *self = (entry){&folds, fast->items, fast->promoted, false};
        return;
    }
    *self = (entry){&strided, 1, 0, false};
    if (facts->cost <= LIGHT_COST && !(facts->flags & AMBI_FACT_UNBOUNDED)) ambi_gpu_promote_pieces(facts, self);
    fast->promoted = self->promoted; /* They share the variant's body. */
}
