/* Recording work once and launching it many times: a CUDA graph on a GPU, a replay list elsewhere. */
#ifndef AMBI_GRAPH_H
#define AMBI_GRAPH_H

#include <ambi/error.h>

AMBI_BEGIN_DECLARATIONS_

typedef struct ambi_graph ambi_graph;

/* Until ambi_record_end, work on the stream is checked and kept, with copies of its arguments, and does not run. Calls
 * that would wait are refused, and so are events. Memory freed meanwhile lasts until the graph is destroyed. */
AMBI_API ambi_status ambi_record_begin(ambi_stream *stream);

/* Always ends the recording. Null if any recorded call failed. */
AMBI_API ambi_graph *ambi_record_end(ambi_stream *stream);

/* On any stream of the device that recorded it. Refused if memory that it uses has been freed since. */
AMBI_API ambi_status ambi_graph_launch(ambi_stream *stream, ambi_graph *graph);

/* Waits for the device if the graph has been launched. Null does nothing. */
AMBI_API ambi_status ambi_graph_destroy(ambi_graph *graph);

AMBI_END_DECLARATIONS_

#define ambi_record_begin(...) AMBI_HERE_(ambi_record_begin(__VA_ARGS__))
#define ambi_record_end(...) AMBI_HERE_(ambi_record_end(__VA_ARGS__))
#define ambi_graph_launch(...) AMBI_HERE_(ambi_graph_launch(__VA_ARGS__))
#define ambi_graph_destroy(...) AMBI_HERE_(ambi_graph_destroy(__VA_ARGS__))

#endif
