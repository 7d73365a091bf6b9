/* The addresses that the front end's affine facts come to, with one launch's arguments and range. */
#ifndef AMBI_CORE_ACCESSES_H
#define AMBI_CORE_ACCESSES_H

#include <ambi/backend.h>

#include <string.h>

enum { NO_POINTER = -1 };

typedef struct touch {
    uintptr_t start, end; /* It stays within these. */
    /* If it is regular, an item touches `size` bytes from `first`, plus the strides times its place on the axes. */
    uintptr_t first;
    uint64_t size;
    int64_t strides[AMBI_MAX_RANK];
    int32_t pointer; /* Among the kernel's facts, or NO_POINTER. */
    bool is_regular, is_write;
    bool is_certain; /* Every item makes it. */
} touch;

touch ambi_access_in(const ambi_launch *launch, const ambi_access_fact *access);
/* Where the item in the middle of the range makes it. */
uintptr_t ambi_access_midway(const ambi_launch *launch, const ambi_access_fact *access);
/* For a pointer that is AMBI_USE_OWN_INDEX. */
touch ambi_own_elements_in(const ambi_launch *launch, uint32_t pointer);

static inline uint64_t steps_along(const ambi_span *span, int axis) {
    return (uint64_t)span->end[axis] - (uint64_t)span->begin[axis] - 1;
}

static inline uint64_t magnitude(int64_t stride) { return stride < 0 ? -(uint64_t)stride : (uint64_t)stride; }

static inline const char *ambi_pointer_argument(const ambi_launch *launch, uint32_t parameter, uint32_t offset) {
    const char *pointer = NULL;
    memcpy((void *)&pointer, (const char *)launch->arguments + launch->kernel->parameters[parameter].offset + offset,
           sizeof pointer);
    return pointer;
}

#endif
