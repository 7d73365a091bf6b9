/* Streams and events. Work on a stream runs in order and may run later. Streams never wait for each other unasked.
 *
 * Everywhere, a null stream is the calling thread's current one: the default device's default stream, unless
 * AMBI_USING or ambi_set_current_device says otherwise. A stream's mark is its sticky error, as in ambi/error.h. */
#ifndef AMBI_STREAM_H
#define AMBI_STREAM_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

AMBI_API ambi_stream *ambi_default_stream(ambi_device *device);
AMBI_API ambi_stream *ambi_current_stream(void);
AMBI_API ambi_device *ambi_stream_device(ambi_stream *stream);

AMBI_API ambi_stream *ambi_stream_create(ambi_device *device);

/* Waits for the stream, releases it whatever happens, and returns its mark. Null does nothing. */
AMBI_API ambi_status ambi_stream_destroy(ambi_stream *stream);

AMBI_API ambi_status ambi_sync(ambi_stream *stream);

/* Says whether all work on the stream has finished, without waiting. On failure `done` is true: polling loops end. */
AMBI_API ambi_status ambi_stream_poll(ambi_stream *stream, bool *done);

/* A point in a stream's work. It may be recorded again, on any device. One never recorded counts as finished. */
typedef struct ambi_event ambi_event;

AMBI_API ambi_event *ambi_event_create(void);
AMBI_API ambi_status ambi_event_destroy(ambi_event *event); /* Null does nothing. */

/* The event carries the stream's mark, if it has one, to whatever waits for it. */
AMBI_API ambi_status ambi_event_record(ambi_stream *stream, ambi_event *event);

/* Later work on the stream runs after the event. Between backends, the calling thread does the waiting. */
AMBI_API ambi_status ambi_stream_wait(ambi_stream *stream, ambi_event *event);

AMBI_API ambi_status ambi_event_sync(ambi_event *event);
AMBI_API ambi_status ambi_event_poll(ambi_event *event, bool *done);

/* Waits for both events, which must have been recorded on one device. */
AMBI_API ambi_status ambi_event_elapsed(ambi_event *start, ambi_event *stop, double *seconds);

/* Between these two the stream may hold the calling thread's launches, fills, copies and frees until a call needs their
 * results, and then run them in any way that gives the same bits. Batches nest. The outermost end issues what is held,
 * and does not wait for it. Both count on a marked stream too, and return its mark. */
AMBI_API ambi_status ambi_batch_begin(ambi_stream *stream);
AMBI_API ambi_status ambi_batch_end(ambi_stream *stream);

AMBI_API ambi_stream *ambi_batch_enter_(ambi_stream *stream);
AMBI_API void ambi_batch_leave_(ambi_stream *const *stream);
AMBI_API ambi_stream *ambi_using_begin_(ambi_stream *stream);
AMBI_API void ambi_using_end_(ambi_stream *const *before);

AMBI_END_DECLARATIONS_

/* A declaration: `stream` is this thread's current stream until its block is left, by any way but longjmp. */
#define AMBI_USING(stream)                                    \
    ambi_stream *const AMBI_JOIN_(ambi_using_, AMBI_COUNTER_) \
        __attribute__((__cleanup__(ambi_using_end_), __unused__)) = ambi_using_begin_(stream)

/* A declaration: a batch on `stream` until its block is left, by any way but longjmp. */
#define AMBI_BATCH(stream)                                    \
    ambi_stream *const AMBI_JOIN_(ambi_batch_, AMBI_COUNTER_) \
        __attribute__((__cleanup__(ambi_batch_leave_), __unused__)) = AMBI_HERE_(ambi_batch_enter_(stream))

#define ambi_batch_begin(...) AMBI_HERE_(ambi_batch_begin(__VA_ARGS__))
#define ambi_batch_end(...) AMBI_HERE_(ambi_batch_end(__VA_ARGS__))
#define ambi_default_stream(...) AMBI_HERE_(ambi_default_stream(__VA_ARGS__))
#define ambi_current_stream(...) AMBI_HERE_(ambi_current_stream(__VA_ARGS__))
#define ambi_stream_device(...) AMBI_HERE_(ambi_stream_device(__VA_ARGS__))
#define ambi_stream_create(...) AMBI_HERE_(ambi_stream_create(__VA_ARGS__))
#define ambi_stream_destroy(...) AMBI_HERE_(ambi_stream_destroy(__VA_ARGS__))
#define ambi_sync(...) AMBI_HERE_(ambi_sync(__VA_ARGS__))
#define ambi_stream_poll(...) AMBI_HERE_(ambi_stream_poll(__VA_ARGS__))
#define ambi_event_create(...) AMBI_HERE_(ambi_event_create(__VA_ARGS__))
#define ambi_event_destroy(...) AMBI_HERE_(ambi_event_destroy(__VA_ARGS__))
#define ambi_event_record(...) AMBI_HERE_(ambi_event_record(__VA_ARGS__))
#define ambi_stream_wait(...) AMBI_HERE_(ambi_stream_wait(__VA_ARGS__))
#define ambi_event_sync(...) AMBI_HERE_(ambi_event_sync(__VA_ARGS__))
#define ambi_event_poll(...) AMBI_HERE_(ambi_event_poll(__VA_ARGS__))
#define ambi_event_elapsed(...) AMBI_HERE_(ambi_event_elapsed(__VA_ARGS__))

#endif
