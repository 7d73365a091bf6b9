/* What the shapes' device code shares. source.c puts it after the kernel's source and these macros:
 *
 *   AMBI_SHAPE_RANK
 *   AMBI_SHAPE_EACH(VALUE, ACCUMULATOR)   calls one for each parameter, with its number. ACCUMULATOR also gets a count,
 *                                         and whether it is a minimum or maximum.
 *   AMBI_SHAPE_COMPARES                   the fact AMBI_FACT_COMPARES_ACCUMULATOR, as 0 or 1
 *   AMBI_SHAPE_FIX                        statements that give the variant's fixed integers their values
 *   AMBI_SHAPE_RESIDENT                   the variant's `resident`
 *
 * Then comes a shape's text for each entry, with these:
 *
 *   AMBI_SHAPE_ENTRY, AMBI_SHAPE_BODY     the entry's name, and the body's
 *   AMBI_SHAPE_ITEMS                      the items that a thread takes at a time
 *   AMBI_SHAPE_SHARES_LANES               whether arrays of sums are kept in shared memory
 *   AMBI_SHAPE_PROMOTED(X)                calls X for each promoted pointer, with its number among those, its
 *                                         parameter, its offset in that, and whether it is read
 *
 * The compiler is promised nothing, with `restrict` or otherwise: given that, NVRTC reads stale values through a choice
 * of pointers, and loses signs when it merges bytes. What the front end has proved is spelt out as loads and stores. */

typedef unsigned long long ambi_shape_count;

#define AMBI_SHAPE_NOTHING(...)
#define AMBI_SHAPE_ACCUMULATORS(f) AMBI_SHAPE_EACH(AMBI_SHAPE_NOTHING, f)

#define AMBI_SHAPE_DECLARE(n) ambi_parameter##n p##n,
#define AMBI_SHAPE_DECLARE_TARGET(n, ...) ambi_parameter##n *target##n,
#define AMBI_SHAPE_PARAMETERS                                      \
    AMBI_SHAPE_EACH(AMBI_SHAPE_DECLARE, AMBI_SHAPE_DECLARE_TARGET) \
    const ambi_shape_geometry g AMBI_SHAPE_COPIES_PARAMETER

/* The body's arguments after its indices, each with a comma before it. The promoted elements are those of item `k`. */
#define AMBI_SHAPE_PASS(n) , p##n
#define AMBI_SHAPE_PASS_PARTIAL(n, count, extreme) , (AMBI_SHAPE_AFRESH(n, extreme) ? &fresh##n : lane##n)
#define AMBI_SHAPE_PASS_ELEMENT(e, ...) , &elements##e.value[k], &elements##e.written[k]
#define AMBI_SHAPE_ARGUMENTS \
    AMBI_SHAPE_EACH(AMBI_SHAPE_PASS, AMBI_SHAPE_PASS_PARTIAL) AMBI_SHAPE_PROMOTED(AMBI_SHAPE_PASS_ELEMENT)

/* Axes are numbered so that the innermost is 2. */
#if AMBI_SHAPE_RANK == 1
#define AMBI_SHAPE_INDICES(at) AMBI_NARROWED((ambi_index0)at.i2)
#elif AMBI_SHAPE_RANK == 2
#define AMBI_SHAPE_INDICES(at) AMBI_NARROWED((ambi_index0)at.i1), AMBI_NARROWED((ambi_index1)at.i2)
#else
#define AMBI_SHAPE_INDICES(at) \
    AMBI_NARROWED((ambi_index0)at.i0), AMBI_NARROWED((ambi_index1)at.i1), AMBI_NARROWED((ambi_index2)at.i2)
#endif
#ifndef AMBI_NARROWED /* As in ambi/plugin/source.h. */
#define AMBI_NARROWED
#endif

struct ambi_shape_point {
    long long i0, i1, i2;
};

AMBI_INLINE ambi_shape_count ambi_shape_divide(ambi_shape_count n, ambi_shape_count magic, unsigned shift) {
    return magic ? __umul64hi(n, magic) >> shift : n;
}

AMBI_INLINE ambi_shape_point ambi_shape_locate(const ambi_shape_geometry &g, ambi_shape_count item) {
    ambi_shape_count row = AMBI_SHAPE_RANK > 1 ? ambi_shape_divide(item, g.width_magic, g.width_shift) : 0;
    ambi_shape_count plane = AMBI_SHAPE_RANK > 2 ? ambi_shape_divide(row, g.height_magic, g.height_shift) : 0;
    return {g.begin[0] + (long long)plane, g.begin[1] + (long long)(row - plane * g.height),
            g.begin[2] + (long long)(item - row * g.width)};
}

/* The thread's number in a grid of one dimension. */
AMBI_INLINE ambi_shape_count ambi_shape_thread(const ambi_shape_geometry &g) {
    return g.first + (ambi_shape_count)blockIdx.x * blockDim.x + threadIdx.x;
}

/* copies.cuh defines these anew for the private entry. */
#define AMBI_SHAPE_OPEN_COPIES
#define AMBI_SHAPE_CLOSE_COPIES
#define AMBI_SHAPE_COPIES_PARAMETER
