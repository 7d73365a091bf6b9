/* Colours for kernels, and writing a picture of them. */
#ifndef PICTURE_H
#define PICTURE_H

#include <ambi.h>
#include <math.h>

/* clang-format off */
AMBI_SHARED(
    typedef struct vec { float x, y, z; } vec; /* A point, a direction, or linear red, green and blue. */
    typedef struct pixel { unsigned char red, green, blue; } pixel;

    static inline vec add(vec a, vec b) { return (vec){a.x + b.x, a.y + b.y, a.z + b.z}; }
    static inline vec scale(vec a, float s) { return (vec){a.x * s, a.y * s, a.z * s}; }
    static inline vec mix(vec a, vec b, float t) { return add(scale(a, 1 - t), scale(b, t)); }
    static inline float unit_clamp(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

    /* A square root is close to the screen's gamma, and unlike powf has the same bits everywhere. */
    static inline unsigned char level(float light) { return (unsigned char)(255.9F * sqrtf(unit_clamp(light))); }
    static inline pixel to_pixel(vec light) { return (pixel){level(light.x), level(light.y), level(light.z)}; }
)
/* clang-format on */

/* Writes rows of device memory to NAME.png, or without libpng to NAME.ppm. A failure ends the program. */
void picture_write(const char *name, const pixel *pixels, int width, int height);

#endif
