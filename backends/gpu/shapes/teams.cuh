/* A team an iteration. Besides what common.cuh lists, source.c defines:
 *
 *   AMBI_SHAPE_TEAM, AMBI_SHAPE_BLOCK     the threads of a team, and of a block
 *   AMBI_SHAPE_SHARED, AMBI_SHAPE_SCRATCH a team's bytes of shared memory, and of global memory
 *   AMBI_SHAPE_HAS_COPIES                 whether a block has private copies, and so takes many items
 *
 * A unit of work is an item. With accumulators it is a lane of a chunk, whose result the second entry folds. */

extern "C" __global__ void __launch_bounds__(AMBI_SHAPE_BLOCK) AMBI_SHAPE_ENTRY(AMBI_SHAPE_PARAMETERS) {
    constexpr int teams = AMBI_SHAPE_BLOCK / AMBI_SHAPE_TEAM;
    __shared__ __align__(AMBI_SHAPE_TEAM_ALIGN) char shared[teams * AMBI_SHAPE_SHARED + 1];
    __shared__ unsigned stage[AMBI_SHAPE_TEAM > AMBI_TEAM_WARP ? AMBI_TEAM_STAGE_WORDS : 1];
    const unsigned own = teams > 1 ? threadIdx.x / AMBI_SHAPE_TEAM : 0;
    const ambi_shape_count number = (ambi_shape_count)blockIdx.x * teams + own;
    ambi_team<AMBI_SHAPE_TEAM> team = {shared + own * AMBI_SHAPE_SHARED, g.partials + number * AMBI_SHAPE_SCRATCH,
                                       stage};
    AMBI_SHAPE_OPEN_COPIES
#ifdef AMBI_SHAPE_READ_LANES
    const ambi_shape_count units = g.units;
    for (ambi_shape_count unit = number; unit < units; unit += (ambi_shape_count)gridDim.x * teams) {
        AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_DECLARE_LANE)
        AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_CLEAR)
        ambi_shape_count item =
            (unit / AMBI_SHAPE_LANES << g.rounds_shift) * AMBI_SHAPE_LANES + unit % AMBI_SHAPE_LANES;
#pragma unroll 1
        for (ambi_shape_count round = 0; !(round >> g.rounds_shift) && item < g.count; round++) {
            ambi_shape_point at = ambi_shape_locate(g, item);
            AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_BEFORE)
            AMBI_SHAPE_BODY(AMBI_SHAPE_INDICES(at) AMBI_SHAPE_ARGUMENTS, &team);
            AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_AFTER)
            if (AMBI_SHAPE_SHARED || AMBI_SHAPE_SCRATCH) ambi_team_barrier(&team);
            item += AMBI_SHAPE_LANES;
        }
        if (!ambi_team_leads(&team)) continue;
        char *lanes = g.totals;
        AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_WRITE_LANE)
    }
#else
    /* With scratch or copies there are only as many teams as can run at once. */
    for (ambi_shape_count item = g.first / AMBI_SHAPE_TEAM + number; item < g.count;) {
        ambi_shape_point at = ambi_shape_locate(g, item);
        AMBI_SHAPE_BODY(AMBI_SHAPE_INDICES(at) AMBI_SHAPE_ARGUMENTS, &team);
        if (!AMBI_SHAPE_SCRATCH && !AMBI_SHAPE_HAS_COPIES) break;
        ambi_team_barrier(&team);
        item += (ambi_shape_count)gridDim.x * teams;
    }
#endif
    AMBI_SHAPE_CLOSE_COPIES
}
