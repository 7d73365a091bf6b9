/* Recording work, launching it again, and what a recording refuses. */
#include "support.h"

enum { COUNT = 70001, BYTES = COUNT * sizeof(int) };

AMBI_KERNEL(accumulate, (int i), (int *x, const int *terms, int factor, AMBI_SUM(long, total)), {
    x[i] += factor * terms[i];
    *total += x[i];
})

TEST(a_graph_runs_its_work_at_each_launch_and_not_before) {
    int *x = filled(0, BYTES), *terms = filled(0, BYTES), factor = 2, one = 1;
    long *total = filled(0, sizeof *total), *seen = ambi_alloc_pinned(NULL, sizeof *seen);
    int *given = ambi_alloc_pinned(NULL, sizeof *given);
    ambi_stream *recorder = ambi_stream_create(NULL), *other = ambi_stream_create(NULL);
    ASSERT_OK(ambi_sync(NULL));

    ASSERT_OK(ambi_record_begin(recorder));
    int *scratch = ambi_alloc(recorder, BYTES);
    ASSERT_OK(ambi_fill_value(recorder, scratch, &one, sizeof one, COUNT));
    ASSERT_OK(ambi_upload_async(recorder, scratch + 9, given, sizeof *given));
    ASSERT_OK(ambi_copy(recorder, terms, scratch, BYTES));
    ASSERT_OK(ambi_free(recorder, scratch));
    ASSERT_OK(ambi_fill(recorder, total, 0, sizeof *total));
    ASSERT_OK(ambi_for_each(recorder, COUNT, accumulate, x, terms, factor, total));
    ASSERT_OK(ambi_for_each(recorder, 0, accumulate, x, terms, factor, total));
    ASSERT_OK(ambi_download_async(recorder, seen, total, sizeof *seen));
    factor = one = 77; /* The graph has its own copies. */
    ASSERT_FILLED(x, 0, BYTES);
    ambi_graph *graph = ambi_record_end(recorder);
    ck_assert_msg(graph, "%s", ambi_last_error()->message);
    ASSERT_OK(ambi_stream_destroy(recorder));
    ASSERT_FILLED(terms, 0, BYTES);

    int *bystander = filled(factor, BYTES); /* It must not be given the graph's scratch. */
    long expected = 0;
    for (int launch = 1; launch <= 4; launch++) {
        ambi_stream *stream = launch % 2 ? other : NULL;
        *given = launch;
        ASSERT_OK(ambi_graph_launch(stream, graph));
        ASSERT_OK(ambi_graph_launch(stream, graph));
        ASSERT_OK(ambi_sync(stream));
        expected += 2L * 2 * (COUNT - 1 + launch);
        ck_assert_int_eq(*seen, expected);
    }
    ASSERT_FILLED(bystander, one, BYTES);
    ASSERT_OK(ambi_graph_launch(other, graph));
    ASSERT_OK(ambi_graph_destroy(graph)); /* It waits. */
    ck_assert_int_eq(*seen, expected + 2L * (COUNT - 1 + 4));
    ASSERT_OK(ambi_stream_destroy(other));
    void *blocks[] = {x, terms, total, seen, given, bystander};
    for (size_t b = 0; b < LENGTH(blocks); b++) ASSERT_OK(ambi_free(NULL, blocks[b]));
}

TEST(a_graph_fills_with_elements_of_any_size) {
    static const size_t sizes[] = {2, 3, 8, 16, 100, 5001};
    enum { REPEATS = 37, ROOM = 5001 * REPEATS + 1 };
    unsigned char *model = drawn_bytes(0, ROOM), *device = cloned(model, ROOM);
    for (size_t s = 0; s < LENGTH(sizes); s++) {
        unsigned char *value = drawn_bytes(s + 1, sizes[s]);
        for (size_t r = 0; r < REPEATS; r++) memcpy(model + s % 2 + r * sizes[s], value, sizes[s]);
        ASSERT_OK(ambi_record_begin(NULL));
        ASSERT_OK(ambi_fill_value(NULL, device + s % 2, value, sizes[s], REPEATS));
        free(memset(value, 0, sizes[s]));
        ambi_graph *graph = ambi_record_end(NULL);
        ASSERT_OK(ambi_graph_launch(NULL, graph));
        describe_case("elements of %zu bytes", sizes[s]);
        ASSERT_HOLDS(device, model, ROOM);
        ASSERT_OK(ambi_graph_destroy(graph));
    }
    ASSERT_OK(ambi_free(NULL, device));
    free(model);
}

static void assert_recording_failed(void) {
    ck_assert_ptr_null(ambi_record_end(NULL));
    assert_marked_and_clear(AMBI_ERROR_RECORDING, __FILE__, __LINE__);
}

#define ASSERT_NOT_RECORDED(call)                                  \
    do {                                                           \
        ASSERT_OK(ambi_record_begin(NULL));                        \
        ASSERT_OK(ambi_fill(NULL, x, 1, BYTES));                   \
        ASSERT_FAILS(call, AMBI_ERROR_RECORDING, " is recording"); \
        assert_recording_failed();                                 \
    } while (0)

TEST(a_recording_refuses_calls_that_would_wait) {
    int *x = filled(0, BYTES), host = 5;
    long total = 5;
    ambi_event *event = ambi_event_create();
    ASSERT_OK(ambi_record_begin(NULL));
    ambi_graph *empty = ambi_record_end(NULL);
    ASSERT_OK(ambi_graph_launch(NULL, empty));

    ASSERT_NOT_RECORDED(ambi_sync(NULL));
    ASSERT_NOT_RECORDED(ambi_upload(NULL, x, &host, sizeof host));
    ASSERT_NOT_RECORDED(ambi_download(NULL, &host, x, sizeof host));
    ASSERT_NOT_RECORDED(ambi_clone(NULL, &host, sizeof host));
    ASSERT_NOT_RECORDED(ambi_map(NULL, &host, sizeof host, AMBI_IN));
    ASSERT_NOT_RECORDED(ambi_for_each(NULL, COUNT, accumulate, x, x, 1, &total));
    void *mapped = ambi_map(NULL, &host, sizeof host, AMBI_INOUT);
    ASSERT_NOT_RECORDED(ambi_unmap(NULL, mapped));
    ASSERT_NOT_RECORDED(ambi_stream_wait(NULL, event));
    ASSERT_NOT_RECORDED(ambi_event_record(NULL, event));
    ASSERT_NOT_RECORDED(ambi_graph_launch(NULL, empty));
    ASSERT_NOT_RECORDED(ambi_record_begin(NULL));
    ck_assert(host == 5 && total == 5);
    ASSERT_FILLED(x, 0, BYTES);
    ASSERT_MARKS(ambi_record_end(NULL), AMBI_ERROR_RECORDING, "ambi_record_begin");
    ASSERT_MARKS(ambi_graph_launch(NULL, NULL), AMBI_ERROR_ARGUMENT, "null");

    ambi_device *others[MAX_OTHERS];
    for (int o = other_devices(others); o-- > 0;) {
        AMBI_USING(ambi_default_stream(others[o]));
        ASSERT_MARKS(ambi_graph_launch(NULL, empty), AMBI_ERROR_ARGUMENT, ambi_device_name(others[o]));
    }
    ambi_stream *abandoned = ambi_stream_create(NULL);
    ASSERT_OK(ambi_record_begin(abandoned));
    ASSERT_OK(ambi_fill(abandoned, x, 1, BYTES));
    ASSERT_OK(ambi_stream_destroy(abandoned));
    ASSERT_FILLED(x, 0, BYTES);

    ASSERT_OK(ambi_record_begin(NULL));
    ASSERT_OK(ambi_fill(NULL, x, 1, BYTES));
    ambi_graph *stale = ambi_record_end(NULL);
    ASSERT_OK(ambi_free(NULL, x));
    x = filled(0, BYTES); /* Most likely at the same address. */
    if (survives_pointer_errors(NULL)) ASSERT_MARKS(ambi_graph_launch(NULL, stale), AMBI_ERROR_POINTER, "freed");
    ASSERT_FILLED(x, 0, BYTES);
    ASSERT_OK(ambi_free(NULL, x));
    ASSERT_OK(ambi_graph_destroy(stale));
    ASSERT_OK(ambi_graph_destroy(empty));
    ASSERT_OK(ambi_graph_destroy(NULL));
    ASSERT_OK(ambi_event_destroy(event));
}
