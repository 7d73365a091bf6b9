/* From a block's lanes to its chunk's result, and from those to the totals, in the order that ambi_launch states. It
 * follows common.cuh in a kernel that has accumulators. */

enum {
    AMBI_SHAPE_WARP = 32,
    AMBI_SHAPE_WARPS = AMBI_SHAPE_LANES / AMBI_SHAPE_WARP,
    AMBI_SHAPE_STAGE_WORDS = AMBI_SHAPE_STAGE_BYTES / AMBI_SHAPE_LANES / 4,
    AMBI_SHAPE_HUGE_BYTES = 256 /* A larger value is left in memory, and its code is compiled once. */
};

typedef unsigned (*ambi_shape_stage)[AMBI_SHAPE_LANES];

AMBI_INLINE ambi_shape_stage ambi_shape_the_stage() {
    __shared__ __align__(16) unsigned stage[AMBI_SHAPE_STAGE_WORDS][AMBI_SHAPE_LANES];
    return stage;
}

template <class T, T combine(T, T)> static __device__ __noinline__ void ambi_shape_merge_huge(T *to, const T *from) {
    *to = combine(*to, *from);
}

AMBI_TEMPLATE(class T, T combine(T, T)) void ambi_shape_merge(T &to, const T &from) {
    if constexpr (sizeof(T) > AMBI_SHAPE_HUGE_BYTES)
        ambi_shape_merge_huge<T, combine>(&to, &from);
    else
        to = combine(to, from);
}

/* Folds 256 values by halves, of which each thread of a warp has every 32nd. Its first thread gets the result. */
AMBI_TEMPLATE(class T, T combine(T, T)) T ambi_shape_fold_warp(T (&values)[AMBI_SHAPE_WARPS]) {
#pragma unroll
    for (int half = AMBI_SHAPE_WARPS / 2; half > 0; half /= 2)
#pragma unroll
        for (int k = 0; k < half; k++) values[k] = combine(values[k], values[k + half]);
    ambi_words<T> mine(values[0]), other;
#pragma unroll
    for (int half = AMBI_SHAPE_WARP / 2; half > 0; half /= 2) {
#pragma unroll
        for (int w = 0; w < mine.count; w++) other.word[w] = __shfl_down_sync(~0u, mine.word[w], half);
        if (threadIdx.x % AMBI_SHAPE_WARP < half) mine = combine(mine.get(), other.get());
    }
    return mine.get();
}

/* These two fold the block's values, and thread 0 ends with the result. Here the stage holds them all at once. */
AMBI_TEMPLATE(class T, T combine(T, T)) void ambi_shape_fold_narrow(T &value, ambi_shape_stage stage) {
    ambi_words<T> words(value);
    T gathered[AMBI_SHAPE_WARPS];
    __syncthreads();
    words.write((unsigned *)stage + threadIdx.x, AMBI_SHAPE_LANES);
    __syncthreads();
    if (threadIdx.x >= AMBI_SHAPE_WARP) return;
#pragma unroll
    for (int k = 0; k < AMBI_SHAPE_WARPS; k++) {
        words.read((unsigned *)stage + threadIdx.x + k * AMBI_SHAPE_WARP, AMBI_SHAPE_LANES);
        gathered[k] = words.get();
    }
    value = ambi_shape_fold_warp<T, combine>(gathered);
}

/* The upper half passes its values to the lower a slice at a time, so that no thread holds more than two. */
AMBI_TEMPLATE(class T, T combine(T, T)) void ambi_shape_fold_wide(T &value, ambi_shape_stage stage) {
    typedef ambi_words<T> words;
    constexpr int slice = 2 * AMBI_SHAPE_STAGE_WORDS;
    unsigned(*upper)[AMBI_SHAPE_LANES / 2] = (unsigned(*)[AMBI_SHAPE_LANES / 2]) stage;
#pragma unroll 1
    for (unsigned half = AMBI_SHAPE_LANES / 2; half > 0; half /= 2) {
        words passed(value);
#pragma unroll(sizeof(T) > AMBI_SHAPE_HUGE_BYTES ? 1 : words::count)
        for (int from = 0; from < words::count; from += slice) {
            __syncthreads();
#pragma unroll
            for (int w = 0; w < slice; w++)
                if (from + w < words::count && threadIdx.x - half < half)
                    upper[w][threadIdx.x - half] = passed.word[from + w];
            __syncthreads();
#pragma unroll
            for (int w = 0; w < slice; w++)
                if (from + w < words::count && threadIdx.x < half) passed.word[from + w] = upper[w][threadIdx.x];
        }
        if (threadIdx.x < half) ambi_shape_merge<T, combine>(value, passed.get());
    }
}

AMBI_INLINE ambi_shape_count ambi_shape_slot(ambi_shape_count bytes) {
    return (bytes + AMBI_SHAPE_SLOT - 1) / AMBI_SHAPE_SLOT * AMBI_SHAPE_SLOT;
}

/* Where the block's next accumulator goes. */
struct ambi_shape_cursor {
    char *partials, *totals;
    ambi_shape_stage stage;
    unsigned chunk, chunks;
    bool is_total; /* The lanes are the last to fold. */
    __device__ __forceinline__ void advance(ambi_shape_count bytes) {
        partials += ambi_shape_slot(bytes * chunks);
        totals += ambi_shape_slot(bytes);
    }
};

/* An array's elements are kept apart in `partials`, so that the last block reads each in whole lines. */
AMBI_TEMPLATE(class T, T combine(T, T))
void ambi_shape_deliver(const T &result, unsigned e, T *target, const ambi_shape_cursor &at) {
    if (at.is_total && target)
        ambi_shape_merge<T, combine>(target[e], result);
    else
        *(at.is_total ? (T *)at.totals + e : (T *)at.partials + e * at.chunks + at.chunk) = result;
}

/* A warp folds element `e`, whose lanes lie `stride` apart in shared memory. */
AMBI_TEMPLATE(class T, T combine(T, T))
void ambi_shape_fold_element(const T *lanes, int stride, unsigned e, T *target, const ambi_shape_cursor &at) {
    const unsigned thread = threadIdx.x % AMBI_SHAPE_WARP;
    T gathered[AMBI_SHAPE_WARPS];
#pragma unroll
    for (int k = 0; k < AMBI_SHAPE_WARPS; k++) gathered[k] = lanes[(thread + k * AMBI_SHAPE_WARP) * stride];
    const T result = ambi_shape_fold_warp<T, combine>(gathered);
    if (thread == 0) ambi_shape_deliver<T, combine>(result, e, target, at);
}

/* An odd stride spreads the lanes' elements over the banks. */
#define AMBI_SHAPE_STRIDE(count) ((count) | 1)

/* Where this thread keeps the accumulator that is parameter `n`, if arrays are kept in shared memory. */
AMBI_TEMPLATE(class T, int n, int count) T *ambi_shape_place_lane(T *own) {
    if constexpr (count > 1) {
        __shared__ T lanes[AMBI_SHAPE_LANES * AMBI_SHAPE_STRIDE(count)];
        return lanes + threadIdx.x * AMBI_SHAPE_STRIDE(count);
    }
    return own;
}

AMBI_TEMPLATE(class T, T combine(T, T), int count, bool is_shared)
void ambi_shape_fold_array(const T *lane, T *target, const ambi_shape_cursor &at) {
    const unsigned warp = threadIdx.x / AMBI_SHAPE_WARP;
    __syncthreads();
    if constexpr (is_shared) {
        constexpr int stride = AMBI_SHAPE_STRIDE(count);
#pragma unroll 1
        for (unsigned e = warp; e < count; e += AMBI_SHAPE_WARPS)
            ambi_shape_fold_element<T, combine>(lane - threadIdx.x * stride + e, stride, e, target, at);
        __syncthreads();
    } else {
        constexpr int step = AMBI_SHAPE_STAGE_WORDS / ambi_words<T>::count;
        T *staged = (T *)at.stage;
#pragma unroll(count <= 64 ? count : 1)
        for (int from = 0; from < count; from += step) {
#pragma unroll
            for (int e = 0; e < step; e++)
                if (from + e < count) staged[e * AMBI_SHAPE_LANES + threadIdx.x] = lane[from + e];
            __syncthreads();
            if (warp < step && from + warp < count)
                ambi_shape_fold_element<T, combine>(staged + warp * AMBI_SHAPE_LANES, 1, from + warp, target, at);
            __syncthreads();
        }
    }
}

/* Folds the block's lanes into its chunk's result, or into the total. Thread 0 has written it, or seen it written. */
AMBI_TEMPLATE(class T, T combine(T, T), int count, bool is_shared)
void ambi_shape_finish(T *lane, T *target, ambi_shape_cursor &at) {
    if constexpr (count > 1) {
        ambi_shape_fold_array<T, combine, count, is_shared>(lane, target, at);
    } else {
        if constexpr (ambi_words<T>::count <= AMBI_SHAPE_STAGE_WORDS)
            ambi_shape_fold_narrow<T, combine>(*lane, at.stage);
        else
            ambi_shape_fold_wide<T, combine>(*lane, at.stage);
        if (threadIdx.x == 0) ambi_shape_deliver<T, combine>(*lane, 0, target, at);
    }
    at.advance(count * sizeof(T));
}

AMBI_TEMPLATE(class T, T combine(T, T), int count) void ambi_shape_gather(T *lane, ambi_shape_cursor &at) {
#pragma unroll(count <= 64 ? count : 8)
    for (int e = 0; e < count; e++)
        ambi_shape_merge<T, combine>(lane[e], ((const T *)at.partials)[e * at.chunks + at.chunk]);
    at.advance(count * sizeof(T));
}

/* True in the block that finishes the last chunk, which then sees every chunk's results. The counter wraps back to 0.
 */
AMBI_INLINE bool ambi_shape_is_last(unsigned *arrivals, unsigned chunks) {
    unsigned before = threadIdx.x == 0 ? ambi_count_arrival(arrivals, chunks - 1) : 0;
    return __syncthreads_or(before == chunks - 1);
}

/* Tells a host that is watching that the totals, and all else that the kernel wrote, are there. */
AMBI_INLINE void ambi_shape_announce(const ambi_shape_geometry &g, const ambi_shape_cursor &at) {
    if (threadIdx.x != 0 || !g.announce) return;
    __threadfence_system();
    *(volatile unsigned *)at.totals = 1;
}

/* The host gives each iteration a fresh minimum or maximum. If the body only passes a floating one to ambi_min or the
 * like, folding straight into the lane gives the same bits. */
#define AMBI_SHAPE_AFRESH(n, extreme) (extreme && (AMBI_SHAPE_COMPARES || !ambi_traits<ambi_parameter##n>::is_real))

#define AMBI_SHAPE_DECLARE_LANE(n, count, extreme) ambi_parameter##n lane##n[count];
#define AMBI_SHAPE_SHARE_LANE(n, count, extreme) \
    ambi_parameter##n own##n, *lane##n = ambi_shape_place_lane<ambi_parameter##n, n, count>(&own##n);
#define AMBI_SHAPE_BYTES(n, count, extreme) +count * sizeof *lane##n
#define AMBI_SHAPE_CLEAR(n, count, extreme) \
    _Pragma("unroll") for (int e = 0; e < count; e++) lane##n[e] = ambi_identity##n();
#define AMBI_SHAPE_BEFORE(n, count, extreme) ambi_parameter##n fresh##n = ambi_identity##n();
#define AMBI_SHAPE_AFTER(n, count, extreme) \
    if (AMBI_SHAPE_AFRESH(n, extreme)) lane##n[0] = ambi_combine##n(lane##n[0], fresh##n);
#define AMBI_SHAPE_FINISH(n, count, extreme) \
    ambi_shape_finish<ambi_parameter##n, ambi_combine##n, count, AMBI_SHAPE_SHARES_LANES>(lane##n, target##n, at);
#define AMBI_SHAPE_GATHER(n, count, extreme) ambi_shape_gather<ambi_parameter##n, ambi_combine##n, count>(lane##n, at);
