/* Working out footprints from the front end's facts and a launch's arguments, and comparing them. */
#include "footprint.h"

#include <stdlib.h>

/* Comparing two footprints takes the product of their lengths. Past this, a pointer counts for all that it reaches. */
enum { MAX_REGULAR_TOUCHES = 256 };

static size_t count_accesses(const ambi_facts *facts) {
    size_t count = 0;
    for (const ambi_access_fact *each = facts->accesses; each; each = each->next) count++;
    return count;
}

bool ambi_footprint_make(footprint *self, const task *of) {
    static const ambi_span no_items;
    const ambi_launch *launch = launch_of(of);
    size_t room = 2;
    if (launch) {
        const size_t accesses = count_accesses(launch->facts);
        room += launch->facts->pointer_count + launch->kernel->parameter_count;
        room += accesses <= MAX_REGULAR_TOUCHES ? accesses : 0;
    }
    *self = (footprint){.span = launch ? &launch->span : &no_items, .touches = malloc(room * sizeof(touch))};
    return self->touches != NULL;
}

static void add(footprint *self, touch added) {
    touch *place = &self->touches[self->count++];
    if (added.is_write) {
        if (self->writes + 1 < self->count) *place = self->touches[self->writes];
        place = &self->touches[self->writes++];
    }
    *place = added;
}

static void add_bytes(footprint *self, const void *start, size_t bytes, bool is_write) {
    add(self, (touch){(uintptr_t)start, (uintptr_t)start + bytes, .pointer = NO_POINTER, .is_write = is_write});
}

static void add_everything(footprint *self, bool is_write) { add_bytes(self, NULL, SIZE_MAX, is_write); }

/* For one whose accesses are not listed. */
static void add_pointer(footprint *self, const task *of, uint32_t pointer) {
    const ambi_pointer_fact *fact = &launch_of(of)->facts->pointers[pointer];
    const reach *bounds = &of->item.reaches[pointer];
    add(self, fact->use & AMBI_USE_OWN_INDEX
                  ? ambi_own_elements_in(launch_of(of), pointer)
                  : (touch){bounds->start, bounds->end, .pointer = (int32_t)pointer, .is_write = bounds->written});
}

static void find_for_launch(footprint *self, const task *of) {
    const ambi_launch *launch = launch_of(of);
    const ambi_facts *facts = launch->facts;
    const bool lists_accesses = count_accesses(facts) <= MAX_REGULAR_TOUCHES;
    if (facts->flags & (AMBI_FACT_INDIRECT_WRITES | AMBI_FACT_PRINTS))
        add_everything(self, true);
    else if (facts->flags & AMBI_FACT_INDIRECT_READS)
        add_everything(self, false);
    for (const ambi_access_fact *each = facts->accesses; each && lists_accesses; each = each->next)
        add(self, ambi_access_in(launch, each));
    for (uint32_t p = 0; p < facts->pointer_count; p++)
        if (facts->pointers[p].use & AMBI_USE_ANY && !(lists_accesses && facts->pointers[p].use & AMBI_USE_AFFINE))
            add_pointer(self, of, p);
    for (uint32_t p = 0; p < launch->kernel->parameter_count; p++) {
        const ambi_parameter *parameter = &launch->kernel->parameters[p];
        if (parameter->kind != AMBI_PARAMETER_VALUE)
            add_bytes(self, pointer_in(launch, parameter->offset), parameter->size, true);
    }
}

void ambi_footprint_find(footprint *self, const task *of) {
    self->count = self->writes = 0;
    if (launch_of(of)) {
        find_for_launch(self, of);
    } else if (of->item.to) {
        add_bytes(self, of->item.to, of->item.bytes, true);
        if (of->item.from) add_bytes(self, of->item.from, of->item.bytes, false);
    } else {
        add_everything(self, true);
    }
}

/* Modulo `pitch`, the touch stays within so many bytes from its start. */
static uint64_t width_within(const touch *self, const ambi_span *span, uint64_t pitch) {
    if (!self->is_regular) return self->end - self->start;
    uint64_t width = self->size;
    for (int axis = 0; axis < AMBI_MAX_RANK; axis++)
        if (magnitude(self->strides[axis]) % pitch) width += magnitude(self->strides[axis]) * steps_along(span, axis);
    return width;
}

/* The left and right edges of a grid, or two members of an array's structs, interleave and never meet. */
static bool interleave(const touch *a, const ambi_span *a_span, const touch *b, const ambi_span *b_span) {
    for (int axis = 0; a->is_regular && axis < AMBI_MAX_RANK; axis++) {
        const uint64_t pitch = magnitude(a->strides[axis]);
        if (pitch <= a->size) continue;
        const uint64_t gap = (b->start % pitch + pitch - a->start % pitch) % pitch;
        if (width_within(a, a_span, pitch) <= gap && width_within(b, b_span, pitch) <= pitch - gap) return true;
    }
    return false;
}

bool ambi_touches_may_meet(const touch *a, const ambi_span *a_span, const touch *b, const ambi_span *b_span) {
    return a->start < b->end && b->start < a->end && !interleave(a, a_span, b, b_span) &&
           !interleave(b, b_span, a, a_span);
}

/* From the shortest stride up, each must clear all that the shorter ones cover. */
bool ambi_strides_keep_apart(const int64_t *strides, const ambi_span *span, uint64_t size) {
    for (unsigned done = 0;;) {
        int shortest = -1;
        for (int axis = 0; axis < AMBI_MAX_RANK; axis++)
            if (!(done >> axis & 1) && steps_along(span, axis) &&
                (shortest < 0 || magnitude(strides[axis]) < magnitude(strides[shortest])))
                shortest = axis;
        if (shortest < 0) return true;
        if (magnitude(strides[shortest]) < size) return false;
        size += magnitude(strides[shortest]) * steps_along(span, shortest);
        done |= 1U << shortest;
    }
}

static bool meet_only_by_item(const touch *a, const touch *b, const ambi_span *span) {
    if (!a->is_regular || !b->is_regular) return false;
    for (int axis = 0; axis < AMBI_MAX_RANK; axis++)
        if (a->strides[axis] != b->strides[axis] && steps_along(span, axis)) return false;
    const uintptr_t start = a->first < b->first ? a->first : b->first;
    const uintptr_t end = a->first + a->size > b->first + b->size ? a->first + a->size : b->first + b->size;
    return ambi_strides_keep_apart(a->strides, span, end - start);
}

dependence ambi_footprints_depend(const footprint *a, const footprint *b, const touch *causes[2]) {
    const bool shares_range = is_same_range(a->span, b->span);
    dependence found = DEPENDS_NOT;
    for (const touch *x = a->touches; x < a->touches + a->count; x++) {
        for (const touch *y = b->touches; y < b->touches + (x->is_write ? b->count : b->writes); y++) {
            if (x->start >= y->end || y->start >= x->end || !ambi_touches_may_meet(x, a->span, y, b->span)) continue;
            found = DEPENDS_BY_ITEM;
            if (shares_range && meet_only_by_item(x, y, a->span)) continue;
            if (causes) {
                causes[0] = x;
                causes[1] = y;
            }
            return DEPENDS_WHOLLY;
        }
    }
    return found;
}
