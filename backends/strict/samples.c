/* Where a few iterations really read and write, whatever the values. An iteration is run with a block closed to it, and
 * its fault gives the address. */
#include "launch.h"

#include <signal.h>
#include <stdlib.h>

enum { ITEMS = 32, SURE_ITEMS = 4 }; /* The latter are run however long that takes. */
static const double item_seconds = 0.04;

typedef struct sampling {
    run *run;
    double deadline;
    const use *target;
    bool writes;
    size_t hits, elsewhere; /* Faults in the target, and writes to other blocks that came first. */
} sampling;

/* The two ends come first; the rest are spread evenly, but not in step with any row. */
static int64_t sampled_item(int64_t count, int64_t n) {
    if (n < 2) return n * (count - 1);
    if (count <= ITEMS) return n - 1;
    int64_t gap = (count - 2) / (ITEMS - 2);
    return 1 + (n - 2) * gap + n * n * 7919 % gap;
}

static void keep(sampling *s, use *u, int64_t item, unsigned char *at) {
    run *r = s->run;
    if (!holds(u->block->data, at)) ambi_strict_stop_stray("a kernel", s->writes ? "writes" : "touches", u->block, at);
    if (s->writes && r->sample_count < MOST_SAMPLES) r->samples[r->sample_count++] = (sample){item, at};
    if (u->vague) ambi_strict_mark_element(u, s->writes, at);
    s->hits++;
}

static void run_items(sampling *s) {
    int64_t count = s->run->launch.span.count;
    for (int64_t n = 0; n < count && n < ITEMS && (n < SURE_ITEMS || ambi_strict_cpu_seconds() < s->deadline); n++) {
        int64_t item = sampled_item(count, n);
        ending end = ambi_strict_rerun_within(s->run, (part){.first = item, .end = item + 1}, item_seconds);
        if (!end.signal) continue;
        if (end.signal == SIGABRT) { /* An assertion has failed, and said so. A GPU might take this order too. */
            ambi_strict_return_signals();
            abort();
        }
        use *u = ambi_strict_use_at(s->run, end.at);
        if (!u) return;
        if (u == s->target)
            keep(s, u, item, end.at);
        else
            s->elsewhere++;
    }
}

static void protect_all_but(const sampling *s, int written_ones) {
    EACH_USE (u, s->run) {
        int others = u->how & USE_CHANGES ? written_ones : PROT_READ;
        ambi_strict_set_protection(u, u != s->target ? others : s->writes ? PROT_READ : PROT_NONE);
    }
}

/* Iterations that may write nothing leave nothing to undo, so that is tried first. */
static void sample_block(run *r, const use *target, bool writes, double deadline) {
    sampling s = {r, deadline, target, writes, 0, 0};
    protect_all_but(&s, PROT_READ);
    run_items(&s);
    if (s.hits || !s.elsewhere || r->too_large) return;
    protect_all_but(&s, READ_WRITE);
    run_items(&s);
    EACH_COPIED (u, r) {
        if (u != target) load(u, u->before);
    }
}

void ambi_strict_sample(run *r) {
    if (!ambi_strict_reruns_begin(r)) return;
    /* Undoing writes takes a while if the blocks are large. */
    double deadline = ambi_strict_cpu_seconds() + r->allowance / 8 + 1e-9 * (double)r->copied;
    EACH_USE (u, r) {
        if (u->how & USE_CHANGES && (u->vague || u->shared)) sample_block(r, u, true, deadline);
    }
    /* There is no safe way out of a printf that faults on its string. */
    EACH_USE (u, r) {
        if (u->how & AMBI_USE_READ && u->vague && !(r->launch.facts->flags & AMBI_FACT_PRINTS))
            sample_block(r, u, false, deadline);
    }
    protect_all_but(&(sampling){.run = r}, READ_WRITE);
    ambi_strict_reruns_end(r);
}
