/* The algorithms keep their place in a stream: beside another stream, on another thread, and in a graph. */
#include "samples.h"

#include <pthread.h>

enum { COUNT = 50021 }; /* A prime, so that multiplying by less shuffles. */

typedef struct pipeline {
    ambi_stream *stream;
    unsigned *step; /* On the device, where a graph reads it afresh. */
    double *keys, *chosen;
    unsigned *places;
    bool *flags;
    size_t *kept;
} pipeline;

AMBI_KERNEL(shuffle, (unsigned i), (const unsigned *step, unsigned count, double *keys, unsigned *places, bool *flags),
            {
                keys[i] = (double)((uint64_t)i * *step % count);
                places[i] = i;
                flags[i] = i % *step == 0;
            })

/* The sorted keys are 0, 1, 2 ..., of which the multiples of `step` are chosen and summed. */
AMBI_KERNEL(count_faults, (size_t i),
            (unsigned step, size_t count, const unsigned *places, const double *sums, const size_t *kept,
             AMBI_SUM(int, faults)),
            {
                *faults += (uint64_t)places[i] * step % count != i || *kept != (count + step - 1) / step;
                if (i < *kept) *faults += 2 * sums[i] != (double)(step * i * (i + 1));
            })

static pipeline open_pipeline(void) {
    ambi_stream *s = ambi_stream_create(NULL);
    return (pipeline){s,
                      ambi_alloc(s, sizeof(unsigned)),
                      ambi_alloc(s, COUNT * sizeof(double)),
                      ambi_alloc(s, COUNT * sizeof(double)),
                      ambi_alloc(s, COUNT * sizeof(unsigned)),
                      ambi_alloc(s, COUNT),
                      ambi_alloc(s, sizeof(size_t))};
}

static void close_pipeline(const pipeline *p) {
    const void *arrays[] = {p->step, p->keys, p->chosen, p->places, p->flags, p->kept};
    for (size_t a = 0; a < LENGTH(arrays); a++) ambi_free(p->stream, arrays[a]);
    ASSERT_OK(ambi_stream_destroy(p->stream));
}

static void set_step(const pipeline *p, unsigned step) { ambi_fill_value(p->stream, p->step, &step, sizeof step, 1); }

static void queue(const pipeline *p) {
    ambi_for_each(p->stream, COUNT, shuffle, p->step, COUNT, p->keys, p->places, p->flags);
    ambi_sort_pairs(p->stream, p->keys, p->places, COUNT);
    ambi_fill(p->stream, p->chosen, 0, COUNT * sizeof(double));
    ambi_compact(p->stream, p->chosen, p->keys, p->flags, COUNT, p->kept);
    ambi_scan_inclusive(p->stream, p->chosen, p->chosen, COUNT);
}

/* -1 if anything failed. */
static int faults_in(const pipeline *p, unsigned step) {
    int faults = 0;
    return ambi_for_each(p->stream, COUNT, count_faults, step, COUNT, p->places, p->chosen, p->kept, &faults) ? -1
                                                                                                              : faults;
}

TEST(two_streams_each_get_their_own_answer) {
    pipeline a = open_pipeline(), b = open_pipeline();
    for (unsigned step = 2; step < 6; step++) {
        set_step(&a, step);
        set_step(&b, step + 100);
        queue(&a);
        queue(&b);
        ck_assert_int_eq(faults_in(&b, step + 100), 0);
        ck_assert_int_eq(faults_in(&a, step), 0);
    }
    close_pipeline(&a);
    close_pipeline(&b);
}
END_TEST

static void *run_rounds(void *context) {
    for (unsigned step = 2; step < 6; step++) {
        set_step(context, step);
        queue(context);
        if (faults_in(context, step)) return context;
    }
    return NULL;
}

TEST(two_threads_each_get_their_own_answer) {
    pipeline a = open_pipeline(), b = open_pipeline();
    pthread_t thread;
    void *failed = NULL;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_rounds, &a), 0);
    ck_assert_ptr_null(run_rounds(&b));
    pthread_join(thread, &failed);
    ck_assert_ptr_null(failed);
    close_pipeline(&a);
    close_pipeline(&b);
}
END_TEST

TEST(a_graph_of_algorithms_sees_new_data_and_keeps_its_scratch) {
    pipeline p = open_pipeline(), other = open_pipeline();
    ASSERT_OK(ambi_record_begin(p.stream));
    queue(&p);
    ambi_graph *graph = ambi_record_end(p.stream);
    ck_assert_msg(graph != NULL, "%s", ambi_last_error()->message);
    for (unsigned step = 3; step < 6; step++) {
        set_step(&p, step);
        set_step(&other, 7);
        ASSERT_OK(ambi_graph_launch(p.stream, graph));
        queue(&other);
        ck_assert_int_eq(faults_in(&p, step), 0);
        ck_assert_int_eq(faults_in(&other, 7), 0);
    }
    ASSERT_OK(ambi_graph_destroy(graph));
    close_pipeline(&p);
    close_pipeline(&other);
}
END_TEST
