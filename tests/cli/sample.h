/* An ordinary header, which knows nothing of ambi. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { BINS = 3 };

#pragma pack(push, 1)
typedef struct record {
    char tag;
    int32_t weight;
} record;
#pragma pack(pop)

typedef struct point {
    char tag;
    double x, y;
} point;

static inline double length_of(point p) { return sqrt(p.x * p.x + p.y * p.y); }
static inline bool is_odd(int n) { return n % 2 != 0; }

#endif
