/* Checking a scan, sort or compaction, and giving it to the backend or to the fallback. */
#include "fallback.h"

#include "core/allocations.h"
#include "core/compile.h"
#include "core/transfer.h"

/* It is in this file so that a static link which needs it has the kernels. */
ambi_kernel *const *ambi_algorithm_kernels_(void) { return ambi_own_kernels(); }

static bool has_algorithms(const ambi_stream *stream) {
    return !stream->table->has_algorithms || stream->table->has_algorithms(stream->device->own);
}

static ambi_status check_type(ambi_number_type type) {
    if ((unsigned)type <= AMBI_NUMBER_F64) return AMBI_OK;
    return ambi_fail(AMBI_ERROR_ARGUMENT, "%d is not an ambi_number_type", (int)type);
}

static ambi_status check_array(ambi_stream *stream, const void *array, size_t count, size_t size, const char *role) {
    if (count > SIZE_MAX / size)
        return ambi_fail_pointer(array, "%s: %zu elements of %zu bytes are more than memory holds", role, count, size);
    return ambi_check_device(stream, array, count * size, role);
}

static ambi_status check_aligned(const void *array, size_t size, const char *role) {
    if ((uintptr_t)array % size == 0) return AMBI_OK;
    return ambi_fail_pointer(array, "%s (%p) must start at a multiple of %zu bytes", role, array, size);
}

static ambi_status check_numbers(ambi_stream *stream, const void *array, size_t count, size_t size, const char *role) {
    AMBI_TRY(check_array(stream, array, count, size, role));
    return check_aligned(array, size, role);
}

typedef ambi_status slot_caller(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                                const void *payload);

static ambi_status submit(ambi_stream *stream, slot_caller *run, const void *request, size_t size) {
    const work item = {.run = run, .kind = WORK_KERNEL, .name = ambi_call_name(), .data = request, .data_size = size};
    return ambi_stream_submit(stream, &item);
}

static ambi_status run_scan(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                            const void *payload) {
    (void)payload;
    const scan_request *r = data;
    return table->scan(stream, r->to, r->from, r->count, r->type, r->inclusive);
}

static ambi_status scan(ambi_stream *stream, const scan_request *r) {
    AMBI_TRY(check_type(r->type));
    if (r->count == 0) return AMBI_OK;
    size_t size = ambi_number_size(r->type), bytes = r->count * size;
    AMBI_TRY(check_numbers(stream, r->to, r->count, size, "the destination"));
    AMBI_TRY(check_numbers(stream, r->from, r->count, size, "the source"));
    if (r->to != r->from) AMBI_TRY(ambi_check_apart(r->to, bytes, r->from, bytes, "the destination and the source"));
    return stream->table->scan && has_algorithms(stream) ? submit(stream, run_scan, r, sizeof *r)
                                                         : ambi_fallback_scan(stream, r);
}

ambi_status ambi_scan_typed(ambi_stream *stream, void *to, const void *from, size_t count, ambi_number_type type,
                            bool inclusive) {
    ambi_status status = ambi_stream_begin(&stream, inclusive ? "ambi_scan_inclusive" : "ambi_scan_exclusive");
    if (status == AMBI_OK) status = scan(stream, &(scan_request){to, from, count, type, inclusive});
    return ambi_stream_end(stream, status);
}

static ambi_status run_sort(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                            const void *payload) {
    (void)payload;
    const sort_request *r = data;
    return table->sort(stream, r->keys, r->type, r->values, r->value_size, r->count);
}

static ambi_status sort(ambi_stream *stream, const sort_request *r) {
    AMBI_TRY(check_type(r->type));
    if (r->value_size != 0 && r->value_size != 4 && r->value_size != 8)
        return ambi_fail(AMBI_ERROR_ARGUMENT, "values have 4 or 8 bytes, not %zu; sort indices, and gather by them",
                         r->value_size);
    if (r->count == 0) return AMBI_OK;
    size_t size = ambi_number_size(r->type);
    AMBI_TRY(check_numbers(stream, r->keys, r->count, size, "the array of keys"));
    if (r->value_size) AMBI_TRY(check_numbers(stream, r->values, r->count, r->value_size, "the array of values"));
    AMBI_TRY(
        ambi_check_apart(r->keys, r->count * size, r->values, r->count * r->value_size, "the keys and the values"));
    return stream->table->sort && has_algorithms(stream) ? submit(stream, run_sort, r, sizeof *r)
                                                         : ambi_fallback_sort(stream, r);
}

ambi_status ambi_sort_typed(ambi_stream *stream, void *keys, void *values, size_t count, ambi_number_type type,
                            size_t value_size) {
    ambi_status status = ambi_stream_begin(&stream, value_size ? "ambi_sort_pairs" : "ambi_sort");
    if (status == AMBI_OK)
        status = sort(stream, &(sort_request){keys, value_size ? values : NULL, count, type, value_size});
    return ambi_stream_end(stream, status);
}

static ambi_status run_compact(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                               const void *payload) {
    (void)payload;
    const compact_request *r = data;
    return table->compact(stream, r->to, r->from, r->size, r->flags, r->count, r->kept);
}

static ambi_status compact_on_device(ambi_stream *stream, const compact_request *r) {
    if (r->count == 0) return ambi_fill(stream, r->kept, 0, sizeof *r->kept);
    return stream->table->compact && has_algorithms(stream) ? submit(stream, run_compact, r, sizeof *r)
                                                            : ambi_fallback_compact(stream, r);
}

static ambi_status compact_and_wait(ambi_stream *stream, compact_request r) {
    AMBI_TRY(ambi_stream_forbid_recording(stream, "wait for the count (one in device memory needs no wait)"));
    size_t *const host = r.kept;
    void *scratch = NULL;
    AMBI_TRY(ambi_scratch(stream, sizeof *host, &scratch));
    r.kept = scratch;
    ambi_status status = compact_on_device(stream, &r);
    if (status == AMBI_OK) status = ambi_transfer_down(stream, host, scratch, sizeof *host, true);
    ambi_scratch_free(stream, scratch);
    return status;
}

/* The flags may lie in the source, since both are only read. */
static ambi_status check_compact_arrays(ambi_stream *stream, const compact_request *r) {
    size_t bytes = r->count * r->size;
    AMBI_TRY(check_array(stream, r->to, r->count, r->size, "the destination"));
    AMBI_TRY(check_array(stream, r->from, r->count, r->size, "the source"));
    AMBI_TRY(check_array(stream, r->flags, r->count, 1, "the array of flags"));
    AMBI_TRY(ambi_check_apart(r->to, bytes, r->from, bytes, "the destination and the source"));
    AMBI_TRY(ambi_check_apart(r->to, bytes, r->flags, r->count, "the destination and the flags"));
    AMBI_TRY(ambi_check_apart(r->kept, sizeof *r->kept, r->to, bytes, "`kept` and the destination"));
    AMBI_TRY(ambi_check_apart(r->kept, sizeof *r->kept, r->from, bytes, "`kept` and the source"));
    return ambi_check_apart(r->kept, sizeof *r->kept, r->flags, r->count, "`kept` and the flags");
}

static ambi_status compact(ambi_stream *stream, const compact_request *r) {
    if (r->size == 0) return ambi_fail(AMBI_ERROR_ARGUMENT, "the elements' size is 0");
    bool on_host = false;
    AMBI_TRY(ambi_check_result(stream, r->kept, sizeof *r->kept, "`kept`", &on_host));
    AMBI_TRY(check_aligned(r->kept, sizeof *r->kept, "`kept`"));
    if (r->count) AMBI_TRY(check_compact_arrays(stream, r));
    return on_host ? compact_and_wait(stream, *r) : compact_on_device(stream, r);
}

ambi_status ambi_compact_sized(ambi_stream *stream, void *to, const void *from, const void *flags, size_t count,
                               size_t *kept, size_t size) {
    ambi_status status = ambi_stream_begin(&stream, "ambi_compact");
    if (status == AMBI_OK) status = compact(stream, &(compact_request){to, from, flags, count, kept, size});
    return ambi_stream_end(stream, status);
}
