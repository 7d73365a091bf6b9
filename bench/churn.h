/* A slow item, the same for ambi and for the CPU's baselines. Its length depends on the data, so that neither side can
 * vectorise across items, and the rows measure the use of cores alone. */
#include <ambi.h>

/* clang-format off */
AMBI_SHARED(
    static inline double churn(double x, int steps) {
        for (int step = 0; step < steps && x >= 0; step++) x = 1 / (1 + x);
        return x;
    }
)
/* clang-format on */

enum { SLOW_STEPS = 200000 };
