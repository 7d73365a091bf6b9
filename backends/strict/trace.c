/* Following every access of a launch's first iterations, for what no comparison of results can show: which writes are
 * not atomic, and which bytes are read. Each access faults, is noted, and is stepped over. */
#include "launch.h"
#include "step.h"

static bool mixes_atomics(const use *u) { return u->shared && (u->how & USE_CHANGES) == USE_CHANGES; }

/* There is no safe way out of a printf that faults on its string. */
static bool reads_matter(const run *r, const use *u) {
    return u->vague && u->how & AMBI_USE_READ && ambi_strict_many_streams() &&
           !(r->launch.facts->flags & AMBI_FACT_PRINTS);
}

bool ambi_strict_wants_trace(const run *r) {
    EACH_USE (u, r)
        if (r->fresh && (mixes_atomics(u) || reads_matter(r, u))) return ambi_strict_can_step();
    return false;
}

#ifdef __x86_64__

enum { MOST_ACCESSES = 4096, MOST_WRITES = 1024 };
static const double item_seconds = 1;

static struct {
    run *run; /* Null unless one is traced. */
    int64_t item;
    size_t accesses, write_count;
    struct store {
        sample sample;
        bool atomic;
    } writes[MOST_WRITES];
} trace;

static void protect_blocks(const run *r, bool traced) {
    EACH_USE (u, r) {
        int usual = u->how & USE_CHANGES ? READ_WRITE : PROT_READ;
        int watched = reads_matter(r, u) ? PROT_NONE : mixes_atomics(u) ? PROT_READ : usual;
        ambi_strict_set_protection(u, traced ? watched : usual);
    }
}

/* An instruction with the lock prefix, or an exchange, which needs none. */
static bool is_atomic(const unsigned char *code) {
    enum { LOCK = 0xf0, REX = 0x40, EXCHANGE = 0x86 };
    static const unsigned char prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3};
    while (memchr(prefixes, *code, sizeof prefixes) || (*code & 0xf0) == REX) code++;
    return *code == LOCK || (*code & 0xfe) == EXCHANGE;
}

bool ambi_strict_trace_fault(unsigned char *at, void *context) {
    use *u = trace.run ? ambi_strict_use_at(trace.run, at) : NULL;
    bool written = is_write_fault(context);
    if (!u || (written && !(u->how & USE_CHANGES)) || trace.accesses++ >= MOST_ACCESSES) return false;
    if (u->vague) ambi_strict_mark_element(u, written, at);
    if (written && mixes_atomics(u) && trace.write_count < MOST_WRITES)
        trace.writes[trace.write_count++] = (struct store){{trace.item, at}, is_atomic(next_instruction(context))};
    ambi_strict_set_protection(u, u->how & USE_CHANGES ? READ_WRITE : PROT_READ);
    set_stepping(context, true);
    return true;
}

static void on_trap(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    set_stepping(context, false);
    protect_blocks(trace.run, true);
}

/* The iterations ran in an order that a GPU might take, so any two writes to one place must both be atomic. */
static void compare_writes(run *r) {
    for (const struct store *b = trace.writes; b < trace.writes + trace.write_count; b++)
        for (const struct store *a = trace.writes; a < b; a++)
            if (a->sample.at == b->sample.at && a->sample.item != b->sample.item && !(a->atomic && b->atomic))
                ambi_strict_stop_both_write(r, a->sample, b->sample);
}

void ambi_strict_trace(run *r) {
    /* Marking allocates on first use, which a handler must not. */
    EACH_USE (u, r)
        for (int written = 0; written < 2 && u->vague; written++) ambi_strict_mark(u, written, u->where.start, 0);
    EACH_COPIED (u, r) load(u, u->before);
    struct sigaction ours = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, displaced;
    sigaction(SIGTRAP, &ours, &displaced);
    trace.run = r;
    trace.accesses = trace.write_count = 0;
    protect_blocks(r, true);
    double deadline = ambi_strict_cpu_seconds() + r->allowance + item_seconds;
    for (trace.item = 0; trace.item < r->launch.span.count && trace.item < MOST_ACCESSES; trace.item++) {
        part item = {.first = trace.item, .end = trace.item + 1};
        if (ambi_strict_rerun_within(r, item, item_seconds).signal || ambi_strict_cpu_seconds() > deadline) break;
    }
    trace.run = NULL;
    protect_blocks(r, false);
    sigaction(SIGTRAP, &displaced, NULL);
    compare_writes(r);
}

#else

bool ambi_strict_trace_fault(unsigned char *at, void *context) { /* NOLINT(readability-non-const-parameter) */
    (void)at, (void)context;
    return false;
}

void ambi_strict_trace(run *r) { (void)r; }

#endif
