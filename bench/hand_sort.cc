/* The CPU's baseline for sorting: libstdc++'s parallel mode. */
#include "bench.h"

#include <parallel/algorithm>

void hand_sort(void) {
    uint32_t *keys = static_cast<uint32_t *>(w.expected);
    __gnu_parallel::sort(keys, keys + w.count);
}
