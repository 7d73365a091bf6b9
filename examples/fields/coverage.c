/* Robotics: Lloyd's algorithm spreads robots over a square in which some places matter more. Each robot serves the
 * points nearest to it, and moves to their centre of mass, which can only lower the mean squared distance. */
#include "example.h"
#include "picture.h"

#include <stdio.h>

/* clang-format off */
AMBI_SHARED(
    enum { ROBOTS = 150, HEAVIEST = 1000 };
    typedef struct point { double x, y; } point;

    /* Integers, so that the order of the atomic additions changes nothing. */
    typedef struct cell { long long mass, x, y; } cell;

    static double squared(point a, point b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y); }
    static double bump(double square) { return 1 / ((1 + square) * (1 + square)); }
    static point middle(double x, double y, int side) { return (point){(x + 0.5) / side, (y + 0.5) / side}; }

    /* A ring road and two towns. */
    static int density(point p) {
        const double off_road = sqrt(squared(p, (point){0.56, 0.44})) - 0.29;
        const double sum = 0.012 + 0.6 * bump(330 * off_road * off_road) + bump(110 * squared(p, (point){0.19, 0.81})) +
                           0.8 * bump(260 * squared(p, (point){0.6, 0.42}));
        return (int)(HEAVIEST * ambi_min(sum, 1));
    }

    static int nearest(point p, const point *robots) {
        int best = 0;
        double least = INFINITY;
        for (int r = 0; r < ROBOTS; r++) {
            const double square = squared(p, robots[r]);
            if (square < least) least = square, best = r;
        }
        return best;
    }
)
/* clang-format on */

/* Each robot tries random places until it keeps one, the likelier the denser. */
AMBI_KERNEL(drop, (unsigned r), (uint64_t seed, point *robots), {
    uint64_t draw = 0;
    do {
        robots[r].x = ambi_random_double(seed, r, draw++);
        robots[r].y = ambi_random_double(seed, r, draw++);
    } while (ambi_random_double(seed, r, draw++) > sqrt((double)density(robots[r]) / HEAVIEST));
})

AMBI_KERNEL(weigh, (int y, int x),
            (int side, const point *robots, cell *cells, AMBI_SUM(double, cost), AMBI_SUM(long long, mass)), {
                const point p = middle(x, y, side);
                const long long weight = density(p);
                const int r = nearest(p, robots);
                ambi_atomic_add(&cells[r].mass, weight);
                ambi_atomic_add(&cells[r].x, weight * x);
                ambi_atomic_add(&cells[r].y, weight * y);
                *cost += (double)weight * squared(p, robots[r]);
                *mass += weight;
            })

AMBI_KERNEL(move, (int r), (int side, point *robots, const cell *cells, AMBI_SUM(long long, mass)), {
    const cell c = cells[r];
    if (c.mass) robots[r] = middle((double)c.x / (double)c.mass, (double)c.y / (double)c.mass, side);
    *mass += c.mass;
})

AMBI_KERNEL(paint, (int y, int x), (int side, const point *robots, pixel *pixels), {
    const point p = middle(x, y, side);
    const int own = nearest(p, robots);
    const double to_own = squared(p, robots[own]);
    double to_border = 1;
    for (int r = 0; r < ROBOTS; r++)
        if (r != own)
            to_border =
                ambi_min(to_border, (squared(p, robots[r]) - to_own) / (2 * sqrt(squared(robots[r], robots[own]))));

    const float heat = (float)density(p) / HEAVIEST;
    vec light = mix((vec){0.004F, 0.008F, 0.04F}, (vec){0.3F, 0.025F, 0.16F}, unit_clamp(4 * heat));
    light = mix(light, (vec){1, 0.42F, 0.06F}, unit_clamp(1.4F * heat - 0.3F));
    light = scale(light, 0.8F + 0.3F * ambi_random_float(0, (uint64_t)own, 0));
    light = mix(light, (vec){0.9F, 0.8F, 0.7F}, 0.45F * unit_clamp((float)((0.0008 - to_border) * side + 0.5)));
    light = mix(light, (vec){1, 1, 1}, unit_clamp((float)((0.005 - sqrt(to_own)) * side + 0.5)));
    pixels[y * side + x] = to_pixel(light);
})

int main(int argc, char **argv) {
    enum { STEPS = 40, SEED = 7 };
    const int side = example_size(argc, argv, "the grid's side", 16, 480, 16384);
    const ambi_range grid = ambi_range2(0, side, 0, side);
    point *robots = ambi_alloc(NULL, ROBOTS * sizeof *robots);
    cell *cells = ambi_alloc(NULL, ROBOTS * sizeof *cells);
    pixel *pixels = ambi_alloc(NULL, (size_t)side * (size_t)side * sizeof *pixels);
    ambi_for_each(NULL, ROBOTS, drop, SEED, robots);

    double start = 0, last_cost = INFINITY;
    bool never_rose = true, all_served = true;
    for (int step = 0; step <= STEPS; step++) {
        if (step == 1) start = example_seconds(); /* The first step also compiles for a GPU. */
        double cost = 0;
        long long mass = 0, served = 0;
        ambi_fill(NULL, cells, 0, ROBOTS * sizeof *cells);
        ambi_for_each(NULL, grid, weigh, side, robots, cells, &cost, &mass);
        AMBI_CHECK(ambi_for_each(NULL, ROBOTS, move, side, robots, cells, &served));
        if (step % 10 == 0) printf("step %2d: mean squared distance %.12g\n", step, cost / (double)mass);
        never_rose &= cost <= last_cost * (1 + 1e-12);
        all_served &= served == mass;
        last_cost = cost;
    }
    example_report(start, (double)side * side * ROBOTS * STEPS, "distances");
    example_check(never_rose, "no step raised the cost");
    example_check(all_served, "the cells' masses add up to the field's");

    ambi_for_each(NULL, grid, paint, side, robots, pixels);
    picture_write("coverage", pixels, side, side);
    ambi_free(NULL, robots);
    ambi_free(NULL, cells);
    ambi_free(NULL, pixels);
    return 0;
}
