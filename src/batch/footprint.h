/* The memory that a task touches, and what that allows of two tasks. */
#ifndef AMBI_BATCH_FOOTPRINT_H
#define AMBI_BATCH_FOOTPRINT_H

#include "core/accesses.h"
#include "task.h"

typedef struct footprint {
    const ambi_span *span; /* The task's own, or an empty one if it is no launch. */
    touch *touches;        /* The writes come first. */
    size_t count, writes;
} footprint;

/* The first makes room, for any arguments, and is false for lack of memory. The second fills it in. */
bool ambi_footprint_make(footprint *self, const task *of);
void ambi_footprint_find(footprint *self, const task *of);

typedef enum dependence {
    DEPENDS_NOT,
    DEPENDS_BY_ITEM, /* The same range, and each touches what the other writes only at the same item. */
    DEPENDS_WHOLLY
} dependence;

/* If it is the last and `causes` is not null, that gets a touch of each that shows it. */
dependence ambi_footprints_depend(const footprint *a, const footprint *b, const touch *causes[2]);

bool ambi_touches_may_meet(const touch *a, const ambi_span *a_span, const touch *b, const ambi_span *b_span);
/* Whether no two items meet, if each touches so many bytes with these strides. */
bool ambi_strides_keep_apart(const int64_t *strides, const ambi_span *span, uint64_t size);

static inline bool is_same_range(const ambi_span *a, const ambi_span *b) {
    return memcmp(a->begin, b->begin, sizeof a->begin) == 0 && memcmp(a->end, b->end, sizeof a->end) == 0;
}

#endif
