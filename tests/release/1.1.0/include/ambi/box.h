/* Moving a box of a 2-D or 3-D array in one call, as halos and output need.
 *
 * Each call sets to[index] = from[index] for every index in `box`. An array holds the indices of its range, with the
 * last axis contiguous, and its pointer is to the first of them. Elements have `size` bytes. The three ranges have one
 * rank, and the box lies within the other two, unless it is empty; an empty box accepts null.
 *
 *     const ambi_range grid = ambi_range2(-1, ny + 1, -1, nx + 1), column = ambi_range2(0, ny, 0, 1);
 *     ambi_download_box(NULL, buffer, column, u, grid, column, sizeof *u);
 *
 * The two sides may be in one array, if they share no byte. In all else each call is as its namesake in ambi/memory.h.
 */
#ifndef AMBI_BOX_H
#define AMBI_BOX_H

#include <ambi/error.h>
#include <ambi/range.h>

AMBI_BEGIN_DECLARATIONS_

AMBI_API ambi_status ambi_copy_box(ambi_stream *stream, void *to, ambi_range to_range, const void *from,
                                   ambi_range from_range, ambi_range box, size_t size);

AMBI_API ambi_status ambi_upload_box(ambi_stream *stream, void *to, ambi_range to_range, const void *host,
                                     ambi_range from_range, ambi_range box, size_t size);
AMBI_API ambi_status ambi_download_box(ambi_stream *stream, void *host, ambi_range to_range, const void *from,
                                       ambi_range from_range, ambi_range box, size_t size);

/* Only the box's part of `host` is the stream's until a wait. */
AMBI_API ambi_status ambi_upload_box_async(ambi_stream *stream, void *to, ambi_range to_range, const void *host,
                                           ambi_range from_range, ambi_range box, size_t size);
AMBI_API ambi_status ambi_download_box_async(ambi_stream *stream, void *host, ambi_range to_range, const void *from,
                                             ambi_range from_range, ambi_range box, size_t size);

AMBI_END_DECLARATIONS_

#define ambi_copy_box(...) AMBI_HERE_(ambi_copy_box(__VA_ARGS__))
#define ambi_upload_box(...) AMBI_HERE_(ambi_upload_box(__VA_ARGS__))
#define ambi_download_box(...) AMBI_HERE_(ambi_download_box(__VA_ARGS__))
#define ambi_upload_box_async(...) AMBI_HERE_(ambi_upload_box_async(__VA_ARGS__))
#define ambi_download_box_async(...) AMBI_HERE_(ambi_download_box_async(__VA_ARGS__))

#endif
