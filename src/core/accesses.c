/* Evaluating the affine facts. */
#include "accesses.h"

/* A guarded access may have any address, so the bounds may not fit. */
static bool find_bounds(touch *self, const ambi_span *span) {
    self->start = self->first;
    if (__builtin_add_overflow(self->first, self->size, &self->end)) return false;
    for (int axis = 0; axis < AMBI_MAX_RANK; axis++) {
        uintptr_t length = 0;
        if (__builtin_mul_overflow(magnitude(self->strides[axis]), steps_along(span, axis), &length) ||
            (self->strides[axis] < 0 ? __builtin_sub_overflow(self->start, length, &self->start)
                                     : __builtin_add_overflow(self->end, length, &self->end)))
            return false;
    }
    return true;
}

/* `first` is given for indices of 0. */
static touch placed(touch self, const ambi_span *span) {
    for (int axis = 0; axis < AMBI_MAX_RANK; axis++)
        self.first += (uint64_t)self.strides[axis] * (uint64_t)span->begin[axis];
    self.is_regular = find_bounds(&self, span);
    if (!self.is_regular) {
        self.start = 0;
        self.end = UINTPTR_MAX;
    }
    return self;
}

static uint64_t value_of(const ambi_launch *launch, const ambi_factor *factor) {
    const char *bytes = (const char *)launch->arguments + launch->kernel->parameters[factor->parameter].offset;
    const unsigned spare = 64 - 8 * factor->size;
    uint64_t bits = 0;
    if (factor->size == sizeof(uint32_t)) { /* The usual size, which is then copied without a call. */
        uint32_t word = 0;
        memcpy(&word, bytes + factor->offset, sizeof word);
        bits = word;
    } else {
        memcpy(&bits, bytes + factor->offset, factor->size);
    }
    return factor->is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}

static uint64_t evaluate(const ambi_launch *launch, const ambi_term *term) {
    uint64_t sum = 0;
    for (; term; term = term->next) {
        uint64_t product = (uint64_t)term->coefficient;
        for (const ambi_factor *each = term->factors; each; each = each->next) product *= value_of(launch, each);
        sum += product;
    }
    return sum;
}

static uintptr_t address_in(const ambi_launch *launch, const ambi_pointer_fact *fact) {
    return (uintptr_t)ambi_pointer_argument(launch, fact->parameter, fact->offset);
}

touch ambi_access_in(const ambi_launch *launch, const ambi_access_fact *access) {
    const uint32_t rank = launch->kernel->rank;
    touch self = {.first =
                      address_in(launch, &launch->facts->pointers[access->pointer]) + evaluate(launch, access->offset),
                  .size = access->size,
                  .pointer = (int32_t)access->pointer,
                  .is_write = access->use & (AMBI_USE_WRITE | AMBI_USE_ATOMIC),
                  .is_certain = access->use & AMBI_USE_ALWAYS};
    for (uint32_t index = 0; index < rank; index++)
        self.strides[AMBI_MAX_RANK - rank + index] = (int64_t)evaluate(launch, access->strides[index]);
    return placed(self, &launch->span);
}

uintptr_t ambi_access_midway(const ambi_launch *launch, const ambi_access_fact *access) {
    const uint32_t rank = launch->kernel->rank;
    uintptr_t at = address_in(launch, &launch->facts->pointers[access->pointer]) + evaluate(launch, access->offset);
    for (uint32_t index = 0; index < rank; index++) {
        const int axis = (int)(AMBI_MAX_RANK - rank + index);
        const uint64_t middle = (uint64_t)launch->span.begin[axis] + steps_along(&launch->span, axis) / 2;
        at += evaluate(launch, access->strides[index]) * middle;
    }
    return at;
}

touch ambi_own_elements_in(const ambi_launch *launch, uint32_t pointer) {
    const ambi_pointer_fact *fact = &launch->facts->pointers[pointer];
    const touch self = {.first = address_in(launch, fact),
                        .size = fact->element_size,
                        .strides[AMBI_MAX_RANK - 1] = fact->element_size,
                        .pointer = (int32_t)pointer,
                        .is_write = fact->use & (AMBI_USE_WRITE | AMBI_USE_ATOMIC)};
    return placed(self, &launch->span);
}
