/* Releasing what batches hold: on one stream, on a device, or in the whole process before it forks or exits. */
#include "held.h"

#include "host/float_modes.h"
#include "process/process.h"

#include <stdlib.h>

static _Atomic(batch *) last_made;
static atomic_bool is_exiting;
static atomic_uint_fast64_t unloads;

/* Those that hold work, in the order of their tickets. */
static TAILQ_HEAD(, batch) holders = TAILQ_HEAD_INITIALIZER(holders);
static uint64_t last_ticket;
static atomic_size_t holder_count;

static void release_for_child(void);

/* A driver may fork while a thread releases, and the fork must then pass over that thread's batch. */
static void make_lock(batch *self) {
    pthread_mutexattr_t checked;
    pthread_mutexattr_init(&checked);
    pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&self->lock, &checked);
    pthread_mutexattr_destroy(&checked);
}

void ambi_batch_note_holding(batch *self) {
    ambi_lock(LOCK_HOLDING);
    self->ticket = ++last_ticket;
    TAILQ_INSERT_TAIL(&holders, self, holding);
    atomic_fetch_add_explicit(&holder_count, 1, memory_order_relaxed);
    ambi_unlock(LOCK_HOLDING);
    atomic_store_explicit(&self->is_holding, true, memory_order_release);
}

static void forget_held(batch *self) {
    if (self->ticket) {
        ambi_lock(LOCK_HOLDING);
        self->ticket = 0;
        TAILQ_REMOVE(&holders, self, holding);
        ambi_sanitizer_release(&holder_count);
        atomic_fetch_sub_explicit(&holder_count, 1, memory_order_release);
        ambi_unlock(LOCK_HOLDING);
    }
    self->count = self->used = self->free_count = self->free_bytes = 0;
    ambi_sanitizer_release(&self->is_holding);
    atomic_store_explicit(&self->is_holding, false, memory_order_release);
}

/* A child lacks the threads that were in the middle of something. What they held is the parent's to run. */
static void start_child(void) {
    TAILQ_INIT(&holders);
    atomic_store(&holder_count, 0);
    for (batch *each = atomic_load(&last_made); ambi_sanitizer_acquire(each); each = each->made_before) {
        make_lock(each);
        each->ticket = 0;
        forget_held(each);
        each->plans = NULL;
    }
}

/* A handler that is added during a fork misses it. */
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, start_child); }

/* Each device adds the handlers after the core, its driver and the profile have, and so these run before theirs. */
bool ambi_batches_may_hold(ambi_device *device) {
    if (!atomic_load(&device->has_batches) && !atomic_exchange(&device->has_batches, true)) {
        pthread_atfork(release_for_child, NULL, NULL);
        atexit(ambi_batches_end);
    }
    return !atomic_load(&is_exiting);
}

batch *ambi_batch_of(ambi_stream *stream) {
    batch *known = known_batch(stream);
    if (known) return known;
    batch *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->stream = stream;
    make_lock(self);
    ambi_sanitizer_release(self);
    if (!atomic_compare_exchange_strong(&stream->batch, &known, self)) {
        free(self);
        return ambi_sanitizer_acquire(known);
    }
    self->made_before = atomic_load(&last_made);
    while (!atomic_compare_exchange_weak(&last_made, &self->made_before, self)) continue;
    return self;
}

/* The stream's later calls fail with the mark in silence, and the call in progress reports it. */
static void mark(ambi_stream *stream) {
    const bool is_fresh = ambi_error_publish();
    ambi_stream_set_mark(stream);
    ambi_pending()->known = !is_fresh;
}

ambi_status ambi_batch_issue_held(batch *self) {
    if (!self->count) return AMBI_OK;
    ambi_stream *stream = self->stream;
    const uint64_t modes = ambi_float_modes_save();
    ambi_status status = ambi_device_loss(stream->device);
    if (status == AMBI_OK)
        status = atomic_load(&is_exiting) ? ambi_tasks_issue(self->tasks, self->count, stream)
                                          : ambi_plans_run(&self->plans, stream, self->tasks, self->count);
    if (status != AMBI_OK) mark(stream);
    for (size_t f = 0; f < self->free_count; f++) stream->table->free(stream->own, &self->frees[f].about);
    ambi_float_modes_leave(modes);
    forget_held(self);
    return status;
}

typedef bool batch_test(const batch *self, const void *wanted);

/* `test` may be null. */
static ambi_status release_if(batch *self, batch_test *test, const void *wanted) {
    if (!self) return AMBI_OK;
    const bool is_holding = atomic_load_explicit(&self->is_holding, memory_order_acquire);
    (void)ambi_sanitizer_acquire(&self->is_holding);
    if (!is_holding || pthread_mutex_lock(&self->lock) != 0) return AMBI_OK;
    const ambi_status status = self->count && (!test || test(self, wanted)) ? ambi_batch_issue_held(self) : AMBI_OK;
    pthread_mutex_unlock(&self->lock);
    return ambi_report(status);
}

ambi_status ambi_batch_release(ambi_stream *stream) { return release_if(known_batch(stream), NULL, NULL); }

/* The first holder with a ticket above `passed`, and at most `last`. `before` had that ticket, or is null. */
static batch *next_holder(const batch *before, uint64_t *passed, uint64_t *last) {
    ambi_lock(LOCK_HOLDING);
    if (!before) *last = last_ticket;
    batch *next = before && before->ticket == *passed ? TAILQ_NEXT(before, holding) : TAILQ_FIRST(&holders);
    while (next && next->ticket <= *passed) next = TAILQ_NEXT(next, holding);
    if (next) *passed = next->ticket;
    ambi_unlock(LOCK_HOLDING);
    return *passed <= *last ? next : NULL;
}

/* `is_chosen` is asked before a batch's lock is taken, and `test` after. Either may be null. */
static void release_each(batch_test *is_chosen, batch_test *test, const void *wanted) {
    const bool any_holds = atomic_load_explicit(&holder_count, memory_order_acquire);
    (void)ambi_sanitizer_acquire(&holder_count);
    uint64_t passed = 0, last = 0;
    for (batch *each = NULL; any_holds && (each = next_holder(each, &passed, &last));)
        if (!is_chosen || is_chosen(each, wanted)) (void)release_if(each, test, wanted);
}

static bool is_on_host(const batch *self, const void *unused) {
    (void)unused;
    return !self->stream->device->properties.is_gpu;
}

/* A child cannot use a GPU, whose work could also need the compiler, which a fork stops. */
static void release_for_child(void) { release_each(is_on_host, NULL, NULL); }

void ambi_batches_end(void) {
    atomic_store(&is_exiting, true);
    for (batch *each = atomic_load(&last_made); ambi_sanitizer_acquire(each); each = each->made_before)
        atomic_store(&each->is_open, false);
    release_each(NULL, NULL, NULL);
}

void ambi_batches_note_unload(void) {
    release_each(NULL, NULL, NULL);
    atomic_fetch_add(&unloads, 1);
}

uint64_t ambi_batches_unloads(void) { return atomic_load(&unloads); }

static bool is_on_device(const batch *self, const void *device) { return self->stream->device == device; }

void ambi_batches_release_device(const ambi_device *device) { release_each(is_on_device, NULL, device); }

typedef struct wanted_memory {
    const allocation *memory;
    const ambi_stream *except;
} wanted_memory;

static bool may_touch(const batch *self, const void *wanted) {
    const wanted_memory *w = wanted;
    const uintptr_t start = (uintptr_t)w->memory->about.pointer;
    if (self->stream == w->except) return false;
    for (size_t t = 0; t < self->count; t++)
        if (ambi_task_may_touch(self->tasks[t], start, start + w->memory->about.bytes)) return true;
    return false;
}

void ambi_batches_release_users(const allocation *memory, const ambi_stream *except) {
    release_each(NULL, may_touch, &(wanted_memory){memory, except});
}

void ambi_batch_abandon(ambi_stream *stream) {
    batch *self = known_batch(stream);
    if (!self) return;
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->is_open, false);
    self->depth = self->owner_depth = self->calls = self->lone_batches = 0;
    forget_held(self);
    ambi_plans_free(self->plans);
    free(self->room);
    self->plans = NULL;
    self->room = NULL;
    pthread_mutex_unlock(&self->lock);
}
