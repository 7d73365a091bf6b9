/* Each class of a kernel's launches: the variant that it starts with, and remembering the best in the cache. */
#include "tune.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Over adding a class. */

typedef enum tuning { TUNE_OFF = 1, TUNE_WHEN_REPAID, TUNE_EAGERLY } tuning; /* Places among the variable's words. */

static tuning tuning_wanted(void) {
    const uint64_t place = ambi_gpu_services->variable_number("AMBI_TUNE");
    return place ? (tuning)place : TUNE_WHEN_REPAID;
}

/* As the cache holds it. */
typedef struct choice {
    variant best, general;
} choice;

/* Null if it cannot be had. */
static char *key_of(const size_class *self, const ambi_launch *launch) {
    const gpu_identity *device = &self->device->about;
    char *source = NULL, *key = NULL;
    if (ambi_gpu_services->kernel_source(launch->kernel, &source) != AMBI_OK) return NULL;
    int length = asprintf(&key, "%s choice for %s%d with %d processors and %zu GiB, host=%u class=%" PRIu64 "\n%s",
                          ambi_gpu_backend_name, ambi_gpu_target_prefix, device->target, device->processors,
                          device->total_memory >> 30, launch->kernel->host, self->key, source);
    free(source);
    return length < 0 ? NULL : key;
}

void ambi_gpu_remember_choice(size_class *self, const ambi_launch *launch) {
    const loaded_kernel *best = self->best, *general = self->general;
    const choice made = {best->way, general->way};
    char *key = key_of(self, launch);
    if (key) (void)ambi_gpu_services->cache_store(key, &made, sizeof made);
    free(key);
}

static bool recall_choice(const size_class *self, const ambi_launch *launch, choice *made) {
    char *key = key_of(self, launch);
    size_t bytes = 0;
    void *data = key ? ambi_gpu_services->cache_load(key, &bytes) : NULL;
    bool is_found = data && bytes == sizeof *made;
    if (is_found) memcpy(made, data, sizeof *made);
    free(data);
    free(key);
    return is_found;
}

/* Null if it cannot be had. */
static const loaded_kernel *try_to_get(const size_class *self, const ambi_launch *launch, const variant *way,
                                       bool may_compile) {
    const loaded_kernel *found = NULL;
    return ambi_gpu_kernel_get(self->device, launch, way, may_compile, &found) == AMBI_OK ? found : NULL;
}

/* Where the guess cannot be had, as on a node with no compiler, any variant in the cache will do. */
static ambi_status get_guess(const size_class *self, const ambi_launch *launch, const loaded_kernel **found) {
    ambi_status status = ambi_gpu_kernel_get(self->device, launch, &self->known.guess, true, found);
    if (status == AMBI_OK || !(self->known.teams.flags & AMBI_TEAMS_SPREAD || self->known.guess.shape)) return status;
    if (ambi_gpu_services->variable("AMBI_SHAPE")) return status;
    ambi_gpu_services->log("kernel %s cannot have its likeliest variant", launch->kernel->name);
    variant_list fallbacks = {0};
    if (!self->known.guess.shape) ambi_gpu_list_fallbacks(&self->known.guess, &fallbacks);
    for (size_t f = 0; f < fallbacks.count; f++)
        if ((*found = try_to_get(self, launch, &fallbacks.items[f], false))) return AMBI_OK;
    return ambi_gpu_kernel_get(self->device, launch, &(variant){0}, true, found);
}

/* Only a run that has had to compile the guess compiles it with constants too. So a program whose sizes differ from run
 * to run does not compile in each. */
static ambi_status start_from_guess(size_class *self, const ambi_launch *launch) {
    const loaded_kernel *general = NULL, *fixed = NULL;
    if (self->known.teams.bounds) general = try_to_get(self, launch, &self->known.guess, false);
    variant way;
    const bool is_cold = !general;
    if (is_cold) AMBI_TRY(get_guess(self, launch, &general));
    if (ambi_gpu_guess_constants(launch, &self->known, &way)) fixed = try_to_get(self, launch, &way, is_cold);
    self->general = general;
    self->best = fixed ? fixed : general;
    return AMBI_OK;
}

/* A forced variant is tried against nothing, so this is how tests reach it with constants. */
static ambi_status force_constants(size_class *self, const ambi_launch *launch) {
    variant way = self->known.guess;
    const loaded_kernel *found = NULL;
    ambi_gpu_fix_arguments(launch, self->known.integers, &way);
    AMBI_TRY(ambi_gpu_kernel_get(self->device, launch, &way, true, &found));
    self->best = found;
    return AMBI_OK;
}

/* A remembered choice ends the trials only if it fits this launch and its code is still in the cache. */
static ambi_status choose_first(size_class *self, const ambi_launch *launch) {
    const tuning wanted = tuning_wanted();
    const loaded_kernel *general = NULL, *best = NULL;
    choice made;
    if (!self->known.has_no_rivals && wanted != TUNE_OFF && recall_choice(self, launch, &made)) {
        general = try_to_get(self, launch, &made.general, false);
        if (!ambi_gpu_changed_arguments(launch, &made.best)) best = try_to_get(self, launch, &made.best, false);
    }
    self->general = general;
    self->best = best ? best : general;
    if (!general) AMBI_TRY(start_from_guess(self, launch));
    if (self->known.has_no_rivals) {
        const bool is_eager_team = wanted == TUNE_EAGERLY && self->known.guess.team > 1;
        return is_eager_team || self->known.is_forced_with_constants ? force_constants(self, launch) : AMBI_OK;
    }
    if ((!general || !best || self->known.depends_on_data) && wanted != TUNE_OFF)
        self->trials = ambi_gpu_begin_trials(self, launch, wanted == TUNE_EAGERLY);
    return AMBI_OK;
}

static size_class *find_class(const kernel_record *record, const ambi_backend_device *device,
                              const ambi_launch *launch) {
    size_class *each = __atomic_load_n(&record->classes, __ATOMIC_ACQUIRE);
    const uint64_t key = each ? ambi_gpu_size_class(launch, &each->known) : 0;
    while (each && (each->device != device || each->key != key)) each = each->next;
    return each;
}

static ambi_status add_class(kernel_record *record, ambi_backend_device *device, const ambi_launch *launch,
                             size_class **added) {
    size_class *self = calloc(1, sizeof *self);
    if (!self) return NO_HOST_MEMORY();
    self->device = device;
    self->next = record->classes;
    ambi_status status = ambi_gpu_find_prospects(launch, (uint64_t)device->about.processors, &self->known);
    if (status == AMBI_OK) {
        self->key = ambi_gpu_size_class(launch, &self->known);
        status = choose_first(self, launch);
    }
    if (status != AMBI_OK) {
        free(self);
        return status;
    }
    __atomic_store_n(&record->classes, self, __ATOMIC_RELEASE);
    *added = self;
    return AMBI_OK;
}

static ambi_status get_class(ambi_backend_device *device, const ambi_launch *launch, size_class **found) {
    kernel_record *record = NULL;
    AMBI_TRY(ambi_gpu_kernel_record(launch, &record));
    if ((*found = find_class(record, device, launch))) return AMBI_OK;
    pthread_mutex_lock(&lock);
    *found = find_class(record, device, launch);
    ambi_status status = *found ? AMBI_OK : add_class(record, device, launch, found);
    pthread_mutex_unlock(&lock);
    return status;
}

ambi_status ambi_gpu_run_tuned(ambi_backend_stream *stream, const ambi_launch *launch, variant_runner *run) {
    size_class *self = NULL;
    AMBI_TRY(get_class(stream->device, launch, &self));
    const int quiet = atomic_load_explicit(&self->quiet, memory_order_relaxed);
    if (quiet) atomic_store_explicit(&self->quiet, quiet - 1, memory_order_relaxed);
    struct trials *trials =
        !quiet && self->trials && !stream->queue->draft ? atomic_exchange(&self->trials, NULL) : NULL;
    if (!trials) return run(stream, launch, best_for(self, launch));
    ambi_status status = ambi_gpu_run_trial(self, &trials, stream, launch, run);
    atomic_store_explicit(&self->trials, trials, memory_order_release);
    return status;
}
