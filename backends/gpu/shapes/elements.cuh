/* Running items with the elements of promoted arrays in registers. It follows common.cuh. */

/* A thread's elements of one array. Only those that the body wrote are stored: the others may be
 * another stream's. */
template <class T, int items> struct ambi_shape_elements {
    T *array;
    T value[items];
    bool written[items];
};

/* Each declares or uses `elementsE`, for the `items` items that lie `stride` apart from the index `first`. */
#define AMBI_SHAPE_DECLARE_ELEMENTS(e, n, offset, is_read) \
    ambi_shape_elements<ambi_element##e, items> elements##e = {ambi_load<ambi_element##e *>((char *)&p##n + offset)};
#define AMBI_SHAPE_LOAD(e, n, offset, is_read) \
    if (is_read) ambi_shape_load<stride>(elements##e, first);
#define AMBI_SHAPE_STORE(e, ...) ambi_shape_store<stride>(elements##e, first);

AMBI_TEMPLATE(int stride, class T, int items) void ambi_shape_load(ambi_shape_elements<T, items> &e, long long first) {
#pragma unroll
    for (int k = 0; k < items; k++) e.value[k] = e.array[first + k * stride];
}

AMBI_TEMPLATE(int stride, class T, int items) void ambi_shape_store(ambi_shape_elements<T, items> &e, long long first) {
#pragma unroll
    for (int k = 0; k < items; k++)
        if (e.written[k]) e.array[first + k * stride] = e.value[k];
}

/* A piece is the `items` elements that one aligned access moves. It is stored as one if the body wrote all of it. */
AMBI_TEMPLATE(class T, int items) void ambi_shape_load_piece(ambi_shape_elements<T, items> &e, long long first) {
    const ambi_piece<items * sizeof(T)> piece = *(const ambi_piece<items * sizeof(T)> *)(e.array + first);
    unsigned words[4] = {};
    memcpy(words, &piece, sizeof piece);
#pragma unroll
    for (int k = 0; k < items; k++)
        if constexpr (sizeof(T) < 4)
            e.value[k] = ambi_bits<T>((ambi_piece<sizeof(T)>)(words[k * sizeof(T) / 4] >> k * sizeof(T) % 4 * 8));
        else
            e.value[k] = ambi_load<T>(words + k * sizeof(T) / 4);
}

/* Puts the low bytes of `value` into byte `at` of a word, and those above. */
AMBI_TEMPLATE(int bytes) unsigned ambi_shape_insert(unsigned word, unsigned value, int at) {
    const unsigned mask = bytes == 1 ? 0xf : 0xff;
    return at ? __byte_perm(word, value, (0x3210 & ~(mask << 4 * at)) | (0x54 & mask) << 4 * at) : value;
}

AMBI_TEMPLATE(class T, int items) void ambi_shape_store_piece(ambi_shape_elements<T, items> &e, long long first) {
    bool is_whole = true;
#pragma unroll
    for (int k = 0; k < items; k++) is_whole &= e.written[k];
    if (!is_whole) return ambi_shape_store<1>(e, first);
    unsigned words[4] = {};
#pragma unroll
    for (int k = 0; k < items; k++) {
        unsigned *word = words + k * sizeof(T) / 4;
        if constexpr (sizeof(T) < 4)
            *word =
                ambi_shape_insert<sizeof(T)>(*word, ambi_bits<ambi_piece<sizeof(T)>>(e.value[k]), k * sizeof(T) % 4);
        else
            ambi_store(word, e.value[k]);
    }
    *(ambi_piece<items * sizeof(T)> *)(e.array + first) = ambi_load<ambi_piece<items * sizeof(T)>>(words);
}

#define AMBI_SHAPE_LOAD_PIECE(e, n, offset, is_read) \
    if (is_read) ambi_shape_load_piece(elements##e, first);
#define AMBI_SHAPE_STORE_PIECE(e, ...) ambi_shape_store_piece(elements##e, first);

/* The item at a point. */
#define AMBI_SHAPE_ITEM(where)                                        \
    do {                                                              \
        constexpr int items = 1, stride = 1, k = 0;                   \
        const ambi_shape_point at = where;                            \
        const long long first = at.i2;                                \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_DECLARE_ELEMENTS)              \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_LOAD)                          \
        AMBI_SHAPE_BODY(AMBI_SHAPE_INDICES(at) AMBI_SHAPE_ARGUMENTS); \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_STORE)                         \
    } while (0)

/* The items of the piece that starts at an index. */
#define AMBI_SHAPE_PIECE(index)                                                                         \
    do {                                                                                                \
        constexpr int items = AMBI_SHAPE_ITEMS;                                                         \
        const long long first = index;                                                                  \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_DECLARE_ELEMENTS)                                                \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_LOAD_PIECE)                                                      \
        _Pragma("unroll") for (int k = 0; k < items; k++)                                               \
            AMBI_SHAPE_BODY((ambi_index0)(AMBI_NARROWED((ambi_index0)first) + k) AMBI_SHAPE_ARGUMENTS); \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_STORE_PIECE)                                                     \
    } while (0)

/* An index that grows in its own type gives the loads constant offsets. */
#if AMBI_SHAPE_RANK == 1
#define AMBI_SHAPE_AHEAD(k) (ambi_index0)(AMBI_NARROWED((ambi_index0)first) + k * stride)
#else
#define AMBI_SHAPE_AHEAD(k) AMBI_SHAPE_INDICES(ambi_shape_locate(g, item + k * stride))
#endif

/* This thread's next `rounds` items, from `item`, which lie a block apart. */
#define AMBI_SHAPE_ROUNDS(rounds)                                      \
    {                                                                  \
        constexpr int items = rounds, stride = AMBI_SHAPE_LANES;       \
        const long long first = g.begin[2] + (long long)item;          \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_DECLARE_ELEMENTS)               \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_LOAD)                           \
        _Pragma("unroll") for (int k = 0; k < items; k++) {            \
            AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_BEFORE)                 \
            AMBI_SHAPE_BODY(AMBI_SHAPE_AHEAD(k) AMBI_SHAPE_ARGUMENTS); \
            AMBI_SHAPE_ACCUMULATORS(AMBI_SHAPE_AFTER)                  \
        }                                                              \
        AMBI_SHAPE_PROMOTED(AMBI_SHAPE_STORE)                          \
    }
