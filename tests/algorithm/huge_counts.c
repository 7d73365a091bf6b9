/* Counts past 2^31 and 2^32, on a GPU that has the memory. Kernels make the input and check the answer. Every device
 * also runs each check on a short array. */
#include "samples.h"

#include <stdio.h>

/* clang-format off */
AMBI_SHARED(
    static inline uint32_t scrambled(uint64_t i) {
        i *= 0x9E3779B97F4A7C15U;
        return (uint32_t)((i ^ i >> 29) * 0xD6E8FEB86659FD93U >> 32);
    }
    static inline int32_t short_key(uint64_t i) { return (int32_t)(scrambled(i) >> 8) - 8000000; }
    /* The place of the k-th element that is kept, when the last of every 1000 is dropped. */
    static inline size_t kept_place(size_t k) { return k + k / 999; }
)
/* clang-format on */

AMBI_KERNEL(scramble, (size_t i), (uint32_t * x), { x[i] = scrambled(i); })

AMBI_KERNEL(check_steps, (size_t i), (const uint32_t *x, size_t shift, AMBI_SUM(size_t, faults)),
            { *faults += x[i] - (i ? x[i - 1] : 0) != (i >= shift ? scrambled(i - shift) : 0); })

static size_t scan_integers(size_t count) {
    uint32_t *x = ambi_alloc(NULL, count * sizeof *x);
    size_t faults = 0;
    ambi_for_each(NULL, count, scramble, x);
    ambi_scan_inclusive(NULL, x, x, count);
    ambi_for_each(NULL, count, check_steps, x, 0, &faults);
    ambi_for_each(NULL, count, scramble, x);
    ambi_scan_exclusive(NULL, x, x, count);
    ambi_for_each(NULL, count, check_steps, x, 1, &faults);
    ambi_free(NULL, x);
    return faults;
}

/* Few enough ones that every sum is exact. */
AMBI_KERNEL(sprinkle, (size_t i), (float *x), { x[i] = i % 1000 == 999; })

AMBI_KERNEL(check_ones, (size_t i), (const float *x, AMBI_SUM(size_t, faults)),
            { *faults += (size_t)x[i] != (i + 1) / 1000; })

static size_t scan_reals(size_t count) {
    float *x = ambi_alloc(NULL, count * sizeof *x);
    size_t faults = 0;
    ambi_for_each(NULL, count, sprinkle, x);
    ambi_scan_inclusive(NULL, x, x, count);
    ambi_for_each(NULL, count, check_ones, x, &faults);
    ambi_free(NULL, x);
    return faults;
}

AMBI_KERNEL(digest, (size_t i), (const uint32_t *x, AMBI_SUM(uint64_t, sum), AMBI_SUM(size_t, descents)), {
    *sum += scrambled(x[i]);
    *descents += i && x[i - 1] > x[i];
})

static size_t sort_keys(size_t count) {
    uint32_t *x = ambi_alloc(NULL, count * sizeof *x);
    uint64_t before = 0, after = 0;
    size_t descents_before = 0, descents = 0;
    ambi_for_each(NULL, count, scramble, x);
    ambi_for_each(NULL, count, digest, x, &before, &descents_before);
    ambi_sort(NULL, x, count);
    ambi_for_each(NULL, count, digest, x, &after, &descents);
    ambi_free(NULL, x);
    return descents + (before != after) + (descents_before == 0);
}

AMBI_KERNEL(make_pairs, (size_t i), (int32_t * keys, uint32_t *places), {
    keys[i] = short_key(i);
    places[i] = (uint32_t)i;
})

/* Pairs that all stem from the input and strictly rise are the input, stably sorted. */
AMBI_KERNEL(check_pairs, (size_t i),
            (const int32_t *keys, const uint32_t *places, size_t count, AMBI_SUM(size_t, faults)), {
                *faults += places[i] >= count || keys[i] != short_key(places[i]);
                if (i) *faults += keys[i - 1] > keys[i] || (keys[i - 1] == keys[i] && places[i - 1] >= places[i]);
            })

static size_t sort_pairs(size_t count) {
    int32_t *keys = ambi_alloc(NULL, count * sizeof *keys);
    uint32_t *places = ambi_alloc(NULL, count * sizeof *places);
    size_t faults = 0;
    ambi_for_each(NULL, count, make_pairs, keys, places);
    ambi_sort_pairs(NULL, keys, places, count);
    ambi_for_each(NULL, count, check_pairs, keys, places, count, &faults);
    ambi_free(NULL, keys);
    ambi_free(NULL, places);
    return faults;
}

AMBI_KERNEL(flag_most, (size_t i), (bool *flags), { flags[i] = i % 1000 != 999; })

AMBI_KERNEL(check_words, (size_t k), (const uint32_t *x, AMBI_SUM(size_t, faults)),
            { *faults += x[k] != scrambled(kept_place(k)); })

AMBI_KERNEL(check_bytes, (size_t k), (const unsigned char *x, const unsigned char *from, AMBI_SUM(size_t, faults)),
            { *faults += x[k] != from[kept_place(k)]; })

static size_t compact(size_t count) {
    uint32_t *from = ambi_alloc(NULL, count * sizeof *from), *to = ambi_alloc(NULL, count * sizeof *to);
    unsigned char *from_bytes = (unsigned char *)from, *to_bytes = (unsigned char *)to;
    bool *flags = ambi_alloc(NULL, count);
    size_t faults = 0, words = 0, bytes = 0, expected = count - count / 1000;
    ambi_for_each(NULL, count, scramble, from);
    ambi_for_each(NULL, count, flag_most, flags);
    ambi_compact(NULL, to, from, flags, count, &words);
    ambi_for_each(NULL, expected, check_words, to, &faults);
    ambi_compact(NULL, to_bytes, from_bytes, flags, count, &bytes);
    ambi_for_each(NULL, expected, check_bytes, to_bytes, from_bytes, &faults);
    ambi_free(NULL, from);
    ambi_free(NULL, to);
    ambi_free(NULL, flags);
    return faults + (words != expected) + (bytes != expected);
}

/* `faults` needs `bytes_each` for an element, its scratch included. */
static void check_up_to(int last_power, size_t bytes_each, size_t (*faults)(size_t count), const char *name) {
    ck_assert_uint_eq(faults(30011), 0);
    ASSERT_OK(ambi_sync(NULL));
    for (int power = 31; power <= last_power && ambi_device_properties(NULL)->is_gpu; power++) {
        size_t count = ((size_t)1 << power) + 9000001, free_bytes = 0;
        ASSERT_OK(ambi_device_memory(NULL, &free_bytes, NULL));
        bool fits = count * bytes_each < free_bytes / 10 * 9;
        fprintf(stderr, "%s of %zu: %s\n", name, count, fits ? "running" : "skipped for lack of memory");
        if (fits) ck_assert_uint_eq(faults(count), 0);
        ASSERT_OK(ambi_sync(NULL));
    }
}

TEST(huge_integer_scans) { check_up_to(32, 4, scan_integers, "integer scan"); }
END_TEST

TEST(huge_float_scans) { check_up_to(32, 4, scan_reals, "float scan"); }
END_TEST

TEST(huge_sorts) { check_up_to(32, 8, sort_keys, "sort"); }
END_TEST

TEST(huge_sorts_of_pairs) { check_up_to(31, 16, sort_pairs, "sort of pairs"); }
END_TEST

TEST(huge_compactions) { check_up_to(32, 9, compact, "compaction"); }
END_TEST
