/* A stable radix sort, a byte at a time from the lowest.
 *
 * A pass counts each block's digits, turns the counts into places, and scatters between the array and one copy of it.
 * Bytes in which all keys agree are skipped. The kernels decide that, so the host need not wait. */
#include "fallback.h"

#include <ambi/kernel.h>
#include <ambi/memory.h>

/* clang-format off */
AMBI_SHARED(
    enum { DIGITS = 256, BATCH = 16 };

    typedef struct pairs { void *keys, *values; } pairs;

    typedef struct sorting {
        pairs given, spare;
        size_t count, block_length;
        size_t key_size, value_size;
        bool is_signed, is_real;
    } sorting;

    /* Sizes are constants wherever these are inlined, so each pair of sizes gets loops of its own. */
    static inline uint64_t load(const void *array, size_t i, size_t size) {
        return size == 4 ? ((const uint32_t *)array)[i] : size == 8 ? ((const uint64_t *)array)[i] : 0;
    }

    static inline void store(void *array, size_t i, size_t size, uint64_t value) {
        if (size == 4) ((uint32_t *)array)[i] = (uint32_t)value;
        if (size == 8) ((uint64_t *)array)[i] = value;
    }

    /* An unsigned number whose low `size` bytes sort as the key does. The subtraction wraps the NaNs below minus
     * infinity round to the top. */
    static inline uint64_t rank(sorting s, uint64_t key, size_t size) {
        const uint64_t sign = (uint64_t)1 << (8 * size - 1), nans = ((uint64_t)1 << (size == 4 ? 23 : 52)) - 1;
        if (!s.is_real) return key ^ (s.is_signed ? sign : 0);
        const uint64_t flips = -(uint64_t)(key > sign);
        return ((key | sign) ^ flips) - nans;
    }

    static inline size_t digit(sorting s, uint64_t key, size_t size, size_t pass) {
        return rank(s, key, size) >> 8 * pass & (DIGITS - 1);
    }

    static inline size_t block_end(sorting s, size_t block) { return ambi_min((block + 1) * s.block_length, s.count); }

    /* `varying` has the bits in which some ranks differ. */
    static inline uint64_t no_bits(void) { return 0; }
    static inline uint64_t either(uint64_t a, uint64_t b) { return a | b; }
    static inline bool is_skipped(uint64_t varying, size_t pass) { return (varying >> 8 * pass & (DIGITS - 1)) == 0; }

    static inline bool starts_in_spare(uint64_t varying, size_t pass) {
        bool in_spare = false;
        for (size_t earlier = 0; earlier < pass; earlier++)
            if (!is_skipped(varying, earlier)) in_spare = !in_spare;
        return in_spare;
    }

    static inline uint64_t find_varying(sorting s, size_t block, size_t size) {
        const uint64_t first = rank(s, load(s.given.keys, 0, size), size);
        uint64_t bits = 0;
        for (size_t i = block * s.block_length, end = block_end(s, block); i < end; i++)
            bits |= rank(s, load(s.given.keys, i, size), size) ^ first;
        return bits;
    }

    /* Two tallies halve the wait for the last increment when neighbours share a digit. */
    static inline void count_digits(sorting s, size_t block, const void *keys, size_t pass, size_t *counts,
                                    size_t size) {
        size_t even[DIGITS] = {0}, odd[DIGITS] = {0}, i = block * s.block_length;
        const size_t end = block_end(s, block);
        for (; i + 1 < end; i += 2) {
            even[digit(s, load(keys, i, size), size, pass)]++;
            odd[digit(s, load(keys, i + 1, size), size, pass)]++;
        }
        if (i < end) even[digit(s, load(keys, i, size), size, pass)]++;
        for (size_t d = 0; d < DIGITS; d++) counts[d] = even[d] + odd[d];
    }

    /* Each digit's elements gather in a batch, which is written when it fills. Writing them singly would keep hundreds
     * of cache lines and pages in use, which for regular keys all fight over the same cache sets. */
    typedef union batches { uint32_t narrow[DIGITS * BATCH]; uint64_t wide[DIGITS * BATCH]; } batches;

    static inline void *slots(batches *b, size_t size) { return size == 4 ? (void *)b->narrow : (void *)b->wide; }

    static inline void write_batch(void *to, batches *b, size_t d, size_t first, size_t end, size_t size) {
        if (end - first == BATCH)
            for (size_t k = 0; k < BATCH; k++) store(to, first + k, size, load(slots(b, size), d * BATCH + k, size));
        else
            for (size_t i = first; i < end; i++) store(to, i, size, load(slots(b, size), d * BATCH + i % BATCH, size));
    }

    static inline void scatter(sorting s, size_t block, pairs to, pairs from, size_t pass, const size_t *places,
                               batches *keys, batches *values, size_t key_size, size_t value_size) {
        size_t next[DIGITS];
        for (size_t d = 0; d < DIGITS; d++) next[d] = places[d];
        for (size_t i = block * s.block_length, end = block_end(s, block); i < end; i++) {
            const uint64_t key = load(from.keys, i, key_size);
            const size_t d = digit(s, key, key_size, pass), at = next[d]++;
            store(slots(keys, key_size), d * BATCH + at % BATCH, key_size, key);
            store(slots(values, value_size), d * BATCH + at % BATCH, value_size, load(from.values, i, value_size));
            if (at % BATCH != BATCH - 1) continue;
            const size_t first = ambi_max(at + 1 - BATCH, places[d]);
            write_batch(to.keys, keys, d, first, at + 1, key_size);
            write_batch(to.values, values, d, first, at + 1, value_size);
        }
        for (size_t d = 0; d < DIGITS; d++) {
            const size_t first = ambi_max(next[d] - next[d] % BATCH, places[d]);
            write_batch(to.keys, keys, d, first, next[d], key_size);
            write_batch(to.values, values, d, first, next[d], value_size);
        }
    }

    static inline void copy_block(sorting s, size_t block, void *to, const void *from, size_t size) {
        for (size_t i = block * s.block_length, end = block_end(s, block); i < end; i++)
            store(to, i, size, load(from, i, size));
    }
)

AMBI_KERNEL(sort_survey, (size_t block), (sorting s, AMBI_COMBINE(uint64_t, varying, no_bits, either)), {
    *varying = either(*varying, s.key_size == 4 ? find_varying(s, block, 4) : find_varying(s, block, 8));
})

/* `table` has a row of DIGITS for each block: first counts, then places. */
AMBI_KERNEL(sort_count, (size_t block), (sorting s, size_t pass, const uint64_t *varying, size_t *table), {
    if (is_skipped(*varying, pass)) return;
    const void *keys = starts_in_spare(*varying, pass) ? s.spare.keys : s.given.keys;
    if (s.key_size == 4)
        count_digits(s, block, keys, pass, table + block * DIGITS, 4);
    else
        count_digits(s, block, keys, pass, table + block * DIGITS, 8);
})

AMBI_KERNEL(sort_place, (int once), (size_t blocks, size_t pass, const uint64_t *varying, size_t *table), {
    if (is_skipped(*varying, pass)) return;
    size_t next[DIGITS] = {0}, total = 0;
    for (size_t block = 0; block < blocks; block++)
        for (size_t d = 0; d < DIGITS; d++) next[d] += table[block * DIGITS + d];
    for (size_t d = 0; d < DIGITS; d++) {
        total += next[d];
        next[d] = total - next[d];
    }
    for (size_t block = 0; block < blocks; block++)
        for (size_t d = 0; d < DIGITS; d++) {
            const size_t count = table[block * DIGITS + d];
            table[block * DIGITS + d] = next[d];
            next[d] += count;
        }
})

AMBI_KERNEL(sort_scatter, (size_t block), (sorting s, size_t pass, const uint64_t *varying, const size_t *table), {
    if (is_skipped(*varying, pass)) return;
    const bool back = starts_in_spare(*varying, pass);
    const pairs to = back ? s.given : s.spare, from = back ? s.spare : s.given;
    const size_t *places = table + block * DIGITS;
    batches keys, values;
    if (s.key_size == 4 && s.value_size == 0) scatter(s, block, to, from, pass, places, &keys, &values, 4, 0);
    if (s.key_size == 4 && s.value_size == 4) scatter(s, block, to, from, pass, places, &keys, &values, 4, 4);
    if (s.key_size == 4 && s.value_size == 8) scatter(s, block, to, from, pass, places, &keys, &values, 4, 8);
    if (s.key_size == 8 && s.value_size == 0) scatter(s, block, to, from, pass, places, &keys, &values, 8, 0);
    if (s.key_size == 8 && s.value_size == 4) scatter(s, block, to, from, pass, places, &keys, &values, 8, 4);
    if (s.key_size == 8 && s.value_size == 8) scatter(s, block, to, from, pass, places, &keys, &values, 8, 8);
})

AMBI_KERNEL(sort_finish, (size_t block), (sorting s, const uint64_t *varying), {
    if (!starts_in_spare(*varying, s.key_size)) return;
    copy_block(s, block, s.given.keys, s.spare.keys, s.key_size);
    copy_block(s, block, s.given.values, s.spare.values, s.value_size);
})
/* clang-format on */

static ambi_status sort(ambi_stream *stream, sorting s, size_t blocks, uint64_t *varying, size_t *table) {
    const ambi_range each_block = ambi_dynamic(ambi_range_unsigned_(blocks), 1);
    AMBI_TRY(ambi_fill(stream, varying, 0, sizeof *varying));
    AMBI_TRY(ambi_for_each(stream, each_block, sort_survey, s, varying));
    for (size_t pass = 0; pass < s.key_size; pass++) {
        AMBI_TRY(ambi_for_each(stream, each_block, sort_count, s, pass, varying, table));
        AMBI_TRY(ambi_for_each(stream, 1, sort_place, blocks, pass, varying, table));
        AMBI_TRY(ambi_for_each(stream, each_block, sort_scatter, s, pass, varying, table));
    }
    return ambi_for_each(stream, each_block, sort_finish, s, varying);
}

static size_t padded(size_t bytes) { return ambi_divide_up(bytes, AMBI_ALIGNMENT) * AMBI_ALIGNMENT; }

ambi_status ambi_fallback_sort(ambi_stream *stream, const sort_request *r) {
    sorting s = {.given = {r->keys, r->values},
                 .count = r->count,
                 .block_length = ambi_block_length(stream, r->count),
                 .key_size = ambi_number_size(r->type),
                 .value_size = r->value_size,
                 .is_signed = r->type == AMBI_NUMBER_I32 || r->type == AMBI_NUMBER_I64,
                 .is_real = r->type == AMBI_NUMBER_F32 || r->type == AMBI_NUMBER_F64};
    size_t blocks = ambi_divide_up(s.count, s.block_length);
    size_t values_at = padded(s.count * s.key_size), table_at = values_at + padded(s.count * s.value_size);
    size_t varying_at = table_at + blocks * DIGITS * sizeof(size_t);
    void *scratch = NULL;
    AMBI_TRY(ambi_scratch(stream, varying_at + sizeof(uint64_t), &scratch));
    char *bytes = scratch;
    s.spare = (pairs){bytes, bytes + values_at};
    ambi_status status = sort(stream, s, blocks, (void *)(bytes + varying_at), (void *)(bytes + table_at));
    ambi_scratch_free(stream, scratch);
    return status;
}
