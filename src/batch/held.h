/* A stream's batch, as hold.c and release.c share it. */
#ifndef AMBI_BATCH_HELD_H
#define AMBI_BATCH_HELD_H

#include "batch.h"
#include "plans.h"
#include "process/sanitizer.h"

#include <sys/queue.h>

enum { MAX_HELD_FREES = 64, HELD_BYTES = 1 << 20 };

/* Made at a stream's first batch. Like the stream's own memory it is never freed, and passes to the next stream. */
typedef struct batch {
    ambi_stream *stream;
    struct batch *made_before;
    atomic_bool is_open, is_holding; /* Read with no lock. The second stays set until a release has ended. */
    /* Under LOCK_HOLDING: its place among those that hold, and its number there, which is 0 if it has none. */
    TAILQ_ENTRY(batch) holding;
    uint64_t ticket;

    pthread_mutex_t lock; /* Over the rest. It comes before all of the core's other locks. */
    pthread_t owner;      /* The thread that began it. No other's work is held. */
    uint64_t depth, owner_depth;
    /* The calls that this batch has had, and the name of the first; and how many batches in a row had only that. */
    uint64_t calls, lone_batches;
    const char *first_name;
    task *tasks[MAX_SEQUENCE];
    size_t count;
    char *room; /* HELD_BYTES, for the tasks. Null until one is held. */
    size_t used;
    allocation frees[MAX_HELD_FREES];
    size_t free_count, free_bytes;
    plan_cache *plans; /* May be null. */
} batch;

/* Null if the stream has had none. */
static inline batch *known_batch(ambi_stream *stream) { return ambi_sanitizer_acquire(atomic_load(&stream->batch)); }

/* release.c. The first makes the stream's batch if it has none, and gives null for lack of memory. */
batch *ambi_batch_of(ambi_stream *stream);
/* False once the process is exiting. */
bool ambi_batches_may_hold(ambi_device *device);
/* For one that has taken work. The caller holds its lock. */
void ambi_batch_note_holding(batch *self);
/* As ambi_batch_release, but the caller holds the batch's lock, and reports a failure. */
ambi_status ambi_batch_issue_held(batch *self);

#endif
