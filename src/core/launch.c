/* Checking a launch, and submitting it. */
#include "accesses.h"
#include "allocations.h"
#include "graph.h"
#include "host/float_modes.h"
#include "host/host.h"
#include "kernel.h"
#include "overlap.h"
#include "own_kernels.h"
#include "range.h"

#include <ambi/kernel.h>

#include <string.h>

static ambi_status in_kernel(const ambi_launch *launch, ambi_status status) {
    if (status == AMBI_ERROR_POINTER) ambi_fail_append(", in kernel %s", launch->kernel->name);
    return status;
}

/* The elements that the range picks out, unless they would not fit in memory. */
static bool own_elements(const ambi_launch *launch, const char *pointer, int64_t size, reach *r) {
    int64_t offset = 0, bytes = 0;
    if (__builtin_mul_overflow(launch->span.begin[2], size, &offset) ||
        __builtin_mul_overflow(launch->span.count, size, &bytes))
        return false;
    r->start = (uintptr_t)pointer + (uintptr_t)offset;
    r->end = r->start + (uintptr_t)bytes;
    return r->end > r->start;
}

/* A pointer this near the end of an allocation may be meant for the next, with subscripts that start at 1 or so. */
enum { SHIFT_BYTES = 64 };

/* Zero-copy mappings may touch, so a pointer to the start of one may be meant as the end of another, or for the next.
 * Other allocations start more than SHIFT_BYTES apart. */
static reach whole_of(const allocation *found, uintptr_t pointer, const ambi_pointer_fact *fact, bool written) {
    const uintptr_t start = (uintptr_t)found->about.pointer, end = start + found->about.bytes;
    const bool is_interior = pointer != start, is_affine = fact->use & AMBI_USE_AFFINE;
    const bool may_be_for_next = pointer + SHIFT_BYTES >= end && !is_affine;
    if (!found->device || (is_interior && may_be_for_next)) return (reach){.end = UINTPTR_MAX, .written = written};
    reach whole = {start, end, written, true, is_interior};
    if (is_interior || !ambi_allocation_is_zero_copy(found)) return whole;
    const allocation before = ambi_allocations_find(pointer - 1, found->device);
    if (before.device) whole.start = (uintptr_t)before.about.pointer;
    if (is_affine) return whole;
    const uintptr_t furthest =
        ambi_allocations_furthest_end(pointer, may_be_for_next ? pointer + SHIFT_BYTES + 1 : end + 1);
    whole.may_be_shifted = furthest > end;
    if (may_be_for_next) whole.end = furthest;
    whole.is_allocation = whole.end == end;
    return whole;
}

/* Only what is certain to go wrong is refused: a pointer may be null or out of range if the body guards its use. */
static ambi_status check_pointer(ambi_stream *stream, const ambi_launch *launch, const ambi_pointer_fact *fact,
                                 reach *r) {
    const char *pointer = ambi_pointer_argument(launch, fact->parameter, fact->offset);
    bool always = fact->use & AMBI_USE_ALWAYS;
    *r = (reach){.written = fact->use & (AMBI_USE_WRITE | AMBI_USE_ATOMIC)};
    if (!pointer) return always ? ambi_fail_pointer(pointer, "%s is null", fact->name) : AMBI_OK;

    bool exact = fact->use & AMBI_USE_OWN_INDEX && own_elements(launch, pointer, fact->element_size, r);
    const uintptr_t first = exact && always ? r->start : (uintptr_t)pointer;
    const allocation found = ambi_allocations_find(first, stream->device);
    if (exact && always &&
        (found.device != stream->device || r->end - (uintptr_t)found.about.pointer > found.about.bytes))
        return ambi_check_device(stream, pointer + (ptrdiff_t)(first - (uintptr_t)pointer), r->end - first, fact->name);

    if (!exact) *r = whole_of(&found, (uintptr_t)pointer, fact, r->written);
    if (!found.device) return AMBI_OK;
    if (found.device != stream->device) return ambi_check_owner(stream, &found, pointer, fact->name);
    return ambi_recording_use(stream, &found);
}

static ambi_status check_pointers(ambi_stream *stream, ambi_launch *launch, reach *reaches) {
    const ambi_facts *facts = launch->facts;
    for (uint32_t p = 0; p < facts->pointer_count; p++) {
        reaches[p] = (reach){0};
        if (facts->pointers[p].use & AMBI_USE_ANY)
            AMBI_TRY(check_pointer(stream, launch, &facts->pointers[p], &reaches[p]));
    }
    ambi_find_overlap(launch, reaches);
    return AMBI_OK;
}

static ambi_status check_accumulators(ambi_stream *stream, ambi_launch *launch) {
    for (uint32_t p = 0; p < launch->kernel->parameter_count; p++) {
        const ambi_parameter *parameter = &launch->kernel->parameters[p];
        if (parameter->kind == AMBI_PARAMETER_VALUE) continue;
        bool on_host = false;
        const char *name = strrchr(parameter->declaration, ' ') + 1;
        AMBI_TRY(ambi_check_result(stream, ambi_pointer_argument(launch, p, 0), parameter->size, name, &on_host));
        launch->host_accumulators |= (uint64_t)on_host << p;
    }
    if (!launch->host_accumulators) return AMBI_OK;
    return ambi_stream_forbid_recording(stream, "wait for an accumulator (one in device memory needs no wait)");
}

/* This decides results' bits, so it is part of AMBI_ORDER_VERSION. Chunks stay short while that gives a GPU more
 * threads, then grow until folding them costs little, and at last so that their number is bounded. */
static void plan_order(ambi_launch *launch) {
    int64_t rows = (launch->span.count + AMBI_LANES - 1) / AMBI_LANES, rounds = 1;
    while (rows > rounds * (rounds < 32 ? 512 : 2048)) rounds *= 2;
    launch->rounds = rounds;
    launch->chunks = (rows + rounds - 1) / rounds;
}

ambi_status ambi_run_launch(const ambi_backend *table, ambi_backend_stream *stream, const void *data,
                            const void *payload) {
    if (((const ambi_launch *)data)->arguments == payload) return table->launch(stream, data);
    ambi_launch launch = *(const ambi_launch *)data;
    launch.arguments = payload;
    return table->launch(stream, &launch);
}

static ambi_status check_launch(ambi_stream *stream, const ambi_range *range, ambi_kernel *given,
                                const void *arguments) {
    kernel_state *state = NULL;
    AMBI_TRY(ambi_kernel_prepare(given, &state));
    const ambi_kernel *kernel = &state->kernel;
    ambi_launch launch = {.kernel = kernel,
                          .facts = state->facts,
                          .arguments = arguments,
                          .block = range->block,
                          .chunk = range->chunk,
                          .own = &state->own[stream->device->backend->index]};
    AMBI_TRY(ambi_range_span(range, kernel, &launch.span));
    if (launch.span.count == 0) return AMBI_OK;
    reach reaches[MAX_POINTERS];
    AMBI_TRY(in_kernel(&launch, check_pointers(stream, &launch, reaches)));
    if (state->has_accumulators) {
        AMBI_TRY(in_kernel(&launch, check_accumulators(stream, &launch)));
        plan_order(&launch);
    }
    launch.loop = ambi_host_loop(&launch, &state->loops);

    const work item = {.run = ambi_run_launch,
                       .kind = WORK_KERNEL,
                       .name = state->name,
                       .data = &launch,
                       .data_size = sizeof launch,
                       .payload = arguments,
                       .payload_size = kernel->arguments_size,
                       .is_launch = true,
                       .reaches = reaches};
    uint64_t issued = ambi_unfinished_now();
    AMBI_TRY(ambi_stream_submit(stream, &item));
    if (launch.host_accumulators && stream->table->stream_sync)
        ambi_unfinished_clear(stream->device, stream, issued + 1);
    return AMBI_OK;
}

ambi_status ambi_kernel_launch_(ambi_stream *stream, const ambi_range *range, ambi_kernel *kernel,
                                const void *arguments) {
    uint64_t modes = ambi_float_modes_save(); /* A backend's timings and estimates would raise flags. */
    ambi_status status = ambi_stream_begin(&stream, "ambi_for_each");
    if (status == AMBI_OK) status = check_launch(stream, range, kernel, arguments);
    if (status == AMBI_ERROR_COMPILE && ambi_is_own_kernel(kernel))
        ambi_fail_append("; this kernel is for a scan, sort or compaction, and needs `ambi compile --algorithms`");
    ambi_float_modes_leave(modes);
    return ambi_stream_end(stream, status);
}
