/* Allocating, filling and moving memory.
 *
 * Pointers into the middle of an allocation are fine, and so is device memory that another library allocated. A call
 * that would run past the end of one of ambi's allocations is refused before a byte moves. Zero bytes accept null.
 * A stream's mark is its sticky error, as in ambi/error.h. */
#ifndef AMBI_MEMORY_H
#define AMBI_MEMORY_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

enum { AMBI_ALIGNMENT = 256 };

/* Device memory, ready for any stream of the device. Zero bytes give a pointer that can be freed. */
AMBI_API void *ambi_alloc(ambi_stream *stream, size_t bytes);

/* The same, but running out of memory is just null: no message, no mark. */
AMBI_API void *ambi_try_alloc(ambi_stream *stream, size_t bytes);

AMBI_API void *ambi_alloc_pinned(ambi_stream *stream, size_t bytes);  /* Host memory for asynchronous transfers. */
AMBI_API void *ambi_alloc_managed(ambi_stream *stream, size_t bytes); /* Both sides may touch it, in turn. */
AMBI_API void *ambi_clone(ambi_stream *stream, const void *host, size_t bytes); /* Allocates and uploads. */

/* Frees any of the above after the work on `stream`, and on its own device if that is another. Null does nothing. A
 * marked stream frees too, and returns AMBI_OK. */
AMBI_API ambi_status ambi_free(ambi_stream *stream, const void *pointer);

typedef enum ambi_direction {
    AMBI_IN = 1,  /* The device does not write it. */
    AMBI_OUT = 2, /* It starts indeterminate. */
    AMBI_INOUT = 3
} ambi_direction;

/* Lends a host array to the device: copies on a GPU, the same memory on the CPU. The host leaves it alone until
 * ambi_unmap, which waits, and always releases. If it overlaps a live mapping and either is written, the CPU copies
 * too. */
AMBI_API void *ambi_map(ambi_stream *stream, const void *host, size_t bytes, ambi_direction direction);
AMBI_API ambi_status ambi_unmap(ambi_stream *stream, const void *pointer);

AMBI_API ambi_status ambi_fill(ambi_stream *stream, void *to, int byte, size_t bytes);

/* `count` copies of the `size` bytes at `value`, which is host memory and is read before the call returns. */
AMBI_API ambi_status ambi_fill_value(ambi_stream *stream, void *to, const void *value, size_t size, size_t count);

/* Device to device, without overlap. If either side is another device's, the copy comes after that device's default
 * stream, inherits its mark, and has finished when the call returns. */
AMBI_API ambi_status ambi_copy(ambi_stream *stream, void *to, const void *from, size_t bytes);

/* An upload returns once `host` may be reused; a download, once the data is there. */
AMBI_API ambi_status ambi_upload(ambi_stream *stream, void *to, const void *host, size_t bytes);
AMBI_API ambi_status ambi_download(ambi_stream *stream, void *host, const void *from, size_t bytes);

/* `host` is the stream's until a wait. Only pinned memory is sure to overlap with other work. */
AMBI_API ambi_status ambi_upload_async(ambi_stream *stream, void *to, const void *host, size_t bytes);
AMBI_API ambi_status ambi_download_async(ambi_stream *stream, void *host, const void *from, size_t bytes);

AMBI_END_DECLARATIONS_

#define ambi_alloc(...) AMBI_HERE_(ambi_alloc(__VA_ARGS__))
#define ambi_try_alloc(...) AMBI_HERE_(ambi_try_alloc(__VA_ARGS__))
#define ambi_alloc_pinned(...) AMBI_HERE_(ambi_alloc_pinned(__VA_ARGS__))
#define ambi_alloc_managed(...) AMBI_HERE_(ambi_alloc_managed(__VA_ARGS__))
#define ambi_clone(...) AMBI_HERE_(ambi_clone(__VA_ARGS__))
#define ambi_free(...) AMBI_HERE_(ambi_free(__VA_ARGS__))
#define ambi_map(...) AMBI_HERE_(ambi_map(__VA_ARGS__))
#define ambi_unmap(...) AMBI_HERE_(ambi_unmap(__VA_ARGS__))
#define ambi_fill(...) AMBI_HERE_(ambi_fill(__VA_ARGS__))
#define ambi_fill_value(...) AMBI_HERE_(ambi_fill_value(__VA_ARGS__))
#define ambi_copy(...) AMBI_HERE_(ambi_copy(__VA_ARGS__))
#define ambi_upload(...) AMBI_HERE_(ambi_upload(__VA_ARGS__))
#define ambi_download(...) AMBI_HERE_(ambi_download(__VA_ARGS__))
#define ambi_upload_async(...) AMBI_HERE_(ambi_upload_async(__VA_ARGS__))
#define ambi_download_async(...) AMBI_HERE_(ambi_download_async(__VA_ARGS__))

#endif
