/* Compaction against a serial loop. */
#include "samples.h"

#include <stdlib.h>
#include <string.h>

/* `share` is the eighths of the flags that are set, to any value. */
static void check_compaction(size_t count, size_t size, size_t offset, unsigned share, uint64_t *seed) {
    size_t bytes = count * size, expected_count = 0, kept = SIZE_MAX;
    unsigned char *input = sample_buffer(bytes), *host_flags = sample_buffer(count), *expected = sample_buffer(bytes);
    for (size_t b = 0; b < bytes; b++) input[b] = (unsigned char)draw(seed);
    guarded to = guarded_clone(memset(expected, 0x3C, bytes), bytes, offset);
    for (size_t i = 0; i < count; i++) {
        if (draw(seed) % 8 >= share) continue;
        host_flags[i] = (unsigned char)(1 + draw(seed) % 255);
        memcpy(expected + size * expected_count++, input + size * i, size);
    }
    guarded from = guarded_clone(input, bytes, offset), flags = guarded_clone(host_flags, count, draw(seed) % 8);

    if (draw(seed) % 2) {
        ASSERT_OK(ambi_compact_sized(NULL, to.data, from.data, flags.data, count, &kept, size));
        ck_assert_uint_eq(kept, expected_count);
    } else {
        guarded on_device = guarded_clone(&kept, sizeof kept, 0);
        ASSERT_OK(ambi_compact_sized(NULL, to.data, from.data, flags.data, count, on_device.data, size));
        guarded_expect(on_device, &expected_count, "the number kept of %zu", count);
    }
    guarded_expect(to, expected, "%zu elements of %zu at offset %zu, share %u", count, size, offset, share);
    guarded_expect(from, input, "the source");
    guarded_expect(flags, host_flags, "the flags");
    free(input);
    free(host_flags);
    free(expected);
}

TEST(compaction_matches_the_reference) {
    static const size_t sizes[] = {1, 2, 3, 4, 8, 12, 16, 40}, edges[] = {0, 1, 2047, 2048, 2049};
    static const unsigned shares[] = {0, 1, 4, 8};
    uint64_t seed = 6;
    for (size_t s = 0; s < LENGTH(sizes); s++)
        for (size_t h = 0; h < LENGTH(shares); h++) {
            for (size_t e = 0; e < LENGTH(edges); e++) check_compaction(edges[e], sizes[s], 0, shares[h], &seed);
            check_compaction(17000 + draw(&seed) % 30000, sizes[s], sizes[s], shares[h], &seed);
        }
    check_compaction(1000003, 4, 0, 3, &seed);
    check_compaction(50, 5000, 0, 4, &seed);
}
END_TEST

TEST(compaction_takes_elements_that_are_less_aligned_than_their_size) {
    uint64_t seed = 7;
    check_compaction(20000, 8, 4, 4, &seed);
    check_compaction(20000, 8, 1, 4, &seed);
    check_compaction(20000, 4, 2, 4, &seed);
}
END_TEST

TEST(compaction_takes_structs_and_bools) {
    typedef struct point {
        float x, y, z;
    } point;
    const point input[] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, blank[3] = {0}, expected[3] = {{1, 2, 3}, {7, 8, 9}};
    const bool wanted[] = {true, false, true};
    const point *from = ambi_clone(NULL, input, sizeof input);
    const bool *flags = ambi_clone(NULL, wanted, sizeof wanted);
    guarded to = guarded_clone(blank, sizeof blank, 0);
    size_t *kept = ambi_alloc_pinned(NULL, sizeof *kept);
    ASSERT_OK(ambi_compact(NULL, (point *)to.data, from, flags, 3, kept));
    ck_assert_uint_eq(*kept, 2);
    guarded_expect(to, expected, "points");
    ambi_free(NULL, kept);
    ambi_free(NULL, flags);
    ambi_free(NULL, from);
}
END_TEST
