/* Graphics: a scene given by its distance function, drawn by marching rays, with soft shadows and a reflection. */
#include "example.h"
#include "picture.h"

#include <stdio.h>

/* clang-format off */
AMBI_SHARED(
    enum { SAMPLES = 4, FAR = 40 };
    typedef enum thing { FLOOR, BALL, RING, CAGE, DROPS } thing;
    typedef struct nearest { float distance; thing what; } nearest;

    static const vec eye = {0, 2.3F, 7.5F}, ball = {0, 1.45F, 0}, sun = {-0.64F, 0.6F, 0.48F};
    static const vec paint[] = {{0.5F, 0.45F, 0.4F}, {0.03F, 0.04F, 0.06F}, {0.9F, 0.5F, 0.08F},
                                {0.8F, 0.09F, 0.05F}, {0.01F, 0.36F, 0.4F}};
    static const float gloss[] = {0.08F, 0.75F, 0.2F, 0.05F, 0.1F};

    static vec sub(vec a, vec b) { return add(a, scale(b, -1)); }
    static float dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    static float length(vec a) { return sqrtf(dot(a, a)); }
    static vec unit(vec a) { return scale(a, 1 / length(a)); }
    static float larger(float a, float b) { return a > b ? a : b; }
    static float smaller(float a, float b) { return a < b ? a : b; }
    static nearest closer(nearest a, float d, thing what) { return d < a.distance ? (nearest){d, what} : a; }

    static float sphere(vec p, vec centre, float radius) { return length(sub(p, centre)) - radius; }

    static float ring(vec p, vec axis) {
        const float along = dot(p, axis), across = length(sub(p, scale(axis, along))) - 1.45F;
        return sqrtf(along * along + across * across) - 0.11F;
    }

    /* A rounded cube, turned a little, less a sphere. */
    static float cage(vec p) {
        const vec q = {fabsf(0.8F * p.x + 0.6F * p.z), fabsf(p.y), fabsf(0.8F * p.z - 0.6F * p.x)};
        const vec beyond = {larger(q.x - 0.62F, 0), larger(q.y - 0.62F, 0), larger(q.z - 0.62F, 0)};
        return larger(length(beyond) - 0.13F, 0.93F - length(p));
    }

    static float melt(float a, float b) {
        const float blend = larger(0.5F - fabsf(a - b), 0);
        return smaller(a, b) - 0.5F * blend * blend;
    }

    static nearest scene(vec p) {
        float drops = melt(sphere(p, (vec){2.6F, 0.62F, 0.5F}, 0.62F), sphere(p, (vec){2.85F, 1.6F, 0.3F}, 0.38F));
        drops = melt(drops, sphere(p, (vec){1.9F, 0.33F, 1.3F}, 0.33F));
        nearest n = closer((nearest){p.y, FLOOR}, sphere(p, ball, 1), BALL);
        n = closer(n, ring(sub(p, ball), (vec){-0.36F, 0.8F, 0.48F}), RING);
        return closer(closer(n, drops, DROPS), cage(sub(p, (vec){-2.6F, 0.75F, 0.7F})), CAGE);
    }

    /* Nothing is nearer than the scene's distance, so a ray may always go that far. */
    static float march(vec from, vec way) {
        float t = 0.01F;
        for (int step = 0; step < 200 && t < FAR; step++) {
            const float distance = scene(add(from, scale(way, t))).distance;
            if (distance < 2e-4F * t) break;
            t += distance;
        }
        return t;
    }

    /* A ray to the sun that only just misses something is in half shadow. */
    static float sunlight(vec p) {
        float light = 1, t = 0.03F;
        for (int step = 0; step < 64 && t < 7 && light > 0.001F; step++) {
            const float distance = scene(add(p, scale(sun, t))).distance;
            light = smaller(light, 9 * distance / t);
            t += larger(0.8F * distance, 0.02F);
        }
        return unit_clamp(light);
    }

    static vec normal(vec p) {
        const float here = scene(p).distance, h = 2e-3F;
        return unit((vec){scene((vec){p.x + h, p.y, p.z}).distance - here,
                          scene((vec){p.x, p.y + h, p.z}).distance - here,
                          scene((vec){p.x, p.y, p.z + h}).distance - here});
    }

    static vec sky(vec way) {
        const vec air = mix((vec){0.95F, 0.78F, 0.62F}, (vec){0.12F, 0.3F, 0.7F}, sqrtf(unit_clamp(2 * way.y)));
        return mix(air, (vec){9, 8, 6}, unit_clamp(60 * (dot(way, sun) - 0.982F)));
    }

    static vec surface(vec p, vec n, thing what) {
        const bool dark_tile = what == FLOOR && ((int)(p.x + p.z + 99.5F) + (int)(p.x - p.z + 99.5F)) % 2;
        const vec c = scale(paint[what], dark_tile ? 0.72F : 1);
        const float direct = dot(n, sun) > 0 ? 1.7F * dot(n, sun) * sunlight(p) : 0;
        const float open = unit_clamp(0.15F + scene(add(p, scale(n, 0.15F))).distance * 2.8F +
                                      scene(add(p, scale(n, 0.6F))).distance * 0.7F) * (0.7F + 0.3F * n.y);
        return (vec){c.x * (direct + 0.3F * open), c.y * (0.9F * direct + 0.4F * open),
                     c.z * (0.75F * direct + 0.6F * open)};
    }

    static vec trace(vec from, vec way, float t) {
        vec light = {0, 0, 0};
        float share = 1;
        for (int bounce = 0; bounce < 2 && t < FAR; bounce++) {
            from = add(from, scale(way, t));
            const vec n = normal(from);
            const thing what = scene(from).what;
            const float haze = unit_clamp((t - 7) / (FAR - 7)), clear = (1 - haze) * (1 - haze);
            light = add(light, scale(mix(sky(way), scale(surface(from, n, what), 1 - gloss[what]), clear), share));
            share *= gloss[what] * clear;
            way = sub(way, scale(n, 2 * dot(way, n)));
            t = bounce ? FAR : march(from, way);
        }
        return add(light, scale(sky(way), share));
    }

    /* Where a ray from the eye meets the ball, by algebra; infinite if it misses. */
    static float exact_depth(vec way) {
        const vec to = sub(ball, eye);
        const float along = dot(to, way), inside = 1 - dot(to, to) + along * along;
        return inside > 0 ? along - sqrtf(inside) : INFINITY;
    }
)

AMBI_KERNEL(render, (int y, int x),
            (int width, int height, pixel *pixels, AMBI_SUM(long, on_ball), AMBI_MAX(float, error)), {
    vec light = {0, 0, 0};
    for (int s = 0; s < SAMPLES; s++) {
        const float u = ((float)x + (float)s / SAMPLES) / (float)width - 0.5F;
        const float v = ((float)height / 2 - (float)y - (float)((2 * s + s / 2) % SAMPLES) / SAMPLES) / (float)width;
        const vec way = unit((vec){u, 0.99F * v - 0.12F, -0.14F * v - 0.85F});
        const float depth = march(eye, way), exact = exact_depth(way);
        const bool hit = scene(add(eye, scale(way, depth))).what == BALL && exact < FAR;
        *on_ball += hit;
        *error = ambi_max(*error, hit ? fabsf(depth - exact) : depth - exact); /* Something else may be in front. */
        light = add(light, trace(eye, way, depth));
    }
    pixels[(long)y * width + x] = to_pixel(scale(light, 1.0F / SAMPLES));
})
/* clang-format on */

int main(int argc, char **argv) {
    const int width = example_size(argc, argv, "the picture's width", 16, 640, 16384), height = width / 2;
    pixel *pixels = ambi_alloc(NULL, (size_t)width * (size_t)height * sizeof *pixels);
    long on_ball = 0;
    float error = 0;
    /* One pixel first, so that the time leaves out compiling for a GPU. */
    ambi_for_each(NULL, ambi_range2(0, 1, 0, 1), render, width, height, pixels, &on_ball, &error);

    const double start = example_seconds();
    /* Rays into the sky are cheap and others are not, so CPU threads take a row at a time. */
    ambi_for_each(NULL, ambi_dynamic(ambi_range2(0, height, 0, width), width), render, width, height, pixels, &on_ball,
                  &error);
    example_report(start, (double)width * height * SAMPLES, "rays");

    printf("%ld rays end on the ball, at most %.4f from where algebra puts them\n", on_ball, (double)error);
    example_check(on_ball > 0 && error < 0.07F, "rays stop at the ball, and none goes through");
    picture_write("raymarch", pixels, width, height);
    ambi_free(NULL, pixels);
    return 0;
}
