/* Warps start at aligned indices, and a thread takes several neighbours along the outermost axis, so that a stencil
 * finds most of what it reads in registers or in the block's cache. */
extern "C" __global__ void AMBI_SHAPE_ENTRY(AMBI_SHAPE_PARAMETERS) {
    AMBI_SHAPE_FIX
    long long x = (g.begin[2] & -(long long)AMBI_SHAPE_TILE_ALIGN) + (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if ((ambi_shape_count)(x - g.begin[2]) >= g.width) return;
    unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
#if AMBI_SHAPE_RANK == 2
    unsigned outer = row * AMBI_SHAPE_ITEMS, outer_extent = (unsigned)g.height;
    long long outer_begin = g.begin[1];
#define AMBI_SHAPE_INNER AMBI_NARROWED((ambi_index1)x)
#else
    if (row >= (unsigned)g.height) return;
    unsigned outer = blockIdx.z * AMBI_SHAPE_ITEMS, outer_extent = (unsigned)g.depth;
    long long outer_begin = g.begin[0];
#define AMBI_SHAPE_INNER AMBI_NARROWED((ambi_index1)(g.begin[1] + row)), AMBI_NARROWED((ambi_index2)x)
#endif
    if (outer + AMBI_SHAPE_ITEMS <= outer_extent) {
#pragma unroll
        for (int k = 0; k < AMBI_SHAPE_ITEMS; k++)
            AMBI_SHAPE_BODY((ambi_index0)(AMBI_NARROWED((ambi_index0)(outer_begin + outer)) + k),
                            AMBI_SHAPE_INNER AMBI_SHAPE_ARGUMENTS);
    } else {
#pragma unroll 1
        for (; outer < outer_extent; outer++)
            AMBI_SHAPE_BODY(AMBI_NARROWED((ambi_index0)(outer_begin + outer)), AMBI_SHAPE_INNER AMBI_SHAPE_ARGUMENTS);
    }
}
