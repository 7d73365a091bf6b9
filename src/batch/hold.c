/* Beginning and ending batches, and deciding which work they hold. */
#include "held.h"

#include <stdlib.h>

enum { LONG_SEQUENCE = 192, MAX_PAYLOAD_BYTES = 4096, LONE_BATCHES = 4 };
enum { FREED_SHARE = 32, FREED_ARRAYS = 4, FEW_FREED_BYTES = 64 << 20 };

static ambi_status begin(ambi_stream *stream) {
    batch *self = ambi_batch_of(stream);
    if (!self) return ambi_fail_host_memory();
    const bool may_hold =
        ambi_backend_takes_plans(stream->table) && !stream->is_bound_to_thread && ambi_batches_may_hold(stream->device);
    pthread_mutex_lock(&self->lock);
    if (!self->owner_depth) self->owner = pthread_self();
    self->depth++;
    self->owner_depth += pthread_equal(self->owner, pthread_self()) != 0;
    atomic_store_explicit(&self->is_open, may_hold, memory_order_relaxed);
    pthread_mutex_unlock(&self->lock);
    return AMBI_OK;
}

/* A thread may also end what another began. */
static ambi_status end_locked(batch *self) {
    const bool is_owners = self->owner_depth == self->depth || pthread_equal(self->owner, pthread_self());
    self->depth--;
    if (self->owner_depth && is_owners) self->owner_depth--;
    if (self->owner_depth) return AMBI_OK;
    atomic_store_explicit(&self->is_open, false, memory_order_relaxed);
    self->lone_batches = self->calls == 1 ? self->lone_batches + 1 : 0;
    self->calls = 0;
    return ambi_batch_issue_held(self);
}

static ambi_status unmatched(void) {
    return ambi_fail(AMBI_ERROR_ARGUMENT, "the stream is not in a batch; call ambi_batch_begin first");
}

static ambi_status end(ambi_stream *stream) {
    batch *self = known_batch(stream);
    if (!self) return unmatched();
    pthread_mutex_lock(&self->lock);
    const ambi_status status = self->depth ? end_locked(self) : unmatched();
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* A mark stops neither call, so that they stay in pairs. Sets *stream to null if the step was not taken. */
static ambi_status take_step(ambi_stream **stream, ambi_status (*step)(ambi_stream *stream), const char *call) {
    ambi_call_begin(call);
    AMBI_TRY(ambi_report(ambi_stream_resolve(stream)));
    ambi_stream *given = *stream;
    const ambi_status status = step(given);
    if (status != AMBI_OK) *stream = NULL;
    return ambi_stream_end(given, status == AMBI_OK ? ambi_stream_mark(given) : status);
}

ambi_status ambi_batch_begin(ambi_stream *stream) { return take_step(&stream, begin, __func__); }
ambi_status ambi_batch_end(ambi_stream *stream) { return take_step(&stream, end, __func__); }

ambi_stream *ambi_batch_enter_(ambi_stream *stream) {
    (void)take_step(&stream, begin, "AMBI_BATCH");
    return stream;
}

void ambi_batch_leave_(ambi_stream *const *stream) {
    ambi_stream *entered = *stream;
    if (entered && atomic_load(&entered->live)) (void)take_step(&entered, end, "AMBI_BATCH");
}

/* What a kernel prints should not fall behind what the host does. */
static bool can_be_held(const work *item) {
    return item->reaches ? !(((const ambi_launch *)item->data)->facts->flags & AMBI_FACT_PRINTS)
                         : item->to && item->payload_size <= MAX_PAYLOAD_BYTES;
}

/* Holding a call that is a batch by itself, time after time, would only delay it. */
static bool is_likely_alone(batch *self, const work *item) {
    if (self->calls++) return false;
    if (self->first_name != item->name) self->lone_batches = 0;
    self->first_name = item->name;
    return self->lone_batches >= LONE_BATCHES;
}

static bool is_owned_here(const batch *self) { return self->owner_depth && pthread_equal(self->owner, pthread_self()); }

/* A long batch is cut where its first call comes round again, so that a loop inside gives one sequence over and over.
 */
static bool ends_before(const batch *self, const task *next, size_t bytes) {
    if (self->count == MAX_SEQUENCE || self->used + bytes > HELD_BYTES) return true;
    if (self->count < LONG_SEQUENCE && self->used < HELD_BYTES / 2) return false;
    const task *first = self->tasks[0];
    return first->item.name == next->item.name && first->site.line == next->site.line;
}

static ambi_status hold_locked(batch *self, const work *item, bool *is_held) {
    const task here = ambi_task_here(item), *given = &here;
    const bool needs_result = launch_of(given) && launch_of(given)->host_accumulators;
    const size_t bytes = ambi_task_bytes(given);
    if (needs_result && !self->count) return AMBI_OK;
    if (!self->room && !(self->room = malloc(HELD_BYTES))) return AMBI_OK;
    if (ends_before(self, given, bytes)) AMBI_TRY(ambi_batch_issue_held(self));

    self->tasks[self->count++] = ambi_task_place(self->room + self->used, given);
    self->used += bytes;
    if (self->count == 1) ambi_batch_note_holding(self);
    *is_held = true;
    if (!needs_result) return AMBI_OK;
    AMBI_TRY(ambi_batch_issue_held(self));
    if (self->stream->table->stream_sync) ambi_unfinished_clear(self->stream->device, self->stream, UINT64_MAX);
    return AMBI_OK;
}

ambi_status ambi_batch_hold(ambi_stream *stream, const work *item, bool *is_held) {
    batch *self = known_batch(stream);
    if (!self || !atomic_load_explicit(&self->is_open, memory_order_relaxed)) return AMBI_OK;
    if (!can_be_held(item)) return AMBI_OK;
    pthread_mutex_lock(&self->lock);
    const ambi_status status =
        is_owned_here(self) && !is_likely_alone(self, item) ? hold_locked(self, item, is_held) : AMBI_OK;
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* A held free keeps its memory in use. A node's ranks share the CPU's, so the limit also follows the arrays' size. */
static bool has_room_to_free(const batch *self, size_t bytes) {
    size_t largest = bytes;
    for (size_t f = 0; f < self->free_count; f++)
        if (self->frees[f].about.bytes > largest) largest = self->frees[f].about.bytes;
    const size_t total = self->free_bytes + bytes;
    return self->free_count < MAX_HELD_FREES && (total <= FEW_FREED_BYTES || total <= FREED_ARRAYS * largest) &&
           total <= self->stream->device->properties.total_memory / FREED_SHARE;
}

bool ambi_batch_hold_free(ambi_stream *stream, const allocation *taken) {
    batch *self = known_batch(stream);
    if (!self || !atomic_load(&self->is_holding)) return false;
    pthread_mutex_lock(&self->lock);
    const bool is_held = self->count && has_room_to_free(self, taken->about.bytes);
    if (is_held) {
        self->frees[self->free_count++] = *taken;
        self->free_bytes += taken->about.bytes;
    }
    pthread_mutex_unlock(&self->lock);
    return is_held;
}
