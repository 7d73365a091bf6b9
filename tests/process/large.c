/* Sizes past 32 bits, and what a long run and large arrays cost in memory. */
#include "scenario.h"

#include <sys/resource.h>

AMBI_KERNEL(count_items, (size_t i), (size_t last, AMBI_SUM(size_t, count)), { *count += i <= last; })
AMBI_KERNEL(increment, (size_t i), (unsigned char *x), { x[i]++; })
AMBI_KERNEL(add_bytes, (size_t i), (const unsigned char *x, AMBI_SUM(size_t, total)), { *total += x[i]; })

SCENARIO(count_past_32_bits) {
    const size_t half = (size_t)1 << 31, counts[] = {half - 2048, half - 1, half + 1, 2 * half + 1};
    for (int c = 0; c < 4; c++) {
        size_t count = 0;
        EXPECT_OK(ambi_for_each(NULL, counts[c], count_items, counts[c] - 1, &count));
        EXPECT(count == counts[c]);
    }
}

static bool ends_with(const unsigned char *end, const char *expected) {
    char got[3];
    return ambi_download(NULL, got, end - 2, 3) == AMBI_OK && memcmp(got, expected, 3) == 0;
}

/* Most of the copy's source is never written, so a CPU needs memory for one array only. */
SCENARIO(move_past_4_gib) {
    const size_t bytes = 4096 * MIB + 1;
    size_t unused = 0, total = 0;
    EXPECT_OK(ambi_device_memory(NULL, &unused, NULL));
    if (unused < 2 * bytes + 1024 * MIB) exit(SKIPPED);
    unsigned char *x = ambi_alloc(NULL, bytes + 1), *source = ambi_alloc(NULL, bytes);
    ambi_fill(NULL, x + bytes, '.', 1);
    ambi_fill(NULL, x, 'a', bytes);
    EXPECT(ends_with(x + bytes, "aa."));
    ambi_for_each(NULL, bytes, increment, x);
    EXPECT_OK(ambi_for_each(NULL, bytes, add_bytes, x, &total));
    EXPECT(total == 'b' * bytes && ends_with(x + bytes, "bb."));
    ambi_fill_value(NULL, x + 1, "cd", 2, bytes / 2);
    EXPECT(ends_with(x + bytes, "cd."));
    ambi_upload(NULL, source + bytes - 2, "ef", 2);
    ambi_copy(NULL, x, source, bytes);
    EXPECT(ends_with(x + bytes, "ef."));
}

static size_t peak_bytes(void) {
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
    return (size_t)usage.ru_maxrss << 10;
}

static void launch_often(int thousands, unsigned char *x) {
    for (int round = 0; round < thousands; round++) {
        size_t total = 0, *on_device = ambi_alloc(NULL, sizeof total);
        ambi_fill(NULL, on_device, 0, sizeof total);
        for (int launch = 0; launch < 900; launch++) ambi_for_each(NULL, 4, increment, x);
        for (int launch = 0; launch < 90; launch++) ambi_for_each(NULL, 4, add_bytes, x, on_device);
        for (int launch = 0; launch < 10; launch++) ambi_for_each(NULL, 4, add_bytes, x, &total);
        ambi_free(NULL, on_device);
    }
}

SCENARIO(a_million_launches) {
    unsigned char *x = ambi_clone(NULL, "\0\0\0", 4), last = 0;
    launch_often(20, x);
    size_t before = peak_bytes();
    launch_often(1000, x);
    EXPECT_OK(ambi_download(NULL, &last, x + 3, 1));
    EXPECT(last == (unsigned char)(1020 * 900));
    EXPECT(peak_bytes() - before < MIB); /* A byte a launch would show. */
}

SCENARIO(peak_on_the_cpu) {
    const size_t bytes = 100 * MIB + 1, before = peak_bytes();
    for (int round = 0; round < 2; round++) {
        unsigned char *x = ambi_alloc(NULL, bytes), *y = ambi_alloc(NULL, bytes);
        size_t total = 0;
        ambi_fill(NULL, x, 1, bytes);
        ambi_copy(NULL, y, x, bytes);
        EXPECT(ambi_for_each(NULL, bytes, add_bytes, y, &total) == AMBI_OK && total == bytes);
        ambi_free(NULL, x);
        ambi_free(NULL, y);
    }
    EXPECT(peak_bytes() - before < 2 * bytes + 16 * MIB);
}
