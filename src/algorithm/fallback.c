/* What the algorithms' kernels have in common. */
#include "fallback.h"

#include "core/stream.h"

#include <ambi/range.h>

enum { SHORTEST_BLOCK = 8192, MOST_BLOCKS_A_THREAD = 8 };

ambi_status ambi_scratch(ambi_stream *stream, size_t bytes, void **memory) {
    const char *call = ambi_call_name();
    *memory = ambi_try_alloc(stream, bytes);
    ambi_call_begin(call);
    if (*memory) return AMBI_OK;
    AMBI_TRY(ambi_stream_mark(stream));
    ambi_fail(AMBI_ERROR_OUT_OF_MEMORY, "%s has no room for %zu bytes of scratch memory", stream->device->name, bytes);
    return AMBI_ERROR_OUT_OF_MEMORY;
}

void ambi_scratch_free(ambi_stream *stream, void *memory) {
    const char *call = ambi_call_name();
    ambi_free(stream, memory);
    ambi_call_begin(call);
}

size_t ambi_device_threads(const ambi_stream *stream) {
    int processors = stream->device->properties.processors;
    return processors > 1 ? (size_t)processors : 1;
}

size_t ambi_block_length(const ambi_stream *stream, size_t count) {
    size_t threads = ambi_device_threads(stream), blocks = count / SHORTEST_BLOCK;
    if (blocks > threads) blocks -= blocks % threads;
    if (blocks > MOST_BLOCKS_A_THREAD * threads) blocks = MOST_BLOCKS_A_THREAD * threads;
    return blocks ? ambi_divide_up(count, blocks) : count;
}
