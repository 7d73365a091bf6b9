/* The flat shape: items row by row, one a thread or a few that lie a block apart. It takes any launch without
 * accumulators. */
#include "shape.h"

enum { MAX_PROMOTED = 8 };

extern const unsigned char ambi_gpu_flat_text[];

static bool suits_kernel(const ambi_kernel *kernel, const ambi_facts *facts, entry *fast) {
    (void)fast;
    return !ambi_gpu_has_accumulators(kernel) && ambi_gpu_variant_differs(facts);
}

static bool takes_kernel(const ambi_kernel *kernel, const ambi_facts *facts, bool is_disjoint, entry *fast) {
    if (is_disjoint && fast->items > 1) fast->promoted = ambi_gpu_promotable(facts, true, MAX_PROMOTED);
    return !ambi_gpu_has_accumulators(kernel);
}

void ambi_gpu_plan_threads(launch_plan *plan, uint64_t threads) {
    plan->block = (gpu_extent){ambi_gpu_block_threads(plan, threads), 1, 1};
    plan->grid = (gpu_extent){divide_up(threads, plan->block.x), 1, 1};
}

/* The same entry on a grid of tiles, for a variant with `rows`. Declines a grid that would be too large, or more than
 * a third idle. */
static bool plan_tiles(launch_plan *plan) {
    const ambi_launch *launch = plan->launch;
    const ambi_shape_geometry *g = plan->geometry;
    const uint64_t rows = plan->variant->rows, threads = ambi_gpu_block_threads(plan, g->count);
    if (launch->kernel->rank == 1 || rows < 2 || threads % (rows * WARP)) return false;
    const gpu_extent block = {threads / rows, rows, 1};
    const gpu_extent grid = {divide_up(g->width, block.x), divide_up(g->height, rows), g->count / g->width / g->height};
    if (g->width > INT32_MAX || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ) return false;
    if (!plan->is_forced && grid.x * grid.y * grid.z > (g->count + g->count / 2) / threads) return false;
    plan->block = block;
    plan->grid = grid;
    return true;
}

static bool plan_launch(launch_plan *plan) {
    const uint64_t items = (uint64_t)plan->entry->items, count = plan->geometry->count;
    if (items == 1) {
        if (!plan_tiles(plan)) ambi_gpu_plan_threads(plan, count);
    } else {
        plan->block = (gpu_extent){AMBI_SHAPE_LANES, 1, 1};
        plan->grid = (gpu_extent){divide_up(count, items * AMBI_SHAPE_LANES), 1, 1};
    }
    return true;
}

const shape ambi_gpu_shape_flat = {{"plain", "flat"}, ambi_gpu_flat_text, suits_kernel,
                                   takes_kernel,      plan_launch,        false};
