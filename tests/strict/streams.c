/* Streams that share memory, with and without something to order them. */
#include "program.h"

#include <pthread.h>

#define SIDE 64
enum { CELLS = SIDE * SIDE, THREADS = 4 };

AMBI_KERNEL(step, (int i), (int *y), { y[i] += 1; })
AMBI_KERNEL(follow, (int i), (const int *x, int *y), { y[i] = x[i]; })
AMBI_KERNEL(paint, (int j, int i), (int *y, int value), { y[j * SIDE + i] = value; })
AMBI_KERNEL(blur, (int j, int i), (const int *x, int *y),
            { y[j * SIDE + i] = x[j * SIDE + i - 1] + x[j * SIDE + i + 1]; })
AMBI_KERNEL(clear_and_follow, (int j, int i), (const int *x, int *y, int *z), {
    y[j * SIDE + i] = 0;
    z[j * SIDE + i] += x[j * SIDE + i];
})
AMBI_KERNEL(count, (int i), (int *bins), { ambi_atomic_add(&bins[i % 4], 1); })
AMBI_KERNEL(total, (int i), (AMBI_SUM(int, sum)), { *sum += 1; })

#define ALL ambi_range2(0, SIDE, 0, SIDE)
#define INNER ambi_range2(0, SIDE, 1, SIDE - 1)

CAUGHT(two_writers, "unordered streams: one stream writes memory that another writes") {
    int *y = HERE(ambi_alloc(NULL, 400));
    HERE(ambi_fill(NULL, y, 0, 400));
    HERE(ambi_for_each(ambi_stream_create(NULL), 100, step, y));
}

CAUGHT(a_download_from_the_wrong_stream, "unordered streams: one stream reads memory that another writes") {
    int *y = zeros(100), last = 0;
    HERE(ambi_for_each(ambi_stream_create(NULL), 100, step, y));
    HERE(ambi_download(NULL, &last, y + 99, sizeof last));
}

CAUGHT(a_writer_after_a_reader, "unordered streams: one stream writes memory that another reads") {
    int *x = zeros(100), *y = zeros(100);
    HERE(ambi_for_each(NULL, 100, follow, x, y));
    HERE(ambi_fill(ambi_stream_create(NULL), x, 0, 400));
}

CAUGHT(a_stencil_after_its_producer, "unordered streams: one stream reads") {
    int *x = zeros(CELLS), *y = zeros(CELLS);
    HERE(ambi_for_each(NULL, ALL, paint, x, 0));
    HERE(ambi_for_each(ambi_stream_create(NULL), INNER, blur, x, y));
}

CAUGHT(a_producer_after_its_stencil, "unordered streams: one stream writes") {
    int *x = zeros(CELLS), *y = zeros(CELLS);
    HERE(ambi_for_each(ambi_stream_create(NULL), INNER, blur, x, y));
    HERE(ambi_for_each(NULL, ALL, paint, x, 1));
}

CAUGHT(an_event_recorded_too_soon, "unordered streams: ") {
    int *y = zeros(100);
    ambi_stream *other = ambi_stream_create(NULL);
    ambi_event *event = ambi_event_create();
    ambi_event_record(NULL, event);
    HERE(ambi_for_each(NULL, 100, step, y));
    ambi_stream_wait(other, event);
    HERE(ambi_for_each(other, 100, step, y));
}

CAUGHT(a_halo_that_another_stream_fills, "unordered streams: one stream reads") {
    int *x = zeros(CELLS), *y = zeros(CELLS);
    HERE(ambi_fill(ambi_stream_create(NULL), x + 21 * SIDE - 1, 1, sizeof *x));
    HERE(ambi_for_each(NULL, INNER, blur, x, y));
}

#ifdef CAN_STEP
CAUGHT(one_cell_that_another_streams_stencil_reads, "unordered streams: one stream writes") {
    int *x = zeros(CELLS), *y = zeros(CELLS);
    HERE(ambi_for_each(ambi_stream_create(NULL), INNER, blur, x, y));
    HERE(ambi_fill(NULL, x + 21 * SIDE - 1, 1, sizeof *x));
}
#endif

CAUGHT(a_wait_that_one_late_step_forgets, "unordered streams: one stream reads") {
    int *y = zeros(CELLS);
    ambi_stream *other = ambi_stream_create(NULL);
    for (int turn = 0; turn < 300; turn++) {
        ambi_sync(other);
        ambi_for_each(other, ALL, paint, y, turn + 1);
    }
    HERE(ambi_download(NULL, &(int){0}, y + CELLS / 2, sizeof(int)));
}

CAUGHT(an_input_that_is_read_after_the_first_write, "unordered streams: one stream writes") {
    int *x = zeros(CELLS), *y = zeros(CELLS), *z = zeros(CELLS);
    HERE(ambi_for_each(NULL, ALL, clear_and_follow, x, y, z));
    HERE(ambi_fill(ambi_stream_create(NULL), x, 0, sizeof(int[CELLS])));
}

CAUGHT(a_second_output_that_does_not_change, "unordered streams: one stream reads") {
    int *x = zeros(CELLS), *y = zeros(CELLS), *z = zeros(CELLS);
    HERE(ambi_for_each(ambi_stream_create(NULL), ALL, clear_and_follow, x, y, z));
    element(z, 0);
}

CAUGHT(a_fill_beside_atomics, "unordered streams: ") {
    int *bins = ambi_alloc(NULL, 16);
    HERE(ambi_fill(NULL, bins, 0, 16));
    HERE(ambi_for_each(ambi_stream_create(NULL), 100, count, bins));
}

CAUGHT(one_accumulator_on_two_streams, "unordered streams: ") {
    int *sum = zeros(1);
    HERE(ambi_for_each(NULL, 10, total, sum));
    HERE(ambi_for_each(ambi_stream_create(NULL), 10, total, sum));
}

CAUGHT(two_downloads_to_one_array, "unordered streams: ") {
    static int host[100];
    int *y = zeros(100);
    HERE(ambi_download_async(NULL, host, y, sizeof host));
    HERE(ambi_download_async(ambi_stream_create(NULL), host, y, sizeof host));
}

CAUGHT(a_free_on_the_wrong_stream, "unordered streams: one stream frees") {
    int *y = zeros(CELLS);
    HERE(ambi_for_each(ambi_stream_create(NULL), ALL, paint, y, 1));
    HERE(ambi_free(NULL, y));
}

static void *step_on_a_new_stream(void *y) {
    HERE(ambi_for_each(ambi_stream_create(NULL), 100, step, y));
    return NULL;
}

CAUGHT(joining_a_thread_does_not_wait_for_its_stream, "unordered streams: ") {
    pthread_t thread;
    int *y = zeros(100);
    pthread_create(&thread, NULL, step_on_a_new_stream, y);
    pthread_join(thread, NULL);
    element(y, 0);
}

SILENT(a_clone_is_ready_for_any_stream) {
    int host[100] = {0}, *y = ambi_clone(NULL, host, sizeof host);
    ambi_stream *other = ambi_stream_create(NULL);
    ambi_for_each(other, 100, step, y);
    ambi_free(other, y);
    AMBI_CHECK(ambi_stream_destroy(other));
}

SILENT(a_chain_of_events) {
    int *y = ambi_alloc(NULL, 400);
    ambi_stream *second = ambi_stream_create(NULL), *third = ambi_stream_create(NULL);
    ambi_event *event = ambi_event_create();
    ambi_fill(NULL, y, 0, 400);
    ambi_event_record(NULL, event);
    ambi_stream_wait(second, event);
    ambi_event_record(second, event);
    ambi_stream_wait(third, event);
    ambi_for_each(third, 100, step, y);
    ambi_stream_destroy(third);
    ambi_stream_destroy(second);
    REQUIRE(element(y, 99) == 1);
    ambi_event_destroy(event);
    ambi_free(NULL, y);
}

SILENT(parts_of_one_array_shared_input_and_shared_atomics) {
    int *x = numbers(CELLS), *y = zeros(2 * CELLS), *z = zeros(CELLS), *spare = zeros(CELLS), *bins = zeros(4);
    ambi_stream *other = ambi_stream_create(NULL);
    ambi_for_each(NULL, 1001, follow, x, y);
    ambi_for_each(other, ambi_range1(1001, CELLS), follow, x, y);
    ambi_for_each(other, ambi_range2(0, SIDE, 0, 1), paint, z, -1);
    ambi_for_each(NULL, INNER, blur, x, z);
    ambi_for_each(NULL, INNER, clear_and_follow, z, spare, y + CELLS);
    ambi_fill(other, z + SIDE - 1, 0, sizeof *z);
    ambi_for_each(NULL, 100, count, bins);
    ambi_for_each(other, 100, count, bins);
    ambi_stream_destroy(other);
    REQUIRE(element(y, 1001) == 1001 && element(z, 0) == -1 && element(z, 1) == 2 && element(bins, 3) == 50);
    ambi_free(NULL, x);
    ambi_free(NULL, y);
    ambi_free(NULL, z);
    ambi_free(NULL, spare);
    ambi_free(NULL, bins);
}

/* Each thread works on its own managed memory while the others' kernels follow stored pointers. */
AMBI_KERNEL(step_through, (int i), (int *const *y), { y[0][i] += 1; })

static void *work_alone(void *unused) {
    ambi_stream *stream = ambi_stream_create(NULL);
    int *y = ambi_alloc_managed(stream, sizeof(int[CELLS])), **table = ambi_clone(stream, (void *)&y, sizeof y);
    for (int round = 0; round < 30; round++) {
        for (int i = 0; i < CELLS; i++) y[i] = round;
        ambi_for_each(stream, CELLS, step_through, table);
        AMBI_CHECK(ambi_sync(stream));
        for (int i = 0; i < CELLS; i++) REQUIRE(y[i] == round + 1);
    }
    ambi_free(stream, y);
    ambi_free(stream, (void *)table);
    ambi_stream_destroy(stream);
    return unused;
}

SILENT(threads_with_streams_of_their_own) {
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) REQUIRE(pthread_create(&threads[t], NULL, work_alone, NULL) == 0);
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
}
