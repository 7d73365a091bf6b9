/* Known work, for AMBI_PROFILE to report. */
#include "scenario.h"

#include <locale.h>
#include <unistd.h>

AMBI_KERNEL(profiled, (int i), (float *x), { x[i] += 1; })

SCENARIO(known_work) {
    enum { COUNT = 1000 };
    static float host[COUNT];
    setlocale(LC_ALL, "");
    ambi_stream *stream = ambi_stream_create(NULL);
    float *x = ambi_clone(NULL, host, sizeof host);
    ambi_free(NULL, ambi_alloc(NULL, 6000));
    for (int launch = 0; launch < 3; launch++) ambi_for_each(NULL, COUNT, profiled, x);
    EXPECT_OK(ambi_sync(NULL));

    ambi_record_begin(stream);
    ambi_for_each(stream, COUNT, profiled, x);
    ambi_graph *graph = ambi_record_end(stream);
    for (int launch = 0; launch < 2; launch++) ambi_graph_launch(stream, graph);
    EXPECT(ambi_graph_destroy(graph) == AMBI_OK && ambi_stream_destroy(stream) == AMBI_OK);

    int child = fork(); /* It must add nothing to the report. */
    if (child == 0) exit(0);
    expect_child(child);

    ambi_site before = ambi_site_enter("a \"b\"\\\n\t\x01 \xc3\xa9 \xff%s.c", 7);
    EXPECT_OK((ambi_download)(NULL, host, x, sizeof host));
    ambi_site_leave(&before);
    EXPECT_OK(ambi_free(NULL, x));
}
