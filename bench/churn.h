/* A slow item, the same for ambi and for the CPU's baselines. */
#include <ambi.h>

/* clang-format off */
AMBI_SHARED(
    static inline double churn(double x, int steps) {
        for (int step = 0; step < steps; step++) x = 1 / (1 + x);
        return x;
    }
)
/* clang-format on */

enum { SLOW_STEPS = 200000 };
