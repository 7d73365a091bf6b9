/* Running a plan: stage by stage while it is being tried, and then in as few calls as the backend allows. */
#include "plan.h"

#include "process/process.h"
#include "process/variables.h"

#include <math.h>

enum { RUNS_BETWEEN_TRIALS = 4096 };

#define MARGIN 0.9 /* The time of the tasks one by one over that of the steps, below which they win. */

ambi_status ambi_run_steps(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                           const void *payload) {
    (void)payload;
    const step_run *steps = data;
    return table->run_steps(stream, steps->first, steps->end);
}

ambi_status ambi_stage_issue_parts(const stage *self, ambi_stream *stream) {
    for (size_t m = 0; m < self->count; m++) AMBI_TRY(ambi_task_issue(self->members[m]->task, stream));
    return AMBI_OK;
}

static ambi_status run_by_stages(plan *self, ambi_stream *stream) {
    for (stage *each = self->stages; each < self->stages + self->stage_count; each++)
        AMBI_TRY(each->state == STAGE_TRYING   ? ambi_stage_try(self, each, stream)
                 : each->state == STAGE_JOINED ? ambi_task_issue(each->whole, stream)
                                               : ambi_stage_issue_parts(each, stream));
    return AMBI_OK;
}

static ambi_status run_as_steps(const plan *self, ambi_stream *stream) {
    const entry *first = self->stages->members[0];
    const step_run steps = {&first->step, NULL};
    const work all = {.run = ambi_run_steps, .kind = WORK_KERNEL, .name = first->task->item.name, .data = &steps};
    return ambi_task_issue(&(task){all, first->task->call, first->task->site, false}, stream);
}

static ambi_status run_one_by_one(const plan *self, ambi_stream *stream) {
    for (size_t e = 0; e < self->entry_count; e++) AMBI_TRY(ambi_task_issue(self->entries[e].task, stream));
    return AMBI_OK;
}

/* A backend guesses which small steps repay its threads, where it can measure a lone launch. So now and then a few runs
 * are timed each way: s for steps, o for one by one. */
static ambi_status run_the_quicker_way(plan *self, ambi_stream *stream) {
    static const char ways[] = "ssooss";
    const uint64_t phase = self->settled_runs++ % RUNS_BETWEEN_TRIALS;
    if (phase >= sizeof ways - 1)
        return (self->least_seconds[1] < MARGIN * self->least_seconds[0] ? run_one_by_one : run_as_steps)(self, stream);
    if (phase == 0) self->least_seconds[0] = self->least_seconds[1] = INFINITY;
    const bool is_one_by_one = ways[phase] == 'o';
    const double start = ambi_seconds();
    AMBI_TRY((is_one_by_one ? run_one_by_one : run_as_steps)(self, stream));
    self->least_seconds[is_one_by_one] = fmin(self->least_seconds[is_one_by_one], ambi_seconds() - start);
    return AMBI_OK;
}

/* The profile times each stage. */
static ambi_status run_with_steps(plan *self, ambi_stream *stream) {
    if (ambi_setting_number(VARIABLE_PROFILE)) return run_by_stages(self, stream);
    const bool is_timed = !self->is_large && !stream->table->stream_sync && ambi_plans_measure();
    return is_timed ? run_the_quicker_way(self, stream) : run_as_steps(self, stream);
}

ambi_status ambi_plan_run(plan *self, ambi_stream *stream) {
    if (ambi_plan_is_ready_to_join(self, stream)) {
        if (ambi_plan_has_graphs(self)) AMBI_TRY(ambi_stream_await_issued(stream));
        ambi_plan_free_graphs(self);
        ambi_plan_start_trials(self);
    }
    const bool has_run = self->runs++ || is_eager();
    if (self->trying) return run_by_stages(self, stream);
    if (stream->table->run_steps) return run_with_steps(self, stream);
    return self->is_for_batch && has_run ? ambi_plan_run_in_graphs(self, stream) : run_by_stages(self, stream);
}

size_t ambi_plan_list_work(const plan *self, task **tasks) {
    size_t count = 0;
    for (const stage *each = self->stages; each < self->stages + self->stage_count; each++) {
        if (each->state == STAGE_JOINED) tasks[count++] = each->whole;
        for (size_t m = 0; each->state != STAGE_JOINED && m < each->count; m++) tasks[count++] = each->members[m]->task;
    }
    return count;
}
