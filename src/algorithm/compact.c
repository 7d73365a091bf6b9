/* Compaction in two passes: count each block's flags, then copy its elements to their place. */
#include "fallback.h"

#include <ambi/kernel.h>

/* clang-format off */
AMBI_SHARED(
    /* Elements are copied as words: the widest of 8, 4 and 1 bytes that their size and addresses allow. */
    typedef struct copying {
        void *to;
        const void *from;
        const unsigned char *flags;
        size_t word_size, words;
    } copying;

    /* Fills the places from `at` to `end`, starting at element i. An element that is not kept is written too, and then
     * overwritten, which is quicker than a branch that cannot be predicted. */
    static inline void copy_kept(copying c, size_t i, size_t at, size_t end, size_t word_size, size_t words) {
        for (; at < end; i++) {
            const bool keep = c.flags[i];
            for (size_t w = 0; w < words; w++) {
                const size_t to = at * words + w, from = i * words + w;
                if (word_size == 8) ((uint64_t *)c.to)[to] = ((const uint64_t *)c.from)[from];
                if (word_size == 4) ((uint32_t *)c.to)[to] = ((const uint32_t *)c.from)[from];
                if (word_size == 1) ((unsigned char *)c.to)[to] = ((const unsigned char *)c.from)[from];
            }
            at += keep;
        }
    }

    static inline void copy_words(copying c, size_t i, size_t at, size_t end, size_t word_size) {
        if (c.words == 1)
            copy_kept(c, i, at, end, word_size, 1);
        else
            copy_kept(c, i, at, end, word_size, c.words);
    }
)

AMBI_KERNEL(compact_count, (size_t block), (size_t *ends, const unsigned char *flags, size_t length, size_t count), {
    size_t kept = 0;
    for (size_t i = block * length, end = ambi_min(i + length, count); i < end; i++) kept += flags[i] != 0;
    ends[block] = kept;
})

AMBI_KERNEL(compact_place, (int once), (size_t *ends, size_t blocks, size_t *kept), {
    for (size_t block = 1; block < blocks; block++) ends[block] += ends[block - 1];
    *kept = ends[blocks - 1];
})

AMBI_KERNEL(compact_copy, (size_t block), (copying c, const size_t *ends, size_t length), {
    const size_t at = block ? ends[block - 1] : 0;
    if (c.word_size == 8) copy_words(c, block * length, at, ends[block], 8);
    if (c.word_size == 4) copy_words(c, block * length, at, ends[block], 4);
    if (c.word_size == 1) copy_words(c, block * length, at, ends[block], 1);
})
/* clang-format on */

static ambi_status compact(ambi_stream *stream, const compact_request *r, size_t length, size_t blocks, size_t *ends) {
    uintptr_t bits = (uintptr_t)r->to | (uintptr_t)r->from | r->size;
    size_t word_size = bits % 8 == 0 ? 8 : bits % 4 == 0 ? 4 : 1;
    const copying c = {r->to, r->from, r->flags, word_size, r->size / word_size};
    const ambi_range each_block = ambi_dynamic(ambi_range_unsigned_(blocks), 1);
    AMBI_TRY(ambi_for_each(stream, each_block, compact_count, ends, r->flags, length, r->count));
    AMBI_TRY(ambi_for_each(stream, 1, compact_place, ends, blocks, r->kept));
    return ambi_for_each(stream, each_block, compact_copy, c, ends, length);
}

ambi_status ambi_fallback_compact(ambi_stream *stream, const compact_request *request) {
    size_t length = ambi_block_length(stream, request->count), blocks = ambi_divide_up(request->count, length);
    void *scratch = NULL;
    AMBI_TRY(ambi_scratch(stream, blocks * sizeof(size_t), &scratch));
    ambi_status status = compact(stream, request, length, blocks, scratch);
    ambi_scratch_free(stream, scratch);
    return status;
}
