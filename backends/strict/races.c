/* Finding iterations that write what others touch.
 *
 * A trial splits the range in two. The first part runs, and the bytes that it is then known to have written are its
 * own: in a correct kernel the second part neither changes them nor cares what they hold. So the second part runs
 * twice, with those bytes as they were left and with them taken back. Memory that atomics work on is left as it is, so
 * both runs follow an order that a GPU might, and any difference is a race.
 *
 * The splits are parities of the items' bits. A full round parts every pair of iterations, each way round. */
#include "launch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double suspect_seconds = 5, narrowing_seconds = 3;

static const char dependence_advice[] = "iterations run at once; read one array and write another, or use two launches";

typedef enum verdict { CLEAN, BOTH_WRITE, DEPENDS, FAILS } verdict;

typedef struct trial {
    run *run;
    part first, second;
    const use *use; /* Where the race is; for DEPENDS, the first that the first part wrote. */
    size_t offset;
    uint64_t digests[2]; /* Of all that the second part leaves: with the first's bytes, and without. */
} trial;

static bool is_plain(const use *u) { return !(u->how & AMBI_USE_ATOMIC); }
static bool is_output(const use *u) { return u->how == AMBI_USE_WRITE; }
static bool has_atomics(const run *r) { return r->launch.facts->flags & AMBI_FACT_ATOMICS; }

static bool reads_what_it_writes(const run *r) {
    EACH_COPIED (u, r) {
        if (u->shared && is_plain(u) && !is_output(u)) return true;
    }
    return false;
}

/* A sampled write may have stored the value that was there. Turning that byte of `before` over makes it count. Returns
 * how many such bytes it listed, to be turned back. */
static size_t expose_samples(const trial *t, unsigned char **turned) {
    const run *r = t->run;
    size_t count = 0;
    for (const sample *s = r->samples; s < r->samples + r->sample_count && !has_atomics(r); s++) {
        const use *u = ambi_strict_use_at(r, s->at);
        if (!u->before || !holds(u->where, s->at) || s->item < t->first.first || s->item >= t->first.end) continue;
        if (__builtin_parityll((uint64_t)s->item & t->first.mask) != t->first.side) continue;
        unsigned char *old = u->before + (s->at - u->where.start);
        if (*old != *s->at) continue;
        *old = (unsigned char)~*old;
        turned[count++] = old;
    }
    return count;
}

static void locate(trial *t, const use *u, size_t word, uint64_t bytes) {
    t->use = u;
    t->offset = word;
    for (const unsigned char *byte = (const unsigned char *)&bytes; !*byte; byte++) t->offset++;
}

/* Checks that the first part's bytes still hold what the second part found there, and puts them back as they were. */
static bool is_left_alone(trial *t, const use *u, const unsigned char *found) {
    unsigned char *memory = u->where.start;
    const unsigned char *before = u->before, *midway = u->midway;
    for (size_t at = 0, bytes = size_of(u->where); at < bytes; at += 8) {
        uint64_t left = word_at(midway + at), own = differing(left, word_at(before + at)), now = word_at(memory + at);
        uint64_t changed = (now ^ word_at(found + at)) & own;
        if (changed || (own && !t->use)) locate(t, u, at, changed ? changed : own);
        if (changed) return false;
        now = (now & ~own) | (left & own);
        memcpy(memory + at, &now, sizeof now);
    }
    return true;
}

static verdict run_second(trial *t, bool taken_back, bool digested) {
    run *r = t->run;
    EACH_COPIED (u, r) load(u, taken_back && is_plain(u) ? u->before : u->midway);
    if (ambi_strict_rerun(r, t->second).signal) return taken_back && t->use ? DEPENDS : FAILS;
    uint64_t digest = ambi_strict_digest(0, r->partials[0], r->partial_bytes);
    EACH_COPIED (u, r) {
        if (is_plain(u) && !is_left_alone(t, u, taken_back ? u->before : u->midway)) return BOTH_WRITE;
        if (digested) digest = ambi_strict_digest(digest, u->where.start, size_of(u->where));
    }
    t->digests[taken_back] = digest;
    return CLEAN;
}

static verdict compare_second(trial *t) {
    uint64_t earlier[2] = {0};
    for (int round = 0; round < CONFIRMATIONS; round++) {
        for (int taken_back = 0; taken_back < 2; taken_back++) {
            verdict found = run_second(t, taken_back, true);
            if (found != CLEAN) return found;
        }
        if (t->digests[0] == t->digests[1] || (round && memcmp(earlier, t->digests, sizeof earlier) != 0)) return CLEAN;
        memcpy(earlier, t->digests, sizeof earlier);
    }
    return DEPENDS;
}

static verdict try_split(trial *t) {
    run *r = t->run;
    t->use = NULL;
    EACH_COPIED (u, r) load(u, u->before);
    if (ambi_strict_rerun(r, t->first).signal) return FAILS;
    EACH_COPIED (u, r) save(u, u->midway);
    unsigned char *turned[MOST_SAMPLES];
    size_t count = expose_samples(t, turned);
    verdict found = reads_what_it_writes(r) ? compare_second(t) : run_second(t, true, false);
    while (count--) *turned[count] = (unsigned char)~*turned[count];
    return found == DEPENDS && !t->use ? CLEAN : found;
}

/* Halves one part of a failing trial for as long as it still fails. */
static void narrow(trial *t, bool second, verdict *found, double deadline) {
    for (part *items = second ? &t->second : &t->first; items->end - items->first > 1;) {
        int64_t middle = items->first + (items->end - items->first) / 2;
        bool narrowed = false;
        for (int upper = 0; upper < 2 && !narrowed && ambi_strict_cpu_seconds() < deadline; upper++) {
            trial half = *t;
            part *halved = second ? &half.second : &half.first;
            *(upper ? &halved->first : &halved->end) = middle;
            verdict again = try_split(&half);
            narrowed = again == BOTH_WRITE || again == DEPENDS;
            if (!narrowed) continue;
            *t = half;
            *found = again;
        }
        if (!narrowed) return;
    }
}

static void name_iteration(const run *r, part items, const char *otherwise, char *name, size_t size) {
    int64_t at[AMBI_MAX_RANK];
    ambi_strict_indices(r, items.first, at);
    if (items.end - items.first > 1)
        snprintf(name, size, "%s", otherwise);
    else if (r->launch.kernel->rank == 1)
        snprintf(name, size, "iteration %" PRId64, at[2]);
    else if (r->launch.kernel->rank == 2)
        snprintf(name, size, "iteration (%" PRId64 ", %" PRId64 ")", at[1], at[2]);
    else
        snprintf(name, size, "iteration (%" PRId64 ", %" PRId64 ", %" PRId64 ")", at[0], at[1], at[2]);
}

static _Noreturn void stop_at_race(trial *t, verdict found) {
    run *r = t->run;
    double deadline = ambi_strict_cpu_seconds() + narrowing_seconds;
    for (int turn = 0; turn < 3; turn++) narrow(t, turn == 1, &found, deadline);

    const use *u = t->use;
    const unsigned char *at = u->where.start + t->offset;
    char first[96], second[96], place[128];
    name_iteration(r, t->first, "one iteration", first, sizeof first);
    name_iteration(r, t->second, "another iteration", second, sizeof second);
    if (u->name && u->element_size && at >= u->pointer)
        snprintf(place, sizeof place, "%s[%td]", u->name, (at - u->pointer) / (ptrdiff_t)u->element_size);
    else
        snprintf(place, sizeof place, "offset %td", at - u->block->data.start);
    if (found == BOTH_WRITE) {
        ambi_strict_report("race", "%s and %s both write %s", first, second, place);
        ambi_strict_stop(u->block, "iterations run at once; use an accumulator or an ambi_atomic_ operation");
    }
    ambi_strict_report("race", "%s depends on %s, which writes %s", second, first, place);
    ambi_strict_stop(u->block, dependence_advice);
}

static _Noreturn void stop_at_failure(void) {
    ambi_strict_report("race", "an iteration faults, or never ends, unless others have run before it");
    ambi_strict_stop(NULL, dependence_advice);
}

/* Running backwards turns every pair of iterations round at once. It proves nothing, but tells where to look hard. */
static bool depends_on_order(run *r) {
    EACH_COPIED (u, r) load(u, u->before);
    if (ambi_strict_rerun(r, (part){.end = r->launch.span.count, .backwards = true}).signal) stop_at_failure();
    bool differs = false;
    EACH_COPIED (u, r) {
        if (u->vague) ambi_strict_mark_changes(u, u->before);
        for (size_t at = 0, bytes = size_of(u->where); at < bytes; at += 8) {
            uint64_t now = word_at(u->where.start + at);
            uint64_t written = is_output(u) ? differing(now, word_at(u->before + at)) : UINT64_MAX;
            differs |= ((now ^ word_at(u->after + at)) & written) != 0;
        }
    }
    return differs;
}

/* Split number n has bit n and some above it, so any two items differ in some split, and most in every other one. */
static trial numbered_trial(run *r, unsigned number, unsigned bits) {
    unsigned split = number % bits;
    uint64_t mask = (ambi_strict_digest(split, "mask", 4) | 1) << split;
    int side = (int)((number / bits + split) % 2);
    int64_t count = r->launch.span.count;
    return (trial){.run = r, .first = {0, count, mask, side, false}, .second = {0, count, mask, !side, false}};
}

void ambi_strict_stop_both_write(run *r, sample first, sample second) {
    const use *u = ambi_strict_use_at(r, first.at);
    trial t = {.run = r,
               .first = {.first = first.item, .end = first.item + 1},
               .second = {.first = second.item, .end = second.item + 1},
               .use = u,
               .offset = (size_t)(first.at - u->where.start)};
    stop_at_race(&t, BOTH_WRITE);
}

/* Adding 0, say, changes nothing that a trial could see. */
static void compare_samples(run *r) {
    for (const sample *b = r->samples; b < r->samples + r->sample_count; b++)
        for (const sample *a = r->samples; a < b; a++)
            if (a->at == b->at && a->item != b->item) ambi_strict_stop_both_write(r, *a, *b);
}

static void run_trials(run *r) {
    history *h = r->history;
    if (!has_atomics(r)) compare_samples(r);
    double deadline = ambi_strict_cpu_seconds() + r->allowance;
    if (!has_atomics(r) && !h->noisy && ambi_strict_is_run_whole(r) && depends_on_order(r)) {
        h->noisy = true;
        deadline += suspect_seconds + 10 * r->seconds;
    }
    unsigned bits = 64 - (unsigned)__builtin_clzll((uint64_t)r->launch.span.count - 1);
    for (unsigned done = 0; done < 2 * bits && (done == 0 || ambi_strict_cpu_seconds() < deadline); done++) {
        trial t = numbered_trial(r, h->next_trial++, bits);
        verdict found = try_split(&t);
        /* With atomics, another order may lead to a block that the real run did not open. */
        if (found == FAILS && has_atomics(r)) return;
        if (found == FAILS) stop_at_failure();
        if (found != CLEAN) stop_at_race(&t, found);
    }
}

/* Memory that the kernel never reads may start as anything: as the opposite of its result, every write shows. */
void ambi_strict_find_races(run *r) {
    bool worthwhile = false;
    EACH_COPIED (u, r) {
        for (size_t at = 0, bytes = is_output(u) ? size_of(u->where) : 0; at < bytes; at += 8) {
            uint64_t opposite = ~word_at(u->after + at);
            memcpy(u->before + at, &opposite, sizeof opposite);
        }
        worthwhile |= u->shared && is_plain(u);
    }
    if (worthwhile) run_trials(r);
}
