/* What the rest of the core tells batches. Held work is released by issuing it, which does not wait for it. */
#ifndef AMBI_BATCH_BATCH_H
#define AMBI_BATCH_BATCH_H

#include "core/allocations.h"

/* Sets *is_held if the stream's batch has taken the work, which it may have released again. */
ambi_status ambi_batch_hold(ambi_stream *stream, const work *item, bool *is_held);

/* Whether the stream's batch will free `taken` after the work that it holds. */
bool ambi_batch_hold_free(ambi_stream *stream, const allocation *taken);

/* Each of these marks a stream whose work fails, and reports the failure, so the caller must hold no lock. */
ambi_status ambi_batch_release(ambi_stream *stream);
void ambi_batches_release_device(const ambi_device *device);
/* Of the streams whose work may touch the memory, all but `except`, which may be null. */
void ambi_batches_release_users(const allocation *memory, const ambi_stream *except);
/* All of them, before a module with kernels is closed. The second counts such calls. */
void ambi_batches_note_unload(void);
uint64_t ambi_batches_unloads(void);

/* All of them, as the process exits. Nothing is held after it. */
void ambi_batches_end(void);

/* For a stream that is being destroyed, after its last wait. */
void ambi_batch_abandon(ambi_stream *stream);

#endif
