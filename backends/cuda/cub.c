/* The algorithm slots: they find scratch for the layer over CUB, and call it. */
#include "algorithm.h"
#include "objects.h"

typedef struct request {
    int (*call)(const struct request *r, void *scratch, size_t *scratch_bytes, CUstream stream);
    void *to, *values;
    const void *from;
    const unsigned char *flags;
    size_t count, size, *kept;
    ambi_number_type type;
    bool inclusive;
} request;

/* The runtime's codes are the driver's, where both have one. */
static ambi_status check(int code) {
    if (code == 0) return AMBI_OK;
    ambi_status status = ambi_cuda_fail((CUresult)code, "CUB");
    return ambi_cuda_services->fail(
        status, code, "%s (CUDA error %d, from CUB)%s", ambi_cuda_cub_error(code), code,
        code == CUDA_ERROR_NO_BINARY_FOR_GPU ? "; build ambi with this GPU in --with-cuda-arch" : "");
}

static ambi_status run(ambi_backend_stream *stream, const request *r) {
    ENTER_STREAM(stream);
    size_t bytes = 0;
    block *scratch = NULL;
    AMBI_TRY(check(r->call(r, NULL, &bytes, stream->handle)));
    AMBI_TRY(ambi_cuda_scratch_take(stream, bytes, &scratch));
    ambi_cuda_range_push(ambi_cuda_services->call_name());
    ambi_status status = check(r->call(r, scratch->pointer, &bytes, stream->handle));
    ambi_cuda_range_pop();
    ambi_cuda_pool_put_after(stream, scratch);
    return status;
}

static int call_scan(const request *r, void *scratch, size_t *bytes, CUstream stream) {
    return ambi_cuda_cub_scan(scratch, bytes, stream, r->to, r->from, r->count, r->type, r->inclusive);
}

static int call_sort(const request *r, void *scratch, size_t *bytes, CUstream stream) {
    return ambi_cuda_cub_sort(scratch, bytes, stream, r->to, r->type, r->values, r->size, r->count);
}

static int call_compact(const request *r, void *scratch, size_t *bytes, CUstream stream) {
    return ambi_cuda_cub_compact(scratch, bytes, stream, r->to, r->from, r->size, r->flags, r->count, r->kept);
}

ambi_status ambi_cuda_scan(ambi_backend_stream *stream, void *to, const void *from, size_t count, ambi_number_type type,
                           bool inclusive) {
    return run(
        stream,
        &(request){.call = call_scan, .to = to, .from = from, .count = count, .type = type, .inclusive = inclusive});
}

ambi_status ambi_cuda_sort(ambi_backend_stream *stream, void *keys, ambi_number_type type, void *values,
                           size_t value_size, size_t count) {
    return run(
        stream,
        &(request){.call = call_sort, .to = keys, .type = type, .values = values, .size = value_size, .count = count});
}

ambi_status ambi_cuda_compact(ambi_backend_stream *stream, void *to, const void *from, size_t size,
                              const unsigned char *flags, size_t count, size_t *kept) {
    return run(
        stream,
        &(request){
            .call = call_compact, .to = to, .from = from, .size = size, .flags = flags, .count = count, .kept = kept});
}
