/* Seeded comparisons of launches with the serial loop. Backends choose a launch's shape from element sizes, alignment,
 * overlap, extents and hints, so the trials vary all of those, and compare every byte near the arrays too. */
#include "support.h"

/* clang-format off */
AMBI_SHARED(
    typedef struct bytes3 { uint8_t r, g, b; } bytes3;
    typedef struct bytes12 { uint32_t v[3]; } bytes12;
    typedef struct bytes16 { uint64_t low, high; } bytes16;
)
/* clang-format on */

/* A kernel over three arrays, of which the second may be written too. */
typedef struct line_kernel {
    const char *name;
    size_t size[3], alignment[3]; /* Of what an item owns in each array. */
    bool writes_y, may_alias;
    ambi_status (*launch)(ambi_range range, void *x, void *y, const void *z);
    void (*loop)(int64_t begin, int64_t end, void *x, void *y, const void *z);
} line_kernel;

enum { READS_Y = false, WRITES_Y = true, APART = false, ALIASED = true };

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter) */
#define LINE_KERNEL(k, I, X, Y, Z, per_item, writes_y, may_alias, ...)                                 \
    AMBI_KERNEL(k##_kernel, (I i), (X * x, Y * y, const Z *z), __VA_ARGS__)                            \
    static void k##_item(I i, X *x, Y *y, const Z *z)                                                  \
        __VA_ARGS__ static ambi_status k##_launch(ambi_range range, void *x, void *y, const void *z) { \
        return ambi_for_each(NULL, range, k##_kernel, x, y, z);                                        \
    }                                                                                                  \
    static void k##_loop(int64_t begin, int64_t end, void *x, void *y, const void *z) {                \
        for (int64_t i = begin; i < end; i++) k##_item((I)i, x, y, z);                                 \
    }                                                                                                  \
    static const line_kernel k = {#k,                                                                  \
                                  {per_item * sizeof(X), per_item * sizeof(Y), per_item * sizeof(Z)},  \
                                  {_Alignof(X), _Alignof(Y), _Alignof(Z)},                             \
                                  writes_y,                                                            \
                                  may_alias,                                                           \
                                  k##_launch,                                                          \
                                  k##_loop};

/* clang-format off */
LINE_KERNEL(triad1, int, uint8_t, uint8_t, uint8_t, 1, READS_Y, ALIASED, { x[i] = (uint8_t)(y[i] + 3 * z[i] + i); })
LINE_KERNEL(triad2, long, int16_t, int16_t, int16_t, 1, READS_Y, ALIASED, { x[i] = (int16_t)(x[i] ^ y[i] / 2 ^ z[i] / 4); })
LINE_KERNEL(triad3, int, bytes3, bytes3, bytes3, 1, READS_Y, ALIASED, { x[i] = (bytes3){y[i].g, z[i].b, y[i].r}; })
LINE_KERNEL(triad4, int, float, float, float, 1, READS_Y, ALIASED, { x[i] = y[i] + 1.5F * z[i]; })
LINE_KERNEL(triad8, ptrdiff_t, double, double, double, 1, READS_Y, ALIASED, { x[i] = y[i] + 1.5 * z[i]; })
LINE_KERNEL(triad12, int, bytes12, bytes12, bytes12, 1, READS_Y, ALIASED, { x[i].v[i & 1] = y[i].v[2] + z[i].v[0]; })
LINE_KERNEL(triad16, long, bytes16, bytes16, bytes16, 1, READS_Y, ALIASED, { x[i] = (bytes16){y[i].high, z[i].low + 1}; })
LINE_KERNEL(widths, int, double, uint8_t, float, 1, WRITES_Y, APART, { x[i] = y[i] + (double)z[i]; y[i] = z[i] > 0; })

LINE_KERNEL(sometimes, int, uint8_t, uint8_t, uint8_t, 1, WRITES_Y, ALIASED, {
    if (z[i] & 1) return;
    if (z[i] & 2) x[i] = 7; else y[i]++;
})
LINE_KERNEL(reads_after_writing, int, uint32_t, uint32_t, uint32_t, 1, WRITES_Y, ALIASED, {
    x[i] = z[i] + 1;
    y[i] = y[i] * 3 + z[i];
    x[i] ^= z[i] >> 1;
})
LINE_KERNEL(writes_twice, long, uint16_t, uint16_t, uint16_t, 1, WRITES_Y, ALIASED, {
    const uint16_t given = z[i];
    y[i] = (uint16_t)(given + 1);
    x[i] = (uint16_t)(given + 2);
})
LINE_KERNEL(neighbours, long, uint32_t, uint32_t, uint32_t, 2, WRITES_Y, ALIASED, {
    x[2 * i] = z[2 * i + 1] + 1;
    y[2 * i + 1] = z[2 * i] + y[2 * i];
    x[2 * i + 1] += z[2 * i + 1];
})
LINE_KERNEL(crossed_writes, long, uint32_t, uint32_t, uint32_t, 2, WRITES_Y, ALIASED, {
    const uint32_t given = z[2 * i];
    x[2 * i] = given + 1;
    y[2 * i] = given + 2;
    y[2 * i + 1] = given + 3;
    x[2 * i + 1] = given + 4;
})
LINE_KERNEL(stencil, int, float, float, float, 1, READS_Y, APART, { x[i] = y[i - 1] + y[i + 1] - z[i]; })
LINE_KERNEL(local_array, int, uint32_t, uint32_t, uint32_t, 1, READS_Y, ALIASED, {
    uint32_t table[8] = {0};
    for (uint32_t t = 0; t <= (z[i] & 7); t++) table[t] = y[i] + t;
    x[i] = table[y[i] & 7];
})
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */

/* A GPU takes several items a thread only when there are enough to fill it. */
enum { TRIALS = 72, MARGIN = 80, LONG_BYTES = 700000, ROOM = 2 * LONG_BYTES + 4 * MARGIN * 16 + 256 };

typedef struct arrays {
    unsigned char *start[3], *model[3], *device[3];
} arrays;

/* With one bit clear in each byte, no float or double is infinite or NaN. */
static arrays make_arrays(void) {
    arrays made;
    for (int a = 0; a < 3; a++) {
        made.start[a] = drawn_bytes((uint64_t)a, ROOM);
        for (size_t at = 0; at < ROOM; at++) made.start[a][at] &= 0xbf;
        made.model[a] = drawn_bytes(0, ROOM);
        made.device[a] = ambi_alloc(NULL, ROOM);
    }
    return made;
}

static void try_line(const line_kernel *kernel, const arrays *all, int trial, uint64_t *seed) {
    const bool is_long = trial >= 2 * TRIALS / 3, aligned = trial % 4 != 3,
               aliased = kernel->may_alias && trial % 5 > 2;
    const int64_t many = LONG_BYTES / (int64_t)kernel->size[0];
    const int64_t count = is_long ? draw_between(seed, many, 2 * many) : draw_between(seed, 1, 2 << trial % 15);
    const int64_t begin = trial % 3 ? draw_between(seed, 2 - MARGIN, MARGIN - 2) : 0;
    int home[3];
    size_t offset[3], used[3];
    for (int a = 0; a < 3; a++) {
        offset[a] = MARGIN * kernel->size[a] + (aligned ? 0 : (size_t)draw_between(seed, 0, 17) * kernel->alignment[a]);
        used[a] = (size_t)(count + 3 * (int64_t)MARGIN) * kernel->size[a] + 256;
        home[a] = a && aliased && draw_between(seed, 0, 2) ? home[draw_between(seed, 0, a - 1)] : a;
        if (home[a] != a) offset[a] = offset[home[a]];
        memcpy(all->model[a], all->start[a], used[a]);
        ambi_upload(NULL, all->device[a], all->start[a], used[a]);
    }
    if (home[1] == 1 && home[2] == 1 && !kernel->writes_y) offset[2] += kernel->size[2]; /* Reads may overlap anyhow. */

    const ambi_range range = with_hints(ambi_range1(begin, begin + count), seed);
    describe_case("%s: %lld items from %lld, arrays %d+%zu, %d+%zu and %d+%zu, block %d, chunk %lld", kernel->name,
                  (long long)count, (long long)begin, home[0], offset[0], home[1], offset[1], home[2], offset[2],
                  range.block, (long long)range.chunk);
    kernel->launch(range, all->device[0] + offset[0], all->device[home[1]] + offset[1],
                   all->device[home[2]] + offset[2]);
    kernel->loop(begin, begin + count, all->model[0] + offset[0], all->model[home[1]] + offset[1],
                 all->model[home[2]] + offset[2]);
    for (int a = 0; a < 3; a++) ASSERT_HOLDS(all->device[a], all->model[a], used[a]);
}

static void try_lines(const line_kernel *const *kernels, size_t count) {
    const arrays all = make_arrays();
    uint64_t seed = count;
    for (size_t k = 0; k < count; k++)
        for (int trial = 0; trial < TRIALS; trial++) try_line(kernels[k], &all, trial, &seed);
    for (int a = 0; a < 3; a++) {
        ASSERT_OK(ambi_free(NULL, all.device[a]));
        free(all.start[a]);
        free(all.model[a]);
    }
}

TEST(elements_of_every_size_match_the_serial_loop) {
    static const line_kernel *const kernels[] = {&triad1, &triad2,  &triad3,  &triad4,
                                                 &triad8, &triad12, &triad16, &widths};
    try_lines(kernels, LENGTH(kernels));
}

TEST(awkward_bodies_match_the_serial_loop) {
    static const line_kernel *const kernels[] = {
        &sometimes, &reads_after_writing, &writes_twice, &neighbours, &crossed_writes, &stencil, &local_array};
    try_lines(kernels, LENGTH(kernels));
}

AMBI_KERNEL(scale_and_sum, (size_t i), (uint16_t * x, const uint16_t *y, AMBI_SUM(uint64_t, total)), {
    x[i] = (uint16_t)(x[i] * 3 + 1);
    *total += y[i];
})

/* With `k` at 0, each has an access that falls on one of two neighbours, and comes between them. */
AMBI_KERNEL(reads_between_writes, (long i), (int *x, long k), {
    x[2 * i] = (int)i;
    const int seen = x[2 * i + k];
    x[2 * i + 1] = seen + 1;
})
AMBI_KERNEL(writes_between_reads, (long i), (int *x, int *y, long k), {
    const int first = x[2 * i];
    x[2 * i + 1 + k] = 7;
    y[i] = first + x[2 * i + 1];
})
AMBI_KERNEL(sums_between_sums, (long i), (const int *x, long k, AMBI_SUM_N(int, sums, 2)), {
    sums[0] += x[i];
    sums[k] += 3;
    sums[1] += 2 * x[i];
})

TEST(an_iteration_keeps_the_order_of_its_accesses_through_one_pointer) {
    enum { COUNT = 1000 };
    int *x = filled(0, sizeof(int[COUNT][2])), *y = filled(0, sizeof(int[COUNT])), sums[2] = {0, 0};
    int pairs[COUNT][2], expected[COUNT], total = 0;
    for (int i = 0; i < COUNT; i++) {
        pairs[i][0] = i;
        pairs[i][1] = i + 1;
        total += expected[i] = i + 7;
    }
    ambi_for_each(NULL, COUNT, reads_between_writes, x, 0);
    ASSERT_HOLDS(x, pairs, sizeof pairs);
    ambi_for_each(NULL, COUNT, writes_between_reads, x, y, 0);
    ASSERT_HOLDS(y, expected, sizeof expected);
    ASSERT_OK(ambi_for_each(NULL, COUNT, sums_between_sums, y, 0, sums));
    ck_assert(sums[0] == total + 3 * COUNT && sums[1] == 2 * total);
    ASSERT_OK(ambi_free(NULL, x));
    ASSERT_OK(ambi_free(NULL, y));
}

AMBI_KERNEL(reads_from_the_end, (long i), (const int *end, int *x, int *y, long length), {
    const int first = end[2 * i - length];
    x[2 * i + 1] = 7;
    y[i] = first + end[2 * i + 1 - length];
})

TEST(a_pointer_to_the_end_of_a_mapping_aliases_it_whatever_follows) {
    enum { COUNT = 1000, SPAN = 2 * COUNT };
    int host[SPAN + COUNT] = {0}, *y = filled(0, sizeof(int[COUNT])), expected[COUNT];
    for (int i = 0; i < COUNT; i++) expected[i] = 7;
    int *x = ambi_map(NULL, host, sizeof(int[SPAN]), AMBI_INOUT);
    const int *next = ambi_map(NULL, host + SPAN, sizeof(int[COUNT]), AMBI_IN);
    ambi_for_each(NULL, COUNT, reads_from_the_end, x + SPAN, x, y, SPAN);
    ASSERT_HOLDS(y, expected, sizeof expected);
    ASSERT_OK(ambi_unmap(NULL, next));
    ASSERT_OK(ambi_unmap(NULL, x));
    ASSERT_OK(ambi_free(NULL, y));
}

TEST(a_sum_sees_what_its_iteration_wrote_through_an_alias) {
    enum { MOST = 300000, SPARE = 64, BYTES = (2 * MOST + 2 * SPARE) * sizeof(uint16_t) };
    uint16_t *model = (uint16_t *)drawn_bytes(1, BYTES), *device = cloned(model, BYTES);
    uint64_t seed = 4;
    for (int trial = 0; trial < 36; trial++) {
        const int64_t begin = trial % 3 ? 0 : draw_between(&seed, 0, 20),
                      x = trial % 4 ? 0 : draw_between(&seed, 0, 20);
        const int64_t end = begin + draw_between(&seed, 1, MOST >> trial / 2), y = trial % 2 ? x : MOST + SPARE + x;
        uint64_t total = 0, expected = 0;
        for (int64_t i = begin; i < end; i++) {
            model[x + i] = (uint16_t)(model[x + i] * 3 + 1);
            expected += model[y + i];
        }
        describe_case("trial %d", trial);
        ambi_for_each(NULL, with_hints(ambi_range1(begin, end), &seed), scale_and_sum, device + x, device + y, &total);
        ASSERT_HOLDS(device, model, BYTES);
        ck_assert_uint_eq(total, expected);
    }
    ASSERT_OK(ambi_free(NULL, device));
    free(model);
}

/* clang-format off */
AMBI_SHARED(
    /* The range's cells, with a rim of one round them. */
    typedef struct grid { uint32_t *cells; const uint32_t *source; long begin[3], height, width; } grid;
    static void visit(grid g, long i, long j, long k) {
        const long at = ((i - g.begin[0]) * g.height + j - g.begin[1] + 1) * g.width + k - g.begin[2] + 1;
        g.cells[at] = g.cells[at] * 5 + g.source[at] + (uint32_t)(i * 1000003 + j * 1009 + k);
        g.cells[at] += g.source[at];
    }
)
/* clang-format on */

AMBI_KERNEL(visit2, (int j, int k), (grid g), { visit(g, g.begin[0], j, k); })
AMBI_KERNEL(visit3, (short i, long j, int k), (grid g), { visit(g, i, j, k); })

static void try_box(const long *extents, bool flat, uint64_t *seed) {
    const long depth = extents[0], height = extents[1], width = extents[2];
    grid g = {.height = height + 2, .width = width + 2};
    for (int axis = 0; axis < 3; axis++) g.begin[axis] = draw_between(seed, 0, 2) ? draw_between(seed, -70, 70) : 0;
    const long *b = g.begin;
    const size_t cells = (size_t)(depth * g.height * g.width), bytes = 2 * cells * sizeof(uint32_t);
    const size_t source = draw_between(seed, 0, 1) ? cells : 0;
    uint32_t *model = (uint32_t *)drawn_bytes(*seed, bytes);
    g.cells = cloned(model, bytes);
    g.source = g.cells + source;

    ambi_range range = flat ? ambi_range2(b[1], b[1] + height, b[2], b[2] + width)
                            : ambi_range3(b[0], b[0] + depth, b[1], b[1] + height, b[2], b[2] + width);
    range = with_hints(range, seed);
    describe_case("rank %d, %ld by %ld by %ld from %ld, %ld, %ld, source %zu, block %d, chunk %lld", range.rank, depth,
                  height, width, b[0], b[1], b[2], source, range.block, (long long)range.chunk);
    ASSERT_OK(flat ? ambi_for_each(NULL, range, visit2, g) : ambi_for_each(NULL, range, visit3, g));
    grid serial = g;
    serial.cells = model;
    serial.source = model + source;
    for (long i = 0; i < depth; i++)
        for (long j = 0; j < height; j++)
            for (long k = 0; k < width; k++) visit(serial, b[0] + i, b[1] + j, b[2] + k);
    ASSERT_HOLDS(g.cells, model, bytes);
    ASSERT_OK(ambi_free(NULL, g.cells));
    free(model);
}

TEST(thin_and_fat_ranges_match_the_serial_loop) {
    static const long boxes[][3] = {{1, 1, 1},     {1, 100003, 3}, {1, 3, 100003}, {1, 70001, 1},   {1, 513, 511},
                                    {1, 256, 256}, {20011, 2, 2},  {2, 20011, 3},  {3, 2, 20011},   {64, 64, 64},
                                    {67, 61, 130}, {300, 300, 1},  {300, 1, 300},  {1, 1030, 1027}, {9, 1000, 31},
                                    {50, 258, 31}, {1, 40003, 64}, {130, 127, 129}};
    uint64_t seed = 5;
    for (size_t b = 0; b < LENGTH(boxes); b++) {
        try_box(boxes[b], false, &seed);
        if (boxes[b][0] == 1) try_box(boxes[b], true, &seed);
    }
    for (int trial = 0; trial < 150; trial++) {
        long extents[3];
        for (int axis = 0; axis < 3; axis++)
            extents[axis] = draw_between(&seed, 1, 1 << draw_between(&seed, 0, 5 + axis));
        if (trial % 2) extents[0] = 1;
        try_box(extents, trial % 2, &seed);
    }
}

/* clang-format off */
AMBI_SHARED(
    static inline float through_local(int key, float u) {
        float t[2];
        u = u * u * u / (u + 3) / (u + 5) / (u * u + 7);
        t[key & 1] = u;
        t[1 - (key & 1)] = u + 1;
        return t[key >> 1 & 1] / (u + 1) / (u + 2);
    }
)
/* clang-format on */

AMBI_KERNEL(scatter_locally, (int i), (const int *keys, float *y), { y[i] = through_local(keys[i], (float)i); })

/* gcc can scatter into a local array from several iterations at once: with AVX-512, and from gcc 14 on without. */
TEST(each_iteration_has_its_own_local_array) {
    enum { N = 1024 };
    int host_keys[N];
    float got[N];
    for (int i = 0; i < N; i++) host_keys[i] = i * 7 / 3;
    int *keys = ambi_clone(NULL, host_keys, sizeof host_keys);
    float *y = ambi_alloc(NULL, sizeof got);
    ambi_for_each(NULL, N, scatter_locally, keys, y);
    ASSERT_OK(ambi_download(NULL, got, y, sizeof got));
    for (int i = 0; i < N; i++) ck_assert_msg(got[i] == through_local(host_keys[i], (float)i), "item %d differs", i);
    ambi_free(NULL, keys);
    ambi_free(NULL, y);
}
