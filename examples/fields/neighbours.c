/* Point clouds: for each point of a noisy sphere, list the others within a radius, and then drop the stray points.
 * Sorting by grid cell puts near points together; scans say where each cell, and each list, starts. */
#include "example.h"

#include <ambi.h>
#include <math.h>
#include <stdio.h>

/* clang-format off */
AMBI_SHARED(
    typedef struct point { float x, y, z; } point;

    /* Cells are at least `radius` wide. Cell c holds the sorted points from starts[c] to starts[c + 1]. */
    typedef struct grid { float radius; int side; unsigned *starts; point *sorted; } grid;

    static int slot(grid g, float x) { return ambi_min(ambi_max((int)(x * (float)g.side), 0), g.side - 1); }
    static int cell(grid g, int x, int y, int z) { return (z * g.side + y) * g.side + x; }

    static bool are_near(point a, point b, float radius) {
        return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z) < radius * radius;
    }

    /* Counts sorted point i's neighbours, and lists them in rising order unless `list` is null. */
    static size_t search(grid g, unsigned i, unsigned *list) {
        const point p = g.sorted[i];
        const int x = slot(g, p.x), y = slot(g, p.y), z = slot(g, p.z), last = g.side - 1;
        size_t found = 0;
        for (int k = ambi_max(z - 1, 0); k <= ambi_min(z + 1, last); k++)
            for (int j = ambi_max(y - 1, 0); j <= ambi_min(y + 1, last); j++) {
                const unsigned end = g.starts[cell(g, ambi_min(x + 1, last), j, k) + 1];
                for (unsigned other = g.starts[cell(g, ambi_max(x - 1, 0), j, k)]; other < end; other++) {
                    if (other == i || !are_near(p, g.sorted[other], g.radius)) continue;
                    if (list) list[found] = other;
                    found++;
                }
            }
        return found;
    }
)
/* clang-format on */

/* One point in 50 is a stray, anywhere in the unit cube. */
AMBI_KERNEL(sample_sphere, (unsigned i), (uint64_t seed, point *points), {
    const double x = ambi_random_normal(seed, i, 0), y = ambi_random_normal(seed, i, 1),
                 z = ambi_random_normal(seed, i, 2);
    const double r = (0.4 + 0.0005 * ambi_random_normal(seed, i, 3)) / sqrt(x * x + y * y + z * z);
    points[i] =
        i % 50 ? (point){(float)(0.5 + r * x), (float)(0.5 + r * y), (float)(0.5 + r * z)}
               : (point){ambi_random_float(seed, i, 4), ambi_random_float(seed, i, 5), ambi_random_float(seed, i, 6)};
})

AMBI_KERNEL(bin, (unsigned i), (grid g, const point *points, int *cells, unsigned *order), {
    cells[i] = cell(g, slot(g, points[i].x), slot(g, points[i].y), slot(g, points[i].z));
    order[i] = i;
    ambi_atomic_add(&g.starts[cells[i]], 1);
})

AMBI_KERNEL(gather, (unsigned i), (grid g, const point *points, const unsigned *order),
            { g.sorted[i] = points[order[i]]; })

AMBI_KERNEL(count, (unsigned i), (grid g, size_t *counts, bool *keep), {
    counts[i] = search(g, i, NULL);
    keep[i] = counts[i] >= 3;
})

AMBI_KERNEL(collect, (unsigned i), (grid g, const size_t *offsets, unsigned *lists),
            { search(g, i, lists + offsets[i]); })

static void fill_grid(grid g, const point *points, size_t n) {
    const size_t bounds = (size_t)cell(g, 0, 0, g.side) + 1;
    int *cells = ambi_alloc(NULL, n * sizeof *cells);
    unsigned *order = ambi_alloc(NULL, n * sizeof *order);
    ambi_fill(NULL, g.starts, 0, bounds * sizeof *g.starts);
    ambi_for_each(NULL, n, bin, g, points, cells, order);
    ambi_scan_exclusive(NULL, g.starts, g.starts, bounds);
    ambi_sort_pairs(NULL, cells, order, n);
    ambi_for_each(NULL, n, gather, g, points, order);
    ambi_free(NULL, cells);
    ambi_free(NULL, order);
}

/* Returns the lists, end to end: sorted point i's runs from offsets[i] to offsets[i + 1]. */
static unsigned *find_neighbours(grid g, const point *points, size_t n, size_t *offsets, bool *keep, size_t *total) {
    fill_grid(g, points, n);
    ambi_for_each(NULL, n, count, g, offsets + 1, keep);
    ambi_fill(NULL, offsets, 0, sizeof *offsets);
    ambi_scan_inclusive(NULL, offsets, offsets, n + 1);
    AMBI_CHECK(ambi_download(NULL, total, offsets + n, sizeof *total));
    unsigned *lists = ambi_alloc(NULL, *total * sizeof *lists);
    ambi_for_each(NULL, n, collect, g, offsets, lists);
    return lists;
}

/* Brute force, for every `stride`-th point. The unsorted cloud must have as many near it, besides itself. */
/* clang-format off */
AMBI_KERNEL(verify, (size_t sample), (grid g, const point *points, size_t n, size_t stride, const size_t *offsets,
                                      const unsigned *lists, AMBI_SUM(size_t, wrong)), {
    const size_t i = sample * stride, end = offsets[i + 1];
    size_t at = offsets[i], near = 0;
    for (size_t other = 0; other < n; other++) {
        near += are_near(g.sorted[i], points[other], g.radius);
        if (other != i && are_near(g.sorted[i], g.sorted[other], g.radius)) *wrong += at == end || lists[at++] != other;
    }
    *wrong += at != end || near != end - offsets[i] + 1;
})
/* clang-format on */

int main(int argc, char **argv) {
    enum { SEED = 3, MOST_SIDE = 400, BRUTE_PAIRS = 400000000 };
    const size_t n = (size_t)example_size(argc, argv, "the number of points", 100, 1000000, 100000000);
    grid g = {.radius = sqrtf(16 / (float)n), .sorted = ambi_alloc(NULL, n * sizeof(point))};
    g.side = ambi_min((int)(0.999F / g.radius), MOST_SIDE);
    g.starts = ambi_alloc(NULL, ((size_t)cell(g, 0, 0, g.side) + 1) * sizeof *g.starts);
    point *points = ambi_alloc(NULL, n * sizeof *points);
    size_t *offsets = ambi_alloc(NULL, (n + 1) * sizeof *offsets), total = 0, kept = 0, wrong = 0;
    bool *keep = ambi_alloc(NULL, n);
    ambi_for_each(NULL, n, sample_sphere, SEED, points);

    ambi_free(NULL, find_neighbours(g, points, n, offsets, keep, &total)); /* This time also compiles for a GPU. */
    const double start = example_seconds();
    unsigned *lists = find_neighbours(g, points, n, offsets, keep, &total);
    example_report(start, (double)n, "points");

    const size_t stride = ambi_divide_up(n * n, BRUTE_PAIRS), samples = ambi_divide_up(n, stride);
    ambi_for_each(NULL, samples, verify, g, points, n, stride, offsets, lists, &wrong);
    AMBI_CHECK(ambi_compact(NULL, points, g.sorted, keep, n, &kept));
    printf("%zu points have %zu neighbours within %.3g; %zu strays dropped\n", n, total, (double)g.radius, n - kept);
    printf("%zu lists compared\n", samples);
    example_check(wrong == 0, "brute force finds the same neighbours");

    const void *arrays[] = {g.sorted, g.starts, points, offsets, keep, lists};
    for (size_t a = 0; a < sizeof arrays / sizeof *arrays; a++) ambi_free(NULL, arrays[a]);
    return 0;
}
