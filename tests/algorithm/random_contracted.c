/* A file that allows contraction draws the same normals as one that does not. */
#define AMBI_FP_CONTRACT
#include "samples.h"

#include <stdlib.h>

AMBI_KERNEL(draw_normals, (size_t i), (double *to), { to[i] = ambi_random_normal(5, i, 0); })

TEST(contraction_changes_no_normal) {
    enum { COUNT = 20000 };
    double *expected = sample_buffer(COUNT * sizeof *expected);
    guarded found = guarded_clone(expected, COUNT * sizeof *expected, 0);
    for (size_t i = 0; i < COUNT; i++) expected[i] = sample_normal(5, i);
    ambi_for_each(NULL, COUNT, draw_normals, found.data);
    guarded_expect(found, expected, "normals");
    free(expected);
}
END_TEST
