/* Ranges, the limits of index types, launch arithmetic, and how a launch takes its arguments. */
#include "support.h"

TEST(launch_arithmetic_holds_for_every_input) {
    static const uint64_t quotients[][3] = {{0, 5, 0},          {1, 5, 1},
                                            {5, 5, 1},          {6, 5, 2},
                                            {7, 0, 0},          {UINT64_MAX, 1, UINT64_MAX},
                                            {1, UINT64_MAX, 1}, {UINT64_MAX, 2, UINT64_C(1) << 63},
                                            {0, 0, 0},          {UINT64_MAX, UINT64_MAX, 1}};
    for (size_t q = 0; q < LENGTH(quotients); q++)
        ck_assert_uint_eq(ambi_divide_up(quotients[q][0], quotients[q][1]), quotients[q][2]);

    static const uint64_t sizes[][2] = {{0, 1},       {1, 1},
                                        {2, 2},       {3, 2},
                                        {31, 16},     {32, 32},
                                        {1023, 512},  {1024, 1024},
                                        {2048, 1024}, {UINT64_C(1) << 32, 1024},
                                        {100, 64},    {UINT64_MAX, 1024}};
    for (size_t x = 0; x < LENGTH(sizes); x++) {
        ck_assert_uint_eq(ambi_block_size(sizes[x][0]), sizes[x][1]);
        for (size_t y = 0; y < LENGTH(sizes); y++) {
            ambi_block_shape shape = ambi_block_size2(sizes[x][0], sizes[y][0]);
            ck_assert_uint_eq(shape.x, sizes[x][1]);
            ck_assert_uint_eq(shape.y, sizes[x][1] * sizes[y][1] > 1024 ? 1024 / sizes[x][1] : sizes[y][1]);
        }
    }
}

/* A backend may loop in one way with accumulators and in another without. */
#define INDEXED_BY(name, T)                                                                                        \
    AMBI_KERNEL(list_##name, (T i), (int64_t begin, int64_t * seen), { seen[(int64_t)i - begin] += (int64_t)i; })  \
    AMBI_KERNEL(survey_##name, (T i), (AMBI_MIN(int64_t, least), AMBI_MAX(int64_t, most), AMBI_SUM(int, count)), { \
        *least = ambi_min(*least, (int64_t)i);                                                                     \
        *most = ambi_max(*most, (int64_t)i);                                                                       \
        ++*count;                                                                                                  \
    })                                                                                                             \
    static ambi_status run_##name(int64_t begin, int64_t end, int64_t *seen, survey *s) {                          \
        AMBI_TRY(ambi_for_each(NULL, ambi_range1(begin, end), list_##name, begin, seen));                          \
        return ambi_for_each(NULL, ambi_range1(begin, end), survey_##name, &s->least, &s->most, &s->count);        \
    }

typedef struct survey {
    int64_t least, most;
    int count;
} survey;

INDEXED_BY(int8, int8_t)
INDEXED_BY(uint16, uint16_t)
INDEXED_BY(int32, int32_t)
INDEXED_BY(uint32, uint32_t)
INDEXED_BY(int64, int64_t)

typedef ambi_status indexed_run(int64_t begin, int64_t end, int64_t *seen, survey *s);

static void check_indices(indexed_run *run, int64_t begin, int64_t end) {
    enum { SPARE = 2048 };
    const size_t count = (size_t)(end - begin), bytes = (count + SPARE) * sizeof(int64_t);
    int64_t *seen = filled(0, bytes), *expected = memset(drawn_bytes(0, bytes), 0, bytes);
    for (size_t i = 0; i < count; i++) expected[i] = begin + (int64_t)i;
    survey s = {INT64_MAX, INT64_MIN, 0};
    describe_case("from %lld to %lld", (long long)begin, (long long)end);
    ASSERT_OK(run(begin, end, seen, &s));
    ASSERT_HOLDS(seen, expected, bytes);
    ck_assert(s.least == begin && s.most == end - 1 && (size_t)s.count == count);
    ASSERT_OK(ambi_free(NULL, seen));
    free(expected);
}

TEST(an_index_reaches_the_limits_of_its_type_and_no_further) {
    static const struct {
        indexed_run *run;
        int64_t least, greatest, longest;
    } types[] = {{run_int8, INT8_MIN, INT8_MAX, 256},
                 {run_uint16, 0, UINT16_MAX, 65536},
                 {run_int32, INT32_MIN, INT32_MAX, 70001},
                 {run_uint32, 0, UINT32_MAX, 70001},
                 {run_int64, INT64_MIN, INT64_MAX - 1, 70001}};
    survey s = {0};
    for (size_t t = 0; t < LENGTH(types); t++) {
        const int64_t least = types[t].least, end = types[t].greatest + 1, longest = types[t].longest;
        check_indices(types[t].run, least, least + longest);
        check_indices(types[t].run, end - longest, end);
        check_indices(types[t].run, end - longest, end - 1);
        check_indices(types[t].run, end - 1, end);
        if (least == INT64_MIN) continue;
        ASSERT_MARKS(types[t].run(end - 1, end + 1, NULL, &s), AMBI_ERROR_ARGUMENT, "cannot hold");
        ASSERT_MARKS(types[t].run(least - 1, least + 1, NULL, &s), AMBI_ERROR_ARGUMENT, "cannot hold");
    }
    check_indices(run_uint32, INT32_MAX - 500, (int64_t)INT32_MAX + 500);
    check_indices(run_int64, UINT32_MAX - 500, (int64_t)UINT32_MAX + 500);
    ASSERT_MARKS(run_int64(INT64_MIN, INT64_MAX, NULL, &s), AMBI_ERROR_ARGUMENT, "items");
    ASSERT_MARKS(ambi_for_each(NULL, SIZE_MAX, list_int64, 0, NULL), AMBI_ERROR_ARGUMENT, "count");
}

AMBI_KERNEL(touch2, (int i, int j), (unsigned char *cells, int width),
            { cells[(size_t)i * (size_t)width + (size_t)j]++; })

AMBI_KERNEL(touch3, (long i, long j, long k), (unsigned char *cells, long height, long width),
            { cells[(i * height + j) * width + k]++; })

TEST(an_empty_range_runs_nothing_and_a_wrong_rank_is_refused) {
    unsigned char *cells = filled(0, 64);
    survey s = {5, 6, 7};
    const ambi_range lines[] = {ambi_range1(0, 0), ambi_range1(3, 3), ambi_range1(9, 2),
                                ambi_range1(INT64_MAX, INT64_MIN)};
    for (size_t l = 0; l < LENGTH(lines); l++)
        ASSERT_OK(ambi_for_each(NULL, lines[l], survey_int8, &s.least, &s.most, &s.count));
    ASSERT_OK(ambi_for_each(NULL, -5, survey_int32, &s.least, &s.most, &s.count));
    ASSERT_OK(ambi_for_each(NULL, 0, list_int32, 0, NULL));
    ck_assert(s.least == 5 && s.most == 6 && s.count == 7);
    ASSERT_OK(ambi_for_each(NULL, ambi_range2(0, 4, 2, 2), touch2, cells, 4));
    ASSERT_OK(ambi_for_each(NULL, ambi_range2(4, 0, 4, 0), touch2, cells, 4));
    ASSERT_OK(ambi_for_each(NULL, ambi_range3(0, INT64_MAX, 1, 0, 0, INT64_MAX), touch3, cells, 4, 4));

    ASSERT_MARKS(ambi_for_each(NULL, 4, touch2, cells, 4), AMBI_ERROR_ARGUMENT, "touch2");
    ASSERT_MARKS(ambi_for_each(NULL, ambi_range2(0, 0, 0, 0), touch3, cells, 4, 4), AMBI_ERROR_ARGUMENT, "ambi_range3");
    ASSERT_MARKS(ambi_for_each(NULL, ambi_range2(0, 1LL << 32, 0, 1), touch2, cells, 4), AMBI_ERROR_ARGUMENT, "int i");
    const ambi_range vast = ambi_range3(0, 1 << 22, 0, 1 << 21, 0, 1 << 21);
    ASSERT_MARKS(ambi_for_each(NULL, vast, touch3, cells, 0, 0), AMBI_ERROR_ARGUMENT, "items");
    ASSERT_FILLED(cells, 0, 64);
    ASSERT_OK(ambi_free(NULL, cells));
}

TEST(a_long_axis_touches_each_cell_once) {
    enum { LONG = (1 << 24) + 1 };
    unsigned char *cells = filled(0, LONG + 1);
    ASSERT_OK(ambi_for_each(NULL, ambi_range2(0, LONG, 0, 1), touch2, cells, 1));
    ASSERT_OK(ambi_for_each(NULL, ambi_range2(0, 1, 0, LONG), touch2, cells, LONG));
    ASSERT_FILLED(cells, 2, LONG);
    ASSERT_OK(ambi_for_each(NULL, ambi_range3(0, LONG, 0, 1, 0, 1), touch3, cells, 1, 1));
    ASSERT_OK(ambi_for_each(NULL, ambi_range3(0, 1, 0, LONG, 0, 1), touch3, cells, LONG, 1));
    ASSERT_OK(ambi_for_each(NULL, ambi_range3(0, 1, 0, 1, 0, LONG), touch3, cells, 1, LONG));
    ASSERT_FILLED(cells, 5, LONG);
    /* More rows, and then more planes, than a GPU's grid holds, each a warp wide. */
    ASSERT_OK(ambi_for_each(NULL, ambi_block(ambi_range2(0, 1 << 19, 0, 32), 32), touch2, cells, 32));
    ASSERT_OK(ambi_for_each(NULL, ambi_range3(0, 1 << 19, 0, 1, 0, 32), touch3, cells, 1, 32));
    ASSERT_FILLED(cells, 7, LONG - 1);
    ASSERT_FILLED(cells + LONG, 0, 1);
    ASSERT_OK(ambi_free(NULL, cells));
}

/* clang-format off */
AMBI_SHARED(
    typedef struct bundle { char tag; _Alignas(16) double weights[480]; double *out; } bundle;
    static const short primes[] = {2, 3, 5, 7};
)
/* clang-format on */

AMBI_KERNEL(unpack, (int i), (char small, bundle b, float real, bool flag, short counter), {
    counter++;
    b.tag++;
    if (i % 5 == 4) return;
    b.out[i] = b.weights[i % 480] + small + real + flag + counter + b.tag + primes[i % 4];
})

TEST(arguments_are_converted_evaluated_once_and_fresh_in_each_iteration) {
    enum { COUNT = 3000 };
    static double expected[COUNT];
    bundle b = {.tag = 10, .out = filled(0, sizeof expected)};
    for (int w = 0; w < 480; w++) b.weights[w] = 1000 * w;
    for (int i = 0; i < COUNT; i++)
        expected[i] = i % 5 == 4 ? 0 : 1000 * (i % 480) + 1 + 2 + 1 + 4 + 11 + primes[i % 4];
    int count = COUNT, streams = 0;
    short counter = 3;
    ambi_stream *none[1] = {NULL};
    ASSERT_OK(ambi_for_each(none[streams++], count++, unpack, 1, b, 2, 256, counter++));
    b.weights[0] = -1;
    ck_assert(streams == 1 && count == COUNT + 1 && counter == 4);
    ASSERT_HOLDS(b.out, expected, sizeof expected);
    ASSERT_OK(ambi_free(NULL, b.out));
}

#define EIGHT(f, p) f(p##0), f(p##1), f(p##2), f(p##3), f(p##4), f(p##5), f(p##6), f(p##7)
#define SIXTY_TWO(f)                                                                                                \
    EIGHT(f, a), EIGHT(f, b), EIGHT(f, c), EIGHT(f, d), EIGHT(f, e), EIGHT(f, k), EIGHT(f, g), f(h0), f(h1), f(h2), \
        f(h3), f(h4), f(h5)
#define AS_PARAMETER(name) int name
#define AS_IT_IS(name) name
#define AS_NUMBER(name) number_##name

/* clang-format off */
AMBI_SHARED(typedef struct ballast { unsigned char bytes[4000 - 62 * sizeof(int) - sizeof(long *)]; } ballast;)
enum { SIXTY_TWO(AS_NUMBER) };

AMBI_KERNEL(fullest, (int i), (SIXTY_TWO(AS_PARAMETER), ballast rest, AMBI_SUM(long, total)), {
    const int all[] = {SIXTY_TWO(AS_IT_IS)};
    *total += all[i % 62] * (long)rest.bytes[i];
})
/* clang-format on */

TEST(a_kernel_takes_64_parameters_of_4000_bytes) {
    ballast rest;
    long total = 0, expected = 0;
    for (size_t i = 0; i < sizeof rest; i++) {
        rest.bytes[i] = (unsigned char)(i % 251);
        expected += (long)(i % 62) * rest.bytes[i];
    }
    ASSERT_OK(ambi_for_each(NULL, sizeof rest, fullest, SIXTY_TWO(AS_NUMBER), rest, &total));
    ck_assert_int_eq(total, expected);
}
