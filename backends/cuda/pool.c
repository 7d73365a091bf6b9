/* A device's freed memory, kept for reuse. */
#include "objects.h"

#include <stdlib.h>

enum {
    GRAIN = 2 << 20,        /* The driver rounds larger allocations up to this anyway. */
    HOST_LIMIT = 128 << 20, /* Of pinned memory, and of managed. */
    MAX_AHEAD = 2           /* Busy blocks of one size that a stream may leave before its next allocation waits. */
};

void ambi_cuda_pool_start(pool *self, size_t total_memory) {
    pthread_mutex_init(&self->lock, NULL);
    self->limit[BLOCK_DEVICE] = total_memory / 4; /* Other libraries cannot ask for it back. */
    self->limit[BLOCK_PINNED] = self->limit[BLOCK_MANAGED] = HOST_LIMIT;
}

static int highest_bit(size_t value) { return 63 - __builtin_clzll(value); }

/* Small sizes come in eight classes to a power of two. */
static size_t capacity_for(size_t bytes) {
    if (bytes <= 512) return 512;
    size_t step = bytes > GRAIN ? GRAIN : (size_t)1 << highest_bit(bytes) >> 3;
    return (bytes + step - 1) / step * step;
}

/* After a fault or at exit the driver refuses, and that is as good. */
static void destroy(block *self) {
    if (self->kind == BLOCK_PINNED)
        CU(MemFreeHost, self->pointer);
    else
        CU(MemFree, ambi_cuda_address(self->pointer));
    if (self->freed) CU(EventDestroy, self->freed);
    free(self);
}

static void destroy_list(block *first) {
    for (block *each = first, *next = NULL; each; each = next) {
        next = each->next;
        if (each->user) CU(EventSynchronize, each->freed);
        destroy(each);
    }
}

void ambi_cuda_pool_trim(pool *self) {
    for (int kind = 0; kind < BLOCK_KINDS; kind++) {
        for (int bin = 0; bin < 64; bin++) {
            pthread_mutex_lock(&self->lock);
            block *first = self->bins[kind][bin];
            self->bins[kind][bin] = NULL;
            for (const block *each = first; each; each = each->next) self->kept[kind] -= each->capacity;
            pthread_mutex_unlock(&self->lock);
            destroy_list(first);
        }
    }
}

size_t ambi_cuda_pool_kept(pool *self) {
    pthread_mutex_lock(&self->lock);
    size_t kept = self->kept[BLOCK_DEVICE];
    pthread_mutex_unlock(&self->lock);
    return kept;
}

static CUresult allocate(block *self) {
    if (self->kind == BLOCK_PINNED)
        return CU(MemHostAlloc, &self->pointer, self->capacity, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr address = 0;
    CUresult result = self->kind == BLOCK_MANAGED ? CU(MemAllocManaged, &address, self->capacity, CU_MEM_ATTACH_GLOBAL)
                                                  : CU(MemAlloc, &address, self->capacity);
    self->pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    return result;
}

static ambi_status explain_shortage(const ambi_backend_device *device, block_kind kind, size_t bytes) {
    size_t unused = 0, total = 0;
    if (kind != BLOCK_DEVICE || CU(MemGetInfo, &unused, &total) != CUDA_SUCCESS)
        return ambi_cuda_services->fail(AMBI_ERROR_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, "no room for %zu bytes",
                                        bytes);
    return ambi_cuda_services->fail(AMBI_ERROR_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY,
                                    "no room for %zu bytes; cuda:%d has %zu free of %zu", bytes, device->ordinal,
                                    unused, total);
}

static ambi_status create(ambi_backend_device *device, block_kind kind, size_t bytes, block **made) {
    block *self = malloc(sizeof *self);
    if (!self) return NO_HOST_MEMORY();
    *self = (block){.capacity = capacity_for(bytes), .kind = kind};
    CUresult result = allocate(self);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        ambi_cuda_pool_trim(&device->pool);
        result = allocate(self);
    }
    if (result == CUDA_SUCCESS) {
        *made = self;
        return AMBI_OK;
    }
    free(self);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return explain_shortage(device, kind, bytes);
    return ambi_cuda_fail(result, kind == BLOCK_PINNED ? "cuMemHostAlloc" : "cuMemAlloc");
}

/* The link to a block that fits: an idle one, else the oldest of this stream's if it has `patience` of them; or null.
 */
static block **find(block **link, size_t capacity, uint64_t user, int patience) {
    block **own = NULL;
    int own_count = 0;
    for (; *link; link = &(*link)->next) {
        block *each = *link;
        if (each->capacity < capacity || each->capacity - capacity > capacity / 8) continue;
        if (each->user == user && patience == 0) return link;
        if (each->user && CU(EventQuery, each->freed) == CUDA_SUCCESS) each->user = 0;
        if (!each->user) return link;
        if (each->user == user) {
            own = link;
            own_count++;
        }
    }
    return own_count >= patience ? own : NULL;
}

static ambi_status take(ambi_backend_stream *stream, block_kind kind, size_t bytes, int patience, block **taken) {
    pool *self = &stream->device->pool;
    size_t capacity = capacity_for(bytes);
    pthread_mutex_lock(&self->lock);
    block **link = find(&self->bins[kind][highest_bit(capacity)], capacity, stream->serial, patience);
    block *found = link ? *link : NULL;
    if (found) {
        *link = found->next;
        self->kept[kind] -= found->capacity;
    }
    pthread_mutex_unlock(&self->lock);
    if (!found) return create(stream->device, kind, bytes, taken);

    ambi_status status = found->user && patience ? CU_STATUS(EventSynchronize, found->freed) : AMBI_OK;
    if (status == AMBI_OK)
        *taken = found;
    else
        destroy(found);
    return status;
}

ambi_status ambi_cuda_pool_take(ambi_backend_stream *stream, block_kind kind, size_t bytes, block **taken) {
    return take(stream, kind, bytes, MAX_AHEAD, taken);
}

ambi_status ambi_cuda_scratch_take(ambi_backend_stream *stream, size_t bytes, block **taken) {
    return take(stream, BLOCK_DEVICE, bytes, 0, taken);
}

/* Unlinks blocks of a kind, the largest first, until `room` more bytes are within the limit. */
static block *make_room(pool *self, block_kind kind, size_t room) {
    block *evicted = NULL;
    for (int bin = 63; bin >= 0 && self->kept[kind] + room > self->limit[kind];) {
        block *each = self->bins[kind][bin];
        if (!each) {
            bin--;
            continue;
        }
        self->bins[kind][bin] = each->next;
        self->kept[kind] -= each->capacity;
        each->next = evicted;
        evicted = each;
    }
    return evicted;
}

static void keep(pool *self, block *freed) {
    freed->next = NULL;
    if (freed->capacity > self->limit[freed->kind]) {
        destroy_list(freed);
        return;
    }
    pthread_mutex_lock(&self->lock);
    block *evicted = make_room(self, freed->kind, freed->capacity);
    block **bin = &self->bins[freed->kind][highest_bit(freed->capacity)];
    freed->next = *bin;
    *bin = freed;
    self->kept[freed->kind] += freed->capacity;
    pthread_mutex_unlock(&self->lock);
    destroy_list(evicted);
}

void ambi_cuda_pool_put(pool *self, block *idle) {
    idle->user = 0;
    keep(self, idle);
}

void ambi_cuda_pool_put_after(ambi_backend_stream *stream, block *used) {
    if (stream->is_capturing) {
        used->next = stream->held;
        stream->held = used;
    } else if (ambi_cuda_is_elsewhere(stream) ? ambi_cuda_driver.CtxSynchronize() == CUDA_SUCCESS
                                              : CU(StreamQuery, stream->handle) == CUDA_SUCCESS) {
        ambi_cuda_pool_put(&stream->device->pool, used);
    } else if ((used->freed || CU(EventCreate, &used->freed, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS) &&
               CU(EventRecord, used->freed, stream->handle) == CUDA_SUCCESS) {
        used->user = stream->serial;
        keep(&stream->device->pool, used);
    } else {
        CU(StreamSynchronize, stream->handle);
        destroy(used);
    }
}
