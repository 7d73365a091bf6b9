/* Release 1.0.0's program, and then every function and macro that 1.1.0 adds. It must exit 0 with every later library,
 * on every backend, rebuilt or not. */
#define main main_of_1_0_0
int main(void);
#include "../1.0.0/program.c" /* NOLINT(bugprone-suspicious-include) */
#undef main
#undef EXPECT
#define EXPECT(...) expect(__VA_ARGS__, "in 1.1.0's program, " #__VA_ARGS__, __LINE__)

enum { ROWS = 5, SIDE = 6 };

/* clang-format off */
#define EACH_FUNCTION(F, f, x, y)                                                                                     \
    {F(exp##f)(x), F(exp2##f)(x), F(expm1##f)(x), F(log##f)(x), F(log2##f)(x), F(log10##f)(x), F(log1p##f)(x),        \
     F(pow##f)(x, y), F(sin##f)(x), F(cos##f)(x), F(tan##f)(x), F(asin##f)(x), F(acos##f)(x), F(atan##f)(x),          \
     F(atan2##f)(x, y), F(sinh##f)(x), F(cosh##f)(x), F(tanh##f)(x), F(cbrt##f)(x), F(hypot##f)(x, y), F(erf##f)(x), \
     F(erfc##f)(x)}
#define AMBIS(name) ambi_##name

AMBI_SHARED(
    enum { FUNCTIONS = 22, POINTS = 64 };

    /* With external linkage, so that the block is registered for other files. */
    float harmonic_sum(int terms);
    float harmonic_sum(int terms) {
        float sum = 0;
        AMBI_FOR(int j, 0, terms, AMBI_SUM(float, sum)) sum += 1 / (float)(j + 1);
        return sum;
    }

    static uint64_t digest_at(int point) {
        const double x = (point + 0.3) / POINTS, doubles[FUNCTIONS] = EACH_FUNCTION(AMBIS, , x, 2.5);
        const float floats[FUNCTIONS] = EACH_FUNCTION(AMBIS, f, (float)x, 2.5F);
        uint64_t digest = 0, wide = 0;
        uint32_t narrow = 0;
        for (int f = 0; f < FUNCTIONS; f++) {
            memcpy(&wide, &doubles[f], sizeof wide);
            memcpy(&narrow, &floats[f], sizeof narrow);
            digest = (digest * 31 + wide) * 31 + narrow;
        }
        return digest;
    }
)

AMBI_KERNEL(harmonic_rows, (int row), (const int *terms, float *sums), { sums[row] = harmonic_sum(terms[row]); })

AMBI_KERNEL(every_clause, (int row), (int *results), {
    int tile[40], total = 0, least = 99, most = -99, parity[2] = {0, 0};
    span seen = no_span();
    AMBI_FOR(int j, 0, 40) tile[j] = row + j;
    AMBI_FOR(int j, 0, 40, AMBI_SUM(int, total), AMBI_MIN(int, least), AMBI_MAX(int, most), AMBI_SUM_N(int, parity, 2),
             AMBI_COMBINE(span, seen, no_span, join)) {
        total += tile[39 - j];
        least = ambi_min(least, tile[j]);
        most = ambi_max(most, tile[j]);
        parity[j & 1] += j;
        seen = join(seen, (span){j, j});
    }
    results[row] = total + least + most + parity[1] + seen.high;
})

AMBI_KERNEL(digest_of_functions, (int point), (AMBI_SUM(uint64_t, digest)), { *digest += digest_at(point); })

AMBI_KERNEL(set_bits, (int i), (unsigned *words), {
    ambi_atomic_or(&words[0], 1U << i % 8);
    ambi_atomic_and(&words[1], ~(1U << i % 4));
    ambi_atomic_xor(&words[2], (unsigned)i);
})
/* clang-format on */

AMBI_DECLARE_KERNEL(scale_by, (int i), (int factor, int *x))
AMBI_DEFINE_KERNEL(scale_by, (int i), (int factor, int *x), { x[i] *= factor; })

/* One length for each way in which an inner loop folds. */
static void inner_loops(void) {
    static const int terms[ROWS] = {7, 27, 256, 300, 9000};
    static const float frozen[ROWS] = {0x1.4be2cp+1F, 0x1.f21b44p+1F, 0x1.87f544p+2F, 0x1.92172cp+2F, 0x1.35d5p+3F};
    int *lengths = ambi_clone(NULL, terms, sizeof terms), results[ROWS];
    float *on_device = ambi_alloc(NULL, sizeof frozen), found[ROWS];
    OK(ambi_for_each(NULL, ROWS, harmonic_rows, lengths, on_device));
    GET(found, on_device);
    OK(ambi_for_each(NULL, ROWS, every_clause, lengths));
    GET(results, lengths);
    for (int row = 0; row < ROWS; row++) {
        EXPECT(found[row] == frozen[row] && harmonic_sum(terms[row]) == frozen[row]);
        EXPECT(results[row] == (40 * row + 780) + row + (row + 39) + 400 + 39);
    }
    OK(ambi_free(NULL, on_device));
    OK(ambi_free(NULL, lengths));
}

static void functions(void) {
    uint64_t in_kernel = 0, on_host = 0;
    OK(ambi_for_each(NULL, POINTS, digest_of_functions, &in_kernel));
    for (int point = 0; point < POINTS; point++) on_host += digest_at(point);
    EXPECT(in_kernel == UINT64_C(0x610fd53ebda2e6c0) && on_host == in_kernel);
}

static void bitwise_atomics(void) {
    unsigned words[3] = {0x100, 0xff, 0}, *on_device = ambi_clone(NULL, words, sizeof words);
    OK(ambi_for_each(NULL, N + 1, set_bits, on_device));
    GET(words, on_device);
    EXPECT(words[0] == 0x1ff && words[1] == 0xf0 && words[2] == N);
    OK(ambi_free(NULL, on_device));
}

static void batches_and_files(void) {
    int found[N], *x = ambi_alloc(NULL, sizeof found);
    const ambi_range all = ambi_range1(0, N);
    for (int step = 0; step < 4; step++) {
        AMBI_BATCH(NULL);
        OK(ambi_for_each(NULL, N, count_up, step, x));
        OK(ambi_batch_begin(NULL));
        OK(ambi_for_each(NULL, N, scale_by, 2, x));
        OK(ambi_launch_scale_by(NULL, &all, step, x));
        OK(ambi_batch_end(NULL));
    }
    GET(found, x);
    EXPECT(found[0] == 18 && found[N - 1] == 6 * (N + 2));
    OK(ambi_free(NULL, x));
}

/* Only the two columns that are uploaded come back. */
static void boxes(void) {
    const ambi_range whole = ambi_range2(0, SIDE, 0, SIDE);
    int given[SIDE][SIDE], found[SIDE][SIDE] = {{0}};
    for (int cell = 0; cell < SIDE * SIDE; cell++) given[cell / SIDE][cell % SIDE] = cell + 1;
    int *a = ambi_clone(NULL, found, sizeof found), *b = ambi_clone(NULL, found, sizeof found);
    OK(ambi_upload_box(NULL, a, whole, given, whole, ambi_range2(0, SIDE, 1, 2), sizeof *a));
    OK(ambi_upload_box_async(NULL, a, whole, given, whole, ambi_range2(0, SIDE, 2, 3), sizeof *a));
    OK(ambi_copy_box(NULL, b, whole, a, whole, ambi_range2(0, SIDE, 0, 4), sizeof *a));
    OK(ambi_download_box_async(NULL, found, whole, b, whole, ambi_range2(0, SIDE, 0, 2), sizeof *a));
    OK(ambi_download_box(NULL, found, whole, b, whole, ambi_range2(0, SIDE, 2, SIDE), sizeof *a));
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++) EXPECT(found[j][i] == (i == 1 || i == 2 ? given[j][i] : 0));
    OK(ambi_free(NULL, a));
    OK(ambi_free(NULL, b));
}

int main(void) {
    if (main_of_1_0_0() != 0) return 1;
    inner_loops();
    functions();
    bitwise_atomics();
    batches_and_files();
    boxes();
    return failures != 0;
}
