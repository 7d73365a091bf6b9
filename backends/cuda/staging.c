/* Large transfers of pageable memory. The driver passes them through pinned memory with one thread, at a fraction of
 * what the bus carries. Here several threads do, each filling one of its two buffers while the other is on the bus. */
#include "objects.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFER_BYTES = 2 << 20, /* With MAX_STAGERS, 64 MiB at most. */
    MIN_PIECE_BYTES = 256 << 10,
    BYTES_A_THREAD = 2 << 20,
    MIN_BYTES = 8 << 20
};

/* One transfer at a time has the buffers, which serve every device. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *buffers[MAX_STAGERS];

typedef struct transfer {
    ambi_backend_stream *stream;
    char *to;
    const char *from;
    size_t bytes, piece;
    bool upload;
    atomic_size_t next;
    _Atomic(CUresult) result;
} transfer;

typedef struct stager {
    transfer *job;
    char *buffer;
    const CUevent *events;
    pthread_t thread;
} stager;

typedef struct piece {
    size_t offset, bytes;
} piece;

static piece claim(transfer *job) {
    size_t offset = atomic_fetch_add(&job->next, job->piece);
    if (offset >= job->bytes || atomic_load(&job->result) != CUDA_SUCCESS) return (piece){0, 0};
    return (piece){offset, job->bytes - offset < job->piece ? job->bytes - offset : job->piece};
}

static CUresult send(const stager *self, int side, void *to, const void *from, size_t bytes) {
    CUstream stream = self->job->stream->handle;
    CUresult result = CU(MemcpyAsync, ambi_cuda_address(to), ambi_cuda_address(from), bytes, stream);
    return result == CUDA_SUCCESS ? CU(EventRecord, self->events[side], stream) : result;
}

static CUresult upload_pieces(const stager *self) {
    transfer *job = self->job;
    for (int side = 0;; side ^= 1) {
        piece p = claim(job);
        if (!p.bytes) return CUDA_SUCCESS;
        char *buffer = self->buffer + (size_t)side * BUFFER_BYTES;
        CUresult result = CU(EventSynchronize, self->events[side]);
        if (result != CUDA_SUCCESS) return result;
        memcpy(buffer, job->from + p.offset, p.bytes);
        result = send(self, side, job->to + p.offset, buffer, p.bytes);
        if (result != CUDA_SUCCESS) return result;
    }
}

static CUresult download_pieces(const stager *self) {
    transfer *job = self->job;
    piece coming = {0, 0};
    for (int side = 0;; side ^= 1) {
        piece next = claim(job);
        CUresult result = CUDA_SUCCESS;
        if (next.bytes)
            result = send(self, side, self->buffer + (size_t)side * BUFFER_BYTES, job->from + next.offset, next.bytes);
        if (result == CUDA_SUCCESS && coming.bytes) result = CU(EventSynchronize, self->events[side ^ 1]);
        if (result != CUDA_SUCCESS) return result;
        memcpy(job->to + coming.offset, self->buffer + (size_t)(side ^ 1) * BUFFER_BYTES, coming.bytes);
        if (!next.bytes) return CUDA_SUCCESS;
        coming = next;
    }
}

static void *run(void *argument) {
    const stager *self = argument;
    SCOPE(scope, self->job->stream->device->context);
    CUresult result = scope.result;
    if (result == CUDA_SUCCESS) result = self->job->upload ? upload_pieces(self) : download_pieces(self);
    if (result != CUDA_SUCCESS) atomic_store(&self->job->result, result);
    return NULL;
}

static bool equip(ambi_backend_device *device, int index) {
    if (!buffers[index] &&
        CU(MemHostAlloc, (void **)&buffers[index], 2 * (size_t)BUFFER_BYTES, CU_MEMHOSTALLOC_PORTABLE) != CUDA_SUCCESS)
        return false;
    for (int side = 0; side < 2; side++)
        if (!device->staged[index][side] &&
            CU(EventCreate, &device->staged[index][side], CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
            return false;
    return true;
}

/* The caller is the first stager. Pieces are claimed as they go, so it does not matter if a thread fails to start. */
static CUresult run_all(transfer *job, int count) {
    stager stagers[MAX_STAGERS];
    for (int s = 0; s < count; s++)
        stagers[s] = (stager){.job = job, .buffer = buffers[s], .events = job->stream->device->staged[s]};
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int started = 1;
    while (started < count && pthread_create(&stagers[started].thread, NULL, run, &stagers[started]) == 0) started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    run(&stagers[0]);
    while (--started > 0) pthread_join(stagers[started].thread, NULL);
    CUresult result = CU(StreamSynchronize, job->stream->handle);
    return atomic_load(&job->result) != CUDA_SUCCESS ? atomic_load(&job->result) : result;
}

static int stagers_for(size_t bytes) {
    cpu_set_t allowed;
    int cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? ambi_cuda_services->core_share(CPU_COUNT(&allowed)) : 1;
    int most = getenv("X_STAGERS") ? atoi(getenv("X_STAGERS")) : 12;
    if (cores > most) cores = most;
    return bytes / BYTES_A_THREAD < (size_t)cores ? (int)(bytes / BYTES_A_THREAD) : cores;
}

ambi_status ambi_cuda_stage(ambi_backend_stream *stream, char *to, const char *from, size_t bytes, bool upload,
                            bool *done) {
    *done = false;
    if (bytes < MIN_BYTES || stream->is_capturing || stream->handle == CU_STREAM_PER_THREAD ||
        ambi_cuda_locate(stream->device, upload ? from : to) != AMBI_MEMORY_HOST)
        return AMBI_OK;
    int wanted = stagers_for(bytes), count = 0;
    if (wanted < 2) return AMBI_OK;
    CU_TRY(StreamSynchronize, stream->handle); /* Earlier work may be writing the host's side. */
    if (pthread_mutex_trylock(&lock) != 0) return AMBI_OK;

    while (count < wanted && equip(stream->device, count)) count++;
    transfer job = {.stream = stream, .to = to, .from = from, .bytes = bytes, .piece = BUFFER_BYTES, .upload = upload};
    while (job.piece > MIN_PIECE_BYTES && job.piece * 8 * (size_t)count > bytes) job.piece /= 2;
    CUresult result = count > 1 ? run_all(&job, count) : CUDA_SUCCESS;
    pthread_mutex_unlock(&lock);
    *done = count > 1;
    return ambi_cuda_check(result, "a staged cuMemcpyAsync");
}
