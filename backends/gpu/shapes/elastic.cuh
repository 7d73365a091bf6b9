/* A team whose size suits each iteration's trips, for inner loops whose length is in the data. A thread starts each
 * iteration alone, and leaves it, with nothing done, if it is long. A quarter of the warp or the whole warp then runs
 * it from the start, or it joins a list for the second entry's blocks. `g.arrivals` has counters that rest at 0. There
 * are two lists, and the one with the longest iterations is taken first, as they decide when all is done. */
enum { AMBI_SHAPE_ARRIVED, AMBI_SHAPE_TAKEN, AMBI_SHAPE_LISTED };
enum { AMBI_SHAPE_QUARTER_TRIPS = 128, AMBI_SHAPE_WARP_TRIPS = 4096, AMBI_SHAPE_LONG_TRIPS = 65536 };

#define AMBI_SHAPE_RUN(item, team)                                          \
    {                                                                       \
        const ambi_shape_point at = ambi_shape_locate(g, item);             \
        AMBI_SHAPE_BODY(AMBI_SHAPE_INDICES(at) AMBI_SHAPE_ARGUMENTS, team); \
    }

/* Returns false if the list is full. */
AMBI_INLINE bool ambi_shape_enlist(const ambi_shape_geometry &g, int list, ambi_shape_count item) {
    if (ambi_load_volatile(g.arrivals + AMBI_SHAPE_LISTED + list) >= AMBI_SHAPE_LIST) return false;
    const unsigned place = atomicAdd(g.arrivals + AMBI_SHAPE_LISTED + list, 1u);
    if (place < AMBI_SHAPE_LIST) ((ambi_shape_count *)g.partials)[list * AMBI_SHAPE_LIST + place] = item;
    return place < AMBI_SHAPE_LIST;
}

/* In a short range only every (1 << g.rounds_shift)-th thread starts an iteration, so that there are more warps.
 * AMBI_SHAPE_LEAST_BLOCKS on a processor leave each thread the registers that keep its loads in flight. */
extern "C" __global__ void __launch_bounds__(AMBI_SHAPE_BLOCK, AMBI_SHAPE_LEAST_BLOCKS)
    AMBI_SHAPE_ENTRY(AMBI_SHAPE_PARAMETERS) {
    AMBI_SHAPE_OPEN_COPIES
    const unsigned lane = threadIdx.x % 32;
    ambi_shape_count warp = (ambi_shape_count)blockIdx.x * AMBI_SHAPE_BLOCK + (threadIdx.x - lane);
    do {
        const ambi_shape_count item = (warp + lane) >> g.rounds_shift;
        ambi_team<1, AMBI_TEAM_SHORT, 4> alone = {};
        if (item < g.count && item << g.rounds_shift == warp + lane) AMBI_SHAPE_RUN(item, &alone)
        if (alone.deferred > AMBI_SHAPE_WARP_TRIPS &&
            ambi_shape_enlist(g, alone.deferred <= AMBI_SHAPE_LONG_TRIPS, item))
            alone.deferred = 0;

        const unsigned left = __ballot_sync(~0u, alone.deferred != 0);
        if (!left) continue;
        const unsigned longer = __ballot_sync(~0u, alone.deferred > AMBI_SHAPE_QUARTER_TRIPS);
        ambi_team<8, AMBI_SHAPE_QUARTER_TRIPS> quarter = {};
#pragma unroll 1
        for (unsigned lanes = left & ~longer & quarter.mask(); lanes; lanes &= lanes - 1)
            AMBI_SHAPE_RUN((warp + __ffs(lanes) - 1) >> g.rounds_shift, &quarter)
        __syncwarp(~0u);
        ambi_team<32, 0, 4> whole = {};
#pragma unroll 1
        for (unsigned lanes = longer; lanes; lanes &= lanes - 1)
            AMBI_SHAPE_RUN((warp + __ffs(lanes) - 1) >> g.rounds_shift, &whole)
    } while (AMBI_SHAPE_HAS_COPIES && (warp += gridDim.x * AMBI_SHAPE_BLOCK) >> g.rounds_shift < g.count);
    AMBI_SHAPE_CLOSE_COPIES
}

extern "C" __global__ void __launch_bounds__(AMBI_SHAPE_LARGEST_TEAM, 1) AMBI_SHAPE_SECOND(AMBI_SHAPE_PARAMETERS) {
    __shared__ unsigned stage[AMBI_TEAM_STAGE_WORDS];
    ambi_team<AMBI_SHAPE_LARGEST_TEAM> team = {nullptr, nullptr, stage};
    const unsigned longest = ambi_min<unsigned>(g.arrivals[AMBI_SHAPE_LISTED], AMBI_SHAPE_LIST);
    const unsigned listed = longest + ambi_min<unsigned>(g.arrivals[AMBI_SHAPE_LISTED + 1], AMBI_SHAPE_LIST);
    if (!listed) return;
    AMBI_SHAPE_OPEN_COPIES
#pragma unroll 1
    for (unsigned place = blockIdx.x; place < listed;) {
        const ambi_shape_count item =
            ((const ambi_shape_count *)g.partials)[place < longest ? place : AMBI_SHAPE_LIST + place - longest];
        AMBI_SHAPE_RUN(item, &team)
        if (ambi_team_leads(&team)) place = gridDim.x + atomicAdd(g.arrivals + AMBI_SHAPE_TAKEN, 1u);
        ambi_team_broadcast(&team, &place);
    }
    AMBI_SHAPE_CLOSE_COPIES
    __syncthreads();
    if (ambi_team_leads(&team) && ambi_count_arrival(g.arrivals + AMBI_SHAPE_ARRIVED, gridDim.x - 1) == gridDim.x - 1)
        g.arrivals[AMBI_SHAPE_LISTED] = g.arrivals[AMBI_SHAPE_LISTED + 1] = g.arrivals[AMBI_SHAPE_TAKEN] = 0;
}
