/* Running a launch on the host as units of work, with its accumulators in the order that ambi_launch states. */
#include "host.h"

#include "core/error.h"
#include "core/kernel.h"
#include "float_modes.h"
#include "lanes.h"
#include "mailbox.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_BYTES = 20480, HELD_CHUNKS = 32 };

/* All that other threads need of the launch. They find the rest in the kernel's descriptor, which never changes. */
typedef struct __attribute__((may_alias)) host_job {
    _Alignas(CACHE_LINE) ambi_job job; /* First, so that `run` finds the rest. */
    ambi_loop *loop;
    const void *arguments;
    int64_t count, begin[AMBI_MAX_RANK], end[AMBI_MAX_RANK];

    /* For each accumulator `length` results: one a chunk, or if units are items, every chunk's lanes. */
    const ambi_kernel *kernel;
    char *results;
    int64_t length;
    ambi_loop_kind widest;
    atomic_bool out_of_memory;
} host_job;
_Static_assert(sizeof(host_job) <= sizeof(((mailbox *)0)->job), "a mailbox holds a job");

typedef struct accumulator {
    const ambi_parameter *parameter;
    const lane_operations *operations;
    char *results;
} accumulator;

typedef struct accumulators {
    int count;
    bool are_exact;
    accumulator each[AMBI_MAX_PARAMETERS];
} accumulators;

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static void run_items(const host_job *self, const void *arguments, int64_t first, int64_t end, void *const *partials) {
    ambi_span span = {.count = end - first, .partials = partials, .lane = first % AMBI_LANES};
    memcpy(span.begin, self->begin, sizeof span.begin);
    memcpy(span.end, self->end, sizeof span.end);
    int64_t width = self->end[2] - self->begin[2], height = self->end[1] - self->begin[1];
    int64_t row = first < width ? 0 : first / width, plane = row < height ? 0 : row / height;
    span.first[0] = self->begin[0] + plane;
    span.first[1] = self->begin[1] + (row - plane * height);
    span.first[2] = self->begin[2] + (first - row * width);
    self->loop(arguments, &span);
}

/* Each way of running units sets the modes itself, since a backend may call it on any thread. They are not set round
 * `share`: threads that it starts would inherit them, and may be the program's own OpenMP threads. */
static void run_plain(ambi_job *job, const void *arguments, int64_t first, int64_t end) {
    uint64_t modes = ambi_float_modes_enter();
    run_items((host_job *)job, arguments, first, end, NULL);
    ambi_float_modes_leave(modes);
}

static size_t array_bytes(const ambi_parameter *parameter, int64_t length) {
    return ((size_t)length * parameter->size + AMBI_ALIGNMENT - 1) / AMBI_ALIGNMENT * AMBI_ALIGNMENT;
}

static void *result_of(const accumulator *self, int64_t index) {
    return self->results + (size_t)index * self->parameter->size;
}

static void list_accumulators(const host_job *self, accumulators *list) {
    const ambi_kernel *kernel = self->kernel;
    char *results = self->results;
    list->count = 0;
    list->are_exact = true;
    for (uint32_t p = 0; p < kernel->parameter_count; p++) {
        if (kernel->parameters[p].kind == AMBI_PARAMETER_VALUE) continue;
        const lane_operations *operations = ambi_host_lane_operations(kernel, kernel->state->facts, p, self->widest);
        list->each[list->count++] = (accumulator){&kernel->parameters[p], operations, results};
        list->are_exact &= operations->is_exact;
        results += array_bytes(&kernel->parameters[p], self->length);
    }
}

/* `stack` if that is large enough, else memory to free; null if there is none. */
static char *room_for(size_t bytes, char *stack) {
    return bytes <= STACK_BYTES ? stack : aligned_alloc(AMBI_ALIGNMENT, bytes);
}

/* Other threads' results lie in the same cache lines. So this one's wait after the lanes, and are written together. */
static void *held_result(const accumulator *self, void *lanes, int64_t index) {
    return (char *)lanes + (size_t)(AMBI_LANES + index) * self->parameter->size;
}

static void fold_chunks(const host_job *self, const accumulators *list, const void *arguments, int64_t first,
                        int64_t end, void *const *lanes) {
    const int64_t step = list->are_exact ? end - first : 1, items = self->job.unit_items;
    for (int64_t chunk = first; chunk < end; chunk += step) {
        for (int a = 0; a < list->count; a++) {
            const accumulator *each = &list->each[a];
            if (chunk == first || !each->operations->is_exact) each->operations->clear(each->parameter, lanes[a]);
        }
        run_items(self, arguments, chunk * items, least((chunk + step) * items, self->count), lanes);
        const int64_t held = (chunk - first) % HELD_CHUNKS;
        for (int a = 0; a < list->count; a++) {
            const accumulator *each = &list->each[a];
            if (each->operations->is_exact) continue;
            each->operations->fold(each->parameter, lanes[a], held_result(each, lanes[a], held));
            if (held + 1 == HELD_CHUNKS || chunk + 1 == end)
                memcpy(result_of(each, chunk - held), held_result(each, lanes[a], 0),
                       (size_t)(held + 1) * each->parameter->size);
        }
    }
    /* Where the order cannot matter, the first chunk's result stands for all. */
    for (int a = 0; a < list->count; a++) {
        const accumulator *each = &list->each[a];
        if (!each->operations->is_exact) continue;
        each->operations->fold(each->parameter, lanes[a], result_of(each, first));
        each->parameter->clear(result_of(each, first + 1), (size_t)(end - first - 1));
    }
}

static void run_chunks(ambi_job *job, const void *arguments, int64_t first, int64_t end) {
    host_job *self = (host_job *)job;
    if (first >= end) return;
    accumulators list;
    list_accumulators(self, &list);
    /* With no gap, many sets of lanes would lie 4 KiB apart, which processors take for the same address at first. */
    size_t places[AMBI_MAX_PARAMETERS], bytes = 0;
    for (int a = 0; a < list.count; a++) {
        places[a] = a ? bytes + AMBI_ALIGNMENT : 0;
        bytes = places[a] + array_bytes(list.each[a].parameter, AMBI_LANES + HELD_CHUNKS);
    }
    _Alignas(AMBI_ALIGNMENT) char stack[STACK_BYTES];
    char *memory = room_for(bytes, stack);
    if (!memory) {
        atomic_store(&self->out_of_memory, true);
        return;
    }
    void *lanes[AMBI_MAX_PARAMETERS];
    for (int a = 0; a < list.count; a++) lanes[a] = memory + places[a];
    uint64_t modes = ambi_float_modes_enter();
    fold_chunks(self, &list, arguments, first, end, lanes);
    ambi_float_modes_leave(modes);
    if (memory != stack) free(memory);
}

/* With one round a chunk every item has a lane to itself, so threads can share a chunk. */
static void run_lanes(ambi_job *job, const void *arguments, int64_t first, int64_t end) {
    const host_job *self = (host_job *)job;
    accumulators list;
    list_accumulators(self, &list);
    uint64_t modes = ambi_float_modes_enter();
    while (first < end) {
        int64_t chunk_start = first - first % AMBI_LANES, stop = least(chunk_start + AMBI_LANES, end);
        void *lanes[AMBI_MAX_PARAMETERS];
        for (int a = 0; a < list.count; a++) lanes[a] = result_of(&list.each[a], chunk_start);
        run_items(self, arguments, first, stop, lanes);
        first = stop;
    }
    ambi_float_modes_leave(modes);
}

/* Leaves a result a chunk at the start of the array. `spare` has room for one. */
static void fold_each_chunk(const accumulator *self, int64_t chunks, void *spare) {
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        self->operations->fold(self->parameter, result_of(self, chunk * AMBI_LANES), spare);
        memcpy(result_of(self, chunk), spare, self->parameter->size);
    }
}

static void finish(const ambi_launch *launch, const accumulator *self, void *lanes) {
    const ambi_parameter *parameter = self->parameter;
    if (launch->chunks > 1) {
        int64_t done = self->operations->is_built_in ? least(launch->chunks, AMBI_LANES) : 0;
        self->operations->clear(parameter, lanes);
        memcpy(lanes, self->results, (size_t)done * parameter->size);
        for (; done < launch->chunks; done += AMBI_LANES)
            parameter->merge(lanes, result_of(self, done), (size_t)least(launch->chunks - done, AMBI_LANES));
        self->operations->fold(parameter, lanes, self->results);
    }
    void *target = NULL;
    memcpy((void *)&target, (const char *)launch->arguments + parameter->offset, sizeof target);
    parameter->merge(target, self->results, 1);
}

static void clear_results(const accumulators *list, int64_t length) {
    uint64_t modes = ambi_float_modes_enter();
    for (const accumulator *each = list->each; each < list->each + list->count; each++)
        for (int64_t done = 0; done < length; done += AMBI_LANES)
            each->operations->clear(each->parameter, result_of(each, done));
    ambi_float_modes_leave(modes);
}

static void fold_results(const ambi_launch *launch, const accumulators *list, bool by_lane, void *lanes) {
    uint64_t modes = ambi_float_modes_enter();
    for (const accumulator *each = list->each; each < list->each + list->count; each++) {
        if (by_lane) fold_each_chunk(each, launch->chunks, lanes);
        finish(launch, each, lanes);
    }
    ambi_float_modes_leave(modes);
}

static void run_units(ambi_job *job, int64_t first, int64_t end) {
    const char *arguments = ((host_job *)job)->arguments;
    __builtin_prefetch(arguments);
    job->run_with(job, arguments, first, end);
}

static void run_all(ambi_job *job) { job->run(job, 0, job->units); }

static void run_shared(host_job *self, void (*share)(ambi_job *job)) {
    mailbox *box = share ? ambi_mailbox_take(self->job.launch) : NULL;
    if (!box) {
        (share ? share : run_all)(&self->job);
        return;
    }
    host_job *posted = (host_job *)(void *)box->job;
    self->arguments = box->arguments;
    ambi_mailbox_post(box, self, sizeof *self);
    share(&posted->job);
    atomic_store_explicit(&self->out_of_memory, atomic_load(&posted->out_of_memory), memory_order_relaxed);
    ambi_mailbox_give_back(box);
}

static ambi_status run_folding(host_job *self, void (*share)(ambi_job *job), bool by_lane) {
    const ambi_launch *launch = self->job.launch;
    const ambi_kernel *kernel = launch->kernel;
    self->job = by_lane ? (ambi_job){launch, self->count, 1, run_units, run_lanes}
                        : (ambi_job){launch, launch->chunks, launch->rounds * AMBI_LANES, run_units, run_chunks};
    self->kernel = kernel;
    self->length = by_lane ? launch->chunks * AMBI_LANES : launch->chunks;
    self->widest = ambi_host_instructions(launch);

    /* After the results comes one set of lanes, for the last folds. */
    size_t bytes = 0, lane_bytes = 0;
    for (const ambi_parameter *each = kernel->parameters; each < kernel->parameters + kernel->parameter_count; each++) {
        if (each->kind == AMBI_PARAMETER_VALUE) continue;
        bytes += array_bytes(each, self->length);
        if (array_bytes(each, AMBI_LANES) > lane_bytes) lane_bytes = array_bytes(each, AMBI_LANES);
    }
    _Alignas(AMBI_ALIGNMENT) char stack[STACK_BYTES];
    self->results = room_for(bytes + lane_bytes, stack);
    if (!self->results) return ambi_fail_host_memory();
    accumulators list;
    list_accumulators(self, &list);
    if (by_lane) clear_results(&list, self->length);

    run_shared(self, share);

    bool failed = atomic_load(&self->out_of_memory);
    if (!failed) fold_results(launch, &list, by_lane, self->results + bytes);
    if (self->results != stack) free(self->results);
    return failed ? ambi_fail_host_memory() : AMBI_OK;
}

ambi_status ambi_host_run(const ambi_launch *launch, void (*share)(ambi_job *job), int64_t units) {
    ambi_host_note_loop(launch);
    host_job self;
    memset(&self, 0, sizeof self); /* Its padding is compared too. */
    self.job = (ambi_job){launch, launch->span.count, 1, run_units, run_plain};
    self.loop = launch->loop;
    self.arguments = launch->arguments;
    self.count = launch->span.count;
    memcpy(self.begin, launch->span.begin, sizeof self.begin);
    memcpy(self.end, launch->span.end, sizeof self.end);
    if (launch->chunks) return run_folding(&self, share, launch->rounds == 1 && launch->chunks < units);
    run_shared(&self, share);
    return AMBI_OK;
}
