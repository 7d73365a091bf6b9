/* Scanning a slab of tiles at a time. A tile is read twice: for its total, and one slab later, when it is still in its
 * thread's cache and its carries are known, for its results.
 *
 * The order is that of ambi/algorithm.h: a run is 16 elements, a group 16 runs, a tile 16 groups and a span 256 tiles.
 * A piece's carry is the sum of the pieces before it within the next larger one. Runs do not wait for each other, so
 * the processor overlaps their chains of additions. Sums wrap, so the unsigned types serve the signed ones too. */
#include "fallback.h"

#include <ambi/kernel.h>

AMBI_SHARED(enum {RUN = 16, GROUP = 16 * RUN, TILE = 16 * GROUP, SPAN_TILES = 256};)

enum { CACHED_BYTES = 512 << 10 }; /* A thread's share of a slab. */

#define NUMBER uint32_t
#include "scan_typed.h"
#define NUMBER uint64_t
#include "scan_typed.h"
#define NUMBER float
#include "scan_typed.h"
#define NUMBER double
#include "scan_typed.h"

ambi_status ambi_fallback_scan(ambi_stream *stream, const scan_request *request) {
    if (request->type == AMBI_NUMBER_F32) return scan_float(stream, request);
    if (request->type == AMBI_NUMBER_F64) return scan_double(stream, request);
    return (ambi_number_size(request->type) == 4 ? scan_uint32_t : scan_uint64_t)(stream, request);
}
