/* All-pairs gravity, for the two files that build it with and without contraction. */
#include "bench.h"

#include <math.h>

/* clang-format off */
AMBI_SHARED(typedef struct { _Alignas(16) float x; float y, z, mass; } body;)

AMBI_KERNEL(attract, (int i), (int n, const body *bodies, body *pull), {
    body me = bodies[i], sum = {0, 0, 0, 0};
    for (int j = 0; j < n; j++) {
        body other = bodies[j];
        float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 1);
        float scale = other.mass * inverse * inverse * inverse;
        sum.x += dx * scale;
        sum.y += dy * scale;
        sum.z += dz * scale;
    }
    pull[i] = sum;
})
/* clang-format on */
