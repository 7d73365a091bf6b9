/* Scatters through a pointer that does not start its allocation. */
#include "scenario.h"

enum { BINS = 64, EACH = 500 };

AMBI_KERNEL(count_round, (int i), (int bins, int centre, int *counts),
            { ambi_atomic_add(&counts[i % bins - centre], 1); })

/* The argument is the bin that the kernel's pointer is for. */
SCENARIO(centred_histogram) {
    const int centre = (int)strtol(arguments[0], NULL, 10);
    int counts[BINS] = {0}, *on_device = ambi_clone(NULL, counts, sizeof counts);
    for (int half = 0; half < 2; half++)
        ambi_for_each(NULL, BINS * EACH / 2, count_round, BINS, centre, on_device + centre);
    EXPECT_OK(ambi_download(NULL, counts, on_device, sizeof counts));
    for (int bin = 0; bin < BINS; bin++) EXPECT(counts[bin] == EACH);
    EXPECT_OK(ambi_free(NULL, on_device));
}
