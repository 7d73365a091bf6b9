/* Sharing a launch's units among threads, where that is worth a parallel region. */
#include "openmp.h"
#include "scatter.h"
#include "tune.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A region costs a few microseconds, which is about this much of the front end's cost. */
enum { SMALL_COST = 1 << 16, TINY_COST = 1 << 12, HEAVY_ITEM_COST = 200, UNITS_A_THREAD = 8, PROBE_PARTS = 32 };
static const double small_seconds = 8e-6;

/* A share that takes this long, or has this much cost, is cut into pieces that idle threads may steal. */
static const double long_seconds = 100e-6, long_cost = 1 << 20;
enum { PIECES = 32 };

typedef struct share_cursor {
    _Alignas(64) atomic_int taken; /* Pieces. */
} share_cursor;

typedef struct sharing {
    _Alignas(128) ambi_job *job; /* On cache lines of its own. */
    int64_t first;               /* Units before this have run. */
    int64_t grain;               /* Units to take at a time; 0 for equal shares. */
    atomic_llong next;           /* When taking them by the grain. */
    bool timed;
    share_cursor *cursors;  /* One for each thread, or null if nothing is stolen. */
    private_copies *copies; /* May be null. */
} sharing;

/* What a kernel with open-ended loops cost last time is kept in its `own` pointer: picoseconds an item, plus 1. */
static double seconds_or(const ambi_launch *launch, double otherwise) {
    uintptr_t kept = (uintptr_t)__atomic_load_n(launch->own, __ATOMIC_RELAXED);
    return kept ? (double)(kept - 1) * 1e-12 * (double)launch->span.count : otherwise;
}

static double remembered_seconds(const ambi_launch *launch) { return seconds_or(launch, 1); }

static void remember_seconds(const ambi_launch *launch, double seconds) {
    double picoseconds = seconds * 1e12 / (double)launch->span.count;
    uintptr_t kept = (uintptr_t)(picoseconds < 1e9 ? picoseconds : 1e9) + 1;
    __atomic_store_n(launch->own, (void *)kept, __ATOMIC_RELAXED); /* NOLINT(performance-no-int-to-ptr) */
}

/* `arguments` is null for the launch's own. */
static void run_some(ambi_job *job, const void *arguments, int64_t first, int64_t end) {
    if (arguments)
        job->run_with(job, arguments, first, end);
    else
        job->run(job, first, end);
}

/* Runs some units, and returns the time that all would take at that rate. */
static double run_timed(ambi_job *job, const void *arguments, int64_t first, int64_t end) {
    double start = ambi_openmp_services->seconds();
    run_some(job, arguments, first, end);
    double whole = (ambi_openmp_services->seconds() - start) / (double)(end - first) * (double)job->units;
    remember_seconds(job->launch, whole);
    return whole;
}

static void run_part(const sharing *self, const void *arguments, int part, int parts, bool is_timed) {
    ambi_job *job = self->job;
    uint64_t units = (uint64_t)(job->units - self->first);
    int64_t first = self->first + (int64_t)ambi_openmp_cut(units, part, parts);
    int64_t end = self->first + (int64_t)ambi_openmp_cut(units, part + 1, parts);
    if (first == end) return;
    if (is_timed)
        run_timed(job, arguments, first, end);
    else
        run_some(job, arguments, first, end);
}

/* A thread's own share comes first, since it has those pages and cache lines. The time leaves out that of private
 * copies, which would otherwise justify itself. */
static void run_pieces(const sharing *self, const void *arguments, int thread, int threads) {
    const bool is_timed = self->timed && thread == 0;
    const double start = is_timed ? ambi_openmp_services->seconds() : 0;
    for (int turn = 0; turn < threads; turn++) {
        const int owner = (thread + turn) % threads;
        for (int piece;
             (piece = atomic_fetch_add_explicit(&self->cursors[owner].taken, 1, memory_order_relaxed)) < PIECES;)
            run_part(self, arguments, owner * PIECES + piece, threads * PIECES, false);
    }
    if (is_timed) remember_seconds(self->job->launch, (ambi_openmp_services->seconds() - start) * threads);
}

static void run_units(sharing *self, const void *arguments, int thread, int threads) {
    ambi_job *job = self->job;
    if (self->grain) {
        for (int64_t first;
             (first = atomic_fetch_add_explicit(&self->next, self->grain, memory_order_relaxed)) < job->units;)
            run_some(job, arguments, first, job->units - first < self->grain ? job->units : first + self->grain);
    } else if (self->cursors) {
        run_pieces(self, arguments, thread, threads);
    } else {
        run_part(self, arguments, thread, threads, self->timed && thread == threads - 1);
    }
}

static void run_share(void *context, int thread, int threads) { run_units(context, NULL, thread, threads); }

/* The usual way, which spares the threads reading anything but the job. */
static void run_equal_share(void *context, int thread, int threads) {
    ambi_job *job = context;
    const uint64_t first = ambi_openmp_cut((uint64_t)job->units, thread, threads);
    const uint64_t end = ambi_openmp_cut((uint64_t)job->units, thread + 1, threads);
    if (first < end) job->run(job, (int64_t)first, (int64_t)end);
}

static void run_share_privately(void *context, int thread, int threads) {
    sharing *self = context;
    _Alignas(2048) char arguments[AMBI_MAX_PARAMETER_BYTES]; /* No parameter that fits needs more alignment. */
    ambi_openmp_copies_open(self->copies, thread, threads, arguments);
    run_units(self, arguments, thread, threads);
    ambi_openmp_copies_close(self->copies);
}

static void run_share_without_atomics(void *context, int thread, int threads) {
    sharing *self = context;
    self->job->launch->kernel->set_private(1);
    run_units(self, NULL, thread, threads);
    self->job->launch->kernel->set_private(0);
}

static void run_team(sharing *self, int threads) {
    const ambi_launch *launch = self->job->launch;
    private_copies copies;
    const double seconds = self->timed && !self->grain ? seconds_or(launch, 0) : 0; /* Others would never renew it. */
    const bool has_copies = ambi_openmp_copies_take(&copies, self->job, &self->first, threads, seconds);
    atomic_init(&self->next, self->first);
    if (!has_copies) {
        if (ambi_openmp_atomics_are_local(launch))
            ambi_openmp_team(threads, run_share_without_atomics, self);
        else if (self->first || self->timed || self->grain || self->cursors)
            ambi_openmp_team(threads, run_share, self);
        else
            ambi_openmp_team(threads, run_equal_share, self->job);
        return;
    }
    ambi_openmp_services->note_variant(launch->kernel, "private");
    self->copies = &copies;
    ambi_openmp_team(threads, run_share_privately, self);
    self->copies = NULL;
    ambi_openmp_copies_finish(&copies);
}

static void run_alone(ambi_job *job) { run_team(&(sharing){.job = job}, 1); }

/* A kernel that was quick last time starts on this thread, and a first part shows whether it still is. */
static bool finishes_alone(sharing *self) {
    ambi_job *job = self->job;
    if (remembered_seconds(job->launch) > small_seconds) return false;
    self->first = (job->units + PROBE_PARTS - 1) / PROBE_PARTS;
    if (run_timed(job, NULL, 0, self->first) > 4 * small_seconds) return false;
    run_timed(job, NULL, self->first, job->units);
    return true;
}

static bool is_long(const sharing *self, int threads) {
    const ambi_launch *launch = self->job->launch;
    return self->timed ? remembered_seconds(launch) > long_seconds * threads
                       : (double)launch->span.count * launch->facts->cost > long_cost * threads;
}

/* Without memory for the cursors, the shares stay equal. */
static void run_stealing(sharing *self, int threads) {
    self->cursors = aligned_alloc(_Alignof(share_cursor), (size_t)threads * sizeof *self->cursors);
    for (int t = 0; self->cursors && t < threads; t++) atomic_init(&self->cursors[t].taken, 0);
    run_team(self, threads);
    free(self->cursors);
}

static void share(ambi_job *job) {
    const ambi_launch *launch = job->launch;
    sharing self = {.job = job, .timed = launch->facts->flags & AMBI_FACT_UNBOUNDED};
    if (job->units == 1) {
        run_alone(job);
        return;
    }
    if (launch->chunk) {
        self.grain = launch->chunk / job->unit_items;
        self.grain = self.grain < 1 ? 1 : self.grain < job->units ? self.grain : job->units;
    } else if (self.timed && finishes_alone(&self)) {
        return;
    }
    const int threads = ambi_openmp_threads();
    (!self.grain && is_long(&self, threads) ? run_stealing : run_team)(&self, threads);
}

static ambi_status run(const ambi_launch *launch, int threads) {
    const ambi_facts *facts = launch->facts;
    const bool may_spare_atomics = facts->scatters || ambi_openmp_atomics_are_local(launch);
    if (threads == 1) return ambi_openmp_services->run_on_host(launch, may_spare_atomics ? run_alone : NULL, 1);
    bool heavy = facts->flags & AMBI_FACT_UNBOUNDED || facts->cost >= HEAVY_ITEM_COST;
    return ambi_openmp_services->run_on_host(launch, share, heavy ? (int64_t)UNITS_A_THREAD * threads : 1);
}

static bool costs_at_most(const ambi_launch *launch, int64_t cost) {
    return !(launch->facts->flags & AMBI_FACT_UNBOUNDED) && launch->span.count <= cost &&
           launch->span.count * launch->facts->cost <= cost;
}

ambi_status ambi_openmp_launch(ambi_backend_stream *stream, const ambi_launch *launch) {
    (void)stream;
    if (costs_at_most(launch, TINY_COST)) return run(launch, 1);
    return ambi_openmp_run_tuned(launch, costs_at_most(launch, SMALL_COST) ? 1 : ambi_openmp_threads(), run);
}
