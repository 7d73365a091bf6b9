/* Planning a recording. A backend with graphs runs the plan only while its stages are tried, and then gets a second
 * graph of what they came to. Any other runs the plan from then on. */
#include "replanned.h"

#include "batch.h"
#include "host/float_modes.h"
#include "plan.h"
#include "plans.h"
#include "process/sanitizer.h"

#include <stdlib.h>

static bool has_joined_stages(const plan *self) {
    for (size_t s = 0; s < self->stage_count; s++)
        if (self->stages[s].state == STAGE_JOINED) return true;
    return false;
}

/* If there can be no second graph, the first will do. */
static void settle(replanned *self) {
    if (has_joined_stages(self->plan)) self->joined.tasks = (task **)calloc(self->plan->entry_count, sizeof(task *));
    if (self->joined.tasks) {
        self->joined.count = ambi_plan_list_work(self->plan, self->joined.tasks);
        (void)ambi_task_graph_record(&self->joined, self->plan->device, NULL);
    }
    atomic_store(&self->is_settled, true);
}

static ambi_status run_taken(replanned *self, ambi_stream *stream, const task_graph *recorded, bool *has_run) {
    /* A backend's graph outlives its kernels' module, and a plan does not. */
    if (recorded->own && self->unloads != ambi_batches_unloads()) atomic_store(&self->is_settled, true);
    if (atomic_load(&self->is_settled)) return AMBI_OK;
    if (!self->launches++ && !is_eager()) return AMBI_OK;
    if (!self->plan && !(self->plan = ambi_plan_make(stream->device, recorded->tasks, recorded->count))) return AMBI_OK;
    if (!recorded->own || self->plan->trying || ambi_plan_is_ready_to_join(self->plan, stream)) {
        *has_run = true;
        return ambi_plan_run(self->plan, stream);
    }
    self->plan->runs++;
    if (!self->plan->waiting) settle(self);
    return AMBI_OK;
}

ambi_status ambi_replanned_run(replanned *self, ambi_stream *stream, const task_graph *recorded, bool *has_run) {
    if (recorded->count > 1 && !atomic_load(&self->is_settled) && ambi_backend_takes_plans(stream->table) &&
        !ambi_stream_is_captured(stream) && !atomic_exchange(&self->is_taken, true)) {
        const uint64_t modes = ambi_float_modes_save();
        const ambi_status status = run_taken(ambi_sanitizer_acquire(self), stream, recorded, has_run);
        ambi_float_modes_leave(modes);
        ambi_sanitizer_release(self);
        atomic_store(&self->is_taken, false);
        if (*has_run) return status;
    }
    *has_run = atomic_load(&self->is_settled) && self->joined.own;
    return *has_run ? ambi_task_graph_launch(&self->joined, stream) : AMBI_OK;
}

void ambi_replanned_free(replanned *self, const ambi_device *device) {
    ambi_task_graph_drop(&self->joined, device);
    free((void *)self->joined.tasks);
    ambi_plan_free(self->plan);
}
