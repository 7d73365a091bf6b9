/* The fixed order of accumulators, bit for bit against a serial model of the rule in ambi/backend.h. A change that
 * needs another model needs another AMBI_ORDER_VERSION. */
#include "support.h"

_Static_assert(AMBI_ORDER_VERSION == 1 && AMBI_LANES == 256, "the model is of another order");

/* clang-format off */
AMBI_SHARED(
    /* Terms of both signs and many magnitudes, so that almost any other order rounds otherwise. */
    static float term(int64_t item) {
        uint32_t bits = (uint32_t)item * 2654435761U + 12345U;
        bits = (bits ^ bits >> 15) * 2246822519U;
        return (float)((int32_t)(bits >> 8) - (1 << 23)) * (float)(1 << (bits >> 4 & 15));
    }
    typedef struct pair { float first, second; } pair;
    static pair no_pair(void) { return (pair){-0.0F, -0.0F}; }
    static pair add_pairs(pair a, pair b) { return (pair){a.first + b.first, a.second + b.second}; }
)

AMBI_KERNEL(sum_line, (int64_t i), (int64_t begin, AMBI_SUM(float, total)), { *total += term(i - begin); })

AMBI_KERNEL(sum_array, (size_t i), (const float *terms, AMBI_SUM(float, total)), { *total += terms[i]; })

AMBI_KERNEL(sum_plane, (int i, int j), (int i0, int j0, int width, AMBI_SUM(float, total)),
            { *total += term((int64_t)(i - i0) * width + (j - j0)); })

AMBI_KERNEL(sum_box, (int i, int j, int k), (int i0, int j0, int k0, int height, int width, AMBI_SUM(float, total)),
            { *total += term(((int64_t)(i - i0) * height + (j - j0)) * width + (k - k0)); })

/* Its open-ended loop lets the CPU share a chunk's lanes among threads. */
AMBI_KERNEL(sum_all_kinds, (int i), (int once, AMBI_SUM(double, wide), AMBI_SUM_N(float, three, 3),
                                     AMBI_COMBINE(pair, both, no_pair, add_pairs)), {
    for (int turn = 0; turn < once; turn++) *wide += (double)term(i) / 3;
    three[i % 3] += term(i);
    *both = add_pairs(*both, (pair){term(i), -term(i)});
})
/* clang-format on */

static int64_t rounds_for(int64_t count) {
    int64_t rounds = 1;
    for (int power = 17; power <= 21; power++) rounds *= count > INT64_C(1) << power ? 2 : 1;
    for (int power = 24; power < 62; power++) rounds *= count > INT64_C(1) << power ? 2 : 1;
    return rounds;
}

/* Rounding a double sum of floats gives the float sum, so one model serves both types. */
typedef struct model {
    bool wide;
    int residue; /* Only items with this remainder by 3 count; all if it is negative. */
} model;

static double add(model m, double a, double b) { return m.wide ? a + b : (float)(a + b); }

static double item_of(model m, int64_t item) {
    if (m.residue >= 0 && item % 3 != m.residue) return -0.0;
    return m.wide ? (double)term(item) / 3 : term(item);
}

static double fold_chunk(model m, const double *results, int64_t first, int64_t end) {
    double lanes[256];
    for (int t = 0; t < 256; t++) lanes[t] = -0.0;
    for (int64_t item = first; item < end; item++)
        lanes[item & 255] = add(m, lanes[item & 255], results ? results[item] : item_of(m, item));
    for (int half = 128; half > 0; half /= 2)
        for (int t = 0; t < half; t++) lanes[t] = add(m, lanes[t], lanes[t + half]);
    return lanes[0];
}

static const float old = 1234567.0F;

static double modelled(model m, int64_t count) {
    static double results[2048];
    const int64_t length = 256 * rounds_for(count);
    int64_t chunks = 0;
    for (int64_t first = 0; first < count; first += length)
        results[chunks++] = fold_chunk(m, NULL, first, first + length < count ? first + length : count);
    return add(m, old, chunks == 1 ? results[0] : fold_chunk(m, results, 0, chunks));
}

static const model narrow = {false, -1};

static void assert_bits(double got, double expected, const char *kernel, int64_t count) {
    ck_assert_msg(got == expected, "%s of %lld items gives %a, not %a", kernel, (long long)count, got, expected);
}

enum { LONGEST_ARRAY = (1 << 21) + 300 };

static void check_line(int64_t count, const float *terms, uint64_t *seed) {
    const double expected = modelled(narrow, count);
    const int64_t begin = draw_between(seed, -300, 300);
    float total = old;
    ASSERT_OK(ambi_for_each(NULL, with_hints(ambi_range1(begin, begin + count), seed), sum_line, begin, &total));
    assert_bits(total, expected, "sum_line", count);
    if (count > LONGEST_ARRAY) return;
    float *device = cloned(&old, sizeof old);
    ASSERT_OK(ambi_for_each(NULL, with_hints(ambi_range1(0, count), seed), sum_array, terms, device));
    ASSERT_OK(ambi_download(NULL, &total, device, sizeof total));
    assert_bits(total, expected, "sum_array", count);
    ASSERT_OK(ambi_free(NULL, device));
}

TEST(a_sum_follows_the_fixed_order_at_every_size) {
    float *host = (float *)drawn_bytes(0, LONGEST_ARRAY * sizeof *host),
          *terms = filled(0, (LONGEST_ARRAY + 1) * sizeof *terms);
    for (int i = 0; i < LONGEST_ARRAY; i++) host[i] = term(i);
    uint64_t seed = 1;
    ASSERT_OK(ambi_upload(NULL, terms, host, LONGEST_ARRAY * sizeof *host));
    for (int power = 0; power <= 21; power++)
        for (int more = power ? -1 : 0; more <= 1; more++) check_line((1 << power) + more, terms, &seed);
    ASSERT_OK(ambi_upload(NULL, terms + 1, host, LONGEST_ARRAY * sizeof *host));
    for (int trial = 0; trial < 42; trial++) check_line(draw_between(&seed, 1, 2 << trial / 2), terms + 1, &seed);
    check_line(5000011, NULL, &seed);
    check_line((1 << 24) + 1, NULL, &seed);
    ASSERT_OK(ambi_free(NULL, terms));
    free(host);
}

TEST(the_order_depends_only_on_the_number_of_items) {
    static const int boxes[][3] = {{1, 1, 1},     {3, 5, 7},     {2, 16, 16},    {1, 1, 70001},
                                   {1, 70001, 1}, {70001, 1, 1}, {300, 301, 3},  {3, 2, 50021},
                                   {65, 64, 63},  {5, 257, 255}, {129, 130, 131}};
    uint64_t seed = 2;
    for (size_t b = 0; b < LENGTH(boxes); b++) {
        const int depth = boxes[b][0], height = boxes[b][1], width = boxes[b][2], count = depth * height * width;
        const int i = (int)draw_between(&seed, -9, 9), j = (int)draw_between(&seed, -9, 9), k = i - j;
        const double expected = modelled(narrow, count);
        float box = old, plane = old;
        ambi_range range = with_hints(ambi_range3(i, i + depth, j, j + height, k, k + width), &seed);
        ASSERT_OK(ambi_for_each(NULL, range, sum_box, i, j, k, height, width, &box));
        assert_bits(box, expected, "sum_box", count);
        range = with_hints(ambi_range2(j, j + depth * height, k, k + width), &seed);
        ASSERT_OK(ambi_for_each(NULL, range, sum_plane, j, k, width, &plane));
        assert_bits(plane, expected, "sum_plane", count);
    }
}

TEST(every_kind_of_accumulator_follows_the_order) {
    static const int counts[] = {1, 64, 256, 257, 1000, 4097, 32767, 131073, 600011};
    uint64_t seed = 3;
    for (size_t c = 0; c < LENGTH(counts); c++) {
        double wide = old;
        float three[] = {old, old, old};
        pair both = {old, -old};
        ASSERT_OK(
            ambi_for_each(NULL, with_hints(ambi_range1(0, counts[c]), &seed), sum_all_kinds, 1, &wide, three, &both));
        assert_bits(wide, modelled((model){true, -1}, counts[c]), "AMBI_SUM", counts[c]);
        for (int r = 0; r < 3; r++)
            assert_bits(three[r], modelled((model){false, r}, counts[c]), "AMBI_SUM_N", counts[c]);
        assert_bits(both.first, modelled(narrow, counts[c]), "AMBI_COMBINE", counts[c]);
        assert_bits(both.second, -both.first, "AMBI_COMBINE", counts[c]);
    }
}
