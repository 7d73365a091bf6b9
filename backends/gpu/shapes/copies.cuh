/* A block's private copies of the arrays that a kernel scatters into, in shared memory. It comes before the entry
 * that has them, with this macro:
 *
 *   AMBI_SHAPE_SCATTERED(X)   calls X for each array, with its number, its pointer's parameter and offset in that, its
 *                             type, and an ambi_scatter_operation
 *
 * The block has several copies of each. Neighbouring threads use different ones, so that they seldom meet at a word. */

AMBI_INLINE char *ambi_shape_copies_memory() {
    __shared__ ambi_quad memory[AMBI_SHAPE_COPIES_BYTES / sizeof(ambi_quad)];
    return (char *)memory;
}

AMBI_INLINE char *ambi_shape_own_copy(const ambi_shape_copies &copies, const ambi_shape_copied &array) {
    return ambi_shape_copies_memory() + ((threadIdx.x & (copies.count - 1)) * copies.stride + array.place);
}

AMBI_TEMPLATE(class T, int operation)
void ambi_shape_clear(const ambi_shape_copies &copies, const ambi_shape_copied &array) {
    const T identity = ambi_scatter<operation>::template identity<T>();
    for (unsigned copy = 0; copy < copies.count; copy++)
        for (unsigned e = threadIdx.x; e < array.bytes / sizeof(T); e += blockDim.x)
            ((T *)(ambi_shape_copies_memory() + copy * copies.stride + array.place))[e] = identity;
}

/* Returns the pointer that stands for `pointer` in this thread. */
AMBI_TEMPLATE(class T, int operation)
T *ambi_shape_open(T *pointer, const ambi_shape_copies &copies, const ambi_shape_copied &array) {
    ambi_shape_clear<T, operation>(copies, array);
    return (T *)(ambi_shape_own_copy(copies, array) + (int)((char *)pointer - array.start));
}

AMBI_TEMPLATE(class T, int operation)
void ambi_shape_close(const ambi_shape_copies &copies, const ambi_shape_copied &array) {
    const char *memory = ambi_shape_copies_memory();
    using scatter = ambi_scatter<operation>;
    using bits = typename ambi_raw<sizeof(T)>::type;
    const T identity = scatter::template identity<T>();
    for (unsigned e = threadIdx.x; e < array.bytes / sizeof(T); e += blockDim.x) {
        T total = ((const T *)(memory + array.place))[e];
        for (unsigned copy = 1; copy < copies.count; copy++)
            total = scatter::combine(total, ((const T *)(memory + copy * copies.stride + array.place))[e]);
        /* What was never touched is left alone: it may hold anything, and a minimum of two NaNs need not be either. */
        const bool is_touched = operation == scatter::ADD || total == total;
        if (is_touched && ambi_bits<bits>(total) != ambi_bits<bits>(identity))
            scatter::apply((T *)array.start + e, total);
    }
}

#define AMBI_SHAPE_OPEN(a, n, offset, T, operation) \
    ambi_store((char *)&p##n + offset,              \
               ambi_shape_open<T, operation>(ambi_load<T *>((char *)&p##n + offset), copies, copies.arrays[a]));
#define AMBI_SHAPE_CLOSE(a, n, offset, T, operation) ambi_shape_close<T, operation>(copies, copies.arrays[a]);

/* Every thread of the block reaches both. */
#undef AMBI_SHAPE_OPEN_COPIES
#undef AMBI_SHAPE_CLOSE_COPIES
#undef AMBI_SHAPE_COPIES_PARAMETER
#define AMBI_SHAPE_OPEN_COPIES            \
    AMBI_SHAPE_SCATTERED(AMBI_SHAPE_OPEN) \
    __syncthreads();
#define AMBI_SHAPE_CLOSE_COPIES \
    __syncthreads();            \
    AMBI_SHAPE_SCATTERED(AMBI_SHAPE_CLOSE)
#define AMBI_SHAPE_COPIES_PARAMETER , const ambi_shape_copies copies
