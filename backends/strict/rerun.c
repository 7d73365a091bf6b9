/* Running some of a launch's iterations again, unseen and unheard. */
#include "launch.h"

#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum { LONGEST_RANGE = 1 << 24, END_ITEMS = 1 << 22, SCRUBBED_BYTES = 8 << 10 };

static int real_output = -1;
static timer_t watchdog;
static bool has_watchdog;
static fenv_t arithmetic; /* A jump out of a signal handler loses the rounding mode. */

double ambi_strict_cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Other threads' printing waits for the lock meanwhile. */
static bool mute(void) {
    flockfile(stdout);
    fflush(stdout);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    real_output = nowhere < 0 ? -1 : fcntl(fileno(stdout), F_DUPFD_CLOEXEC, 0);
    if (real_output >= 0) dup2(nowhere, fileno(stdout));
    if (nowhere >= 0) close(nowhere);
    if (real_output < 0) funlockfile(stdout);
    return real_output >= 0;
}

static void unmute(void) {
    if (real_output < 0) return;
    fflush(stdout);
    dup2(real_output, fileno(stdout));
    close(real_output);
    real_output = -1;
    funlockfile(stdout);
}

/* Lays the partial results out in `memory`, if that is not null, and clears them. Returns their size. */
static size_t clear_partials(run *r, unsigned char *memory) {
    const ambi_kernel *kernel = r->launch.kernel;
    size_t bytes = 0, count = 0;
    for (const ambi_parameter *p = kernel->parameters; p < kernel->parameters + kernel->parameter_count; p++) {
        if (p->kind == AMBI_PARAMETER_VALUE) continue;
        if (memory) {
            r->partials[count] = memset(memory + bytes, 0, (size_t)p->size * AMBI_LANES);
            p->clear(r->partials[count++], AMBI_LANES);
        }
        bytes += (size_t)p->size * AMBI_LANES;
    }
    return bytes;
}

bool ambi_strict_reruns_begin(run *r) {
    r->partial_bytes = clear_partials(r, NULL);
    r->partials[0] = aligned_alloc(AMBI_ALIGNMENT, r->partial_bytes + AMBI_ALIGNMENT);
    if (!r->partials[0] || (r->launch.facts->flags & AMBI_FACT_PRINTS && !mute())) {
        free(r->partials[0]);
        return false;
    }
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGSEGV};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    has_watchdog =
        r->launch.facts->flags & AMBI_FACT_UNBOUNDED && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog) == 0;
    fegetenv(&arithmetic);
    return true;
}

void ambi_strict_reruns_end(run *r) {
    fesetenv(&arithmetic);
    if (has_watchdog) timer_delete(watchdog);
    unmute();
    free(r->partials[0]);
}

static void set_watchdog(double seconds) {
    const struct itimerspec when = {.it_value = {(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))}};
    if (has_watchdog) timer_settime(watchdog, 0, &when, NULL);
}

bool ambi_strict_is_run_whole(const run *r) { return r->launch.span.count <= LONGEST_RANGE; }

void ambi_strict_indices(const run *r, int64_t item, int64_t *indices) {
    const ambi_span *span = &r->launch.span;
    for (int axis = AMBI_MAX_RANK; axis-- > 0;) {
        int64_t length = span->end[axis] - span->begin[axis];
        indices[axis] = span->begin[axis] + (item < length ? item : item % length);
        item = item < length ? 0 : item / length;
    }
}

typedef struct errand {
    const run *run;
    part items;
} errand;

/* Items keep their side for as long as only the bits below the mask's lowest change. */
static void run_stretch(const errand *e, int64_t first, int64_t end) {
    const ambi_launch *launch = &e->run->launch;
    const part items = e->items;
    ambi_loop *loop = launch->kernel->loops[AMBI_LOOP_STEPWISE];
    ambi_span span = launch->span;
    span.partials = e->run->partials;
    int64_t step = items.mask ? (int64_t)(items.mask & -items.mask) : 1;
    for (int64_t at = first; at < end; at += span.count) {
        int64_t item = items.backwards ? end - 1 - (at - first) : at;
        span.count = step - (at & (step - 1)) < end - at ? step - (at & (step - 1)) : end - at;
        if (__builtin_parityll((uint64_t)item & items.mask) != items.side) continue;
        ambi_strict_indices(e->run, item, span.first);
        span.lane = item & (AMBI_LANES - 1);
        loop(launch->arguments, &span);
    }
}

/* A struct's padding, or the unused part of a local array, carries whatever was on the stack into device memory. */
__attribute__((noinline)) static void scrub_stack(void) {
    unsigned char bytes[SCRUBBED_BYTES];
    explicit_bzero(bytes, sizeof bytes);
}

static void run_errand(const void *context) {
    const errand *e = context;
    int64_t first = e->items.first, end = e->items.end, tail = e->run->launch.span.count - END_ITEMS;
    scrub_stack();
    if (ambi_strict_is_run_whole(e->run) || end - first == 1) {
        run_stretch(e, first, end);
    } else {
        run_stretch(e, first, end < END_ITEMS ? end : END_ITEMS);
        run_stretch(e, first > tail ? first : tail, end);
    }
}

ending ambi_strict_rerun_within(run *r, part items, double seconds) {
    clear_partials(r, r->partials[0]);
    set_watchdog(seconds);
    ending end = ambi_strict_attempt(run_errand, &(errand){r, items});
    set_watchdog(0);
    if (end.signal) fesetenv(&arithmetic);
    return end;
}

ending ambi_strict_rerun(run *r, part items) {
    return ambi_strict_rerun_within(r, items, 0.5 + 100 * r->seconds + 1e-6 * (double)r->launch.span.count);
}
