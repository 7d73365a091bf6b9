/* Host memory that unfinished work, or a mapping, owns.
 *
 * A page that a loan has to itself is protected. The rest share their pages with data that the host, and its system
 * calls, may use. Those bytes are checked when the loan is lifted. If the device writes them they hold poison, and
 * escort.c watches them for a while. */
#include "strict.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LOANS = 256, STACK_REACH = 64 << 20 };

typedef struct loan {
    extent where;
    const block *mapping; /* Null for a piece of work. */
    moment until;
    action by;
    bool written; /* By the device. Otherwise the host may read. */

    bool guarded;
    extent pages, edges[2];
    unsigned char *hidden; /* What the poison stands for. */
    uint64_t digest;       /* Of edges that are only read. */
} loan;

static loan loans[MOST_LOANS];
static size_t count;
static bool changed; /* Some loan may need guarding. */

static _Noreturn void stop_at(const loan *l, const char *verb) {
    if (l->mapping) {
        ambi_strict_report("host touches mapped memory", "the host %s an array that is lent to the device", verb);
        ambi_strict_stop(l->mapping, "leave the array alone until ambi_unmap");
    }
    ambi_strict_report("missing wait", "the host %s memory that unfinished work %s", verb,
                       l->written ? "writes" : "reads");
    ambi_strict_note_action("that work is", &l->by);
    ambi_strict_stop(ambi_strict_find(l->where.start), "wait for it first, with ambi_sync or an event");
}

static unsigned char *page_below(unsigned char *at) { return at - (uintptr_t)at % ambi_strict_page; }

/* Memory that is not a block's may be read-only already, or be stack that a return gives to the next call. */
static extent whole_pages(const loan *l) {
    const block *b = ambi_strict_find(l->where.start);
    extent pages = {page_below(l->where.start + ambi_strict_page - 1), page_below(l->where.end)};
    if (b && l->where.start == b->data.start) pages.start = b->pages.start;
    if (b && l->where.end == b->data.end) pages.end = b->pages.end;
    bool on_stack = (uintptr_t)l->where.start - (uintptr_t)__builtin_frame_address(0) < STACK_REACH;
    return pages.start < pages.end && (b || (l->written && !on_stack)) ? pages : (extent){l->where.end, l->where.end};
}

static uint64_t digest_edges(const loan *l) {
    uint64_t first = ambi_strict_digest(0, l->edges[0].start, size_of(l->edges[0]));
    return ambi_strict_digest(first, l->edges[1].start, size_of(l->edges[1]));
}

static void guard(loan *l) {
    extent where = l->where, pages = l->pages = whole_pages(l);
    l->edges[0] = (extent){where.start, pages.start > where.start ? pages.start : where.start};
    l->edges[1] = (extent){pages.end < where.end ? pages.end : where.end, where.end};
    if (l->written) {
        unsigned char *to = l->hidden = malloc(size_of(l->edges[0]) + size_of(l->edges[1]) + 1);
        if (!to) return;
        for (int e = 0; e < 2; to += size_of(l->edges[e++])) {
            memcpy(to, l->edges[e].start, size_of(l->edges[e]));
            ambi_strict_paint(l->edges[e], POISON);
        }
    } else {
        l->digest = digest_edges(l);
    }
    if (size_of(pages)) mprotect(pages.start, size_of(pages), l->written ? PROT_NONE : PROT_READ);
    l->guarded = true;
}

static void unprotect(const loan *l) {
    if (l->guarded && size_of(l->pages)) mprotect(l->pages.start, size_of(l->pages), READ_WRITE);
}

static void lift(loan *l) {
    if (!l->guarded) return;
    unprotect(l);
    if (l->written) {
        const unsigned char *from = l->hidden;
        for (int e = 0; e < 2; from += size_of(l->edges[e++])) {
            if (ambi_strict_blemish(l->edges[e], POISON)) stop_at(l, "wrote");
            memcpy(l->edges[e].start, from, size_of(l->edges[e]));
        }
        free(l->hidden);
    } else if (digest_edges(l) != l->digest) {
        stop_at(l, "wrote");
    }
    l->guarded = false;
    changed = true;
}

static bool is_covered(extent where) {
    for (const loan *l = loans; l < loans + count; l++)
        if (l->guarded && overlap(l->where, where)) return true;
    return false;
}

/* Of loans that overlap only one is guarded at a time, and one that the device writes comes first. */
void ambi_strict_guard_loans(void) {
    for (int written = 1; changed && written >= 0; written--)
        for (loan *l = loans; l < loans + count; l++)
            if (!l->guarded && l->written == written && !is_covered(l->where)) guard(l);
    changed = false;
}

static void add(loan made) {
    made.by = ambi_strict_now;
    if (count < MOST_LOANS) loans[count++] = made;
    changed = true;
}

void ambi_strict_lend(extent where, bool written, moment until) {
    for (loan *l = loans; l < loans + count; l++) {
        if (l->mapping || l->until.stream != until.stream || l->written != written) continue;
        if (l->where.start != where.start || l->where.end != where.end) continue;
        l->until = until;
        l->by = ambi_strict_now;
        return;
    }
    add((loan){.where = where, .written = written, .until = until});
}

void ambi_strict_lend_mapped(extent where, bool written, const block *mapping) {
    add((loan){.where = where, .written = written, .mapping = mapping});
}

void ambi_strict_borrow(extent where) {
    for (loan *l = loans; l < loans + count; l++)
        if (overlap(l->where, where)) lift(l);
}

void ambi_strict_check_loans(const ambi_backend_stream *stream, extent where, bool written) {
    for (const loan *l = loans; l < loans + count; l++)
        if (!l->mapping && (written || l->written) && overlap(l->where, where) &&
            !ambi_strict_precedes(l->until, stream))
            ambi_strict_stop_unordered(NULL, &l->by, l->written, written);
}

void ambi_strict_end_loans(const block *freed) {
    for (size_t n = count; n-- > 0;) {
        loan *l = &loans[n];
        bool ends = freed ? l->mapping == freed || overlap(l->where, freed->pages)
                          : !l->mapping && ambi_strict_finished(l->until);
        if (!ends) continue;
        lift(l);
        *l = loans[--count];
    }
}

/* At exit the arrays may be gone, but a leak checker is about to read the heap. */
void ambi_strict_abandon_loans(void) {
    for (const loan *l = loans; l < loans + count; l++) unprotect(l);
}

void ambi_strict_check_host_fault(const unsigned char *at) {
    for (const loan *l = loans; l < loans + count; l++)
        if (l->guarded && holds(l->where, at)) stop_at(l, l->written ? "touches" : "writes");
}

size_t ambi_strict_poisoned_edges(extent *edges, size_t most) {
    size_t found = 0;
    for (size_t n = count; n-- > 0;)
        for (int e = 0; e < 2 && loans[n].guarded && loans[n].written; e++)
            if (size_of(loans[n].edges[e]) && found < most) edges[found++] = loans[n].edges[e];
    return found;
}
