/* What the rest of the core tells a recording. Each call does nothing if the stream is not recording. */
#ifndef AMBI_CORE_GRAPH_H
#define AMBI_CORE_GRAPH_H

#include "allocations.h"

ambi_status ambi_recording_add(ambi_stream *stream, const work *item);

/* The recorded work needs this allocation to stay. */
ambi_status ambi_recording_use(ambi_stream *stream, const allocation *used);

/* Whether the recording has taken over the freeing of `taken`. */
bool ambi_recording_keep(ambi_stream *stream, const allocation *taken);

void ambi_recording_abandon(ambi_stream *stream);

#endif
