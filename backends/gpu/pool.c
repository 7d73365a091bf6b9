/* A device's freed memory, kept for reuse. */
#include "objects.h"

#include <stdlib.h>

enum {
    GRAIN = 2 << 20,        /* The driver rounds larger allocations up to this anyway. */
    HOST_LIMIT = 128 << 20, /* Of pinned memory, and of managed. */
    SPACED_BYTES = 64 << 10,
    MAX_AHEAD = 2, /* Busy blocks of one size that a stream may leave before its next allocation waits. */
    MAX_LOOKS = 16 /* At the blocks of a bin, for one allocation. */
};

void ambi_gpu_pool_start(pool *self, size_t total_memory) {
    pthread_mutex_init(&self->lock, NULL);
    for (shelf *each = self->shelves; each < self->shelves + GPU_MEMORY_KINDS; each++) {
        for (int bin = 0; bin < POOL_BINS; bin++) TAILQ_INIT(&each->bins[bin]);
        TAILQ_INIT(&each->all);
        each->least = each->most = HOST_LIMIT;
    }
    shelf *device = &self->shelves[GPU_MEMORY_DEVICE];
    const bool is_chosen = ambi_gpu_services->variable("AMBI_POOL_SIZE") != NULL;
    const size_t chosen = ambi_gpu_services->variable_number("AMBI_POOL_SIZE");
    device->least = is_chosen ? chosen : total_memory / 256;
    device->most = is_chosen ? chosen : total_memory / 4;
}

/* Other libraries cannot ask for it back, so the pool keeps only what the program has shown that it reuses: as much as
 * it held at once, for each allocation that it may be ahead; and up to twice that if it goes round arrays of several
 * sizes. */
static size_t limit_of(const shelf *self) {
    const size_t ahead = MAX_AHEAD * self->peak, wanted = ahead + (self->missed < ahead ? self->missed : ahead);
    return wanted < self->least ? self->least : wanted < self->most ? wanted : self->most;
}

static int highest_bit(size_t value) { return 63 - __builtin_clzll(value); }

/* Small sizes come in eight classes to a power of two. The smallest, which a launch may copy, have room to spare, so
 * that a pointer which is shifted by its array's length does not start another such array. */
static size_t capacity_for(size_t bytes) {
    bytes += bytes < SPACED_BYTES;
    if (bytes <= 512) return 512;
    size_t step = bytes > GRAIN ? GRAIN : (size_t)1 << highest_bit(bytes) >> 3;
    return (bytes + step - 1) / step * step;
}

static int bin_of(size_t capacity) {
    return 8 * highest_bit(capacity) + (int)(capacity >> (highest_bit(capacity) - 3) & 7);
}

static bool fits(size_t offered, size_t capacity) { return offered >= capacity && offered - capacity <= capacity / 8; }

static void unlink_block(shelf *self, block *kept) {
    TAILQ_REMOVE(&self->bins[bin_of(kept->capacity)], kept, by_size);
    TAILQ_REMOVE(&self->all, kept, by_age);
    self->kept -= kept->capacity;
}

/* Unlinks blocks, the oldest first, until no more than `bytes` are kept. Adds them to the list `evicted`. */
static block *evict(shelf *self, size_t bytes, block *evicted) {
    while (self->kept > bytes) {
        block *oldest = TAILQ_FIRST(&self->all);
        unlink_block(self, oldest);
        self->evictions[self->eviction_count++ % POOL_EVICTIONS] = oldest->capacity;
        oldest->next = evicted;
        evicted = oldest;
    }
    return evicted;
}

/* After a fault or at exit the driver refuses, and that is as good. */
static void destroy_list(block *first) {
    for (block *each = first, *next = NULL; each; each = next) {
        next = each->next;
        if (each->user) ambi_gpu_await_event(each->freed);
        ambi_gpu_release(each->kind, each->pointer);
        if (each->freed) ambi_gpu_event_destroy(each->freed);
        free(each);
    }
}

/* For a block that is out of the pool. The driver waits for the device before it frees. */
static void discard(block *self) {
    pthread_mutex_lock(&self->owner->lock);
    self->owner->shelves[self->kind].used -= self->capacity;
    pthread_mutex_unlock(&self->owner->lock);
    self->user = 0;
    self->next = NULL;
    destroy_list(self);
}

static void discard_orphans(pool *self) {
    for (block *each = atomic_exchange(&self->orphans, NULL), *next = NULL; each; each = next) {
        next = each->next;
        discard(each);
    }
}

void ambi_gpu_pool_trim(pool *self) {
    discard_orphans(self);
    block *evicted = NULL;
    pthread_mutex_lock(&self->lock);
    for (shelf *each = self->shelves; each < self->shelves + GPU_MEMORY_KINDS; each++) {
        evicted = evict(each, 0, evicted);
        each->peak = each->used;
        each->missed = each->eviction_count = 0;
    }
    pthread_mutex_unlock(&self->lock);
    destroy_list(evicted);
}

size_t ambi_gpu_pool_kept(pool *self) {
    pthread_mutex_lock(&self->lock);
    size_t kept = self->shelves[GPU_MEMORY_DEVICE].kept;
    pthread_mutex_unlock(&self->lock);
    return kept;
}

static ambi_status explain_shortage(const ambi_backend_device *device, gpu_memory kind, size_t bytes, int code) {
    size_t unused = 0, total = 0;
    if (kind != GPU_MEMORY_DEVICE || ambi_gpu_memory_info(&unused, &total).outcome != GPU_OK)
        return ambi_gpu_services->fail(AMBI_ERROR_OUT_OF_MEMORY, code, "no room for %zu bytes", bytes);
    return ambi_gpu_services->fail(AMBI_ERROR_OUT_OF_MEMORY, code, "no room for %zu bytes; %s:%d has %zu free of %zu",
                                   bytes, ambi_gpu_backend_name, device->about.ordinal, unused, total);
}

static void count_use(shelf *self, size_t capacity) {
    self->used += capacity;
    if (self->used > self->peak) self->peak = self->used;
}

static void count_miss(shelf *self, size_t capacity) {
    for (size_t e = 0; e < self->eviction_count && e < POOL_EVICTIONS; e++) {
        if (!fits(self->evictions[e], capacity)) continue;
        self->evictions[e] = 0;
        self->missed += capacity;
        return;
    }
}

static ambi_status create(ambi_backend_device *device, gpu_memory kind, size_t bytes, block **made) {
    discard_orphans(&device->pool);
    block *self = malloc(sizeof *self);
    if (!self) return NO_HOST_MEMORY();
    *self = (block){.capacity = capacity_for(bytes), .kind = kind, .owner = &device->pool};
    gpu_result result = WITH_ROOM(device, ambi_gpu_allocate(kind, self->capacity, &self->pointer));
    if (result.outcome != GPU_OK) {
        free(self);
        if (result.outcome == GPU_OUT_OF_MEMORY) return explain_shortage(device, kind, bytes, result.code);
        return ambi_gpu_fail(result);
    }
    pthread_mutex_lock(&device->pool.lock);
    count_miss(&device->pool.shelves[kind], self->capacity);
    count_use(&device->pool.shelves[kind], self->capacity);
    pthread_mutex_unlock(&device->pool.lock);
    *made = self;
    return AMBI_OK;
}

/* A block that fits: an idle one, else the oldest of this stream's if it has `patience` of them; or null. */
static block *find(shelf *self, size_t capacity, uint64_t user, int patience) {
    block *own = NULL;
    int own_count = 0;
    for (int bin = bin_of(capacity); bin <= bin_of(capacity + capacity / 8); bin++) {
        block *each = TAILQ_FIRST(&self->bins[bin]);
        for (int looks = 0; each && looks < MAX_LOOKS; each = TAILQ_NEXT(each, by_size), looks++) {
            if (!fits(each->capacity, capacity)) continue;
            if (each->user == user && patience == 0) return each;
            if (each->user && ambi_gpu_event_query(each->freed).outcome == GPU_OK) each->user = 0;
            if (!each->user) return each;
            if (each->user == user && own_count++ == 0) own = each;
        }
    }
    return own_count >= patience ? own : NULL;
}

static ambi_status take(ambi_backend_stream *stream, gpu_memory kind, size_t bytes, int patience, block **taken) {
    pool *self = &stream->device->pool;
    shelf *blocks = &self->shelves[kind];
    pthread_mutex_lock(&self->lock);
    block *found = find(blocks, capacity_for(bytes), stream->serial, patience);
    if (found) {
        unlink_block(blocks, found);
        count_use(blocks, found->capacity);
    }
    pthread_mutex_unlock(&self->lock);
    if (!found) return create(stream->device, kind, bytes, taken);

    ambi_status status = found->user && patience ? ambi_gpu_check(ambi_gpu_await_event(found->freed)) : AMBI_OK;
    if (status == AMBI_OK)
        *taken = found;
    else
        discard(found);
    return status;
}

block *ambi_gpu_pool_take_idle(pool *self, gpu_memory kind, size_t bytes) {
    shelf *blocks = &self->shelves[kind];
    const size_t capacity = capacity_for(bytes);
    pthread_mutex_lock(&self->lock);
    block *first = TAILQ_FIRST(&blocks->bins[bin_of(capacity)]);
    const bool serves = first && !first->user && fits(first->capacity, capacity);
    if (serves) {
        unlink_block(blocks, first);
        count_use(blocks, first->capacity);
    }
    pthread_mutex_unlock(&self->lock);
    return serves ? first : NULL;
}

ambi_status ambi_gpu_pool_take(ambi_backend_stream *stream, gpu_memory kind, size_t bytes, block **taken) {
    return take(stream, kind, bytes, MAX_AHEAD, taken);
}

/* A graph may run on any stream. */
ambi_status ambi_gpu_scratch_take(ambi_backend_stream *stream, size_t bytes, block **taken) {
    return take(stream, GPU_MEMORY_DEVICE, bytes, ambi_gpu_is_captured(stream) ? MAX_AHEAD : 0, taken);
}

static void keep(pool *self, block *freed) {
    shelf *blocks = &self->shelves[freed->kind];
    struct block_list *bin = &blocks->bins[bin_of(freed->capacity)];
    block *evicted = freed;
    freed->next = NULL;
    pthread_mutex_lock(&self->lock);
    blocks->used -= freed->capacity;
    if (freed->capacity <= limit_of(blocks)) {
        evicted = evict(blocks, limit_of(blocks) - freed->capacity, NULL);
        if (freed->user)
            TAILQ_INSERT_TAIL(bin, freed, by_size);
        else
            TAILQ_INSERT_HEAD(bin, freed, by_size);
        TAILQ_INSERT_TAIL(&blocks->all, freed, by_age);
        blocks->kept += freed->capacity;
    }
    pthread_mutex_unlock(&self->lock);
    destroy_list(evicted);
}

void ambi_gpu_pool_put(pool *self, block *idle) {
    idle->user = 0;
    keep(self, idle);
}

static void orphan(void *data) {
    block *self = data;
    self->next = atomic_load(&self->owner->orphans);
    while (!atomic_compare_exchange_weak(&self->owner->orphans, &self->next, self)) continue;
}

void ambi_gpu_pool_put_after(ambi_backend_stream *stream, block *used) {
    if (stream->recording) {
        used->next = stream->held;
        stream->held = used;
    } else if (ambi_gpu_is_captured(stream)) {
        if (ambi_gpu_capture_hold(stream->queue, orphan, used).outcome != GPU_OK) discard(used);
    } else if (ambi_gpu_is_elsewhere(stream) ? ambi_gpu_context_sync().outcome == GPU_OK
                                             : ambi_gpu_queue_query(stream->queue).outcome == GPU_OK) {
        ambi_gpu_pool_put(&stream->device->pool, used);
    } else if ((used->freed || ambi_gpu_event_create(false, &used->freed).outcome == GPU_OK) &&
               ambi_gpu_event_record(used->freed, stream->queue).outcome == GPU_OK) {
        used->user = stream->serial;
        keep(&stream->device->pool, used);
    } else {
        ambi_gpu_queue_sync(stream->queue);
        discard(used);
    }
}
