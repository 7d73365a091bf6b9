/* Large transfers of pageable memory. The driver passes them through pinned memory with one thread, at a fraction of
 * what the bus carries. Here several threads do, each filling one of its two buffers while the other is on the bus. */
#include "objects.h"

#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>

enum {
    BUFFER_BYTES = 2 << 20, /* With MAX_STAGERS, 60 MiB at most. */
    MIN_PIECE_BYTES = 512 << 10,
    BYTES_A_THREAD = 3 << 20,
    MIN_BYTES = 12 << 20
};

typedef struct transfer {
    ambi_backend_stream *stream;
    char *to;
    const char *from;
    size_t bytes, piece;
    bool upload;
    atomic_size_t next;
    _Atomic(CUresult) result;
    atomic_int working;
} transfer;

/* All but the first have a thread, which lasts for the process: starting one costs as much as moving a megabyte. */
typedef struct stager {
    char *buffer;
    bool has_thread;
    sem_t start;
    transfer *job;
    const CUevent *events;
} stager;

/* One transfer at a time has the stagers, which serve every device. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static stager stagers[MAX_STAGERS];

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

static void run(const stager *self) {
    SCOPE(scope, self->job->stream->device->context);
    CUresult result = scope.result;
    if (result == CUDA_SUCCESS) result = self->job->upload ? upload_pieces(self) : download_pieces(self);
    if (result != CUDA_SUCCESS) atomic_store(&self->job->result, result);
}

static void *serve(void *argument) {
    stager *self = argument;
    for (;;) {
        if (sem_wait(&self->start) != 0) continue;
        run(self);
        atomic_fetch_sub(&self->job->working, 1);
    }
    return NULL;
}

/* The program's signals are not for these threads. */
static bool start_thread(stager *self) {
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    self->has_thread = sem_init(&self->start, 0, 0) == 0 && pthread_create(&thread, NULL, serve, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (self->has_thread) pthread_detach(thread);
    return self->has_thread;
}

static bool equip(ambi_backend_device *device, int index) {
    stager *self = &stagers[index];
    void *buffer = self->buffer;
    if (!buffer && CU(MemHostAlloc, &buffer, 2 * (size_t)BUFFER_BYTES, CU_MEMHOSTALLOC_PORTABLE) != CUDA_SUCCESS)
        return false;
    self->buffer = buffer;
    self->events = device->staged[index];
    for (int side = 0; side < 2; side++)
        if (!self->events[side] &&
            CU(EventCreate, &device->staged[index][side], CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
            return false;
    return index == 0 || self->has_thread || start_thread(self);
}

/* The caller is the first stager. When it runs out of pieces, the others are on their last. */
static CUresult run_all(transfer *job, int count) {
    atomic_store(&job->working, count - 1);
    for (int s = 0; s < count; s++) {
        stagers[s].job = job;
        if (s > 0) sem_post(&stagers[s].start);
    }
    run(&stagers[0]);
    while (atomic_load(&job->working) > 0) sched_yield();
    CUresult result = CU(StreamSynchronize, job->stream->handle);
    return atomic_load(&job->result) != CUDA_SUCCESS ? atomic_load(&job->result) : result;
}

static int stagers_for(size_t bytes) {
    cpu_set_t allowed;
    int cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? ambi_cuda_services->core_share(CPU_COUNT(&allowed)) : 1;
    if (cores > MAX_STAGERS) cores = MAX_STAGERS;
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
