/* Trying a class's rivals on the program's own launches. Nothing here waits for the device, or fails a launch.
 *
 * A heat is a few consecutive launches, each between two events. Later launches look whether they have finished, and
 * run the best variant until then. There are three kinds:
 *
 *   a sample    one launch of the best, at ever longer intervals, to know how much time the class has used
 *   a probe     one launch of the best and one of a rival, which goes no further if it is much slower
 *   a match     the rival and the best in turn, of which the quickest launch of each counts */
#include "tune.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_RIVALS = 14,
    MAX_LAUNCHES = 6, /* In a heat. */
    REPAYMENT = 50,   /* The class must have used this many times what trying costs the program. */
    FIRST_SAMPLE = 8, /* The launch that it is. */
    SAMPLE_GROWTH = 4,
    IDLE_STRIDE = 17,    /* Between heats, one launch in so many is looked at. A prime, since programs have periods. */
    LOOKS_A_DOUBLING = 8 /* Of the wait for a heat. Each costs a good part of a launch. */
};

#define COMPILE_SECONDS 0.1 /* A worker's, which the class must also have used for each rival. */
#define HOPELESS 1.5        /* A probe's time over the best's. */
#define MARGIN 0.98         /* A rival's time over the best's, below which it wins. */

/* A letter a launch: b for the best, r for the rival. Each has odd and even launches, as programs often alternate. */
static const char sample[] = "b", probe[] = "br", match[MAX_LAUNCHES + 1] = "rbbrrb";

/* How long the last rival, of any class, held the program up on arriving. The first has to load the compiler. */
static _Atomic double expected_delay = 0.05;

typedef struct trials {
    bool is_eager, has_missed;
    bool is_waiting;   /* For the last of `tried` to be compiled. */
    variant constants; /* The arguments that have not changed. */
    uint64_t launches, next_sample;
    double seconds; /* That a launch of the best takes; 0 until it is known. */
    double spent;   /* Of the program's time, on trying so far. */

    const char *heat;               /* Null between heats. */
    size_t started;                 /* Of its launches. */
    uint64_t heat_began, next_look; /* In launches. */
    gpu_event *events[MAX_LAUNCHES][2];
    const loaded_kernel *rival;
    variant tried[MAX_RIVALS + 1]; /* The first is what the class began with. */
    size_t tried_count;
} trials;

trials *ambi_gpu_begin_trials(const size_class *self, const ambi_launch *launch, bool is_eager) {
    trials *t = malloc(sizeof *t);
    if (!t) return NULL;
    const loaded_kernel *first = self->best;
    *t = (trials){.is_eager = is_eager,
                  .constants = {.flags = launch->disjoint ? 0 : VARIANT_OVERLAPS},
                  .next_sample = is_eager ? 2 : FIRST_SAMPLE,
                  .tried = {first->way.team || first->way.shape ? first->way : self->known.spelt_out},
                  .tried_count = 1};
    ambi_gpu_fix_arguments(launch, self->known.integers, &t->constants);
    return t;
}

static void begin_heat(trials *t, const char *heat) {
    t->heat = heat;
    t->started = 0;
    t->heat_began = t->launches;
}

static void adopt(size_class *self, const ambi_launch *launch, const loaded_kernel *winner) {
    if (!winner->way.fixed) self->general = winner;
    self->best = winner;
    ambi_gpu_services->log("kernel %s is faster as %s", launch->kernel->name, winner->name);
}

static void judge(size_class *self, trials *t, const ambi_launch *launch, double best, double rival) {
    const char *finished = t->heat;
    t->heat = NULL;
    if (finished == probe && rival < HOPELESS * best) {
        begin_heat(t, match);
    } else if (finished == match && rival < MARGIN * best) {
        adopt(self, launch, t->rival);
        best = rival;
    } else if (finished != sample && rival > best) {
        t->spent += (rival - best) * (finished == match ? MAX_LAUNCHES / 2 : 1);
    }
    t->seconds = best;
}

/* Ends the heat if all its launches have finished, or if one cannot be timed. */
static void collect(size_class *self, trials *t, const ambi_launch *launch) {
    double best = INFINITY, rival = INFINITY;
    for (size_t l = t->started; l-- > 0;) {
        float milliseconds = 0;
        gpu_outcome outcome = ambi_gpu_event_elapsed(t->events[l][0], t->events[l][1], &milliseconds).outcome;
        if (outcome != GPU_OK) {
            if (outcome != GPU_NOT_READY) t->heat = NULL;
            t->next_look = t->launches + (t->launches - t->heat_began) / LOOKS_A_DOUBLING;
            return;
        }
        double *least = t->heat[l] == 'r' ? &rival : &best;
        if (1e-3 * (double)milliseconds < *least) *least = 1e-3 * (double)milliseconds;
    }
    judge(self, t, launch, best, rival);
}

static bool find_rival(size_class *self, const trials *t, const ambi_launch *launch, variant *found) {
    variant_list rivals;
    ambi_gpu_list_rivals(launch, &self->known, &best_for(self, launch)->way, &t->constants, &rivals);
    for (size_t r = 0; r < rivals.count && t->tried_count <= MAX_RIVALS; r++) {
        size_t same = 0;
        while (same < t->tried_count && !is_same_variant(&t->tried[same], &rivals.items[r])) same++;
        if (same < t->tried_count) continue;
        *found = rivals.items[r];
        return true;
    }
    return false;
}

/* Returns false if there is none left. One that cannot be compiled or loaded is passed over. */
static bool begin_next_rival(size_class *self, trials *t, const ambi_launch *launch) {
    if (!t->is_waiting && !find_rival(self, t, launch, &t->tried[t->tried_count])) return false;
    if (!t->is_waiting) t->tried_count++;
    const variant *way = &t->tried[t->tried_count - 1];
    const double start = ambi_gpu_services->seconds();
    const ambi_status status = t->is_eager ? ambi_gpu_kernel_get(self->device, launch, way, true, &t->rival)
                                           : ambi_gpu_kernel_request(self->device, launch, way, &t->rival);
    const double seconds = ambi_gpu_services->seconds() - start;
    t->spent += seconds;
    t->has_missed |= status != AMBI_OK;
    t->is_waiting = status == AMBI_OK && !t->rival;
    if (status != AMBI_OK || t->is_waiting) return true;
    expected_delay = seconds;
    begin_heat(t, probe);
    return true;
}

static bool is_repaid(const trials *t) {
    const double used = (double)t->launches * t->seconds;
    if (t->is_waiting || (t->is_eager && used > 0)) return true;
    return used >= COMPILE_SECONDS * (double)t->tried_count &&
           used >= REPAYMENT * (t->spent + expected_delay + t->seconds);
}

static void destroy_events(const trials *t) {
    for (size_t l = 0; l < MAX_LAUNCHES; l++)
        for (int e = 0; e < 2; e++)
            if (t->events[l][e]) ambi_gpu_event_destroy(t->events[l][e]);
}

void ambi_gpu_drop_trials(size_class *self) {
    trials *t = self->trials;
    SCOPE(scope, self->device->about.context);
    if (t && scope.result.outcome == GPU_OK) destroy_events(t);
    free(t);
}

/* The choice is remembered only if every rival could be had, so that a run with a compiler may still try them. */
static void end_trials(size_class *self, trials *t, const ambi_launch *launch) {
    destroy_events(t);
    if (!t->has_missed) ambi_gpu_remember_choice(self, launch);
    ambi_gpu_services->log("kernel %s settles on %s", launch->kernel->name, best_for(self, launch)->name);
    free(t);
}

static bool mark_time(trials *t, ambi_backend_stream *stream, int end) {
    gpu_event **event = &t->events[t->started][end];
    return (*event || ambi_gpu_event_create(true, event).outcome == GPU_OK) &&
           ambi_gpu_event_record(*event, stream->queue).outcome == GPU_OK;
}

static ambi_status run_timed(size_class *self, trials *t, ambi_backend_stream *stream, const ambi_launch *launch,
                             variant_runner *run) {
    bool is_timed = mark_time(t, stream, 0);
    ambi_status status = run(stream, launch, t->heat[t->started] == 'r' ? t->rival : best_for(self, launch));
    if (is_timed && status == AMBI_OK && mark_time(t, stream, 1))
        t->started++;
    else
        t->heat = NULL;
    return status;
}

/* An argument that changes is never fixed again, and a rival that fixes it drops out. */
static void note_arguments(trials *t, const ambi_launch *launch) {
    const uint64_t changed = ambi_gpu_changed_arguments(launch, &t->constants);
    if (!changed) return;
    ambi_gpu_fix_arguments(launch, t->constants.fixed & ~changed, &t->constants);
    if (t->heat != sample) t->heat = NULL;
    t->is_waiting = false;
}

ambi_status ambi_gpu_run_trial(size_class *self, trials **held, ambi_backend_stream *stream, const ambi_launch *launch,
                               variant_runner *run) {
    trials *t = *held;
    note_arguments(t, launch);
    const bool is_due = ++t->launches >= t->next_sample;
    const bool is_idle = !t->heat && !is_due && !is_repaid(t);
    if (is_idle && t->next_sample - t->launches > IDLE_STRIDE) {
        t->launches += IDLE_STRIDE - 1;
        atomic_store_explicit(&self->quiet, IDLE_STRIDE - 1, memory_order_relaxed);
    }
    if (is_idle || ambi_gpu_is_captured(stream)) return run(stream, launch, best_for(self, launch));
    if (t->heat && !t->heat[t->started] && t->launches >= t->next_look) collect(self, t, launch);
    if (!t->heat && is_due) {
        t->next_sample = t->launches * SAMPLE_GROWTH;
        begin_heat(t, sample);
    } else if (!t->heat && is_repaid(t) && !begin_next_rival(self, t, launch)) {
        end_trials(self, t, launch);
        *held = t = NULL;
    }
    if (t && t->heat && t->heat[t->started]) return run_timed(self, t, stream, launch, run);
    return run(stream, launch, best_for(self, launch));
}
