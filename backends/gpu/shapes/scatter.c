/* The private entry: each block scatters into copies in its shared memory, and combines them into the arrays at its
 * end. A kernel with accumulators keeps their shape, and any other gets the strided one. */
#include "shape.h"

enum {
    MAX_COPIES = WARP,
    BLOCKS_A_PROCESSOR = 6, /* As many as have room for their copies. */
    /* The items that a block takes for each element: at least, and if the range allows. And for each of each copy. */
    LEAST_ITEMS = 2,
    AMPLE_ITEMS = 256,
    ITEMS_A_COPY = 32
};

_Static_assert(sizeof((ambi_shape_copies){0}.arrays) == AMBI_MAX_SCATTERS * sizeof(ambi_shape_copied), "one for each");

extern const unsigned char ambi_gpu_strided_text[];

/* Places the arrays one after another in a copy. Returns their elements, or 0 if one may not be copied or they do not
 * fit. */
static uint64_t lay_out(const ambi_launch *launch, ambi_shape_copies *copies) {
    uint64_t elements = 0;
    *copies = (ambi_shape_copies){0};
    const ambi_extent *extent = launch->scatter_extents;
    ambi_shape_copied *array = copies->arrays;
    for (const ambi_scatter_fact *fact = launch->facts->scatters; fact; fact = fact->next, extent++, array++) {
        if (!extent->bytes || extent->bytes > AMBI_SHAPE_COPIES_BYTES) {
            ambi_gpu_services->note_reason(launch->kernel,
                                           "no private copies: %s has no allocation to itself of at most %d bytes",
                                           launch->facts->pointers[fact->pointer].name, AMBI_SHAPE_COPIES_BYTES);
            return 0;
        }
        *array = (ambi_shape_copied){extent->start, (unsigned)extent->bytes, copies->stride};
        copies->stride += (unsigned)divide_up(extent->bytes, 8) * 8;
        elements += extent->bytes / fact->size;
    }
    copies->stride |= 8; /* An element's copies then lie in different banks. */
    return copies->stride <= AMBI_SHAPE_COPIES_BYTES ? elements : 0;
}

static void count_copies(launch_plan *plan, uint64_t elements) {
    ambi_shape_copies *copies = plan->copies;
    uint64_t repaid = plan->is_forced ? MAX_COPIES : plan->geometry->count / plan->grid.x / elements / ITEMS_A_COPY;
    for (copies->count = MAX_COPIES; copies->count > 1; copies->count /= 2)
        if (copies->count <= repaid && copies->count * copies->stride <= AMBI_SHAPE_COPIES_BYTES) break;
}

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static bool plan_strided(launch_plan *plan) {
    uint64_t elements = lay_out(plan->launch, plan->copies), count = plan->geometry->count;
    uint64_t items = (uint64_t)plan->entry->items;
    if (!elements) return false;
    bool takes_pieces = items > 1 && (uint64_t)plan->launch->span.begin[2] % items == 0 && ambi_gpu_is_aligned(plan);
    plan->copies->pieces = takes_pieces ? count / items : 0;
    ambi_gpu_plan_threads(plan, divide_up(count, takes_pieces ? items : 1));

    uint64_t most = least(plan->grid.x, MAX_GRID_X), blocks = count / elements / AMPLE_ITEMS;
    if (blocks < BLOCKS_A_PROCESSOR * plan->processors) blocks = BLOCKS_A_PROCESSOR * plan->processors;
    blocks = least(least(blocks, most), count / elements / LEAST_ITEMS);
    if (blocks < least(most, plan->processors) && !plan->is_forced) return false;
    plan->grid.x = blocks ? blocks : 1;
    count_copies(plan, elements);
    return true;
}

static bool plan_folds(launch_plan *plan) {
    uint64_t elements = lay_out(plan->launch, plan->copies);
    if (!elements || !ambi_gpu_shape_folds.plan(plan)) return false;
    count_copies(plan, elements);
    return plan->is_forced || plan->geometry->count / plan->grid.x / elements >= LEAST_ITEMS;
}

static const shape strided = {.name[ENTRY_PRIVATE] = "private", .text = ambi_gpu_strided_text, .plan = plan_strided};
static const shape folds = {.name[ENTRY_PRIVATE] = "private-folds", .text = ambi_gpu_folds_text, .plan = plan_folds};

void ambi_gpu_choose_private_entry(const ambi_kernel *kernel, const ambi_facts *facts, entry *fast, entry *self) {
    int arrays = 0;
    for (const ambi_scatter_fact *fact = facts->scatters; fact; fact = fact->next) arrays++;
    if (!arrays || arrays > AMBI_MAX_SCATTERS || !fast->shape ||
        kernel->arguments_size + sizeof(ambi_shape_copies) > AMBI_MAX_PARAMETER_BYTES)
        return;
    if (ambi_gpu_has_accumulators(kernel)) {
        *self = (entry){&folds, fast->items, fast->promoted, false};
        return;
    }
    *self = (entry){&strided, 1, 0, false};
    if (facts->cost <= LIGHT_COST && !(facts->flags & AMBI_FACT_UNBOUNDED)) ambi_gpu_promote_pieces(facts, self);
    fast->promoted = self->promoted; /* They share the variant's body. */
}
