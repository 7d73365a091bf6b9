/* Finding the plan for a sequence of held work. Only a sequence that has come before gets one. */
#include "plans.h"

#include "plan.h"
#include "process/variables.h"

#include <stdlib.h>

enum {
    MAX_PLANS = 64,
    MAX_PLANNED_TASKS = 8192,
    MAX_ALIKE = 4, /* Plans for one sequence. Arrays that swap or rotate then find a plan that needs no change. */
    SIGHTINGS = 256,
    /* Dropping a plan takes this much credit, and each release earns 1. So a program that wears plans out as fast as
     * they are made spends little time on them. */
    DROP_CREDIT = 16,
    MAX_CREDIT = 16 * DROP_CREDIT
};

typedef struct kept_plan {
    uint64_t key;
    plan *plan;
} kept_plan;

struct plan_cache {
    kept_plan plans[MAX_PLANS]; /* The latest to be used comes first. */
    size_t count, task_count;
    uint64_t sightings[SIGHTINGS]; /* The keys of the latest sequences that had no plan. */
    size_t sighting_count;
    unsigned credit;
};

bool ambi_backend_takes_plans(const ambi_backend *table) {
    return (table->run_steps || table->graph_update) && !ambi_setting_number(VARIABLE_SYNC) &&
           ambi_setting_number(VARIABLE_BATCH) != BATCH_OFF;
}

static uint64_t mix(uint64_t key, uint64_t word) { return ((key << 5 | key >> 59) ^ word) * 0x9e3779b97f4a7c15U; }

/* It only finds the candidates: a plan compares the tasks itself. */
static uint64_t key_of(task *const *tasks, size_t count) {
    uint64_t key = count;
    for (size_t t = 0; t < count; t++) {
        const ambi_launch *launch = launch_of(tasks[t]);
        key = mix(key, launch ? (uintptr_t)launch->kernel : (uintptr_t)tasks[t]->item.name);
        key = mix(key, (uint64_t)tasks[t]->site.line << 8 | (uint64_t)(launch ? size_class(launch) : 0));
    }
    return key;
}

static bool was_seen(plan_cache *self, uint64_t key) {
    for (size_t s = 0; s < SIGHTINGS && s < self->sighting_count; s++)
        if (self->sightings[s] == key) return true;
    self->sightings[self->sighting_count++ % SIGHTINGS] = key;
    return false;
}

static plan *put_first(plan_cache *self, size_t place) {
    const kept_plan used = self->plans[place];
    memmove(&self->plans[1], &self->plans[0], place * sizeof used);
    self->plans[0] = used;
    return used.plan;
}

static ambi_status drop(plan_cache *self, ambi_stream *stream, size_t place) {
    plan *dropped = self->plans[place].plan;
    const ambi_status status = ambi_plan_has_graphs(dropped) ? ambi_stream_await_issued(stream) : AMBI_OK;
    memmove(&self->plans[place], &self->plans[place + 1], (--self->count - place) * sizeof(kept_plan));
    self->task_count -= dropped->entry_count;
    self->credit = self->credit > DROP_CREDIT ? self->credit - DROP_CREDIT : 0;
    ambi_plan_free(dropped);
    return status;
}

static ambi_status add(plan_cache *self, ambi_stream *stream, uint64_t key, task *const *tasks, size_t count,
                       plan **made) {
    if (self->credit < DROP_CREDIT && !is_eager()) return AMBI_OK;
    while (self->count == MAX_PLANS || self->task_count + count > MAX_PLANNED_TASKS)
        AMBI_TRY(drop(self, stream, self->count - 1));
    if (!(*made = ambi_plan_make(stream->device, tasks, count))) return AMBI_OK;
    (*made)->is_for_batch = true;
    self->task_count += count;
    self->plans[self->count] = (kept_plan){key, *made};
    put_first(self, self->count++);
    return AMBI_OK;
}

/* With nothing to compile, large work repays a plan in its first run. */
static bool repays_at_once(const ambi_stream *stream, task *const *tasks, size_t count) {
    size_t large = 0;
    for (size_t t = 0; stream->table->run_steps && t < count; t++) large += is_large(tasks[t]);
    return large * 4 > count;
}

/* Leaves *found null if the tasks are to have none. */
static ambi_status find(plan_cache *self, ambi_stream *stream, task *const *tasks, size_t count, plan **found) {
    const uint64_t key = key_of(tasks, count);
    size_t alike = 0, oldest = 0;
    for (size_t p = 0; p < self->count; p++) {
        if (self->plans[p].key != key) continue;
        if (ambi_plan_take_values(self->plans[p].plan, tasks, count)) {
            *found = put_first(self, p);
            return AMBI_OK;
        }
        alike++;
        oldest = p;
    }
    if (alike >= (is_eager() ? 1 : MAX_ALIKE)) {
        if (ambi_plan_take_places(self->plans[oldest].plan, tasks, count)) {
            *found = put_first(self, oldest);
            return AMBI_OK;
        }
        AMBI_TRY(drop(self, stream, oldest));
    }
    if (!alike && !was_seen(self, key) && !is_eager() && !repays_at_once(stream, tasks, count)) return AMBI_OK;
    return add(self, stream, key, tasks, count, found);
}

ambi_status ambi_plans_run(plan_cache **cache, ambi_stream *stream, task *const *tasks, size_t count) {
    if (count == 1 || ambi_stream_is_captured(stream)) return ambi_tasks_issue(tasks, count, stream);
    if (!*cache && (*cache = calloc(1, sizeof **cache))) (*cache)->credit = MAX_CREDIT;
    plan *found = NULL;
    if (*cache) {
        (*cache)->credit += (*cache)->credit < MAX_CREDIT;
        AMBI_TRY(find(*cache, stream, tasks, count, &found));
    }
    return found ? ambi_plan_run(found, stream) : ambi_tasks_issue(tasks, count, stream);
}

void ambi_plans_free(plan_cache *cache) {
    for (size_t p = 0; cache && p < cache->count; p++) ambi_plan_free(cache->plans[p].plan);
    free(cache);
}
