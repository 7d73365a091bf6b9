/* Kernels that lead the pass for teams down each of its paths. Each runs on the default device with every team size
 * that is named, and must leave the bytes that the CPU does. Usage: kernels SIZE,SIZE... [KERNEL...], where 0 is no
 * hint. */
#include <ambi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
AMBI_SHARED(
    enum { ROWS = 11, STRIDE = 9300, COUNT = ROWS * STRIDE };
    typedef struct { float total; int least; char padding[13]; } tally;
    static tally no_tally(void) { return (tally){0.5f, 1 << 30, {0}}; }
    static tally add_tallies(tally a, tally b) { return (tally){a.total + 0.75f * b.total, ambi_min(a.least, b.least), {0}}; }
    typedef struct { float x, y, z; } triple;
    static triple origin(void) { return (triple){0, 0, 0}; }
    static triple add_triples(triple a, triple b) { return (triple){a.x + b.x, a.y + b.y, a.z + b.z}; }
    static const int lengths[ROWS] = {0, 1, 16, 17, 27, 33, 200, 257, 1000, 8193, 9217};
    static float total(const float *x, int n) {
        if (n < 0) return -1;
        float sum = 0;
        AMBI_FOR(int j, 0, n, AMBI_SUM(float, sum)) sum += x[j];
        return sum;
    }
    static float pairwise(const float *x, int n) { return n > 99 ? pairwise(x, n / 2) + pairwise(x + n / 2, n / 2) : total(x, n); }
    static void bump(int *count) { ++*count; }
)

#define PARAMETERS (int n, const float *x, float *y, AMBI_SUM(float, all))
#define PLAIN_PARAMETERS (int n, const float *x, float *y)

/* Every kind of accumulator, at each length where the order of folding changes. */
AMBI_KERNEL(folds, (int r), PLAIN_PARAMETERS, {
    float sum = (float)n, few[3] = {1, 2, 3}, top = -1;
    int count = r;
    tally t = {1, 9, {0}};
    AMBI_FOR(int j, -5, lengths[r] - 5, AMBI_SUM(float, sum), AMBI_SUM_N(float, few, 3), AMBI_MAX(float, top),
             AMBI_SUM(int, count), AMBI_COMBINE(tally, t, no_tally, add_tallies)) {
        const float value = x[r * STRIDE + j + 5];
        if (j % 7 == 5) continue;
        sum += value;
        few[(j + 6) % 3] += value;
        top = ambi_max(top, value);
        count++;
        t = add_tallies(t, (tally){value, j, {0}});
    }
    float *out = y + r * STRIDE;
    out[0] = sum, out[1] = few[0], out[2] = few[1], out[3] = few[2], out[4] = top, out[5] = (float)count;
    out[6] = t.total, out[7] = (float)t.least;
})

/* Eight warps take two unrolled passes, and the stage holds the values of five at a time. */
AMBI_KERNEL(passes, (int r), (const float *x, float *y), {
    triple t = origin();
    AMBI_FOR(int j, 0, 2100, AMBI_COMBINE(triple, t, origin, add_triples)) t = add_triples(t, (triple){x[r + j], 1, 2});
    y[3 * r] = t.x, y[3 * r + 1] = t.y, y[3 * r + 2] = t.z;
})

/* Effects between the loops, jumps round them, calls, and the kernel's own accumulator. */
AMBI_KERNEL(outer, (int r), PARAMETERS, {
    float *out = y + r * STRIDE, line[40];
    int calls = 0, found = -1;
    out[100] += 1;
    if (r == 3) return;
    for (int pass = 0;; pass++) {
        bump(&calls);
        AMBI_FOR(int j, 0, 40) line[j] = out[(j + 1) % 40] + x[j] * (float)calls;
        if (line[pass] > out[100] + 1e4f || pass == 2) break;
        switch (pass) {
        case 0: line[5] = ambi_atomic_add(&out[101], 2.0f); break;
        default: AMBI_FOR(int j, 0, 40) if (j == r) found = j + pass;
        }
        AMBI_FOR(int j, 0, 40) out[j] = line[39 - j] + (float)found;
    }
    out[102] = total(line, 40 - 5 * r) + total(x, n);
    *all += out[102] + out[r];
})

/* Calls that only sometimes run, and folds into the team's variables by loops that are not shared out. */
AMBI_KERNEL(calls, (int r), PLAIN_PARAMETERS, {
    float *out = y + r * STRIDE, few[2] = {1, 2}, sum = 3, *alias = &sum;
    int k = 0;
    for (float last = 0; k < 4 && total(out, 20 + k) != last; last = total(x, ++k))
        if (k == 1) continue; else out[k] = r % 2 ? total(x, n) : (out[9]++, total(x, r));
    do { if (++k % 2) continue; k += r; } while (total(x, 1) < 0 && k < 9);
    if (r == 2) k = -k; else if (r == 3 || total(x + r, 3) > 0) k *= 3; else k = 0;
    switch ((int)total(x + r, 2) % 2) { case 0: k += 100; }
    AMBI_FOR(int j, 0, 9) if (j == 7) AMBI_FOR(int i, 0, n, AMBI_SUM_N(float, few, 2)) few[i % 2] += x[r + i];
    out[30] = __extension__({ AMBI_FOR(int j, 0, n, AMBI_SUM(float, sum)) sum += x[r + j]; *alias; });
    AMBI_FOR(int j, 0, 9) { bump(&j); out[40 + j] = x[j]; }
    out[31] = few[0], out[32] = few[1], out[33] = (float)k, out[34] = pairwise(x, 40 * r);
})

/* Lengths from the data, for each of the elastic teams. */
AMBI_KERNEL(ragged, (int r), PLAIN_PARAMETERS, {
    const int length = lengths[r];
    float sum = (float)n;
    AMBI_FOR(int j, 0, length, AMBI_SUM(float, sum)) sum += x[(int)fabsf(x[j]) % COUNT];
    y[r * STRIDE + STRIDE - 1] += sum;
    AMBI_FOR(int j, 0, length) y[r * STRIDE + j] += sum;
})

/* With `n` fixed, rows stay in registers. */
AMBI_KERNEL(rows, (int r), (size_t n, const float *x, float *y), {
    const float *in = x + r * STRIDE;
    float *out = y + r * STRIDE, top = -INFINITY, sum = 0;
    AMBI_FOR(int j, 0, n, AMBI_MAX(float, top)) top = ambi_max(top, in[j]);
    AMBI_FOR(int j, 0, n, AMBI_SUM(float, sum)) sum += out[j] = in[j] - top;
    AMBI_FOR(int j, 0, n) out[j] /= sum;
})

/* Joined loops with ragged edges, an array in registers, and a padded one. */
AMBI_KERNEL(tiles, (int r), PLAIN_PARAMETERS, {
    float tile[16][16], sums[16][16][2] = {0};
    const int height = ambi_min(16, n % 8 + r), width = ambi_min(16, 2 * r);
    for (int step = 0; step < 2; step++) {
        AMBI_FOR(int j, 0, height) AMBI_FOR(int i, 0, width) tile[j][i] = x[step * 999 + j * 20 + i];
        AMBI_FOR(int i, 0, width) AMBI_FOR(int j, 0, height)
            for (int k = 0; k < 2; k++) sums[i][j][k] += tile[j][i] * tile[k % height][width - 1 - i];
    }
    AMBI_FOR(int i, 0, 16) AMBI_FOR(int j, 0, 16) y[r * STRIDE + i * 16 + j] = sums[i][j][0] - sums[i][j][1];
    AMBI_FOR(int i, 1, r) AMBI_FOR(long j, -2, r) y[r * STRIDE + 300 + i * 16 + j] = y[r * STRIDE + j + 2];
})

/* Tiles that are filled as one long row, and read by columns. */
AMBI_KERNEL(flat, (int r), (const float *x, float *y), {
    float tile[16][16], pair[2][16][16], halves[4][16], cast[4][16];
    triple points[2][16];
    AMBI_FOR(int k, 0, 256) (&tile[0][0])[k] = x[r * STRIDE + k];
    for (int b = 0; b < 2; b++) AMBI_FOR(int k, 0, 256) *(pair[b][0] + k) = x[b + k];
    for (int b = 0; b < 4; b += 2) AMBI_FOR(int k, 0, 32) (&halves[b][0])[k] = x[b * k];
    for (int b = 0; b < 4; b += 2) AMBI_FOR(int k, 0, 32) ((float *)cast[b])[k] = x[b + 2 * k];
    AMBI_FOR(int k, 0, 96) (&points[0][0].x)[k] = x[3 * k];
    AMBI_FOR(int i, 0, 16) AMBI_FOR(int j, 0, 16)
        y[r * STRIDE + 16 * i + j] = tile[j][i] - pair[i % 2][j][i] * halves[j % 4][i] + cast[j % 4][i] * points[j % 2][i].y;
    const int parts = 0;
    AMBI_FOR(int i, 0, r - ROWS) AMBI_FOR(int j, 0, r / parts) y[r * STRIDE + i + j] = 0;
    const char *word = r < ROWS ? NULL : (const char *)x;
    AMBI_FOR(int i, 0, r - ROWS) AMBI_FOR(int j, 0, (int)__builtin_strlen(word)) y[r * STRIDE + i + j] = 0;
})

/* What replaces each key is no key. */
AMBI_KERNEL(look_up, (int r), PLAIN_PARAMETERS, {
    AMBI_FOR(int j, 0, n) y[r * STRIDE + j] = (float)(j % 5);
    AMBI_FOR(int j, 0, n) y[r * STRIDE + j] = 1e9f + x[(int)y[r * STRIDE + j]];
})

/* Bins that are counted in place need no lanes, for which there would be no room on the host's stack. */
AMBI_KERNEL(bins, (int r), PLAIN_PARAMETERS, {
    int counts[50000] = {0};
    AMBI_FOR(int j, 0, n, AMBI_SUM_N(int, counts, 50000)) counts[j * j % 50000] += x[r + j] > 0;
    AMBI_FOR(int j, 0, n) y[r * STRIDE + j] = (float)counts[j * 49];
})

/* Folds in a fold. The team may share out either. */
AMBI_KERNEL(nest, (int r), (int m, int n, const float *x, float *y), {
    float sum = 1, top = -1;
    AMBI_FOR(int j, 0, m, AMBI_SUM(float, sum), AMBI_MAX(float, top)) {
        if (j == r) continue;
        float own = 0;
        AMBI_FOR(int i, 0, n, AMBI_SUM(float, sum), AMBI_SUM(float, own)) sum += x[j * n + i], own += x[r + i];
        top = ambi_max(top, own * (float)j);
        y[r * STRIDE + 2 + j] += own;
    }
    y[r * STRIDE] = sum, y[r * STRIDE + 1] = top;
})

/* The inner fold is the longer, but it also folds into the outer's sum, so only the outer can be shared out. */
AMBI_KERNEL(ordered_nest, (int r), PLAIN_PARAMETERS, {
    float sum = 0;
    AMBI_FOR(int j, 0, n, AMBI_SUM(float, sum)) {
        float own = 0;
        AMBI_FOR(int i, 0, 2 * n, AMBI_SUM(float, own)) own += x[r + i], sum += x[j];
        y[r * STRIDE + j] = own;
    }
    AMBI_FOR(int j, 0, 4) y[r * STRIDE + j] += sum;
})

/* The first thread passes the others a pointer, whose address space the compiler then cannot know. */
AMBI_SHARED(static float *same(float *p, int n) { return n > 0 ? same(p, n - 1) : p; })
AMBI_KERNEL(passed, (int r), (int n, float *counts), {
    float *to = same(counts, n % 2);
    AMBI_FOR(int j, 0, n - r % 4) ambi_atomic_add(&to[j % 2], 1), ambi_atomic_add(&to[r], 2);
})

/* More than shared memory holds, and more than a kernel without inner loops keeps on the stack. */
AMBI_KERNEL(large, (int r), PLAIN_PARAMETERS, {
    float much[17001] = {0};
    AMBI_FOR(int j, 0, n) much[j * 17] = x[j] + (float)r;
    AMBI_FOR(int j, 0, n) y[r * STRIDE + j] = much[(n - 1 - j) * 17] + much[15000 - j];
})
/* clang-format on */

typedef struct result {
    float y[COUNT], all;
} result;

static float input[COUNT];

static void run(const char *name, ambi_stream *stream, int team, result *made) {
    float *x = ambi_clone(stream, input, sizeof input), *y = ambi_clone(stream, input, sizeof input);
    const ambi_range range = ambi_block(ROWS, team);
    made->all = 0;
    if (!strcmp(name, "folds")) ambi_for_each(stream, range, folds, 7, x, y);
    if (!strcmp(name, "outer")) ambi_for_each(stream, range, outer, 300, x, y, &made->all);
    if (!strcmp(name, "passes")) ambi_for_each(stream, range, passes, x, y);
    if (!strcmp(name, "calls")) ambi_for_each(stream, range, calls, 300, x, y);
    if (!strcmp(name, "rows") || !strcmp(name, "in-place"))
        ambi_for_each(stream, range, rows, 777, *name == 'r' ? x : y, y);
    for (int again = 0; again < 2 && !strcmp(name, "ragged"); again++) ambi_for_each(stream, range, ragged, 3, x, y);
    if (!strcmp(name, "tiles")) ambi_for_each(stream, range, tiles, 777, x, y);
    if (!strcmp(name, "flat")) ambi_for_each(stream, range, flat, x, y);
    if (!strcmp(name, "look-up")) ambi_for_each(stream, range, look_up, 300, x, y);
    if (!strcmp(name, "bins")) ambi_for_each(stream, range, bins, 777, x, y);
    if (!strcmp(name, "wide-nest")) ambi_for_each(stream, range, nest, 20, 300, x, y);
    if (!strcmp(name, "tall-nest")) ambi_for_each(stream, range, nest, 300, 20, x, y);
    if (!strcmp(name, "ordered-nest")) ambi_for_each(stream, range, ordered_nest, 40, x, y);
    if (!strcmp(name, "passed")) {
        float *counts = ambi_clone(stream, (float[ROWS]){0}, sizeof(float[ROWS]));
        ambi_for_each(stream, range, passed, 21, counts);
        ambi_copy(stream, y, counts, sizeof(float[ROWS]));
        ambi_free(stream, counts);
    }
    if (!strcmp(name, "large")) ambi_for_each(stream, range, large, 777, x, y);
    AMBI_CHECK(ambi_download(stream, made->y, y, sizeof made->y));
    ambi_free(stream, x);
    ambi_free(stream, y);
}

static bool agrees(const char *name, char *sizes) {
    static result wanted, got;
    bool is_right = true;
    run(name, ambi_default_stream(ambi_device_find("cpu")), 0, &wanted);
    if (memcmp((char *)wanted.y, (char *)input, sizeof input) == 0) return printf("%s does nothing\n", name), false;
    do {
        const int team = (int)strtol(sizes, &sizes, 10);
        run(name, NULL, team, &got);
        if (memcmp((char *)&got, (char *)&wanted, sizeof got) == 0) continue;
        printf("%s differs with teams of %d\n", name, team);
        is_right = false;
    } while (*sizes++);
    return is_right;
}

int main(int count, char **words) {
    static const char *const all[] = {"folds",     "passes",    "outer",        "calls",   "ragged", "rows",
                                      "in-place",  "tiles",     "flat",         "look-up", "bins",   "large",
                                      "wide-nest", "tall-nest", "ordered-nest", "passed"};
    bool is_right = count > 1;
    for (unsigned i = 0; i < COUNT; i++)
        input[i] = (float)((int)(i * 2654435761U >> 12) - 500000) / (float)(1 + i % 97);
    for (size_t k = 0; count == 2 && k < sizeof all / sizeof *all; k++) is_right &= agrees(all[k], words[1]);
    for (int w = 2; w < count; w++) is_right &= agrees(words[w], words[1]);
    return !is_right;
}
