/* Running a plan's small work as the backend's graphs, in which only the work that has changed is given again. */
#include "plan.h"

#include "task_graph.h"

#include <stdlib.h>

enum {
    MIN_GRAPH_TASKS = 3,     /* Launching a graph costs about as much as launching two kernels. */
    OPEN_ENDED_ITEMS = 4096, /* More items of unknown length may take long, and gain from being tuned. */
    MAX_ATTEMPTS = 3
};

/* Consecutive tasks that are all small, or all not. */
typedef struct segment {
    task_graph work;
    size_t *positions;
    int attempts_left; /* At making a graph of them. */
} segment;

typedef struct plan_graphs {
    task **tasks;
    size_t *positions;
    segment *segments;
    size_t segment_count;
} plan_graphs;

static bool belongs_in_graph(const task *given) {
    const ambi_launch *launch = given->item.is_launch ? given->item.data : NULL;
    if (!launch) return !is_large(given);
    const bool is_open_ended = launch->facts->flags & AMBI_FACT_UNBOUNDED;
    return !launch->host_accumulators && launch->span.count < (is_open_ended ? OPEN_ENDED_ITEMS : LARGE_ITEMS);
}

static size_t segment_end(task *const *tasks, size_t first, size_t count) {
    size_t end = first + 1;
    while (end < count && belongs_in_graph(tasks[end]) == belongs_in_graph(tasks[first])) end++;
    return end;
}

static bool cut_into_segments(plan_graphs *self, size_t count) {
    const size_t least = is_eager() ? 1 : MIN_GRAPH_TASKS;
    size_t wanted = 1;
    for (size_t end = 0; (end = segment_end(self->tasks, end, count)) < count;) wanted++;
    self->segments = calloc(wanted, sizeof(segment));
    self->positions = calloc(count + wanted, sizeof(size_t));
    if (!self->segments || !self->positions) return false;
    for (size_t first = 0, end = 0; first < count; first = end, self->segment_count++) {
        end = segment_end(self->tasks, first, count);
        self->segments[self->segment_count] =
            (segment){.work = {.tasks = self->tasks + first, .count = end - first},
                      .positions = self->positions + first + self->segment_count,
                      .attempts_left = belongs_in_graph(self->tasks[first]) && end - first >= least ? MAX_ATTEMPTS : 0};
    }
    return true;
}

static bool make_graphs(plan *self) {
    plan_graphs *made = self->graphs = calloc(1, sizeof *made);
    if (made) made->tasks = (task **)calloc(self->entry_count, sizeof(task *));
    if (made && made->tasks && cut_into_segments(made, ambi_plan_list_work(self, made->tasks))) return true;
    ambi_plan_free_graphs(self);
    return false;
}

bool ambi_plan_has_graphs(const plan *self) {
    for (size_t s = 0; self->graphs && s < self->graphs->segment_count; s++)
        if (self->graphs->segments[s].work.own) return true;
    return false;
}

void ambi_plan_free_graphs(plan *self) {
    plan_graphs *freed = self->graphs;
    if (!freed) return;
    for (size_t s = 0; s < freed->segment_count; s++) ambi_task_graph_drop(&freed->segments[s].work, self->device);
    free(freed->segments);
    free(freed->positions);
    free((void *)freed->tasks);
    free(freed);
    self->graphs = NULL;
}

/* Work that cannot be put into a graph is issued as it is, and that reports whatever is wrong with it. */
static ambi_status run_segment(segment *self, ambi_stream *stream) {
    task_graph *all = &self->work;
    if (all->own && ambi_task_graph_update(all, stream->device, self->positions) != AMBI_OK) {
        AMBI_TRY(ambi_stream_await_issued(stream));
        ambi_task_graph_drop(all, stream->device);
    }
    if (!all->own && self->attempts_left > 0) {
        self->attempts_left--;
        (void)ambi_task_graph_record(all, stream->device, self->positions);
    }
    return all->own ? ambi_task_graph_launch(all, stream) : ambi_tasks_issue(all->tasks, all->count, stream);
}

ambi_status ambi_plan_run_in_graphs(plan *self, ambi_stream *stream) {
    if (!self->graphs && !make_graphs(self)) return ambi_fail_host_memory();
    for (size_t s = 0; s < self->graphs->segment_count; s++) AMBI_TRY(run_segment(&self->graphs->segments[s], stream));
    return AMBI_OK;
}
