/* What unfinished work does to each block, and the clashes between streams that this shows. */
#include "strict.h"

#include <stdlib.h>

/* For each block. Forgetting the oldest can only hide a mistake. */
enum { MOST_TOUCHES = 256, MOST_BITMAPS = 8 };

static const char ordering_advice[] = "order the streams with ambi_event_record and ambi_stream_wait, or ambi_sync";

void ambi_strict_stop_unordered(const block *b, const action *earlier, bool it_writes, bool we_write) {
    ambi_strict_report("unordered streams", "one stream %s memory that another %s, and nothing orders them",
                       we_write ? "writes" : "reads", it_writes ? "writes" : "reads");
    ambi_strict_note_action("the other stream's work is", earlier);
    ambi_strict_stop(b, ordering_advice);
}

/* The bits for the byte at `at` and those after it, as far as they share a byte of the map. */
static unsigned bits_from(const touch *t, const unsigned char *at) {
    size_t offset = (size_t)(at - t->where.start);
    return t->bits ? (unsigned)t->bits[offset / 8] >> offset % 8 : 0xff;
}

/* Maps start at multiples of 8, so they can be compared a byte at a time. */
static bool clash(const touch *a, const touch *b) {
    if (!a->how || !b->how || (a->how == b->how && a->how != AMBI_USE_WRITE)) return false;
    const unsigned char *at = a->where.start > b->where.start ? a->where.start : b->where.start;
    const unsigned char *end = a->where.end < b->where.end ? a->where.end : b->where.end;
    for (; at < end; at += 8 - (uintptr_t)at % 8) {
        unsigned within = end - at < 8 ? (1U << (end - at)) - 1 : 0xff;
        if (bits_from(a, at) & bits_from(b, at) & within) return true;
    }
    return false;
}

static bool replaces(const touch *later, const touch *earlier) {
    return later->when.stream == earlier->when.stream && later->how == earlier->how && !later->bits &&
           later->where.start <= earlier->where.start && earlier->where.end <= later->where.end;
}

static void drop(touch **link) {
    touch *t = *link;
    *link = t->next;
    free(t->bits);
    free(t);
}

void ambi_strict_touch(ambi_backend_stream *stream, block *b, touch made, bool lasting) {
    int count = 0, bitmaps = 0;
    for (touch **link = &b->touches; *link;) {
        touch *t = *link;
        if (!ambi_strict_precedes(t->when, stream) && clash(t, &made))
            ambi_strict_stop_unordered(b, &t->by, t->how != AMBI_USE_READ, made.how != AMBI_USE_READ);
        if (ambi_strict_finished(t->when) || (lasting && replaces(&made, t)) || ++count > MOST_TOUCHES ||
            (t->bits && ++bitmaps > MOST_BITMAPS))
            drop(link);
        else
            link = &t->next;
    }
    touch *kept = lasting ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        free(made.bits);
        return;
    }
    *kept = made;
    kept->by = ambi_strict_now;
    kept->next = b->touches;
    b->touches = kept;
}

void ambi_strict_forget_touches(const ambi_backend_stream *stream, block *b) {
    for (; b->touches; drop(&b->touches)) {
        if (ambi_strict_precedes(b->touches->when, stream)) continue;
        ambi_strict_report("unordered streams", "one stream frees memory that another may still use");
        ambi_strict_note_action("the other stream's work is", &b->touches->by);
        ambi_strict_stop(b, ordering_advice);
    }
}
