/* The private entry for a pointer that may have been shifted into the copied allocation from another array. The body
 * keeps the pointer, and each operation goes to a copy only if its place is in one. This comes after copies.cuh. */

/* Where the body, and the functions that it calls, find the entry's `copies`. */
AMBI_INLINE ambi_shape_copies *ambi_shape_the_copies() {
    __shared__ ambi_shape_copies copies;
    return &copies;
}

AMBI_TEMPLATE(class T, class U) constexpr bool ambi_shape_is_same_number() {
    return sizeof(T) == sizeof(U) && ambi_traits<T>::is_real == ambi_traits<U>::is_real &&
           (T(-1) < T(0)) == (U(-1) < U(0));
}

AMBI_TEMPLATE(int operation, class T) bool ambi_shape_apply_to_copy(int a, T *place, T value) {
    const ambi_shape_copies &copies = *ambi_shape_the_copies();
    const ambi_shape_count offset = (ambi_shape_count)place - (ambi_shape_count)copies.arrays[a].start;
    char *own = ambi_shape_own_copy(copies, copies.arrays[a]);
    if (offset >= copies.arrays[a].bytes) return false;
    ambi_scatter<operation>::apply((T *)(own + (unsigned)offset), value);
    return true;
}

#define AMBI_SHAPE_TRY_COPY(a, n, offset, U, its_operation)                        \
    if constexpr (its_operation == operation && ambi_shape_is_same_number<T, U>()) \
        if (ambi_shape_apply_to_copy<operation>(a, place, value)) return;

AMBI_TEMPLATE(int operation, class T) void ambi_apply_checked(T *place, T value) {
    AMBI_SHAPE_SCATTERED(AMBI_SHAPE_TRY_COPY)
    ambi_scatter<operation>::apply(place, value);
}

#undef AMBI_SHAPE_OPEN
#define AMBI_SHAPE_OPEN(a, n, offset, T, operation)           \
    ambi_shape_clear<T, operation>(copies, copies.arrays[a]); \
    if (threadIdx.x == 0 && a == 0) *ambi_shape_the_copies() = copies;
