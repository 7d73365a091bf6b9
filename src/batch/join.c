/* Joining a plan's stages: getting each ready as one piece of work, and trying that against its parts.
 *
 * A trial takes the program's own runs, and never waits for the device. */
#include "plan.h"

#include "core/transfer.h"
#include "process/process.h"
#include "process/variables.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* The runs of a plan before anything is compiled for it. */
    RUNS_IF_LARGE = 1,
    RUNS_IF_SMALL = 12,
    TIMED_ITEMS = 1 << 17 /* On the host, fewer take too little time to measure. */
};

#define MARGIN 0.97 /* The parts' time over the joined one, below which they win. */

/* A letter a run: j for joined, p for the parts. The first loads the code and is not counted. */
static const char ways[] = "jpjjp";
enum { RUNS = sizeof ways - 1 };

typedef struct trial {
    size_t started;
    ambi_backend_event *events[RUNS][2];
    double seconds[RUNS];
} trial;

static void list_parts(const stage *self, part *parts) {
    for (size_t m = 0; m < self->count; m++)
        parts[m] = (part){self->members[m]->step.launch, self->members[m]->outline, &self->members[m]->footprint};
}

bool ambi_stage_refresh(const plan *self, stage *changed, bool has_moved) {
    part parts[MAX_PARTS];
    char *arguments = ambi_writable(changed->whole->item.payload);
    list_parts(changed, parts);
    changed->whole->is_stale = true;
    if (has_moved)
        return ambi_joined_set_places(changed->kernel, parts, self->device->backend->index,
                                      ambi_writable(changed->whole->item.data), arguments);
    ambi_joined_set_values(changed->kernel, parts, arguments);
    return true;
}

/* It stands in the place of the first member. */
static bool make_whole(stage *self, const work *item) {
    const task *first = self->members[0]->task;
    if (!(self->names = calloc(1, sizeof *self->names))) return false;
    for (size_t m = 0; m < self->count; m++)
        ambi_unfinished_note(self->names, self->members[m]->task->item.name, self->members[m]->task->site);
    task whole = {*item, first->call, first->site, true};
    whole.item.kernels = self->names;
    return (self->whole = ambi_task_copy(&whole)) != NULL;
}

static bool make_launch(const plan *self, stage *made) {
    static const char zeros[AMBI_MAX_PARAMETER_BYTES];
    part parts[MAX_PARTS];
    list_parts(made, parts);
    joined_kernel *kernel = ambi_joined_get(parts, made->count, join_of(made));
    if (!kernel || !make_whole(made, &(work){.run = ambi_run_launch,
                                             .kind = WORK_KERNEL,
                                             .name = kernel->state.name,
                                             .data = &(ambi_launch){0},
                                             .data_size = sizeof(ambi_launch),
                                             .payload = zeros,
                                             .payload_size = kernel->state.kernel.arguments_size,
                                             .is_launch = true}))
        return false;
    made->kernel = kernel;
    return ambi_stage_refresh(self, made, true);
}

static void set_joins(const stage *self, ambi_join join) {
    for (size_t m = 1; m < self->count; m++) self->members[m]->step.join = join;
}

/* Only the profile shows the name. */
static bool make_steps(stage *self) {
    part parts[MAX_PARTS];
    list_parts(self, parts);
    const char *name = ambi_setting_number(VARIABLE_PROFILE) ? ambi_joined_name(parts, self->count) : NULL;
    const step_run steps = {&self->members[0]->step, self->members[self->count - 1]->step.next};
    set_joins(self, join_of(self));
    return make_whole(self, &(work){.run = ambi_run_steps,
                                    .kind = WORK_KERNEL,
                                    .name = name ? name : self->members[0]->task->item.name,
                                    .data = &steps,
                                    .data_size = sizeof steps});
}

static void end_trial(const plan *self, stage *tried) {
    for (size_t e = 0; tried->trial && e < 2 * (size_t)RUNS; e++)
        if (tried->trial->events[e / 2][e % 2]) self->device->table->event_destroy(tried->trial->events[e / 2][e % 2]);
    free(tried->trial);
    tried->trial = NULL;
}

void ambi_stage_free(const plan *self, stage *freed) {
    end_trial(self, freed);
    free(freed->whole);
    free(freed->names);
    freed->whole = NULL;
    freed->names = NULL;
    freed->kernel = NULL;
}

static void set_state(plan *self, stage *changed, stage_state state) {
    self->waiting -= changed->state == STAGE_WAITING;
    self->trying -= changed->state == STAGE_TRYING;
    self->trying += state == STAGE_TRYING;
    changed->state = state;
}

static void keep_apart(plan *self, stage *parted, const char *why) {
    ambi_stage_explain(parted, why);
    set_joins(parted, AMBI_JOIN_NONE);
    set_state(self, parted, STAGE_APART);
    ambi_stage_free(self, parted);
}

/* No call fails, so only the log has the cause. */
static void fall_back(plan *self, stage *parted, const char *why) {
    ambi_verbose("%s", ambi_pending()->message);
    keep_apart(self, parted, why);
}

static void keep_joined(plan *self, stage *joined) {
    ambi_stage_explain(joined, NULL);
    set_state(self, joined, STAGE_JOINED);
    end_trial(self, joined);
}

/* Returns false while its code is still being compiled. */
static bool get_ready(plan *self, stage *waiting, ambi_stream *stream, bool waits) {
    const ambi_backend *table = self->device->table;
    bool is_ready = true;
    if (!waiting->whole && !(table->prepare_joined ? make_launch(self, waiting) : make_steps(waiting)))
        keep_apart(self, waiting, "too many others have been joined lately");
    else if (table->prepare_joined &&
             table->prepare_joined(stream->own, waiting->whole->item.data, waits, &is_ready) != AMBI_OK)
        fall_back(self, waiting, "the joined kernel cannot be compiled or loaded");
    return is_ready || waiting->state != STAGE_WAITING;
}

static bool get_all_ready(plan *self, ambi_stream *stream, bool waits) {
    bool are_ready = true;
    for (stage *each = self->stages; each < self->stages + self->stage_count; each++)
        if (each->state == STAGE_WAITING) are_ready &= get_ready(self, each, stream, waits);
    return are_ready;
}

/* A batch of large work waits for the compiler, which takes all its kernels at once. Other work goes on in graphs. */
bool ambi_plan_is_ready_to_join(plan *self, ambi_stream *stream) {
    const bool compiles = self->device->table->prepare_joined && !is_eager();
    if (!self->waiting || (compiles && self->runs < (self->is_large ? RUNS_IF_LARGE : RUNS_IF_SMALL))) return false;
    const bool waits = (self->is_large && self->is_for_batch) || !compiles;
    return (get_all_ready(self, stream, false) || (waits && get_all_ready(self, stream, true))) && self->waiting;
}

bool ambi_plans_measure(void) { return !is_eager() && ambi_setting_number(VARIABLE_TUNE) != TUNING_OFF; }

static bool is_measured(const plan *self, const stage *tried) {
    if (!ambi_plans_measure()) return false;
    return self->device->table->event_record || tried->members[0]->step.launch->span.count >= TIMED_ITEMS;
}

/* A joined kernel's first launch is always a trial, since it may fail. */
void ambi_plan_start_trials(plan *self) {
    for (stage *each = self->stages; each < self->stages + self->stage_count; each++) {
        if (each->state != STAGE_WAITING) continue;
        if (!each->kernel && !is_measured(self, each))
            keep_joined(self, each);
        else if ((each->trial = calloc(1, sizeof(trial))))
            set_state(self, each, STAGE_TRYING);
        else
            keep_apart(self, each, "the host is out of memory");
    }
}

static ambi_status run_first(plan *self, stage *tried, ambi_stream *stream) {
    const ambi_status status = ambi_task_attempt(tried->whole, stream);
    if (status != AMBI_OK && status != AMBI_ERROR_DEVICE_LOST && tried->kernel) {
        fall_back(self, tried, "the joined kernel cannot be launched");
        return ambi_stage_issue_parts(tried, stream);
    }
    tried->trial->started++;
    if (!is_measured(self, tried)) keep_joined(self, tried);
    return status;
}

/* `end` is 0 before the run, and 1 after it. */
static bool mark_time(trial *t, const ambi_stream *stream, int end) {
    const ambi_backend *table = stream->table;
    ambi_backend_event **event = &t->events[t->started][end];
    if (table->event_record)
        return table->event_create(stream->device->own, event) == AMBI_OK &&
               table->event_record(stream->own, *event) == AMBI_OK;
    t->seconds[t->started] = ambi_seconds() - t->seconds[t->started];
    return true;
}

static ambi_status run_timed(plan *self, stage *tried, ambi_stream *stream) {
    trial *t = tried->trial;
    const bool is_timed = mark_time(t, stream, 0);
    const ambi_status status =
        ways[t->started] == 'j' ? ambi_task_issue(tried->whole, stream) : ambi_stage_issue_parts(tried, stream);
    if (is_timed && status == AMBI_OK && mark_time(t, stream, 1))
        t->started++;
    else
        keep_joined(self, tried);
    return status;
}

/* The quickest run of each way counts. A run that cannot be timed does not. */
static void judge(plan *self, stage *tried) {
    const ambi_backend *table = self->device->table;
    trial *t = tried->trial;
    double joined = INFINITY, parts = INFINITY;
    for (size_t r = RUNS; r-- > 1;) {
        bool is_done = true;
        if (t->events[r][1] && table->event_poll(t->events[r][1], &is_done) != AMBI_OK) continue;
        if (!is_done) return;
        if (t->events[r][1] && table->event_elapsed(t->events[r][0], t->events[r][1], &t->seconds[r]) != AMBI_OK)
            continue;
        double *least = ways[r] == 'j' ? &joined : &parts;
        if (t->seconds[r] < *least) *least = t->seconds[r];
    }
    if (parts < MARGIN * joined)
        keep_apart(self, tried, "they were measured to be faster apart");
    else
        keep_joined(self, tried);
}

ambi_status ambi_stage_try(plan *self, stage *tried, ambi_stream *stream) {
    if (tried->trial->started == 0) return run_first(self, tried, stream);
    if (tried->trial->started < RUNS) return run_timed(self, tried, stream);
    judge(self, tried);
    return tried->whole ? ambi_task_issue(tried->whole, stream) : ambi_stage_issue_parts(tried, stream);
}
