/* Running a launch, and choosing which launches to examine. */
#include "launch.h"

#include <stdlib.h>
#include <string.h>

/* Examining a launch costs many times the launch. A kernel's first launch from a line, over a range, is always
 * examined, and so are its early ones while that is quick, and many small ones whatever the clock says. Others are
 * while it has credit, which it earns by running. */
enum { EARLY_LAUNCHES = 32, SMALL_LAUNCHES = 1024, SMALL_ITEMS = 16 << 10, SMALL_BYTES = 128 << 10 };
static const double new_shape_seconds = 0.4, early_seconds = 0.005, quick_seconds = 0.05, credit_a_launch = 4e-6;

static bool is_new_shape(const run *r) {
    history *h = r->history;
    const ambi_site site = ambi_strict_now.site;
    const uint64_t traits[] = {(uintptr_t)site.file, (uint64_t)site.line, (uint64_t)r->launch.span.count, r->may_race};
    uint64_t shape = ambi_strict_digest(0, traits, sizeof traits);
    for (int s = 0; s < h->shape_count; s++)
        if (h->shapes[s] == shape) return false;
    if (h->shape_count == MOST_SHAPES) return false;
    h->shapes[h->shape_count++] = shape;
    return true;
}

static bool is_vague(const run *r) {
    EACH_USE (u, r)
        if (u->vague) return true;
    return r->roams;
}

static bool is_small(const run *r) {
    size_t bytes = 0;
    EACH_USE (u, r) bytes += u->how & USE_CHANGES ? size_of(u->where) : 0;
    return r->launch.span.count <= SMALL_ITEMS && bytes <= SMALL_BYTES && !r->roams;
}

/* Returns whether the kernel's credit is at stake. */
static bool plan(run *r) {
    if (!r->may_race && !is_vague(r)) return false;
    if (!*r->launch.own) *r->launch.own = calloc(1, sizeof(history));
    history *h = r->history = *r->launch.own;
    if (!h) return false;
    bool on_credit = false;
    r->fresh = is_new_shape(r);
    if (r->fresh) {
        r->allowance = new_shape_seconds / h->shape_count;
    } else if (!r->may_race && !ambi_strict_many_streams()) {
        return false;
    } else if (h->early_count < EARLY_LAUNCHES && (h->early_count == 0 || h->seconds < quick_seconds)) {
        h->early_count++;
        r->allowance = early_seconds;
    } else if (h->small_count < SMALL_LAUNCHES && is_small(r)) {
        h->small_count++;
    } else {
        on_credit = true;
        r->allowance = h->credit;
    }
    r->examined = r->allowance >= 0;
    return on_credit;
}

/* Gives the accumulators' targets to `visit`. */
static void each_accumulator(run *r, void (*visit)(run *r, extent target)) {
    const ambi_kernel *kernel = r->launch.kernel;
    for (const ambi_parameter *p = kernel->parameters; p < kernel->parameters + kernel->parameter_count; p++) {
        if (p->kind == AMBI_PARAMETER_VALUE) continue;
        const void *target = NULL;
        memcpy((void *)&target, (const char *)r->launch.arguments + p->offset, sizeof target);
        visit(r, extent_at(target, p->size));
    }
}

static void open_accumulator(run *r, extent target) {
    const block *b = ambi_strict_claim(r->stream, r->when, target, true, !r->launch.host_accumulators);
    if (b) ambi_strict_open(b);
}

static void close_accumulator(run *r, extent target) {
    (void)r;
    const block *b = ambi_strict_find(target.start);
    if (b) ambi_strict_close(b);
}

/* A kernel that roams could otherwise use these blocks unseen. */
static void set_host_blocks(int protection) {
    for (const block *b = ambi_strict_live(true); b; b = b->next) {
        ambi_strict_borrow(b->pages);
        if (!b->use) ambi_strict_protect(b, protection);
    }
}

static void open_blocks(run *r) {
    if (r->watched) ambi_strict_take_signals();
    if (r->roams) set_host_blocks(PROT_NONE);
    EACH_USE (u, r) {
        if (host_may_touch(u->block)) {
            ambi_strict_borrow(u->block->pages);
            ambi_strict_check_margins(u->block, "the host");
        }
        if (r->watched)
            ambi_strict_set_protection(u, u->how & USE_CHANGES ? READ_WRITE : PROT_READ);
        else
            ambi_strict_open(u->block);
    }
}

static void close_blocks(run *r) {
    EACH_USE (u, r) (r->watched ? ambi_strict_rest : ambi_strict_close)(u->block);
    if (r->roams) set_host_blocks(READ_WRITE);
    if (r->watched) ambi_strict_return_signals();
}

static void check_margins(const run *r) {
    EACH_USE (u, r) {
        if (u->how & USE_CHANGES) ambi_strict_check_margins(u->block, "a kernel");
    }
}

static void run_for_real(run *r, ambi_job *job) {
    /* The thread's own clock takes a system call, so plain launches go without. */
    double start = r->timed ? ambi_strict_cpu_seconds() : 0;
    ambi_strict_set_running(r);
    job->run(job, 0, job->units);
    ambi_strict_set_running(NULL);
    if (r->timed) r->seconds = ambi_strict_cpu_seconds() - start;
    check_margins(r);
}

static void experiment(run *r) {
    if (!ambi_strict_reruns_begin(r)) return;
    EACH_COPIED (u, r) save(u, u->after);
    if (ambi_strict_wants_trace(r)) ambi_strict_trace(r);
    if (r->roams) ambi_strict_find_stored_pointers(r);
    ambi_strict_find_stale_reads(r);
    if (r->may_race) ambi_strict_find_races(r);
    EACH_COPIED (u, r) load(u, u->after);
    ambi_strict_reruns_end(r);
    check_margins(r);
}

static void run_examined(run *r, ambi_job *job) {
    EACH_USE (u, r) {
        if (u->how & USE_CHANGES) ambi_strict_copy_before(r, u);
    }
    ambi_strict_sample(r);
    run_for_real(r, job);
    EACH_COPIED (u, r) {
        if (u->vague) ambi_strict_mark_changes(u, u->before);
    }
    bool worthwhile = r->may_race || r->roams || ambi_strict_many_streams() || ambi_strict_wants_trace(r);
    if (worthwhile && !r->too_large) experiment(r);
}

/* The core folds the accumulators when this returns, so experiments see the memory that the kernel saw. */
static void run_job(ambi_job *job) {
    run *r = (run *)job->launch;
    open_blocks(r);
    (r->examined ? run_examined : run_for_real)(r, job);
    close_blocks(r);
    each_accumulator(r, open_accumulator);
}

static ambi_status carry_out(run *r) {
    bool on_credit = plan(r);
    r->watched |= r->examined;
    r->timed = on_credit || r->examined;
    double start = r->examined ? ambi_strict_cpu_seconds() : 0;
    ambi_status status = ambi_strict_services->run_on_host(&r->launch, run_job, 1);
    each_accumulator(r, close_accumulator);
    ambi_strict_record(r);
    if (on_credit) r->history->credit += r->seconds + credit_a_launch;
    if (r->examined) r->history->seconds = ambi_strict_cpu_seconds() - start;
    if (on_credit && r->examined) r->history->credit -= r->history->seconds - r->seconds;
    if (r->launch.host_accumulators) ambi_strict_finish(r->stream);
    return status;
}

ambi_status ambi_strict_launch(ambi_backend_stream *stream, const ambi_launch *launch) {
    ambi_strict_enter();
    ambi_strict_now.kernel = launch->kernel->name;
    static _Alignas(4096) unsigned char arguments[AMBI_MAX_PARAMETER_BYTES];
    run r = {.launch = *launch, .given = launch, .stream = stream, .when = ambi_strict_issue(stream)};
    r.launch.arguments = memcpy(arguments, launch->arguments, launch->kernel->arguments_size);

    ambi_status status = ambi_strict_gather(&r, arguments);
    if (status == AMBI_OK) status = carry_out(&r);
    EACH_USE (u, &r) {
        u->block->use = 0;
        free(u->before);
    }
    return ambi_strict_leave(status);
}
