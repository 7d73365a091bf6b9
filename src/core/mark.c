/* What a failure leaves behind: marks on streams, and after a fault a lost device and the names of its unfinished
 * kernels. */
#include "stream.h"

#include "batch/batch.h"
#include "process/process.h"

static atomic_uint_fast64_t issue_count;
static atomic_uint_fast64_t removal_count; /* Rises whenever a kernel leaves a list. */

ambi_status ambi_device_loss(ambi_device *device) {
    if (!atomic_load(&device->lost)) return AMBI_OK;
    ambi_lock(LOCK_STREAMS);
    ambi_status status = ambi_fail_again(&device->loss);
    ambi_unlock(LOCK_STREAMS);
    return status;
}

ambi_status ambi_stream_mark(ambi_stream *stream) {
    if (!atomic_load(&stream->marked)) return ambi_device_loss(stream->device);
    ambi_lock(LOCK_STREAMS);
    ambi_status status = ambi_fail_again(&stream->mark);
    ambi_unlock(LOCK_STREAMS);
    return status;
}

ambi_status ambi_device_mark(ambi_device *device) {
    ambi_status status = AMBI_OK;
    ambi_lock(LOCK_STREAMS);
    for (const ambi_stream *stream = device->streams; stream; stream = stream->next)
        if (atomic_load(&stream->marked)) status = ambi_fail_again(&stream->mark);
    ambi_unlock(LOCK_STREAMS);
    return status;
}

void ambi_stream_set_mark(ambi_stream *stream) {
    ambi_lock(LOCK_STREAMS);
    if (!atomic_load(&stream->marked)) stream->mark = *ambi_pending();
    atomic_store(&stream->marked, true);
    ambi_unlock(LOCK_STREAMS);
}

/* A marked stream holds nothing: the work before the failed call is issued, as it would have been with no batch. */
static __attribute__((noinline)) void release_before_marking(ambi_stream *stream) {
    const failure cause = *ambi_pending();
    const char *call = ambi_call_name();
    (void)ambi_batch_release(stream);
    ambi_call_begin(call);
    (void)ambi_fail_again(&cause);
}

ambi_status ambi_stream_end(ambi_stream *stream, ambi_status status) {
    if (status == AMBI_OK || !stream) return ambi_report(status);
    if (atomic_load(&stream->batch)) release_before_marking(stream);
    bool fresh = ambi_error_publish();
    ambi_stream_set_mark(stream);
    if (!fresh) return status;
    const failure *pending = ambi_pending();
    if (pending->blames_pointer && stream->table->refused)
        stream->table->refused(stream->own, ambi_last_error(), pending->pointer);
    ambi_error_handle();
    return status;
}

ambi_status ambi_clear_error(ambi_stream *stream) {
    ambi_call_begin(__func__);
    AMBI_TRY(ambi_report(ambi_stream_resolve(&stream)));
    if (atomic_load(&stream->device->lost))
        return ambi_report(ambi_fail(AMBI_ERROR_DEVICE_LOST,
                                     "%s is lost until the process ends; other devices still work",
                                     stream->device->name));
    if (atomic_load(&stream->marked)) AMBI_TRY(ambi_report(ambi_stream_forbid_recording(stream, "clear an error")));
    atomic_store(&stream->marked, false);
    return AMBI_OK;
}

uint64_t ambi_unfinished_now(void) { return atomic_load(&issue_count); }

void ambi_unfinished_note(unfinished_list *list, const char *name, ambi_site site) {
    int place = 0, oldest = 0;
    for (; place < list->count; place++) {
        const unfinished_kernel *each = &list->each[place];
        if (each->name == name && each->site.line == site.line && each->site.file == site.file) break;
        if (each->issued < list->each[oldest].issued) oldest = place;
    }
    if (place == MAX_UNFINISHED) {
        place = oldest;
        list->dropped = true;
        atomic_fetch_add(&removal_count, 1);
    } else if (place == list->count) {
        list->count++;
    }
    list->each[place] = (unfinished_kernel){name, site, atomic_fetch_add(&issue_count, 1) + 1};
}

/* A loop launches the same kernels over and over. A thread remembers those that it has listed, and takes no lock. */
void ambi_unfinished_launch(ambi_stream *stream, const char *name) {
    static _Thread_local struct listed {
        const ambi_stream *stream;
        const char *name;
        ambi_site site;
        uint64_t removals;
    } recent[16];
    const struct listed now = {stream, name, ambi_passing_site(), atomic_load(&removal_count)};
    struct listed *before = &recent[(unsigned)now.site.line % (sizeof recent / sizeof *recent)];
    if (before->stream == stream && before->name == name && before->site.file == now.site.file &&
        before->site.line == now.site.line && before->removals == now.removals)
        return;
    *before = now;
    const ambi_site site = ambi_call_site();
    ambi_lock(LOCK_STREAMS);
    ambi_unfinished_note(&stream->unfinished, name, site);
    ambi_unlock(LOCK_STREAMS);
}

void ambi_unfinished_add(ambi_stream *stream, const unfinished_list *more) {
    ambi_lock(LOCK_STREAMS);
    for (int s = 0; s < more->count; s++)
        ambi_unfinished_note(&stream->unfinished, more->each[s].name, more->each[s].site);
    stream->unfinished.dropped |= more->dropped;
    ambi_unlock(LOCK_STREAMS);
}

static void drop_finished(unfinished_list *list, uint64_t issued) {
    int kept = 0;
    for (int s = 0; s < list->count; s++)
        if (list->each[s].issued > issued) list->each[kept++] = list->each[s];
    if (kept < list->count) atomic_fetch_add(&removal_count, 1);
    list->count = kept;
    if (kept == 0) list->dropped = false;
}

void ambi_unfinished_clear(ambi_device *device, ambi_stream *stream, uint64_t issued) {
    ambi_lock(LOCK_STREAMS);
    if (stream)
        drop_finished(&stream->unfinished, issued);
    else
        for (stream = device->streams; stream; stream = stream->next) drop_finished(&stream->unfinished, issued);
    ambi_unlock(LOCK_STREAMS);
}

static void name_unfinished(const ambi_device *device) {
    int count = 0;
    bool dropped = false;
    for (const ambi_stream *stream = device->streams; stream; stream = stream->next) {
        dropped |= stream->unfinished.dropped;
        for (int s = 0; s < stream->unfinished.count; s++) {
            const unfinished_kernel *each = &stream->unfinished.each[s];
            ambi_fail_append("%s%s", count++ ? ", " : "; unfinished kernels: ", each->name);
            if (each->site.file) ambi_fail_append(" (%s:%d)", each->site.file, each->site.line);
        }
    }
    if (dropped) ambi_fail_append(" and earlier ones");
    if (count > 1) ambi_fail_append("; AMBI_SYNC=1 pins it to one");
}

ambi_status ambi_device_note(ambi_device *device, ambi_status status) {
    if (status != AMBI_ERROR_DEVICE_LOST || ambi_pending()->known) return status;
    ambi_lock(LOCK_STREAMS);
    ambi_fail_append("; %s is lost", device->name);
    name_unfinished(device);
    if (!atomic_load(&device->lost)) {
        device->loss = *ambi_pending();
        device->loss.known = true;
        atomic_store(&device->lost, true);
    }
    ambi_unlock(LOCK_STREAMS);
    return status;
}
