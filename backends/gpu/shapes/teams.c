/* The shapes that give each iteration a team of threads, for its inner loops: of one size, or elastic. */
#include "shape.h"

enum {
    SHARED_BYTES = 38 << 10,   /* Of the 48 KiB that any GPU gives a block. The rest is for the stage. */
    BYTES_BY_COPIES = 6 << 10, /* What private copies and the stage leave. */
    BLOCK_OF_TEAMS = 4 * WARP, /* Where teams are no larger than a warp. */
    SCRATCH_BYTES = 256 << 20  /* The most for all teams together, but for one block's. */
};

extern const unsigned char ambi_gpu_teams_text[], ambi_gpu_elastic_text[];

uint32_t ambi_gpu_team_room(uint32_t flags) { return flags & VARIANT_PRIVATE ? BYTES_BY_COPIES : SHARED_BYTES; }

ambi_variant ambi_gpu_team_request(const variant *way) {
    const uint32_t room = ambi_gpu_team_room(way->flags);
    const uint32_t disjoint = way->flags & VARIANT_OVERLAPS ? 0 : AMBI_VARIANT_DISJOINT | AMBI_VARIANT_MERGES_ATOMICS;
    return (ambi_variant){.size = sizeof(ambi_variant),
                          .flags = disjoint | (way->flags & VARIANT_INNERMOST ? AMBI_VARIANT_INNERMOST : 0),
                          .team = way->team,
                          .shared_bytes = way->team < WARP ? room / WARP * way->team : room,
                          .fixed = way->fixed,
                          .values = way->values};
}

ambi_status ambi_gpu_survey_teams(const ambi_kernel *kernel, const variant *way, ambi_teams *teams) {
    const ambi_variant request = ambi_gpu_team_request(way);
    *teams = (ambi_teams){.size = sizeof *teams};
    AMBI_TRY(ambi_gpu_services->survey_teams(kernel, &request, teams));
    if (!(way->flags & VARIANT_ELASTIC) || teams->flags & AMBI_TEAMS_DEFER) return AMBI_OK;
    return FAIL(AMBI_ERROR_UNSUPPORTED, "kernel %s cannot have elastic teams", kernel->name);
}

uint32_t ambi_gpu_team_block(const variant *way, const ambi_teams *teams) {
    if (way->team > WARP) return way->team;
    return BLOCK_OF_TEAMS / way->team * teams->shared_bytes <= ambi_gpu_team_room(way->flags) / 2 ? BLOCK_OF_TEAMS
                                                                                                  : WARP;
}

bool ambi_gpu_has_second_entry(const ambi_kernel *kernel, const variant *way) {
    return way->flags & VARIANT_ELASTIC || (way->team && ambi_gpu_has_accumulators(kernel));
}

static bool plan_teams(launch_plan *plan) {
    const ambi_launch *launch = plan->launch;
    uint64_t threads = ambi_gpu_team_block(plan->variant, plan->teams), teams = threads / plan->variant->team;
    uint64_t units = plan->geometry->count;
    if (launch->chunks) {
        plan->geometry->rounds_shift = (unsigned char)__builtin_ctzll((uint64_t)launch->rounds);
        plan->geometry->units = units = launch->rounds > 1 ? (uint64_t)launch->chunks * AMBI_LANES : units;
    }
    plan->block = (gpu_extent){threads, 1, 1};
    plan->grid = (gpu_extent){divide_up(units, teams), 1, 1};
    if (plan->variant->flags & VARIANT_PRIVATE) ambi_gpu_plan_team_copies(plan);
    if (!plan->teams->scratch_bytes) return true;
    uint64_t resident = plan->processors * (RESIDENT_THREADS / threads);
    uint64_t affordable = divide_up(SCRATCH_BYTES, teams * plan->teams->scratch_bytes);
    if (plan->grid.x > resident) plan->grid.x = resident;
    if (plan->grid.x > affordable) plan->grid.x = affordable;
    return true;
}

/* Warps start fewer iterations each, down to one, until there are enough of them to fill the device twice. */
static bool plan_elastic(launch_plan *plan) {
    uint64_t threads = plan->geometry->count;
    unsigned char shift = 0;
    for (; 1 << shift < WARP && threads < 2 * RESIDENT_THREADS * plan->processors; threads *= 2) shift++;
    plan->geometry->rounds_shift = shift;
    plan->block = (gpu_extent){ambi_gpu_team_block(plan->variant, plan->teams), 1, 1};
    plan->grid = (gpu_extent){divide_up(threads, plan->block.x), 1, 1};
    if (plan->variant->flags & VARIANT_PRIVATE) ambi_gpu_plan_team_copies(plan);
    return plan->grid.x <= MAX_GRID_X;
}

const shape ambi_gpu_shape_teams = {.name = {NULL, "teams"}, .text = ambi_gpu_teams_text, .plan = plan_teams};
const shape ambi_gpu_shape_elastic = {
    .name = {NULL, "elastic"}, .text = ambi_gpu_elastic_text, .plan = plan_elastic, .may_decline = true};
